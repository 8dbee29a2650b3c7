"""The conclusions that open the page of claims, in a report of many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from verification._report.summary import ClaimSummary

_FEWEST = 10  # claims: a table of fewer is read as quickly as its summary
_BANDS = ((1.01, "under 1.01"), (2, "1.01 to 2"), (10, "2 to 10"), (math.inf, "over 10"))


@dataclass(frozen=True)
class Overview:
    stated: int  # theorems and lower bounds
    derived: int  # those that gapcheck states, or whose constants it gives
    earned: int  # those that hold somewhere without being trivial, and are nowhere violated
    controlled: int  # those whose controls ran, and were all refuted
    unearned: list[ClaimSummary]
    errata: list[ClaimSummary]  # that were refuted
    vacuous: list[tuple[ClaimSummary, float]]  # with the share of their checks, if over a quarter
    slacks: list[tuple[str, list[ClaimSummary]]]  # the upper bounds, by band


def overview(rows: Sequence[ClaimSummary]) -> Overview | None:
    stated = [row for row in rows if row.is_theorem]
    if len(stated) < _FEWEST:
        return None
    earned = [row for row in stated if row.is_earned]
    theorems = [
        row
        for row in earned
        if row.claim.kind == "theorem" and row.claim.relation == "<=" and row.slack
    ]
    bands: dict[str, list[ClaimSummary]] = {}
    for row in sorted(theorems, key=lambda row: row.slack or 0):
        band = next(name for limit, name in _BANDS if (row.slack or 0) < limit)
        bands.setdefault(band, []).append(row)
    shares = [(row, _vacuous_share(row)) for row in stated]
    return Overview(
        stated=len(stated),
        derived=sum(row.is_derived for row in stated),
        earned=len(earned),
        controlled=sum(row.control == "refuted" for row in stated),
        unearned=[row for row in stated if not row.is_earned],
        errata=[row for row in rows if row.is_shown_erratum],
        vacuous=sorted((pair for pair in shares if pair[1] > 0.25), key=lambda pair: -pair[1]),
        slacks=list(bands.items()),
    )


def _vacuous_share(row: ClaimSummary) -> float:
    vacuous = sum(check.verdict == "vacuous" for check in row.checks)
    return vacuous / max(1, len(row.checks) + len(row.left_out))
