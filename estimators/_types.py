"""Names that every estimator shares."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.int64]  # indices into a table, or counts of its rows
Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None

LARGEST_SAMPLE = 10**12
MOST_TRIALS = 10**8


class TrialError(RuntimeError):
    """A trial gave no usable result. `trial` counts from 0."""

    def __init__(self, trial: int, cause: str) -> None:
        super().__init__(trial, cause)
        self.trial = trial
        self.cause = cause

    def __str__(self) -> str:
        return f"trial {self.trial} failed: {self.cause}"
