"""A learner's constants, put into the bounds by stability and by Rademacher complexity."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

import bounds
from estimators import AnyPopulation
from verification._catalog.learners import LEARNERS, Stability, ignores_order, learner_record
from verification._text import number, rounded_up


@dataclass(frozen=True)
class Guarantee:
    """A proved bound on a learner's gap, as `guarantee` returns it.

    With probability at least 1 - `delta` over the sample, the true risk minus the empirical risk
    is at most `gap`. ``float(result)`` gives `gap`. Printing the object sets it beside the bound
    that needs no stability, `rademacher`, and says which is smaller.

    Attributes
    ----------
    gap : float
        The bound by stability, in the loss's units.
    method : str
        The tail bound that gave it: one of `bounds.TAIL_METHODS`, or "published".
    gamma : float
        The learner's proved stability: the most that replacing one sample point can change the loss
        at any point. In the loss's units.
    loss_range : float
        The width of the interval in which the loss lies.
    n : float
        The number of points in the sample.
    delta : float
        The probability with which the bound may fail.
    two_sided : bool
        Whether `gap` bounds the absolute value of the difference, and not only the difference.
    vacuous : bool
        Whether `gap` is at least `loss_range`, so that the loss's range alone says as much.
    derived : bool
        Whether the method, or the theorem that gives `gamma`, is gapcheck's own derivation, which
        no person has refereed. The gamma of regularized ERM is one.
    rademacher : float or None
        The bound by Rademacher complexity, at the same `n`, `delta` and sides. It holds for every
        linear model in the learner's ball, stable or not. None if the loss is not that of a linear
        model, as for `PrivatePredictor` and on `marks_population`.

    Examples
    --------
    >>> from estimators import RegularizedERM, easy_population
    >>> learner = RegularizedERM(loss="logistic", lam=0.01, radius=1)
    >>> result = guarantee(learner, easy_population(), n=10_000, delta=0.05)
    >>> round(float(result), 4), result.vacuous
    (0.0434, False)
    >>> round(result.rademacher, 4), result.smaller
    (0.0269, 'rademacher')
    """

    gap: float
    method: str
    gamma: float
    loss_range: float
    n: float
    delta: float
    two_sided: bool
    vacuous: bool
    derived: bool = False
    rademacher: float | None = None

    @property
    def smaller(self) -> Literal["stability", "rademacher"] | None:
        """Which of `gap` and `rademacher` is smaller, or None if there is only `gap`.

        Neither depends on the sample, so the smaller holds at `delta` too. A tie is "stability".
        """
        if self.rademacher is None:
            return None
        return "rademacher" if self.rademacher < self.gap else "stability"

    def __float__(self) -> float:
        return self.gap

    def __str__(self) -> str:
        def shown(bound: float) -> str:
            return rounded_up(bound) + (" (vacuous)" if bound >= self.loss_range else "")

        what = "absolute gap" if self.two_sided else "gap"
        caveat = ", derived by gapcheck and not peer-reviewed" if self.derived else ""
        lines = [
            f"At n = {number(self.n, 15)}, except with probability {number(self.delta, 15)}, the "
            f"{what} is at most",
            f"  {shown(self.gap)} by stability (γ = {rounded_up(self.gamma)}, method "
            f"{self.method}{caveat})",
        ]
        if self.rademacher is None:
            lines.append("The Rademacher bound does not apply: the loss is not a linear model's.")
        else:
            winner = "Rademacher" if self.smaller == "rademacher" else "stability"
            lines.append(f"  {shown(self.rademacher)} by Rademacher complexity")
            lines.append(f"The {winner} bound is the smaller.")
        return "\n".join(lines)


def guarantee(
    learner: object,
    population: AnyPopulation,
    *,
    n: float,
    delta: float = 0.05,
    method: str = "best",
    two_sided: bool = False,
) -> Guarantee:
    """Bound the gap of a built-in learner, with high probability, without fitting it.

    The gap is the true risk minus the empirical risk. This works out the learner's stability and
    its loss's range from its proved constants, with its solver's error included, and puts them
    into `bounds.tail`. For a linear model it also gives `bounds.rademacher_gap`, which needs no
    stability, and says which of the two is smaller.

    Parameters
    ----------
    learner : object
        A `RegularizedERM`, `GradientDescent`, `AveragedSGD`, `FixedOrderSGD` or `PrivatePredictor`
        from `estimators`. A subclass inherits no proof, and is refused.
    population : AnyPopulation
        The distribution from which the sample is drawn: a table, or one from
        `orthogonal_population` or `marks_population`.
    n : float
        The number of points in the sample. One number, at least 1.
    delta : float, default 0.05
        The probability with which the bound may fail. One number, strictly between 0 and 1.
    method : str, default "best"
        The tail bound to use: one of `bounds.TAIL_METHODS`, "published" for the smallest that a
        refereed paper prints, or "best" for the smallest of `bounds.BEST_TAIL_METHODS`.
    two_sided : bool, default False
        Whether to bound the absolute gap, and not only the gap from above.

    Returns
    -------
    Guarantee
        The bound, with the method, the stability and the range that it came from, and the
        Rademacher bound.

    Raises
    ------
    ValueError
        If the learner has no proved stability, or another argument is bad.

    Examples
    --------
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
    derived = derived or (known.theorem is not None and known.theorem.status == "derived")
    uniform = _rademacher(learner, population, n, delta / 2 if two_sided else delta)
    return Guarantee(gap, name, gamma, width, n, delta, two_sided, gap >= width, derived, uniform)


def _rademacher(learner: Any, population: AnyPopulation, n: float, delta: float) -> float | None:
    """Return the bound on every linear model in the learner's ball, where that is proved."""
    record = learner_record(type(learner))
    # The marks loss is convex and Lipschitz in w, but is no function of a prediction w.x. Uniform
    # convergence fails for it.
    if record is None or not record.is_linear or learner.loss == "marks":
        return None
    known = learner.constants(population)
    return bounds.rademacher_gap(
        n=n,
        radius=known.radius,
        delta=delta,
        lipschitz=known.lipschitz,
        loss_range=known.loss_range,
    )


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


def proved_stability(learner: object, population: AnyPopulation, n: float) -> Stability:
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
