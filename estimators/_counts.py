"""Samples from a weighted table, as vectors of counts."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from estimators._types import Array, Rows

# One binomial per row costs about as much as this many single draws.
_DRAWS_PER_BINOMIAL = 24


def draw_counts(rng: np.random.Generator, weights: Array, n: int, trials: int) -> Array:
    """Return `trials` multinomial count vectors of total `n`, as floats."""
    if n > _DRAWS_PER_BINOMIAL * len(weights):
        return rng.multinomial(n, weights, size=trials).astype(np.float64)
    keep, alias = _alias_table(np.array(weights))
    counts, uniforms = np.zeros((trials, len(weights))), np.empty(n)
    for row in counts:
        _tally(rng.random(out=uniforms), keep, alias, row)
    return counts


def counts_of(samples: Rows, rows: int) -> Array:
    """Turn samples given as indices into a table of `rows` rows into counts."""
    return np.array([np.bincount(sample, minlength=rows) for sample in samples], dtype=np.float64)


@njit(cache=True, nogil=True)
def _alias_table(weights: Array) -> tuple[Array, NDArray[np.uint32]]:
    """Build Walker's table: slot k gives row k with probability keep[k], and else alias[k]."""
    size = len(weights)
    keep, alias = weights * size, np.arange(size).astype(np.uint32)
    short = [k for k in range(size) if keep[k] < 1]
    for donor in [k for k in range(size) if keep[k] >= 1]:
        while short and keep[donor] >= 1:
            k = short.pop()
            alias[k] = donor
            keep[donor] -= 1 - keep[k]
        if keep[donor] < 1:
            short.append(donor)
    return keep, alias  # a slot that rounding leaves short is its own alias


@njit(cache=True, nogil=True)
def _tally(uniforms: Array, keep: Array, alias: NDArray[np.uint32], counts: Array) -> None:
    size = len(keep)
    for u in uniforms:
        position = u * size  # below `size`, because u <= 1 - 2**-53
        slot = np.uint32(position)
        other = alias[slot]
        counts[slot if position - slot < keep[slot] else other] += 1
