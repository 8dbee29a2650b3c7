"""Points of ceil(5 log2 n) bits as Python integers, and their order as a number."""

import bisect
import math
from collections.abc import Sequence

from estimators._arguments import generator_of, whole
from estimators._types import Seed

MOST_POINTS = 10**5
_FEW = 32  # longer lists are halved, so that long integers are not copied once for each point


def point_bits(n: int) -> int:
    """Return ceil(5 log2 n), which is more than 64 from n = 7,132."""
    return (n**5 - 1).bit_length()


def random_points(n: float, rng: Seed = None) -> list[int]:
    """Draw a sample for the composition experiments: n uniform integers of ceil(5 log2 n) bits.

    With that many bits, the points are distinct except with probability at most 1 / (2 n**3).

    Parameters
    ----------
    n : int
        The number of points, from 2 to 100,000.
    rng : int, SeedSequence, Generator or None, optional
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.

    Returns
    -------
    list of int
        The points, as Python integers. They have more than 64 bits from n = 7,132.

    Examples
    --------
    >>> points = random_points(16, rng=0)
    >>> len(points), max(points) < 2**20
    (16, True)
    """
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
    if len(points) <= _FEW:
        return sum(point << i * bits for i, point in enumerate(points))
    half = len(points) // 2
    return join(points[:half], bits) | join(points[half:], bits) << half * bits


def split(number: int, count: int, bits: int) -> list[int]:
    """Undo `join`, ignoring any higher digits."""
    if count <= _FEW:
        mask = (1 << bits) - 1
        return [number >> shift & mask for shift in range(0, count * bits, bits)]
    half = count // 2
    low = number & (1 << half * bits) - 1
    return split(low, half, bits) + split(number >> half * bits, count - half, bits)


class Order:
    """Numbers the k! orders of k distinct points from 0 to k! - 1, as more points arrive.

    Digit i of `rank`, of weight i!, counts the earlier points that are smaller than point i.
    """

    def __init__(self) -> None:
        self.rank, self._factorial = 0, 1
        self._seen: list[int] = []

    def extend(self, points: Sequence[int]) -> int:
        """Add points, and return the rank of the order of all so far."""
        value, base = self._digits(points)
        self.rank += self._factorial * value
        self._factorial *= base
        return self.rank

    def _digits(self, points: Sequence[int]) -> tuple[int, int]:
        """Take in points; return the number that their digits make, and its bases' product."""
        if len(points) > _FEW:
            half = len(points) // 2
            (first, base), (second, rest) = self._digits(points[:half]), self._digits(points[half:])
            return first + base * second, base * rest
        value, base = 0, 1
        for point in points:
            digit = bisect.bisect_left(self._seen, point)
            self._seen.insert(digit, point)
            value, base = value + base * digit, base * len(self._seen)
        return value, base


def order_rank(points: Sequence[int]) -> int:
    return Order().extend(points)


def random_below(limit: int, rng: Seed) -> int:
    generator, bits = generator_of(rng), limit.bit_length()
    while True:
        number = int.from_bytes(generator.bytes(math.ceil(bits / 8))) % (1 << bits)
        if number < limit:
            return number
