"""Learners and witnesses as instances of the harness."""

import functools
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from estimators import (
    AlignedMemorizer,
    AnyPopulation,
    ExactLaw,
    GradientDescent,
    Memorizer,
    Population,
    RegularizedERM,
    gap_law,
    marks_population,
    orthogonal_population,
    sample_gaps,
)
from verification._arguments import whole
from verification._catalog.learners import LearnerRecord, Stability, ignores_order, learner_record
from verification._catalog.witnesses import WITNESSES, WitnessRecord, witness_record
from verification._guarantee import proved_stability
from verification._instances.protocols import Column, Envelope, LinearEnvelope
from verification._results import Parameters
from verification._text import instance_name, number
from verification._types import LARGEST_ORDERED_SAMPLE, LARGEST_SAMPLE, Array

GAP = "gap"
MINORANT = "minorant"  # a witness's gap where that is known, and -1 elsewhere
# By the rows of a table, the largest n at which its exact law takes about a second.
_CHEAP_LAWS = {1: LARGEST_SAMPLE, 2: 10**7, 3: 500}
# The limits of gap_law, which it tells only when it is asked for a law. With them a suite file is
# refused before its run starts. A test holds the two together.
_POSSIBLE_LAWS = {1: LARGEST_SAMPLE, 2: 10**10, 3: 30_000}


@dataclass(frozen=True)
class LearnerOnPopulation:
    """A learner on samples of one size. `table` is the population's name."""

    learner: Any
    table: str
    population: AnyPopulation
    n: int

    @property
    def record(self) -> LearnerRecord:
        if (record := learner_record(type(self.learner))) is None:
            raise ValueError(f"{self.learner!r} has no record in the catalog of learners")
        return record

    @functools.cached_property
    def stability(self) -> Stability:
        return self.record.stability(self.learner, self.population, self.n)

    @functools.cached_property
    def name(self) -> str:
        settings = asdict(self.learner)
        loss = settings.pop("loss", "zero_one")
        # The marks problem is both a loss and a population.
        parts = [loss] if loss == self.table == "marks" else [loss, self.table]
        return instance_name(".".join([self.record.name, *parts]), {"n": self.n} | settings)

    @property
    def key(self) -> str:
        return f"{self.learner!r} {self.population.key} {self.n}"

    @functools.cached_property
    def params(self) -> Parameters:
        known: Parameters = {}
        if isinstance(self.population, Population):
            known["rows"] = self.population.rows
        if isinstance(self.learner, RegularizedERM):
            known["solver_error"] = self.learner.constants(self.population).solver_error
        return {
            "n": self.n,
            "gamma": self.stability.gamma,
            "loss_range": self.stability.loss_range,
            "learner": self.record.name,
            "table": self.table,
            **known,
            **asdict(self.learner),
        }

    @functools.cached_property
    def columns(self) -> dict[str, Column]:
        width, of_table = self.params["loss_range"], None
        if isinstance(self.population, Population):
            of_table = Envelope.of_table(self.population.weights, self.n, width)
        return {GAP: Column(-width, width, of_table, linear=self._linear_envelope())}

    @property
    def seconds(self) -> float:
        """A rough cost of one trial, on the machine of docs/performance.md."""
        rows, features = self._shape
        passes = self.params.get("steps", 20 if self.params.get("loss") == "hinge" else 10)
        one_by_one = 0.0 if ignores_order(self.learner) else self.n * 1e-6
        return float(8e-6 + rows * (3e-8 + passes * (1e-9 + features * 1e-10)) + one_by_one)

    @property
    def _shape(self) -> tuple[int, float]:
        """The rows that a fit works on, and the features that a row stores, on average."""
        table = getattr(self.population, "table", self.population)
        if not isinstance(table, Population):
            return 1, 1.0
        return table.rows, table.X.size / table.rows  # a sparse table's size is its non-zeros

    def on_dense_table(self) -> "LearnerOnTable | None":
        """Return it as the search for neighbouring samples needs it, if that can run."""
        if not isinstance(self.population, Population) or issparse(self.population.X):
            return None
        return LearnerOnTable(self.learner, self.table, self.population, self.n)

    def _linear_envelope(self) -> LinearEnvelope | None:
        record = learner_record(type(self.learner))
        if record is None or not record.is_linear or self.population == marks_population():
            return None
        known = self.learner.constants(self.population)
        return LinearEnvelope(known.lipschitz, known.radius, self.n, known.loss_range)


@dataclass(frozen=True)
class SampledLearner(LearnerOnPopulation):
    @property
    def chunk_size(self) -> int:
        """Aim at a few tenths of a second."""
        table = getattr(self.population, "table", self.population)
        if isinstance(table, Population) and (table.kernel or issparse(table.X)):
            return 25
        passes = self.params.get(
            "steps", 10 if self.params.get("loss") in ("logistic", "squared") else 100
        )
        work = passes * self._shape[0]
        return 5000 if work < 2000 else 500 if work < 20_000 else 250

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, Array]:
        gaps = sample_gaps(self.learner, self.population, n=self.n, trials=trials, rng=rng, jobs=1)
        return {GAP: gaps}


@dataclass(frozen=True)
class LearnerOnTable(SampledLearner):
    """One whose population is a finite table, so that neighbouring samples can be searched."""

    population: Population


@dataclass(frozen=True)
class ExactLearner(LearnerOnPopulation):
    """One whose gap has a law that `gap_law` computes."""

    def laws(self) -> dict[str, ExactLaw]:
        return {GAP: gap_law(self.learner, self.population, n=self.n)}


def learner_on(
    learner: Any, table: str, population: AnyPopulation, n: int, exact: bool | None = None
) -> SampledLearner | ExactLearner:
    """Return a built-in learner's instance, or refuse one that cannot run on this population.

    By default the instance is exact wherever that is cheap.
    """
    proved_stability(learner, population, n)
    if not isinstance(population, Population) or issparse(population.X):
        sample_gaps(learner, population, n=n, trials=1, rng=0, jobs=1)  # few learners run there
    if exact and n > _largest_exact_size(learner, population, _POSSIBLE_LAWS):
        raise ValueError(
            "an exact law needs ERM or descent, on orthogonal, on marks, on two rows with n up to "
            f"{number(_POSSIBLE_LAWS[2])}, or on three rows with n up to {_POSSIBLE_LAWS[3]:,}"
        )
    if exact is None:
        exact = n <= _largest_exact_size(learner, population, _CHEAP_LAWS)
    if exact:
        return ExactLearner(learner, table, population, n)
    if isinstance(population, Population):
        return LearnerOnTable(learner, table, population, n)
    return SampledLearner(learner, table, population, n)


def _largest_exact_size(learner: Any, population: AnyPopulation, by_rows: dict[int, int]) -> int:
    if population in (marks_population(), orthogonal_population()):
        return LARGEST_SAMPLE
    is_dense = isinstance(population, Population) and not issparse(population.X)
    if is_dense and isinstance(learner, RegularizedERM | GradientDescent):
        assert isinstance(population, Population)
        return by_rows.get(population.rows, 0)
    return 0


def checked_size(learner: object, n: float) -> int:
    return whole("n", n, 1, LARGEST_SAMPLE if ignores_order(learner) else LARGEST_ORDERED_SAMPLE)


@dataclass(frozen=True)
class _WitnessInstance:
    witness: Any

    @property
    def record(self) -> WitnessRecord:
        if (record := witness_record(type(self.witness))) is None:
            raise ValueError(f"{self.witness!r} has no record in the catalog of witnesses")
        return record

    @functools.cached_property
    def name(self) -> str:
        return instance_name(self.record.name, asdict(self.witness))

    @property
    def key(self) -> str:
        return repr(self.witness)

    @functools.cached_property
    def params(self) -> Parameters:
        return asdict(self.witness) | {"loss_range": 1.0, "witness": self.record.name}


class ExactWitness(_WitnessInstance):
    @property
    def columns(self) -> dict[str, Column]:
        if self.record.is_partial:
            return {GAP: Column(-1.0, 1.0, from_below=True), MINORANT: Column(-1.0, 1.0)}
        return {GAP: Column(-1.0, 1.0)}

    def laws(self) -> dict[str, ExactLaw]:
        if self.record.is_partial:
            return {GAP: self.witness.law(), MINORANT: self.witness.minorant_law()}
        return {GAP: self.witness.law()}


@dataclass(frozen=True)
class SampledWitness(_WitnessInstance):
    witness: Memorizer | AlignedMemorizer
    chunk_size = 50_000
    seconds = 1e-7

    @functools.cached_property
    def name(self) -> str:
        return f"sampled.{ExactWitness(self.witness).name}"

    @property
    def columns(self) -> dict[str, Column]:
        n = self.witness.n  # both have |gap| <= gamma + |s| / (2 n), and E|s| <= sqrt(n)
        return {GAP: Column(-1.0, 1.0, Envelope(self.witness.gamma + 0.5 / n**0.5, n, 1.0))}

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, Array]:
        return {GAP: self.witness.sample_gaps(trials=trials, rng=rng)}


def exact_law(params: Parameters) -> ExactLaw:
    """Return the law of the memorizer that has these parameters."""
    return _law(params["witness"], params["n"], params["gamma"])


@functools.lru_cache(maxsize=1)
def _law(name: str, n: int, gamma: float) -> ExactLaw:
    (kind,) = (record.type for record in WITNESSES if record.name == name and record.type)
    law: ExactLaw = kind(n=n, gamma=gamma).law()
    return law
