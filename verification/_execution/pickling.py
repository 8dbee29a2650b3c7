"""Pickle the user's code by value, as it is in memory. A fresh import of it could differ."""

import io
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from verification._sources import is_users


def file_of(module: object) -> str:
    """Return a module's file, or "". It never runs the module's `__getattr__`."""
    return str(vars(module).get("__file__") or "") if isinstance(module, ModuleType) else ""


def is_users_module(module: ModuleType) -> bool:
    """A module with no file, such as a notebook, is the user's unless it is built into Python."""
    if module.__name__ == "__main__":
        return True
    return module.__name__ not in sys.builtin_module_names and is_users(file_of(module))


def users_files() -> dict[str, str]:
    """Return the file of each of the user's loaded modules, by the module's name."""
    loaded = (module for module in sys.modules.copy().values() if file_of(module))
    return {module.__name__: file_of(module) for module in loaded if is_users_module(module)}


class ByValue(cloudpickle.Pickler):  # type: ignore[misc]
    """Refuses an object of one of `modules` that pickles only as its name.

    A function under `functools.cache` is one. Its name says nothing of what it computes.
    """

    def __init__(self, file: Any, modules: set[str]) -> None:
        super().__init__(file)
        self._modules = modules

    def reducer_override(self, thing: Any) -> Any:
        if (
            not isinstance(thing, FunctionType | type)
            and type(thing) not in self.dispatch_table
            and str(getattr(thing, "__module__", None)) in self._modules
            and isinstance(name := thing.__reduce_ex__(self.proto), str)
        ):
            raise ValueError(f"{thing.__module__}.{name} can be pickled only by its name")
        return super().reducer_override(thing)


def pack(thing: object) -> bytes:
    """Pickle for a worker. A package with a compiled part is left for the worker to import."""
    files = users_files()
    compiled = {_package(name) for name in files if files[name].endswith(tuple(EXTENSION_SUFFIXES))}
    sent = {name for name in files if _package(name) not in compiled and name in sys.modules}
    added = sent - cloudpickle.list_registry_pickle_by_value()
    for name in added:
        cloudpickle.register_pickle_by_value(sys.modules[name])
    try:
        ByValue(buffer := io.BytesIO(), sent | {"__main__"}).dump(thing)
    finally:
        for name in added:
            cloudpickle.unregister_pickle_by_value(sys.modules[name])
    return buffer.getvalue()


def _package(module: str) -> str:
    return module.partition(".")[0]
