"""Compilation of the inner loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[_Function], _Function]:
    """Compile on first use, and keep the result on disk if any cache folder can be written."""

    def decorate(function: _Function) -> _Function:
        try:
            return cast(_Function, njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # a read-only install, with a read-only home
            return cast(_Function, njit(nogil=True, **options)(function))

    return decorate
