"""From a planned check and its evidence to a verdict."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from verification._failures import RunError
from verification._harness.claims import Claim
from verification._harness.plan import Planned
from verification._instances.protocols import is_estimated, is_sampled
from verification._results import Check, LeftOut, Verdict
from verification._statistics.statistic import Measurement, Question

_REASONS: dict[Verdict, str] = {
    "holds": "the whole interval is on the right side",
    "violated": "the whole interval is on the wrong side",
    "inconclusive": "the interval contains the bound",
    "vacuous": "the bound is no better than the trivial one",
    "consistent": "the interval agrees with the stated value",
    "inconsistent": "the interval excludes the stated value",
}


def judge(planned: Planned, evidence: Mapping[str, Any]) -> Check | LeftOut:
    """Hold a claim against an instance's exact laws or sampled values.

    A check that is out of reach is still measured, and is reported if that decides it.
    """
    claim, question = planned.claim, planned.question()
    statistic = claim.statistic
    try:
        measured = (statistic.sampled if planned.trials else statistic.exact)(evidence, question)
        if any(map(math.isnan, (measured.estimate, measured.low, measured.high))):
            raise RunError("the measurement is nan")
    except RunError as error:
        raise RunError(f"{planned.id}: {error}") from error

    verdict = _verdict(claim, question, measured)
    if verdict == "inconclusive" and (left_out := planned.out_of_reach(question)):
        return left_out

    reason, needed = _REASONS[verdict], None
    if claim.relation == "~":
        within = "within" if verdict == "consistent" else "not within"
        reason = f"the estimate is {within} {claim.tolerance:g}"
    if verdict == "inconclusive" and planned.trials:
        needed = statistic.trials_needed(evidence, question)
        reason += (
            f"; about {needed:,} trials would settle it" if needed else "; more trials may too"
        )
    if measured.is_extreme:
        reason += "; the trials are too few to estimate the quantile, and give only their extreme"
    slack, multiples = _slack(question, measured), {}
    if pressure := measured.pressure:
        slack, reason = pressure.slack, "; ".join([reason, *pressure.remarks])
        multiples = {
            "refuted_multiple": pressure.refuted_multiple,
            "supported_multiple": pressure.supported_multiple,
        }
    return _record(
        planned,
        bound=question.bound,
        estimate=measured.estimate,
        interval=(_rounded(measured.low, -math.inf), _rounded(measured.high, math.inf)),
        verdict=verdict,
        trivial=_is_trivial(claim, question),
        reason=reason,
        slack=None if verdict == "vacuous" else slack,
        exceedance=measured.exceedance,
        trials_needed=needed,
        **multiples,
    )


def unmeasured(planned: Planned) -> Check:
    """Record a check that the planner found vacuous. It is the same if its instance is sampled."""
    question = planned.question()
    return _record(
        planned,
        bound=question.bound,
        estimate=None,
        interval=None,
        verdict="vacuous",
        trivial=_is_trivial(planned.claim, question),
        reason=f"{_REASONS['vacuous']}, so no trial was spent on it",
    )


def inapplicable(planned: Planned, reason: str) -> Check:
    return _record(
        planned,
        bound=None,
        estimate=None,
        interval=None,
        verdict="inapplicable",
        trivial=False,
        reason=reason,
    )


def _record(planned: Planned, **outcome: Any) -> Check:
    instance = planned.subject.instance
    sampled = is_sampled(instance) or is_estimated(instance)
    return Check(
        id=planned.id,
        claim=planned.claim.id,
        kind=planned.claim.kind,
        instance=planned.instance_name,
        params=planned.params,
        evidence="monte_carlo" if sampled else "exact",
        trials=planned.trials if planned.uses_trials else 0,
        alpha=planned.alpha,
        **outcome,
    )


def _is_trivial(claim: Claim, question: Question) -> bool:
    return claim.relation == "<=" and claim.statistic.ceiling(question) <= question.bound


def _verdict(claim: Claim, question: Question, measured: Measurement) -> Verdict:
    bound, low, high = question.bound, measured.low, measured.high
    observed = claim.kind == "observation" or claim.relation == "~"
    if claim.relation == "<=":
        right, wrong = high <= bound, low > bound
    elif claim.relation == ">=":
        right, wrong = low >= bound, high < bound
    else:
        if claim.relation == "~":
            low = high = measured.estimate
        least, most = bound - claim.tolerance, bound + claim.tolerance
        wrong = high < least or low > most
        right = not wrong if observed else least <= low and high <= most
    if claim.is_vacuous(question) or (measured.pressure and measured.pressure.is_vacuous):
        return "vacuous"
    if wrong:
        return "inconsistent" if observed else "violated"
    if right:
        return "consistent" if observed else "holds"
    return "inconclusive"


def _slack(question: Question, measured: Measurement) -> float | None:
    if (
        not measured.gives_slack
        or question.relation in ("==", "~")
        or min(measured.low, measured.estimate, question.bound) <= 0
    ):
        return None
    ratio = question.bound / measured.estimate
    return ratio if question.relation == "<=" else 1 / ratio


def _rounded(end: float | Fraction, outward: float) -> float:
    nearest = float(end)
    inside = nearest < end if outward > 0 else nearest > end
    return math.nextafter(nearest, outward) if inside else nearest
