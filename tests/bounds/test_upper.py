import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bounds
from tests.bounds import oracle, oracle_race

sizes = st.floats(0, 15).map(lambda e: 10**e)
gammas = st.floats(-16, 0.5).map(lambda e: 10**e)
deltas = st.floats(-300, -1e-3).map(lambda e: 10**e)


def assert_matches_oracle(n, gamma, delta):
    for method, expected in oracle.tails(n, gamma, delta).items():
        got = bounds.tail(n=n, gamma=gamma, delta=delta, method=method)
        assert got == pytest.approx(float(expected), rel=1e-11, abs=0), method
    moments = oracle.second_moments(n, gamma)
    for method, expected in moments.items():
        got = bounds.second_moment(n=n, gamma=gamma, method=method)
        assert got == pytest.approx(float(expected), rel=1e-13, abs=0), method
    expected = math.sqrt(moments["feldman_vondrak"])
    assert bounds.abs_mean(n=n, gamma=gamma) == pytest.approx(expected, rel=1e-13, abs=0)


@pytest.mark.parametrize(
    ("n", "gamma", "delta"),
    list(itertools.product([1, 1024, 2**49 + 1, 10**15], [0, 1e-15, 3], [0.999, 0.05, 1e-300])),
)
def test_corners_match_mpmath(n, gamma, delta):
    assert_matches_oracle(n, gamma, delta)


@given(sizes, gammas, deltas)
def test_random_points_match_mpmath(n, gamma, delta):
    assert_matches_oracle(n, gamma, delta)


def test_every_record_has_an_oracle():
    assert set(oracle.tails(100, 0.01, 0.05)) == set(bounds.TAIL_METHODS)
    assert set(oracle.second_moments(100, 0.01)) == set(bounds.SECOND_MOMENT_METHODS)


def test_reference_row():
    got = [bounds.tail(n=1e6, gamma=1e-3, delta=0.01, method=m) for m in bounds.TAIL_METHODS[:8]]
    expected = [6.07323, 3.03737, 0.925234, 0.541154, 0.0406155, 8.52636, 0.421328, 0.00807107]
    assert got == pytest.approx(expected, rel=2e-6)


def test_best_leaves_out_the_preprint_and_needs_leave_to_assume_symmetry():
    assert set(bounds.TAIL_METHODS) - set(bounds.BEST_TAIL_METHODS) == {
        "log_free",
        "race_symmetric",
    }
    point = {"n": 1e6, "gamma": 1e-3, "delta": 1e-6}
    assert bounds.tail(**point) == pytest.approx(0.0202928394)
    assert bounds.tail(**point, symmetric=True) == pytest.approx(0.0171710277)
    assert bounds.tail(**point, method="race_symmetric") == pytest.approx(0.0171710277)
    with pytest.raises(ValueError, match="symmetric must be True or False"):
        bounds.tail(**point, symmetric="no")


@given(sizes, gammas, deltas, st.booleans())
def test_published_is_the_least_of_what_the_paper_prints(n, gamma, delta, two_sided):
    moments = oracle.second_moments(n, gamma)
    one_sided = oracle.tails(n, gamma, delta / 2 if two_sided else delta)
    printed = ("bousquet_elisseeff", "feldman_vondrak")
    expected = min(min(one_sided[m], oracle.mp.sqrt(moments[m] / delta)) for m in printed)
    point = {"n": n, "gamma": gamma, "delta": delta, "two_sided": two_sided, "symmetric": True}
    assert bounds.tail(**point, method="published") == pytest.approx(float(expected), rel=1e-11)


def test_published_reference_values():
    got = bounds.tail(n=[100, 1e6], gamma=1e-3, delta=[0.05, 0.01], method="published")
    assert got == pytest.approx([0.173342, 0.0424264], rel=3e-6)


@pytest.mark.parametrize("options", [{"symmetric": True}, {"method": "published"}, {}])
def test_the_inverses_follow_the_same_choice(options):
    gap = bounds.tail(n=10**6, gamma=1e-4, delta=1e-4, **options)
    assert bounds.tail_probability(n=10**6, gamma=1e-4, gap=gap, **options) == pytest.approx(1e-4)
    n = bounds.sample_size(gap=gap, gamma=1e-4, delta=1e-4, **options)
    before, at = bounds.tail(n=[n - 1, n], gamma=1e-4, delta=1e-4, **options)
    assert at <= gap < before


def test_best_second_moment_is_the_smallest():
    assert bounds.second_moment(n=100, gamma=9) == pytest.approx(0.005 + 54)
    assert bounds.second_moment(n=100, gamma=0) == pytest.approx(1 / 400)


@pytest.mark.parametrize("method", bounds.TAIL_METHODS)
def test_two_sides_halve_delta_only_for_one_sided_bounds(method):
    delta = 0.02 if method in ("chebyshev", "bkz", "log_free", "influence") else 0.01
    both = bounds.tail(n=500, gamma=0.003, delta=0.02, method=method, two_sided=True)
    assert both == bounds.tail(n=500, gamma=0.003, delta=delta, method=method)


def test_one_fixed_query_is_hoeffding():
    value = bounds.tail(n=1000, gamma=0, delta=0.05, two_sided=True)
    assert value == pytest.approx(0.042947, abs=5e-7)


@pytest.mark.parametrize(
    ("function", "power", "extra"),
    [
        (bounds.mean, 1, {}),
        (bounds.abs_mean, 1, {}),
        (bounds.second_moment, 2, {}),
        (bounds.tail, 1, {"delta": 0.01}),
        (bounds.mean_lower, 1, {}),
        (bounds.second_moment_lower, 2, {}),
        (bounds.tail_lower, 1, {"delta": 0.01}),
    ],
)
def test_loss_range_is_a_change_of_units(function, power, extra):
    scaled = function(n=400, gamma=0.07, loss_range=7, **extra)
    assert scaled == pytest.approx(7**power * function(n=400, gamma=0.01, **extra), rel=1e-12)


@pytest.mark.parametrize("method", ["best", *bounds.TAIL_METHODS])
def test_finite_and_monotone_at_the_extremes(method):
    delta = np.append(np.logspace(-0.01, -300, 200), 1e-320)
    in_delta = bounds.tail(n=np.int64(10**15), gamma=1e-9, delta=delta, method=method)
    in_gamma = bounds.tail(n=1e15, gamma=np.logspace(-18, 99, 200), delta=1e-300, method=method)
    for values in (in_delta, in_gamma):
        assert np.isfinite(values).all()
        assert (np.diff(values) >= 0).all()


@given(sizes, gammas, deltas)
def test_no_upper_bound_is_below_a_witness(n, gamma, delta):
    assert bounds.second_moment_lower(n=n, gamma=gamma) <= bounds.second_moment(n=n, gamma=gamma)
    lower = bounds.tail_lower(n=n, gamma=gamma, delta=delta)
    for method in bounds.TAIL_METHODS:
        assert lower <= bounds.tail(n=n, gamma=gamma, delta=delta, method=method)


def test_learner_constants():
    assert bounds.erm_stability(n=50, lam=0.2, lipschitz=3) == pytest.approx(1.8)
    assert bounds.erm_stability(n=50, lam=0.2, lipschitz=3, solver_error=0.1) == pytest.approx(2.4)
    descent = {"n": 50, "step": 0.5, "steps": 16, "lipschitz": 3}
    assert bounds.gd_stability(**descent, smoothness=4) == pytest.approx(2.88)
    assert bounds.gd_stability(**descent, smoothness=None) == pytest.approx(38.88)


@pytest.mark.parametrize(
    ("n", "gamma", "p"), [(1e4, 0.01, 1), (1e4, 1e-4, 6), (2**40, 1e-5, 12), (2**60, 1e-7, 12)]
)
def test_each_route_to_a_moment_matches_mpmath(n, gamma, p):
    q, spread = max(p, 2), (2 * gamma + 1 / n) * math.sqrt(n)
    integral = oracle.mp.quad(lambda t: q * t ** (q - 1) * 2 * oracle.mp.exp(-2 * t**2), [0, 2, 20])
    expected = min(
        min(oracle.second_moments(n, gamma).values()) ** (1 / q),
        gamma + spread * integral ** (1 / q),
        oracle_race.moment(n, gamma, p, "A"),
    )
    assert bounds.moment(n=n, gamma=3 * gamma, p=p, loss_range=3) == pytest.approx(3 * expected)


@pytest.mark.parametrize("n", [1, 3, 100])
@pytest.mark.parametrize("factor", [0.9, 0.999, 1.001, 1.5])
def test_the_influence_bound_on_each_side_of_its_change_of_formula(n, factor):
    gamma = factor / math.sqrt(n + 1)
    expected = float(oracle.second_moments(n, gamma)["influence"])
    got = bounds.second_moment(n=n, gamma=gamma, method="influence")
    assert got == pytest.approx(expected, rel=1e-13, abs=0)
