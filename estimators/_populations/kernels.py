"""Kernels on a finite table, as explicit features whose inner products are the kernel's values."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpstrf
from scipy.sparse import csr_array, issparse
from threadpoolctl import threadpool_limits

from estimators._arguments import between, positive, whole
from estimators._compile import compiled
from estimators._populations.sparse import divided, largest_norm, without_empty_columns
from estimators._types import Array, Rows

_MOST_ROWS = 5_000  # the Gram matrix is dense
_LEFT_OUT = 1e-13  # the factor stops when no entry of the Gram matrix is missed by more
_SETTINGS = {"rbf": ("bandwidth",), "linear": (), "polynomial": ("degree", "offset")}


@dataclass(frozen=True)
class RBF:
    bandwidth: float

    def gram(self, table: csr_array) -> Array:
        gram = np.empty((table.shape[0], table.shape[0]))
        columns, starts = table.indices.astype(np.int64), table.indptr.astype(np.int64)
        _fill_rbf(gram, table.data, columns, starts, self.bandwidth)
        return gram


@dataclass(frozen=True)
class Polynomial:
    degree: int
    offset: float

    def gram(self, table: csr_array) -> Array:
        # Dividing before the power is taken keeps every value in [-1, 1].
        scale = math.hypot(largest_norm(table), math.sqrt(self.offset))
        if not scale:
            raise ValueError("the polynomial kernel is 0 on this table, as X and offset are 0")
        rows = divided(table, scale)
        if 4 * rows.nnz > rows.shape[0] * rows.shape[1]:  # then the dense product is far faster
            dense = rows.toarray()
            inner = dense @ dense.T
        else:
            inner = (rows @ rows.T).toarray()
        return np.asarray((inner + (math.sqrt(self.offset) / scale) ** 2) ** self.degree)


def checked_kernel(name: str, **settings: float | None) -> RBF | Polynomial | None:
    """Return the kernel with these settings, or None for the linear one."""
    if not isinstance(name, str) or name not in _SETTINGS:
        raise ValueError(f"kernel must be one of {', '.join(_SETTINGS)}; got {name!r}")
    given = {setting: value for setting, value in settings.items() if value is not None}
    for setting, value in given.items():
        if setting not in _SETTINGS[name]:
            raise ValueError(f"the {name} kernel takes no {setting}, got {setting}={value!r}")
    if name == "rbf":
        return RBF(positive("bandwidth", given.get("bandwidth", 1.0)))
    if name == "polynomial":
        degree = whole("degree", given.get("degree", 2), 1, 100)
        return Polynomial(degree, between("offset", given.get("offset", 1.0), 0, math.inf) + 0.0)
    return None


def kernel_features(kernel: RBF | Polynomial, X: Array | csr_array) -> Array:
    """Return a row for each row of X, from the Gram matrix's pivoted Cholesky factor."""
    if X.shape[0] > _MOST_ROWS:
        raise ValueError(f"a kernel takes at most {_MOST_ROWS:,} distinct rows, got {X.shape[0]:,}")
    table, _ = without_empty_columns(X if issparse(X) else csr_array(X))
    with threadpool_limits(1):  # so that the features do not depend on the number of cores
        factor, pivots, rank, _ = dpstrf(kernel.gram(table), tol=_LEFT_OUT, lower=True)
    features = np.empty((len(factor), rank))
    features[pivots - 1] = np.tril(factor[:, :rank])
    return features


@compiled()
def _fill_rbf(gram: Array, values: Array, columns: Rows, starts: Rows, bandwidth: float) -> None:
    """Sum squared differences. Expanding the square would lose close rows' distance to rounding."""
    for first in range(len(gram)):
        for second in range(first + 1):
            i, j, squared = starts[first], starts[second], 0.0
            i_end, j_end = starts[first + 1], starts[second + 1]
            while i < i_end or j < j_end:
                in_first = j == j_end or (i < i_end and columns[i] <= columns[j])
                in_second = i == i_end or (j < j_end and columns[j] <= columns[i])
                difference = 0.0
                if in_first:
                    difference += values[i]
                    i += 1
                if in_second:
                    difference -= values[j]
                    j += 1
                squared += (difference / bandwidth) ** 2
            gram[first, second] = gram[second, first] = math.exp(-squared / 2)
