"""A table as a solver sees it: rows of norm at most 1, and targets in [-1, 1]."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, csr_array

from estimators._population import Population, dense_population
from estimators._populations.sparse import divided, largest_norm, without_empty_columns
from estimators._types import Array, Rows


@dataclass(frozen=True, eq=False)
class Design:
    X: Array
    y: Array
    scale: float


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows that one sample holds, on just the columns where one of them is not 0."""

    X: csr_array
    y: Array
    shares: Array  # a matrix of one row
    columns: Rows  # as indices into the design's


@dataclass(frozen=True, eq=False)
class SparseDesign:
    """A sparse table without its empty columns. `features` names the rest in the population's X."""

    X: csr_array
    by_column: csc_array
    features: Rows
    y: Array
    scale: float

    def sample(self, shares: Array) -> Sample:
        drawn = np.flatnonzero(shares)
        X, columns = without_empty_columns(self.X[drawn])
        return Sample(X, self.y[drawn], shares[None, drawn], columns)

    def predictions(self, sample: Sample, weights: Array) -> Array:
        """Predict on every row of the table, reading only the sample's columns."""
        return np.asarray(self.by_column[:, sample.columns] @ weights)


@functools.lru_cache(maxsize=4)
def design_of(population: Population, classifies: bool) -> Design:
    X = dense_population(population).X
    peak = float(np.abs(X).max())  # dividing by it first keeps the squares finite
    scale = peak * float(np.linalg.norm(X / peak, axis=1).max()) if peak else 1.0
    return Design(X / scale, _targets(population, classifies), scale)


@functools.lru_cache(maxsize=4)
def sparse_design_of(population: Population, classifies: bool) -> SparseDesign:
    X, features = without_empty_columns(population.X)
    scale = largest_norm(X) or 1.0
    X = divided(X, scale)
    return SparseDesign(X, X.tocsc(), features, _targets(population, classifies), scale)


def _targets(population: Population, classifies: bool) -> Array:
    labels = np.unique(population.y)
    if classifies:
        if len(labels) != 2:
            raise ValueError(
                f"a classification loss needs exactly two labels in y, got {len(labels)}: "
                f"{labels[:5].tolist()}{' and more' if len(labels) > 5 else ''}"
            )
        return np.where(population.y == labels[1], 1.0, -1.0)
    if labels.dtype.kind != "f":
        raise ValueError(f"the squared loss needs numbers in y, got {str(labels[0])!r}")
    worst = max(labels[0], labels[-1], key=abs)
    if abs(worst) > 1:
        raise ValueError(f"the squared loss needs |y| <= 1, got y = {worst}; rescale y")
    return np.array(population.y)
