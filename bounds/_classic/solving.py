"""What the classic bounds share: their arguments' rules, and the two ways to invert a bound."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    LARGEST_FLOAT,
    Array,
    Real,
    at_least,
    positive,
    probability,
    require,
    result,
    share,
    together,
    whole_result,
)
from bounds._search import first_true

_SMALLEST_CHANCE = 1e-307  # a bound on a probability is rounded up to this, and never to 0


def _is_huge(value: object) -> bool:
    return isinstance(value, int) and value > LARGEST_FLOAT


def _log_count(name: str, value: ArrayLike) -> Array:
    """Return the logarithm of a count, which may be an integer too large for a float."""
    if not _has_huge(value):
        return np.asarray(np.log(at_least(name, value, 1)))
    counts = np.array(value, dtype=object)
    is_huge = np.vectorize(_is_huge, otypes=[bool])(counts)
    logarithms = np.array(np.log(at_least(name, np.where(is_huge, 1, counts), 1)))
    logarithms[is_huge] = [math.log(count) for count in counts[is_huge]]
    return logarithms


def _has_huge(value: ArrayLike) -> bool:
    if isinstance(value, np.ndarray) and value.dtype != object:
        return False
    return any(map(_is_huge, np.array(value, dtype=object).flat))


_RULES: dict[str, Callable[[str, ArrayLike], Array]] = {
    "n": partial(at_least, low=1),
    "hypotheses": _log_count,
    **dict.fromkeys(("kl", "information"), partial(at_least, low=0)),
    **dict.fromkeys(("gap", "risk", "radius", "lipschitz", "loss_range"), positive),
    "delta": probability,
    "empirical_risk": share,
}


def checked(**named: ArrayLike) -> tuple[Array, ...]:
    """Check each argument by the rule for its name, and broadcast them.

    `hypotheses` comes back as its logarithm, because a class can be too large for a float.
    """
    for name, value in named.items():
        if name != "hypotheses" and _has_huge(value):
            raise ValueError(f"{name} must be at most {LARGEST_FLOAT:.3g}, the largest float")
    return together(**{name: _RULES[name](name, value) for name, value in named.items()})


def least_size(bound: Callable[..., Real], target: str, **named: ArrayLike) -> int | Any:
    """Return the least n at which a bound that falls with n is at most the argument `target`."""
    wanted = dict(zip(named, checked(**named), strict=True))[target]
    others = {name: value for name, value in named.items() if name != target}
    reachable = bound(n=LARGEST_COUNT, **others) <= wanted
    require(target, wanted, reachable, "large enough for some n up to 2**53 to reach it")
    too_small = np.zeros(wanted.shape, np.int64)
    sizes = first_true(lambda n: bound(n=n, **others) <= wanted, too_small, LARGEST_COUNT)
    return whole_result(sizes)


def chance(logarithm: Array) -> Real:
    """Turn the logarithm of a bound on a probability into a number from 1e-307 to 1."""
    return result(np.maximum(np.exp(np.minimum(logarithm, 0)), _SMALLEST_CHANCE))
