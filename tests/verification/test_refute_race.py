"""The search for counterexamples, turned on the race and degree bounds."""

import pytest

import bounds
from verification import refute

TAILS = [bounds.race_tail, bounds.race_symmetric_tail, bounds.degree_tail]
# The linear programs run at a small n, and the features come nearest at a large one.
REGIONS = [{"n": 12, "gamma": 0.01, "delta": 0.01}, {"n": 10**6, "gamma": 1e-3, "delta": 1e-6}]


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("region", REGIONS)
def test_each_bound_survives_and_a_tenth_of_it_does_not(tail, region):
    assert not refute(tail, **region).refuted
    assert refute(lambda n, gamma, delta: tail(n=n, gamma=gamma, delta=delta) / 10, **region).refuted


def test_a_conjecture_that_the_race_bound_implies_is_not_called_stronger_than_the_theorems():
    closed_form = "tail <= sqrt(log(1/delta)/(2*n)) + gamma*(2*log(1/delta) + 2*sqrt(log(1/delta)) + 1)"
    found = refute(closed_form, **REGIONS[1])
    assert (found.refuted, found.stronger_by) == (False, None)
