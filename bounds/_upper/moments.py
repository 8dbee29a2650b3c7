"""Upper bounds on the first two moments of the gap of a uniformly stable learner."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, result, unit_problem
from bounds._race.moments import race_moment
from bounds._record import DERIVED, FV, Bound, chosen, names


def mean(*, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Bound the expected gap of a stable learner.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. For every gamma-stable learner,

        |E[gap]| <= gamma

    This is equation (1) of Feldman and Vondrak (2018). Some learner attains it; see `mean_lower`.
    The value depends on neither `n` nor `loss_range`, but both are checked and broadcast.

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
        The bound on the size of E[gap], in the loss's units.

    Examples
    --------
    >>> mean(n=100, gamma=0.01)
    0.01
    """
    n, _, _ = unit_problem(n, gamma, loss_range)
    return result(np.broadcast_to(gamma, n.shape))


def abs_mean(*, n: ArrayLike, gamma: ArrayLike, loss_range: ArrayLike = 1.0) -> Real:
    """Bound the expected absolute gap of a stable learner.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1],

        E|gap| <= sqrt(16 gamma**2 + 2 / n)

    This is equation (4) of Feldman and Vondrak (2018), with the constant that their equation (5)
    gives by Jensen's inequality. For a range of width B, it is B times the value at gamma / B.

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
        The bound on the expected absolute gap, in the loss's units.

    Examples
    --------
    >>> round(abs_mean(n=10_000, gamma=0.01), 6)
    0.042426
    """
    n, gamma, width = unit_problem(n, gamma, loss_range)
    return result(width * np.sqrt(feldman_vondrak_second_moment(n=n, gamma=gamma)))


def bousquet_elisseeff_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap, by Bousquet and Elisseeff's theorem.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1],

        E[gap**2] <= 1 / (2 n) + 6 gamma

    This is the bound as Feldman and Vondrak (2018) state it, in their equation (2).

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.

    Returns
    -------
    float or ndarray
        The bound on E[gap**2]. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(bousquet_elisseeff_second_moment(n=10_000, gamma=0.01), 6)
    0.06005
    """
    n, gamma, _ = unit_problem(n, gamma)
    return result(0.5 / n + 6 * gamma)


def feldman_vondrak_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap, by Feldman and Vondrak's theorem.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1],

        E[gap**2] <= 16 gamma**2 + 2 / n

    This is Theorem 1.2, equation (5), of Feldman and Vondrak (2018). It is tight up to a constant
    factor; see `second_moment_lower`.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.

    Returns
    -------
    float or ndarray
        The bound on E[gap**2]. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(feldman_vondrak_second_moment(n=10_000, gamma=0.01), 6)
    0.0018
    """
    n, gamma, _ = unit_problem(n, gamma)
    return result(16 * gamma**2 + 2 / n)


def refined_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap, by Feldman and Vondrak's proof with better constants.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1],

        E[gap**2] <= (2 gamma + sqrt(4 gamma**2 + 1 / (4 n)))**2

    At gamma = 0 some learner attains it. It builds on Lemma 4.2 of Feldman and Vondrak (2018). The
    bound is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.

    Returns
    -------
    float or ndarray
        The bound on E[gap**2]. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(refined_second_moment(n=10_000, gamma=0.01), 6)
    0.00165
    """
    n, gamma, _ = unit_problem(n, gamma)
    return result((2 * gamma + np.sqrt(4 * gamma**2 + 0.25 / n)) ** 2)


def influence_second_moment(*, n: ArrayLike, gamma: ArrayLike) -> Real:
    """Bound the mean squared gap, through the influence of each sample point.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. For every gamma-stable learner with loss in [0, 1],

        E[gap**2] <= (gamma + sqrt(n + 1) / (2 n))**2              if gamma**2 <= 1 / (n + 1),
        E[gap**2] <= (gamma + sqrt((2 + 1 / n) (gamma**2 + 1 / n)))**2 / 4         otherwise

    At gamma = 1 / sqrt(n) and large n it is within a factor 1.11 of the lower bound
    `signed_memorizer_second_moment`. The bound is derived for gapcheck, and no person has refereed
    it. The proof, from the Efron-Stein decomposition, is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. From 0 to 1e100.

    Returns
    -------
    float or ndarray
        The bound on E[gap**2]. It is not clipped; a value of 1 or more says nothing.

    Examples
    --------
    >>> round(influence_second_moment(n=10_000, gamma=0.01), 7)
    0.000225
    """
    n, gamma, _ = unit_problem(n, gamma)
    small = gamma + np.sqrt(1 + 1 / n) / (2 * np.sqrt(n))
    large = (gamma + np.sqrt(2 + 1 / n) * np.hypot(gamma, 1 / np.sqrt(n))) / 2
    return result(np.where(gamma <= 1 / np.sqrt(n + 1), small, large) ** 2)


SECOND_MOMENTS = (
    Bound(
        name="bousquet_elisseeff",
        function=bousquet_elisseeff_second_moment,
        label="Bousquet–Elisseeff (2)",
        formula="1/(2n) + 6γ",
        source=f"{FV}, equation (2)",
        status="published",
        in_best=True,
    ),
    Bound(
        name="feldman_vondrak",
        function=feldman_vondrak_second_moment,
        label="Feldman–Vondrák (5)",
        formula="16γ² + 2/n",
        source=f"{FV}, equation (5)",
        status="published",
        in_best=True,
    ),
    Bound(
        name="refined",
        function=refined_second_moment,
        label="refined",
        formula="(2γ + √(4γ² + 1/(4n)))²",
        source=f"{FV}, Lemma 4.2; {DERIVED}",
        status="derived",
        in_best=True,
    ),
    Bound(
        name="influence",
        function=influence_second_moment,
        label="influence",
        formula="max over 0 ≤ a ≤ γ of (a + √((1 + 1/n)(a(γ − a) + 1/(4n))))²",
        source=DERIVED,
        status="derived",
        in_best=True,
        note="For γ² ≤ 1/(n+1) the bound is (γ + √(n+1)/(2n))².",
    ),
)
SECOND_MOMENT_METHODS = names(SECOND_MOMENTS)


def second_moment(
    *, n: ArrayLike, gamma: ArrayLike, method: str = "best", loss_range: ArrayLike = 1.0
) -> Real:
    """Bound the mean squared gap of a stable learner.

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. Each method is a theorem for a loss in [0, 1], and has a function that
    states it and gives its source: "refined" has `refined_second_moment`, and so on. For a range of
    width B, this returns B**2 times that function's value at gamma / B.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    method : str, default "best"
        One of `SECOND_MOMENT_METHODS`, "published" for the least of those that a refereed paper
        prints, or "best" for the least of all. "best" may tighten between
        releases; a named method stays fixed.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.

    Returns
    -------
    float or ndarray
        The bound on E[gap**2]. It is never clipped; a value of `loss_range**2` or more says
        nothing.

    Notes
    -----
    "bousquet_elisseeff" and "feldman_vondrak" are published. "refined" and "influence" are derived
    for gapcheck, and no person has refereed them. The default, "best", includes those.

    Examples
    --------
    >>> round(second_moment(n=10_000, gamma=0.02, method="feldman_vondrak", loss_range=2), 6)
    0.0072
    """
    records = chosen(method, SECOND_MOMENTS)
    n, gamma, width = unit_problem(n, gamma, loss_range)
    values = [record.function(n=n, gamma=gamma) for record in records]
    return result(width**2 * np.min(values, axis=0))


def moment(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    p: ArrayLike,
    loss_range: ArrayLike = 1.0,
    symmetric: bool = False,
) -> Real:
    """Bound the p-norm of a stable learner's gap, E[|gap|**p]**(1 / p).

    The gap is the true risk minus the empirical risk, and the expectation is over a sample of n
    independent points. Let V be the best `second_moment`, and q = max(p, 2). For a gamma-stable
    learner with loss in [0, 1], the bound is the least of

        V**(1 / q)
        gamma + (2 gamma + 1 / n) sqrt(n / 2) (q Gamma(q / 2))**(1 / q)
        `race_moment` at p

    The second line integrates McDiarmid's inequality, and Gamma in it is Euler's function. For a
    range of width B, the result is B times the value at gamma / B. Like every "best", it may
    tighten between releases.

    The bound is derived for gapcheck, and no person has refereed it. The proofs are in
    docs/derivations.md and docs/race.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    p : array_like
        The order of the norm, at least 1.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    symmetric : bool, default False
        Pass True if the learner ignores the order of its sample, for a smaller bound.

    Returns
    -------
    float or ndarray
        The bound on the p-norm, in the loss's units.

    Examples
    --------
    >>> round(moment(n=10_000, gamma=0.01, p=2), 4)
    0.015
    """
    from scipy.special import gammaln

    n, gamma, width, p = unit_problem(n, gamma, loss_range, p=at_least("p", p, 1))
    q = np.maximum(p, 2.0)
    from_tails = (2 * gamma + 1 / n) * np.sqrt(n / 2) * np.exp((np.log(q) + gammaln(q / 2)) / q)
    options = (
        second_moment(n=n, gamma=gamma) ** (1 / q),
        gamma + from_tails,
        np.asarray(race_moment(n=n, gamma=gamma, p=p, symmetric=symmetric)),
    )
    return result(width * np.min(options, axis=0))
