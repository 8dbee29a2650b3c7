"""A learner that a user hands over, as subjects of the harness."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from estimators import AnyPopulation, Population, anes96
from verification._arguments import between, require_methods, several
from verification._catalog.learners import Stability, ignores_order, learner_record
from verification._catalog.populations import name_of
from verification._failures import blaming
from verification._harness.claims import Subject
from verification._own.additions.naming import kind_of, settings_of
from verification._own.declared import (
    LOSS_RANGES,
)
from verification._results import Parameters
from verification._text import instance_name
from verification._topics.stability.claims import stable_roles
from verification._topics.stability.instances import (
    ExactLearner,
    LearnerOnTable,
    SampledLearner,
    checked_size,
    learner_on,
)
from verification._types import Array, Rows

_TRIALS, _DELTAS = 500, (0.05,)
_EXACT_DELTAS = (0.05, 1e-6, 1e-12)


@dataclass(frozen=True)
class _Guard:
    """Gives the user's learner a copy of each sample, and checks the losses that it returns."""

    learner: Any
    loss_range: float

    def _checked(self, method: str, population: Population, samples: Array | Rows) -> Array:
        raw = getattr(self.learner, method)(population, samples.astype(np.int64))
        losses, shape = np.asarray(raw, dtype=np.float64), (len(samples), population.rows)
        if losses.shape != shape:
            raise ValueError(f"{method} gave the shape {losses.shape}, and must give {shape}")
        clipped = losses.clip(0, self.loss_range)
        if not (inside := np.abs(losses - clipped) <= 1e-12 * self.loss_range).all():
            raise ValueError(
                f"{method} gave {losses[~inside][0]}, which is not from 0 to the declared "
                f"loss_range of {self.loss_range:g}"
            )
        return clipped


class _GuardedCounts(_Guard):
    def losses(self, population: Population, counts: Array) -> Array:
        return self._checked("losses", population, counts)


class _GuardedOrder(_Guard):
    def losses_in_order(self, population: Population, samples: Rows) -> Array:
        return self._checked("losses_in_order", population, samples)


@dataclass(frozen=True)
class OwnLearner(LearnerOnTable):
    """Its `learner` is the user's, behind a guard."""

    gamma: float
    chunk_size = 50
    seconds = 0.0  # unknown
    runs = "your learner"

    @functools.cached_property
    def stability(self) -> Stability:
        return Stability(self.gamma, self.learner.loss_range, None)

    @functools.cached_property
    def name(self) -> str:
        own = self.learner.learner
        return instance_name(f"{kind_of(own)}.{self.table}", settings_of(own) | {"n": self.n})

    @property
    def key(self) -> str:
        return f"{self.name} {self.population.key}"

    @functools.cached_property
    def params(self) -> Parameters:
        return {
            "n": self.n,
            "gamma": self.gamma,
            "loss_range": self.learner.loss_range,
            "learner": kind_of(self.learner.learner),
            "table": self.table,
            "rows": self.population.rows,
        }


def gap_subject(on: SampledLearner | ExactLearner) -> Subject:
    roles = stable_roles(ignores_order(on.learner))
    if isinstance(on, ExactLearner):
        return Subject(on, 0, roles, {"delta": _EXACT_DELTAS})
    return Subject(on, _TRIALS, roles, {"delta": _DELTAS})


def learner_instances(entry: Any) -> Iterator[SampledLearner | ExactLearner]:
    """Read a learner, a pair (learner, population) or a triple (learner, population, n)."""
    parts = list(entry) if type(entry) in (tuple, list) else [entry]
    lacks_population = len(parts) > 1 and not isinstance(parts[1], AnyPopulation)
    if not 1 <= len(parts) <= 3 or lacks_population or isinstance(entry, AnyPopulation):
        raise ValueError(
            "each entry of learners is a learner, (learner, population) or "
            "(learner, population, n), "
            f"where the population is an estimators.Population; got {entry!r}"
        )
    learner = parts[0]
    population = parts[1] if len(parts) > 1 else anes96()
    usual = (100, 10_000) if ignores_order(learner) else (100,)
    sizes = several("n", parts[2]) if len(parts) > 2 else usual
    for size in sizes:
        n = checked_size(learner, size)
        if learner_record(type(learner)):
            yield learner_on(learner, name_of(population), population, n)
        else:
            yield _own_learner(learner, name_of(population), population, n)


def _own_learner(learner: Any, table: str, population: AnyPopulation, n: int) -> OwnLearner:
    if not isinstance(population, Population) or issparse(population.X):
        raise ValueError(
            f"a learner of your own needs a dense, finite table, got {population!r}; "
            "check_stability takes any distribution"
        )
    guard = _GuardedCounts if ignores_order(learner) else _GuardedOrder
    method = "losses" if ignores_order(learner) else "losses_in_order"
    require_methods("a learner", learner, method, "stability")
    width = between("a learner's loss_range", getattr(learner, "loss_range", None), *LOSS_RANGES)  # type: ignore[arg-type]
    with blaming(f"your learner's stability, called with n={n},"):
        declared = learner.stability(population, n)
    gamma = between("a learner's stability", declared, 0, math.inf)
    return OwnLearner(guard(learner, width), table, population, n, gamma)
