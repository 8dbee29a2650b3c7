"""The problems on which real ERM and real descent come close to the bounds."""

import math
from collections.abc import Iterator

from estimators import (
    GradientDescent,
    RegularizedERM,
    anes96,
    easy_population,
    orthogonal_population,
)
from verification._catalog.populations import POPULATIONS
from verification._harness.claims import Subject
from verification._text import number
from verification._topics.stability.claims import stable_roles
from verification._topics.stability.instances import ExactLearner, LearnerOnTable, SampledLearner

_MEAN, _HEADLINE = "stability.mean", "stability.tail.feldman_vondrak"


def _exact(learner: RegularizedERM | GradientDescent, name: str, n: int) -> ExactLearner:
    return ExactLearner(learner, name, POPULATIONS[name](), n)


def hinge_on(name: str, n: int, lam: float) -> ExactLearner:
    return _exact(RegularizedERM(loss="hinge", lam=lam, radius=1), name, n)


def memorizing_erm(n: int) -> ExactLearner:
    """Its gap is half of its γ on every sample, and its γ is 2/3 of the ball's largest gap."""
    return hinge_on("orthogonal", n, float(number(3 / math.sqrt(n))))


def descent_on_marks(n: int, step: float = 3e-5) -> ExactLearner:
    return _exact(GradientDescent(loss="marks", step=step, steps=100, radius=1), "marks", n)


COIN = hinge_on("coin", 10**6, 0.1)
FAIR_COIN = hinge_on("fair_coin", 10**4, 0.01)  # its gap is large on two opposite kinds of sample
MARKS = descent_on_marks(10**10)


def listed(is_quick: bool) -> list[tuple[ExactLearner, tuple[str, ...]]]:
    """Return each instance, with the bounds that it is there to press: "best" is the least tail."""
    sizes = (10**2, 10**4, 10**6) if is_quick else tuple(10**k for k in range(2, 8))
    return [
        *((memorizing_erm(n), (_MEAN,)) for n in sizes),
        (hinge_on("coin", 10**4, 0.1), ("best",)),
        (COIN, ("best",)),
        (FAIR_COIN, ("best",)),
        (MARKS, (_MEAN, _HEADLINE)),
    ]


def subjects(
    is_quick: bool, exact_deltas: tuple[float, ...], sampled_deltas: tuple[float, ...]
) -> Iterator[Subject]:
    roles = stable_roles(symmetric=True)
    exact = [instance for instance, _ in listed(is_quick)]
    if not is_quick:
        smooth_descent = GradientDescent(loss="logistic", step=1, steps=10, radius=1)
        exact += [
            descent_on_marks(10**10, step=5e-5),
            descent_on_marks(10**6, step=1e-3),
            _exact(RegularizedERM(loss="marks", lam=0.01, radius=1), "marks", 10**6),
            _exact(smooth_descent, "orthogonal", 10**4),
            _exact(smooth_descent, "coin", 10**4),
        ]
    for instance in exact:
        yield Subject(instance, 0, roles, {"delta": exact_deltas})

    erm = RegularizedERM(lam=0.02, radius=1)
    mixed, kernel = orthogonal_population(anes96(), 0.5), easy_population().with_kernel("rbf")
    for n in (10**4,) if is_quick else (10**3, 10**4, 10**6):
        for sampled in (
            SampledLearner(erm, "anes96_orthogonal", mixed, n),
            LearnerOnTable(erm, "easy_rbf", kernel, n),
        ):
            yield Subject(sampled, 500 if is_quick else 2000, roles, {"delta": sampled_deltas})
