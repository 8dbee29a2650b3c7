"""Overfitting a sample of n points of ceil(5 log2 n) bits, with guesses at those points."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from estimators import ExactLaw


def point_bits(n: int) -> int:
    """Return the least b with 2**b >= n**5."""
    return (n**5 - 1).bit_length()


def read_as_points(output: int, count: int, bits: int) -> list[int]:
    """Read a number's lowest digits, of so many bits each, as if nothing had been encrypted.

    >>> read_as_points(0xABC, 2, 4)
    [12, 11]
    """
    text = format(int(output), f"0{count * bits}b")
    ends = range(len(text), len(text) - count * bits, -bits)
    return [int(text[end - bits : end], 2) for end in ends]


def membership_overfit(points: Sequence[int], guesses: Collection[int]) -> Fraction:
    """Return the overfit of the query that is +1 on `guesses` and -1 elsewhere."""
    guessed = set(guesses)
    hits = Fraction(sum(point in guessed for point in points), len(points))
    return 2 * abs(hits - Fraction(len(guessed), 2 ** point_bits(len(points))))


def coin_overfit(points: Sequence[int], guesses: Collection[int]) -> Fraction:
    """Return the overfit of the query that is +1 on `guesses`, and the lowest bit's sign elsewhere.

    It gains from right guesses, and has the largest sampling error that a query can have.
    """
    raised = {guess for guess in guesses if not guess & 1}
    ones = Fraction(sum(point & 1 or point in raised for point in points), len(points))
    return 2 * abs(ones - Fraction(1, 2) - Fraction(len(raised), 2 ** point_bits(len(points))))


def collision_law(n: int, bits: int) -> ExactLaw:
    """Return the law of 1 if n uniform points of this many bits are not all distinct, else 0."""
    precision, distinct = 256, 1 << 256
    for i in range(n):
        distinct = distinct * max(0, 2**bits - i) >> bits  # rounded down, by under n in all
    chances = (distinct, max(0, (1 << precision) - distinct - n))
    return ExactLaw.from_atoms(
        [(Fraction(v), Fraction(c, 1 << precision)) for v, c in enumerate(chances)], 0, 1
    )
