"""Algorithm 2 compiled: 64 elements to a machine word, and 32 rounds to a pass over the scores.

Element e is bit e % 8 of byte e // 8 of a round's query, and its score is scores[e % 8, e // 8].
The generators live in this file because Numba's cache does not notice a change in another.
"""

from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from estimators._compile import compiled, compiled_part
from estimators._types import Array, Words

BLOCK = 8  # rounds that share a table of sums
_MERGED = 4 * BLOCK
_SHARED_DIGITS = 7  # after these, a word has half an undecided bit on average
_SHARED_BITS = 2  # and after this many of those are settled, one word in 70 has any
_U = np.uint64

_kernel = compiled(error_model="numpy")
_part = compiled_part(error_model="numpy")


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
def _settle(word: Any, rest: Any, ones: Any, open_bits: Any) -> Any:
    """Decide the lowest open bit, if any, with `word` as all the other digits of its uniform."""
    others = open_bits & (open_bits - _U(1))
    return ones | (open_bits ^ others if word < rest else _U(0)), others


@_kernel
def draw_bits(state: Words, p: float, out: Words, undecided: Words) -> None:
    """Fill `out` with independent bits that are 1 with probability p < 1, to all of p's digits.

    Each word has a generator of its own, a column of `state`. A bit is 1 if a uniform number is
    below p. A random word says which of 64 uniforms share p's next binary digit, and the few that
    share all the first digits then get a word each.
    """
    expansion = _U(p * 2.0**64)
    rest = expansion << _U(_SHARED_DIGITS)
    first, second, third, counts = state[0], state[1], state[2], state[3]
    for w in range(len(out)):  # no branches, so this runs in vector registers
        a, b, c, count = first[w], second[w], third[w], counts[w]
        ones, open_bits = _U(0), ~_U(0)
        for place in range(_SHARED_DIGITS):
            word, a, b, c, count = _sfc64(a, b, c, count)
            digit = _U(0) - (expansion >> _U(63 - place) & _U(1))
            ones |= open_bits & ~word & digit
            open_bits &= word
        for _ in range(_SHARED_BITS):
            word, a, b, c, count = _sfc64(a, b, c, count)
            ones, open_bits = _settle(word, rest, ones, open_bits)
        first[w], second[w], third[w], counts[w] = a, b, c, count
        out[w], undecided[w] = ones, open_bits
    for w in range(len(out)):
        while undecided[w]:
            word, first[w], second[w], third[w], counts[w] = _sfc64(
                first[w], second[w], third[w], counts[w]
            )
            out[w], undecided[w] = _settle(word, rest, out[w], undecided[w])


@_kernel
def play_rounds(
    state: Words,
    biases: Array,
    noise: Array,
    layers: Words,
    free: Words,
    scores: Array,
    frozen: Array,
    settings: tuple[int, int, float, float, float, bool],
    masks: Words,
    probe_shares: Array,
) -> tuple[float, float, float]:
    """Play one round for each bias; return the largest error and overfit, and the last answer.

    Row c of `layers` marks the elements that are in the sample more than c times, and `free` marks
    the unaccused. An accused element's score moves to `frozen`, and its entry in `scores` is junk.
    The answer is noise plus the domain average if that is within `band` of the sample mean, and
    else plus that mean.

    Under pseudorandom masks, row r of `masks` holds each element's mask bit for round r, and
    `probe_shares[r]` is the share of 1s in that bit among the probes. Otherwise both are empty.
    """
    n, size, cap, limit, band, masked = settings
    queries, spare = np.zeros((_MERGED, len(free)), np.uint64), np.empty_like(free)
    steps, sums = np.zeros(_MERGED), np.empty((_MERGED // BLOCK, 2**BLOCK))
    max_error = max_overfit = answer = shift = 0.0
    pending, headroom = 0, _accuse(limit, free, scores, frozen)

    for r, p in enumerate(biases):
        query = queries[pending]
        draw_bits(state, p, query, spare)
        in_domain = in_sample = 0
        for w in range(len(free)):
            query[w] &= free[w]
            in_domain += _popcount(query[w])  # type: ignore[call-arg]
        for c in range(len(layers)):
            for w in range(layers.shape[1]):
                in_sample += _popcount(query[w] & layers[c, w])  # type: ignore[call-arg]
        truth, mean = in_domain / size, in_sample / n
        if len(masks):
            padded = 0
            for w in range(len(free)):
                padded += _popcount(query[w] ^ masks[r, w])  # type: ignore[call-arg]
            average = 0.5 + (padded / size - 0.5) * (1 - 2 * probe_shares[r])
        else:
            average = 0.5 if masked else truth
        answer = (average if abs(average - mean) <= band else mean) + noise[r]
        max_error = max(max_error, abs(answer - truth))
        max_overfit = max(max_overfit, abs(mean - truth))
        steps[pending] = step = min(max(answer - p, -cap), cap)
        shift -= step * p
        headroom -= abs(step)
        pending += 1
        # Updates can wait for as long as none of them can have led to an accusation.
        if headroom <= 0 or pending == _MERGED or r == len(biases) - 1:
            steps[pending:] = 0.0
            _update(queries, steps, shift, pending, sums, scores)
            pending, shift = 0, 0.0
            if headroom <= 0:
                headroom = _accuse(limit, free, scores, frozen)
    return max_error, max_overfit, answer


@_part
def _accuse(limit: float, free: Words, scores: Array, frozen: Array) -> float:
    """Accuse the elements whose scores pass `limit`, and return how far the rest are from it."""
    marks, largest = free.view(np.uint8), 0.0
    for bit in range(8):
        for j in range(len(marks)):
            score = abs(scores[bit, j])
            if score > largest:
                if not marks[j] >> bit & 1:
                    scores[bit, j] = 0.0  # junk, which would keep taking this rare branch
                elif score > limit:
                    frozen[bit, j] = scores[bit, j]
                    marks[j] ^= 1 << bit
                else:
                    largest = score
    return limit - largest


@_part
def _update(
    queries: Words, steps: Array, shift: float, rounds: int, sums: Array, scores: Array
) -> None:
    """Add to each score `shift` and the steps of the queries that hold its element.

    The steps after the first `rounds` are 0. An element's bits in a block of eight rounds are
    looked up in that block's table of sums.
    """
    for block in range(1 if rounds <= BLOCK else len(sums)):
        rows = slice(block * BLOCK, (block + 1) * BLOCK)
        _tabulate(steps[rows], 0.0 if block else shift, sums[block])
        _transpose(queries[rows])
    bits = queries.view(np.uint8)
    for bit in range(8):
        row = scores[bit]
        a, b, c, d = bits[bit], bits[BLOCK + bit], bits[2 * BLOCK + bit], bits[3 * BLOCK + bit]
        if rounds <= BLOCK:
            for j in range(len(row)):
                row[j] += sums[0, a[j]]
        else:
            for j in range(len(row)):
                row[j] += (sums[0, a[j]] + sums[1, b[j]]) + (sums[2, c[j]] + sums[3, d[j]])


@_part
def _tabulate(steps: Array, shift: float, sums: Array) -> None:
    sums[0] = shift
    for r, step in enumerate(steps):
        low, high = sums[: 1 << r], sums[1 << r : 2 << r]
        for i in range(len(low)):
            high[i] = low[i] + step


@_part
def _transpose(queries: Words) -> None:
    """Transpose every 8 x 8 block of bits, so that a byte holds one element's eight rounds."""
    for stride, mask in ((1, 0x5555555555555555), (2, 0x3333333333333333), (4, 0x0F0F0F0F0F0F0F0F)):
        for r in range(BLOCK):
            if not r & stride:
                upper, lower = queries[r], queries[r + stride]
                for w in range(len(upper)):
                    swap = ((upper[w] >> _U(stride)) ^ lower[w]) & _U(mask)
                    lower[w] ^= swap
                    upper[w] ^= swap << _U(stride)
