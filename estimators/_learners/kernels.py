"""Compiled inner loops of the losses. Each overwrites a batch of predictions in place."""

import math
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from estimators._types import Array

_TAYLOR = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
_ATANH = tuple(2 / k for k in range(33, 0, -2))
_LN2_HIGH = float(np.float32(math.log(2)))  # few bits, so its product with an exponent is exact
_LN2_LOW = -1.904654299957768e-09  # ln 2 - _LN2_HIGH

# Only fused multiply-adds: the other fast-math licences would undo the split of ln 2.
_kernel = njit(cache=True, nogil=True, fastmath={"contract"}, error_model="numpy")


@intrinsic
def _float_from_bits(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(types.float64))

    return types.float64(types.int64), generate


@njit(inline="always")
def _exp(x: float) -> float:
    """Return exp(x), with x clipped to +-700. Unlike the C library's, it vectorises."""
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    exponent = np.floor(x * (1 / math.log(2)) + 0.5)
    rest = x - exponent * _LN2_HIGH - exponent * _LN2_LOW
    value = 0.0
    for coefficient in _TAYLOR:
        value = value * rest + coefficient
    return value * _float_from_bits((np.int32(exponent) + 1023) << 52)  # type: ignore[call-arg]


@_kernel
def logistic_values(predictions: Array, y: Array) -> None:
    for t in range(len(predictions)):
        row = predictions[t]
        for k in range(len(y)):
            margin = y[k] * row[k]
            small = _exp(-abs(margin))
            ratio = small / (2 + small)  # ln(1 + small) = 2 atanh(ratio), and ratio <= 1/3
            series = 0.0
            for coefficient in _ATANH:
                series = series * (ratio * ratio) + coefficient
            row[k] = ratio * series + (abs(margin) - margin) / 2


@_kernel
def logistic_slopes(predictions: Array, y: Array, shares: Array) -> None:
    for t in range(len(predictions)):
        row, share = predictions[t], shares[t]
        for k in range(len(y)):
            row[k] = -y[k] * share[k] / (1 + _exp(y[k] * row[k]))
