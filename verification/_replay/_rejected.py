"""How a certificate is turned down."""

from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction


class Rejected(Exception):
    """The certificate does not verify. The message names the first cause."""


def show(x: Fraction, rounding: str = ROUND_HALF_EVEN) -> str:
    """Write `x` for a message, to 20 digits."""
    return f"{Context(20, rounding).divide(Decimal(x.numerator), Decimal(x.denominator)):g}"
