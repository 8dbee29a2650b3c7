"""What a run's checks add up to."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from verification._results import (
    MEANT_TO_FAIL,
    Check,
    ClaimRecord,
    FigureRecord,
    LeftOut,
    Results,
    TableRecord,
    Topic,
    caveat_of,
    outcome_of,
)
from verification._text import counted, number

_VERDICT_ORDER = (
    "violated",
    "inconsistent",
    "holds",
    "trivial",
    "consistent",
    "inconclusive",
    "vacuous",
    "inapplicable",
)
_TIGHTEST = 3


@dataclass(frozen=True)
class ClaimSummary:
    claim: ClaimRecord
    checks: list[Check]
    controls: list[Check]
    left_out: list[LeftOut]

    @property
    def slack(self) -> float | None:
        return min((c.slack for c in self.checks if c.slack is not None), default=None)

    @property
    def verdicts(self) -> str:
        if self.left_out and not self.checks:
            return "not refuted, and not confirmed"
        return verdict_counts(self.checks)

    @property
    def is_derived(self) -> bool:
        return caveat_of(self.claim) == "derived"

    @property
    def is_theorem(self) -> bool:
        return self.claim.kind in ("theorem", "lower_bound")

    @property
    def is_refuted(self) -> bool:
        return any(check.refuted for check in self.checks)

    @property
    def is_earned(self) -> bool:
        """Whether it holds somewhere without being trivial, and is refuted nowhere."""
        holds = any(outcome_of(check) == "holds" for check in self.checks)
        return holds and not self.is_refuted

    @property
    def is_shown_erratum(self) -> bool:
        return self.claim.kind == "erratum" and self.is_refuted

    @property
    def control(self) -> str:
        if not self.controls:
            return "not run" if self.is_theorem else "–"
        return "refuted" if all(check.refuted for check in self.controls) else "NOT REFUTED"

    @property
    def tightest(self) -> list[Check]:
        """The exact and the sampled checks that were decided with the least slack."""
        ranked = sorted(
            (c for c in self.checks if c.verdict in ("holds", "violated")),
            key=lambda check: check.slack or math.inf,
        )
        return [
            check
            for evidence in ("exact", "monte_carlo")
            for check in [c for c in ranked if c.evidence == evidence][:_TIGHTEST]
        ]

    @property
    def omissions(self) -> list[tuple[str, int, int | None]]:
        """For each reason to leave checks out: how many, and the fewest trials that one needs."""
        rows = []
        for reason, count in Counter(left.reason for left in self.left_out).items():
            needs = [x.trials_needed for x in self.left_out if x.reason == reason]
            rows.append((reason, count, min(filter(None, needs), default=None)))
        return rows


def summarize(results: Results) -> list[ClaimSummary]:
    """Summarize each claim, other than a control, of which the run has anything to say."""
    target = {claim.id: claim.control_of for claim in results.claims}
    checks, controls, left_out = defaultdict(list), defaultdict(list), defaultdict(list)
    for check in results.checks:
        checks[check.claim].append(check)
        controls[target[check.claim]].append(check)
    for left in results.left_out:
        left_out[left.claim].append(left)
    summaries = [
        ClaimSummary(claim, checks[claim.id], controls[claim.id], left_out[claim.id])
        for claim in results.claims
        if claim.kind != "control"
    ]
    return [s for s in summaries if s.checks or s.controls or s.left_out]


@dataclass(frozen=True)
class Section:
    topic: Topic
    rows: list[ClaimSummary]
    figures: list[FigureRecord]
    tables: list[TableRecord]


def sections(results: Results) -> list[Section]:
    """Group the claims that ran, with their figures and tables, by topic."""
    rows, topics = summarize(results), {topic.name: topic for topic in results.topics}
    return [
        Section(
            topics.get(name) or Topic(name=name, title="Claims", notation=""),
            [row for row in rows if row.claim.topic == name],
            [figure for figure in results.figures if figure.topic == name],
            [table for table in results.tables if table.topic == name],
        )
        for name in dict.fromkeys(row.claim.topic for row in rows)
    ]


def undecided(results: Results) -> list[list[Check]]:
    """Return the inconclusive checks one by one, and the inapplicable ones grouped by cause."""
    groups: dict[str, list[Check]] = {}
    for check in results.checks:
        if check.verdict in ("inconclusive", "inapplicable"):
            cause = check.reason if check.verdict == "inapplicable" else check.id
            groups.setdefault(cause, []).append(check)
    return list(groups.values())


def slack_text(value: float | None) -> str:
    """Show 1 only for a bound that is attained."""
    if value is None:
        return "–"
    if abs(value - 1) < 1e-9:
        return "1"
    if value >= 1000:
        return f"{float(number(value)):,.0f}"
    return number(value, max(3, 2 - math.floor(math.log10(abs(value - 1)))))


def verdict_counts(checks: Sequence[Check]) -> str:
    """Count verdicts. A `holds` that the envelope implies is counted as trivial instead."""
    counts = Counter(map(outcome_of, checks))
    return ", ".join(f"{counts[v]:,} {v}" for v in _VERDICT_ORDER if counts[v]) or "no checks"


def headline(results: Results) -> str:
    if results.unexpected:
        return f"{counted(len(results.unexpected), 'unexpected verdict')}."
    decided = any(
        check.refuted or check.verdict in ("holds", "consistent") for check in results.checks
    )
    return "Nothing unexpected." if decided else "Nothing was decided."


def tally(results: Results) -> str:
    false = [check for check in results.checks if check.kind in MEANT_TO_FAIL]
    true = [check for check in results.checks if check.kind not in MEANT_TO_FAIL]
    parts = [f"{counted(len(true), 'check')} of claims: {verdict_counts(true)}."] if true else []
    if false:
        refuted = sum(check.refuted for check in false)
        parts.append(f"{counted(len(false), 'check')} of false statements: {refuted:,} refuted.")
    else:
        parts.append("No control was run.")
    if results.left_out:
        parts.append(f"{counted(len(results.left_out), 'check')} left out as out of reach.")
    return " ".join(parts)
