"""The tail bounds solved for delta, and for n."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bounds._arguments import (
    LARGEST_COUNT,
    Array,
    Real,
    at_least,
    positive,
    probability,
    result,
    together,
    unit_problem,
    whole_result,
)
from bounds._record import Bound
from bounds._search import Integers, first_true, zoom_to_minimum
from bounds._upper.best_tail import least_tail, tail, tail_records

_SMALLEST_DELTA = 1e-307

# Every n up to 1,024, then 16 to the octave. The powers of two are there because BKZ jumps at them.
_SIZES = np.union1d(np.arange(1, 1025), 2 ** (np.arange(160, 53 * 16 + 1) / 16)).astype(np.int64)


def tail_probability(
    *,
    n: ArrayLike,
    gamma: ArrayLike,
    gap: ArrayLike,
    method: str = "best",
    loss_range: ArrayLike = 1.0,
    two_sided: bool = False,
    symmetric: bool = False,
) -> Real:
    """Bound the probability that a stable learner's gap exceeds a given value.

    The gap is the true risk minus the empirical risk. This solves `tail` for delta: it returns the
    least delta at which that bound is at most `gap`.

    Parameters
    ----------
    n : array_like
        The number of points in the sample, at least 1.
    gamma : array_like
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`.
    gap : array_like
        The value that the gap should not exceed, in the loss's units. At least 0.
    method : str, default "best"
        The tail bound to use: one of `TAIL_METHODS`, "best" or "published". Most are derived for
        gapcheck, and no person has refereed those; see `tail`.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    two_sided : bool, default False
        Whether to bound the absolute gap, and not only the gap from above.
    symmetric : bool, default False
        Pass True if the learner ignores the order of its sample; see `tail`.

    Returns
    -------
    float or ndarray
        The bound on the probability. It is 1 where the theorem says nothing. It is rounded up to
        1e-307 where it would underflow, so it is never 0.

    Examples
    --------
    >>> round(tail_probability(n=1e4, gamma=1e-4, gap=0.0368162, method="mcdiarmid"), 6)
    0.05
    """
    *_, gaps = unit_problem(n, gamma, loss_range, gap=at_least("gap", gap, 0))
    bound = functools.partial(
        tail,
        n=n,
        gamma=gamma,
        method=method,
        loss_range=loss_range,
        two_sided=two_sided,
        symmetric=symmetric,
    )

    def within(bits: Integers) -> Any:
        return bound(delta=np.minimum(bits.view(np.float64), np.nextafter(1.0, 0.0))) <= gaps

    # Positive floats are ordered as their bit patterns are, so this finds the least float.
    low, high = (np.full(gaps.shape, end).view(np.int64) for end in (_SMALLEST_DELTA, 1.0))
    return result(first_true(within, low - 1, high).view(np.float64))


def sample_size(
    *,
    gap: ArrayLike,
    gamma: ArrayLike | Callable[[int], float],
    delta: ArrayLike,
    method: str = "best",
    loss_range: ArrayLike = 1.0,
    two_sided: bool = False,
    symmetric: bool = False,
) -> int | Any:
    """Return the smallest sample size at which a stable learner's gap is proved to be small.

    The gap is the true risk minus the empirical risk. This solves `tail` for n: it returns the
    least integer n at which that bound is at most `gap`. With a fixed gamma, some bounds get worse
    as n grows, so sizes above the result need not work.

    Parameters
    ----------
    gap : array_like
        The target for the bound, in the loss's units. Positive.
    gamma : array_like or callable
        Uniform stability: the most that replacing one sample point can change the loss at any
        point. In the loss's units, from 0 to 1e100 times `loss_range`. A function is called with an
        integer n, and returns the stability at that sample size.
    delta : array_like
        The probability with which the bound may fail, strictly between 0 and 1.
    method : str, default "best"
        The tail bound to use: one of `TAIL_METHODS`, "best" or "published". Most are derived for
        gapcheck, and no person has refereed those; see `tail`.
    loss_range : array_like, default 1.0
        The width of the interval in which the loss lies. Positive.
    two_sided : bool, default False
        Whether to bound the absolute gap, and not only the gap from above.
    symmetric : bool, default False
        Pass True if the learner ignores the order of its sample; see `tail`.

    Returns
    -------
    int or ndarray of int
        The sample size. It always meets the target.

    Raises
    ------
    ValueError
        If no n up to 2**53 works. The message gives the smallest gap that can be reached.

    Notes
    -----
    A function `gamma` is read at every n up to 1,024 and then at steps of 4.4%, with a finer search
    around each dip of the bound. If it jumps up and down between those steps, a smaller n than the
    result may work too.

    Examples
    --------
    >>> sample_size(gap=1, gamma=lambda n: n**-0.5, delta=0.05, method="feldman_vondrak")
    422659
    """
    records = tail_records(method, symmetric)
    gaps, gammas, deltas, widths = together(
        gap=positive("gap", gap),
        gamma=np.zeros(()) if callable(gamma) else at_least("gamma", gamma, 0),
        delta=probability("delta", delta),
        loss_range=positive("loss_range", loss_range),
    )
    schedule = _checked_schedule(gamma) if callable(gamma) else None

    def curve(record: Bound, at: tuple[int, ...], sizes: Integers) -> Array:
        stability = gammas[at] if schedule is None else schedule(sizes)
        return np.asarray(least_tail([record], sizes, stability, deltas[at], widths[at], two_sided))

    sizes = np.empty(gaps.shape, np.int64)
    for at in np.ndindex(gaps.shape):
        curves = [functools.partial(curve, record, at) for record in records]
        sizes[at] = _least_size(curves, float(gaps[at]))
    return whole_result(sizes)


def _checked_schedule(gamma: Callable[[int], float]) -> Callable[[Integers], Array]:
    @functools.cache
    def at(n: int) -> float:
        try:
            value = gamma(n)
        except (ArithmeticError, ValueError) as error:
            raise ValueError(f"gamma({n}) failed: {error}") from error
        return float(at_least(f"gamma({n})", value, 0))

    return lambda sizes: np.reshape([at(int(n)) for n in sizes.flat], sizes.shape)


def _least_size(curves: Sequence[Callable[[Integers], Array]], gap: float) -> int:
    """Return the least n at which one of the curves is at most `gap`.

    Each method is searched alone: it has few dips, where their minimum may hide one.
    """
    sizes, found, closest = _SIZES, None, (np.inf, 0)
    for curve in curves:
        points = np.union1d(sizes, _dips(curve, sizes, gap))
        values = curve(points)
        closest = min(closest, (values.min(), points[values.argmin()]))
        if values.min() <= gap:
            first = int(np.argmax(values <= gap))
            before = points[first - 1] if first else 0
            found = _crossing(curve, gap, int(before), int(points[first]))
            sizes = np.append(sizes[sizes < found], found)
    if found is None:
        where = "the largest n searched" if closest[1] == LARGEST_COUNT else f"n = {closest[1]:,}"
        raise ValueError(
            f"no n up to 2**53 brings the bound down to gap = {gap:g}; "
            f"the smallest reachable gap is {closest[0]:.6g}, at {where}"
        )
    return found


def _crossing(curve: Callable[[Integers], Array], gap: float, low: int, high: int) -> int:
    return int(first_true(lambda n: curve(n) <= gap, low, high))


def _dips(curve: Callable[[Integers], Array], sizes: Integers, gap: float) -> Integers:
    """Locate the local minima of a curve that come before it first meets `gap` on `sizes`."""
    values = curve(sizes)
    met = np.logical_or.accumulate(values <= gap)
    following = np.append(values[2:], np.inf)
    dips = np.flatnonzero((values[1:] < values[:-1]) & (values[1:] <= following) & ~met[1:])
    ends = zip(sizes[dips].tolist(), sizes.take(dips + 2, mode="clip").tolist(), strict=True)
    return np.array([zoom_to_minimum(curve, low, high, 32) for low, high in ends], np.int64)
