"""Samples from a weighted table, as vectors of counts.

Independent Poisson counts with means proportional to the weights are, given their total, a
multinomial sample of that size. So a sample of size n is a Poisson one whose total is at most n,
topped up by single draws. Both come from alias tables, at one random word a look-up.

The compiled functions are plain loops, because Numba takes seconds to compile operations on arrays.
"""

import functools
import math
from typing import Any

import numpy as np
from numba import njit

from estimators._compile import compiled
from estimators._types import Array, Rows, Words

_DRAWS_PER_BINOMIAL = 16  # up to this many single draws a row beat NumPy's one binomial a row
_SHORTFALL = 1.5  # the Poisson total's mean is n - this * sqrt(n), so about 7% of them pass n
_MOST_CELLS = 2**18  # in the Poisson tables, which are built once and should stay in the cache
_U = np.uint64


def draw_counts(rng: np.random.Generator, weights: Array, n: int, trials: int) -> Array:
    """Return `trials` multinomial count vectors of total `n`, as floats."""
    tables = _tables(weights.tobytes(), n)
    if tables is None:
        return rng.multinomial(n, weights, size=trials).astype(np.float64)
    counts = np.zeros((trials, len(weights)))
    _fill(rng.integers(2**64, size=4, dtype=np.uint64), n, *tables, counts)
    return counts


def counts_of(samples: Rows, rows: int) -> Array:
    """Turn samples given as indices into a table of `rows` rows into counts."""
    return np.array([np.bincount(sample, minlength=rows) for sample in samples], dtype=np.float64)


@functools.lru_cache(maxsize=4)
def _tables(key: bytes, n: int) -> tuple[Words, Words, Rows, Words] | None:
    """Return the tables that `_fill` takes, or None if NumPy's sampler is the faster."""
    weights = np.frombuffer(key).copy()  # Numba would compile again for a read-only array
    rows, shortfall = len(weights), _SHORTFALL * math.sqrt(n)
    if shortfall > _DRAWS_PER_BINOMIAL * rows:
        return None
    if n - shortfall > rows:
        distinct, kinds = np.unique(weights, return_inverse=True)
        means = distinct * (n - shortfall)
        lowest, width = _poisson_windows(means)
        if len(means) * width <= _MOST_CELLS:
            poisson = _poisson_tables(means, lowest, width)
            return _packed_table(weights), poisson, lowest[kinds], kinds.astype(np.uint64)
    if n > _DRAWS_PER_BINOMIAL * rows:
        return None
    nothing = np.empty(0, np.uint64)
    return _packed_table(weights), nothing.reshape(0, 1), np.empty(0, np.int64), nothing


def _poisson_windows(means: Array) -> tuple[Rows, int]:
    """Return where each law's window starts, and a power of 2 that is wide enough for all.

    By Bernstein's inequality each tail left out has mass below exp(-46), and the two together
    below 2**-64, the resolution of a random word.
    """
    lowest = np.maximum(0, means - np.sqrt(92 * means)).astype(np.int64)
    highest = means + 46 / 3 + np.sqrt((46 / 3) ** 2 + 92 * means)
    return lowest, 1 << math.ceil((highest - lowest).max()).bit_length()


@compiled()
def _poisson_tables(means: Array, lowest: Rows, width: int) -> Words:
    """Return for each mean the packed table of a Poisson count minus the start of its window."""
    tables, masses = np.empty((len(means), width), np.uint64), np.empty(width)
    for i in range(len(means)):
        masses[0] = total = 1.0
        for j in range(1, width):
            masses[j] = masses[j - 1] * means[i] / (lowest[i] + j)
            total += masses[j]
        for j in range(width):
            masses[j] /= total
        for j, word in enumerate(_packed_table(masses)):
            tables[i, j] = word
    return tables


@compiled()
def _alias_table(weights: Array) -> tuple[Array, Words]:
    """Build Walker's table: slot k gives row k with probability keep[k], and else alias[k]."""
    size = len(weights)
    keep, alias = np.empty(size), np.empty(size, np.uint64)
    short, waiting = np.empty(size, np.uint64), 0  # a stack of the slots that need an alias
    for k in range(size):
        keep[k], alias[k] = weights[k] * size, k
        if keep[k] < 1:
            short[waiting] = k
            waiting += 1
    for donor in range(size):
        if keep[donor] < 1:
            continue
        while waiting and keep[donor] >= 1:
            waiting -= 1
            alias[short[waiting]] = donor
            keep[donor] -= 1 - keep[short[waiting]]
        if keep[donor] < 1:
            short[waiting] = donor
            waiting += 1
    return keep, alias  # a slot that rounding leaves short is its own alias


@compiled()
def _packed_table(weights: Array) -> Words:
    """Return an alias table of 2**b words, each with `alias` in its low b bits and `keep` above."""
    size = 2
    while size < len(weights):
        size *= 2
    padded, table = np.zeros(size), np.empty(size, np.uint64)
    for k in range(len(weights)):
        padded[k] = weights[k]
    keep, alias = _alias_table(padded)
    for k in range(size):
        steps = keep[k] * (2.0**64 / size) if keep[k] < 1 else 0.0  # a full slot is its own alias
        table[k] = _U(steps) * _U(size) | alias[k]
    return table


@njit(inline="always")
def _pick(word: Any, entry: Any, mask: Any) -> Any:
    """Choose between the slot that the word's low bits name and its alias, by the other bits."""
    return (word if (word | mask) < entry else entry) & mask


@njit(inline="always")
def _sfc64(state: Any) -> Any:
    """Return a random word and the next state of the generator that NumPy calls SFC64.

    The attack has its own copy, because Numba's cache does not notice a change in another file.
    """
    a, b, c, count = state
    word = a + b + count
    rotated = c << _U(24) | c >> _U(40)
    return word, (b ^ (b >> _U(11)), c + (c << _U(3)), rotated + word, count + _U(1))


@compiled()
def _fill(
    seed: Words, n: int, single: Words, poisson: Words, lowest: Rows, kinds: Words, out: Array
) -> None:
    """Draw a sample into each row of `out`, which is 0. With no `kinds`, all draws are single."""
    state = (seed[0], seed[1], seed[2], seed[3])
    single_mask, poisson_mask = _U(len(single) - 1), _U(poisson.shape[1] - 1)
    for t in range(len(out)):
        counts, total = out[t], n + 1
        while total > n:
            total = 0
            for k in range(len(kinds)):
                word, state = _sfc64(state)
                entry = poisson[kinds[k], word & poisson_mask]
                count = lowest[k] + np.int64(_pick(word, entry, poisson_mask))
                counts[k] = count
                total += count
        for _ in range(n - total):
            word, state = _sfc64(state)
            counts[_pick(word, single[word & single_mask], single_mask)] += 1
