"""The profile of every check that involves one of a user's additions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import cloudpickle

from verification._harness import claims as harness
from verification._harness.claims import Profile, Subject, under
from verification._harness.plan import Planned
from verification._own.additions.claim import Claim
from verification._own.additions.learners import OwnLearner, gap_subject, learner_instances
from verification._own.additions.searched import AddedLearner
from verification._own.additions.witnesses import AddedWitness
from verification._own.declared import DECLARED
from verification._own.rehearsal import rehearse
from verification._own.unit_bound import UnitBound, stable_subjects
from verification._results import Results
from verification._topics.profiles import all_claims
from verification._topics.stability.claims import STABLE, THEOREMS, TOPIC
from verification._topics.stability.sweep import Families, families_of

_EXACT_DELTAS = (0.05, 1e-3, 1e-6)


def profile_with(
    base: Profile,
    claims: Sequence[Claim],
    witnesses: Sequence[Any],
    learners: Sequence[Any],
    seed: int,
) -> Profile:
    """Hold new claims to the subjects of `base`, and all claims to new witnesses and learners."""
    _check_lists(claims, witnesses, learners)
    added_witnesses = [AddedWitness.of(witness, seed) for witness in witnesses]
    instances = [instance for entry in learners for instance in learner_instances(entry)]
    own_learners = [AddedLearner(on, seed) for on in instances if isinstance(on, OwnLearner)]
    added = [s for witness in added_witnesses for s in witness.subjects(_EXACT_DELTAS)]
    added += [gap_subject(on) for on in instances if not isinstance(on, OwnLearner)]
    added += [s for learner in own_learners for s in learner.subjects()]
    _refuse_one_name_twice([subject.instance.name for subject in added])
    # One witness may serve several controls, but two that differ must not share a name.
    every = [*witnesses, *(control.witness for claim in claims for control in claim.controls)]
    distinct = {cloudpickle.dumps(witness): witness for witness in every}.values()
    own = (AddedWitness.of(witness, seed) for witness in distinct)
    _refuse_one_name_twice([witness.instance.name for witness in own if witness.declared])
    rehearse([learner.instance for learner in own_learners])

    theorems = [
        replace(theorem, runs_on=tuple(s for s in added if theorem.runs_on in s.roles))
        for theorem in THEOREMS
    ]
    subjects, own_claims = [*added, *(stable_subjects(base) if claims else ())], []
    for claim in claims:
        own_claims.append(stated := _stated(claim))
        for control, its_subjects in _controls(claim, stated, seed):
            own_claims.append(control)
            subjects += its_subjects

    def lead(results: Results) -> list[str]:
        lines = [_finding(claim, results) for claim in claims]
        for witness in added_witnesses:
            if witness.declared and witness.declared.searched:
                lines.append(
                    f"{witness.instance.name}: {witness.declared.finding()} Every verdict on it "
                    "takes its law on trust; check_contract compares that with a simulation, "
                    "which catches an error best at a small n, such as 10."
                )
        lines += [learner.finding() for learner in own_learners if learner.searched]
        return [line for line in lines if line]

    return Profile(
        name=base.name,
        claims=under(TOPIC, *own_claims, DECLARED, *theorems),
        subjects=_merged(subjects),
        topics=(TOPIC,),
        budget=base.budget,
        leaves_out=base.leaves_out,
        lead=lead,
    )


def added_families(profile: Profile) -> Families:
    """Group the added witnesses and learners, which are the subjects of the built-in theorems."""
    built_in = {theorem.id for theorem in THEOREMS}
    return families_of(
        subject.instance.name
        for claim in profile.claims
        if claim.id in built_in and not isinstance(claim.runs_on, str)
        for subject in claim.runs_on
    )


def _check_lists(
    claims: Sequence[Claim], witnesses: Sequence[Any], learners: Sequence[Any]
) -> None:
    for name, given in {"claims": claims, "witnesses": witnesses, "learners": learners}.items():
        if not isinstance(given, list | tuple):
            raise ValueError(f"{name} must be a list, got {given!r}")
    taken = {DECLARED.id, *(claim.id for claim in all_claims())}
    for claim in claims:
        if not isinstance(claim, Claim):
            raise ValueError(f"claims must hold objects of verification.Claim, got {claim!r}")
        if claim.id in taken or claim.id.startswith("control."):
            raise ValueError(f"the id {claim.id!r} is taken; give your claim another")
        taken.add(claim.id)


def _refuse_one_name_twice(names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise ValueError(
                f"two additions are both named {name}; give each a public attribute, a number or "
                "a word, that tells it from the other"
            )


def _stated(claim: Claim) -> harness.Claim:
    own = UnitBound.of(claim.bound, claim.statistic)
    return own.claim(claim.id, claim.statement, claim.source, runs_on=STABLE)


def _controls(
    claim: Claim, stated: harness.Claim, seed: int
) -> Iterator[tuple[harness.Claim, list[Subject]]]:
    """Yield each control, with the subjects that hold the claim itself to the same witness.

    A control counts only where its claim holds and is not vacuous.
    """
    for place, control in enumerate(claim.controls, 1):
        subjects = AddedWitness.of(control.witness, seed).subjects((control.delta,))
        settings = dict.fromkeys(stated.sweeps, control.delta)
        true_check = Planned(stated, subjects[0], settings, 0, 0.0, None)
        if stated.bound(true_check.params) >= 1:
            raise ValueError(
                f"{claim.id} is vacuous on {true_check.instance_name}, so a control there shows "
                "nothing; choose a witness with a larger n or a smaller gamma"
            )
        false_claim = stated.control(
            control.statement,
            "stated by the caller",
            replace(subjects[0], requires=(true_check.id,)),
            bound=UnitBound.of(control.bound, claim.statistic).scaled,
            variant=str(place) if len(claim.controls) > 1 else "",
        )
        yield false_claim, subjects


def _merged(subjects: Sequence[Subject]) -> tuple[Subject, ...]:
    """Make one subject, with all their deltas, of those that have the same instance."""
    merged: dict[tuple[str, str], Subject] = {}
    for subject in subjects:
        first = merged.setdefault(key := (subject.instance.name, subject.instance.key), subject)
        if "delta" in subject.sweeps:
            deltas = dict.fromkeys((*first.sweeps["delta"], *subject.sweeps["delta"]))
            merged[key] = replace(first, sweeps={"delta": tuple(deltas)})
    return tuple(merged.values())


def _finding(claim: Claim, results: Results) -> str:
    checks = [check for check in results.checks if check.claim == claim.id]
    if not checks:
        return ""
    return f"{claim.id}: {UnitBound.of(claim.bound, claim.statistic).finding(checks)}"
