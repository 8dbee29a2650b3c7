"""The rare-feature witness, of whose law only the part with one high count is known."""

import math
from fractions import Fraction

from ._binomial import fair_binomial_above
from ._reals import E, exp, hull
from ._rejected import Rejected, show
from ._schema import RareFeature
from ._statistics import Law

_SCALE = 1 << 128


def rare_feature_law(witness: RareFeature, n: int, gamma: Fraction) -> Law:
    """Check the witness, and return the known part of the law of its gap.

    Each of F = floor(1/q) counts passes h with probability q. Just one does with probability
    F q (1 - q)**(F - 1), where F q > 1 - q and (1 - q)**(F - 1) >= (1 - q)**(1/q - 1) >= 1/e.
    """
    h, slope = witness.threshold, witness.slope
    if not n <= 2 * h < 2 * n:
        raise Rejected("witness: the threshold must be at least n/2, and below n")
    if not 0 <= slope <= gamma:
        raise Rejected(
            f"not stable: between neighbours with counts {h} and {h + 1}, a feature's weight "
            f"moves by the slope {show(slope)}, which is outside [0, gamma]"
        )
    hoeffding = exp(hull(-2 * (h + 1 - Fraction(n, 2)) ** 2 / n)).high
    q = min(Fraction(1, 2), hoeffding)
    just_one = math.floor(_SCALE * (1 - q) / E.high)
    weights, total = fair_binomial_above(n, h)
    atoms = [
        (min(Fraction(1), slope * (c - h)) * Fraction(2 * c - n, 2 * n), just_one * weight)
        for c, weight in weights.items()
    ]
    return Law(atoms, _SCALE * total)
