"""The losses that scikit-learn's linear models minimise, for |x| <= 1, |y| <= 1 and |w| <= r."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from verification._types import Array


@dataclass(frozen=True, kw_only=True)
class Objective:
    at_zero: float  # the largest loss of w = 0
    lipschitz: Callable[[float], float]  # given r
    width: Callable[[float], float]  # of the loss's range, given r
    slope: Callable[[Array, Array], Array] | None  # in the prediction, given it and y; None: a kink


OBJECTIVES = {
    "log": Objective(
        at_zero=math.log(2),
        lipschitz=lambda r: float(expit(r)),
        width=lambda r: r,
        slope=lambda p, y: -y * expit(-y * p),
    ),
    "squared": Objective(  # half the squared error
        at_zero=0.5,
        lipschitz=lambda r: 1 + r,
        width=lambda r: (1 + r) ** 2 / 2,
        slope=lambda p, y: p - y,
    ),
    "hinge": Objective(
        at_zero=1.0, lipschitz=lambda r: 1.0, width=lambda r: r + min(1.0, r), slope=None
    ),
    "squared_hinge": Objective(
        at_zero=1.0,
        lipschitz=lambda r: 2 * (1 + r),
        width=lambda r: (1 + r) ** 2 - max(0.0, 1 - r) ** 2,
        slope=lambda p, y: -2 * y * np.maximum(0.0, 1 - y * p),
    ),
}
