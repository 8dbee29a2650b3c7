"""Checks on the arguments of public functions, and their spelling in a report."""

import inspect
import math
import numbers
import re
from collections.abc import Callable, Sequence

import numpy as np

from verification._results import Origin


def between(name: str, value: float, low: float, high: float) -> float:
    if not _is_within(value, low, high):
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, got {value!r}")
    return float(value)


def positive(name: str, value: float) -> float:
    if not _is_within(value, 0, math.inf) or value == 0:
        raise ValueError(f"{name} must be a positive, finite number, got {value!r}")
    return float(value)


def whole(name: str, value: float, low: int, high: int) -> int:
    """Return `value` as an int, so that 1e6 is a million."""
    if not _is_within(value, low, high) or value % 1:
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, got {value!r}")
    return int(value)


def _is_within(value: float, low: float, high: float) -> bool:
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return is_number and low <= value <= high and abs(value) != math.inf


def require_methods(role: str, thing: object, *methods: str) -> None:
    if isinstance(thing, type):
        raise ValueError(
            f"{role} must be an object with the method {methods[0]}, and not a class; "
            f"call {thing.__name__}(...)"
        )
    for method in methods:
        if not callable(getattr(thing, method, None)):
            raise ValueError(f"{role} must be an object with the method {method}, got {thing!r}")


def name_of(thing: object, otherwise: str) -> str:
    """Name a function or an object with no character that a shell or a glob would read."""
    name = getattr(thing, "__name__", type(thing).__name__)
    return name if re.fullmatch(r"\w+", name, re.ASCII) else otherwise


def call(function: str, first: str, **keywords: object) -> Origin:
    """Write down a call. Objects that have no short spelling go by their names."""

    def spelled(name: str, value: object) -> str:
        plain = isinstance(value, str | int | float | list | tuple | dict) and len(repr(value)) < 80
        return repr(value) if plain else name_of(value, name) if callable(value) else name

    given = (f"{k}={spelled(k, v)}" for k, v in keywords.items() if v is not None)
    return Origin(function=function, words=[first, *given])


def arguments_of(bound: Callable[..., float], known: Sequence[str]) -> tuple[str, ...]:
    """Return which of the `known` arguments a bound takes."""
    if not callable(bound):
        raise ValueError(f"the bound must be a function of n, gamma and delta, got {bound!r}")
    found = inspect.signature(bound).parameters
    for name, parameter in found.items():
        if name not in known and parameter.default is parameter.empty:
            raise ValueError(f"the bound's arguments must be named {', '.join(known)}; got {name}")
    return tuple(name for name in known if name in found)


def several(name: str, values: float | Sequence[float]) -> list[float]:
    listed = list(dict.fromkeys(np.ravel(np.asarray(values, dtype=object)).tolist()))
    if not listed:
        raise ValueError(f"{name} must be a number or a list of numbers, got {values!r}")
    return listed


def probability(name: str, value: float) -> float:
    if between(name, value, 0, 1) in (0, 1):
        raise ValueError(f"{name} must be strictly between 0 and 1, got {value!r}")
    return float(value)
