"""gapcheck's own learners in an audit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from estimators import GradientDescent, Population, RegularizedERM
from estimators._arguments import positive, whole
from estimators._types import LARGEST_SAMPLE, Array
from verification._audit.data import Data
from verification._audit.losses import Output
from verification._audit.models import Derivation, Fit
from verification._guarantee import stability
from verification._tables.encoding import standardized
from verification._text import nearest, number

PARAMETERS = {
    "logistic": ("lam", "C", "radius"),
    "ridge": ("lam", "alpha"),
    "svm": ("lam", "C", "radius"),
    "gd": ("step", "steps", "radius"),
}
_LOSSES = {"logistic": "logistic", "ridge": "squared", "svm": "hinge"}


class LinearModel:
    preparation = (
        "Numeric columns are standardized, each category gets a column of 0s and 1s, and a column "
        "of 1s gives a penalised intercept. Rows are divided by the largest norm of a training "
        "row, and a longer row is shortened to norm 1. These constants come from the training "
        "rows, and are held fixed in every refit."
    )

    def __init__(self, name: str, params: Mapping[str, Any], data: Data) -> None:
        for unknown in params.keys() - set(valid := PARAMETERS[name]):
            raise ValueError(
                f"{name} takes the parameters {', '.join(valid)}; got {unknown!r}"
                + nearest(unknown, valid)
            )
        if "lam" in params and params.keys() & {"C", "alpha"}:
            raise ValueError(f"give {name} either lam or {valid[1]}, not both")
        self.name, self.params = name, dict(params)
        self.classifies = name in ("logistic", "svm") or data.is_text
        self.classifies |= name == "gd" and len(np.unique(data.target)) == 2
        self.loss = _LOSSES.get(name, "logistic" if self.classifies else "squared")
        self.own_loss = "log" if self.loss == "logistic" else self.loss

        self.y: NDArray[Any]
        if self.classifies:
            labels, self.y = data.classes()
            if len(labels) > 2:
                raise ValueError(
                    f"{name} takes two labels, and {data.target_name!r} has {len(labels)}; for "
                    "more, use a learner such as sklearn.linear_model:LogisticRegression"
                )
            self.centre, self.spread = 0.5, 0.5
        else:
            if "radius" in params:
                raise ValueError("radius is for classifiers only")
            self.y = data.quantities()
            self.centre = float(self.y[data.training].mean())
            self.spread = float(np.abs(self.y - self.centre).max())  # no prediction depends on it

        X = np.column_stack([standardized(data.features, data.training), np.ones(data.rows)])
        norms = np.sqrt(np.vecdot(X, X))
        X /= np.maximum(norms, norms[data.training].max())[:, None]
        # Equal rows stay apart, as the audit has to tell them apart.
        targets, weights = (self.y - self.centre) / self.spread, np.full(data.rows, 1 / data.rows)
        self.population = Population(X, targets, weights, f"{data.digest} {self.classifies}")
        self.description = f"{name}: {self.learner(len(data.training))!r}"

    @property
    def offers(self) -> tuple[Output, ...]:
        if not self.classifies:
            return ("value",)
        if self.loss == "logistic":
            return ("label", "score", "probabilities")
        return ("label", "score")

    def learner(self, n: int) -> RegularizedERM | GradientDescent:
        given, n = self.params, whole("n", n, 1, LARGEST_SAMPLE)
        shared = {"loss": self.loss, "radius": given.get("radius")}
        if self.name == "gd":
            step = given.get("step", 4 if self.loss == "logistic" else 1)
            return GradientDescent(step=step, steps=given.get("steps", 100), **shared)  # type: ignore[arg-type]
        usual = positive("alpha", given.get("alpha", 1)) / (positive("C", given.get("C", 1)) * n)
        return RegularizedERM(lam=given.get("lam", usual), **shared)  # type: ignore[arg-type]

    def usual_trials(self, n: int) -> int:
        learner = self.learner(n)
        passes = learner.steps if isinstance(learner, GradientDescent) else 20
        work = self.population.X.size * (1000 if self.loss == "hinge" else passes)
        return int(np.clip(4e9 / work, 10, 400))

    def fit(self, counts: Array, rng: np.random.Generator, last: int | None = None) -> Fit:
        counts = counts + (np.arange(len(counts)) == last)
        scores = self.population.X @ self.learner(round(counts.sum())).fit(self.population, counts)

        def outputs(kind: Output) -> NDArray[Any]:
            if kind == "probabilities":
                return np.column_stack([expit(-scores), expit(scores)])
            if kind == "value":
                return self.centre + self.spread * scores
            return scores if kind == "score" else (scores > 0).astype(int)

        return Fit(outputs)

    def obstacles(self) -> list[str]:
        return []

    def derive(self, n: int) -> Derivation:
        learner = self.learner(n)
        known, unit = learner.constants(self.population), 1.0
        if isinstance(learner, RegularizedERM):
            text = f"γ = 2L²/(λn) plus the solver's certified error, with λ = {number(learner.lam)}"
        else:
            text = f"γ = 2L²ηT/n, with η = {number(learner.step)}, T = {learner.steps:,}"
        text += (
            f" and L = {number(known.lipschitz)} for weights of norm up to {number(known.radius)}."
        )
        if self.loss == "squared":
            unit = 2.0 if self.classifies else 2 * self.spread**2
            text += (
                " That is for half the squared error of a target in [−1, 1], so it is multiplied "
                f"by {number(unit)}."
            )
        gamma = stability(learner, self.population, n)
        return Derivation(unit * gamma, unit * known.loss_range, text)
