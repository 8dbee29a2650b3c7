"""Where the points of a user's function come from: a table, or a sampler."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators import Population
from verification._types import Array

Points: TypeAlias = NDArray[Any]  # one point for each index of the first axis


@dataclass(frozen=True, eq=False)
class TableSource:
    """A distribution on finitely many points, so that a true mean is an exact sum."""

    points: Points
    weights: Array

    @classmethod
    def of(cls, table: ArrayLike | Population, weights: ArrayLike | None) -> Self:
        if isinstance(table, Population):
            if weights is not None:
                raise ValueError("a Population has its own weights, so weights must be None")
            if not isinstance(table.X, np.ndarray):
                raise ValueError(
                    "table must be dense, as M gets its rows; build it from X.toarray()"
                )
            y = table.y if table.y.dtype.kind == "f" else table.y.astype(object)
            return cls(np.column_stack([table.X, y]), table.weights)
        points = np.array(table)
        if not points.ndim or not len(points):
            raise ValueError(f"table must hold one point in each row, got {table!r}")
        places = np.arange(len(points))
        kept = Population.from_arrays(places[:, None], places, weights)
        return cls(points[kept.y.astype(int)], kept.weights)

    def draw(self, rng: np.random.Generator, size: int) -> Points:
        return self.points[rng.choice(len(self.points), size, p=self.weights)]

    def candidates(self, rng: np.random.Generator) -> Points:
        return self.points


@dataclass(frozen=True)
class SamplerSource:
    sampler: Callable[[np.random.Generator, int], ArrayLike]

    def draw(self, rng: np.random.Generator, size: int) -> Points:
        drawn = self.sampler(rng, size)
        if isinstance(drawn, tuple) or np.shape(drawn)[:1] != (size,):
            got = "a tuple" if isinstance(drawn, tuple) else f"the shape {np.shape(drawn)}"
            raise ValueError(
                f"sampler(rng, {size}) must return an array of {size} points, got {got}; "
                "np.column_stack([X, y]) makes points of features and labels"
            )
        return np.array(drawn)

    def candidates(self, rng: np.random.Generator) -> Points:
        return self.draw(rng, 4096)


Source: TypeAlias = TableSource | SamplerSource
