"""The gaps of ERM and descent on the marks problem, which are the same on every sample.

Both are derived in docs/derivations.md.
"""

import math

import numpy as np

from estimators._learners.descent import GradientDescent
from estimators._learners.erm import RegularizedERM

_ROUNDING = 1e-15  # so that step = radius / sqrt(steps) is not refused


def marks_gap(learner: RegularizedERM | GradientDescent) -> float:
    if isinstance(learner, RegularizedERM):
        return 0.0
    norm = learner.step * math.sqrt(learner.steps)
    if norm > learner._ball * (1 + _ROUNDING):
        raise ValueError(
            "on the marks problem step * sqrt(steps) must be at most the radius, so that no step "
            f"is projected; got {norm!r} and a radius of {learner._ball!r}"
        )
    return learner.step * _mean_root(learner.steps)


def _mean_root(coins: int) -> float:
    """Return E sqrt(Binomial(coins, 1/2)). By Hoeffding's inequality it omits a mass of 1e-55."""
    reach = math.ceil(8 * math.sqrt(coins))
    heads = np.arange(max(0, coins // 2 - reach), min(coins, coins // 2 + reach + 1) + 1)
    masses = np.cumprod(np.append(1.0, (coins - heads[:-1]) / heads[1:]))
    return float(masses @ np.sqrt(heads) / masses.sum())
