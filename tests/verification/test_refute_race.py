"""The search for counterexamples, turned on the race and degree bounds."""

import pytest

import bounds
from verification import refute, replay

TAILS = [bounds.race_tail, bounds.race_symmetric_tail, bounds.degree_tail]
# The linear programs run at a small n, and the features come nearest at a large one.
REGIONS = [{"n": 12, "gamma": 0.01, "delta": 0.01}, {"n": 10**6, "gamma": 1e-3, "delta": 1e-6}]


@pytest.mark.parametrize("tail", TAILS)
@pytest.mark.parametrize("region", REGIONS)
def test_each_bound_survives_and_a_tenth_of_it_does_not(tail, region):
    assert not refute(tail, **region).refuted
    assert refute(
        lambda n, gamma, delta: tail(n=n, gamma=gamma, delta=delta) / 10, **region
    ).refuted


def test_a_conjecture_that_the_race_bound_implies_is_not_called_stronger_than_the_theorems():
    closed_form = (
        "tail <= sqrt(log(1/delta)/(2*n)) + gamma*(2*log(1/delta) + 2*sqrt(log(1/delta)) + 1)"
    )
    found = refute(closed_form, **REGIONS[1])
    assert (found.refuted, found.stronger_by) == (False, None)
    assert "no person has refereed" in str(found)


@pytest.mark.parametrize(
    ("n", "gamma", "delta"), [(10**6, 1e-3, 1e-6), (1000, 0.03, 1e-3), (10**8, 1e-4, 1e-3)]
)
def test_whatever_is_just_below_the_proved_lower_bound_is_refuted(n, gamma, delta):
    reached = bounds.tail_lower(n=n, gamma=gamma, delta=delta)
    found = refute(f"tail <= {0.9999 * reached:.12f}", n=n, gamma=gamma, delta=delta)
    assert found.refuted
    assert replay(found.certificate)
