"""Turn a suite file into a profile."""

import functools
import math
from collections import defaultdict
from dataclasses import replace
from fnmatch import fnmatchcase

from verification._catalog.learners import STABILITY_THEOREMS
from verification._harness.claims import About, Claim, Profile, Subject
from verification._results import Origin, caveat_of
from verification._suites.schema import SuiteFile
from verification._suites.subjects import learners_of, witnesses_of
from verification._suites.theorems import theorems_of
from verification._text import nearest
from verification._topics.applications.claims import unstable
from verification._topics.applications.suite import with_premises
from verification._topics.profiles import PROFILES, all_claims, built_in_profile
from verification._topics.stability import claims as stability
from verification._topics.stability import importance
from verification._topics.stability.sweep import Families

MOST_INSTANCES = 10_000


def profile_of(file: SuiteFile) -> tuple[Profile, Families]:
    """Return the run, and which of its instances are one learner or witness at several n."""
    suite = file.suite
    file.require(["profile"], "profile", suite.profile, PROFILES)
    _refuse_a_huge_grid(file)
    origin = Origin(words=["gapcheck", "verify", str(file.path)])
    theorems = replace(theorems_of(file), name=suite.profile, budget=suite.budget, origin=origin)
    if suite.has_only_theorems:
        return theorems, {}
    claims, witnesses, learners = _claims(file), [*witnesses_of(file)], [*learners_of(file)]
    families = defaultdict(list)
    for title, subject in [*learners, *witnesses]:
        if stability.STABLE in subject.roles:
            families[title].append(subject.instance.name)
    own = [subject for _, subject in [*witnesses, *learners]]
    _refuse_twins(file, own)
    own = list({(s.instance.name, *s.roles): s for s in own}.values())  # a cell may come twice
    base = built_in_profile(suite.profile)
    # The file's instances take the place of the profile's, for every claim that they can serve.
    served = {role for subject in own for role in subject.roles}
    if stability.STABLE in served:
        served |= {stability.SYMMETRIC, *importance.ROLES}
    kept = [
        replace(s, roles=roles, trials=s.trials and (suite.trials or s.trials), requires=())
        for s in base.subjects
        if (roles := tuple(role for role in s.roles if role not in served))
        and s.instance.name != unstable().subject.name  # its gamma is false on purpose
    ]
    far = [s.instance for s in own if isinstance(s.instance, importance.ImportanceSampled)]
    topic, rare_gaps = stability.TOPIC.name, About(functools.partial(importance.table, far), "*")
    whole = replace(
        base,
        name=suite.profile,
        claims=claims,
        subjects=(*kept, *own),
        exhibits={**base.exhibits, topic: (*base.exhibits[topic], rare_gaps)},
        budget=suite.budget,
        origin=origin,
        leaves_out=not own and not suite.trials,
    )
    if suite.theorems:
        whole = replace(whole + theorems, lead=theorems.lead, leaves_out=False)
    return with_premises(whole), families


def _refuse_twins(file: SuiteFile, subjects: list[Subject]) -> None:
    """One name stands for one measurement, so a second way to measure it would be lost."""
    first: dict[str, tuple[type, str]] = {}
    for subject in subjects:
        name, way = subject.instance.name, (type(subject.instance), subject.instance.key)
        if first.setdefault(name, way) != way:
            raise file.error(
                ["learners"],
                f"two entries measure {name} in different ways; give it once, with one value of "
                "exact and importance_trials, and one list for rare_delta",
            )


def _claims(file: SuiteFile) -> tuple[Claim, ...]:
    known, chosen = [claim.id for claim in all_claims()], set()
    for place, pattern in enumerate(file.suite.claims):
        if not (found := {name for name in known if fnmatchcase(name, pattern)}):
            message = f"no claim matches {pattern!r}{nearest(pattern, known)}"
            raise file.error(["claims", place], message, pattern)
        if file.suite.published_only and not (found := found & _published()):
            message = f"every claim that matches {pattern!r} is derived or from a preprint"
            raise file.error(["claims", place], f"{message}, and published_only is true", pattern)
        chosen |= found
    return tuple(
        claim
        for claim in all_claims()
        if claim.id in chosen or (file.suite.controls and claim.control_of in chosen)
    )


def _published() -> set[str]:
    """The check of a learner's γ is always kept, because the checks of its gap rest on it."""
    claims = [claim for claim in all_claims() if not caveat_of(claim.record())]
    kept = {theorem.claim_id for theorem in STABILITY_THEOREMS}
    kept |= {claim.id for claim in claims if claim.control_of is None}
    return kept | {claim.id for claim in claims if claim.control_of in kept}


def _refuse_a_huge_grid(file: SuiteFile) -> None:
    grid, witnesses = file.suite.grid, file.suite.witnesses
    size = sum(
        (len(grid.delta) + len(x.rare_delta or ()))
        * len(x.tables)
        * len(x.n or grid.n)
        * math.prod(map(len, x.settings.values()))
        for x in file.suite.learners
    )
    if witnesses:
        gammas = len(witnesses.gamma or ()) + len(witnesses.exponent or ())
        size += len(grid.n) * gammas * len(witnesses.delta or grid.delta)
    if size > MOST_INSTANCES:
        message = f"it has {size:,} points, counting each δ, and the limit is {MOST_INSTANCES:,}"
        raise file.error(["grid"], message)
