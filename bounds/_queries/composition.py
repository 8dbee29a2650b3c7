"""How far a query in [-1, 1] can overfit after one piece of the composition is published."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, probability, require, result, together


def encrypermute_overfit(*, n: ArrayLike, delta: ArrayLike) -> Real:
    """Bound how far a query can overfit after the output of Encrypermute alone is published.

    An algorithm is (eps, delta)-post hoc generalizing if, except with probability delta, a query
    chosen after seeing its output has a sample mean within eps of its true mean. Queries have
    values in [-1, 1]. Encrypermute hides some sample points under a key made from the order of
    others. By Lemma 3.3 of Nissim, Smith, Steinke, Stemmer and Ullman (2018), it has this property
    with

        eps = sqrt(2 ln(2 / delta) / n)

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The bound eps.

    Examples
    --------
    >>> round(encrypermute_overfit(n=4096, delta=0.05), 6)
    0.042441
    """
    return prefix_overfit(n=n, m=0, delta=delta)


def prefix_overfit(*, n: ArrayLike, m: ArrayLike, delta: ArrayLike) -> Real:
    """Bound how far a query can overfit after the first m sample points are published.

    An algorithm is (eps, delta)-post hoc generalizing if, except with probability delta, a query
    chosen after seeing its output has a sample mean within eps of its true mean. Queries have
    values in [-1, 1]. Publishing the first m points has this property with

        eps = 2 m / n + sqrt(2 (n - m) ln(2 / delta)) / n

    The argument is from section 3 of Nissim, Smith, Steinke, Stemmer and Ullman (2018). With these
    constants the bound is derived for gapcheck, and no person has refereed it. The proof is in
    docs/derivations.md.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    m : array_like
        The number of points that are published, from 0 to n.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.

    Returns
    -------
    float or ndarray
        The bound eps.

    Examples
    --------
    >>> round(prefix_overfit(n=4096, m=64, delta=0.05), 6)
    0.073358
    """
    n, m, delta = together(
        n=at_least("n", n, 1), m=at_least("m", m, 0), delta=probability("delta", delta)
    )
    require("m", m, m <= n, "at most n")
    return result(2 * (m / n) + np.sqrt(2 * (1 - m / n) * (math.log(2) - np.log(delta)) / n))
