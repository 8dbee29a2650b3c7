"""Choose among the widths, and solve them for n and for k."""

import functools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    Real,
    at_least,
    positive,
    probability,
    require,
    result,
    together,
)
from bounds._queries import widths
from bounds._search import first_true

_WIDTHS: dict[str, Callable[..., Real]] = {
    "nonadaptive": widths.nonadaptive_width,
    "splitting": widths.splitting_width,
    "rounded_mean": widths.rounded_mean_width,
    "records": widths.records_width,
    "gaussian_transfer": widths.gaussian_transfer_width,
    "gaussian_information": widths.gaussian_information_width,
}
QUERY_METHODS = tuple(_WIDTHS)
ADAPTIVE_QUERY_METHODS = tuple(m for m in _WIDTHS if m not in ("nonadaptive", "records"))


def query_width(
    *,
    n: ArrayLike,
    k: ArrayLike,
    delta: ArrayLike,
    method: str,
    records: ArrayLike | None = None,
    m: ArrayLike | None = None,
) -> Real:
    """Return w such that, with probability 1 - delta, all k answers are within w of the truth.

    Queries have values in [0, 1]; double w for [-1, 1]. From 1/2 up, w is vacuous. `method` is one
    of `QUERY_METHODS` and has no default, because each width holds only for its own mechanism,
    run with the parameters that `query_plan` gives. `records` and `m` are for "records" alone.

    >>> round(query_width(n=1e6, k=1e4, delta=0.05, method="nonadaptive"), 8)
    0.00253961
    """
    return result(_width(method, records, m)(n=n, k=k, delta=delta))


def _width(method: str, records: ArrayLike | None, m: ArrayLike | None) -> Callable[..., Real]:
    if not isinstance(method, str) or method not in _WIDTHS:
        raise ValueError(
            f"method must be one of {', '.join(_WIDTHS)}; got {method!r}. "
            "query_plan finds the best mechanism"
        )
    if method == "records":
        if records is None:
            raise ValueError("records must be given for method='records', got None")
        return functools.partial(widths.records_width, records=records, m=m)
    if records is not None or m is not None:
        raise ValueError(f"records and m are only for method='records', got method={method!r}")
    return _WIDTHS[method]


@dataclass(frozen=True)
class QueryPlan:
    """A mechanism and its proved width. `parameters` holds `m`, `sigma` or `points` a query."""

    method: str
    width: float
    parameters: dict[str, float]

    @property
    def vacuous(self) -> bool:
        """Whether answering 1/2 to everything does as well."""
        return self.width >= 0.5


def query_plan(
    *, n: float, k: float, delta: float, method: str = "best", records: int | None = None
) -> QueryPlan:
    """Return the mechanism with the least width for k adaptive queries, or the one named.

    "best" chooses from `ADAPTIVE_QUERY_METHODS`, which answer every query. Arguments are scalars.

    >>> plan = query_plan(n=1e6, k=1e4, delta=0.05)
    >>> plan.method, round(plan.width, 6), round(plan.parameters["sigma"], 4)
    ('gaussian_information', 0.081958, 0.0077)
    """
    if np.ndim(n) or np.ndim(k) or np.ndim(delta) or np.ndim(records):  # type: ignore[arg-type]
        raise ValueError("query_plan takes one n, k and delta; query_width broadcasts")
    names: Collection[str] = ADAPTIVE_QUERY_METHODS if method == "best" else [method]
    width, name = min((_width(x, records, None)(n=n, k=k, delta=delta), x) for x in names)
    point = widths.checked(n, k, delta)
    parameters: dict[str, Callable[[], dict[str, float]]] = {
        "nonadaptive": dict,
        "splitting": lambda: {"points": int(n // k)},
        "rounded_mean": lambda: {"m": int(widths.best_rounding(*point)[0])},
        "records": lambda: {"m": int(widths.best_records(n, k, delta, records or 0, None)[0])},
        "gaussian_transfer": lambda: {"sigma": float(widths.best_transfer_noise(*point)[0])},
        "gaussian_information": lambda: {"sigma": float(widths.best_information_noise(*point)[0])},
    }
    return QueryPlan(name, width, parameters[name]())


def query_sample_size(
    *,
    width: ArrayLike,
    k: ArrayLike,
    delta: ArrayLike,
    method: str,
    records: ArrayLike | None = None,
    m: ArrayLike | None = None,
) -> int | Any:
    """Return the least n at which `query_width` is at most `width`. It raises if n > 2**53.

    >>> query_sample_size(width=0.02, k=74, delta=0.05, method="nonadaptive")
    9992
    """
    width, k, delta = together(
        width=positive("width", width), k=at_least("k", k, 1), delta=probability("delta", delta)
    )
    at = functools.partial(_width(method, records, m), k=k, delta=delta)
    reachable = at(n=LARGEST_COUNT) <= width
    require("width", width, reachable, f"one that {method} reaches with n <= 2**53")
    n = first_true(lambda n: at(n=n) <= width, np.zeros(np.shape(reachable)), LARGEST_COUNT)
    return n if n.ndim else int(n)


def query_capacity(
    *,
    n: ArrayLike,
    width: ArrayLike,
    delta: ArrayLike,
    method: str,
    records: ArrayLike | None = None,
    m: ArrayLike | None = None,
) -> int | Any:
    """Return the most queries for which `query_width` is at most `width`.

    It is 0 if even one is too many, and stops at 2**53.

    >>> query_capacity(n=10_000, width=0.02, delta=0.05, method="nonadaptive")
    74
    """
    n, width, delta = together(
        n=at_least("n", n, 1), width=positive("width", width), delta=probability("delta", delta)
    )
    at = functools.partial(_width(method, records, m), n=n, delta=delta)
    none = np.zeros(np.shape(at(k=1)))
    k = first_true(lambda k: at(k=k) > width, none, LARGEST_COUNT + 1) - 1
    return k if k.ndim else int(k)
