"""The population that most analysts choose."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators._arguments import whole
from estimators._games.game import Query

LARGEST_DOMAIN = 10**8


@dataclass(frozen=True)
class UniformPopulation:
    """Uniform on 0, ..., size - 1. A query is an array of `size` values in [-1, 1]."""

    size: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", whole("size", self.size, 1, LARGEST_DOMAIN))

    def draw(self, n: int, rng: np.random.Generator) -> NDArray[np.int64]:
        return rng.integers(self.size, size=n)

    def mean(self, query: ArrayLike) -> float:
        table = np.asarray(query)
        if table.shape != (self.size,) or table.dtype.kind not in "biuf":
            raise ValueError(
                f"a query must be {self.size:,} numbers, got {table.dtype} of shape {table.shape}"
            )
        if table.dtype == bool:
            return int(np.count_nonzero(table)) / self.size
        if not (valid := np.abs(table) <= 1).all():
            raise ValueError(f"a query must have values in [-1, 1], got {table[~valid][0]}")
        return float(table.mean(dtype=np.float64))

    def show(self, query: ArrayLike, sample: NDArray[np.int64], round: int | None) -> Query:
        table = np.array(query, dtype=np.float64)  # copies, so that a mechanism can change nothing
        return Query(table[sample], round or 0, float(table.mean()), table, sample.copy())
