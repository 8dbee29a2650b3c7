"""Points of ceil(5 log2 n) bits as Python integers, their order as a number, and their queries."""

import bisect
import math
from collections.abc import Collection, Sequence
from fractions import Fraction

from estimators._arguments import generator_of, whole
from estimators._laws import ExactLaw, law_of
from estimators._types import Seed

MOST_POINTS = 10**5


def point_bits(n: int) -> int:
    """Return ceil(5 log2 n), which is more than 64 from n = 7,132."""
    return (n**5 - 1).bit_length()


def random_points(n: float, rng: Seed = None) -> list[int]:
    """Draw n points uniformly from the integers of ceil(5 log2 n) bits."""
    n = whole("n", n, 2, MOST_POINTS)
    bits = point_bits(n)
    width, mask = math.ceil(bits / 8), 2**bits - 1
    data = generator_of(rng).bytes(n * width)
    return [int.from_bytes(data[i : i + width]) & mask for i in range(0, len(data), width)]


def checked_points(points: Sequence[int], n: int, bits: int) -> list[int]:
    if len(points) != n:
        raise ValueError(f"points must hold {n:,} points, got {len(points):,}")
    try:
        exact = [point.__index__() for point in points]
    except AttributeError:
        raise ValueError("points must be integers; a float cannot hold one exactly") from None
    if min(exact) < 0 or max(exact) >> bits:
        worst = min(exact) if min(exact) < 0 else max(exact)
        raise ValueError(f"points must be from 0 to 2**{bits} - 1, got {worst:#x}")
    return exact


def join(points: Sequence[int], bits: int) -> int:
    """Read points as the digits of one integer, the first of them the lowest."""
    if len(points) <= 1:
        return sum(points)
    half = len(points) // 2
    return join(points[:half], bits) | join(points[half:], bits) << half * bits


def split(number: int, count: int, bits: int) -> list[int]:
    """Undo `join`, ignoring any higher digits."""
    if count <= 1:
        return [number & 2**bits - 1] * count
    half = count // 2
    low = number & (1 << half * bits) - 1
    return split(low, half, bits) + split(number >> half * bits, count - half, bits)


def order_rank(points: Sequence[int]) -> int:
    """Number the k! orders of k distinct points from 0 to k! - 1.

    Digit i, of weight i!, counts the earlier points that are smaller than point i.
    """
    seen: list[int] = []
    digits = []
    for point in points:
        digits.append(bisect.bisect_left(seen, point))
        seen.insert(digits[-1], point)

    def value(low: int, high: int) -> tuple[int, int]:
        """Return the number that digits low to high - 1 make, and the product of their bases."""
        if high - low <= 32:
            total = 0
            for i in reversed(range(low, high)):
                total = total * (i + 1) + digits[i]
            return total, math.perm(high, high - low)
        middle = (low + high) // 2
        (first, base), (second, rest) = value(low, middle), value(middle, high)
        return first + base * second, base * rest

    return value(0, len(digits))[0]


def random_below(limit: int, rng: Seed) -> int:
    generator, bits = generator_of(rng), limit.bit_length()
    while (number := int.from_bytes(generator.bytes(math.ceil(bits / 8))) % (1 << bits)) >= limit:
        pass
    return number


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
    return law_of([(Fraction(v), Fraction(c, 1 << precision)) for v, c in enumerate(chances)], 0, 1)
