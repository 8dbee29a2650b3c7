"""A learner's far tail by importance sampling. It can refute a bound, and never support one."""

import functools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import bounds
from estimators import ExactLaw, Population, RareQuantile, rare_quantile
from verification._harness.claims import Subject
from verification._harness.evidence import RunEvidence
from verification._instances.protocols import Column
from verification._results import Parameters, TableRecord
from verification._text import number, rounded_down
from verification._topics.stability.claims import PUBLISHED_TAIL, TOPIC, tail_claim
from verification._topics.stability.instances import GAP, LearnerOnPopulation

ALPHA = 1e-12  # of each certified limit: so small that it takes no share of a run's error budget
ROLES = (PUBLISHED_TAIL.id, *(tail_claim(record).id for record in bounds.CATALOG["tail"]))
_JUST_OVER = 1 + Fraction(1, 2**40)
_PILOT_FITS = 5000  # about as many as `rare_quantile` makes before its trials
_ROW_SECONDS = 4e-7  # roughly, to tilt and weight one row of the table for one fit


@dataclass(frozen=True)
class ImportanceSampled:
    """Its law holds what the certified lower limits prove, and leaves all other mass unknown."""

    subject: LearnerOnPopulation
    deltas: tuple[float, ...]
    trials: int
    seed: int = 0  # a run puts its own in place of this

    def with_seed(self, seed: int) -> Self:
        return replace(self, seed=seed)

    @property
    def total_seconds(self) -> float:
        each = self.subject.seconds + _ROW_SECONDS * self.subject.params["rows"]
        return float(len(self.deltas) * (_PILOT_FITS + self.trials) * each)

    @property
    def name(self) -> str:
        return f"importance.{self.subject.name}"

    @property
    def key(self) -> str:
        return f"importance {self.subject.key} {self.deltas} {self.trials} {self.seed}"

    @property
    def params(self) -> Parameters:
        return self.subject.params | {"importance_trials": self.trials, "importance_alpha": ALPHA}

    @property
    def columns(self) -> dict[str, Column]:
        return {GAP: replace(self.subject.columns[GAP], from_below=True)}

    @functools.cached_property
    def quantiles(self) -> list[RareQuantile]:
        """One for each delta, from the largest delta to the smallest."""
        on = self.subject
        assert isinstance(on.population, Population)
        with warnings.catch_warnings():
            # The table and the figure leave out an estimate that cannot be trusted.
            warnings.filterwarnings("ignore", "the importance ", RuntimeWarning)
            return [
                rare_quantile(
                    on.learner,
                    on.population,
                    n=on.n,
                    delta=delta,
                    trials=self.trials,
                    rng=self.seed,
                    alpha=ALPHA,
                )
                for delta in sorted(self.deltas, reverse=True)
            ]

    def laws(self) -> dict[str, ExactLaw]:
        """A quantile of at least c means that more than delta of the mass is at c or above."""
        column, atoms = self.subject.columns[GAP], []
        level = column.low
        beyond = [*(Fraction(found.delta) for found in self.quantiles[1:]), Fraction(0)]
        for found, placed in zip(self.quantiles, beyond, strict=True):
            level = min(max(level, found.certified_lower), column.high)
            atoms.append((level, (Fraction(found.delta) - placed) * _JUST_OVER))
        return {GAP: ExactLaw.from_atoms(atoms, column.low, column.high)}


def is_trusted(found: RareQuantile) -> bool:
    return not (found.collapsed or found.too_wide or found.rugged)


def subject_of(instance: ImportanceSampled) -> Subject:
    return Subject(instance, roles=ROLES, sweeps={"delta": instance.deltas})


def table(instances: Sequence[ImportanceSampled], evidence: RunEvidence) -> TableRecord | None:
    rows = []
    for instance in filter(evidence.__contains__, instances):
        point = {name: instance.params[name] for name in ("n", "gamma", "loss_range")}
        for found in evidence.seeded(instance).quantiles:
            estimate = f"{number(found.estimate)} ± {number(found.standard_error, 1)}"
            rows.append(
                [
                    instance.subject.name.replace(",", ", "),
                    number(found.delta),
                    f"{found.fits:,}",
                    estimate if is_trusted(found) else "unreliable",
                    rounded_down(found.certified_lower),
                    number(bounds.tail(**point, delta=found.delta, method="published")),
                    number(bounds.tail(**point, delta=found.delta, symmetric=True)),
                ]
            )
    if not rows:
        return None
    return TableRecord(
        title="Rare gaps, by importance sampling",
        caption="Each row is about the 1 − δ quantile of Δ, in the loss's units. The estimate has "
        "its standard error, and no guarantee. The certified limit is below the true quantile "
        f"except with probability {number(ALPHA)}. Every tail bound is checked against that limit. "
        "Such a check can refute a bound and cannot support it, so it is left out unless it "
        "refutes. The best bound is often one that gapcheck derived, and no person has refereed.",
        header=[
            *("Learner", "δ", "Fits", "Estimate", "Certified lower limit"),
            *("Best published stability bound", "Best stability bound"),
        ],
        rows=rows,
        topic=TOPIC.name,
    )
