"""Sparse tables: checking, sorting and scaling them at a cost that ignores the empty columns."""

import itertools
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from estimators._types import Array, Rows

_END = (2**63).to_bytes(8, "big")  # sorts between the words of negative and of positive entries


def checked_sparse(X: Any) -> csr_array:
    """Return a copy of floats with sorted columns, no repeated entry and no stored zero."""
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(f"X must be a non-empty table, got shape {X.shape}")
    if X.dtype.kind not in "biuf":
        raise ValueError(f"X must hold real numbers, got a sparse matrix of {X.dtype}")
    table = csr_array(X.astype(np.float64), copy=True)
    table.sum_duplicates()
    table.eliminate_zeros()
    if not (finite := np.isfinite(table.data)).all():
        entry = int(np.argmin(finite))
        row = int(np.searchsorted(table.indptr, entry, side="right")) - 1
        raise ValueError(
            f"X must be finite, got {table.data[entry]} at X[{row}, {table.indices[entry]}]"
        )
    return table


def distinct_rows(table: csr_array, codes: Rows) -> tuple[Rows, Rows]:
    """Sort and merge the pairs (row, code), in the order that a dense table's would have.

    Return one index for each distinct pair, and the place of every pair among those.

    Each row is spelt in bytes that sort as its dense form does. Where two rows first differ, a
    negative entry comes before a row that is 0 there, and a positive entry after it.
    """
    columns, bits = table.indices.astype(np.uint64), table.data.view(np.uint64)
    negative = table.data < 0
    words = np.empty((table.nnz, 2), ">u8")
    words[:, 0] = np.where(negative, columns, ~columns)
    words[:, 1] = np.where(negative, ~bits, bits)
    text, spans = words.tobytes(), itertools.pairwise(table.indptr.tolist())
    spelt = np.empty(len(codes), object)
    spelt[:] = [
        text[16 * start : 16 * stop] + _END + code.to_bytes(8, "big")
        for (start, stop), code in zip(spans, codes.tolist(), strict=True)
    ]
    _, first, places = np.unique(spelt, return_index=True, return_inverse=True)
    return first, places


def without_empty_columns(table: csr_array) -> tuple[csr_array, Rows]:
    """Return the columns that hold a non-zero, and their indices in `table`."""
    columns, places = np.unique(table.indices, return_inverse=True)
    shape = (table.shape[0], len(columns))
    narrow = csr_array((table.data.copy(), places, table.indptr.copy()), shape=shape)
    return narrow, columns.astype(np.int64)


def divided(table: csr_array, divisor: float) -> csr_array:
    """Divide each entry. SciPy multiplies by the reciprocal, which can overflow."""
    return csr_array((table.data / divisor, table.indices, table.indptr), shape=table.shape)


def squared_norms(table: csr_array) -> Array:
    rows = np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))
    return np.bincount(rows, table.data**2, table.shape[0]).astype(np.float64)


def largest_norm(table: csr_array) -> float:
    if not table.nnz:
        return 0.0
    peak = float(np.abs(table.data).max())  # dividing by it first keeps the squares finite
    return peak * float(np.sqrt(squared_norms(divided(table, peak)).max()))
