"""A scikit-learn estimator or pipeline in an audit."""

import functools
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verification._audit import predictions, scikit_theory
from verification._audit.data import Data
from verification._audit.estimator import (
    blamed,
    class_names,
    configured,
    surroundings,
    unfitted_copy,
)
from verification._audit.inputs import AsGiven, Encoded, Inputs
from verification._audit.losses import BoundedLoss, Output
from verification._audit.models import Derivation, Fit, Sample
from verification._extras import optional
from verification._failures import RunError
from verification._tables import Given
from verification._tables.encoding import MOST_CELLS
from verification._types import Rows

_ENCODERS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}
_METHODS: dict[Output, str] = {
    "label": "predict",
    "value": "predict",
    "probabilities": "predict_proba",
    "score": "decision_function",
}


@dataclass(frozen=True, eq=False)
class _Fitted:
    estimator: Any
    rows: Rows
    columns: NDArray[np.bool_]
    seed: int
    warning: str


class ScikitModel:
    set_aside = 0

    def __init__(self, learner: Any, params: Mapping[str, Any], data: Data) -> None:
        self.estimator = configured(learner, params)
        self.description = " ".join(repr(self.estimator).split())
        self.config = optional("sklearn", "sklearn").get_config()
        base = optional("sklearn.base", "sklearn")
        self.classifies = base.is_classifier(self.estimator)
        if not (self.classifies or base.is_regressor(self.estimator)):
            raise ValueError(f"{self.description} is neither a classifier nor a regressor")

        given = data.given()
        self.y: NDArray[Any]
        if self.classifies:
            target = _labels(data, given)
            self.labels, self.y = np.unique(np.asarray(target), return_inverse=True)
        else:
            self.labels, self.y = np.empty(0), data.quantities()
            target = given.target.infer_objects()
            if target.dtype.kind not in "iuf":
                target = type(target)(self.y, index=target.index, name=target.name)
        self.given = replace(given, target=target)
        self.cautions = [
            f"The column {name!r} has a wider dtype in the test table. The model was fitted with "
            "its own, but the trials for the gap mix both tables, and use the wider one."
            for name in given.widened
        ]
        self.inputs = self._suitable_inputs(data)
        self.preparation = self.inputs.description
        self.own_loss = scikit_theory.own_loss(self.estimator, len(self.labels))

    def _suitable_inputs(self, data: Data) -> Inputs:
        """Return the columns as they were given, unless the estimator cannot be fitted to them."""
        plain = AsGiven(self.given)
        if class_names(self.estimator) & _ENCODERS:
            if self._can_fit(plain, data.training):
                return plain
            other = plain.as_read(data.features)
            return other if self._can_fit(other, data.training) else plain
        if self._can_fit(plain.with_codes_as_words(data.features), data.training):
            return plain
        encoded = Encoded.of(data.features, self.given)
        try:
            self._fit_rows(encoded, data.training, np.random.default_rng(0))
        except (ValueError, RunError):
            if self._can_fit(plain, data.training):
                return plain
            raise
        # Either way the result differs from scikit-learn's own, and its user must know.
        if self._can_fit(plain, data.training):
            self.cautions.append(
                "The learner would take the codes of a categorical column for quantities, so it "
                "got a column of 0s and 1s for each. Make the column numeric if that was meant."
            )
        elif "Pipeline" in class_names(self.estimator):
            self.cautions.append(
                "The pipeline cannot take the categories as text, so it got a column of 0s and 1s "
                "for each. If it was meant to encode them itself, this is another model."
            )
        return encoded

    def _can_fit(self, inputs: Inputs, rows: Rows) -> bool:
        try:
            self._fit_rows(inputs, rows, np.random.default_rng(0))
        except (ValueError, RunError):
            return False
        return True

    @property
    def offers(self) -> tuple[Output, ...]:
        if not self.classifies:
            return ("value",)
        has: dict[Output, bool] = {
            "label": True,
            "probabilities": hasattr(self.estimator, "predict_proba"),
            "score": hasattr(self.estimator, "decision_function") and len(self.labels) == 2,
        }
        return tuple(kind for kind in has if has[kind])

    def usual_trials(self, n: int) -> int:
        if n * self.inputs.width > MOST_CELLS:
            raise ValueError(f"n times the number of columns must be at most {MOST_CELLS:,}")
        if self.own_loss:
            return int(np.clip(2e7 / (max(n, len(self.y)) * self.inputs.width), 10, 400))
        return int(np.clip(2e5 / max(n, len(self.y)), 10, 50))

    def fit(self, sample: Sample, rng: np.random.Generator) -> Fit:
        rows = np.arange(len(sample.counts)).repeat(sample.counts.astype(int))
        # Distinct rows keep the table's order, as in cross-validation. Draws come in any order.
        if sample.counts.max() > 1:
            rows = rng.permutation(rows)
        if sample.last is not None:
            rows = np.append(rows, sample.last)
        fitted = self._fit_rows(self.inputs, rows, rng)
        return Fit(
            functools.cache(functools.partial(self._outputs, fitted)),
            lambda: self._objective.solver_error(fitted.estimator, rows, fitted.columns),
            fitted.warning,
            fitted.estimator,
        )

    def _fit_rows(self, inputs: Inputs, rows: Rows, rng: np.random.Generator) -> _Fitted:
        if self.classifies and not np.ptp(self.y[rows]):
            raise ValueError(f"a sample of {len(rows):,} rows holds one class only; it needs more")
        columns, seed = inputs.columns_for(rows), int(rng.integers(2**32))
        X, y = inputs.X(rows, columns), self.given.y(rows)
        with (
            surroundings(self.config, seed),
            warnings.catch_warnings(record=True, action="always") as heard,
            blamed("the learner cannot be fitted"),
        ):
            estimator = unfitted_copy(self.estimator, rng)
            estimator.fit(X, y)
        warning = str(heard[0].message).strip().partition("\n")[0].rstrip(":.") if heard else ""
        return _Fitted(estimator, rows, columns, seed, warning)

    def _outputs(self, fitted: _Fitted, kind: Output) -> NDArray[Any]:
        """Predict the fitted rows and the others apart, as cross-validation does.

        A step that uses the statistics of its whole batch would otherwise mix the two.
        """
        inside = np.isin(np.arange(len(self.y)), fitted.rows)
        parts = [rows for rows in (np.flatnonzero(inside), np.flatnonzero(~inside)) if len(rows)]
        outputs = np.concatenate([self._predicted(fitted, kind, rows) for rows in parts])
        return outputs[np.argsort(np.concatenate(parts))]

    def _predicted(self, fitted: _Fitted, kind: Output, rows: Rows) -> NDArray[Any]:
        method, X = _METHODS[kind], self.inputs.X(rows, fitted.columns)
        with surroundings(self.config, fitted.seed), blamed(f"the learner's {method} failed"):
            raw = getattr(fitted.estimator, method)(X)
        if kind == "label":
            return predictions.places(method, raw, self.labels, len(rows))
        if kind == "value":
            return predictions.numbers(method, raw, (len(rows),))
        classes = self._classes(fitted)
        if kind == "score":  # it is positive for the estimator's last class, and ours for our last
            scores = predictions.numbers(method, raw, (len(rows),))
            return scores if classes[-1] == 1 else -scores
        chances = np.zeros((len(rows), len(self.labels)))  # a class that the sample lacks gets 0
        chances[:, classes] = predictions.probabilities(raw, len(rows), len(classes))
        return chances

    def _classes(self, fitted: _Fitted) -> Rows:
        """Return the place among our labels of each of the estimator's classes, in its order."""
        declared = getattr(fitted.estimator, "classes_", None)
        if declared is None:
            return np.unique(self.y[fitted.rows])
        classes = predictions.places("classes_", declared, self.labels, np.size(declared))
        if len(set(classes)) < len(classes):
            raise ValueError(f"the learner's classes_ repeats a label: {list(declared)!r}")
        return classes

    @functools.cached_property
    def _objective(self) -> scikit_theory.ScaledProblem:
        return scikit_theory.ScaledProblem.of(self.estimator, self.inputs.numbers(), self.y)

    def obstacles(self, on_unseen_rows: bool) -> list[str]:
        found = scikit_theory.obstacles(self.estimator, len(self.labels))
        if on_unseen_rows and not found:
            return [
                "γ grows with a row's norm, and nothing limits that of an unseen row (the built-in "
                "learners do; another n gives a guarantee about this table alone)"
            ]
        return found

    def derive(self, n: int, aside: Rows, loss: BoundedLoss) -> Derivation:
        return self._objective.derive(n)


def _labels(data: Data, given: Given) -> Any:
    """Return the user's labels, with each class spelt as in its first row."""
    _, codes = data.classes()
    first_rows = np.unique(codes, return_index=True)[1]
    target = given.target.iloc[first_rows[codes]].set_axis(given.target.index).infer_objects()
    labels = np.asarray(target.iloc[first_rows])
    is_fraction = labels.dtype.kind == "f" and (labels != labels.round()).any()
    is_mixed = len({type(label) for label in labels}) > 1
    # scikit-learn takes fractions for a quantity, and cannot sort a mixture of types.
    return target.astype(str) if is_fraction or is_mixed else target
