"""What the lower bounds share: a whole sample, and rounding in the safe direction."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    Array,
    require,
    unit_tail_problem,
)

ROUNDING = 1e-13
# Covers the error of a log-probability. A near tie goes to the smaller gap, which is the safe one.
LOG_MARGIN = 1e-11


def whole_size(n: Array) -> Array:
    return np.asarray(np.ceil(n - 1e-6))  # 100.00000000000001, from a logspace, means 100


def lattice_problem(n: ArrayLike, gamma: ArrayLike, delta: ArrayLike) -> tuple[Array, ...]:
    n, gamma, delta = unit_tail_problem(n, gamma, delta)
    require("n", n, n <= LARGEST_COUNT, "at most 2**53 for a lower bound on the tail")
    return whole_size(n), np.minimum(gamma, 1.0), delta
