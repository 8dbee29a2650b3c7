"""The memorizing feature as docs/race.md defines it, in fractions, on points (label, bits)."""

import itertools
import math
from collections import Counter
from fractions import Fraction


def literal_loss(gamma, threshold, ramp, *, seen_offset=1, cap=None):
    """Return M(S, z). The last two arguments make wrong variants of it."""
    height = min(gamma * ramp, 1 - gamma if cap is None else cap)

    def weight(count):
        return min(height, max(0, gamma * (count - threshold)))

    def loss(sample, z):
        counts = [sum(bits[j] for _, bits in sample) for j, bit in enumerate(z[1]) if bit]
        if z in sample:
            return 1 - gamma - max((weight(c - seen_offset) for c in counts), default=0)
        return 1 - max((weight(c) for c in counts), default=0)

    return loss


def known_law(n, threshold, loss):
    """Return the gap's atoms on the samples with distinct labels in which one count is high.

    The features are interchangeable, so the first is taken to be the high one. The others' counts
    are enumerated for one neighbour, and the rest are left out of the point: a count of at most h
    has no weight, and the assertion holds the neighbour to that.
    """
    columns = list(itertools.product((0, 1), repeat=n))
    high = [column for column in columns if sum(column) > threshold]
    features, quiet = len(columns) // len(high), 1 - Fraction(len(high), len(columns))
    fresh = [("fresh", bits) for bits in itertools.product((0, 1), repeat=2)]
    law = Counter()
    for column in high:
        gaps = set()
        for count in range(threshold + 1):
            sample = [(i, (bit, int(i < count))) for i, bit in enumerate(column)]
            true = Fraction(sum(loss(sample, z) for z in fresh), len(fresh))
            gaps.add(true - Fraction(sum(loss(sample, z) for z in sample), n))
        assert len(gaps) == 1
        law[gaps.pop()] += features * quiet ** (features - 1) / len(columns)
    return law


def whole_law(n, features, loss):
    """Return the joint law of the gap and the counts, over every sample with distinct labels."""
    points = list(itertools.product((0, 1), repeat=features))
    law = Counter()
    for drawn in itertools.combinations_with_replacement(points, n):
        orders = math.factorial(n) // math.prod(map(math.factorial, Counter(drawn).values()))
        sample = list(enumerate(drawn))
        true = Fraction(sum(loss(sample, ("fresh", bits)) for bits in points), len(points))
        gap = true - Fraction(sum(loss(sample, z) for z in sample), n)
        counts = tuple(map(sum, zip(*drawn, strict=True)))
        law[gap, counts] += Fraction(orders, len(points) ** n)
    return law
