"""Instances: all that the driver knows about the things it measures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from estimators import ExactLaw
from verification._results import Parameters

Array: TypeAlias = NDArray[np.float64]


class RunError(RuntimeError):
    """A run could not finish, so it has no verdicts."""


@dataclass(frozen=True)
class Envelope:
    """What holds for the gap of every learner, stable or not, on a table of `rows` rows."""

    rows: int
    n: int
    loss_range: float

    @property
    def rms(self) -> float:
        """A bound on sqrt(E[gap**2])."""
        return self.loss_range * math.sqrt(self.rows / self.n) / 2

    def at(self, chance: float) -> float:
        """Return a level that |gap| exceeds with probability at most `chance`."""
        return self.rms + self.loss_range * math.sqrt(-math.log(chance) / (2 * self.n))


@dataclass(frozen=True)
class Column:
    """What is proved about a column of evidence before any of it is seen."""

    low: float
    high: float
    envelope: Envelope | None = None
    from_below: bool = (
        False  # its exact law can show that values are large, not that they are small
    )


class Instance(Protocol):
    """Yields named columns of evidence, and survives cloudpickle."""

    @property
    def name(self) -> str:
        """The part of a check's id after the @."""

    @property
    def key(self) -> str:
        """Text that changes whenever the evidence's law does. It seeds the chunks."""

    @property
    def params(self) -> Parameters:
        """What claims compute their bounds from."""

    @property
    def columns(self) -> Mapping[str, Column]: ...


class ExactInstance(Instance, Protocol):
    def laws(self) -> Mapping[str, ExactLaw]: ...


@runtime_checkable
class SampledInstance(Instance, Protocol):
    @property
    def chunk_size(self) -> int: ...

    def sample(self, rng: np.random.Generator, trials: int) -> Mapping[str, ArrayLike]:
        """Return one value per independent trial in each column, using only `rng` for chance."""
        ...


AnyInstance: TypeAlias = ExactInstance | SampledInstance
