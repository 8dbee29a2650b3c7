"""Names that every estimator shares."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.int64]  # indices into a table, or counts of its rows
Words: TypeAlias = NDArray[np.uint64]  # of random bits, or of other packed ones
Seed: TypeAlias = int | np.random.SeedSequence | np.random.Generator | None

LARGEST_SAMPLE = 10**12
MOST_TRIALS = 10**8


class TrialError(RuntimeError):
    """The error raised when one trial of a simulation gives no usable result.

    A fit may have failed to converge, or a result may not be finite. The trial is not dropped,
    because that would bias the others.

    Parameters
    ----------
    trial : int
        The index of the trial, counted from 0. Kept as an attribute.
    cause : str
        What went wrong. Kept as an attribute.

    Examples
    --------
    >>> print(TrialError(3, "its result is nan"))
    trial 3 failed: its result is nan
    """

    def __init__(self, trial: int, cause: str) -> None:
        super().__init__(trial, cause)
        self.trial = trial
        self.cause = cause

    def __str__(self) -> str:
        return f"trial {self.trial} failed: {self.cause}"
