"""Witnesses on a coin, in the exact form in which `refute` searches them and certifies them.

A witness is four piecewise linear functions of the number of heads in the sample. They give M at a
point that is unseen and heads, unseen and tails, seen and heads, and seen and tails. A function
returns None at a γ for which its witness does not exist.
"""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import TypeAlias

Knots: TypeAlias = list[tuple[int, Fraction]]

_ONE = Fraction(1)


def memorizer(n: int, gamma: Fraction) -> list[Knots]:
    return [[(0, value)] for value in (gamma, _ONE, Fraction(0), 1 - gamma)]


def signed(n: int, gamma: Fraction) -> list[Knots]:
    def step(base: Fraction, up: bool) -> Knots:
        before, after = (base, base + gamma) if up else (base + gamma, base)
        return [((n - 1) // 2, before), ((n + 1) // 2, after)]

    return [step(base, unseen) for unseen in (True, False) for base in (Fraction(0), 1 - gamma)]


def aligned(n: int, gamma: Fraction) -> list[Knots] | None:
    if 2 * gamma > 1:
        return None

    def seen(base: Fraction) -> Knots:
        bends = (Fraction(-2), Fraction(2))
        return _knots(n, bends, lambda s: base - gamma * _clip(Fraction(s, 2), -1, 1))

    return [[(0, gamma)], [(0, 1 - gamma)], seen(gamma), seen(1 - gamma)]


def clipped_linear(n: int, gamma: Fraction) -> list[Knots] | None:
    if gamma == 0:
        return None
    line = _knots(n, (-1 / gamma, 1 / gamma), lambda s: _clip((1 - gamma * s) / 2, 0, 1))
    return _mirrored(n, line, line)


def switching(n: int, gamma: Fraction) -> list[Knots] | None:
    if gamma == 0:
        return None

    def unseen(s: int) -> Fraction:
        return _clip((1 + gamma - gamma * s) / 2, gamma, 1)

    end = 1 / gamma - 1
    seen = _knots(n, (2 - end, 2 + end), lambda s: unseen(s - 2) - gamma)
    return _mirrored(n, _knots(n, (-end, end), unseen), seen)


def _knots(n: int, bends: Iterable[Fraction], of_sum: Callable[[int], Fraction]) -> Knots:
    """Tabulate a function of s = heads - tails, which is linear between `bends`."""
    near = {min(max(f((n + s) / 2), 0), n) for s in bends for f in (math.floor, math.ceil)}
    return [(heads, of_sum(2 * heads - n)) for heads in sorted(near)]


def _clip(value: Fraction, low: Fraction | int, high: Fraction | int) -> Fraction:
    return Fraction(min(max(value, low), high))


def _mirrored(n: int, unseen: Knots, seen: Knots) -> list[Knots]:
    """Treat tails as heads are treated."""
    flipped = ([(n - heads, value) for heads, value in reversed(k)] for k in (unseen, seen))
    return [unseen, next(flipped), seen, next(flipped)]
