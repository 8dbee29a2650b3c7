"""The event of Lemma 1 in docs/race.md, by simulation: a Poisson process's area stays high.

With Gamma_j the points of a unit Poisson process, the event is that
Gamma_1 + ... + Gamma_k > x k**2 / 2 for every k. A trial can follow only finitely many k, so the
chance that it passes exceeds the event's, by at most `truncation_error`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from verification._arguments import between, whole
from verification._types import MOST_TRIALS, Seed

_MOST_STEPS = 10**7


def area_passes(x: float, steps: int, trials: int, rng: Seed) -> NDArray[np.bool_]:
    """Return, for each independent trial, whether the area passes at every k up to `steps`."""
    x, steps = between("x", x, 0, 1), whole("steps", steps, 1, _MOST_STEPS)
    trials, generator = whole("trials", trials, 1, MOST_TRIALS), np.random.default_rng(rng)
    point, area, passes = np.zeros(trials), np.zeros(trials), np.ones(trials, bool)
    for k in range(1, steps + 1):
        point += generator.standard_exponential(trials)
        area += point
        passes &= area > x * k * k / 2
    return passes


def truncation_error(x: float, steps: int) -> float:
    """Bound the chance that the area passes up to `steps` and fails later.

    A first failure at k needs Gamma_k <= x k. The martingale x**-k exp(-(1 / x - 1) Gamma_k) has
    mean 1, and is then at least (x exp(1 - x))**-k. By Ville's inequality the chance is at most
    (x exp(1 - x))**(steps + 1). The exponent here is `steps`, which leaves room for rounding.
    """
    x, steps = between("x", x, 0, 1), whole("steps", steps, 1, _MOST_STEPS)
    return (x * math.exp(1 - x)) ** steps


def steps_for(x: float, error: float) -> int:
    """Return a number of steps whose `truncation_error` is at most `error`; x is at most 0.99."""
    x, error = between("x", x, 0, 0.99), between("error", error, 1e-300, 1)
    if x == 0:
        return 1
    return 1 + math.floor(math.log(error) / (math.log(x) + 1 - x))
