"""What a conjecture's survival means: how it stands to the theorems, and how its C behaves."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

import bounds
from verification._refute.candidates import Point
from verification._refute.constant import least_constants
from verification._refute.formula import Conjecture
from verification._refute.region import Region
from verification._refute.search import Approach
from verification._refute.statistic import LeftSide
from verification._types import Array

_GROWING = 1.05


@dataclass(frozen=True)
class Growth:
    """The least C at the far end of an axis, and a third of the way back in logarithms."""

    variable: str  # "n", "delta" or "gamma"; the far end of the last two is their least value
    earlier: float
    last: float
    constant_earlier: float
    constant_last: float
    ceiling: (
        float | None
    )  # if the theorems bound C, the bound that they give at the points searched

    @property
    def growing(self) -> bool:
        return self.ceiling is None and self.constant_last > _GROWING * self.constant_earlier


def growth(
    conjecture: Conjecture, approaches: Sequence[Approach], region: Region
) -> Iterator[Growth]:
    """Give the trend along each axis that spans at least a factor of 100."""
    ceiling = _ceiling(conjecture, approaches)
    for variable in ("n", "delta", "gamma"):
        least: dict[float, float] = {}
        for approach in approaches:
            if (value := getattr(approach.point, variable)) in getattr(region, variable) and value:
                least[value] = max(least.get(value, 0.0), approach.pressure)
        axis = sorted(least, reverse=variable != "n")
        if len(axis) > 2 and max(axis) >= 100 * min(axis):
            aim = math.log(axis[0]) / 3 + 2 * math.log(axis[-1]) / 3
            earlier = min(axis[:-1], key=lambda value: abs(math.log(value) - aim))
            yield Growth(variable, earlier, axis[-1], least[earlier], least[axis[-1]], ceiling)


def _ceiling(conjecture: Conjecture, approaches: Sequence[Approach]) -> float | None:
    """Return the C that the proved bounds imply, unless it too rises as the ranges widen.

    It covers the usual ranges and every point that was searched.
    """

    def implied(n: Array, gamma: Array, delta: Array) -> float:
        proved = np.minimum(1.0, _proved(conjecture.statistic, n, gamma, delta))
        return float(least_constants(conjecture, n, gamma, delta, proved).max())

    def implied_in(region: Region) -> float:
        deltas = region.delta if conjecture.statistic.is_tail else 0.5
        return implied(*(axis.ravel() for axis in np.meshgrid(region.n, region.gamma, deltas)))

    searched = implied(*np.transpose(list({approach.point for approach in approaches})))
    wide = max(searched, implied_in(Region.of(None, None, None)))
    narrow = implied_in(Region.of((2, 2e5), (1e-6, 1), (1e-8, 0.5)))
    return wide if wide <= _GROWING * narrow and math.isfinite(wide) else None


def strongest(
    conjecture: Conjecture, approaches: Sequence[Approach], constant: float | None
) -> tuple[float, Point] | None:
    """Return the most by which the conjecture is below the best proved bound, and where."""
    n, gamma, delta = np.transpose([approach.point for approach in approaches])
    claimed = conjecture.at(n, gamma, delta, math.nan if constant is None else constant)
    proved = np.minimum(1.0, _proved(conjecture.statistic, n, gamma, delta))
    factors = np.divide(proved, claimed, out=np.zeros(len(n)), where=claimed > 0)
    best = int(factors.argmax())
    return (float(factors[best]), approaches[best].point) if factors[best] > 1.005 else None


def _proved(statistic: LeftSide, n: Array, gamma: Array, delta: Array) -> Array | float:
    if statistic.is_tail:
        return bounds.tail(n=n, gamma=gamma, delta=delta)
    if statistic.name == "mean":
        return bounds.mean(n=n, gamma=gamma)
    if statistic.name == "second_moment":
        return bounds.second_moment(n=n, gamma=gamma)
    return bounds.moment(n=n, gamma=gamma, p=statistic.power)
