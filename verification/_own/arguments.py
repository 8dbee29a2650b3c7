"""Arguments that the checks of users' own code share."""

import re
from collections.abc import Sequence

import numpy as np

from estimators._arguments import between
from verification._results import Origin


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


def several(name: str, values: float | Sequence[float]) -> list[float]:
    listed = list(dict.fromkeys(np.ravel(np.asarray(values, dtype=object)).tolist()))
    if not listed:
        raise ValueError(f"{name} must be a number or a list of numbers, got {values!r}")
    return listed


def probability(name: str, value: float) -> float:
    if between(name, value, 0, 1) in (0, 1):
        raise ValueError(f"{name} must be strictly between 0 and 1, got {value!r}")
    return float(value)
