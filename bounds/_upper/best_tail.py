"""The records of the tail bounds, and the function that chooses among them."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, probability, result, unit_problem
from bounds._record import DERIVED, FV, Bound, chosen, names
from bounds._upper import tails

TAILS = (
    Bound(
        name="bousquet_elisseeff",
        function=tails.bousquet_elisseeff_tail,
        label="Bousquet–Elisseeff (3)",
        formula="(4γ + 1/n)√(n ln(1/δ)/2) + 2γ",
        source=f"{FV}, equation (3)",
        status="published",
        in_best=True,
    ),
    Bound(
        name="mcdiarmid",
        function=tails.mcdiarmid_tail,
        label="McDiarmid",
        formula="(2γ + 1/n)√(n ln(1/δ)/2) + γ",
        source=f"{FV}, Lemma 3.3 and (1); {DERIVED}",
        status="derived",
        in_best=True,
    ),
    Bound(
        name="feldman_vondrak",
        function=tails.feldman_vondrak_tail,
        label="Feldman–Vondrák (6)",
        formula="8√((2γ + 1/n) ln(8/δ))",
        source=f"{FV}, equation (6)",
        status="published",
        in_best=True,
    ),
    Bound(
        name="feldman_vondrak_optimized",
        function=tails.feldman_vondrak_optimized_tail,
        label="(6), optimized",
        formula="2 min[e^ε − 1 + γ + (4γ + 2/n) ln(m+1)/ε]",
        source=f"{FV}, the proof of (6), not rounded up; {DERIVED}",
        status="derived",
        in_best=True,
        note="The minimum is over ε > 0, and m = ⌈(ln 2)/δ⌉.",
    ),
    Bound(
        name="chebyshev",
        function=tails.chebyshev_tail,
        label="Chebyshev",
        formula="√(V/δ), V the least of the first three bounds on EΔ²",
        source=f"{FV}, section 1.1, with the refined V that is {DERIVED}",
        status="derived",
        in_best=True,
        absolute=True,
    ),
    Bound(
        name="bkz",
        function=tails.bkz_tail,
        label="BKZ",
        formula="min δ^(−1/p)(2γ + 24√2 pγ⌈log₂n⌉ + 4√(p/n))",
        source="Bousquet, Klochkov and Zhivotovskiy (COLT 2020), Theorem 4 and Lemma 7; the step "
        f"from moments to a tail is {DERIVED}",
        status="derived",
        in_best=True,
        absolute=True,
        note="The minimum is over p ≥ 2.",
    ),
    Bound(
        name="log_free",
        function=tails.log_free_tail,
        label="log-free",
        formula="min δ^(−1/p)(33pγ + √(2p/n))",
        source="Nguyen-Cung and Nguyen, arXiv 2608.09870, a preprint",
        status="preprint",
        in_best=False,
        absolute=True,
        note="The minimum is over p ≥ 2. As a preprint it is left out of the best bound.",
    ),
    Bound(
        name="influence",
        function=tails.influence_tail,
        label="influence",
        formula="γ + ½√((1 + 1/n)(γ² + 1/n)/δ)",
        source=DERIVED,
        status="derived",
        in_best=True,
        absolute=True,
    ),
)

TAIL_METHODS = names(TAILS)
BEST_TAIL_METHODS = names(chosen("best", TAILS))


def tail(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    loss_range: ArrayLike = 1.0,
    two_sided: bool = False,
) -> Real:
    """Return a threshold that a stable learner's gap exceeds with probability at most delta.

    The gap is the true risk minus the empirical risk, and the probability is over a sample of n
    independent points. The result t has P(gap > t) <= delta for every gamma-stable learner whose
    loss lies in an interval of width `loss_range`.

    Each method is a theorem for a loss in [0, 1], and has a function that states it and gives its
    source: "mcdiarmid" has `mcdiarmid_tail`, and so on. For a range of width B, this returns B
    times that function's value at gamma / B.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    method : str, default "best"
        One of `TAIL_METHODS`, or "best" for the minimum over `BEST_TAIL_METHODS`, which leaves out
        preprints. "best" may tighten between releases; a named method stays fixed.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    two_sided : bool, default False
        If True, t has P(|gap| > t) <= delta. A method that bounds one side then spends delta / 2 on
        each. "chebyshev", "bkz", "log_free" and "influence" bound both already.

    Returns
    -------
    float or ndarray
        The threshold t, in the loss's units. It is never clipped; a value of `loss_range` or more
        is vacuous, which means that it says nothing.

    See Also
    --------
    tail_probability : The same bound, solved for delta.
    sample_size : The same bound, solved for n.
    tail_lower : A value that no valid threshold can be below.

    Notes
    -----
    Only "bousquet_elisseeff" and "feldman_vondrak" are printed in a refereed paper, and "log_free"
    rests on a preprint. The other methods are wholly or partly derived for gapcheck, and no person
    has refereed them. The default, "best", includes those.

    Examples
    --------
    >>> round(tail(n=1e6, gamma=1e-3, delta=0.01), 7)
    0.0080711
    """
    records = chosen(method, TAILS)
    if not isinstance(two_sided, bool | np.bool_):
        raise ValueError(f"two_sided must be True or False, got {two_sided!r}")
    n, gamma, width, delta = unit_problem(n, gamma, loss_range, delta=probability("delta", delta))
    each_side = delta / 2 if two_sided else delta
    values = [
        record.function(n=n, gamma=gamma, delta=delta if record.absolute else each_side)
        for record in records
    ]
    return result(width * np.min(values, axis=0))
