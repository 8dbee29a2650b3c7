"""Witnesses with features, in the form in which `refute` searches them.

A point has many fair bits. The gap is known when just one bit is set in more than h points of the
sample, and the excess is the amount by which that count passes h.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, kw_only=True)
class FeatureForm:
    """A certificate holds the record's name as its kind, h, γ as its slope, and the settings."""

    # Of n, γ, h, the excess and the settings, elementwise. It never falls as the excess grows.
    gaps: Callable[..., _Floats]
    # The witness's other whole numbers, chosen to make the gap largest at each excess.
    settings: Callable[[_Floats], dict[str, _Floats]] = lambda _: {}


def _rare_gaps(n: int, gamma: float, h: _Floats, excess: _Floats) -> _Floats:
    return np.minimum(1.0, gamma * excess) * ((h + excess) / n - 0.5)


def _memorizing_gaps(n: int, gamma: float, h: _Floats, excess: _Floats, ramp: _Floats) -> _Floats:
    height = np.minimum(gamma * ramp, 1 - gamma)
    unseen, seen = np.minimum(gamma * excess, height), np.minimum(gamma * (excess - 1), height)
    return np.asarray(gamma + seen * (h + excess - n / 2) / n - (unseen - seen) / 2)


RARE = FeatureForm(gaps=_rare_gaps)
MEMORIZING = FeatureForm(
    gaps=_memorizing_gaps, settings=lambda excess: {"ramp": np.maximum(1, excess - 1)}
)
