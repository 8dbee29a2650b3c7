"""Binomial probabilities as integer weights, with P(c) >= weights[c] / total."""

from collections.abc import Callable
from fractions import Fraction

_START = 1 << 530  # the weight of the likeliest count
_STOP = 1 << 100  # 4e-130 of that, yet far above the rounding error of one unit a step


def _descend(ratio: Callable[[int], tuple[int, int]]) -> tuple[list[int], int]:
    """Bound the terms t[0] = _START, t[i + 1] = t[i] * a / b, where (a, b) = ratio(i).

    The ratios must start at 1 or less and fall to 0. Returns lower bounds on the first terms,
    and an upper bound on the sum of all of them.
    """
    low = high = total = _START
    terms = [low]
    while True:
        a, b = ratio(len(terms) - 1)
        if a == 0 or low < _STOP:
            # No later ratio exceeds a / b < 1, so a geometric series bounds the remainder.
            return terms, total + high * a // (b - a) + 1
        low = low * a // b
        high = high * a // b + 1
        terms.append(low)
        total += high


def binomial(n: int, bias: Fraction) -> tuple[dict[int, int], int]:
    """Weights for consecutive counts of Binomial(n, bias), in order; exact if n is small."""
    heads, tails = bias.numerator, bias.denominator - bias.numerator
    if n <= 2000 and n * bias.denominator.bit_length() <= 2**18:
        weights = {0: tails**n}
        for c in range(n):
            weights[c + 1] = weights[c] * ((n - c) * heads) // ((c + 1) * tails)
        return weights, bias.denominator**n
    mode = (n + 1) * heads // bias.denominator
    above, upper = _descend(lambda i: ((n - mode - i) * heads, (mode + i + 1) * tails))
    below, lower = _descend(lambda i: ((mode - i) * tails, (n - mode + i + 1) * heads))
    window = below[:0:-1] + above
    return dict(enumerate(window, mode - len(below) + 1)), lower + upper - _START


def fair_binomial_above(n: int, h: int) -> tuple[dict[int, int], int]:
    """Weights for Binomial(n, 1/2), given that it exceeds h, where n/2 <= h < n."""
    terms, total = _descend(lambda i: (n - h - 1 - i, h + 2 + i))
    return dict(enumerate(terms, h + 1)), total
