"""A learner's stability and its loss's range, put into the tail bounds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

import bounds
from estimators import Population
from verification._catalog.learners import LEARNERS, Stability, ignores_order, learner_record


@dataclass(frozen=True)
class Guarantee:
    """Proved: with probability at least 1 - `delta`, true risk - empirical risk <= `gap`.

    If `two_sided`, that bounds its absolute value. `gap` and `gamma` are in the loss's units.
    """

    gap: float
    method: str
    gamma: float
    loss_range: float
    n: float
    delta: float
    two_sided: bool
    vacuous: bool  # the loss's range alone says as much
    derived: bool = False  # the method is gapcheck's own, and no person has refereed it

    def __float__(self) -> float:
        return self.gap


def guarantee(
    learner: object,
    population: Population,
    *,
    n: float,
    delta: float = 0.05,
    method: str = "best",
    two_sided: bool = False,
) -> Guarantee:
    """Return the tail bound for `learner` on samples of size n from `population`.

    The stability comes from the learner's proved constants, with its solver's error included.

    >>> from estimators import RegularizedERM, easy_population
    >>> learner = RegularizedERM(loss="logistic", lam=0.01, radius=1)
    >>> result = guarantee(learner, easy_population(), n=10_000, delta=0.05)
    >>> round(result.gamma, 5), round(result.gap, 4), result.method
    (0.01069, 0.0434, 'influence')
    """
    for name, value in (("n", n), ("delta", delta)):
        if np.ndim(value):
            raise ValueError(f"{name} must be one number, got {value!r}; bounds.tail broadcasts")
    known = proved_stability(learner, population, n)
    gamma, width = known.gamma, known.loss_range
    point: dict[str, Any] = {"n": n, "gamma": gamma, "delta": delta, "loss_range": width}
    gap, name, derived = least_tail(method, ignores_order(learner), **point, two_sided=two_sided)
    return Guarantee(gap, name, gamma, width, n, delta, two_sided, gap >= width, derived)


def best_tail_bounds(symmetric: bool) -> list[bounds.Bound]:
    """Return the records of the tail bounds that "best" chooses among."""
    return [
        record
        for record in bounds.CATALOG["tail"]
        if record.in_best and (symmetric or not record.needs_symmetry)
    ]


def least_tail(method: str, symmetric: bool, **point: Any) -> tuple[float, str, bool]:
    """Return a tail bound, the method that gave it, and whether gapcheck derived that method."""
    named = {record.name: record for record in bounds.CATALOG["tail"]}
    names = [r.name for r in best_tail_bounds(symmetric)] if method == "best" else [method]
    gap, name = min((bounds.tail(**point, method=name), name) for name in names)
    if name in named and named[name].needs_symmetry and not symmetric:
        raise ValueError(f"method {name} is for a learner that ignores the order of its sample")
    return gap, name, name in named and named[name].status == "derived"


def proved_stability(learner: object, population: Population, n: float) -> Stability:
    """Return the gamma and the range of a built-in learner, or refuse any other."""
    record = learner_record(type(learner))
    known = record.stability(learner, population, n) if record else None
    if known is None or known.theorem is None:
        is_subclass = record is None and any(isinstance(learner, r.type) for r in LEARNERS)
        why = "; a subclass inherits no proof" if is_subclass else ""
        raise ValueError(
            f"learner must be a built-in one with a proved gamma, got {learner!r}{why}"
        )
    return known
