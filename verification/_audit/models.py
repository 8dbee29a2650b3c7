"""What an audit needs of a learner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from estimators._types import Array
from verification._audit.losses import Output


@dataclass(frozen=True)
class Fit:
    outputs: Callable[[Output], NDArray[Any]]  # on every row of the table
    # Proved for this fit: the most by which any of its losses differs from the exact minimiser's.
    solver_error: Callable[[], float] = lambda: 0.0
    warning: str = ""
    estimator: Any = None


@dataclass(frozen=True)
class Derivation:
    """A proved stability, for the loss that the learner minimises and in that loss's units."""

    gamma: float
    loss_range: float
    text: str


class Model(Protocol):
    """A learner, bound to the rows of a table."""

    @property
    def description(self) -> str: ...

    @property
    def preparation(self) -> str:
        """What was done to the columns."""

    @property
    def y(self) -> NDArray[Any]:
        """Each row's class as an integer, or its value as a float."""

    @property
    def own_loss(self) -> str | None:
        """The loss that it minimises, if that is known."""

    @property
    def offers(self) -> tuple[Output, ...]: ...

    def usual_trials(self, n: int) -> int:
        """Return as many as should take seconds, or at most minutes."""

    def fit(self, counts: Array, rng: np.random.Generator, last: int | None = None) -> Fit:
        """Fit on so many copies of each row, followed by the row `last`."""

    def obstacles(self) -> list[str]:
        """Name everything that stands in the way of a proved stability."""

    def derive(self, n: int) -> Derivation:
        """Return the stability on samples of n rows, if there are no obstacles."""
