"""How far a query in [-1, 1] can overfit after one piece of the composition is published."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import Real, at_least, probability, require, result, together


def encrypermute_overfit(*, n: ArrayLike, delta: ArrayLike) -> Real:
    """Return eps such that Encrypermute alone is (eps, delta)-post hoc generalizing.

        eps = sqrt(2 ln(2 / delta) / n)

    Nissim, Smith, Steinke, Stemmer and Ullman (2018), Lemma 3.3.

    >>> round(encrypermute_overfit(n=4096, delta=0.05), 6)
    0.042441
    """
    return prefix_overfit(n=n, m=0, delta=delta)


def prefix_overfit(*, n: ArrayLike, m: ArrayLike, delta: ArrayLike) -> Real:
    """Return eps such that publishing the first m points is (eps, delta)-post hoc generalizing.

        eps = 2 m / n + sqrt(2 (n - m) ln(2 / delta)) / n

    Nissim et al. (2018), section 3, with the constants derived in docs/derivations.md.

    >>> round(prefix_overfit(n=4096, m=64, delta=0.05), 6)
    0.073358
    """
    n, m, delta = together(
        n=at_least("n", n, 1), m=at_least("m", m, 0), delta=probability("delta", delta)
    )
    require("m", m, m <= n, "at most n")
    return result(2 * (m / n) + np.sqrt(2 * (1 - m / n) * (math.log(2) - np.log(delta)) / n))
