"""What each profile runs of the applications."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import bounds
from estimators import AveragedSGD, FixedOrderSGD, GradientDescent, PrivatePredictor, RegularizedERM
from verification._catalog.learners import ignores_order
from verification._catalog.populations import TABLES
from verification._harness.claims import About, Claim, Profile, Subject, under
from verification._instances.protocols import AnyInstance
from verification._text import number
from verification._topics.applications import instances, tables
from verification._topics.applications.claims import (
    CLAIMS,
    DELTA,
    TOPIC,
    controls,
    unstable,
    unstable_control,
)
from verification._topics.applications.instances import SIGNS, TINY, ExcessRisk, Exhausted, Searched
from verification._topics.stability.claims import stable_roles
from verification._topics.stability.grids import Family
from verification._topics.stability.instances import LearnerOnTable

__all__ = ["TOPIC", "change_subject", "claims", "profile", "with_premises"]


@functools.cache
def claims() -> tuple[Claim, ...]:
    return under(TOPIC, *CLAIMS.values(), *controls())


def _on(learner: object, table: str, n: int) -> LearnerOnTable:
    population = {"signs": SIGNS, "tiny": TINY}.get(table) or TABLES[table]()
    return LearnerOnTable(learner, table, population, n)


def _for(name: str, instance: AnyInstance, trials: int = 0) -> Subject:
    return Subject(instance, trials, (CLAIMS[name].id,), {"delta": (DELTA,)})


def change_subject(instance: Searched | Exhausted) -> Subject:
    """Hold a learner's largest change to the theorem that gives its gamma."""
    learner = instance.subject
    if (theorem := learner.stability.theorem) is None:
        raise ValueError(f"{learner.learner!r} has no proved gamma")
    return Subject(instance, roles=(theorem.claim_id,))


def _exact() -> Iterator[Subject]:
    yield _for("erm.stability", instances.linear_erm())
    yield _for("gd.stability", instances.linear_descent())
    yield _for("sgd.stability", instances.linear_averaged_sgd())
    yield _for("sgd.stability", instances.linear_fixed_order_sgd())
    yield _for("gd_nonsmooth.stability", instances.unprojected_descent("absolute", 0.5, 4))
    yield _for("private_prediction.stability", instances.randomized_response(3))
    learners: list[object] = [
        *(RegularizedERM(loss=loss, lam=4, radius=1) for loss in ("logistic", "squared")),
        RegularizedERM(loss="hinge", lam=2),
        *(
            GradientDescent(loss=loss, step=0.1, steps=4, radius=1)
            for loss in ("logistic", "hinge")
        ),
        AveragedSGD(step=0.2, steps=6, radius=0.5),
        FixedOrderSGD(step=0.05, epochs=2, radius=0.5),
        PrivatePredictor(eps=0.5, parts=3),
    ]
    for learner in learners:
        yield change_subject(Exhausted(_on(learner, "tiny", 4)))
    for rate in (
        ("chebyshev", "n", -1 / 2),
        ("feldman_vondrak", "n", -1 / 3),
        ("chebyshev", "delta", -1 / 2),
        ("race", "n", -1 / 2),
        ("race_symmetric", "n", -1 / 2),
        ("degree", "n", -1 / 2),
    ):
        yield _for("erm.rates", instances.fitted_rate(*rate))


def _applications(quick: bool) -> list[LearnerOnTable]:
    found = [_on(AveragedSGD(step=1, steps=6, radius=1), "tiny", 1000)]
    for table, n in (
        [("anes96", 100)] if quick else [("anes96", 100), ("anes96", 2500), ("randhie", 400)]
    ):
        step = round(0.2 / n**0.5, 4)
        found += [
            _on(FixedOrderSGD(step=step, radius=1), table, n),
            _on(GradientDescent(loss="hinge", step=step / 4, steps=16, radius=2), table, n),
            _on(PrivatePredictor(eps=2 * step, parts=3, lam=0.1), table, n),
        ]
    return found


def _grid_members(quick: bool) -> Iterator[LearnerOnTable]:
    """Members of the stability suite's grid, whose checks then rest on the search."""
    families = [
        Family(RegularizedERM, "logistic", "anes96", 4),
        Family(GradientDescent, "logistic", "anes96", 1),
    ]
    if not quick:
        families += [
            Family(RegularizedERM, "squared", "randhie", 1),
            Family(RegularizedERM, "hinge", "anes96", 4),
            Family(RegularizedERM, "hinge", "hard", 2),
            Family(GradientDescent, "logistic", "randhie", 1),
        ]
    for n, exponent in [(100, 0.5)] if quick else [(100, 0.5), (10**6, 1.0)]:
        yield from filter(None, (family.at(n, exponent) for family in families))


def _tuned(quick: bool) -> Iterator[ExcessRisk]:
    cases = [("anes96", "logistic", 2), ("randhie", "squared", 1)]
    for table, loss, radius in cases[:1] if quick else cases:
        for n in [10**4] if quick else [10**3, 10**4, 10**6]:
            for learner in _best_learners(table, loss, radius, n):
                yield ExcessRisk(_on(learner, table, n))


@functools.cache
def _best_learners(
    table: str, loss: str, radius: float, n: int
) -> tuple[RegularizedERM, GradientDescent]:
    """Return learners at the lam or the step that minimises their bound."""
    known = RegularizedERM(loss=loss, lam=1, radius=radius).constants(TABLES[table]())
    given: dict[str, Any] = {"n": n, "delta": DELTA, "radius": radius}
    given |= {"lipschitz": known.lipschitz, "loss_range": known.loss_range}
    lam = float(number(bounds.best_erm_lam(**given), 2))
    step = bounds.best_gd_step(steps=50, smoothness=known.smoothness or 0, **given)
    descent = GradientDescent(loss=loss, step=float(number(step, 2)), steps=50, radius=radius)
    return RegularizedERM(loss=loss, lam=lam, radius=radius), descent


def profile(name: str) -> Profile:
    quick = name == "quick"
    applied, tuned, trials = _applications(quick), list(_tuned(quick)), 500 if quick else 2000
    linear: list[object] = [
        RegularizedERM(loss="linear", lam=0.5, radius=0.5),
        GradientDescent(loss="linear", step=0.5, steps=8, radius=0.5),
    ]
    searched = [
        Searched(subject, rounds=2 if quick else 12)
        for subject in (*(_on(x, "signs", 100) for x in linear), *_grid_members(quick), *applied)
    ]

    def gaps(on: LearnerOnTable, trials: int = trials, requires: tuple[str, ...] = ()) -> Subject:
        roles = stable_roles(ignores_order(on.learner))
        return Subject(on, trials, roles, {"delta": (DELTA,)}, requires)

    return Profile(
        name=name,
        claims=claims(),
        subjects=(
            *_exact(),
            *map(change_subject, searched),
            *map(gaps, applied),
            gaps(
                unstable().subject,
                trials=250,
                requires=(f"{unstable_control().id}@{unstable().name}",),
            ),
            *(_for(f"{x.params['learner']}.excess_risk", x, 500) for x in tuned),
        ),
        topics=(TOPIC,),
        exhibits={
            TOPIC.name: (
                functools.partial(tables.stability_table, [*searched, unstable()]),
                About(functools.partial(tables.excess_table, tuned), "*", tuple(tuned)),
            )
        },
    )


def with_premises(whole: Profile) -> Profile:
    """Make the checks of every learner whose stability is searched rest on that search."""
    premises = {
        subject.instance.subject.name: (f"{subject.roles[0]}@{subject.instance.name}",)
        for subject in whole.subjects
        if isinstance(subject.instance, Searched)
        and any(claim.id in subject.roles for claim in whole.claims)
    }
    subjects = (
        replace(s, requires=s.requires + premises.get(s.instance.name, ())) for s in whole.subjects
    )
    return replace(whole, subjects=tuple(subjects))
