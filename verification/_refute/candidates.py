"""What the search proposes."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from verification._text import exactly

Witness: TypeAlias = dict[str, Any]  # as a certificate stores it


class Point(NamedTuple):
    """gamma and delta stand for the shortest decimals that give these floats."""

    n: int
    gamma: float
    delta: float


def place(point: Point, with_delta: bool) -> str:
    """Name a point for a reader."""
    text = f"n = {exactly(point.n)}, γ = {exactly(point.gamma)}"
    return f"{text}, δ = {exactly(point.delta)}" if with_delta else text


@dataclass(frozen=True)
class Candidate:
    point: Point
    family: str
    value: float  # estimated: the statistic that it reaches
    witness: Callable[[], Witness]


def exact(value: float) -> Fraction:
    return Fraction(repr(float(value)))


def written(value: Fraction) -> str:
    """Write a rational as a decimal if it is a short one, and otherwise as a fraction.

    >>> written(Fraction(3, 8)), written(Fraction(1, 3))
    ('0.375', '1/3')
    """
    decimal = Context(40).divide(Decimal(value.numerator), Decimal(value.denominator))
    return str(decimal) if Fraction(decimal) == value else str(value)
