"""Learners and witnesses laid out over n and over gamma / loss_range = n**-exponent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scipy.optimize import brentq

import bounds
from estimators import (
    AlignedMemorizer,
    GradientDescent,
    Memorizer,
    RareFeature,
    RegularizedERM,
    SignedMemorizer,
    SwitchingMemorizer,
)
from verification._guarantee import stability
from verification._harness.claims import Subject
from verification._text import number
from verification._topics.stability import claims
from verification._topics.stability.instances import (
    TABLES,
    ExactWitness,
    LearnerOnTable,
    SampledWitness,
)

Learner = RegularizedERM | GradientDescent

REGIMES = {1.0: "1/n", 0.5: "1/√n", 0.25: "n^(−1/4)"}

_LARGEST_HINGE_N = 10**6  # beyond it, the certified error would outweigh gamma = 1/n
_FEWEST_STEPS, _MOST_STEPS = 10, 200


@dataclass(frozen=True)
class Family:
    """A learner on a table, whose lam or whose steps are tuned to each cell of the grid."""

    algorithm: type[Learner]
    loss: str
    table: str
    radius: float | None

    @property
    def label(self) -> str:
        name = "ERM" if self.algorithm is RegularizedERM else "gradient descent"
        return f"{self.loss} {name} on {self.table}"

    def at(self, n: int, exponent: float) -> LearnerOnTable | None:
        """Return the member with gamma / loss_range near n**-exponent, if the family has one."""
        if self.loss == "hinge" and n > _LARGEST_HINGE_N:
            return None
        tune = self._erm if self.algorithm is RegularizedERM else self._descent
        learner = tune(n, n**-exponent)
        return LearnerOnTable(learner, self.table, TABLES[self.table](), n) if learner else None

    def _ratio(self, learner: Learner, n: int) -> float:
        population = TABLES[self.table]()
        return stability(learner, population, n) / learner.constants(population).loss_range

    def _erm(self, n: int, target: float) -> Learner:
        def learner(lam: float) -> Learner:
            return RegularizedERM(loss=self.loss, lam=lam, radius=self.radius)

        def miss(log_lam: float) -> float:
            return math.log(self._ratio(learner(10**log_lam), n) / target)

        return learner(float(number(10 ** brentq(miss, -13, 3, xtol=1e-4), 2)))

    def _descent(self, n: int, target: float) -> Learner | None:
        # In a ball, gamma is proportional to the sum of the steps.
        unit = GradientDescent(loss=self.loss, step=1, steps=1, radius=self.radius)
        total, beta = target / self._ratio(unit, n), unit.constants(TABLES[self.table]()).smoothness
        if beta is None or total * beta > 2 * _MOST_STEPS:
            return None
        steps = min(max(math.ceil(total * beta), _FEWEST_STEPS), _MOST_STEPS)
        return replace(unit, step=float(number(total / steps, 2)), steps=steps)


def learner_subjects(
    family: Family, sizes: Sequence[int], trials: int, deltas: tuple[float, ...]
) -> Iterator[Subject]:
    for exponent in REGIMES:
        for n in sizes:
            if instance := family.at(n, exponent):
                yield Subject(instance, trials, (claims.STABLE,), {"delta": deltas})


def witness_gamma(n: int, exponent: float) -> float:
    return float(number(n**-exponent))


def witness_subjects(
    n: int,
    gamma: float,
    deltas: tuple[float, ...],
    trials: int,
    sampled_deltas: tuple[float, ...],
) -> Iterator[Subject]:
    plain, aligned = Memorizer(n=n, gamma=gamma), AlignedMemorizer(n=n, gamma=gamma)
    # Theory says which is the larger; that one's own law has to confirm the value.
    reached = bounds.second_moment_lower(n=n, gamma=gamma)
    larger = aligned if reached > gamma**2 + (1 - gamma) ** 2 / (4 * n) else plain
    for witness in (plain, aligned):
        roles: tuple[str, ...] = (claims.STABLE,)
        roles += (claims.MEMORIZER,) * (witness is plain)
        roles += (claims.LARGER_MEMORIZER,) * (witness is larger)
        yield Subject(ExactWitness(witness), 0, roles, {"delta": deltas})
        sampled = SampledWitness(witness)
        yield Subject(sampled, trials, (claims.SAMPLED_WITNESS,), {"delta": sampled_deltas})

    for kind, role in ((SignedMemorizer, claims.SIGNED), (SwitchingMemorizer, claims.SWITCHING)):
        best_found = ExactWitness(kind(n=n, gamma=gamma))
        yield Subject(best_found, 0, (claims.STABLE, role), {"delta": deltas})

    # Theory proposes the threshold for each delta; the witness's own law has to confirm the gap.
    best = {d: bounds.rare_feature_threshold(n=n, gamma=gamma, delta=d) for d in deltas}
    for threshold in dict.fromkeys(best.values()):
        rare = ExactWitness(RareFeature(n=n, gamma=gamma, threshold=threshold))
        served = tuple(delta for delta in deltas if best[delta] == threshold)
        yield Subject(rare, 0, (claims.STABLE, claims.RARE_FEATURE), {"delta": served})
