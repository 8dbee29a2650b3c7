"""Load and set up a user's scikit-learn estimator."""

import functools
import importlib
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from verification._audit.calling import blamed
from verification._extras import optional
from verification._failures import RunError, describe_failure


def imported(address: str) -> Any:
    """Return the object named `module:object`. The working folder is searched too."""
    optional("sklearn", "sklearn")
    module, _, name = address.partition(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return functools.reduce(getattr, name.split("."), importlib.import_module(module))
    except SystemExit as error:
        raise RunError(f"loading {address} failed: {describe_failure(error)}") from error
    except Exception as error:
        raise ValueError(f"cannot load the learner {address}: {describe_failure(error)}") from error


def configured(learner: Any, params: Mapping[str, Any]) -> Any:
    """Return an unfitted copy with these parameters. A class or a factory is called first."""
    base = optional("sklearn.base", "sklearn")
    with blamed("cannot set up the learner"):
        if isinstance(learner, type):
            learner, params = learner(**params), {}
        elif callable(learner) and not hasattr(learner, "fit"):
            learner = learner()
        estimator = base.clone(learner)
        if "FrozenEstimator" in class_names(estimator):
            raise ValueError(
                "a FrozenEstimator cannot be refitted, and may have seen the test rows"
            )
        return estimator.set_params(**params)


def class_names(estimator: Any) -> set[str]:
    """Name the classes of an estimator and of all its parts, with their base classes."""
    parts = (estimator, *estimator.get_params().values())
    return {base.__name__ for part in parts for base in type(part).__mro__}


def ignoring_new_categories(estimator: Any) -> Any | None:
    """Return a copy whose one-hot encoders do not raise at a category that their fit has not seen.

    It predicts as the estimator does wherever that one does not raise. It is None if no encoder
    needs the change.
    """
    from sklearn.base import clone
    from sklearn.preprocessing import OneHotEncoder

    copy, changed = clone(estimator), False
    for part in copy.get_params().values():
        is_strict = isinstance(part, OneHotEncoder) and part.handle_unknown == "error"
        if is_strict and isinstance(part.categories, str):  # a list is a check that its user wants
            part.set_params(handle_unknown="ignore")
            changed = True
    return copy if changed else None


def own_splits(estimator: Any, routing: bool) -> tuple[list[str], list[str]]:
    """Find the estimator's own splits of its sample, for cross-validation or for early stopping.

    Return the arguments of `fit` that pass the groups to splitters that take them, and the names of
    the parameters whose splits would ignore the groups.
    """
    from sklearn.utils.metadata_routing import get_routing_for_object

    arguments, blind = [], []
    for name, value in estimator.get_params().items():
        last = name.rpartition("__")[2]
        if last == "cv" and get_routing_for_object(value).consumes("split", ["groups"]):
            arguments.append("groups" if routing else name.removesuffix("cv") + "groups")
        elif last == "cv" or (last == "early_stopping" and value is True):
            blind.append(name)
    return arguments, blind
