"""Checks on arguments."""

import math
import numbers

import numpy as np

from estimators._types import Seed


def whole(name: str, value: float, low: int, high: int) -> int:
    """Return `value` as an int; 1e6 is a million, and 2.5 is refused."""
    if not (_is_real(value) and low <= value <= high and value == int(value)):
        raise ValueError(f"{name} must be a whole number from {low:,} to {high:,}, got {value!r}")
    return int(value)


def positive(name: str, value: float) -> float:
    if not (_is_real(value) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a positive, finite number, got {value!r}")
    return float(value)


def between(name: str, value: float, low: float, high: float) -> float:
    if not (_is_real(value) and low <= value <= high and math.isfinite(value)):
        raise ValueError(f"{name} must be a number from {low:g} to {high:g}, got {value!r}")
    return float(value)


def generator_of(rng: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(
            f"rng must be a Generator, an integer from 0 or None, got {rng!r}"
        ) from None


def _is_real(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)
