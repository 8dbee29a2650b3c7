"""How many rows a test set needs, from the exact binomial law."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bounds._arguments import (
    Array,
    positive,
    probability,
    require,
    share,
    together,
    whole,
    whole_result,
)
from bounds._search import Integers, first_true

_MOST_ROWS = 10**12
_MOST_DISAGREEMENTS = 10**7


def holdout_size(
    *, width: ArrayLike, accuracy: ArrayLike = 0.5, models: ArrayLike = 1, delta: ArrayLike = 0.05
) -> int | Any:
    """Return the number of test rows that measures an accuracy to within a given width.

    Suppose that a model gets round(accuracy * n) of n independent rows right. Its exact
    (Clopper-Pearson) limits, each at the level delta / (2 models), then lie within `width` of its
    measured accuracy. The result is the least n from which on that is so.

    The limits are valid whatever the accuracy turns out to be, but they are wider if it is nearer
    to 1/2 than you expected. The models must be fixed before the test set is looked at.

    Parameters
    ----------
    width : array_like
        The largest allowed distance from the measured accuracy to either limit, above 0.
    accuracy : array_like, default 0.5
        The accuracy that you expect to measure, from 0 to 1.
    models : array_like, default 1
        The number of models that the limits must cover together.
    delta : array_like, default 0.05
        The allowed probability that some model's true accuracy is outside its limits, strictly
        between 0 and 1.

    Returns
    -------
    int or ndarray of int
        The number of rows. A width that needs more than 1e12 of them is refused.

    Examples
    --------
    >>> holdout_size(width=0.01), holdout_size(width=0.01, accuracy=0.95)
    (9701, 2181)
    """
    width, accuracy, models, delta = together(
        width=positive("width", width),
        accuracy=share("accuracy", accuracy),
        models=whole("models", models, 1),
        delta=probability("delta", delta),
    )
    level = _level(delta, 2 * models)
    reachable = _is_narrow(accuracy * _MOST_ROWS, _MOST_ROWS, width, level)
    require("width", width, reachable, "one that at most 1e12 rows reach")
    return _each(_holdout_size, width, accuracy, level)


def _holdout_size(width: float, accuracy: float, level: float) -> int:
    def fits(n: Integers) -> NDArray[np.bool_]:
        return _is_narrow(np.rint(accuracy * n), n, width, level)

    unrounded = first_true(lambda n: _is_narrow(accuracy * n, n, width, level), 0, _MOST_ROWS)
    rare = min(accuracy, 1 - accuracy)
    if rare * _MOST_ROWS < 0.5:  # the rarer outcome is always rounded to no rows
        return int(first_true(fits, 0, _MOST_ROWS))
    # The limits narrow as n grows, but jump out whenever the rounded count of the rarer outcome
    # rises. So the last n that fails follows a jump, and rounding moves it by a jump or two.
    jumps = (round(rare * int(unrounded)) + np.arange(-16, 17) - 0.5) / rare
    tried = np.unique(np.maximum(np.floor(jumps).astype(np.int64)[:, None] + np.arange(3), 1))
    last_failure = tried[~fits(tried)].max(initial=0)
    next_success = tried[tried > last_failure].min(initial=tried[-1] + 1)
    return int(first_true(fits, last_failure, next_success))


def _is_narrow(right: Any, n: Any, width: Any, level: Any) -> NDArray[np.bool_]:
    """Whether both Clopper-Pearson limits for `right` of n are within `width` of right / n."""

    def rules_out_less(count: Any) -> Any:
        rate = count / n - width
        return (rate <= 0) | (_at_least(count, n, np.maximum(rate, 0)) <= level)

    return np.asarray(rules_out_less(right) & rules_out_less(n - right))


def paired_size(
    *,
    lead: ArrayLike,
    disagreement: ArrayLike,
    power: ArrayLike = 0.8,
    models: ArrayLike = 2,
    delta: ArrayLike = 0.05,
) -> int | Any:
    """Return the number of test rows that shows one model to be more accurate than another.

    The two models are scored on the same independent rows, and compared on the rows where just one
    of them is right. The comparison is the exact one-sided sign test at the level
    delta / (models - 1), by which `verification.score` rules a model out as the best. The result is
    the least n at which that test finds the lead with probability `power`.

    Counts are whole numbers, so the power does not rise evenly. If `disagreement` is near 1, a
    slightly larger n can have slightly less power.

    Parameters
    ----------
    lead : array_like
        The better model's true accuracy less the other's, above 0 and at most `disagreement`.
    disagreement : array_like
        The share of rows on which just one of the two models is right, above 0 and at most 1.
    power : array_like, default 0.8
        The probability of finding the lead, above 0 and at most 0.999999.
    models : array_like, default 2
        The number of models that are compared, at least 2.
    delta : array_like, default 0.05
        The allowed probability of ruling out the truly best model, strictly between 0 and 1.

    Returns
    -------
    int or ndarray of int
        The number of rows. A lead is refused if it needs more than 1e7 rows on which just one
        model is right, or more than about 1e12 rows in all.

    Examples
    --------
    >>> paired_size(lead=0.01, disagreement=0.1)
    6368
    """
    lead, disagreement, power, models, delta = together(
        lead=positive("lead", lead),
        disagreement=positive("disagreement", disagreement),
        power=probability("power", power),
        models=whole("models", models, 2),
        delta=probability("delta", delta),
    )
    require("disagreement", disagreement, disagreement <= 1, "at most 1")
    require("lead", lead, lead <= disagreement, "at most the disagreement")
    require("power", power, power <= 0.999999, "at most 0.999999")
    win_rate, level = (1 + lead / disagreement) / 2, _level(delta, models - 1)
    # No test does better than the randomized one, whose power only rises with the count.
    fewest = first_true(
        lambda counts: _randomized_power(counts, win_rate, level) >= power,
        np.zeros(lead.shape),
        _MOST_DISAGREEMENTS,
    )
    reachable = (fewest < _MOST_DISAGREEMENTS) & (fewest <= _MOST_ROWS * disagreement)
    require("lead", lead, reachable, "one that shows in 1e7 disagreements and 1e12 rows")
    return _each(_paired_size, fewest, disagreement, win_rate, power, level)


def _paired_size(
    fewest: int, disagreement: float, win_rate: float, power: float, level: float
) -> int:
    """Search upward from a size that is too small, in steps that cannot pass over an answer."""

    def step_from(n: int) -> int:
        counts, mass = _binomial(n, disagreement)
        longest = math.ceil((12 * math.sqrt(fewest) + 40) / disagreement)
        reached = np.arange(counts[0], counts[-1] + _likely(longest, disagreement)[1] + 1)
        found = _at_least(_wins_needed(reached, level), reached, win_rate)
        with_more = np.correlate(found, mass)  # the power of n rows and j more disagreements
        if with_more[0] >= power:
            return 0
        ceiling = np.maximum.accumulate(with_more)

        def could_be_enough(rows: Integers) -> bool:
            more, chances = _binomial(int(rows), disagreement)
            return bool(chances @ ceiling[more] >= power)

        return int(first_true(could_be_enough, 0, longest))

    def could_hold_the_fewest(rows: Integers) -> bool:
        return _likely(int(rows), disagreement)[1] >= fewest

    n = int(first_true(could_hold_the_fewest, 0, math.ceil(fewest / disagreement)))
    while step := step_from(n):
        n += step
    return n


def _wins_needed(counts: Integers, level: Any) -> Integers:
    """Return the fewest wins, in each count of disagreements, that pass the sign test."""
    from scipy.special import ndtri

    def passes(wins: Integers) -> NDArray[np.bool_]:
        return np.asarray((2 * wins > counts) & (_at_least(wins, counts, 0.5) <= level))

    guess = np.ceil((counts + 1 - ndtri(level) * np.sqrt(counts)) / 2)
    wins = np.clip(guess, 0, counts + 1).astype(np.int64)
    while np.any(too_few := ~passes(wins)):
        wins = wins + too_few
    while np.any(too_many := passes(wins - 1)):
        wins = wins - too_many
    return np.asarray(wins)


def _randomized_power(counts: Integers, win_rate: Array, level: Array) -> Array:
    """Return the power of the sign test that spends its whole level, by chance at the boundary."""
    level = np.minimum(level, 0.5)  # the test also asks for more wins than losses
    wins = _wins_needed(counts, level)
    size, next_size = _at_least(wins, counts, 0.5), _at_least(wins - 1, counts, 0.5)
    power, next_power = _at_least(wins, counts, win_rate), _at_least(wins - 1, counts, win_rate)
    return np.asarray(power + (next_power - power) * (level - size) / (next_size - size))


def _likely(n: int, rate: float) -> tuple[int, int]:
    """Return the ends of a range that holds all but 1e-16 of Binomial(n, rate), by Bernstein."""
    reach = 9 * math.sqrt(n * rate * (1 - rate)) + 30
    return max(0, math.floor(n * rate - reach)), min(n, math.ceil(n * rate + reach))


def _binomial(n: int, rate: float) -> tuple[Integers, Array]:
    """Return the likely values of Binomial(n, rate), and their probabilities."""
    low, high = _likely(n, rate)
    counts = np.arange(low, high + 2)
    return counts[:-1], -np.diff(_at_least(counts, n, rate))


def _at_least(count: Any, n: Any, rate: Any) -> Array:
    """Return P(Binomial(n, rate) >= count)."""
    from scipy.special import betainc

    inside = (count > 0) & (count <= n)
    tail = betainc(np.where(inside, count, 1), np.where(inside, n - count + 1, 1), rate)
    return np.asarray(np.where(inside, tail, count <= 0))


def _level(delta: Array, tests: Array) -> Array:
    require("delta", delta, delta >= 1e-305 * tests, "at least 1e-305 for each limit or test")
    return delta / tests


def _each(size: Any, *arguments: ArrayLike) -> int | Any:
    sizes = np.array([size(*(x.item() for x in point)) for point in np.broadcast(*arguments)])
    return whole_result(sizes.reshape(np.shape(arguments[0])))
