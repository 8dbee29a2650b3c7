"""How a certificate is turned down."""

from decimal import Context, Decimal
from fractions import Fraction


class Rejected(Exception):
    """The certificate does not verify. The message names the first cause."""


def show(x: Fraction) -> str:
    """Write `x` for a message, to 20 digits."""
    return f"{Context(prec=20).divide(Decimal(x.numerator), Decimal(x.denominator)):g}"
