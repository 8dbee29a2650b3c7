"""Types and limits that the whole package shares."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Rows: TypeAlias = NDArray[np.int64]  # indices into a table, or counts of its rows
Seed: TypeAlias = int | np.random.Generator | None

LARGEST_COUNT = 2**53  # floats hold every integer up to here
LARGEST_SAMPLE = 10**12
LARGEST_ORDERED_SAMPLE = 10**5  # for a learner that is given its sample point by point
MOST_TRIALS = 10**8
