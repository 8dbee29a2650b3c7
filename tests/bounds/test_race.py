"""The race bounds, the degree bound and the fast rate, against mpmath and against exact laws."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import binom

import bounds
from bounds._race import degree as _degree
from bounds._race import tails as _race
from bounds._race.degree import degree_tail, degree_trace
from bounds._race.moments import race_log_mgf, race_moment
from bounds._race.risk import risk
from bounds._race.tails import race_symmetric_tail, race_tail
from tests.bounds import oracle_race as oracle

TAILS = (race_tail, race_symmetric_tail, degree_tail)

sizes = st.floats(0, 15).map(lambda e: 10**e)
spreads = st.floats(-5, 3).map(lambda e: 10**e)  # gamma sqrt(n)
deltas = st.floats(-3, 2.8).map(lambda e: math.exp(-(10**e)))


def assert_just_above(got, exact):
    assert exact <= got <= exact * (1 + 1e-10)


def assert_tails_match(n, gamma, delta):
    point = {"n": n, "gamma": gamma, "delta": delta}
    assert_just_above(race_tail(**point), oracle.race(n, gamma, delta, "A"))
    assert_just_above(race_symmetric_tail(**point), oracle.race(n, gamma, delta, "B"))
    largest = float(np.finfo(float).max)
    assert_just_above(degree_tail(**point), min(oracle.degree(n, gamma, delta), largest))
    for seen in (0, 1e-9, 0.3, 1):
        assert_just_above(risk(**point, empirical_risk=seen), oracle.risk(n, gamma, delta, seen))


@pytest.mark.parametrize("n", [1, 1000, 10**15])
@pytest.mark.parametrize("gamma", [0, 1e-300, 1e-9, 3, 1e9])
@pytest.mark.parametrize("delta", [1 - 1e-12, 0.05, 1e-300])
def test_corners_match_mpmath(n, gamma, delta):
    assert_tails_match(n, gamma, delta)


@given(sizes, spreads, deltas)
def test_random_points_match_mpmath(n, spread, delta):
    assert_tails_match(n, spread / math.sqrt(n), delta)


@pytest.mark.parametrize("spread", [0.0067, 0.0076, 0.0115, 0.0134, 0.0152])
def test_the_slowest_searches_match_mpmath(spread):
    """Here Hoeffding's best lam lies near the limit on lam, so the objective has a sharp bend."""
    assert_tails_match(10**12, spread * 1e-6, 1e-300)


@pytest.mark.parametrize(("tail", "module"), [(race_tail, _race), (degree_tail, _degree)])
def test_more_newton_steps_change_nothing(tail, module, monkeypatch):
    rng = np.random.default_rng(0)
    n = 10 ** rng.uniform(0, 15, 20_000)
    gamma = 10 ** rng.uniform(-4, 3, n.size) / np.sqrt(n)
    delta = np.exp(-(10 ** rng.uniform(-3, 2.84, n.size)))
    got = tail(n=n, gamma=gamma, delta=delta)
    monkeypatch.setattr(module, "_NEWTON_STEPS", 30)
    np.testing.assert_allclose(got, tail(n=n, gamma=gamma, delta=delta), rtol=1e-12)


@pytest.mark.parametrize(
    ("n", "gamma", "delta", "expected"),
    [
        (1e4, 1e-4, 0.05, (0.0123439734, 0.0123899994, 0.0126432237)),
        (1e6, 1e-3, 1e-6, (0.0321604243, 0.0171710277, 0.0202928394)),
        (1e8, 1e-5, 1e-12, (0.000665032199, 0.000434161999, 0.000473316726)),
    ],
)
def test_reference_tails(n, gamma, delta, expected):
    got = [tail(n=n, gamma=gamma, delta=delta) for tail in TAILS]
    assert got == pytest.approx(expected, rel=5e-9, abs=0)  # they are given to nine digits


@pytest.mark.parametrize(
    ("n", "gamma", "delta", "seen", "count", "expected", "from_the_gap"),
    [
        (1e4, 1e-4, 0.05, 0, 7, 0.001796272, 0.012344),
        (1e6, 1e-6, 1e-3, 0.01, 10, 0.010443588, 0.011859),
        (1e6, 1e-5, 1e-6, 0.1, 8, 0.101741325, 0.102639),
    ],
)
def test_reference_risks(n, gamma, delta, seen, count, expected, from_the_gap):
    point = {"n": n, "gamma": gamma, "delta": delta}
    assert len(oracle.risk_grid(**point)) == count
    assert round(risk(**point, empirical_risk=seen), 9) == expected
    assert round(seen + race_tail(**point), 6) == from_the_gap


@pytest.mark.parametrize(("tail", "first"), [(race_tail, 86), (race_symmetric_tail, 33)])
def test_where_a_bound_first_says_something(tail, first):
    n = np.arange(1, 1000)
    np.testing.assert_array_equal(tail(n=n, gamma=n**-0.5, delta=0.05) < 1, n >= first)


@given(sizes, deltas)
def test_without_instability_the_races_are_hoeffdings_bound(n, delta):
    hoeffding = math.sqrt(-math.log(delta) / (2 * n))
    for tail in (race_tail, race_symmetric_tail):
        assert_just_above(tail(n=n, gamma=0, delta=delta), hoeffding)


@given(sizes, spreads, deltas)
def test_the_closed_forms_lie_above(n, spread, delta):
    gamma, odds = spread / math.sqrt(n), -math.log(delta)
    hoeffding, slope = math.sqrt(odds / (2 * n)), odds + math.sqrt(odds)
    assert race_tail(n=n, gamma=gamma, delta=delta) <= hoeffding + (2 * slope + 1) * gamma
    assert race_symmetric_tail(n=n, gamma=gamma, delta=delta) <= hoeffding + (slope + 1.5) * gamma


@pytest.mark.parametrize("tail", TAILS)
def test_tails_are_monotone(tail):
    values = np.log(
        tail(
            n=np.logspace(1, 15, 29)[:, None, None],
            gamma=np.logspace(-12, 2, 29)[:, None],
            delta=np.logspace(-300, -0.01, 20),
        )
    )
    rounding = 1e-13
    assert np.diff(values, axis=0).max() < rounding
    assert np.diff(values, axis=1).min() > -rounding
    assert np.diff(values, axis=2).max() < rounding


@pytest.mark.parametrize("n", [1, 10, 1000, 10**6])
@pytest.mark.parametrize("spread", [0, 0.1, 1])
@pytest.mark.parametrize("delta", [0.3, 1e-6])
def test_no_witness_passes_a_tail(n, spread, delta):
    point = {"n": n, "gamma": spread / math.sqrt(n), "delta": delta}
    assert bounds.tail_lower(**point) < min(tail(**point) for tail in TAILS)


@pytest.mark.parametrize(("k", "expected"), [(2, 1), (3, 2), (4, 9), (5, 22)])
def test_the_largest_determinants_by_enumeration(k, expected):
    """A determinant is linear in each entry, so signs are enough; a row's sign is free."""
    rows = np.array([(1, *rest) for rest in itertools.product((1, -1), repeat=k - 2)])
    choices = np.indices((len(rows),) * k).reshape(k, -1)
    matrices = np.stack([np.insert(rows[choices[i]], i, 0, axis=1) for i in range(k)], axis=1)
    assert round(np.abs(np.linalg.det(matrices)).max()) == expected
    assert _degree.ENUMERATED_DETERMINANTS.get(k, (k - 1) ** (k / 2)) == expected


def test_the_limit_on_y_is_the_root_rounded_down():
    assert 0 < oracle.root_of_phi() - _degree.LARGEST_Y < 1e-6


@pytest.mark.parametrize("y", [0, 1e-9, 0.01, 0.5, 0.85])
def test_the_trace_bound_matches_mpmath(y):
    assert_just_above(degree_trace(y=y), oracle.trace(y))


@given(sizes, spreads, st.floats(1e-6, 0.9999))
def test_the_exponential_moment_matches_mpmath(n, spread, y):
    gamma = spread / math.sqrt(n)
    point = {"n": n, "gamma": gamma, "lam": y / gamma}
    expected = oracle.log_mgf(**point, theorem="B")
    if y < 0.49999:
        general = oracle.log_mgf(**point, theorem="A")
        assert_just_above(race_log_mgf(**point), general)
        expected = min(expected, general)
    assert_just_above(race_log_mgf(**point, symmetric=True), expected)


@pytest.mark.parametrize("gamma", [0.1, 0.3, 1e-7 / 3])
def test_the_exponential_moment_stays_safe_beside_its_limit(gamma):
    point = {"n": 1e30, "gamma": gamma, "lam": (1 - 1e-14) / (2 * gamma)}
    assert race_log_mgf(**point) >= oracle.log_mgf(**point, theorem="A")


def assert_moments_match(n, gamma, p):
    general, symmetric = (oracle.moment(n, gamma, p, theorem) for theorem in "AB")
    assert_just_above(race_moment(n=n, gamma=gamma, p=p), general)
    assert_just_above(race_moment(n=n, gamma=gamma, p=p, symmetric=True), min(general, symmetric))


@pytest.mark.parametrize("n", [1, 10**15])
@pytest.mark.parametrize("gamma", [0, 1e-10, 1e9])
@pytest.mark.parametrize("p", [1, 700, 1e6])
def test_corner_moments_match_mpmath(n, gamma, p):
    assert_moments_match(n, gamma, p)


@given(sizes, spreads, st.floats(0, 3))
def test_random_moments_match_mpmath(n, spread, digits):
    assert_moments_match(n, spread / math.sqrt(n), 10**digits)


def test_the_second_moment_is_better_up_to_two():
    n, spread, p = np.ix_([3, 4, 10, 1e3, 1e15], np.logspace(-5, 4, 200), np.linspace(1, 2, 6))
    point = {"n": n, "gamma": spread / np.sqrt(n)}
    assert np.all(bounds.second_moment(**point) < race_moment(**point, p=p, symmetric=True) ** 2)


def test_the_memorizer_comes_close_to_the_moment_bounds():
    n, gamma, lam = 1000, 1e-4, 20
    heads = np.arange(n + 1)
    gaps, chances = gamma + (1 - gamma) * (heads / n - 0.5), binom.pmf(heads, n, 0.5)
    slack = race_log_mgf(n=n, gamma=gamma, lam=lam) / logsumexp(lam * gaps, b=chances)
    assert 1 < slack < 1.01
    for p in (1, 2, 4, 16):
        norm = (chances @ np.abs(gaps) ** p) ** (1 / p)
        assert 1 < race_moment(n=n, gamma=gamma, p=p, symmetric=True) / norm < 2


@pytest.mark.parametrize("gamma", [0, 0.001, 0.02])
@pytest.mark.parametrize("delta", [0.5, 0.05, 1e-6])
def test_the_fast_rate_covers_a_memorizer_with_a_biased_coin(gamma, delta):
    """The loss is gamma [z not in S] + (1 - gamma) b, where b is 1 with the chance `bias`."""
    n, bias = 500, np.geomspace(1e-4, 0.99, 200)[:, None]
    ones = np.arange(n + 1)
    promised = risk(n=n, gamma=gamma, delta=delta, empirical_risk=(1 - gamma) * ones / n)
    fails = gamma + (1 - gamma) * bias > promised
    assert 0 < (binom.pmf(ones, n, bias) * fails).sum(axis=1).max() <= delta


def test_the_fast_rate_falls_as_one_over_n():
    n = np.array([1e6, 1e12])
    values = risk(n=n, gamma=1 / n, delta=0.05, empirical_risk=0)
    assert np.log(values[1] / values[0]) / np.log(1e6) == pytest.approx(-1, abs=0.02)


def test_the_fast_rate_rises_with_the_empirical_risk_and_scales_with_the_loss():
    seen = np.linspace(0, 1, 101)
    unit = risk(n=1000, gamma=1e-3, delta=0.05, empirical_risk=seen)
    assert np.all(np.diff(unit) >= 0)
    assert np.all(unit >= seen)
    scaled = risk(n=1000, gamma=4e-3, delta=0.05, empirical_risk=4 * seen, loss_range=4)
    np.testing.assert_array_equal(scaled, 4 * unit)


def test_the_ends_of_the_floats_give_positive_values_and_no_warning():
    n, gamma, delta = np.ix_([1, 1e100, 1.7e308], [0, 5e-324, 1e100], [5e-324, 1 - 2**-53])
    values = [tail(n=n, gamma=gamma, delta=delta) for tail in TAILS]
    values.append(risk(n=n, gamma=gamma, delta=delta, empirical_risk=0))
    values.append(race_moment(n=n, gamma=gamma, p=[1, 1e200], symmetric=True))
    assert np.all(np.isfinite(values))
    assert np.min(values) > 0


PROBLEM = {"n": 1000, "gamma": 1e-3}
CALLS = [
    *((tail, PROBLEM | {"delta": 0.05}) for tail in TAILS),
    (risk, PROBLEM | {"delta": 0.05, "empirical_risk": 0.1, "loss_range": 2}),
    (race_log_mgf, PROBLEM | {"lam": 10}),
    (race_moment, PROBLEM | {"p": 3}),
    (degree_trace, {"y": 0.3}),
]
every_argument = pytest.mark.parametrize(
    ("function", "good", "name"), [(f, good, name) for f, good in CALLS for name in good]
)


@every_argument
def test_scalars_give_a_float_and_arrays_broadcast(function, good, name):
    values = [good[name], 2 * good[name]]
    expected = [function(**good | {name: value}) for value in values]
    assert [type(value) for value in expected] == [float, float]
    got = function(**good | {name: np.reshape(values, (2, 1))})
    np.testing.assert_allclose(got, np.reshape(expected, (2, 1)), rtol=1e-13, strict=True)
    assert function(**good | {name: []}).shape == (0,)


@every_argument
def test_bad_values_are_named(function, good, name):
    for value in (-1, np.nan, np.inf, "1", None):
        with pytest.raises(ValueError, match=f"^{name} must"):
            function(**good | {name: value})


def test_arguments_outside_a_theorem_are_refused():
    with pytest.raises(ValueError, match=r"lam must be below 1 / \(2 gamma\), got 2"):
        race_log_mgf(n=10, gamma=0.25, lam=2)
    with pytest.raises(ValueError, match="lam must be below 1 / gamma, got 4"):
        race_log_mgf(n=10, gamma=0.25, lam=4, symmetric=True)
    with pytest.raises(ValueError, match="symmetric must be True or False, got 'no'"):
        race_log_mgf(n=10, gamma=0, lam=1, symmetric="no")
    with pytest.raises(ValueError, match="symmetric must be True or False, got 1"):
        race_moment(n=10, gamma=0, p=2, symmetric=1)
    with pytest.raises(ValueError, match="empirical_risk must be at most loss_range, got 2"):
        risk(n=10, gamma=0, delta=0.1, empirical_risk=2)
    with pytest.raises(ValueError, match=r"y must be at most 0\.857088"):
        degree_trace(y=0.86)
