"""The bounds on the gap of a user's function: gapcheck's theorems, and the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from verification._harness.claims import Claim, Subject
from verification._instances.protocols import Column, Envelope
from verification._instances.simple import Repeated
from verification._measuring.function import Function, RandomFunction
from verification._measuring.sources import TableSource
from verification._own.declared import DeclaredFunction
from verification._own.unit_bound import OWN_BOUND, ROUNDING, UnitBound
from verification._report.summary import verdict_counts
from verification._results import Check, Parameters
from verification._statistics.widened import Widened
from verification._text import number
from verification._topics.stability.claims import STABLE, THEOREMS
from verification._topics.stability.instances import GAP

_HOLDS_ON_AVERAGE = "stability.mean"  # the one theorem that is linear in M
_NOT_FOR_ONE_RUN = (
    "M is random, and stability in expectation proves this bound only for the mean of M over rng, "
    "not for the gap of one run"
)


@dataclass(frozen=True)
class OwnBound(UnitBound):
    """A bound for one function, which is stated in that function's units."""

    arguments: ClassVar[tuple[str, ...]] = ("n", "gamma", "delta", "loss_range")

    def scaled(self, params: Parameters) -> float:
        value = self.at(**params)
        return float(value + ROUNDING * (abs(value) + params["loss_range"] ** self.quantity.power))

    def finding(self, checks: Sequence[Check]) -> str:
        if refuted := [check for check in checks if check.refuted]:
            worst = min(refuted, key=lambda check: check.slack or 0)
            return f"Your bound {self.violated(refuted, worst)}"
        slacks = [check.slack for check in checks if check.slack is not None]
        closest = f" The smallest slack is {number(min(slacks))}." if slacks else ""
        return (
            f"The checks of your bound: {verdict_counts(checks)}.{closest} They cover this M on "
            "this distribution only, and are no proof."
        )


def own_bound(bound: Callable[..., float] | None, statistic: str | None) -> UnitBound | None:
    if bound is not None:
        return OwnBound.of(bound, statistic)
    if statistic is not None:
        raise ValueError("statistic says what your bound is about, so it needs a bound")
    return None


def gap_subject(
    case: DeclaredFunction,
    function: Function | RandomFunction,
    fresh: int,
    trials: int,
    deltas: tuple[float, ...],
) -> Subject:
    """`fresh` is 0 if the true mean is exact."""
    source, n, width = case.source, case.n, function.loss_range
    if isinstance(source, TableSource):
        envelope, runs = Envelope.of_table(source.weights, n, width), "your M"
    else:
        envelope, runs = None, "your M or sampler" if fresh else "your M, risk or sampler"
    gaps = Repeated(
        case.name,
        case.params | {"fresh": fresh} if fresh else case.params,
        {GAP: Column(-width, width, envelope)},
        lambda rng: {GAP: function.gap(source, n, fresh, rng)},
        chunk_size=25,
        runs=runs,
    )
    return Subject(gaps, trials, (STABLE,), {"delta": deltas}, (case.check_id,))


def gap_claims(
    subjects: Sequence[Subject], own: UnitBound | None, name: str, is_random: bool, fresh: int
) -> list[Claim]:
    """Return the user's bound, which is called `name`, and then the theorems."""
    claims = []
    if own is not None:
        # A bound that does not use gamma is worth checking even where gamma is refuted.
        on = tuple(s if "gamma" in own.takes else replace(s, requires=()) for s in subjects)
        stated = own.claim(OWN_BOUND, own.statement(name), "stated by the caller", STABLE)
        claims.append(replace(stated, runs_on=on))
    unproved = tuple(replace(subject, unmet=_NOT_FOR_ONE_RUN) for subject in subjects)
    for theorem in THEOREMS:
        applies = not is_random or theorem.id == _HOLDS_ON_AVERAGE
        if theorem.runs_on == STABLE and not applies:
            claims.append(replace(theorem, runs_on=unproved))
        else:
            claims.append(theorem)
    if fresh:
        return [replace(claim, statistic=Widened(claim.statistic, fresh)) for claim in claims]
    return claims
