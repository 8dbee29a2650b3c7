"""How many adaptive queries an attack needs. None of these is a safe number of queries.

docs/derivations.md derives the estimates. They are first-order medians, not theorems.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, positive, probability, require, result, together


def post_selection_sample_size(*, k: ArrayLike, eps: ArrayLike, constant: ArrayLike) -> Real:
    """Return constant * sqrt(k) / eps**2.

    Up to logarithms, a mechanism needs that many points to answer k adaptive queries to within eps
    while no query overfits by more than eps. Nissim, Smith, Steinke, Stemmer and Ullman (2018),
    Theorem 1.2, give the rate and name no constant, so the caller must.

    >>> round(post_selection_sample_size(k=10_000, eps=0.1, constant=1))
    10000
    """
    k, eps, constant = together(
        k=at_least("k", k, 1), eps=probability("eps", eps), constant=positive("constant", constant)
    )
    return result(constant * np.sqrt(k) / eps / eps)


def fingerprinting_rounds(*, n: ArrayLike, eps: ArrayLike) -> Real:
    """Estimate k*, the rounds after which Algorithm 2 of Nissim et al. (2018) overfits by eps.

        k* = 5832 ln(96 / eps) n**2 eps**4

    It is a median, to first order, for the sample mean plus noise well under 3 eps. It is not a
    theorem and not a safe number of queries: other attacks win thousands of times sooner.

    >>> round(fingerprinting_rounds(n=100, eps=0.25))
    1355631
    """
    n, eps = together(n=at_least("n", n, 1), eps=probability("eps", eps))
    return result(5832 * (math.log(96) - np.log(eps)) * (n * eps**2) ** 2)


def estimated_sharpened_rounds(*, n: ArrayLike, eps: ArrayLike, sigma: ArrayLike = 0.0) -> Real:
    """Estimate the rounds after which the sharpened analyst's query in [-1, 1] overfits by eps.

        k = (1.2 n + 6 n**2 sigma**2) z**2,   with 2 Phi(z) - 1 = eps / (1 - eps / 8)

    The mechanism is the sample mean plus Gaussian noise of standard deviation sigma, well under
    3 eps. eps is at most 0.8.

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
    """Estimate the random submissions whose majority vote gains `gain` on a plain leaderboard.

        k = pi n z**2,   with Phi(z) = 1/2 + gain

    This is the attack of Blum and Hardt (ICML 2015). All of the gain is noise; it is below 1/2.

    >>> round(estimated_boosting_rounds(n=10_000, gain=0.02))
    79
    """
    from scipy.special import erfinv

    n, gain = together(n=at_least("n", n, 1), gain=positive("gain", gain))
    require("gain", gain, gain < 0.5, "below 0.5")
    return result(2 * math.pi * n * erfinv(2 * gain) ** 2)
