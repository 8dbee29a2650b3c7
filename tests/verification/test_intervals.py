"""The intervals' error rates, computed exactly wherever the law is binomial."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from estimators import ExactLaw, Population, sample_gaps
from verification import RunError
from verification._instances.protocols import Column, Envelope
from verification._statistics import intervals
from verification._statistics.moments import AbsMean, Mean, Rate, SecondMoment, SizeOfMean
from verification._statistics.quantiles import Ceiling, Quantile
from verification._statistics.statistic import Question
from verification._statistics.streams import Stream


def ask(column, alpha, bound=0.5, **params):
    return Question({"x": column}, params, "<=", bound, alpha)


def test_clopper_pearson_reference_values():
    assert intervals.clopper_pearson(0, 1000, 1e-7) == pytest.approx((0, 0.01667072), abs=5e-9)
    assert intervals.clopper_pearson(10, 10, 0.05) == pytest.approx((1 - 0.308497, 1), abs=5e-7)


def test_the_bernstein_radius_by_hand():
    alpha = 4 * math.exp(-2)
    assert intervals.bernstein_radius(0.25, 3, 100, alpha) == pytest.approx(0.1 + 14 / 99)


@pytest.mark.parametrize(("trials", "delta"), [(1, 0.5), (40, 0.3), (300, 0.05), (5000, 0.01)])
@pytest.mark.parametrize("alpha", [0.2, 1e-6])
def test_order_statistics_spend_half_of_alpha_on_each_side_and_no_less(trials, delta, alpha):
    low, high = intervals.quantile_interval(Stream.of(-np.arange(1.0, trials + 1)), delta, alpha)
    above = stats.binom(trials, delta)  # how many values are above the true quantile
    low_rank, high_rank = min(-low, trials + 1), max(-high, 0)
    assert above.sf(low_rank - 1) <= alpha / 2 < above.sf(low_rank - 2)
    assert above.cdf(high_rank - 1) <= alpha / 2 < above.cdf(high_rank)


@given(st.integers(1, 400), st.floats(0.01, 0.5), st.floats(0.01, 0.99), st.integers(0, 99))
def test_quantiles_and_exceedance_rates_agree(trials, delta, bound, seed):
    values = np.random.default_rng(seed).integers(0, 20, trials) / 20  # with ties
    measured = Quantile("x").sampled(
        {"x": Stream.of(values)}, ask(Column(0, 1), 0.01, bound, delta=delta)
    )
    rate_low, rate_high = measured.exceedance.interval
    assert (measured.high <= bound) == (rate_high <= delta)
    assert (measured.low > bound) == (rate_low >= delta)
    assert np.mean(values > measured.estimate) <= delta < np.mean(values >= measured.estimate)


@pytest.mark.parametrize("kind", [Mean, AbsMean, SecondMoment, SizeOfMean])
@pytest.mark.parametrize(
    ("common", "rare", "chance"), [(0, 1, 0.004), (-0.2, 1, 0.1), (0.3, -1, 0.5)]
)
def test_moment_intervals_cover_two_point_laws(kind, common, rare, chance):
    trials, alpha = 400, 0.1
    term = {AbsMean: abs, SecondMoment: np.square}.get(kind, float)
    truth = (1 - chance) * term(common) + chance * term(rare)
    truth = abs(truth) if kind is SizeOfMean else truth
    misses = np.zeros(2)
    for count in range(trials + 1):
        values = np.repeat([rare, common], [count, trials - count]).astype(float)
        got = kind("x").sampled({"x": Stream.of(values)}, ask(Column(-1, 1), alpha))
        misses += stats.binom.pmf(count, trials, chance) * np.array(
            [got.low > truth, got.high < truth]
        )
        assert got.low <= got.estimate <= got.high
    assert misses.max() <= alpha / 2


@pytest.mark.parametrize("kind", [Mean, AbsMean, SecondMoment])
def test_truncation_narrows_the_interval_and_pays_for_what_it_hides(kind):
    envelope, zeros = Envelope(mean=1.5e-3, n=10**6, loss_range=1), {"x": Stream.of(np.zeros(1000))}
    question = ask(Column(-1, 1, envelope), 1e-3)
    cut = kind("x")._truncation(question, 1000)
    narrow = kind("x").sampled(zeros, question)
    assert narrow.high < kind("x").sampled(zeros, ask(Column(-1, 1), 1e-3)).high / 50
    assert cut.level == envelope.at(cut.chance)
    radius = intervals.bernstein_radius(0, cut.width, 1000, 1e-3)
    assert narrow.high - radius == pytest.approx(cut.chance, rel=0.01, abs=0)  # chance times range


def test_values_beyond_the_envelope_fail_the_run_instead_of_being_clipped():
    column = Column(-1, 1, Envelope(mean=1.5e-3, n=10**6, loss_range=1))
    with pytest.raises(RunError, match="outside their proved envelope"):
        Mean("x").sampled({"x": Stream.of(np.full(100, 0.5))}, ask(column, 1e-3))


def test_the_envelope_holds_for_the_least_stable_learner():
    class Worst:
        def losses(self, population, counts):
            return (counts / counts.sum(axis=1, keepdims=True) < population.weights).astype(float)

    population = Population.from_arrays(np.arange(50)[:, None], np.zeros(50))
    gaps = sample_gaps(Worst(), population, n=1000, trials=5000, rng=0)
    envelope = Envelope.of_table(population.weights, n=1000, loss_range=1)
    assert gaps.mean() == pytest.approx(envelope.mean, abs=5 * stats.sem(gaps))  # it attains it
    assert np.sqrt(np.mean(gaps**2)) < envelope.rms
    assert np.mean(gaps > envelope.at(0.01)) <= 0.01
    assert envelope.at(0.01) - envelope.mean == pytest.approx(math.sqrt(math.log(100) / 2000))


@pytest.mark.parametrize("n", [1, 4, 10, 333])
def test_the_mean_total_variation_by_enumeration(n):
    weights, counts = np.array([0.5, 0.1, 0.37, 0.03]), np.arange(n + 1)[:, None]
    exact = np.sum(stats.binom.pmf(counts, n, weights) * np.abs(counts / n - weights)) / 2
    assert 2 * exact <= Envelope.of_table(weights, n, loss_range=2).mean <= 2 * exact * (1 + 2e-6)


def maurer_pontil(values, width, alpha):
    level, trials = math.log(4 / alpha), len(values)
    return math.sqrt(2 * values.var(ddof=1) * level / trials) + 7 * width * level / (3 * trials - 3)


@pytest.mark.parametrize(
    ("kind", "terms", "width"),
    [
        (Mean, [-0.75, 0.25], 2),
        (AbsMean, [0.75, 0.25], 1),
        (SecondMoment, [0.5625, 0.0625], 1),
    ],
)
def test_a_moments_interval_is_one_bernstein_radius_on_each_side(kind, terms, width):
    values = {"x": Stream.of(np.repeat([-0.75, 0.25], 500))}
    got = kind("x").sampled(values, ask(Column(-1, 1), 0.01))
    centre, radius = np.mean(terms), maurer_pontil(np.repeat(terms, 500), width, 0.01)
    assert (got.low, got.high) == pytest.approx((centre - radius, centre + radius))


@pytest.mark.parametrize("mean", [-0.25, 0.0, 0.25])
def test_the_size_of_a_mean_folds_its_interval_at_zero(mean):
    values = mean + np.repeat([-0.5, 0.5], 500)
    got = SizeOfMean("x").sampled({"x": Stream.of(values)}, ask(Column(-1, 1), 0.01))
    radius = maurer_pontil(values, 2, 0.01)
    assert (got.low, got.high) == pytest.approx((max(0, abs(mean) - radius), abs(mean) + radius))


def test_truncation_pays_on_each_side_for_the_range_that_it_hides_there():
    question = ask(Column(-1, 3, Envelope(mean=1.5e-3, n=10**6, loss_range=1)), 1e-3)
    cut, zeros = Mean("x")._truncation(question, 1000), np.zeros(1000)
    got = Mean("x").sampled({"x": Stream.of(zeros)}, question)
    radius = maurer_pontil(zeros, 2 * cut.level, 1e-3)
    assert cut.chance > 0
    assert (-got.low - radius) / cut.chance == pytest.approx(1 - cut.level)
    assert (got.high - radius) / cut.chance == pytest.approx(3 - cut.level)


def test_rates_and_exceedances_spend_half_of_alpha_on_each_side():
    values = {"x": Stream.of(np.repeat([1.0, 0.0], [7, 33]))}
    question = ask(Column(0, 1), 0.1, bound=0, delta=0.2)  # a value at the bound is not above it
    rate, quantile = Rate("x").sampled(values, question), Quantile("x").sampled(values, question)
    for low, high in [(rate.low, rate.high), quantile.exceedance.interval]:
        assert stats.binom.sf(6, 40, low) == pytest.approx(0.05)
        assert stats.binom.cdf(7, 40, high) == pytest.approx(0.05)


def test_a_quantiles_ends_are_the_order_statistics_of_the_binomial_tails():
    values = np.linspace(1, 0, 1000)
    got = Quantile("x").sampled({"x": Stream.of(values)}, ask(Column(0, 1), 0.1, delta=0.2))
    above = stats.binom(1000, 0.2)
    assert (got.low, got.high) == (values[int(above.isf(0.05))], values[int(above.ppf(0.05)) - 1])


@pytest.mark.parametrize(("absolute", "top", "limit"), [(False, 1, 2), (True, 3, 4)])
def test_an_absolute_quantile_counts_the_lower_tail(absolute, top, limit):
    statistic, question = Quantile("x", absolute), ask(Column(-4, 2), 0.1, delta=0.25)
    atoms, weights = np.array([-3, 1], dtype=object), np.array([1, 1], dtype=object)
    law = ExactLaw(atoms, 1, weights, 2, (Fraction(-4), Fraction(2)))
    values = Stream.of(np.repeat([-3.0, 1.0], 50))
    assert statistic.exact({"x": law}, question).estimate == top
    assert statistic.sampled({"x": values}, question).estimate == top
    assert statistic.limits(question)[1] == limit


@pytest.mark.parametrize(("top", "interval"), [(0.5, (0.25, 0.25)), (0.75, (0.75, 1))])
def test_one_value_above_a_ceiling_refutes_it_and_one_at_it_does_not(top, interval):
    values = {"x": Stream.of(np.append(np.full(999, 0.25), top))}
    got = Ceiling("x").sampled(values, ask(Column(0, 1), 0.1, bound=0.5, delta=0.1))
    assert (got.low, got.high) == interval
