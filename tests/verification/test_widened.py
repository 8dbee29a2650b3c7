"""The margins for an estimated mean, against the formulas of docs/derivations.md."""

import math

import numpy as np
import pytest
from scipy import stats

from verification._instances.protocols import Column
from verification._statistics.moments import AbsMean, Mean, SecondMoment, SizeOfMean
from verification._statistics.quantiles import Quantile
from verification._statistics.statistic import Question
from verification._statistics.streams import Stream
from verification._statistics.widened import Widened

FRESH, SPREAD = 2500, 0.02  # s = B / (2 sqrt(m)), with B = 2
TRIALS, ALPHA = 10_000, 0.01
GAPS = np.linspace(1, 0, TRIALS)
VALUES = {"x": Stream.of(GAPS)}


def ask(bound=0.5, delta=0.2, relation="<="):
    params = {"loss_range": 2, "delta": delta}
    return Question({"x": Column(-2, 2)}, params, relation, bound, ALPHA)


def radius(chance):
    return SPREAD * math.sqrt(2 * math.log(2 / chance))


@pytest.mark.parametrize(
    ("kind", "margin"), [(Mean, 0), (SizeOfMean, 0), (AbsMean, SPREAD), (SecondMoment, SPREAD**2)]
)
def test_noise_only_inflates_a_moment_so_only_the_lower_end_moves(kind, margin):
    plain = kind("x").sampled(VALUES, ask())
    wide = Widened(kind("x"), FRESH).sampled(VALUES, ask())
    assert (wide.estimate, wide.high) == (plain.estimate, plain.high)
    assert plain.low - wide.low == pytest.approx(margin)


@pytest.mark.parametrize(("delta", "extra"), [(0.05, 0.005), (0.2, 0.02), (0.95, 0.005)])
def test_each_end_of_a_quantile_has_its_own_level_and_margin(delta, extra):
    # The ranks, from the largest gap down, at which a binomial tail is just within ALPHA / 2.
    low_rank = int(stats.binom.isf(ALPHA / 2, TRIALS, delta + extra)) + 1
    high_rank = int(stats.binom.ppf(ALPHA / 2, TRIALS, 0.9 * delta))
    wide = Widened(Quantile("x"), FRESH).sampled(VALUES, ask(delta=delta))
    assert wide.low == pytest.approx(GAPS[low_rank - 1] - radius(extra))
    assert wide.high == pytest.approx(GAPS[high_rank - 1] + radius(0.1))
    assert wide.estimate == GAPS[round(delta * TRIALS)]


def test_the_margins_stop_at_the_range_of_the_gap():
    wide = Widened(Quantile("x"), fresh=1).sampled(VALUES, ask())
    assert (wide.low, wide.high) == (-2, 2)


@pytest.mark.parametrize(
    ("bound", "moved", "level"), [(0.9, 0.9 - radius(0.1), 0.18), (0.65, 0.65 + radius(0.02), 0.22)]
)
def test_the_trials_needed_are_those_for_the_bound_less_its_margin(bound, moved, level):
    needed = Quantile("x").trials_needed(VALUES, ask(moved, level))
    assert needed is not None
    assert Widened(Quantile("x"), FRESH).trials_needed(VALUES, ask(bound)) == needed


@pytest.mark.parametrize("bound", [0.75, 0.84])
def test_no_number_of_trials_settles_a_bound_within_the_margins(bound):
    assert Widened(Quantile("x"), FRESH).trials_needed(VALUES, ask(bound)) is None
