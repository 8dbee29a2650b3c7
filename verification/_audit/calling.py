"""Call a user's scikit-learn estimator reproducibly, and report its failures."""

import random
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from verification._failures import RunError, describe_failure

_GLOBAL_GENERATORS = threading.RLock()  # a Dask worker may run several fits in threads


def unfitted_copy(estimator: Any, rng: np.random.Generator) -> Any:
    """Clone the estimator, and draw each `random_state` that its user left open."""
    from sklearn.base import clone

    copy = clone(estimator)
    for name, value in copy.get_params().items():
        if name.rpartition("__")[2] == "random_state" and value is None:
            copy.set_params(**{name: int(rng.integers(2**31))})
    return copy


@contextmanager
def surroundings(config: Mapping[str, Any], seed: int) -> Iterator[None]:
    """Give the user's code the same settings and the same chance in any process.

    Parts that are not estimators, such as `KFold(shuffle=True)`, draw from the global generators.
    Those are seeded here, and put back afterwards.
    """
    from sklearn import config_context

    with _GLOBAL_GENERATORS, config_context(**config):
        numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
        np.random.seed(seed)  # noqa: NPY002
        random.seed(seed)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)  # noqa: NPY002
            random.setstate(python_state)


@contextmanager
def blamed(action: str) -> Iterator[None]:
    """Report a failure of the user's code on one line.

    scikit-learn refuses bad parameters and data with a TypeError or a ValueError, so those are bad
    input. Anything else is a failed run.
    """
    try:
        yield
    except (TypeError, ValueError) as error:
        raise ValueError(f"{action}: {describe_failure(error)}") from error
    except (Exception, SystemExit) as error:
        raise RunError(f"{action}: {describe_failure(error)}") from error
