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
    """Return the 1996 American National Election Study, as statsmodels ships it (public domain).

    The label is +1 for an expected vote for Dole and -1 for Clinton. The nine features are the
    other columns, with the town's population in logarithms, each standardized over the table.
    """
    from statsmodels.datasets import anes96 as source

    data = source.load_pandas().data
    return _standardized(data.drop(columns=["vote", "popul"]), data["vote"] == 1)


@functools.cache
def randhie() -> Population:
    """Return the RAND Health Insurance Experiment, as statsmodels ships it (public domain).

    The label is +1 for at least one outpatient visit to a doctor. The nine features are the other
    columns, each standardized over the table.
    """
    from statsmodels.datasets import randhie as source

    data = source.load_pandas().data
    return _standardized(data.drop(columns="mdvis"), data["mdvis"] > 0)


def synthetic_population(*, rows: int, features: int, noise: float, rng: Seed) -> Population:
    """Draw a table of random unit vectors, labelled by a random half-space.

    Each label is then flipped, once and for all, with probability `noise`.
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
    """Return a seeded table of 32 rows in 4 dimensions with 10% of its labels flipped."""
    return synthetic_population(rows=32, features=4, noise=0.1, rng=0)


@functools.cache
def hard_population() -> Population:
    """Return a seeded table of 1,024 rows in 128 dimensions with 40% of its labels flipped.

    The rows are nearly orthogonal and the labels mostly noise, so a learner memorizes about as
    much as its stability allows.
    """
    return synthetic_population(rows=1024, features=128, noise=0.4, rng=0)


def _standardized(table: ArrayLike, positive: ArrayLike) -> Population:
    X = np.ascontiguousarray(table, dtype=np.float64)
    return Population.from_arrays((X - X.mean(axis=0)) / X.std(axis=0), np.where(positive, 1, -1))
