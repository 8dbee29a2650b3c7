"""The mask bits of `PseudorandomMasked`, compiled: SHAKE-128 of many seeds side by side.

These are the bits that `hashlib.shake_128` gives. It takes one seed to a call, and those calls
would be nearly all of a compiled game's time. Here one vector instruction serves several seeds.

SHAKE-128 (FIPS 202) writes its message into a state of 5 x 5 words, applies the 24 rounds of the
Keccak permutation, and reads its output from the state. A seed with its counter and one block of
output are both short enough that a single permutation does it.
"""

import math
from typing import Any

import numpy as np

from estimators._compile import compiled, compiled_part
from estimators._games.masks import BLOCK_BYTES, PROBES, SEED_BYTES
from estimators._types import Array, Words

BLOCK_ROUNDS = 8 * BLOCK_BYTES  # the rounds of the game that one value of the counter serves

_SIDE = 64  # seeds that are hashed side by side, so that a round's bits of them fill one word
_OUTPUT_WORDS = BLOCK_BYTES // 8
_U = np.uint64
_I = np.int64  # for a plain integer literal, Numba would compile the function it calls again

_inlined = compiled_part(forceinline=True)


def _rotations() -> Words:
    """Return how far a round of Keccak rotates the word (x, y), at the index x + 5 y."""
    rotations, x, y = [0] * 25, 1, 0
    for step in range(1, 25):
        rotations[x + 5 * y] = step * (step + 1) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return np.array(rotations, np.uint64)


def _round_constants() -> Words:
    """Return Keccak's constant for each round. A shift register gives seven bits of each."""
    constants, register = [0] * 24, 1
    for round in range(24):
        for place in range(7):
            constants[round] |= (register & 1) << (2**place - 1)
            register = register << 1 ^ (0x171 if register & 0x80 else 0)
    return np.array(constants, np.uint64)


_ROTATIONS = _rotations()
_ROUND_CONSTANTS = _round_constants()


class PackedStreams:
    """The masks of `size` elements, packed like the kernel's queries.

    `seeds` holds the elements' seeds and then those of the probes, as `draw_seeds` gives them.
    """

    def __init__(self, seeds: bytes, size: int) -> None:
        self.words, self.spare_bits = math.ceil(size / 64), -size % 64
        # Seeds of zeros fill the elements' last word, so that the probes start a word.
        split = SEED_BYTES * size
        filled = seeds[:split] + bytes(SEED_BYTES * self.spare_bits) + seeds[split:]
        self.seeds = np.frombuffer(filled, "<u8").reshape(-1, 2)

    def block(self, index: int) -> tuple[Words, Array]:
        """Return, for each round of a block, the elements' bits and the probes' share of 1s."""
        counter = _U(int.from_bytes(index.to_bytes(8), "little"))
        bits = np.empty((BLOCK_ROUNDS, len(self.seeds) // _SIDE), np.uint64)
        _shake(self.seeds, counter, bits)
        masks, probes = bits[:, : self.words].copy(), bits[:, self.words :]
        masks[:, -1] &= ~_U(0) >> _U(self.spare_bits)
        return masks, np.bitwise_count(probes).sum(axis=1) / PROBES


@compiled()
def _shake(seeds: Words, counter: np.uint64, bits: Words) -> None:
    """Set bit i of `bits[r, w]` to bit r of SHAKE-128 of the seed 64 w + i and the counter."""
    state, other = np.empty((25, _SIDE), np.uint64), np.empty((25, _SIDE), np.uint64)
    for w in range(bits.shape[1]):
        state[:] = 0
        for i in range(_SIDE):
            state[0, i], state[1, i] = seeds[_SIDE * w + i, 0], seeds[_SIDE * w + i, 1]
            state[2, i] = counter
            state[3, i], state[20, i] = 0x1F, _U(1) << _U(63)  # the two ends of SHAKE's padding
        for round in range(0, 24, 2):
            _keccak_round(state.reshape(-1), _ROUND_CONSTANTS[round], other.reshape(-1))
            _keccak_round(other.reshape(-1), _ROUND_CONSTANTS[round + 1], state.reshape(-1))
        for word in range(_OUTPUT_WORDS):
            _transpose(state[word])
            for r in range(64):
                bits[64 * word + r, w] = state[word, r]


@compiled_part()
def _keccak_round(old: Words, constant: np.uint64, new: Words) -> None:
    """Apply one round to 64 states. The word (x, y) of state i is at 64 (x + 5 y) + i."""
    for i in range(_SIDE):  # every offset is a constant, so this runs in vector registers
        p0, p1, p2 = _parity(old, i), _parity(old, i + _SIDE), _parity(old, i + 2 * _SIDE)
        p3, p4 = _parity(old, i + 3 * _SIDE), _parity(old, i + 4 * _SIDE)
        mixes = (
            p4 ^ _rotated(p1, _U(1)),
            p0 ^ _rotated(p2, _U(1)),
            p1 ^ _rotated(p3, _U(1)),
            p2 ^ _rotated(p4, _U(1)),
            p3 ^ _rotated(p0, _U(1)),
        )
        _write_row(old, mixes, _I(0), i, constant, new)
        _write_row(old, mixes, _I(1), i, _U(0), new)
        _write_row(old, mixes, _I(2), i, _U(0), new)
        _write_row(old, mixes, _I(3), i, _U(0), new)
        _write_row(old, mixes, _I(4), i, _U(0), new)


@_inlined
def _rotated(word: Any, places: Any) -> Any:
    return word << places | word >> (_U(64) - places & _U(63))


@_inlined
def _parity(state: Any, top: Any) -> Any:
    """Return the exclusive or of the five words in the column that starts at `top`."""
    parity = _U(0)
    for y in range(5):
        parity ^= state[top + 5 * _SIDE * y]
    return parity


@_inlined
def _moved(old: Any, mixes: Any, place: Any, i: Any) -> Any:
    """Return the word that the steps theta, rho and pi bring to `place`, which is x + 5 y."""
    x, y = place % 5, place // 5
    column = (x + 3 * y) % 5
    source = column + 5 * x
    return _rotated(old[_SIDE * source + i] ^ mixes[column], _ROTATIONS[source])


@_inlined
def _write_row(old: Any, mixes: Any, y: Any, i: Any, constant: Any, new: Any) -> None:
    """Write row y of the new state, by the steps chi and iota."""
    a, b = _moved(old, mixes, 5 * y, i), _moved(old, mixes, 5 * y + 1, i)
    c, d = _moved(old, mixes, 5 * y + 2, i), _moved(old, mixes, 5 * y + 3, i)
    e, first = _moved(old, mixes, 5 * y + 4, i), _SIDE * 5 * y + i
    new[first] = a ^ (~b & c) ^ constant
    new[first + _SIDE] = b ^ (~c & d)
    new[first + 2 * _SIDE] = c ^ (~d & e)
    new[first + 3 * _SIDE] = d ^ (~e & a)
    new[first + 4 * _SIDE] = e ^ (~a & b)


@compiled_part()
def _transpose(words: Words) -> None:
    """Transpose 64 x 64 bits in place, by swapping ever smaller off-diagonal blocks."""
    _swap_blocks(words, _I(32), _U(0x00000000FFFFFFFF))
    _swap_blocks(words, _I(16), _U(0x0000FFFF0000FFFF))
    _swap_blocks(words, _I(8), _U(0x00FF00FF00FF00FF))
    _swap_blocks(words, _I(4), _U(0x0F0F0F0F0F0F0F0F))
    _swap_blocks(words, _I(2), _U(0x3333333333333333))
    _swap_blocks(words, _I(1), _U(0x5555555555555555))


@_inlined
def _swap_blocks(words: Any, stride: Any, mask: Any) -> None:
    for block in range(32 // stride):
        for offset in range(stride):
            upper = 2 * stride * block + offset
            swap = ((words[upper] >> _U(stride)) ^ words[upper + stride]) & mask
            words[upper + stride] ^= swap
            words[upper] ^= swap << _U(stride)
