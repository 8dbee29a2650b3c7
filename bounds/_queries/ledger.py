"""Limits on the true accuracy of submissions to a holdout that reveals only its records."""

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Array, Real, probability, require, result, together, whole

_LARGEST = 10**9  # rows or levels, so that their product fits in 64 bits
_FAR_TAIL = 1e-100  # below this a binomial tail is bounded in log space, as it may underflow
_MARGIN = 1e-6  # taken off ln(a), so that errors of rounding make the limits wider
_NEWTON_STEPS = 60  # at most; five or six are usual


def ledger_limits(
    *,
    n: ArrayLike,
    level: ArrayLike,
    submission: ArrayLike,
    records: ArrayLike,
    levels: ArrayLike = 100,
    delta: ArrayLike = 0.05,
) -> tuple[Real, Real]:
    """Bound the true accuracy of a submission to a holdout that reveals only its records.

    A holdout has n independent rows. A model that is right on s of them has the level
    floor(m s / n), where m is `levels`. It is a record if its level is above that of every earlier
    submission. The submitter is told whether it is a record and, if so, its level. Each model may
    depend on these answers in any way, but on nothing else about the holdout.

    Consider the j-th distinct submission, with r records before it. Let v be the highest level so
    far, counting its own. With C for a binomial coefficient, put

        a    = delta / (2 j (j + 1) (r + 1) (r + 2) C(j - 1, r) C(m + 1, r))
        low  = the lower Clopper-Pearson limit for ceil(v n / m) of n
        high = the upper Clopper-Pearson limit for min(n, ceil((v + 1) n / m) - 1) of n

    where each limit is one-sided, and misses with probability a. Then, except with probability
    delta, for all submissions at once and however many there are: a record's true accuracy is from
    low to high, and every other submission's is at most high.

    This is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md. `verification.Holdout` answers by this rule.

    Parameters
    ----------
    n : array_like
        The number of rows, a whole number from 1 to 1e9.
    level : array_like
        v, the highest level so far. A whole number from 0 to `levels`, which some number of right
        rows must give.
    submission : array_like
        j, the submission's number. The first is 1, and repeats are not counted.
    records : array_like
        r, the number of records before this submission. It is less than `submission`, and at most
        `levels` + 1.
    levels : array_like, default 100
        m, the level of a model that is always right. A whole number from 1 to 1e9.
    delta : array_like, default 0.05
        The allowed probability that any limit ever misses, strictly between 0 and 1.

    Returns
    -------
    low : float or ndarray
        The lower limit, rounded down. It holds only if the submission is a record.
    high : float or ndarray
        The upper limit, rounded up.

    Examples
    --------
    The first submission to 5,000 rows, and a record at the 200th:

    >>> low, high = ledger_limits(n=5000, level=85, submission=1, records=0)
    >>> round(low, 6), round(high, 6)
    (0.836972, 0.871835)
    >>> low, high = ledger_limits(n=5000, level=90, submission=200, records=5)
    >>> round(low, 6), round(high, 6)
    (0.849809, 0.946244)
    """
    n, v, j, r, m, delta = together(
        n=whole("n", n, 1),
        level=whole("level", level, 0),
        submission=whole("submission", submission, 1),
        records=whole("records", records, 0),
        levels=whole("levels", levels, 1),
        delta=probability("delta", delta),
    )
    require("n", n, n <= _LARGEST, "at most 1e9")
    require("levels", m, m <= _LARGEST, "at most 1e9")
    require("level", v, v <= m, "at most levels")
    require("records", r, r < j, "less than submission")
    require("records", r, r <= m + 1, "at most levels + 1")
    fewest, most = _fewest_right(n, m, v), np.minimum(n, _fewest_right(n, m, v + 1) - 1)
    require("level", v, fewest <= most, "one that some number of right rows gives")

    shares = np.log(2 * j * (j + 1) * (r + 1) * (r + 2))
    histories = _log_choose(j - 1, r) + _log_choose(m + 1, r)
    log_chance = np.log(delta) - shares - histories - _MARGIN
    low = _lower_limit(fewest, n, log_chance)
    high = 1 - _lower_limit(n - most, n, log_chance)  # from the share of rows that are wrong
    return result(np.nextafter(low, 0)), result(np.nextafter(high, 1))


def _fewest_right(n: Array, levels: Array, level: Array) -> Array:
    """Return ceil(level n / levels), in exact arithmetic."""
    product = level.astype(np.int64) * n.astype(np.int64)
    return np.asarray(-(-product // levels.astype(np.int64)), dtype=np.float64)


def _log_choose(total: Array, chosen: Array) -> Array:
    from scipy.special import betaln

    return np.asarray(-np.log1p(total) - betaln(total - chosen + 1, chosen + 1))


def _lower_limit(right: Array, n: Array, log_chance: Array) -> Array:
    """Return the p at which `right` or more of n has the probability exp(log_chance).

    That probability can be too small for a float, so Newton's method works on its logarithm, as a
    function of ln p. The function is concave, so from a start below the root the steps rise to it.
    """
    from scipy.special import betainc

    count = np.maximum(right, 1)  # the limit for none right is 0, and is put in at the end
    ways = _log_choose(n, count)
    by_union = (log_chance - ways) / count
    by_hoeffding = count / n - np.sqrt(-log_chance / (2 * n))
    with np.errstate(divide="ignore"):
        log_p = np.maximum(by_union, np.log(np.maximum(by_hoeffding, 0)))

    for _ in range(_NEWTON_STEPS):
        p, q = np.exp(log_p), -np.expm1(log_p)
        log_first = ways + count * log_p + (n - count) * np.log(q)  # of the tail's first term
        # Each later term is at most `ratio` times the one before, and p < count / n keeps it < 1.
        ratio = (n - count) * p / ((count + 1) * q)
        tail = betainc(count, n - count + 1, p)
        log_tail = np.where(
            tail > _FAR_TAIL, np.log(np.maximum(tail, _FAR_TAIL)), log_first - np.log1p(-ratio)
        )
        shortfall = log_chance - log_tail
        slope = count * np.exp(log_first - log_tail)
        log_p = log_p + shortfall / slope
        if np.all(np.abs(shortfall) < 100 * _MARGIN):
            break  # the last step leaves under a hundredth of the shortfall
    return np.where(right > 0, np.exp(log_p), 0.0)
