"""Compiled inner loops of the learners. Each overwrites its first argument."""

import math
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic

from estimators._compile import compiled
from estimators._types import Array

_ROUNDER = 1.5 * 2**52 + 1023  # adding it rounds to a whole number, and biases that as an exponent
_ATANH = tuple(2 / k for k in range(31, 0, -2))
_LN2_HIGH = float(np.float32(math.log(2)))  # few bits, so its product with an exponent is exact
_LN2_LOW = -1.904654299957768e-09  # ln 2 - _LN2_HIGH

# Only fused multiply-adds: the other fast-math licences would undo the split of ln 2.
_kernel = compiled(fastmath={"contract"}, error_model="numpy")


@intrinsic
def _power_of_two(_: Any, rounded: Any) -> Any:
    """Return 2**k, given k + _ROUNDER."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = builder.bitcast(args[0], context.get_value_type(types.int64))
        return builder.bitcast(builder.shl(bits, bits.type(52)), args[0].type)

    return types.float64(types.float64), generate


@njit(inline="always")
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Evaluate an even number of coefficients, the highest first, in two chains that overlap."""
    odd, even, square = coefficients[0], coefficients[1], x * x
    for k in range(2, len(coefficients), 2):
        odd = odd * square + coefficients[k]
        even = even * square + coefficients[k + 1]
    return odd * x + even


@njit(inline="always")
def _exp(x: float) -> tuple[float, float]:
    """Return exp(x) as a numerator and a denominator, with x clipped to +-700.

    Unlike the C library's, it vectorises, and its division merges with the caller's. The Pade
    approximant of degree 6 is within 1e-18 of exp(rest), as |rest| <= ln(2) / 2.
    """
    x = -700.0 if x < -700.0 else x
    x = 700.0 if x > 700.0 else x
    rounded = x * (1 / math.log(2)) + _ROUNDER
    exponent = rounded - _ROUNDER
    rest = x - exponent * _LN2_HIGH - exponent * _LN2_LOW
    square = rest * rest
    even = 1 + square * (5 / 44 + square * (1 / 792 + square * (1 / 665280)))
    odd = rest * (1 / 2 + square * (1 / 66 + square * (1 / 15840)))
    return (even + odd) * _power_of_two(rounded), even - odd  # type: ignore[call-arg]


@_kernel
def logistic_values(predictions: Array, y: Array) -> None:
    for t in range(len(predictions)):
        row = predictions[t]
        for k in range(len(y)):
            margin = y[k] * row[k]
            top, bottom = _exp(-abs(margin))
            ratio = top / (2 * bottom + top)  # ln(1 + top / bottom) = 2 atanh(ratio); ratio <= 1/3
            series = _polynomial(_ATANH, ratio * ratio)
            row[k] = ratio * series + (abs(margin) - margin) / 2


@_kernel
def logistic_slopes(predictions: Array, y: Array, shares: Array) -> None:
    for t in range(len(predictions)):
        row, share = predictions[t], shares[t]
        for k in range(len(y)):
            top, bottom = _exp(y[k] * row[k])
            row[k] = -y[k] * share[k] * bottom / (bottom + top)


@_kernel
def hinge_slopes(predictions: Array, y: Array, shares: Array) -> None:
    for t in range(len(predictions)):
        row, share = predictions[t], shares[t]
        for k in range(len(y)):
            row[k] = -y[k] * share[k] * (y[k] * row[k] < 1)


@_kernel
def descend(weights: Array, gradients: Array, step: float, radius: float) -> None:
    """Take a gradient step, and project onto the ball, whose radius may be infinite."""
    for t in range(len(weights)):
        squared = 0.0
        for j in range(weights.shape[1]):
            weights[t, j] -= step * gradients[t, j]
            squared += weights[t, j] ** 2
        excess = math.sqrt(squared) / radius
        if excess > 1:
            for j in range(weights.shape[1]):
                weights[t, j] /= excess
