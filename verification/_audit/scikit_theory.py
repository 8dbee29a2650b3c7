"""Which scikit-learn estimators are regularized ERM, and their stability if they are.

With features divided by their largest norm s, and a target by its largest size, C gives
lam = 1 / (C n s**2), and ridge's alpha gives lam = alpha / (n s**2).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import bounds
from estimators import Population, RegularizedERM
from verification._audit.models import Derivation
from verification._audit.objectives import OBJECTIVES
from verification._text import number
from verification._types import Array, Rows

_KNOWN = ("LogisticRegression", "Ridge", "LinearSVC")
# Options that the proof allows for, or that steer only the solver, whose error is certified.
_UNDERSTOOD = {
    *("C", "alpha", "class_weight", "fit_intercept", "intercept_scaling", "l1_ratio", "loss"),
    *("multi_class", "penalty", "positive"),
    *("copy_X", "dual", "max_iter", "n_jobs", "random_state", "solver", "tol", "verbose"),
    "warm_start",
}


def _kind(estimator: Any) -> str:
    """Name one of scikit-learn's own classes. A subclass may do anything, and has no name here."""
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.pipeline import Pipeline
    from sklearn.svm import SVC, LinearSVC

    if type(estimator) in (LinearSVC, LogisticRegression, Pipeline, Ridge, SVC):
        return type(estimator).__name__
    return ""


def _final(estimator: Any) -> Any:
    return _final(estimator.steps[-1][1]) if _kind(estimator) == "Pipeline" else estimator


def own_loss(estimator: Any, classes: int) -> str | None:
    final = _final(estimator)
    if _kind(final) == "LinearSVC":
        return str(final.loss) if classes == 2 else None
    return {"LogisticRegression": "log", "Ridge": "squared"}.get(_kind(final))


def obstacles(estimator: Any, classes: int) -> Iterator[str]:
    kind, name = _kind(estimator), type(estimator).__name__
    if kind == "Pipeline":
        for _, step in estimator.steps[:-1]:
            if step not in (None, "passthrough"):
                yield f"the pipeline has the step {type(step).__name__}, which is fitted with it"
        yield from obstacles(estimator.steps[-1][1], classes)
    elif name.endswith("CV") and type(estimator).__module__.startswith("sklearn."):
        yield f"{name} is a fitted step: it searches on the sample"
    elif kind == "SVC" and estimator.kernel == "linear":
        yield "SVC always has an unpenalised intercept (LinearSVC has none)"
    elif kind not in _KNOWN:
        yield f"{name} is an unknown model: gapcheck derives γ for {', '.join(_KNOWN)} only"
    else:
        given, usual = estimator.get_params(), type(estimator)().get_params()
        for option in sorted(given.keys() - _UNDERSTOOD):
            if repr(given[option]) != repr(usual[option]):
                yield f"the proof does not cover the option {option}"
        yield from _in_settings(given, _penalises_intercept(estimator), classes)


def _in_settings(given: dict[str, Any], penalised: bool, classes: int) -> Iterator[str]:
    if given["fit_intercept"] and not penalised:
        yield "the intercept is unpenalised (set fit_intercept=False)"
    if given.get("class_weight") is not None:
        yield "class weights change the objective"
    penalty = given.get("penalty", "l2")
    l2 = penalty == "l2" or (penalty in ("deprecated", "elasticnet") and not given["l1_ratio"])
    strength = given["C"] if "C" in given else given["alpha"]
    if not (l2 and np.ndim(strength) == 0 and 0 < strength < math.inf):
        yield "the penalty is not a positive multiple of the squared norm"
    if given.get("positive") or given.get("multi_class") in ("multinomial", "crammer_singer"):
        yield "the option positive or multi_class changes the problem"
    if classes > 2:
        yield f"there are {classes} classes, and γ is derived for two"


def _penalises_intercept(estimator: Any) -> bool:
    """LIBLINEAR adds a constant feature, and penalises its weight like any other."""
    return _kind(estimator) == "LinearSVC" or estimator.get_params().get("solver") == "liblinear"


@dataclass(frozen=True, eq=False)
class ScaledProblem:
    """An estimator's problem, on rows of norm at most 1 and targets in [-1, 1]."""

    X: Array
    y: Array
    loss: str
    lam_n: float  # lam times n, which C and alpha hold fixed
    norm: float
    size: float  # of the largest target
    constant: float  # the feature that carries a penalised intercept, or 0

    @classmethod
    def of(cls, estimator: Any, X: Array, y: NDArray[Any]) -> Self:
        final = _final(estimator)
        constant = float(final.intercept_scaling) if final.fit_intercept else 0.0
        X = np.column_stack([X, np.full(len(X), constant)])
        norm = float(np.linalg.norm(X, axis=1).max()) or 1.0
        ridge = _kind(final) == "Ridge"
        strength, size = (final.alpha, np.abs(y).max()) if ridge else (1 / final.C, 1.0)
        targets = y / size if ridge else 2.0 * y - 1
        loss = str(own_loss(final, 2))
        return cls(X / norm, targets, loss, strength / norm**2, norm, float(size), constant)

    @property
    def _unit(self) -> float:
        """The audit's squared error is not halved, and is in the target's own units."""
        return 2 * self.size**2 if self.loss == "squared" else 1.0

    def _radius(self, n: int) -> float:
        return math.sqrt(OBJECTIVES[self.loss].at_zero * n / self.lam_n)

    def derive(self, n: int) -> Derivation:
        loss, radius, lam = OBJECTIVES[self.loss], self._radius(n), self.lam_n / n
        lipschitz = loss.lipschitz(radius)
        text = (
            f"The estimator's λ is {'alpha/n' if self.loss == 'squared' else '1/(Cn)'} = "
            f"{number(lam * self.norm**2)}, and the table's largest row norm is s = "
            f"{number(self.norm)}. So γ = 2L²s²/(λn), with L = {number(lipschitz)}"
        )
        if self.loss == "squared":
            text += f", times {number(self._unit)} for the target's units"
        gamma = bounds.erm_stability(n=n, lam=lam, lipschitz=lipschitz)
        return Derivation(
            self._unit * gamma,
            self._unit * loss.width(radius),
            text + ". It is the exact minimiser's.",
        )

    def solver_error(self, fitted: Any, rows: Rows, columns: NDArray[np.bool_]) -> float:
        """Bound how far any loss of a fit to these rows and columns is from the minimiser's."""
        final, n = _final(fitted), len(rows)
        coefficients = np.zeros(len(columns))
        coefficients[columns] = np.ravel(final.coef_)
        intercept = np.ravel(final.intercept_) / self.constant if self.constant else 0.0
        weights = np.append(coefficients, intercept) * self.norm / self.size
        X, y, loss, lam = self.X[rows], self.y[rows], OBJECTIVES[self.loss], self.lam_n / n
        if loss.slope is None:  # a subgradient certifies nothing, so solve it again
            sample, exact = Population.from_arrays(X, y), RegularizedERM(loss="hinge", lam=lam)
            scale = exact.constants(sample).feature_scale
            exact = RegularizedERM(loss="hinge", lam=lam / scale**2)
            distance = np.linalg.norm(weights * scale - exact.fit(sample))
            distance = (distance + exact.constants(sample).solver_error) / scale
        else:
            gradient = loss.slope(X @ weights, y) @ X / n + lam * weights
            distance = np.linalg.norm(gradient) / lam
        reach = max(self._radius(n), float(np.linalg.norm(weights)))
        if final.coef_.dtype == np.float32:  # so its predictions are rounded to single precision
            distance += len(weights) * np.finfo(np.float32).eps * reach
        return float(self._unit * loss.lipschitz(reach) * distance)
