"""The figure of a run over several n. It is made from the checks, and shows only their numbers."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import bounds
from verification._harness.claims import Claim, Profile
from verification._report.methods import PUBLISHED_LABEL
from verification._results import Check, CurvePanel, FigureRecord, Results, Series
from verification._statistics.quantiles import Quantile, estimates_quantile
from verification._statistics.widened import Widened
from verification._text import exactly
from verification._topics.stability.claims import PUBLISHED_TAIL, TOPIC, tail_claim
from verification._topics.stability.instances import GAP

NAME = "sweep"
_MOST_PANELS = 12
_TITLE_WIDTH = 50

# The names of the instances that are one learner or witness at several n, by a title for them.
Families: TypeAlias = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class _Line:
    """How a tail bound is shown."""

    method: str
    label: str
    style: int
    absolute: bool


def families_of(names: Iterable[str]) -> Families:
    """Group instances whose names differ only in n, or else only in settings that follow n.

    >>> list(families_of(["a,n=10,lam=1", "a,n=20,lam=1", "b,n=10,r=1,lam=3", "b,n=20,r=1,lam=2"]))
    ['a, lam = 1', 'b, r = 1, lam varies with n']
    """
    settings = {name: dict(p.partition("=")[::2] for p in name.split(",")[1:]) for name in names}

    def grouped(members: Iterable[str], varying: Collection[str] = ()) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for name in members:
            parts = [
                f"{key} varies with n" if key in varying else f"{key} = {value}"
                for key, value in settings[name].items()
                if key != "n"
            ]
            groups[", ".join([name.partition(",")[0], *parts])].append(name)
        return groups

    def follows_n(key: str, pool: list[str]) -> bool:
        pairs = {(settings[name]["n"], settings[name].get(key)) for name in pool}
        return len(pairs) == len({n for n, _ in pairs}) and len({value for _, value in pairs}) > 1

    families = {}
    alone: dict[str, list[str]] = defaultdict(list)
    for title, members in grouped(name for name in settings if "n" in settings[name]).items():
        if len(members) > 1:
            families[title] = members
        else:
            alone[members[0].partition(",")[0]] += members
    for pool in alone.values():
        families |= grouped(pool, [key for key in settings[pool[0]] if follows_n(key, pool)])
    return families


def file_names(families: Families) -> list[str]:
    """Name the figure if a run of these families may draw it."""
    return [NAME] if any(len(members) > 1 for members in families.values()) else []


def with_needs(profile: Profile, families: Families) -> Profile:
    """Have a family's quantiles measured at every n, even where all of the bounds are vacuous."""
    swept = (name for members in families.values() if len(members) > 1 for name in members)
    return replace(profile, swept=frozenset(swept))


def with_figure(profile: Profile, families: Families, results: Results) -> Results:
    """Add a panel for each family and delta that has a tail bound checked at several n."""
    lines, measured = _lines(profile.claims), defaultdict(list)
    for check in results.checks:
        if check.claim in lines and check.interval is not None:
            measured[check.instance.rpartition(",delta=")[0]].append(check)
    panels = []
    for title, members in families.items():
        by_delta = defaultdict(list)
        for name in dict.fromkeys(members):
            for check in measured[name]:
                by_delta[check.params["delta"]].append(check)
        for checks in by_delta.values():
            if len({check.params["n"] for check in checks}) > 1:
                panels.append(_panel(title, checks, lines))
    if not panels:
        return results
    shown, rest = panels[:_MOST_PANELS], panels[_MOST_PANELS:]
    update = {"figures": [*results.figures, _figure(shown, len(panels))]}
    if rest:
        update["spare_figures"] = [*results.spare_figures, _figure(rest, len(rest))]
    return results.model_copy(update=update)


def _lines(claims: Sequence[Claim]) -> dict[str, _Line]:
    """Find the upper bounds on a quantile of the gap. A built-in one keeps its usual style."""
    known = {tail_claim(r).id: (style, r) for style, r in enumerate(bounds.CATALOG["tail"])}
    free, lines = itertools.count(len(known) + 1), {}
    for claim in claims:
        statistic = claim.statistic
        if isinstance(statistic, Widened):
            statistic = statistic.inner
        if type(statistic) is not Quantile or statistic.column != GAP:
            continue
        if claim.id in known:
            style, record = known[claim.id]
            lines[claim.id] = _Line(record.name, record.marked_label, style, statistic.absolute)
        elif claim.id == PUBLISHED_TAIL.id:
            lines[claim.id] = _Line("published", PUBLISHED_LABEL, len(known), False)
        elif claim.kind == "theorem" and claim.relation == "<=":
            lines[claim.id] = _Line(claim.id, claim.id, next(free), statistic.absolute)
    return lines


def _panel(title: str, checks: Sequence[Check], lines: Mapping[str, _Line]) -> CurvePanel:
    checks = sorted(checks, key=lambda check: check.params["n"])
    facts = [f"δ = {exactly(checks[0].params['delta'])}"]
    if trials := sorted({check.trials for check in checks} - {0}):
        facts.append(f"{trials[0]:,} to {trials[-1]:,}" if trials[1:] else f"{trials[0]:,}")
        facts[-1] += " trials"
    else:
        facts.append("computed, not sampled")
    rows: list[str] = []
    for part in title.split(", "):
        if rows and len(rows[-1]) + len(part) < _TITLE_WIDTH:
            rows[-1] += f", {part}"
        else:
            rows.append(part)
    return CurvePanel(
        title=",\n".join(rows) + "\n" + ", ".join(facts),
        x_label="n",
        y_label="1 − δ quantile, divided by B",
        series=[*_bounds(checks, lines), *_quantiles(checks, lines)],
        vacuous_from=1.0,
    )


def _bounds(checks: Sequence[Check], lines: Mapping[str, _Line]) -> Iterator[Series]:
    for claim, line in lines.items():
        points = {(c.params["n"], _unit(c, c.bound)) for c in checks if c.claim == claim}
        if points:
            yield Series(
                label=f"{line.label}, on |Δ|" if line.absolute else line.label,
                role="upper",
                style=line.style,
                points=sorted(points),
                method=line.method,
            )


def _quantiles(checks: Sequence[Check], lines: Mapping[str, _Line]) -> Iterator[Series]:
    """The claims on one instance share its trials and their alpha, and so their measurement."""
    estimated = [
        check
        for check in checks
        if not check.trials or estimates_quantile(check.trials, check.params["delta"])
    ]
    for style, (absolute, symbol) in enumerate([(False, "Δ"), (True, "|Δ|")]):
        chosen = {c.instance: c for c in estimated if lines[c.claim].absolute == absolute}.values()
        if chosen:
            yield Series(
                label=f"measured quantile of {symbol}",
                role="measured",
                style=style,
                points=[(c.params["n"], _unit(c, c.estimate)) for c in chosen],
                intervals=[
                    (_unit(c, c.interval[0]), _unit(c, c.interval[1])) for c in chosen if c.interval
                ],
            )


def _unit(check: Check, value: float | None) -> float:
    assert value is not None  # only an inapplicable check has no numbers
    return float(value / check.params["loss_range"])


def _figure(panels: Sequence[CurvePanel], total: int) -> FigureRecord:
    caption = (
        "Markers are the checks' estimates, and bars are their intervals, which hold together "
        "within the run's error budget. Each line joins the values of a bound at the n where it "
        "was checked. A bound on |Δ| is held against the quantile of |Δ|, and the others against "
        "that of Δ. All are divided by the loss's range, B, and in the shaded band a bound is "
        "vacuous. A bar that reaches the lower edge goes on to 0 or below, and a triangle there "
        "is an estimate of at most 0. A bar that reaches 1 has no upper limit, for want of trials "
        "or because the law is known only from below. No person has refereed a bound marked "
        "derived or preprint."
    )
    if total > len(panels):
        caption += f" These are the first {len(panels)} of {total:,} panels; plot_sweep draws any."
    return FigureRecord(
        name=NAME,
        title="The measured quantiles and the checked bounds against n",
        caption=caption,
        columns=2,
        panels=[*panels],
        topic=TOPIC.name,
    )
