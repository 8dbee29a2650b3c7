"""A user's function M(S, z), held to its declared range, and its gap on one sample."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from verification._measuring.sources import Points, Source, TableSource
from verification._types import Array

_ROUNDING = 1e-12


@dataclass(frozen=True)
class Function:
    """If `vectorized`, M takes an array of points z and returns one value for each."""

    M: Callable[[Any, Any], Any]
    loss_range: float
    vectorized: bool

    def values(self, sample: Points, points: Points) -> Array:
        sample, points = sample.view(), points.view()
        sample.flags.writeable = points.flags.writeable = False
        raw = self.M(sample, points) if self.vectorized else [self.M(sample, z) for z in points]
        values = np.asarray(raw, dtype=np.float64)
        if values.shape != (len(points),):
            raise ValueError(
                f"M must give one number for each point, and gave the shape {values.shape} "
                f"for {len(points)}"
            )
        clipped = values.clip(0, self.loss_range)
        if not (inside := np.abs(values - clipped) <= _ROUNDING * self.loss_range).all():
            raise ValueError(
                f"M gave {values[~inside][0]}, which is not in [0, {self.loss_range:g}]; "
                "clip it, or declare its loss_range"
            )
        return clipped

    def gap(self, source: Source, n: int, fresh: int, rng: np.random.Generator) -> float:
        """Draw a sample and return its gap. A sampler's true mean is that of `fresh` draws."""
        if isinstance(source, TableSource):
            rows = rng.choice(len(source.points), n, p=source.weights)
            values = self.values(source.points[rows], source.points)
            gap = values @ source.weights - values[rows].mean()
        else:
            sample = source.draw(rng, n)
            gap = self.values(sample, source.draw(rng, fresh)).mean()
            gap -= self.values(sample, sample).mean()
        return float(np.clip(gap, -self.loss_range, self.loss_range))  # for rounding alone
