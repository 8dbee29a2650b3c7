"""Instances: all that the driver knows about the things it measures."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol, Self, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from estimators import ExactLaw
from verification._results import Parameters
from verification._types import Array


@dataclass(frozen=True)
class Envelope:
    """A bound on |gap| that assumes no stability.

    It is a function of the sample whose mean is at most `mean`, and which one point moves by at
    most loss_range / n.
    """

    mean: float
    n: int
    loss_range: float

    @classmethod
    def of_table(cls, weights: Array, n: int, loss_range: float) -> Self:
        """Return what holds for every learner on a table: loss_range times the total variation."""
        from scipy.stats import binom  # slow to import

        # De Moivre's mean absolute deviation of each row's count.
        distance = np.sum(
            weights * (1 - weights) * binom.pmf(np.floor(n * weights), n - 1, weights)
        )
        return cls(loss_range * float(distance) * (1 + 1e-6), n, loss_range)  # rounded up

    @property
    def rms(self) -> float:
        """A bound on sqrt(E[gap**2])."""
        return math.hypot(self.mean, self.loss_range / (2 * math.sqrt(self.n)))

    def at(self, chance: float) -> float:
        """Return a level that |gap| exceeds with probability at most `chance`."""
        return self.mean + self.loss_range * math.sqrt(-math.log(chance) / (2 * self.n))


@dataclass(frozen=True)
class LinearEnvelope:
    """Bounds on the gap of every linear model in a ball, stable or not, by Rademacher complexity.

    The features have norm at most 1, the ball is fixed before the sample is drawn, and on it the
    loss is `lipschitz` in the prediction. docs/derivations.md has the proof.
    """

    lipschitz: float
    radius: float
    n: int
    loss_range: float

    @property
    def mean(self) -> float:
        """A bound on |E[gap]|. It does not bound E|gap|."""
        return 2 * self.lipschitz * self.radius / math.sqrt(self.n)

    @property
    def absolute(self) -> Envelope:
        """What follows for the moments of |gap|."""
        spread = self.loss_range / (2 * math.sqrt(self.n))
        return Envelope(self.mean + spread, self.n, self.loss_range)

    def above(self, chance: float) -> float:
        """Return a level that the gap exceeds with probability at most `chance`."""
        return self.mean + self.loss_range * math.sqrt(-math.log(chance) / (2 * self.n))

    def at(self, chance: float) -> float:
        """Return a level that |gap| exceeds with probability at most `chance`."""
        return self.above(chance / 2)


@dataclass(frozen=True)
class Column:
    """What is proved about a column of evidence before any of it is seen."""

    low: float
    high: float
    envelope: Envelope | None = None
    from_below: bool = (
        False  # its exact law can show that values are large, not that they are small
    )
    linear: LinearEnvelope | None = None  # only for the gap of a linear model

    @property
    def envelopes(self) -> list[Envelope]:
        """All that bounds the moments of the column's absolute value."""
        found = [self.envelope] if self.envelope else []
        if self.linear:
            found.append(self.linear.absolute)
        return found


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
    """An instance whose evidence is a law."""

    def laws(self) -> Mapping[str, ExactLaw]: ...


class EstimatedInstance(ExactInstance, Protocol):
    """An instance that runs trials of its own to find its laws, so that they depend on a seed."""

    @property
    def total_seconds(self) -> float:
        """The rough cost of those trials, for the estimate of a run's time."""

    def with_seed(self, seed: int) -> Self: ...


class SampledInstance(Instance, Protocol):
    """An instance whose evidence is drawn in trials.

    It may also have `seconds`, the rough cost of a trial, for the estimate of a run's time, and
    `runs`, such as "your analyst", for the message of a trial that fails.
    """

    @property
    def chunk_size(self) -> int: ...

    def sample(self, rng: np.random.Generator, trials: int) -> Mapping[str, ArrayLike]:
        """Return one value per independent trial in each column, using only `rng` for chance."""
        ...


AnyInstance: TypeAlias = ExactInstance | SampledInstance


def is_sampled(instance: AnyInstance) -> TypeGuard[SampledInstance]:
    """Tell the two kinds apart. `isinstance` on a protocol would compute every property."""
    return hasattr(instance, "sample")


def is_estimated(instance: AnyInstance) -> TypeGuard[EstimatedInstance]:
    return hasattr(instance, "with_seed")
