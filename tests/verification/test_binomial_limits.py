"""No limit on a probability leaves more than its tail, by sums of binomial terms in mpmath."""

import mpmath
import pytest

from verification._statistics.intervals import clopper_pearson, too_few, too_many


def at_most(count, trials, rate):
    """Return P(Binomial(trials, rate) <= count), for a count below about the mean."""
    term = mpmath.binomial(trials, count) * rate**count * (1 - rate) ** (trials - count)
    total, odds = term, (1 - rate) / rate
    while count > 0 and term > total * 1e-20:
        term *= odds * count / (trials - count + 1)
        total, count = total + term, count - 1
    return total


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(150):  # 1 - rate has to keep a rate of 1e-115
        yield


def test_999_of_a_hundred_million():
    low, high = map(mpmath.mpf, clopper_pearson(999, 10**8, 1e-7))
    assert 0.999999 * 5e-8 < at_most(999, 10**8, high) <= 5e-8
    assert 0.999999 * 5e-8 < at_most(10**8 - 999, 10**8, 1 - low) <= 5e-8


@pytest.mark.parametrize("trials", [1, 10, 307, 10**4, 10**6, 10**8, 10**9, 10**12, 10**15])
@pytest.mark.parametrize("alpha", [0.9, 0.05, 1e-7, 1e-15, 1e-100])
def test_each_limit_leaves_its_tail_and_no_more(trials, alpha):
    few = [count for count in (0, 1, 2, 7, 39, 153, 999, 1000, 5000) if count <= trials]
    for count in {*few, *(trials - count for count in few)}:
        low, high = map(mpmath.mpf, clopper_pearson(count, trials, alpha))
        assert 0 <= low <= mpmath.mpf(count) / trials <= high <= 1
        # Near 1, floats are too far apart for a limit to use the whole of its tail.
        if low > 0:
            left = at_most(trials - count, trials, 1 - low) / (alpha / 2)
            assert left <= 1
            assert left > 0.999999 or low > 0.999
        if high < 1:
            left = at_most(count, trials, high) / (alpha / 2)
            assert left <= 1
            assert left > 0.999999 or high > 0.999
        assert (low == 0) == (count == 0)


@pytest.mark.parametrize("rate", [1e-6, 1e-12, 1e-14])
def test_a_small_rate_keeps_its_digits(rate):
    trials = round(20 / rate)
    below = float(at_most(3, trials, mpmath.mpf(rate)))
    above = float(at_most(trials - 45, trials, 1 - mpmath.mpf(rate)))
    for decisive, count, tail in ((too_few, 3, below), (too_many, 45, above)):
        assert decisive(count, trials, rate, tail * (1 + 1e-7))
        assert not decisive(count, trials, rate, tail * (1 - 1e-15))
