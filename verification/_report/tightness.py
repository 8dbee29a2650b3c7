"""How far the bounds on a stable learner's gap are from the largest gap that was found."""

from collections.abc import Iterable, Sequence

import bounds
from verification._report.methods import PUBLISHED_LABEL
from verification._report.summary import ClaimSummary, slack_text
from verification._results import Check, TableRecord, caveat_of
from verification._text import number

# The point at which the bounds are compared: the regime that Feldman and Vondrák's paper is about.
_POINT = {"n": 10**6, "gamma": 1e-3}
_DELTAS = (0.05, 1e-6)

# The labels of the bounds on a tail, by the ids of their claims.
TAILS = {f"stability.tail.{record.name}": record.label for record in bounds.CATALOG["tail"]}
TAILS["stability.tail.published"] = PUBLISHED_LABEL


def tightness_table(rows: Sequence[ClaimSummary]) -> TableRecord | None:
    shown = [row for row in rows if row.claim.id in TAILS and row.slack]
    if not shown:
        return None
    gaps = _largest_gaps(rows)
    return TableRecord(
        title="The slack of each tail bound",
        caption="The table gives the slack of each tail bound for stable learners. The first two "
        "columns of numbers are for n = 1e6 and γ = 0.001, against the best witness. The last is "
        "the least slack anywhere in this run, which for most bounds is at a γ so small that "
        "stability hardly matters.",
        header=["Bound", "Status", *(f"δ = {number(delta)}" for delta in _DELTAS), "At best"],
        rows=[
            [
                TAILS[row.claim.id],
                caveat_of(row.claim) or "published",
                *(_cell(row, delta, gaps.get(delta)) for delta in _DELTAS),
                slack_text(row.slack),
            ]
            for row in shown
        ],
    )


def is_at_point(check: Check) -> bool:
    return "witness" in check.params and _POINT.items() <= check.params.items()


def best_witness(checks: Iterable[Check]) -> dict[float, float]:
    """For each δ, give the largest 1 − δ quantile of the gap that a witness has at the point.

    The checks of the lower bounds have every witness's quantile, or a limit below it.
    """
    gaps: dict[float, float] = {}
    for check in checks:
        if (
            check.claim.startswith("stability.lower.tail.")
            and is_at_point(check)
            and check.estimate
        ):
            delta = check.params["delta"]
            gaps[delta] = max(gaps.get(delta, 0), check.estimate)
    return gaps


def _largest_gaps(rows: Sequence[ClaimSummary]) -> dict[float, float]:
    return best_witness(check for row in rows for check in row.checks)


def _bound(row: ClaimSummary, delta: float) -> float | None:
    found = (c.bound for c in row.checks if is_at_point(c) and c.params["delta"] == delta)
    return next(found, None)


def _cell(row: ClaimSummary, delta: float, gap: float | None) -> str:
    bound = _bound(row, delta)
    if bound is None or gap is None:
        return "–"
    return "vacuous" if bound >= 1 else slack_text(bound / gap)


def tightness_answer(rows: Sequence[ClaimSummary]) -> str:
    """Compare Feldman and Vondrák's main bound with the best one, at the table's point."""
    delta = _DELTAS[0]
    values = {
        row.claim.id: bound
        for row in rows
        if row.claim.id in TAILS and caveat_of(row.claim) != "preprint"
        if (bound := _bound(row, delta))
    }
    main, gap = values.get("stability.tail.feldman_vondrak"), _largest_gaps(rows).get(delta)
    if main is None or gap is None:
        return ""
    published = bounds.tail(n=_POINT["n"], gamma=_POINT["gamma"], delta=delta, method="published")
    sentence = (
        "Take n = 1e6, γ = 0.001 and δ = 0.05. An artificial stable learner reaches a gap of "
        f"{number(gap)} with probability δ. Feldman and Vondrák's main bound is "
        f"{slack_text(main / gap)} times that. The best bound in their paper "
        f"is {slack_text(published / gap)} times it."
    )
    if (least := min(values.values())) < published:
        sentence += f" The best that gapcheck derived is {slack_text(least / gap)} times it."
    return sentence
