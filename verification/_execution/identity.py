"""A digest of everything that a run's chunks depend on, so that saved work is never mixed in.

An instance's key cannot serve: it seeds the chunks, so it must outlive an upgrade, and it knows a
user's function only by name.
"""

import functools
import hashlib
import platform
import secrets
import site
import sys
import sysconfig
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

_ROOT = Path(__file__).parents[2]
_OWN = ("bounds", "estimators", "verification")
_PACKAGES = ("gapcheck", "numpy", "scipy", "numba", "statsmodels")
_INSTALLED = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


@functools.cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}


@functools.cache
def code_digest() -> str:
    """Digest gapcheck's source, which can change while its version number does not."""
    files = sorted(file for package in _OWN for file in (_ROOT / package).rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def users_modules() -> list[ModuleType]:
    """Return the loaded modules that are neither gapcheck's, installed, nor the main program."""
    loaded = (module for name, module in sorted(sys.modules.copy().items()) if "__m" not in name)
    return [module for module in loaded if _source(module) and _is_users(module)]


def identity(work: object) -> str:
    """Digest `work` by value, with the code that it calls. What cannot be read never matches."""
    digest = hashlib.sha256(repr((code_digest(), versions())).encode())
    reader = _Reader(SimpleNamespace(write=digest.update), protocol=4)
    reader.modules = {module.__name__ for module in users_modules()}
    try:
        reader.dump(work)
        for name in sorted(reader.modules & sys.modules.keys() - {"__main__"}):
            package, file = sys.modules.get(name.partition(".")[0]), _source(sys.modules[name])
            digest.update(repr((name, getattr(package, "__version__", ""))).encode())
            digest.update(Path(file).read_bytes() if file else b"")
    except Exception:
        return secrets.token_hex(32)
    return digest.hexdigest()


def _source(module: object) -> str:
    file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
    return file if isinstance(file, str) and file.endswith(".py") and Path(file).is_file() else ""


def _is_users(module: ModuleType | None) -> bool:
    if module is None or module.__name__ == "__main__":
        return True
    file = _source(module)
    own = module.__name__.partition(".")[0] in _OWN
    return bool(file) and not (own or file.startswith(_INSTALLED))


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


class _Reader(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles without what differs between two runs of one program. Nothing loads its output."""

    modules: set[str]

    def persistent_id(self, thing: object) -> object:
        return sorted(thing, key=repr) if isinstance(thing, set | frozenset) else None

    def reducer_override(self, thing: Any) -> Any:
        parts = self._parts(thing)
        return super().reducer_override(thing) if parts is None else (list, (), None, iter(parts))

    def _parts(self, thing: Any) -> list[Any] | None:
        if isinstance(thing, ModuleType):
            self.modules.add(thing.__name__)
            return [thing.__name__]
        if isinstance(thing, CodeType):
            return [thing.co_code, thing.co_consts, thing.co_names]
        if not isinstance(thing, FunctionType | type):
            return None
        self.modules.add(str(thing.__module__))
        if not (_is_users(sys.modules.get(thing.__module__)) or "<" in thing.__qualname__):
            return None  # it goes by its name
        if isinstance(thing, type):
            skipped = ("__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__firstlineno__")
            return [thing.__bases__, {k: v for k, v in vars(thing).items() if k not in skipped}]
        names = list(_names(thing.__code__))
        used = [thing.__globals__[name] for name in names if name in thing.__globals__]
        for held in used:  # the list grows, so that a.b.c is followed
            if isinstance(held, ModuleType) and _is_users(held):
                inner = (vars(held)[name] for name in names if name in vars(held))
                used += [value for value in inner if all(value is not x for x in used)]
        defaults = (thing.__defaults__, thing.__kwdefaults__)
        return [thing.__code__, thing.__closure__, defaults, used, vars(thing)]
