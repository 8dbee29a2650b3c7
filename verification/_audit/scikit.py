"""A scikit-learn estimator or pipeline in an audit."""

import functools
import importlib
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from estimators._types import Array
from verification._audit import scikit_theory
from verification._audit.data import Data
from verification._audit.losses import Output
from verification._audit.models import Derivation, Fit
from verification._extras import optional
from verification._tables.encoding import MOST_CELLS, one_hot

_ENCODERS = {"ColumnTransformer", "OneHotEncoder", "OrdinalEncoder", "TargetEncoder"}


def imported(address: str) -> Any:
    """Return the object named `module:object`. The working folder is searched too."""
    optional("sklearn", "sklearn")
    module, _, name = address.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return functools.reduce(getattr, name.split("."), importlib.import_module(module))
    except Exception as error:
        raise ValueError(f"cannot load the learner {address}: {error}") from error


class ScikitModel:
    def __init__(self, learner: Any, params: Mapping[str, Any], data: Data) -> None:
        self.estimator = _configured(learner, params)
        self.description = " ".join(repr(self.estimator).split())
        base = optional("sklearn.base", "sklearn")
        self.classifies = base.is_classifier(self.estimator)
        if not (self.classifies or base.is_regressor(self.estimator)):
            raise ValueError(f"{self.description} is neither a classifier nor a regressor")

        self.y: NDArray[Any]
        if self.classifies:
            self.labels, self.y = data.classes()
            self.targets = self.labels[self.y]
        else:
            self.labels, self.y = np.empty(0), data.quantities()
            self.targets = self.y
        parts = self.estimator.get_params().values()
        if any(type(part).__name__ in _ENCODERS for part in parts):
            self.X = data.features
            self.preparation = "The pipeline encodes columns itself, so it gets them as they are."
        else:
            self.X = one_hot(data.features, data.training)
            self.preparation = (
                "Each category of the training rows gets a column of 0s and 1s. Nothing is scaled."
            )
        self.own_loss = scikit_theory.own_loss(self.estimator, len(self.labels))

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
        if n * self.X.shape[1] > MOST_CELLS:
            raise ValueError(f"n times the number of columns must be at most {MOST_CELLS:,}")
        if self.own_loss:
            return int(np.clip(2e7 / (max(n, len(self.y)) * self.X.shape[1]), 10, 400))
        return int(np.clip(2e5 / max(n, len(self.y)), 10, 50))

    def fit(self, counts: Array, rng: np.random.Generator, last: int | None = None) -> Fit:
        from sklearn.base import clone

        rows = rng.permutation(np.arange(len(counts)).repeat(counts.astype(int)))
        rows = rows if last is None else np.append(rows, last)
        fitted = clone(self.estimator)
        for name, value in fitted.get_params().items():
            if name.rpartition("__")[2] == "random_state" and value is None:
                fitted.set_params(**{name: int(rng.integers(2**31))})
        if self.classifies and not np.ptp(self.y[rows]):
            raise ValueError(f"a sample of {len(rows):,} rows holds one class only; it needs more")
        with warnings.catch_warnings(record=True, action="always") as heard:
            fitted.fit(self.X.iloc[rows], self.targets[rows])
        return Fit(
            functools.partial(self._outputs, fitted),
            lambda: self._objective.solver_error(fitted, rows),
            str(heard[0].message).strip().splitlines()[0].rstrip(":.") if heard else "",
            fitted,
        )

    def _outputs(self, fitted: Any, kind: Output) -> NDArray[Any]:
        if kind == "probabilities":  # a class that the sample lacks gets 0
            chances = np.zeros((len(self.y), len(self.labels)))
            chances[:, self._places(fitted.classes_)] = fitted.predict_proba(self.X)
            return chances
        raw = (fitted.decision_function if kind == "score" else fitted.predict)(self.X)
        return self._places(raw) if kind == "label" else np.asarray(raw, float).reshape(len(self.y))

    def _places(self, labels: NDArray[Any]) -> NDArray[Any]:
        return np.asarray((np.reshape(labels, (-1, 1)) == self.labels).argmax(axis=1))

    @functools.cached_property
    def _objective(self) -> scikit_theory.ScaledProblem:
        return scikit_theory.ScaledProblem.of(self.estimator, self.X.to_numpy(), self.y)

    def obstacles(self) -> list[str]:
        return scikit_theory.obstacles(self.estimator, len(self.labels))

    def derive(self, n: int) -> Derivation:
        return self._objective.derive(n)


def _configured(learner: Any, params: Mapping[str, Any]) -> Any:
    """Return an unfitted copy with these parameters. A class or a factory is called first."""
    base = optional("sklearn.base", "sklearn")
    try:
        if isinstance(learner, type):
            learner, params = learner(**params), {}
        elif callable(learner) and not hasattr(learner, "fit"):
            learner = learner()
        estimator = base.clone(learner)
        if "FrozenEstimator" in {
            type(x).__name__ for x in (estimator, *estimator.get_params().values())
        }:
            raise ValueError(
                "a FrozenEstimator cannot be refitted, and may have seen the test rows"
            )
        return estimator.set_params(**params)
    except (TypeError, ValueError) as error:
        raise ValueError(f"cannot set up the learner: {error}") from error
