"""The maximum of independent draws, and the exponential mechanism."""

import itertools
from collections.abc import Mapping, Sequence
from fractions import Fraction


def chance_of_twice_the_maximum(law: Mapping[int, Fraction], m: int) -> Fraction:
    """Return P(v >= 2 E max{0, v_1, ..., v_m}), for a law given as value -> chance (Lemma 3.1)."""
    expected, below = Fraction(0), Fraction(0)
    for value in sorted(law):
        expected += max(value, 0) * ((below + law[value]) ** m - below**m)
        below += law[value]
    return sum((chance for value, chance in law.items() if value >= 2 * expected), Fraction(0))


def softmax_shortfall(scores: Mapping[int, int], base: Fraction) -> Fraction:
    """Return the top score less the mean of one drawn with weight base**score.

    `scores` maps each score to the number of options that have it.
    """
    weights = {score: count * base**score for score, count in scores.items()}
    return max(scores) - sum(s * w for s, w in weights.items()) / Fraction(sum(weights.values()))


def worst_likelihood_ratio(m: int, levels: int, base: Fraction) -> Fraction:
    """Return the most that an option's chance is multiplied when each score moves by at most 1.

    The m options have scores from 0 to levels - 1, and weights base**score (Theorem 3.2).
    """

    def first(scores: Sequence[int]) -> Fraction:  # by symmetry, one option is enough
        return base ** scores[0] / sum(base**score for score in scores)

    chances = {scores: first(scores) for scores in itertools.product(range(levels), repeat=m)}
    return max(
        chances[one] / chances[other]
        for one, other in itertools.product(chances, repeat=2)
        if all(abs(a - b) <= 1 for a, b in zip(one, other, strict=True))
    )
