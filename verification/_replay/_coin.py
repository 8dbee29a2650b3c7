"""A witness that depends on the number of heads, on z's side, and on whether z was seen."""

import math
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from ._binomial import binomial
from ._rejected import Rejected
from ._schema import Coin, Knots
from ._stability import require_stable
from ._statistics import Law


def coin_law(witness: Coin, n: int, gamma: Fraction) -> Law:
    """Check the witness, and return the law of its gap."""
    corners = set()
    for name in ("unseen_heads", "unseen_tails", "seen_heads", "seen_tails"):
        counts = [c for c, _ in getattr(witness, name)]
        if counts[-1] > n or any(a >= b for a, b in pairwise(counts)):
            raise Rejected(f"witness: the knots of {name} must rise strictly, within 0..n")
        corners.update(counts)
    _check_side(witness.unseen_heads, witness.seen_heads, n, gamma, heads=True)
    _check_side(witness.unseen_tails, witness.seen_tails, n, gamma, heads=False)
    weights, total = binomial(n, witness.bias)
    first, stop = min(weights), max(weights) + 1
    cuts = sorted({first, stop} | {c for c in corners if first < c < stop})
    gaps = (gap for a, b in pairwise(cuts) for gap in _gaps(witness, n, range(a, b)))
    return Law(list(zip(gaps, weights.values(), strict=True)), total)


def _line(knots: Knots, c: int) -> tuple[Fraction, Fraction]:
    """The intercept and the slope of the function from c to the next knot."""
    i = bisect_right(knots, c, key=lambda knot: knot[0])
    if i == 0:
        return knots[0][1], Fraction(0)
    if i == len(knots):
        return knots[-1][1], Fraction(0)
    (left, start), (right, end) = knots[i - 1], knots[i]
    slope = (end - start) / (right - left)
    return start - slope * left, slope


def _at(knots: Knots, c: int) -> Fraction:
    intercept, slope = _line(knots, c)
    return intercept + slope * c


def _check_side(unseen: Knots, seen: Knots, n: int, gamma: Fraction, *, heads: bool) -> None:
    """c counts the heads among the n - 1 shared points.

    Each difference is linear in c except at a knot or one short of it, so it is largest at one
    of those or at an end.
    """
    z = "a head z" if heads else "a tail z"
    bends = {0, n - 1} | {knot - back for knot, _ in unseen + seen for back in (0, 1)}
    for c in sorted(c for c in bends if 0 <= c < n):
        shared = {f"({k} heads, z seen)": _at(seen, k) for k in (c, c + 1)}
        require_stable(shared, gamma, z)
        not_shared = {f"({k} heads, z unseen)": _at(unseen, k) for k in (c, c + 1)}
        not_shared[f"({c + heads} heads, z seen)"] = _at(seen, c + heads)
        require_stable(not_shared, gamma, z)


def _gaps(witness: Coin, n: int, counts: range) -> Iterator[Fraction]:
    """The gap at counts that no knot separates, where it is a quadratic in c."""
    uh0, uh1 = _line(witness.unseen_heads, counts.start)
    ut0, ut1 = _line(witness.unseen_tails, counts.start)
    sh0, sh1 = _line(witness.seen_heads, counts.start)
    st0, st1 = _line(witness.seen_tails, counts.start)
    p = witness.bias
    # gap = p uh + (1 - p) ut - st - (c / n)(sh - st), with uh = uh0 + uh1 c and so on.
    coefficients = (
        p * uh0 + (1 - p) * ut0 - st0,
        p * uh1 + (1 - p) * ut1 - st1 - (sh0 - st0) / n,
        -(sh1 - st1) / n,
    )
    scale = math.lcm(*(x.denominator for x in coefficients))
    constant, linear, square = (int(x * scale) for x in coefficients)
    return (Fraction(constant + c * (linear + c * square), scale) for c in counts)
