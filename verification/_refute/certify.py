"""Turn an approach into a certificate, if the independent checker agrees that it is one."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from verification._refute.candidates import Candidate, exact, written
from verification._refute.formula import Conjecture
from verification._replay import Rejected, enclose, replay, sealed


def certify(
    conjecture: Conjecture, candidate: Candidate, constant: float | None
) -> dict[str, Any] | None:
    n, gamma, delta = candidate.point
    text, note = str(conjecture), f"The witness is the {candidate.family}."
    if not conjecture.is_formula:
        value = float(conjecture.at(n, gamma, delta, constant or math.nan))
        text = f"{conjecture.statistic.name} <= {value + _allowance(conjecture, value, gamma)!r}"
        note += f" The number is what {conjecture.right} returned here, raised a little."
    draft = {
        "format": 1,
        "conjecture": text,
        "n": n,
        "gamma": written(exact(gamma)),
        "delta": written(exact(delta)) if conjecture.statistic.is_tail else None,
        "C": None if constant is None else written(exact(constant)),
        "note": note,
        "witness": candidate.witness(),
    }
    try:
        reached, bound = enclose(draft)
    except Rejected:  # floats can find a value where the exact formula has none
        return None
    for digits in range(4, 30):  # the shortest numbers that stay apart
        low, high = _rounded(reached, digits, ROUND_FLOOR), _rounded(bound, digits, ROUND_CEILING)
        if low > high:
            witness = draft.pop("witness")
            numbers = {"statistic_at_least": str(low), "bound_at_most": str(high)}
            certificate = sealed(draft | numbers | {"witness": witness})
            return certificate if replay(certificate) else None
    return None


def _allowance(function: Conjecture, value: float, gamma: float) -> float:
    """Return what is added to a Python function's value, so that its rounding refutes nothing.

    The first term is for cancellation, as in exp(gamma) - 1. It stays well below a small gamma,
    whose least value of 1e-12 still leaves 45 roundings of a number near 1.
    """
    return (min(1e-12, gamma / 100) if gamma else 1e-12) + function.margin * abs(value)


def _rounded(value: Fraction, digits: int, way: str) -> Decimal:
    return Context(digits, way).divide(Decimal(value.numerator), Decimal(value.denominator))
