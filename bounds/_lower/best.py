"""The records of the lower bounds, and the functions that choose among them."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    Real,
    probability,
    result,
    unit_problem,
)
from bounds._lower import memorizers
from bounds._lower.memorizing_feature import memorizing_feature_tail_lower
from bounds._lower.rare_feature import rare_feature_tail_lower
from bounds._record import DERIVED, Bound, chosen, names

SECOND_MOMENTS = (
    Bound(
        name="memorizers",
        function=memorizers.memorizers_second_moment,
        label="memorizers",
        formula="a memorizer reaches second_moment_lower",
        source=DERIVED,
        status="derived",
        in_best=True,
        note="That is EΔ² ≥ the larger of γ² + (1−γ)²/(4n) and, for γ ≤ 1/2, the aligned "
        "memorizer's closed form.",
    ),
    Bound(
        name="signed_memorizer",
        function=memorizers.signed_memorizer_second_moment,
        label="signed memorizer",
        formula="EΔ² can reach γ² + γ(1−γ)E|s|/n + (1−γ)²/(4n)",
        source=DERIVED,
        status="derived",
        in_best=True,
        note="Here s is a sum of n fair signs.",
    ),
)
TAILS = (
    Bound(
        name="memorizer",
        function=memorizers.memorizer_tail_lower,
        label="memorizer",
        formula="the memorizer reaches tail_lower",
        source=DERIVED,
        status="derived",
        in_best=True,
        note="That is q(Δ) ≥ γ + (1−γ)(2j−n)/(2n), for the least integer j with "
        "P(Binomial(n, 1/2) > j) ≤ δ.",
    ),
    Bound(
        name="rare_feature",
        function=rare_feature_tail_lower,
        label="rare feature",
        formula="the rare feature reaches tail_lower",
        source="the idea is Dewasurendra's (arXiv 2608.24098, which a public tracker lists as "
        f"withdrawn over its authorship); nothing rests on that paper, as all is {DERIVED}",
        status="derived",
        in_best=True,
        note="That is q(Δ) ≥ min(1, γi)((h+i)/n − 1/2), where C ~ Binomial(n, 1/2), "
        "D = ⌊1/P(C > h)⌋, and h ≥ n/2 and i ≥ 1 have D P(C ≥ h+i) P(C ≤ h)^(D−1) > δ. The check "
        "counts only samples in which exactly one feature passes h, and takes Δ = −1 for the rest.",
    ),
    Bound(
        name="switching_memorizer",
        function=memorizers.switching_memorizer_tail_lower,
        label="switching memorizer",
        formula="q(Δ) can reach the memorizer's at δ/2, if γ is large enough",
        source=DERIVED,
        status="derived",
        in_best=True,
        note="That needs 2j − n ≥ 1 + 1/γ, for the j of stability.lower.tail.memorizer at δ/2.",
    ),
    Bound(
        name="memorizing_feature",
        function=memorizing_feature_tail_lower,
        label="memorizing feature",
        formula="the memorizing feature reaches tail_lower",
        source="derived in docs/race.md",
        status="derived",
        in_best=True,
        note="That is q(Δ) ≥ γ + min(γi, 1−γ)((h+i+1)/n − 1/2), where C ~ Binomial(n, 1/2), "
        "D = ⌊1/P(C > h)⌋, and h ≥ n/2 and i ≥ 1 have D P(C > h+i) P(C ≤ h)^(D−1) > δ. The check "
        "counts only samples in which exactly one feature passes h, and takes Δ = −1 for the rest.",
    ),
)
TAIL_LOWER_METHODS = names(TAILS)


def mean_lower(*, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Return an expected gap that some stable function reaches.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). The memorizer is the witness whose loss is lower by gamma on the points of its
    sample. It has

        E[gap] = min(gamma, loss_range)

    which shows that the upper bound `mean` is attained. This lower bound is derived for gapcheck,
    and no person has refereed it. The witness and the proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The memorizer's expected gap, in the loss's units.

    Examples
    --------
    >>> mean_lower(n=100, gamma=0.01)
    0.01
    """
    _, _, width = unit_problem(n, gamma, loss_range)
    return result(np.minimum(np.asarray(gamma, np.float64), width))


def second_moment_lower(
    *, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0, method: str = "memorizers"
) -> Real:
    """Return a mean squared gap that some stable function reaches.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). No upper bound on E[gap**2] can be below a witness's value. For a loss in [0,
    1], the witness called the memorizer has

        E[gap**2] = gamma**2 + (1 - gamma)**2 / (4 n)

    This lower bound is derived for gapcheck, and no person has refereed it. The witness and the
    proof are in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    method : {"memorizers", "signed_memorizer", "best"}, default "memorizers"
        "memorizers" gives the larger of the memorizer's value and, if gamma is at most half of the
        loss's range, the aligned memorizer's. "signed_memorizer" gives
        `signed_memorizer_second_moment`, and "best" the largest of all.

    Returns
    -------
    float or ndarray
        The witness's E[gap**2], rounded down by about one part in 1e13.

    Examples
    --------
    >>> f"{second_moment_lower(n=10_000, gamma=0.01):.6e}"
    '2.014029e-04'
    """
    records = chosen(method, SECOND_MOMENTS)
    n, gamma, width = unit_problem(n, gamma, loss_range)
    values = [record.function(n=n, gamma=gamma) for record in records]
    return result(width**2 * np.max(values, axis=0))


def tail_lower(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    delta: ArrayLike,
    method: str = "best",
    loss_range: ArrayLike = 1.0,
) -> Real:
    """Return a gap below which no high-probability bound for stable learners can lie.

    A witness is a gamma-stable function that is built to have a large gap (true risk minus
    empirical risk). If t is below the result, then some witness has P(gap > t) > delta. So the
    distance from this value to `tail` is the most by which that bound could be improved.

    Each method is one witness, and has a function that describes it: "memorizer" has
    `memorizer_tail_lower`, and so on. All are derived for gapcheck, and no person has refereed
    them. The proofs are in docs/derivations.md and docs/race.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, from 1 to 2**53. A fraction is rounded up.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    delta : array_like
        The failure probability of the upper bound to compare with, strictly between 0 and 1.
    method : str, default "best"
        One of `TAIL_LOWER_METHODS`, or "best" for their maximum.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The gap, in the loss's units.

    Examples
    --------
    >>> round(tail_lower(n=1e6, gamma=1e-3, delta=0.01, method="memorizer"), 8)
    0.00216184
    """
    records = chosen(method, TAILS)
    n, gamma, width, delta = unit_problem(n, gamma, loss_range, delta=probability("delta", delta))
    values = [record.function(n=n, gamma=gamma, delta=delta) for record in records]
    return result(width * np.max(values, axis=0))
