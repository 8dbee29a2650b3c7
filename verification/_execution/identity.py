"""A digest of everything that a run's chunks depend on, so that saved work is never mixed in.

An instance's key cannot serve: it seeds the chunks, so it must outlive an upgrade, and it knows a
user's function only by name.
"""

import functools
import hashlib
import logging
import platform
import secrets
import sys
from collections.abc import Iterator
from importlib.metadata import distributions, version
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from verification._execution.pickling import ByValue, file_of, is_users_module, users_files
from verification._failures import describe_failure
from verification._sources import PACKAGES, is_ours

_REPORTED = ("gapcheck", "numpy", "scipy", "numba", "statsmodels")
# What Python adds to a class or a module, and what does not change how it behaves.
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__slotnames__", "_abc_impl", "__firstlineno__"),
    *("__builtins__", "__cached__", "__loader__", "__path__", "__spec__", "__warningregistry__"),
}


@functools.cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _REPORTED}


@functools.cache
def code_digest() -> str:
    """Digest gapcheck's source, which can change while its version number does not."""
    files = sorted(file for package in PACKAGES for file in package.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def identity(work: object) -> str:
    """Digest `work` by value, the user's source files, and the installed software.

    If any of that cannot be read, the digest is one that never matches.
    """
    digest = hashlib.sha256()
    try:
        digest.update(repr((code_digest(), versions(), _installed())).encode())
        files = users_files()
        reader = _Reader(SimpleNamespace(write=digest.update), {*files, "__main__"})
        reader.dump(work)
        for file in map(Path, sorted({*files.values(), *reader.files})):
            if file.is_file() and not is_ours(str(file)):
                digest.update(hashlib.sha256(file.read_bytes()).digest())
    except Exception as error:
        logging.getLogger("gapcheck").warning(
            "If this run is cut off it will start afresh, because a change to its code could go "
            f"unseen: {describe_failure(error)}"
        )
        return secrets.token_hex(32)
    return digest.hexdigest()


def _installed() -> list[str]:
    """A RECORD has a digest of each file, so it changes even when the version number does not."""
    return sorted({d.read_text("RECORD") or f"{d.name} {d.version}" for d in distributions()})


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


class _Reader(ByValue):
    """Pickles without what differs between two runs of one program. Nothing loads its output."""

    def __init__(self, file: Any, modules: set[str]) -> None:
        super().__init__(file, modules)
        self.files: set[str] = set()  # of the modules that the work refers to

    def persistent_id(self, thing: object) -> object:
        return sorted(thing, key=repr) if isinstance(thing, set | frozenset) else None

    def reducer_override(self, thing: Any) -> Any:
        parts = self._parts(thing)
        return super().reducer_override(thing) if parts is None else (list, (), None, iter(parts))

    def _parts(self, thing: Any) -> list[Any] | None:
        """Return what stands for a piece of code, or None if the usual pickle will do."""
        if isinstance(thing, CodeType):
            names = (thing.co_names, thing.co_varnames)
            return [thing.co_code, thing.co_exceptiontable, thing.co_consts, names]
        if isinstance(thing, ModuleType):
            self.files.add(file_of(thing))
            return [thing.__name__, _members(thing) if is_users_module(thing) else None]
        if not isinstance(thing, FunctionType | type):
            return None
        home = sys.modules.get(thing.__module__)
        self.files.add(file_of(home))
        if home and not is_users_module(home) and "<" not in thing.__qualname__:
            return None  # a library's, which goes by its name
        if isinstance(thing, type):
            return [thing.__bases__, _members(thing)]
        scope = thing.__globals__
        used = [scope[name] for name in _names(thing.__code__) if name in scope]
        defaults = (thing.__defaults__, thing.__kwdefaults__)
        return [thing.__code__, thing.__closure__, defaults, used, vars(thing)]


def _members(thing: type | ModuleType) -> dict[str, Any]:
    return {name: value for name, value in vars(thing).items() if name not in _BOOKKEEPING}
