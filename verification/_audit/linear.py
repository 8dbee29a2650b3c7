"""gapcheck's own learners in an audit."""

import hashlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from estimators import GradientDescent, Population, RegularizedERM
from verification._arguments import positive, whole
from verification._audit.data import Data
from verification._audit.losses import BoundedLoss, Output, span
from verification._audit.models import Derivation, Fit, Sample
from verification._audit.preparation import Columns, rows_to_set_aside
from verification._guarantee import proved_stability
from verification._text import counted, nearest, number
from verification._types import LARGEST_SAMPLE, Array, Rows

PARAMETERS = {
    "logistic": ("lam", "C", "radius"),
    "ridge": ("lam", "alpha"),
    "svm": ("lam", "C", "radius"),
    "gd": ("step", "steps", "radius"),
}
_LOSSES = {"logistic": "logistic", "ridge": "squared", "svm": "hinge"}


class LinearModel:
    cautions = ()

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
        else:
            if "radius" in params:
                raise ValueError("radius is for classifiers only")
            self.y = data.quantities()

        self.columns = Columns.of(data.features)
        self.set_aside = rows_to_set_aside(len(data.training))
        self.description = f"{name}: {self.learner(len(data.training) - self.set_aside)!r}"

    @property
    def preparation(self) -> str:
        text = (
            f"The preparation is fixed on {counted(self.set_aside, 'training row')} that the fit "
            "never sees. Numeric columns are standardized, each category gets a column of 0s and "
            "1s, and a column of 1s gives a penalised intercept. Rows are divided by the largest "
            "norm among those set aside, and a longer row is shortened to norm 1."
        )
        if not self.classifies:
            text += (
                " The targets are centred at their mean on the rows set aside. For the fit, a "
                "target is cut off if it is farther from that mean than their whole range."
            )
        return text + " Every trial sets aside rows of its own, and repeats all of this."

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
        work = self.columns.size * (1000 if self.loss == "hinge" else passes)
        return int(np.clip(2e9 / work, 10, 400))

    def _centre_and_spread(self, aside: Rows) -> tuple[float, float]:
        """Return what is subtracted from a target, and what it is then divided by."""
        if self.classifies:
            return 0.5, 0.5
        return float(self.y[aside].mean()), span(self.y[aside])

    def fit(self, sample: Sample, rng: np.random.Generator) -> Fit:
        counts, X = sample.all_counts, self.columns.prepared(sample.aside)
        centre, spread = self._centre_and_spread(sample.aside)
        rows = np.flatnonzero(counts)
        targets = (self.y[rows] - centre).clip(-spread, spread) / spread
        used = X[rows].any(axis=0)  # the other columns get the weight 0
        weights = np.zeros(X.shape[1])
        weights[used] = self.learner(round(counts.sum())).fit(
            _population(X[np.ix_(rows, used)], targets, counts[rows])
        )
        scores = X @ weights

        def outputs(kind: Output) -> NDArray[Any]:
            if kind == "probabilities":
                return np.column_stack([expit(-scores), expit(scores)])
            if kind == "value":
                return centre + spread * scores
            return scores if kind == "score" else (scores > 0).astype(int)

        return Fit(outputs)

    def obstacles(self, on_unseen_rows: bool) -> list[str]:
        if self.name != "gd" or self.classifies:
            return []
        counts = np.unique(self.y, return_counts=True)[1]
        if len(counts) == 3 and counts.min() == 1:
            return [
                "gd classifies a target that has two values, and one replaced row would leave this "
                "one with two (mend that row, or use ridge)"
            ]
        return []

    def derive(self, n: int, aside: Rows, loss: BoundedLoss) -> Derivation:
        # The constants are the same for every population whose rows have norm at most 1.
        learner, unit_rows = self.learner(n), _population(np.ones((1, 1)), np.ones(1), np.ones(1))
        known, gamma = learner.constants(unit_rows), proved_stability(learner, unit_rows, n).gamma
        if isinstance(learner, RegularizedERM):
            text = f"γ = 2L²/(λn) plus the solver's certified error, with λ = {number(learner.lam)}"
        else:
            text = f"γ = 2L²ηT/n, with η = {number(learner.step)}, T = {learner.steps:,}"
        text += (
            f" and L = {number(known.lipschitz)} for weights of norm up to {number(known.radius)}."
        )
        if self.loss != "squared":
            return Derivation(gamma, known.loss_range, text)
        text += " That is for half the squared error of a target in [−1, 1]"
        if self.classifies:
            return Derivation(2 * gamma, 2 * known.loss_range, f"{text}, so it is doubled.")
        # An unseen target may lie anywhere, so only the cap limits the slope of its loss.
        slope = 2 * math.sqrt(loss.cap) * self._centre_and_spread(aside)[1]
        text += (
            f". The weights move by at most γ/L, and the capped loss by {number(slope)} times as "
            "much, whatever the target is."
        )
        return Derivation(slope * gamma / known.lipschitz, loss.cap, text)


def _population(X: Array, y: Array, counts: Array) -> Population:
    """Return a sample as a population that a learner will neither rescale nor relabel.

    A learner divides by its population's largest row norm, and takes its labels from it, which
    would be two more fitted steps. Two rows of norm 1 and weight 0, one for each label, fix both.
    """
    anchors = np.zeros((2, X.shape[1]))
    anchors[:, -1] = 1
    X, y = np.vstack([X, anchors]), np.append(y, [-1.0, 1.0])
    weights = np.append(counts / counts.sum(), [0.0, 0.0])
    digest = hashlib.sha256(repr(X.shape).encode())
    for array in (X, y, weights):
        digest.update(array.tobytes())
    return Population(X, y, weights, digest.hexdigest())
