"""Functions into [0, 1] on a list of samples, which one replacement moves by at most a limit."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from verification._measuring.lemmas.functions import Fractions
from verification._types import Array, Rows

_GRID = 2**24  # the steps into which `on_grid` divides the limit


def neighbours(samples: Sequence[tuple[int, ...]], *, symmetric: bool) -> Rows:
    """Return two rows of indices: the pairs of samples that are one replacement apart.

    With `symmetric` the samples are sorted tuples, which stand for multisets.
    """
    sharing = defaultdict(set)
    for index, sample in enumerate(samples):
        for i in range(len(sample)):
            sharing[None if symmetric else i, sample[:i] + sample[i + 1 :]].add(index)
    pairs = [pair for one in sharing.values() for pair in itertools.combinations(sorted(one), 2)]
    return np.array(pairs, np.int64).T


def best_response(slope: Array, pairs: Rows, limit: float) -> Array:
    """Return the function that maximises its inner product with `slope`, by a linear program."""
    from scipy import sparse  # slow to import
    from scipy.optimize import Bounds, LinearConstraint, milp

    identity = sparse.eye_array(len(slope), format="csr")
    moves = LinearConstraint(identity[pairs[0]] - identity[pairs[1]], -limit, limit)
    scale = np.abs(slope).max() or 1.0
    solution = milp(-slope / scale, constraints=moves, bounds=Bounds(0, 1))
    if not solution.success:
        raise ArithmeticError(f"the linear program failed: {solution.message}")
    return np.asarray(solution.x)


def on_grid(values: Array, pairs: Rows, limit: Fraction) -> Fractions:
    """Round a function to rationals in [0, 1], and lower them until the limit holds exactly."""
    if limit <= 0:
        raise ValueError(f"limit must be positive, got {limit}")
    unit = limit / _GRID
    levels = np.rint(values / float(unit)).astype(np.int64).clip(0, math.floor(1 / unit))
    return np.asarray(lowered(levels, pairs, _GRID).astype(object) * unit)


def lowered(levels: Rows, pairs: Rows, step: int) -> Rows:
    """Lower integers until the two of each pair are within `step`. `pairs` has two rows."""
    levels = levels.copy()
    while (np.abs(levels[pairs[0]] - levels[pairs[1]]) > step).any():
        for one, other in (pairs, pairs[::-1]):
            np.minimum.at(levels, one, levels[other] + step)
    return levels
