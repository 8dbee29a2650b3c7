"""The closed form for the excess risk, against the sums that it bounds."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar

import bounds
from bounds._race.excess_risk import race_erm_lam, race_excess_risk, race_gd_step, race_gd_steps
from bounds._race.tails import race_symmetric_tail
from tests.bounds import oracle_race as oracle


def powers_of_ten(low, high):
    return st.floats(low, high).map(lambda e: 10**e)


scales = powers_of_ten(-2, 2)
problems = st.fixed_dictionaries(
    {
        "n": powers_of_ten(0, 15),
        "delta": st.floats(-3, 2.8).map(lambda e: math.exp(-(10**e))),
        "radius": scales,
        "lipschitz": scales,
    }
)


def estimation(problem, gamma, width):
    n, half = problem["n"], problem["delta"] / 2
    gap = race_symmetric_tail(n=n, gamma=gamma / width, delta=half)
    return width * (gap + math.sqrt(-math.log(half) / (2 * n)))


def erm_bound(problem, lam, width):
    gamma = bounds.erm_stability(n=problem["n"], lam=lam, lipschitz=problem["lipschitz"])
    return estimation(problem, gamma, width) + lam * problem["radius"] ** 2 / 2


@given(problems, scales)
def test_matches_mpmath(problem, width):
    exact = oracle.excess_risk(**problem, loss_range=width)
    assert exact <= race_excess_risk(**problem, loss_range=width) <= exact * (1 + 1e-10)


@given(problems, scales)
def test_lies_above_the_bound_at_its_own_lam_and_near_the_best_one(problem, width):
    lam, closed = race_erm_lam(**problem), race_excess_risk(**problem, loss_range=width)
    best = minimize_scalar(
        lambda shift: erm_bound(problem, lam * math.exp(shift), width), bounds=(-9, 9)
    ).fun
    assert erm_bound(problem, lam, width) <= closed
    assert best <= closed <= 2 * best


@given(problems, scales, scales, st.integers(0, 1000))
def test_descent_meets_the_same_bound(problem, width, smoothness, more):
    steps = race_gd_steps(**problem, smoothness=smoothness) + more
    step = race_gd_step(**problem, smoothness=smoothness, steps=steps)
    gamma = bounds.gd_stability(
        n=problem["n"],
        step=step,
        steps=steps,
        smoothness=smoothness,
        lipschitz=problem["lipschitz"],
    )
    total = estimation(problem, gamma, width) + problem["radius"] ** 2 / (2 * step * steps)
    assert step * smoothness <= 1
    assert step * steps * race_erm_lam(**problem) == pytest.approx(1, rel=1e-14)
    assert total <= race_excess_risk(**problem, loss_range=width)


def test_the_documented_row():
    problem = {"n": 1e6, "delta": 1e-6, "radius": 1, "lipschitz": 1}
    best = minimize_scalar(lambda u: erm_bound(problem, math.exp(u), 1), bounds=(-9, 0)).fun
    got = race_erm_lam(**problem), race_excess_risk(**problem), best
    assert got == pytest.approx((0.008903, 0.01429, 0.01162), rel=5e-4)  # given to four digits


def test_the_rate_is_a_square_root_where_the_published_one_is_a_cube_root():
    n, published = np.array([1e12, 1e15]), {"delta": 1e-6, "method": "feldman_vondrak"}

    def exponent(values):
        return math.log(values[1] / values[0]) / math.log(1e3)

    before = bounds.erm_excess_risk(n=n, lam=bounds.best_erm_lam(n=n, **published), **published)
    assert exponent(before) == pytest.approx(-1 / 3, abs=0.005)
    assert exponent(race_excess_risk(n=n, delta=1e-6)) == pytest.approx(-1 / 2, abs=1e-12)


def test_the_price_of_confidence_is_a_square_root_of_a_logarithm():
    delta = np.logspace(-300, -2, 50)
    factors = race_excess_risk(n=1e6, delta=delta) / np.sqrt(np.log(2 / delta) / 1e6)
    assert 2 + math.sqrt(2) < factors.min() < factors.max() < 4.1


def test_too_few_steps_are_refused():
    problem = {"n": 1e6, "delta": 0.05, "smoothness": 1}
    with pytest.raises(ValueError, match="steps must be at least race_gd_steps, got 187"):
        race_gd_step(**problem, steps=race_gd_steps(**problem) - 1)
    with pytest.raises(ValueError, match="smoothness must be small enough"):
        race_gd_steps(**problem | {"smoothness": 1e20})
    assert race_gd_steps(**problem | {"smoothness": 0}) == 1


GOOD = {"n": 1000, "delta": 0.05, "radius": 1.5, "lipschitz": 2}
CALLS = [
    (race_excess_risk, GOOD | {"loss_range": 2}),
    (race_erm_lam, GOOD),
    (race_gd_steps, GOOD | {"smoothness": 3}),
    (race_gd_step, GOOD | {"smoothness": 3, "steps": 100}),
]


@pytest.mark.parametrize(
    ("function", "good", "name"), [(f, good, name) for f, good in CALLS for name in good]
)
def test_every_argument_broadcasts_and_is_checked(function, good, name):
    values = [good[name], 2 * good[name]]
    expected = [function(**good | {name: value}) for value in values]
    assert type(expected[0]) is (int if function is race_gd_steps else float)
    np.testing.assert_allclose(function(**good | {name: values}), expected, rtol=1e-14, strict=True)
    for value in (-1, np.nan, np.inf, "1"):
        with pytest.raises(ValueError, match=f"^{name} must"):
            function(**good | {name: value})
