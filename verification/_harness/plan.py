"""Turn claims and instances into checks, each with its trials and its share of the error budget."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TypeAlias, TypeVar

from verification._failures import RunError, blaming
from verification._harness.claims import Claim, Profile, Subject
from verification._instances.protocols import AnyInstance, is_sampled
from verification._results import MEANT_TO_FAIL, LeftOut, Parameters
from verification._statistics.statistic import Question
from verification._text import nearest, number

TOO_FEW_TRIALS = "too few trials"
_Item = TypeVar("_Item")
_Triple: TypeAlias = tuple[Claim, Subject, Parameters]  # a claim, on a subject, at its settings


@dataclass(frozen=True)
class Planned:
    claim: Claim
    subject: Subject
    settings: Parameters  # one value of each of the claim's sweeps
    trials: int  # of its instance; 0 for an exact law
    alpha: float
    affordable: int | None  # the trials by which the planner judges what can be decided
    known_bound: float | None = None  # the bound, if the planner has computed it
    is_vacuous: bool = False  # a sampled check that no trial could change, so it uses none

    @property
    def uses_trials(self) -> bool:
        return self.trials > 0 and not self.is_vacuous

    @property
    def instance_name(self) -> str:
        settings = (f"{name}={number(v, 15)}" for name, v in self.settings.items())
        return ",".join([self.subject.instance.name, *settings])

    @cached_property
    def id(self) -> str:
        return f"{self.claim.id}@{self.instance_name}"

    @property
    def params(self) -> Parameters:
        return self.subject.instance.params | self.settings

    def question(self) -> Question:
        bound = self._bound() if self.known_bound is None else self.known_bound
        columns = self.subject.instance.columns
        return Question(columns, self.params, self.claim.relation, bound, self.alpha)

    def _bound(self) -> float:
        with blaming(f"{self.id}: the bound"):
            bound = float(self.claim.bound(self.params))
        if not math.isfinite(bound):
            raise RunError(f"{self.id}: the bound is {bound}")
        return bound

    def out_of_reach(self, question: Question) -> LeftOut | None:
        """Say why this check cannot be expected to hold, without looking at its evidence."""
        claim, needed = self.claim, None
        if claim.kind in MEANT_TO_FAIL or claim.relation in ("==", "~"):
            return None
        if question.columns[claim.statistic.column].from_below and claim.relation == "<=":
            reason = "only a lower limit is known, which can refute the claim but cannot confirm it"
        elif self.trials and self.affordable is not None:
            needed = claim.statistic.trials_needed(None, question)
            if needed is not None and needed <= self.affordable:
                return None
            reason = TOO_FEW_TRIALS
        else:
            return None
        return LeftOut(id=self.id, claim=claim.id, reason=reason, trials_needed=needed)


def plan(profile: Profile, trials: int | None = None) -> list[Planned]:
    """Plan the whole profile. `trials` replaces the trials of every sampled instance.

    Fewer trials than the profile's own drop no check: those they cannot decide are inconclusive.
    """
    triples = list(_triples(profile))
    if profile.origin is None:  # elsewhere a claim runs only on the instances that the user chose
        triples += _beside_controls(profile, triples)
    own = _own_trials([subject for _, subject, _ in triples])
    checks = []
    for claim, subject, settings in triples:
        usual = 0 if subject.unmet else own[subject.instance.name]
        count = (trials or usual) if usual else 0
        affordable = max(usual, count) if profile.leaves_out else None
        check = Planned(claim, subject, settings, count, 0.0, affordable)
        is_drawn = subject.instance.name in profile.swept and "delta" in settings
        checks.append(check if is_drawn else _screened(check))

    sampled = sum(check.uses_trials for check in checks)
    # Rounded down, so that the shares cannot add up to more than the budget.
    share = float(Context(2, ROUND_DOWN).create_decimal(profile.budget / max(1, sampled)))
    checks = [replace(check, alpha=share) if check.uses_trials else check for check in checks]
    if len({check.id for check in checks}) < len(checks):
        raise ValueError(f"the profile {profile.name!r} plans a check twice")
    return checks


def _screened(check: Planned) -> Planned:
    """Find out whether a sampled check is vacuous, which depends on its bound alone."""
    if not check.trials or check.claim.relation in ("==", "~"):
        return check
    try:
        question = check.question()
    except RunError:  # it is raised again if the check is among those that run
        return check
    return replace(check, known_bound=question.bound, is_vacuous=check.claim.is_vacuous(question))


def select(checks: Sequence[Planned], patterns: Sequence[str]) -> list[Planned]:
    return matches(checks, patterns, lambda check: (check.id, check.claim.id))


def matches(
    checks: Sequence[_Item], patterns: Sequence[str], ids: Callable[[_Item], tuple[str, str]]
) -> list[_Item]:
    """Keep the checks whose id, or whose claim's id, matches one of the glob patterns."""
    named, kept = [ids(check) for check in checks], set()
    for pattern in patterns:
        found = {pair for pair in named if any(fnmatchcase(name, pattern) for name in pair)}
        if not found:
            valid = {check if "@" in pattern else claim for check, claim in named}
            raise ValueError(f"no claim or check matches {pattern!r}{nearest(pattern, valid)}")
        kept |= found
    return [c for c, pair in zip(checks, named, strict=True) if pair in kept or not patterns]


def with_requirements(wanted: Sequence[Planned], checks: Sequence[Planned]) -> list[Planned]:
    """Add the checks that the wanted ones require, each before those that rest on it."""
    by_id = {check.id: check for check in checks}
    ordered: dict[str, Planned] = {}

    def add(check: Planned, path: tuple[str, ...]) -> None:
        for required in check.subject.requires:
            if required not in by_id or required in path:
                raise ValueError(f"{check.id} requires {required}, which cannot run before it")
            add(by_id[required], (*path, required))
        ordered.setdefault(check.id, check)

    for check in wanted:
        add(check, (check.id,))
    return list(ordered.values())


def _triples(profile: Profile) -> Iterator[_Triple]:
    for claim in profile.claims:
        subjects = claim.runs_on
        if isinstance(subjects, str):
            roles = {subjects, claim.id}  # a subject may also name the claims that it takes
            subjects = tuple(s for s in profile.subjects if not roles.isdisjoint(s.roles))
        for subject in subjects:
            for values in itertools.product(*(subject.sweeps[name] for name in claim.sweeps)):
                yield claim, subject, dict(zip(claim.sweeps, values, strict=True))


def _beside_controls(profile: Profile, triples: Sequence[_Triple]) -> list[_Triple]:
    """Add the true claim wherever a control weakens its bound, unless it runs there already."""

    def place(claim: Claim, subject: Subject, settings: Parameters) -> tuple[object, ...]:
        return claim.id, subject.instance.name, *settings.items()

    claims = {claim.id: claim for claim in profile.claims}
    taken, added = {place(*triple) for triple in triples}, []
    for control, subject, settings in triples:
        claim = claims.get(control.control_of or "")
        counts = any(subject is other for other in control.claim_holds_on)
        if claim and counts and place(claim, subject, settings) not in taken:
            taken.add(place(claim, subject, settings))
            added.append((claim, subject, settings))
    return added


def _own_trials(subjects: Sequence[Subject]) -> dict[str, int]:
    """Give each instance the most trials that any subject asks for: its claims share them."""
    trials: dict[str, int] = {}
    named: dict[str, AnyInstance] = {}
    for subject in subjects:
        instance = subject.instance
        first = named.setdefault(instance.name, instance)
        if first is not instance and first.key != instance.key:
            raise ValueError(f"two different instances are named {instance.name}")
        if is_sampled(instance) != (subject.trials > 0):
            raise ValueError(f"{instance.name} must have trials if, and only if, it is sampled")
        trials[instance.name] = max(trials.get(instance.name, 0), subject.trials)
    return trials
