"""Packages that only some commands need."""

import importlib
from types import ModuleType


def optional(module: str, extra: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise ValueError(f"this needs the extra {extra}: pip install 'gapcheck[{extra}]'") from None
