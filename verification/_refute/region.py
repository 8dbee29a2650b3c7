"""The range of n, gamma and delta that is searched, and the round numbers in it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from verification._arguments import between, whole

Span: TypeAlias = float | Sequence[float] | None

LARGEST_N, RAREST = 10**9, 1e-100
_DELTAS = (0.5, 0.1, 0.05, *(float(f"1e-{k}") for k in (2, 3, 4, 6, 8, 10, 12, 16, 24, 50)))
_ROUND = tuple(float(f"{digit}e{power}") for power in range(-12, 10) for digit in (1, 2, 5))


@dataclass(frozen=True)
class Region:
    """Each axis is a sorted tuple of the values to try."""

    n: tuple[int, ...]
    gamma: tuple[float, ...]
    delta: tuple[float, ...]

    @classmethod
    def of(cls, n: Span, gamma: Span, delta: Span) -> Self:
        sizes = [whole("n", end, 1, LARGEST_N) for end in _ends("n", n, (2, 10**8))]
        gammas = [between("gamma", end, 0, 1) for end in _ends("gamma", gamma, (1e-9, 1))]
        deltas = [
            between("delta", end, RAREST, 0.999) for end in _ends("delta", delta, (1e-12, 0.5))
        ]
        if any(0 < end < _ROUND[0] for end in gammas):
            raise ValueError(f"gamma must be 0, or at least {_ROUND[0]:g}; got {gamma!r}")
        return cls(
            tuple(map(int, _within("n", sizes, (3, 4, *_ROUND)))),
            _within("gamma", gammas, _ROUND),
            _within("delta", deltas, _DELTAS),
        )

    def around(self, n: int, gamma: float, delta: float) -> Self:
        """Return a finer grid between this one's neighbours of a point."""
        sizes = sorted({round(size) for size in _finer(self.n, n, 5)})
        return type(self)(
            tuple(sizes), _finer(self.gamma, gamma, 13), _finer(self.delta, delta, 25)
        )


def _ends(name: str, span: Span, usual: tuple[float, float]) -> Sequence[float]:
    if span is None:
        return usual
    if not isinstance(span, list | tuple):
        return span, span  # type: ignore[return-value]
    if len(span) != 2:
        raise ValueError(f"{name} must be one number or a pair (low, high), got {span!r}")
    return span


def _within(name: str, ends: Sequence[float], values: Sequence[float]) -> tuple[float, ...]:
    low, high = ends
    if low > high:
        raise ValueError(f"the range of {name} must rise, got {low:g} to {high:g}")
    return tuple(sorted({low, high, *(value for value in values if low < value < high)}))


def _finer(axis: Sequence[float], value: float, count: int) -> tuple[float, ...]:
    low = max((x for x in axis if 0 < x < value), default=value)
    high = min((x for x in axis if x > value), default=value)
    spread = np.geomspace(low, high, count) if low else ()
    return tuple(sorted({value, *(x for y in spread if low <= (x := float(f"{y:.2g}")) <= high)}))


def digits(value: float) -> int:
    """Count significant digits, and one more unless the value is a power of ten, or 0."""
    mantissa = f"{value:.15e}".partition("e")[0].replace(".", "").rstrip("0")
    is_power_of_ten = math.isclose(float(mantissa or 1), 1)
    return len(mantissa) if is_power_of_ten else len(mantissa) + 1
