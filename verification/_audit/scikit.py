"""A scikit-learn estimator or pipeline in an audit."""

import functools
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verification._audit import empty, predictions, scikit_theory
from verification._audit.calling import blamed, surroundings, unfitted_copy
from verification._audit.data import Data
from verification._audit.estimator import ignoring_new_categories, own_splits
from verification._audit.forms import Chooser, methods_to_try, suitable_inputs
from verification._audit.inputs import AsGiven, Encoded, Inputs, Steps
from verification._audit.losses import BoundedLoss, Output
from verification._audit.models import Derivation, Fit, Sample
from verification._extras import optional
from verification._tables import Given
from verification._tables.encoding import MOST_CELLS
from verification._types import Rows

_NEW_CATEGORY = "Found unknown categories"  # as scikit-learn's encoders say it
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
    inputs: Inputs
    steps: Steps
    seed: int
    warning: str


class ScikitModel:
    set_aside = 0

    def __init__(self, estimator: Any, data: Data, impute: str | None = None) -> None:
        self.estimator = estimator
        self.description = " ".join(repr(self.estimator).split())
        self.config = optional("sklearn", "sklearn").get_config()
        base = optional("sklearn.base", "sklearn")
        self.classifies = base.is_classifier(self.estimator)
        if not (self.classifies or base.is_regressor(self.estimator)):
            raise ValueError(f"{self.description} is neither a classifier nor a regressor")
        self._predicts: Output = "label" if self.classifies else "value"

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
        self.draws, self.training = data.draws, data.training
        self._cautions = [
            f"The column {name!r} has a wider dtype in the test table. The model was fitted with "
            "its own, but the trials for the gap mix both tables, and use the wider one."
            for name in given.widened
        ]
        self.group_arguments = self._group_arguments()
        self.own_loss = scikit_theory.own_loss(self.estimator, len(self.labels))

        # Most samples lack some rare category, so the refits must not raise at one.
        lenient = ignoring_new_categories(self.estimator)
        self.for_refits = self.estimator if lenient is None else lenient
        self._choose_inputs(data, impute)
        self.preparation = self.inputs.description
        if lenient is not None:
            self._allow_for_new_categories(data.held_out)

    def _group_arguments(self) -> list[str]:
        if not self.draws.are_groups:
            return []
        arguments, blind = own_splits(self.estimator, self.config["enable_metadata_routing"])
        if blind:
            self._cautions.append(
                f"The learner splits its own sample ({', '.join(blind)}) without regard to the "
                "groups, so it may choose badly. The limit still holds. Where cv is a splitter "
                "such as GroupKFold(), it is given the groups."
            )
        return arguments

    def _choose_inputs(self, data: Data, impute: str | None) -> None:
        is_empty = data.features.isna().to_numpy()
        with_empty = np.flatnonzero(is_empty.any(axis=1))

        def attempt(inputs: Inputs) -> None:
            fitted = self._fit_rows(self.for_refits, inputs, data.training)
            if len(with_empty):  # the training rows need not have every kind of empty cell
                self._predicted(fitted, self._predicts, with_empty)

        chooser = Chooser(attempt, methods_to_try(impute, len(with_empty) > 0))
        try:
            self.inputs, cautions = suitable_inputs(
                self.estimator, AsGiven(self.given, data.features), chooser
            )
        except ValueError as error:
            if impute != "none" or not len(with_empty):
                raise
            cause = str(error.__cause__ or error).partition("\n")[0]
            raise ValueError(
                f"with --impute none the learner got empty cells ({empty.listed(data.features)}), "
                f"and failed: {cause}"
            ) from error
        self._cautions += cautions
        method, encodes = self.inputs.impute, isinstance(self.inputs, Encoded)
        self.imputation = empty.statement(data.features, method, "the training rows", encodes)
        has_empty_number = data.features.select_dtypes(float).isna().to_numpy().any()
        self.fits_imputation = bool(has_empty_number) and method in ("median", "mean")

    def _allow_for_new_categories(self, held_out: Rows) -> None:
        self.preparation += (
            " In the refits, OneHotEncoder has handle_unknown='ignore', because a sample may lack "
            "a category."
        )
        fitted = self._fit_rows(self.estimator, self.inputs, self.training)
        try:
            self._predicted(fitted, self._predicts, held_out)
        except ValueError as error:
            if _NEW_CATEGORY not in str(error):
                raise
            self.estimator = self.for_refits
            self._cautions.append(
                "As given, the learner fails on the held-out rows: its OneHotEncoder raises an "
                "error at a category that no training row has. This audit is of the learner with "
                "handle_unknown='ignore', so set that before you use it."
            )

    def cautions(self, sample: Sample, rng: np.random.Generator) -> list[str]:
        return self._cautions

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
        n = round(n * len(self.y) / self.draws.count)  # as rows
        if n * self.inputs.entries > MOST_CELLS:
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
        is_the_model = np.array_equal(rows, self.training)
        estimator = self.estimator if is_the_model else self.for_refits
        fitted = self._fit_rows(estimator, self.inputs, rows, rng)
        return Fit(
            functools.cache(functools.partial(self._outputs, fitted)),
            lambda: self._objective.solver_error(fitted.estimator, rows, fitted.steps.columns),
            fitted.warning,
            fitted.estimator,
        )

    def _fit_rows(
        self, learner: Any, inputs: Inputs, rows: Rows, rng: np.random.Generator | None = None
    ) -> _Fitted:
        rng = np.random.default_rng(0) if rng is None else rng
        if self.classifies and not np.ptp(self.y[rows]):
            raise ValueError(f"a sample of {len(rows):,} rows holds one class only; it needs more")
        steps, seed = inputs.steps_for(rows), int(rng.integers(2**32))
        X, y = inputs.X(rows, steps), self.given.y(rows)
        groups = dict.fromkeys(self.group_arguments, self.draws.of_row[rows])
        with (
            surroundings(self.config, seed),
            warnings.catch_warnings(record=True, action="always") as heard,
            blamed("the learner cannot be fitted"),
        ):
            estimator = unfitted_copy(learner, rng)
            estimator.fit(X, y, **groups)
        warning = str(heard[0].message).strip().partition("\n")[0].rstrip(":.") if heard else ""
        return _Fitted(estimator, rows, inputs, steps, seed, warning)

    def _outputs(self, fitted: _Fitted, kind: Output) -> NDArray[Any]:
        """Predict the fitted rows and the others apart, as cross-validation does.

        A step that uses the statistics of its whole batch would otherwise mix the two.
        """
        inside = np.bincount(fitted.rows, minlength=len(self.y)) > 0
        parts = [rows for rows in (np.flatnonzero(inside), np.flatnonzero(~inside)) if len(rows)]
        outputs = np.concatenate([self._predicted(fitted, kind, rows) for rows in parts])
        in_order = np.empty_like(outputs)
        in_order[np.concatenate(parts)] = outputs
        return in_order

    def _predicted(self, fitted: _Fitted, kind: Output, rows: Rows) -> NDArray[Any]:
        method = _METHODS[kind]
        raw = self._call(fitted, method, fitted.inputs.X(rows, fitted.steps))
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

    def _call(self, fitted: _Fitted, method: str, X: Any) -> Any:
        try:
            with (
                surroundings(self.config, fitted.seed),
                warnings.catch_warnings(),
                blamed(f"the learner's {method} failed"),
            ):
                warnings.filterwarnings("ignore", _NEW_CATEGORY)
                return getattr(fitted.estimator, method)(X)
        except ValueError as error:
            if _NEW_CATEGORY not in str(error):
                raise
            raise ValueError(
                f"{error}. The sample lacks that category: give the encoder a handle_unknown that "
                "allows it, or a list of all the categories"
            ) from error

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
        found = list(scikit_theory.obstacles(self.estimator, len(self.labels)))
        if self.fits_imputation:
            found.append(f"the empty cells get the sample's {self.inputs.impute}, a fitted step")
        if self.draws.are_groups:
            found.append(
                "γ is derived for one replaced row, and here a whole group is one draw (the "
                "built-in learners allow for that)"
            )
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
