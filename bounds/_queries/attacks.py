"""How many adaptive queries an attack needs. None of these is a safe number of queries.

docs/derivations.md derives the estimates. They are first-order medians, not theorems.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, positive, probability, require, result, together


def post_selection_sample_size(*, k: ArrayLike, eps: ArrayLike, constant: ArrayLike) -> Real:
    """Return the order of the sample size that k adaptive queries require.

    A query overfits by the distance between its mean on the sample and its true mean. Suppose that
    a mechanism answers k adaptively chosen queries to within eps, and lets no query overfit by more
    than eps. Then, up to logarithmic factors, it needs

        n = constant sqrt(k) / eps**2

    points. Theorem 1.2 of Nissim, Smith, Steinke, Stemmer and Ullman (2018) gives this rate. It
    names no constant, so the caller must supply one.

    Parameters
    ----------
    k : array_like
        The number of queries, at least 1.
    eps : array_like
        The accuracy of the answers and the limit on overfitting, strictly between 0 and 1.
    constant : array_like
        The factor in front of the rate. Positive.

    Returns
    -------
    float or ndarray
        The sample size, not rounded.

    Examples
    --------
    >>> round(post_selection_sample_size(k=10_000, eps=0.1, constant=1))
    10000
    """
    k, eps, constant = together(
        k=at_least("k", k, 1), eps=probability("eps", eps), constant=positive("constant", constant)
    )
    return result(constant * np.sqrt(k) / eps / eps)


def fingerprinting_rounds(*, n: ArrayLike, eps: ArrayLike) -> Real:
    """Estimate how many queries the fingerprinting attack needs to overfit by eps.

    A query overfits by the distance between its mean on the sample and its true mean. The attack is
    Algorithm 2 of Nissim, Smith, Steinke, Stemmer and Ullman (2018). Against the sample mean, plus
    noise well under 3 eps, its last query overfits by eps after about

        k* = 5832 ln(96 / eps) n**2 eps**4

    rounds. The estimate is derived for gapcheck, in docs/derivations.md, and no person has refereed
    it. It is a median, to first order: not a theorem, and not a safe number of queries. Other
    attacks win thousands of times sooner; see `estimated_sharpened_rounds`.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    eps : array_like
        The overfit to reach, which is also the attack's own parameter. Strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The number of rounds k*, not rounded.

    Examples
    --------
    >>> round(fingerprinting_rounds(n=100, eps=0.25))
    1355631
    """
    n, eps = together(n=at_least("n", n, 1), eps=probability("eps", eps))
    return result(5832 * (math.log(96) - np.log(eps)) * (n * eps**2) ** 2)


def estimated_sharpened_rounds(*, n: ArrayLike, eps: ArrayLike, sigma: ArrayLike = 0.0) -> Real:
    """Estimate how many queries the sharpened fingerprinting attack needs to overfit by eps.

    A query overfits by the distance between its mean on the sample and its true mean. The
    fingerprinting attack scores each possible point by how likely it is to be in the sample. In the
    sharpened form its last query, with values in [-1, 1], is the sign of that score. Against the
    sample mean plus Gaussian noise, it overfits by eps after about

        k = (1.2 n + 6 n**2 sigma**2) z**2,   with 2 Phi(z) - 1 = eps / (1 - eps / 8)

    rounds, where Phi is the standard normal distribution function. The estimate is derived for
    gapcheck, in docs/derivations.md, and no person has refereed it. It is a median, to first order:
    not a theorem, and not a safe number of queries.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    eps : array_like
        The overfit to reach. Positive, and at most 0.8.
    sigma : array_like, default 0.0
        The standard deviation of the noise in the answers, at least 0. The estimate assumes that it
        is well under 3 eps.

    Returns
    -------
    float or ndarray
        The number of rounds, not rounded.

    Examples
    --------
    >>> round(estimated_sharpened_rounds(n=10_000, eps=0.04))
    30
    """
    from scipy.special import erfinv

    n, eps, sigma = together(
        n=at_least("n", n, 1), eps=positive("eps", eps), sigma=at_least("sigma", sigma, 0)
    )
    require("eps", eps, eps <= 0.8, "at most 0.8")
    return result((1.2 * n + 6 * (n * sigma) ** 2) * 2 * erfinv(eps / (1 - eps / 8)) ** 2)


def estimated_boosting_rounds(*, n: ArrayLike, gain: ArrayLike) -> Real:
    """Estimate how many random submissions it takes to inflate a leaderboard score by `gain`.

    In the attack of Blum and Hardt (ICML 2015), one submits random labels, and then the majority
    vote of the submissions that did better than chance. The vote's true accuracy is 1/2, so all of
    its gain is noise. On a leaderboard that shows every score, it gains `gain` after about

        k = pi n z**2,   with Phi(z) = 1/2 + gain

    submissions, where Phi is the standard normal distribution function. The estimate is derived for
    gapcheck, in docs/derivations.md, and no person has refereed it. It is a median, to first order:
    not a theorem, and not a safe number of queries.

    Parameters
    ----------
    n : array_like
        The number of points in the test set, at least 1.
    gain : array_like
        The rise in the reported accuracy above 1/2. Strictly between 0 and 0.5.

    Returns
    -------
    float or ndarray
        The number of submissions, not rounded.

    Examples
    --------
    >>> round(estimated_boosting_rounds(n=10_000, gain=0.02))
    79
    """
    from scipy.special import erfinv

    n, gain = together(n=at_least("n", n, 1), gain=positive("gain", gain))
    require("gain", gain, gain < 0.5, "below 0.5")
    return result(2 * math.pi * n * erfinv(2 * gain) ** 2)
