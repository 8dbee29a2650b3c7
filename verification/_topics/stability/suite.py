"""What each profile runs of the uniform-stability suite."""

import functools
from dataclasses import dataclass, replace

from estimators import GradientDescent, Memorizer, RegularizedERM
from verification._catalog.witnesses import NOTATION, WITNESSES
from verification._execution.evidence import Evidence
from verification._harness.claims import About, Claim, Profile, Subject, under
from verification._results import TableRecord
from verification._topics.stability import (
    best_bound,
    close,
    close_table,
    figures,
    importance,
    race,
    sandwich,
    tail,
    uniform,
)
from verification._topics.stability.claims import (
    CROSS_CHECKS,
    LOWER_BOUNDS,
    THEOREMS,
    TOPIC,
    stable_roles,
)
from verification._topics.stability.controls import controls
from verification._topics.stability.grids import (
    REGIMES,
    Family,
    learner_subjects,
    witness_gamma,
    witness_subjects,
)
from verification._topics.stability.instances import (
    ExactWitness,
    LearnerOnPopulation,
    SampledWitness,
)

__all__ = ["TOPIC", "claims", "profile"]

_LOGISTIC_ANES = Family(RegularizedERM, "logistic", "anes96", 4)
_SQUARED_RAND = Family(RegularizedERM, "squared", "randhie", 1)
_HINGE_HARD = Family(RegularizedERM, "hinge", "hard", 2)
_DESCENT_ANES = Family(GradientDescent, "logistic", "anes96", 1)
_DESCENT_RAND = Family(GradientDescent, "logistic", "randhie", 1)
_PLOTTED = (_LOGISTIC_ANES, _SQUARED_RAND, _HINGE_HARD, _DESCENT_ANES)


@dataclass(frozen=True)
class _Effort:
    sizes: tuple[int, ...]
    trials: dict[Family, int]
    sampled_deltas: tuple[float, ...]
    exact_deltas: tuple[float, ...]
    witness_trials: int
    rare_deltas: tuple[float, ...]
    importance_trials: int
    far_tails: tuple[Family, ...]  # of the tail figure's families, those sampled by importance


_QUICK = _Effort(
    sizes=(10**2, 10**4, 10**6, 10**8),
    trials={
        _LOGISTIC_ANES: 500,
        _SQUARED_RAND: 500,
        _HINGE_HARD: 500,
        _DESCENT_ANES: 500,
        _DESCENT_RAND: 500,
    },
    sampled_deltas=(0.05,),
    exact_deltas=(0.05, 1e-6),
    witness_trials=50_000,
    rare_deltas=(1e-6, 1e-12),
    importance_trials=1000,
    far_tails=(_LOGISTIC_ANES,),
)
_STANDARD = _Effort(
    sizes=tuple(10**k for k in range(2, 9)),
    trials={
        _LOGISTIC_ANES: 18_000,
        Family(RegularizedERM, "logistic", "randhie", None): 2000,
        Family(RegularizedERM, "logistic", "hard", 1): 2000,
        Family(RegularizedERM, "squared", "anes96", None): 2000,
        _SQUARED_RAND: 2000,
        Family(RegularizedERM, "squared", "easy", 1): 20_000,
        Family(RegularizedERM, "hinge", "anes96", 4): 2000,
        Family(RegularizedERM, "hinge", "easy", None): 500,
        _HINGE_HARD: 4000,
        _DESCENT_ANES: 2000,
        _DESCENT_RAND: 500,
        Family(GradientDescent, "squared", "hard", 1): 500,
    },
    sampled_deltas=(0.05, 1e-3),
    exact_deltas=(0.05, 1e-3, 1e-6, 1e-12),
    witness_trials=200_000,
    rare_deltas=(1e-3, 1e-6, 1e-12),
    importance_trials=4000,
    far_tails=(_LOGISTIC_ANES, _DESCENT_RAND, _HINGE_HARD),
)
_DEEP = replace(
    _STANDARD,
    trials={family: 10 * trials for family, trials in _STANDARD.trials.items()},
    sampled_deltas=(0.05, 1e-3, 1e-4),
    witness_trials=2_000_000,
    rare_deltas=(1e-3, 1e-6, 1e-9, 1e-12),
    importance_trials=10_000,
)
_ONE_IN_A_MILLION = 18_000_000  # trials: a tail check needs about ln(2 / alpha) / delta
_EFFORTS = {"quick": _QUICK, "standard": _STANDARD, "deep": _DEEP}


@functools.cache
def claims() -> tuple[Claim, ...]:
    return under(TOPIC, *THEOREMS, *LOWER_BOUNDS, *race.claims(), *CROSS_CHECKS, *controls())


def profile(name: str) -> Profile:
    effort = _EFFORTS[name]
    subjects: list[Subject] = []
    members = {}
    for family, trials in effort.trials.items():
        grid = list(learner_subjects(family, effort.sizes, trials, effort.sampled_deltas))
        subjects += grid
        members[family] = [subject.instance for subject in grid]
    if name == "quick":  # the costliest cells: long descents on the large table
        subjects = [
            s
            for s in subjects
            if s.instance.params.get("steps", 0) * s.instance.params["rows"] < 500_000
        ]
    if name == "deep" and (learner := _LOGISTIC_ANES.at(10**4, 1.0)):
        subjects = [s for s in subjects if s.instance.name != learner.name]
        deltas = {"delta": (*effort.sampled_deltas, 1e-6)}
        subjects.append(Subject(learner, _ONE_IN_A_MILLION, stable_roles(symmetric=True), deltas))
    for n in effort.sizes:
        for exponent in REGIMES:
            gamma, trials = witness_gamma(n, exponent), effort.witness_trials
            subjects += witness_subjects(
                n, gamma, effort.exact_deltas, trials, effort.sampled_deltas
            )

    subjects += race.subjects(effort.exact_deltas)

    is_quick = name == "quick"
    subjects += close.subjects(is_quick, effort.exact_deltas, effort.sampled_deltas)
    tails = _tails(effort)
    far = [each.importance for each in tails if each.importance]
    subjects += map(importance.subject_of, far)

    plotted = (_PLOTTED, effort.sizes)
    in_tails = tuple(each.sampled for each in tails if each.sampled)
    against_n = tuple(member for family in _PLOTTED for member in members[family])
    return Profile(
        name=name,
        claims=claims(),
        subjects=tuple(subjects),
        topics=(TOPIC,),
        exhibits={
            TOPIC.name: (
                About(functools.partial(tail.figure, tails), "stability.tail.*", in_tails),
                About(lambda _: uniform.figure()),
                About(
                    functools.partial(figures.quantile_figure, *plotted),
                    "stability.tail.*",
                    against_n,
                ),
                About(
                    functools.partial(figures.second_moment_figure, *plotted),
                    "stability.second_moment.*",
                    against_n,
                ),
                About(best_bound.figure),
                About(functools.partial(sandwich.figure, 5 if is_quick else 17)),
                About(functools.partial(close_table.table, is_quick), "stability.*"),
                About(functools.partial(importance.table, far), "stability.tail.*"),
                About(sandwich.table),
                About(_witness_table),
            )
        },
    )


def _tails(effort: _Effort) -> list[tail.Tail]:
    def far(learner: LearnerOnPopulation) -> importance.ImportanceSampled:
        return importance.ImportanceSampled(learner, effort.rare_deltas, effort.importance_trials)

    tails = []
    for family, n, exponent in (
        (_LOGISTIC_ANES, 10**4, 0.5),
        (_DESCENT_RAND, 10**4, 1.0),
        (_HINGE_HARD, 100, 1.0),
    ):
        if member := family.at(n, exponent):
            weighted = far(member) if family in effort.far_tails else None
            tails.append(tail.Tail(family.label, sampled=member, importance=weighted))
    memorizer = Memorizer(n=10**6, gamma=1e-3)
    tails.append(tail.Tail("the memorizer", SampledWitness(memorizer), ExactWitness(memorizer)))
    for label, coin in (("a coin", close.COIN), ("a fair coin", close.FAIR_COIN)):
        tails.append(tail.Tail(f"hinge ERM on {label}", exact=coin, importance=far(coin)))
    return tails


def _witness_table(_: Evidence) -> TableRecord:
    return TableRecord(
        title="The witnesses",
        caption=f"A witness is a γ-stable function that is built to have a large gap. {NOTATION}",
        header=["Witness", "M(S, z)", "Status", "Source"],
        rows=[[w.label, w.formula, w.status, w.source] for w in WITNESSES if w.type],
        topic=TOPIC.name,
    )
