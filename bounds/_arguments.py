"""Checks on arguments, and the rule that scalars in give a scalar out."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[np.float64]
# A float or an array, according to the arguments; `Any` spares callers a cast at every use.
Real: TypeAlias = float | Any

LARGEST_GAMMA = 1e100  # in units of the loss's range; keeps every formula finite
LARGEST_COUNT = 2**53  # floats hold every integer up to here
LARGEST_FLOAT = float(np.finfo(np.float64).max)


def require(name: str, values: Array, valid: ArrayLike, rule: str) -> None:
    """Raise a ValueError that names the first of `values` that is not `valid`."""
    if valid is np.True_ or np.all(valid):  # the first is the scalar case, and is much faster
        return
    values, valid = np.broadcast_arrays(values, valid)
    index = tuple(int(i) for i in np.argwhere(np.logical_not(valid))[0])
    place = f" at index {index[0] if len(index) == 1 else index}" if index else ""
    shown = repr(float(values[index])).removesuffix(".0")
    raise ValueError(f"{name} must be {rule}, got {shown}{place}")


def finite(name: str, value: ArrayLike) -> Array:
    try:
        raw = np.asarray(value)
        if value is None or raw.dtype.kind not in "iufO":
            raise TypeError
        values = raw.astype(np.float64)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(
            f"{name} must be a real number or an array of them, got {value!r}"
        ) from None
    require(name, values, np.isfinite(values), "finite")
    return values


def at_least(name: str, value: ArrayLike, low: float) -> Array:
    values = finite(name, value)
    require(name, values, values >= low, f"at least {low:g}")
    return values


def whole(name: str, value: ArrayLike, low: int) -> Array:
    values = at_least(name, value, low)
    require(name, values, values == np.floor(values), "a whole number")
    require(name, values, values <= LARGEST_COUNT, "at most 2**53")
    return values


def positive(name: str, value: ArrayLike) -> Array:
    values = finite(name, value)
    require(name, values, values > 0, "positive")
    return values


def probability(name: str, value: ArrayLike) -> Array:
    values = finite(name, value)
    require(name, values, (values > 0) & (values < 1), "strictly between 0 and 1")
    return values


def share(name: str, value: ArrayLike) -> Array:
    values = finite(name, value)
    require(name, values, (values >= 0) & (values <= 1), "from 0 to 1")
    return values


def flag(name: str, value: bool) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def together(**named: Array) -> tuple[Array, ...]:
    """Broadcast checked arguments, naming them if their shapes disagree."""
    if all(isinstance(values, np.ndarray) and not values.ndim for values in named.values()):
        return tuple(named.values())
    try:
        return tuple(np.broadcast_arrays(*named.values()))
    except ValueError:
        shapes = ", ".join(f"{name} has shape {v.shape}" for name, v in named.items() if v.ndim)
        raise ValueError(f"the arguments do not broadcast: {shapes}") from None


def unit_problem(
    n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0, **checked: Array
) -> tuple[Array, ...]:
    """Rescale to a loss in [0, 1]: return n, gamma / loss_range, loss_range and `checked`."""
    n, gamma, width, *rest = together(
        n=at_least("n", n, 1),
        gamma=at_least("gamma", gamma, 0),
        loss_range=positive("loss_range", loss_range),
        **checked,
    )
    small_enough = gamma / LARGEST_GAMMA <= width
    require("gamma", gamma, small_enough, f"at most {LARGEST_GAMMA:g} times the loss's range")
    return (n, gamma / width, width, *rest)


def unit_tail_problem(n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> tuple[Array, ...]:
    """Check and broadcast the arguments of a tail bound for a loss in [0, 1]."""
    n, gamma, _, delta = unit_problem(n, gamma, delta=probability("delta", delta))
    return n, gamma, delta


def result(values: ArrayLike) -> Real:
    array = np.array(values, dtype=np.float64)
    return array if array.ndim else float(array)


def whole_result(values: ArrayLike) -> int | Any:
    array = np.asarray(values, dtype=np.int64)
    return array if array.ndim else int(array)
