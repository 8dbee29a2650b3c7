"""The built-in populations. All have labels -1 and +1, so every loss applies to each."""

import functools

import numpy as np
from numpy.typing import ArrayLike

from estimators._arguments import between, generator_of, whole
from estimators._population import Population
from estimators._types import Seed

_MOST_CELLS = 10**8


@functools.cache
def anes96() -> Population:
    """Return the 1996 American National Election Study as a population.

    The data are in the public domain, and are read from the copy that statsmodels ships. The label
    is +1 for an expected vote for Dole and -1 for Clinton. The nine features are the other columns,
    with the town's population in logarithms. Each is standardized over the table.

    Returns
    -------
    Population
        The table, in which every respondent is equally likely.

    Examples
    --------
    >>> anes96().X.shape
    (943, 9)
    """
    from statsmodels.datasets import anes96 as source

    data = source.load_pandas().data
    return _standardized(data.drop(columns=["vote", "popul"]), data["vote"] == 1)


@functools.cache
def randhie() -> Population:
    """Return the RAND Health Insurance Experiment as a population.

    The data are in the public domain, and are read from the copy that statsmodels ships. The label
    is +1 for at least one outpatient visit to a doctor, and -1 for none. The nine features are the
    other columns, each standardized over the table.

    Returns
    -------
    Population
        The table, with equal records merged into one row of greater weight.

    Examples
    --------
    >>> randhie().X.shape
    (4086, 9)
    """
    from statsmodels.datasets import randhie as source

    data = source.load_pandas().data
    return _standardized(data.drop(columns="mdvis"), data["mdvis"] > 0)


def synthetic_population(*, rows: int, features: int, noise: float, rng: Seed) -> Population:
    """Draw a random table for binary classification.

    The rows are random unit vectors, labelled -1 or +1 by the side of a random hyperplane through
    the origin on which they lie. Each label is then flipped with probability `noise`. The flips are
    part of the table: they are not drawn again for each sample.

    Parameters
    ----------
    rows : int
        The number of points to draw, at least 2.
    features : int
        Their dimension, at least 1. The product of `rows` and `features` is at most 1e8.
    noise : float
        The probability that a label is flipped, from 0 to 0.5.
    rng : int, SeedSequence, Generator or None
        The source of randomness, or a seed of at least 0 for one. None gives different draws on
        every call.

    Returns
    -------
    Population
        The table, in which every drawn point is equally likely.

    Examples
    --------
    >>> synthetic_population(rows=50, features=3, noise=0.1, rng=0).X.shape
    (50, 3)
    """
    rows = whole("rows", rows, 2, _MOST_CELLS)
    features = whole("features", features, 1, _MOST_CELLS // rows)
    noise = between("noise", noise, 0, 0.5)
    generator = generator_of(rng)
    X = generator.standard_normal((rows, features))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    side = X @ generator.standard_normal(features) > 0
    return Population.from_arrays(X, np.where(side ^ (generator.random(rows) < noise), 1, -1))


@functools.cache
def easy_population() -> Population:
    """Return a small, fixed table for binary classification.

    It is `synthetic_population` with 32 rows in 4 dimensions and a fixed seed. Each label was
    flipped with probability 0.1.

    Returns
    -------
    Population
        The same table on every call, with labels -1 and +1.

    Examples
    --------
    >>> easy_population().X.shape
    (32, 4)
    """
    return synthetic_population(rows=32, features=4, noise=0.1, rng=0)


@functools.cache
def hard_population() -> Population:
    """Return a fixed table on which learners overfit.

    It is `synthetic_population` with 1,024 rows in 128 dimensions and a fixed seed. Each label was
    flipped with probability 0.4. The rows are nearly orthogonal and the labels are mostly noise, so
    a learner memorizes about as much as its stability allows.

    Returns
    -------
    Population
        The same table on every call, with labels -1 and +1.

    Examples
    --------
    >>> hard_population().X.shape
    (1024, 128)
    """
    return synthetic_population(rows=1024, features=128, noise=0.4, rng=0)


def _standardized(table: ArrayLike, positive: ArrayLike) -> Population:
    X = np.ascontiguousarray(table, dtype=np.float64)
    return Population.from_arrays((X - X.mean(axis=0)) / X.std(axis=0), np.where(positive, 1, -1))
