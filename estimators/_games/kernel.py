"""Algorithm 2 compiled: 64 elements to a machine word, and eight rounds to a pass over the scores.

Element e is bit e % 8 of byte e // 8 of a round's query, and its score is scores[e % 8, e // 8].
The generators live in this file because Numba's cache does not notice a change in another.
"""

from typing import Any, TypeAlias

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from estimators._types import Array

Words: TypeAlias = NDArray[np.uint64]

BLOCK = 8
_SHARED_DIGITS = 10  # after these, about one word in 16 has an undecided bit
_U = np.uint64

_kernel = njit(cache=True, nogil=True, error_model="numpy")


@intrinsic
def _popcount(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.uint64), generate


@njit(inline="always")
def _sfc64(a: Any, b: Any, c: Any, count: Any) -> Any:
    """Return a random word and the next state of the generator that NumPy calls SFC64."""
    word = a + b + count
    return (
        word,
        b ^ (b >> _U(11)),
        c + (c << _U(3)),
        (c << _U(24) | c >> _U(40)) + word,
        count + _U(1),
    )


@njit(inline="always")
def _compare(word: Any, digits: Any, ones: Any, open_bits: Any) -> Any:
    """Compare one more binary digit of 64 uniforms, the bits of `word`, with the top one of p."""
    digit = _U(0) - (digits >> _U(63))
    return digits << _U(1), ones | (open_bits & digit & ~word), open_bits & ~(word ^ digit)


@_kernel
def draw_bits(state: Words, p: float, out: Words, undecided: Words) -> None:
    """Fill `out` with independent bits that are 1 with probability p < 1, to all of p's digits.

    Each word has a generator of its own, a column of `state`. A bit is 1 if a uniform number is
    below p, and the uniform's digits are drawn only until they differ from p's.
    """
    expansion = _U(p * 2.0**64)
    first, second, third, counts = state[0], state[1], state[2], state[3]
    for w in range(len(out)):  # no branches, so this runs in vector registers
        a, b, c, count = first[w], second[w], third[w], counts[w]
        digits, ones, open_bits = expansion, _U(0), ~_U(0)
        for _ in range(_SHARED_DIGITS):
            word, a, b, c, count = _sfc64(a, b, c, count)
            digits, ones, open_bits = _compare(word, digits, ones, open_bits)
        first[w], second[w], third[w], counts[w] = a, b, c, count
        out[w], undecided[w] = ones, open_bits
    for w in range(len(out)):
        if undecided[w]:
            a, b, c, count = first[w], second[w], third[w], counts[w]
            digits, ones, open_bits = expansion << _U(_SHARED_DIGITS), out[w], undecided[w]
            while open_bits:
                word, a, b, c, count = _sfc64(a, b, c, count)
                digits, ones, open_bits = _compare(word, digits, ones, open_bits)
            first[w], second[w], third[w], counts[w] = a, b, c, count
            out[w] = ones


@_kernel
def play_rounds(
    state: Words,
    biases: Array,
    noise: Array,
    layers: Words,
    free: Words,
    scores: Array,
    frozen: Array,
    settings: tuple[int, int, float, float, bool],
) -> tuple[float, float, float]:
    """Play one round for each bias; return the largest error and overfit, and the last answer.

    Row c of `layers` marks the elements that are in the sample more than c times, and `free` marks
    the unaccused. An accused element's score moves to `frozen`, and its entry in `scores` is junk.
    """
    n, size, cap, limit, over_domain = settings
    queries, spare = np.zeros((BLOCK, len(free)), np.uint64), np.empty_like(free)
    steps, sums = np.zeros(BLOCK), np.empty(2**BLOCK)
    max_error = max_overfit = answer = headroom = 0.0

    for start in range(0, len(biases), BLOCK):
        rounds = min(BLOCK, len(biases) - start)
        if headroom <= BLOCK * cap:
            headroom = limit - _largest_free_score(scores, free)
        # Eight updates can be merged only if none of them can lead to an accusation.
        merged = rounds == BLOCK and headroom > BLOCK * cap
        for r in range(rounds):
            p, query = biases[start + r], queries[r]
            draw_bits(state, p, query, spare)
            in_domain = in_sample = 0
            for w in range(len(free)):
                query[w] &= free[w]
                in_domain += _popcount(query[w])  # type: ignore[call-arg]
            for c in range(len(layers)):
                for w in range(layers.shape[1]):
                    in_sample += _popcount(query[w] & layers[c, w])  # type: ignore[call-arg]
            truth, mean = in_domain / size, in_sample / n
            answer = (truth if over_domain else mean) + noise[start + r]
            max_error = max(max_error, abs(answer - truth))
            max_overfit = max(max_overfit, abs(mean - truth))
            steps[r] = min(max(answer - p, -cap), cap)
            headroom -= abs(steps[r])
            if not merged:
                _update_and_accuse(query, steps[r], p, limit, free, scores, frozen)
        if merged:
            _update_block(queries, steps, biases[start : start + BLOCK], sums, scores)
    return max_error, max_overfit, answer


@_kernel
def _largest_free_score(scores: Array, free: Words) -> float:
    marks, largest = free.view(np.uint8), 0.0
    for bit in range(8):
        for j in range(len(marks)):
            if marks[j] >> bit & 1:
                largest = max(largest, abs(scores[bit, j]))
    return largest


@_kernel
def _update_and_accuse(
    query: Words, step: float, p: float, limit: float, free: Words, scores: Array, frozen: Array
) -> None:
    values, marks = query.view(np.uint8), free.view(np.uint8)
    for bit in range(8):
        for j in range(len(marks)):
            scores[bit, j] += step * ((values[j] >> bit & 1) - p)
            if abs(scores[bit, j]) > limit and marks[j] >> bit & 1:
                frozen[bit, j] = scores[bit, j]
                marks[j] ^= 1 << bit


@_kernel
def _update_block(queries: Words, steps: Array, biases: Array, sums: Array, scores: Array) -> None:
    """Add eight rounds at once, by looking up each element's eight bits in a table of sums."""
    sums[0] = 0.0
    for r in range(BLOCK):
        sums[0] -= steps[r] * biases[r]
    for r in range(BLOCK):
        low, high = sums[: 1 << r], sums[1 << r : 2 << r]
        for i in range(len(low)):
            high[i] = low[i] + steps[r]

    # Transpose every 8 x 8 block of bits, so that a byte holds one element's eight rounds.
    for stride, mask in ((1, 0x5555555555555555), (2, 0x3333333333333333), (4, 0x0F0F0F0F0F0F0F0F)):
        for r in range(BLOCK):
            if not r & stride:
                upper, lower = queries[r], queries[r + stride]
                for w in range(len(upper)):
                    swap = ((upper[w] >> _U(stride)) ^ lower[w]) & _U(mask)
                    lower[w] ^= swap
                    upper[w] ^= swap << _U(stride)

    for bit in range(8):
        patterns, row = queries[bit].view(np.uint8), scores[bit]
        for j in range(len(row)):
            row[j] += sums[patterns[j]]
