"""Widths w with P(some answer to k queries in [0, 1] is off by more than w) <= delta.

Each width belongs to one mechanism. A width of 1/2 is vacuous: answering 1/2 achieves it.
docs/derivations.md has the proofs.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    Array,
    Real,
    at_least,
    probability,
    require,
    result,
    together,
    whole,
)
from bounds._search import Integers, first_true, minimise_on, zoom_to_minimum

_MOST_RECORDS = 10**5


def checked(n: ArrayLike, k: ArrayLike, delta: ArrayLike, **more: Array) -> tuple[Array, ...]:
    return together(
        n=at_least("n", n, 1), k=at_least("k", k, 1), delta=probability("delta", delta), **more
    )


def nonadaptive_width(*, n: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the error of sample means, for k queries that were all fixed in advance.

    A query asks for the population mean of a function with values in [0, 1]. Each is answered with
    its mean on the sample. Except with probability delta, all k answers are within w of their true
    means, where

        w = sqrt(ln(2 k / delta) / (2 n))

    This is Hoeffding's inequality with a union bound. It is false for adaptive queries, which are
    chosen after seeing earlier answers.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.

    Returns
    -------
    float or ndarray
        The width w. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Examples
    --------
    >>> round(nonadaptive_width(n=1000, k=1, delta=0.05), 6)
    0.042947
    """
    n, k, delta = checked(n, k, delta)
    return result(_union_width(n, k, delta, log_transcripts=0.0))


def splitting_width(*, n: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the error of sample splitting, for k adaptive queries.

    A query asks for the population mean of a function with values in [0, 1]. Each query may be
    chosen after seeing the earlier answers. Sample splitting answers each from floor(n / k) points
    that no other query uses. Except with probability delta, all k answers are within w of their
    true means, where

        w = sqrt(ln(2 k / delta) / (2 floor(n / k)))

    This is Hoeffding's inequality with a union bound. With more queries than points, the result is
    the value for one point each, which says nothing.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.

    Returns
    -------
    float or ndarray
        The width w. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Examples
    --------
    >>> round(splitting_width(n=1e6, k=1e4, delta=0.05), 6)
    0.253961
    """
    n, k, delta = checked(n, k, delta)
    return result(_union_width(np.maximum(n // k, 1.0), k, delta, log_transcripts=0.0))


def rounded_mean_width(*, n: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the error of rounded sample means, for k adaptive queries.

    A query asks for the population mean of a function with values in [0, 1]. Each query may be
    chosen after seeing the earlier answers. Rounding the answers to multiples of 1 / m limits how
    much they reveal about the sample. Except with probability delta, all k answers are within w of
    their true means, where

        w = min over m of sqrt(((k - 1) ln(m + 1) + ln(2 k / delta)) / (2 n)) + 1 / (2 m)

    The mechanism must use the best whole m, which `query_plan` gives. This is the rate n ~ k / w**2
    of Nissim, Smith, Steinke, Stemmer and Ullman (2018). The bound is derived for gapcheck, and no
    person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.

    Returns
    -------
    float or ndarray
        The width w. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Examples
    --------
    >>> round(rounded_mean_width(n=1e6, k=1e4, delta=0.05), 6)
    0.147615
    """
    return result(best_rounding(*checked(n, k, delta))[1])


def records_width(
    *, n: ArrayLike, k: ArrayLike, delta: ArrayLike, records: ArrayLike, m: ArrayLike | None = None
) -> Real:
    """Bound the error of a leaderboard that reveals a score only when it is a new record.

    A score is the sample mean of a function with values in [0, 1], rounded to a multiple of 1 / m.
    Each of k submissions may depend on what was revealed before it. Except with probability delta,
    every revealed score is within w of its true mean, where

        w = sqrt((ln T + ln(2 k / delta)) / (2 n)) + 1 / (2 m)

    T counts the histories that the leaderboard can show: it is the sum over j <= records of C(k, j)
    (m + 1)**j. The width does not cover scores that were withheld. The bound is derived for
    gapcheck, and no person has refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of submissions, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.
    records : array_like
        The most scores that are ever revealed, a whole number from 1 to 100,000.
    m : array_like, optional
        Scores are rounded to multiples of 1 / m. A whole number from 1 to 2**53. The default is the
        m with the least width, which `query_plan` gives.

    Returns
    -------
    float or ndarray
        The width w. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Examples
    --------
    >>> round(records_width(n=1e4, k=1e3, delta=0.05, records=10, m=100), 7)
    0.0793895
    """
    return result(best_records(n, k, delta, records, m)[1])


def gaussian_transfer_width(*, n: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the error of noisy sample means on k adaptive queries, through differential privacy.

    A query asks for the population mean of a function with values in [0, 1]. Each query may be
    chosen after seeing the earlier answers. Each answer is the sample mean plus Gaussian noise of
    standard deviation sigma. Except with probability delta, all k answers are within w of their
    true means, where

        w = min over sigma, d of
            sqrt(2) sigma erfcinv(d / k) + exp(rho + 2 sqrt(rho ln(1 / d))) - 1 + 6 d / delta

    with rho = k / (2 n**2 sigma**2). The mechanism must use the best sigma, which `query_plan`
    gives. This is the rate n ~ sqrt(k) / w**2 of Nissim, Smith, Steinke, Stemmer and Ullman (2018).

    It rests on the transfer theorem of Jung et al. (ITCS 2020). The step from that theorem to this
    formula is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.

    Returns
    -------
    float or ndarray
        The width w. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Examples
    --------
    >>> round(gaussian_transfer_width(n=1e6, k=1e4, delta=0.05), 6)
    0.10904
    """
    return result(best_transfer_noise(*checked(n, k, delta))[1])


def gaussian_information_width(*, n: ArrayLike, k: ArrayLike, delta: ArrayLike) -> Real:
    """Bound the error of noisy sample means on k adaptive queries, through mutual information.

    A query asks for the population mean of a function with values in [0, 1]. Each query may be
    chosen after seeing the earlier answers. Each answer is the sample mean plus Gaussian noise of
    standard deviation sigma. Except with probability delta, all k answers are within w of their
    true means, where

        w = min over sigma, 0 < l < 1 of
            sqrt((k / (n sigma**2) - ln(1 - l)) / (2 n delta l)) + sigma sqrt(2 ln(4 k / delta))

    The mechanism must use the best sigma, which `query_plan` gives. The argument follows Rogers et
    al. (AISTATS 2020). With these constants the bound is derived for gapcheck, and no person has
    refereed it. The proof is in docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.

    Returns
    -------
    float or ndarray
        The width w. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Examples
    --------
    >>> round(gaussian_information_width(n=1e6, k=1e4, delta=0.05), 6)
    0.081958
    """
    return result(best_information_noise(*checked(n, k, delta))[1])


def _union_width(n: Array, k: Array, delta: Array, log_transcripts: Array | float) -> Array:
    return np.asarray(np.sqrt((log_transcripts + math.log(2) + np.log(k) - np.log(delta)) / 2 / n))


def best_rounding(n: Array, k: Array, delta: Array) -> tuple[Integers, Array]:
    """Return the best m for rounded means, and its width."""

    def union(m: Integers) -> Array:
        return _union_width(n, k, delta, (k - 1) * np.log1p(m))

    def rising(m: Integers) -> ArrayLike:  # the sign of the derivative, which changes once
        return (k - 1) / n * m * (m / (m + 1)) >= 2 * union(m)

    above = first_true(rising, np.zeros(n.shape), LARGEST_COUNT)
    below = np.maximum(above - 1, 1)
    first, second = (union(m) + 0.5 / m for m in (below, above))
    return np.where(first <= second, below, above), np.minimum(first, second)


def best_records(
    n: ArrayLike, k: ArrayLike, delta: ArrayLike, records: ArrayLike, m: ArrayLike | None
) -> tuple[Integers, Array]:
    """Return m, or the best one if it is None, and the width of the records-only leaderboard."""
    from scipy.special import logsumexp

    def one(size: Array, k: Array, delta: Array, records: float, m: float) -> tuple[int, float]:
        j = np.arange(min(records, math.floor(k)) + 1)
        log_choose = np.append(0.0, np.cumsum(np.log((k - j[1:] + 1) / j[1:])))

        def width(m: Integers) -> Array:
            log_transcripts = logsumexp(log_choose + j * np.log1p(m)[..., None], axis=-1)
            return np.asarray(_union_width(size, k, delta, log_transcripts) + 0.5 / m)

        best = zoom_to_minimum(width, 1, LARGEST_COUNT, 32) if m == 0 else int(m)
        return best, float(width(np.asarray(best)))

    most = whole("records", records, 1)
    require("records", most, most <= _MOST_RECORDS, f"at most {_MOST_RECORDS:,}")
    grid = np.zeros(()) if m is None else whole("m", m, 1)  # 0 asks for the best m
    return np.vectorize(one, [np.int64, float])(*checked(n, k, delta, records=most, m=grid))  # type: ignore[no-any-return]


def best_transfer_noise(n: Array, k: Array, delta: Array) -> tuple[Array, Array]:
    """Return the best sigma for the transfer theorem, and its width."""
    from scipy.special import ndtri_exp

    scale, log_delta = np.sqrt(k / 2) / n, np.log(delta)

    def solve(log_d: Array) -> tuple[Array, Array]:
        # With x = sqrt(rho) the width is cost / x + exp(x**2 + 2 s x) - 1 + 6 d / delta.
        cost, s = -ndtri_exp(log_d - np.log(k) - math.log(2)) * scale, np.sqrt(-log_d)
        x = np.minimum(np.sqrt(cost / (2 * s)), 1 + np.sqrt(np.log1p(cost)))  # above the optimum
        # Newton's method on the derivative's logarithm, which is convex in ln x.
        for _ in range(10):
            excess = np.log(2 * (x + s) * x * (x / cost)) + x * (x + 2 * s)
            x = x * np.exp(-excess / (2 + x / (x + s) + 2 * x * (x + s)))
        return scale / x, cost / x + np.expm1(x * (x + 2 * s)) + 6 * np.exp(log_d - log_delta)

    highest = np.minimum(log_delta + 200, -1e-3)
    log_d, width = minimise_on(lambda log_d: solve(log_d)[1], log_delta - 60, highest)
    return solve(log_d)[0], width


def best_information_noise(n: Array, k: Array, delta: Array) -> tuple[Array, Array]:
    """Return the best sigma for the mutual-information bound, and its width."""
    spread = np.sqrt(2 * (math.log(4) + np.log(k) - np.log(delta)))

    # y = -ln(1 - l) is best when k / (n sigma**2) = exp(y) - 1 - y, which leaves one variable.
    def sigma(y: Array) -> Array:
        series = y**2 / 2 * (1 + y / 3 * (1 + y / 4 * (1 + y / 5)))
        return np.asarray(np.sqrt(k / n) / np.sqrt(np.where(y < 1e-3, series, np.expm1(y) - y)))

    def width(log_y: Array) -> Array:
        y = np.exp(log_y)
        return np.asarray(np.exp(y / 2) / np.sqrt(2 * n) / np.sqrt(delta) + spread * sigma(y))

    guess = np.minimum((np.log(k) + np.log(delta)) / 4, 0.0)  # ln y is near this when y is small
    log_y, least = minimise_on(width, guess - 10, np.minimum(guess + 10, 6.0))
    return sigma(np.exp(log_y)), least
