"""Learners and witnesses as instances of the harness."""

import functools
from dataclasses import asdict, dataclass

import numpy as np

from estimators import (
    AlignedMemorizer,
    AveragedSGD,
    ExactLaw,
    FixedOrderSGD,
    GradientDescent,
    Memorizer,
    NearestNeighbour,
    Population,
    PrivatePredictor,
    RareFeature,
    RegularizedERM,
    SignedMemorizer,
    SwitchingMemorizer,
    anes96,
    easy_population,
    hard_population,
    randhie,
    sample_gaps,
)
from estimators._gaps import OrderedLearner
from estimators._types import Array
from estimators._witnesses import Witness
from verification._guarantee import Learner, loss_range, stability
from verification._harness.instances import Column, Envelope
from verification._results import Parameters
from verification._text import instance_name

GAP = "gap"
MINORANT = "minorant"  # the rare feature's gap where that is known, and -1 elsewhere
TABLES = {"anes96": anes96, "randhie": randhie, "easy": easy_population, "hard": hard_population}

_ALGORITHMS = {
    RegularizedERM: "erm",
    GradientDescent: "gd",
    AveragedSGD: "averaged_sgd",
    FixedOrderSGD: "fixed_order_sgd",
    PrivatePredictor: "private_predictor",
    NearestNeighbour: "nearest_neighbour",
}
_WITNESS_NAMES = {
    Memorizer: "memorizer",
    AlignedMemorizer: "aligned_memorizer",
    SignedMemorizer: "signed_memorizer",
    SwitchingMemorizer: "switching_memorizer",
    RareFeature: "rare_feature",
}


@dataclass(frozen=True)
class LearnerOnTable:
    learner: Learner | NearestNeighbour
    table: str
    population: Population
    n: int

    @functools.cached_property
    def name(self) -> str:
        settings = asdict(self.learner)
        head = f"{_ALGORITHMS[type(self.learner)]}.{settings.pop('loss', 'zero_one')}.{self.table}"
        return instance_name(head, {"n": self.n} | settings)

    @property
    def key(self) -> str:
        return f"{self.learner!r} {self.population.key} {self.n}"

    @functools.cached_property
    def params(self) -> Parameters:
        learner, known = self.learner, {}
        if isinstance(learner, NearestNeighbour):  # it has no gamma, so it is given a false one
            gamma, width = 1 / self.n, 1.0
        else:
            gamma = stability(learner, self.population, self.n)
            width = loss_range(learner, self.population)
        if isinstance(learner, RegularizedERM):
            known = {"solver_error": learner.constants(self.population).solver_error}
        return {
            "n": self.n,
            "gamma": gamma,
            "loss_range": width,
            "learner": _ALGORITHMS[type(learner)],
            "table": self.table,
            "rows": self.population.rows,
            **known,
            **asdict(learner),
        }

    @functools.cached_property
    def columns(self) -> dict[str, Column]:
        width = self.params["loss_range"]
        return {
            GAP: Column(-width, width, Envelope.of_table(self.population.weights, self.n, width))
        }

    @property
    def chunk_size(self) -> int:
        """Aim at a few tenths of a second."""
        passes = self.params.get(
            "steps", 10 if self.params.get("loss") in ("logistic", "squared") else 100
        )
        work = passes * self.population.rows
        return 5000 if work < 2000 else 500 if work < 20_000 else 250

    @property
    def seconds(self) -> float:
        passes = self.params.get("steps", 20 if self.params.get("loss") == "hinge" else 3)
        rows, features = self.population.X.shape
        one_by_one = self.n * 1e-6 if isinstance(self.learner, OrderedLearner) else 0.0
        return float(8e-6 + rows * (4e-8 + passes * (3e-9 + features * 1.4e-10)) + one_by_one)

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, Array]:
        gaps = sample_gaps(self.learner, self.population, n=self.n, trials=trials, rng=rng, jobs=1)
        return {GAP: gaps}


@dataclass(frozen=True)
class _WitnessInstance:
    witness: Witness

    @functools.cached_property
    def name(self) -> str:
        return instance_name(_WITNESS_NAMES[type(self.witness)], asdict(self.witness))

    @property
    def key(self) -> str:
        return repr(self.witness)

    @functools.cached_property
    def params(self) -> Parameters:
        kind = _WITNESS_NAMES[type(self.witness)]
        return asdict(self.witness) | {"loss_range": 1.0, "witness": kind}


class ExactWitness(_WitnessInstance):
    @property
    def columns(self) -> dict[str, Column]:
        if isinstance(self.witness, RareFeature):
            return {GAP: Column(-1.0, 1.0, from_below=True), MINORANT: Column(-1.0, 1.0)}
        return {GAP: Column(-1.0, 1.0)}

    def laws(self) -> dict[str, ExactLaw]:
        if isinstance(self.witness, RareFeature):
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
    kind = Memorizer if name == _WITNESS_NAMES[Memorizer] else AlignedMemorizer
    return kind(n=n, gamma=gamma).law()
