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
    whole_result,
)
from bounds._queries import widths
from bounds._queries.records import WIDTHS
from bounds._record import chosen, names
from bounds._search import first_true

QUERY_METHODS = names(WIDTHS)
ADAPTIVE_QUERY_METHODS = names(chosen("best", WIDTHS))


def query_width(
    *,
    n: ArrayLike,
    k: ArrayLike,
    delta: ArrayLike,
    method: str,
    records: ArrayLike | None = None,
    m: ArrayLike | None = None,
) -> Real:
    """Bound the error with which a mechanism answers k queries from one sample.

    A query asks for the population mean of a function with values in [0, 1]. Except with
    probability delta, all k answers are within the returned width of their true means. For queries
    with values in [-1, 1], double it.

    The mechanism must run with the parameters that `query_plan` gives. Each method has a function
    that states its theorem, conditions and source: "splitting" has `splitting_width`, and so on.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.
    method : str
        The mechanism that answers the queries: one of `QUERY_METHODS`. There is no default, because
        each width holds only for its own mechanism.
    records : array_like, optional
        The most scores that are ever revealed, a whole number from 1 to 100,000. The method
        "records" requires it, and the others refuse it.
    m : array_like, optional
        For the method "records" only: scores are rounded to multiples of 1 / m. A whole number from
        1 to 2**53; the default is the best one.

    Returns
    -------
    float or ndarray
        The width. A value of 1/2 or more says nothing, as always answering 1/2 achieves it.

    Notes
    -----
    "nonadaptive" and "splitting" are Hoeffding's inequality with a union bound. The other widths
    are wholly or partly derived for gapcheck, and no person has refereed them.

    Examples
    --------
    >>> round(query_width(n=1e6, k=1e4, delta=0.05, method="nonadaptive"), 8)
    0.00253961
    """
    return result(_width(method, records, m)(n=n, k=k, delta=delta))


def _width(method: str, records: ArrayLike | None, m: ArrayLike | None) -> Callable[..., Real]:
    if not isinstance(method, str) or method not in QUERY_METHODS:
        raise ValueError(
            f"method must be one of {', '.join(QUERY_METHODS)}; got {method!r}. "
            "query_plan finds the best mechanism"
        )
    if method == "records":
        if records is None:
            raise ValueError("records must be given for method='records', got None")
        return functools.partial(widths.records_width, records=records, m=m)
    if records is not None or m is not None:
        raise ValueError(f"records and m are only for method='records', got method={method!r}")
    return WIDTHS[QUERY_METHODS.index(method)].function


@dataclass(frozen=True)
class QueryPlan:
    """A mechanism for answering queries, with its settings and its proved error.

    `query_plan` returns one.

    Attributes
    ----------
    method : str
        The mechanism's name, one of `QUERY_METHODS`.
    width : float
        The bound on the error of every answer, as `query_width` gives it.
    parameters : dict
        The setting at which that width holds. "splitting" has "points", the number of points for
        each query. "rounded_mean" and "records" have "m", for rounding to multiples of 1 / m. The
        Gaussian methods have "sigma", the standard deviation of the noise. "nonadaptive" has none.

    Examples
    --------
    >>> plan = query_plan(n=1e6, k=100, delta=0.05, method="splitting")
    >>> plan.parameters, round(plan.width, 4), plan.vacuous
    ({'points': 10000}, 0.0204, False)
    """

    method: str
    width: float
    parameters: dict[str, float]

    @property
    def vacuous(self) -> bool:
        """Whether the width is 1/2 or more, so that always answering 1/2 does as well."""
        return self.width >= 0.5

    @property
    def description(self) -> str:
        """The mechanism with its settings, in words."""
        if self.parameters.get("m", 0) > 10**12:  # as for a single query
            return "the plain mean"
        return WIDTHS[QUERY_METHODS.index(self.method)].mechanism.format(**self.parameters)


def query_plan(
    *, n: float, k: float, delta: float, method: str = "best", records: int | None = None
) -> QueryPlan:
    """Choose and tune a mechanism that answers k adaptive queries from one sample.

    A query asks for the population mean of a function with values in [0, 1]. Each query may be
    chosen after seeing the earlier answers. This finds the mechanism with the least proved error,
    and the setting at which it has that error. Unlike `query_width`, it takes scalars only.

    Parameters
    ----------
    n : float
        The number of points in the sample, at least 1.
    k : float
        The number of queries, at least 1.
    delta : float
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.
    method : str, default "best"
        One of `QUERY_METHODS`, to tune that mechanism. "best" chooses from
        `ADAPTIVE_QUERY_METHODS`, which allow adaptive queries and answer every one.
    records : int, optional
        The most scores that are ever revealed, from 1 to 100,000. The method "records" requires it,
        and the others refuse it.

    Returns
    -------
    QueryPlan
        The mechanism's name, width and setting.

    Notes
    -----
    "nonadaptive" and "splitting" are Hoeffding's inequality with a union bound. The other widths
    are wholly or partly derived for gapcheck, and no person has refereed them.

    Examples
    --------
    >>> plan = query_plan(n=1e6, k=1e4, delta=0.05)
    >>> plan.method, round(plan.width, 6), round(plan.parameters["sigma"], 4)
    ('gaussian_information', 0.081958, 0.0077)
    """
    if np.ndim(n) or np.ndim(k) or np.ndim(delta) or np.ndim(records):  # type: ignore[arg-type]
        raise ValueError("query_plan takes one n, k and delta; query_width broadcasts")
    methods: Collection[str] = ADAPTIVE_QUERY_METHODS if method == "best" else [method]
    width, name = min((_width(x, records, None)(n=n, k=k, delta=delta), x) for x in methods)
    point = widths.checked(n, k, delta)
    options = {} if records is None else {"records": records}
    return QueryPlan(name, width, WIDTHS[QUERY_METHODS.index(name)].settings(*point, **options))


def query_sample_size(
    *,
    width: ArrayLike,
    k: ArrayLike,
    delta: ArrayLike,
    method: str,
    records: ArrayLike | None = None,
    m: ArrayLike | None = None,
) -> int | Any:
    """Return the smallest sample that is proved to answer k queries to a given accuracy.

    This solves `query_width` for n. See that function for the guarantee, and for which widths are
    derived for gapcheck and have not been refereed.

    Parameters
    ----------
    width : array_like
        The largest acceptable error of an answer, for queries with values in [0, 1]. Positive.
    k : array_like
        The number of queries, at least 1.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.
    method : str
        The mechanism that answers the queries: one of `QUERY_METHODS`. There is no default, because
        each width holds only for its own mechanism.
    records : array_like, optional
        The most scores that are ever revealed, a whole number from 1 to 100,000. The method
        "records" requires it, and the others refuse it.
    m : array_like, optional
        For the method "records" only: scores are rounded to multiples of 1 / m. A whole number from
        1 to 2**53; the default is the best one.

    Returns
    -------
    int or ndarray of int
        The least n at which `query_width` is at most `width`.

    Raises
    ------
    ValueError
        If no n up to 2**53 is enough.

    Examples
    --------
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
    return whole_result(n)


def query_capacity(
    *,
    n: ArrayLike,
    width: ArrayLike,
    delta: ArrayLike,
    method: str,
    records: ArrayLike | None = None,
    m: ArrayLike | None = None,
) -> int | Any:
    """Return the most queries that a sample is proved to answer to a given accuracy.

    This solves `query_width` for k. See that function for the guarantee, and for which widths are
    derived for gapcheck and have not been refereed.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    width : array_like
        The largest acceptable error of an answer, for queries with values in [0, 1]. Positive.
    delta : array_like
        The allowed probability that some answer is off by more than the width, strictly between 0
        and 1.
    method : str
        The mechanism that answers the queries: one of `QUERY_METHODS`. There is no default, because
        each width holds only for its own mechanism.
    records : array_like, optional
        The most scores that are ever revealed, a whole number from 1 to 100,000. The method
        "records" requires it, and the others refuse it.
    m : array_like, optional
        For the method "records" only: scores are rounded to multiples of 1 / m. A whole number from
        1 to 2**53; the default is the best one.

    Returns
    -------
    int or ndarray of int
        The largest k at which `query_width` is at most `width`. It is 0 if even one query is too
        many, and is capped at 2**53.

    Examples
    --------
    >>> query_capacity(n=10_000, width=0.02, delta=0.05, method="nonadaptive")
    74
    """
    n, width, delta = together(
        n=at_least("n", n, 1), width=positive("width", width), delta=probability("delta", delta)
    )
    at = functools.partial(_width(method, records, m), n=n, delta=delta)
    none = np.zeros(np.shape(at(k=1)))
    k = first_true(lambda k: at(k=k) > width, none, LARGEST_COUNT + 1) - 1
    return whole_result(k)
