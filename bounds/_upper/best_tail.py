"""The records of the tail bounds, and the function that chooses among them."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import LARGEST_FLOAT, Real, flag, probability, result, unit_problem
from bounds._race.degree import degree_tail
from bounds._race.tails import race_symmetric_tail, race_tail
from bounds._record import DERIVED, FV, Bound, chosen, names
from bounds._upper import tails

_RACE = (
    "derived in docs/race.md; Nguyen-Cung and Nguyen (arXiv 2608.09870, a preprint) state the same "
    "rate"
)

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
    Bound(
        name="race",
        function=race_tail,
        label="race",
        formula="min[λ/(8n) + (ln(1/δ) − ½ln(1 − 2λγ))/λ]",
        source=_RACE,
        status="derived",
        in_best=True,
        note="The minimum is over 0 < λ < 1/(2γ).",
    ),
    Bound(
        name="race_symmetric",
        function=race_symmetric_tail,
        label="symmetric race",
        formula="γ + min[λ/(8n) + (ln(1/δ) − ½ln(1 − λγ))/λ]",
        source=_RACE,
        status="derived",
        in_best=True,
        needs_symmetry=True,
        note="For a learner that ignores the order of its sample. The minimum is over 0 < λ < 1/γ. "
        "No instance is known that breaks it by using the order, so that condition is untested.",
    ),
    Bound(
        name="degree",
        function=degree_tail,
        label="degree",
        formula="γ + min[exp((ln(1/δ) − ln(1 − φ(nθγ)))/n + ln²(1 − θ)/8) − 1]/θ",
        source=_RACE,
        status="derived",
        in_best=True,
        note="The minimum is over 0 < θ < 1 with φ(nθγ) < 1, for a power series φ that reaches 1 "
        "at 0.857088.",
    ),
)

# It is never below "chebyshev", so it has no method of its own, and serves "published" alone.
_PUBLISHED_CHEBYSHEV = Bound(
    name="published_chebyshev",
    function=tails.published_chebyshev_tail,
    label="Chebyshev on (2) and (5)",
    formula="√(V/δ), V the lesser of 1/(2n) + 6γ and 16γ² + 2/n",
    source=f"{FV}, section 1.1",
    status="published",
    in_best=False,
    absolute=True,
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
    symmetric: bool = False,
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
        One of `TAIL_METHODS`, "best" or "published". "best" is the minimum over
        `BEST_TAIL_METHODS`, which leaves out preprints, and may tighten between releases; a named
        method stays fixed. "published" is the least of what a refereed paper prints with its
        constants: Feldman and Vondrak's (3) and (6), and Chebyshev's inequality on their (2) and
        (5).
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    two_sided : bool, default False
        If True, t has P(|gap| > t) <= delta. A method that bounds one side then spends delta / 2 on
        each. "chebyshev", "bkz", "log_free" and "influence" bound both already.
    symmetric : bool, default False
        Pass True if the learner ignores the order of its sample, as regularized ERM and full-batch
        gradient descent do and SGD in a fixed order does not. "best" then includes
        "race_symmetric". Naming that method asserts the same thing.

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
    has refereed them. The default, "best", includes those. If you may quote only refereed results,
    use "published".

    Examples
    --------
    >>> round(tail(n=1e6, gamma=1e-3, delta=0.01), 7)
    0.0080711
    >>> round(tail(n=1e6, gamma=1e-3, delta=0.01, symmetric=True), 7)
    0.0074933
    >>> round(tail(n=1e6, gamma=1e-3, delta=0.01, method="published"), 7)
    0.0424264
    """
    return least_tail(tail_records(method, symmetric), n, gamma, delta, loss_range, two_sided)


def tail_records(method: str, symmetric: bool) -> list[Bound]:
    """Return the records of the bounds whose minimum `method` stands for."""
    records = chosen(method, TAILS, flag("symmetric", symmetric))
    return [*records, _PUBLISHED_CHEBYSHEV] if method == "published" else records


def least_tail(
    records: list[Bound],
    n: ArrayLike,
    gamma: ArrayLike,
    delta: ArrayLike,
    loss_range: ArrayLike,
    two_sided: bool = False,
) -> Real:
    flag("two_sided", two_sided)
    n, gamma, width, delta = unit_problem(n, gamma, loss_range, delta=probability("delta", delta))
    each_side = delta / 2 if two_sided else delta
    values = [
        record.function(n=n, gamma=gamma, delta=delta if record.absolute else each_side)
        for record in records
    ]
    with np.errstate(over="ignore"):  # "degree" alone can grow exponentially, far past vacuous
        return result(np.minimum(width * np.min(values, axis=0), LARGEST_FLOAT))
