"""Dual coordinate ascent for hinge ERM. It is the fastest method until lam is small.

A row is a point times its label, and has a dual variable in [0, 1]. The *pull* is the sum of the
rows, each times its share and its dual variable. The weights are pull / lam, projected on the ball.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from scipy.sparse import issparse

from estimators._compile import compiled, compiled_part
from estimators._types import Array, Rows

_ROUNDS = 60
_SWEEPS = 1000
_IN_ORDER = 30  # sweeps before the first shuffle, which would slow an easy round by half
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "reassoc"}, "error_model": "numpy"}


def flat_rows(rows: Any) -> tuple[Array, Rows, Rows, int]:
    """Return the values, columns, starts and number of features of a dense or a CSR array.

    Sparse row k holds `values[starts[k] : starts[k + 1]]`. Dense rows follow one another in
    `values`, and their `columns` and `starts` are empty.
    """
    features = rows.shape[1]
    if issparse(rows):
        return rows.data, rows.indices.astype(np.int64), rows.indptr.astype(np.int64), features
    return rows.ravel(), np.empty(0, np.int64), np.empty(0, np.int64), features


@compiled_part(**_OPTIONS)
def _pull_and_inners(
    values: Array, columns: Rows, starts: Rows, features: int, factors: Array
) -> tuple[Array, Array]:
    """Return the sum of the rows, each times its factor, and each row's inner product with it."""
    pull, inners = np.zeros(features), np.empty(len(factors))
    if not len(starts):
        rows = values.reshape(len(factors), features)
        np.dot(factors, rows, pull)
        np.dot(rows, pull, inners)
        return pull, inners
    for k in range(len(factors)):
        for entry in range(starts[k], starts[k + 1]):
            pull[columns[entry]] += factors[k] * values[entry]
    for k in range(len(factors)):
        inner = 0.0
        for entry in range(starts[k], starts[k + 1]):
            inner += values[entry] * pull[columns[entry]]
        inners[k] = inner
    return pull, inners


@njit(inline="always")
def _gap_term(dual: float, share: float, margin: float) -> float:
    """Return one row's part of the duality gap. The row is settled if this is 0."""
    slack = 1 - margin
    return share * (max(slack, 0.0) - dual * slack)


@njit(inline="always")
def _best_dual(
    dual: float, share: float, norm: float, inner: float, squared: float, lam: float, radius: float
) -> float:
    """Maximise over one variable, given |row|**2 = `norm`, row.pull = `inner` and |pull|**2.

    The best value brings the row's margin to 1. On the sphere only the pull's direction counts, so
    a row that is nearly parallel to it needs a far longer step than it would inside the ball.
    """
    if norm == 0 or radius * radius * norm <= 1:
        return 1.0  # no point of the ball has a margin above 1
    needed = lam
    if radius < math.inf:
        across = max(0.0, squared * norm - inner * inner)
        needed = max(lam, math.sqrt(across / (radius * radius * norm - 1)))
    return min(1.0, max(0.0, dual + (needed - inner) / (share * norm)))


@njit(inline="always")
def _shuffle(rows: Rows, size: int, state: np.int64) -> np.int64:
    """Shuffle the first `size` rows with a linear congruential generator, and return its state.

    Where rows share a feature, sweeps in a fixed order can be thousands of times as slow.
    """
    for i in range(1, size):
        state = (state * 1664525 + 1013904223) & 0xFFFFFFFF
        other = state * (i + 1) >> 32
        rows[i], rows[other] = rows[other], rows[i]
    return state


@compiled(**_OPTIONS)
def ascend(
    values: Array,
    columns: Rows,
    starts: Rows,
    features: int,
    norms: Array,
    share: Array,
    dual: Array,
    lam: float,
    radius: float,
    goal: float,
    visits: float,
) -> None:
    """Improve `dual` in place, until the gap is about `goal`, or `visits` to rows are spent.

    The first four arguments come from `flat_rows`. A round looks at every row once, then sweeps
    only those that are unsettled.
    """
    unsettled, state = np.empty(len(dual), np.int64), np.int64(0)
    is_sparse = len(starts) > 0
    # A look at all the dense rows is a matrix product, which is faster than a visit to each.
    look = len(dual) if is_sparse else len(dual) / 4
    for _ in range(_ROUNDS):
        # Computed afresh, so that the updates' rounding does not build up.
        pull, inners = _pull_and_inners(values, columns, starts, features, dual * share)
        squared = float(np.sum(pull * pull))
        size, gap, scale = 0, 0.0, max(lam, math.sqrt(squared) / radius)
        for k in range(len(dual)):
            term = _gap_term(dual[k], share[k], inners[k] / scale)
            gap += term
            if term > 0:
                unsettled[size] = k
                size += 1
        visits -= look
        if gap <= goal or visits < 0:
            return

        enough = max(goal / 4, gap * 1e-4)
        for sweep in range(_SWEEPS):
            if sweep >= _IN_ORDER:
                state = _shuffle(unsettled, size, state)
            kept, gap = 0, 0.0
            for k in unsettled[:size]:
                inner = 0.0
                if is_sparse:
                    for entry in range(starts[k], starts[k + 1]):
                        inner += values[entry] * pull[columns[entry]]
                else:
                    for j in range(len(pull)):  # an unsigned index lets this vectorise
                        inner += values[np.uint64(k * features + j)] * pull[j]
                scale = max(lam, math.sqrt(squared) / radius)
                term = _gap_term(dual[k], share[k], inner / scale)
                if term <= 0:
                    continue
                gap += term
                unsettled[kept] = k
                kept += 1
                updated = _best_dual(dual[k], share[k], norms[k], inner, squared, lam, radius)
                change = (updated - dual[k]) * share[k]
                dual[k] = updated
                squared = max(0.0, squared + change * (2 * inner + change * norms[k]))
                if is_sparse:
                    for entry in range(starts[k], starts[k + 1]):
                        pull[columns[entry]] += change * values[entry]
                else:
                    for j in range(len(pull)):
                        pull[j] += change * values[np.uint64(k * features + j)]
            size, visits = kept, visits - size
            if gap <= enough or visits < 0:
                break
