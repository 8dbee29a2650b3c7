"""A conjecture's free constant C, in floats: the least value of it that a witness allows."""

import numpy as np

from verification._refute.candidates import Point, place
from verification._refute.formula import Conjecture
from verification._text import number
from verification._types import Array

LEAST_C, LARGEST_C = 1e-30, 1e30
# The values of C that are tried at every point. They are closest where constants usually are.
LADDER = (LEAST_C, 1e-12, 1e-6, 1e-3, 0.1, 0.5, 1.0, 2.0, 4.0, 10.0, 100.0, 1e4, 1e12, LARGEST_C)


def least_constants(
    conjecture: Conjecture, n: Array, gamma: Array, delta: Array, values: Array
) -> Array:
    """Return the least C at which the right side reaches each of `values`, by bisection.

    It is 0 where no C falls short, and infinite where no C is found that is enough.
    """
    first_defined = np.full(len(values), np.inf)
    for C in LADDER:
        unknown = np.isinf(first_defined)
        reached = conjecture.at(n[unknown], gamma[unknown], delta[unknown], C)
        first_defined[unknown] = np.where(np.isnan(reached), np.inf, C)

    def bisect(targets: Array) -> tuple[Array, Array]:
        low, high = np.full(len(targets), LEAST_C), np.full(len(targets), LARGEST_C)
        for _ in range(40):
            middle = np.sqrt(low * high)
            reached = conjecture.at(n, gamma, delta, middle)
            # A formula such as sqrt(log(C)) has no value at a small C, and exp(C) at a large one.
            go_up = np.where(np.isnan(reached), middle < first_defined, reached < targets)
            low, high = np.where(go_up, middle, low), np.where(go_up, high, middle)
        return low, high

    targets = values - conjecture.margin * np.abs(values)
    roughly = bisect(targets)[1] if conjecture.is_formula else 1.0
    targets -= conjecture.rounding(n, gamma, delta, roughly)
    low, high = bisect(targets)
    falls_short = conjecture.at(n, gamma, delta, low) < targets
    reaches = conjecture.at(n, gamma, delta, high) >= targets
    return np.where(falls_short, np.where(reaches, high, np.inf), 0.0)


def at_the_largest(conjecture: Conjecture, n: Array, gamma: Array, delta: Array) -> Array:
    """Return the right side at LARGEST_C, and refuse one that is seen to fall on the way there.

    It is infinite where only a smaller C gives it a value, and NaN where none does.
    """
    rungs = np.array([conjecture.at(n, gamma, delta, C) for C in LADDER])
    highest = np.fmax.accumulate(rungs, axis=0)
    noise = conjecture.margin * np.abs(highest) + conjecture.rounding(n, gamma, delta, 1.0)
    falls = np.argwhere(rungs < highest - noise)
    if len(falls):
        rung, i = falls[0]
        before = int(np.nanargmax(rungs[:rung, i]))
        here = place(Point(int(n[i]), gamma[i], delta[i]), conjecture.statistic.is_tail)
        raise ValueError(
            f"the formula must not fall as C rises, but at {here} it is lower for "
            f"C = {number(LADDER[rung])} than for C = {number(LADDER[before])}; "
            "put a number in place of C"
        )
    return np.where(np.isnan(rungs[-1]) & ~np.isnan(highest[-1]), np.inf, rungs[-1])
