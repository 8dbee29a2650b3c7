import itertools
import math

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import erfcinv, ndtri

import bounds
from tests.bounds import oracle

POINTS = [(100, 3, 0.5), (1e4, 100, 0.05), (1e6, 1e4, 0.05), (1e9, 1, 1e-6), (1e15, 1e9, 1e-12)]
OPTIONS = [{"method": m} | ({"records": 4} if m == "records" else {}) for m in bounds.QUERY_METHODS]


def transfer(n, k, delta, sigma, d):
    rho = k / (2 * n**2 * sigma**2)
    privacy = np.expm1(min(700, rho + 2 * np.sqrt(rho * np.log(1 / d))))
    return np.sqrt(2) * sigma * erfcinv(d / k) + privacy + 6 * d / delta


def information(n, k, delta, sigma, share):
    leak = np.sqrt((k / (n * sigma**2) - np.log1p(-share)) / (2 * n * delta * share))
    return leak + sigma * np.sqrt(2 * np.log(4 * k / delta))


@pytest.mark.parametrize(("n", "k", "delta"), POINTS)
@pytest.mark.parametrize("formula", [transfer, information])
def test_gaussian_widths_are_the_minima_of_their_formulas(formula, n, k, delta):
    def value(log_sigma, logit):
        return np.log(formula(n, k, delta, np.exp(log_sigma), 1 / (1 + np.exp(-min(logit, 35)))))

    options = {"method": "Nelder-Mead", "options": {"xatol": 1e-8, "fatol": 1e-14}}
    start = min(itertools.product(range(-20, 5), range(-60, 10)), key=lambda v: value(*v))
    best = minimize(lambda v: value(*v), start, **options)
    plan = bounds.query_plan(n=n, k=k, delta=delta, method=f"gaussian_{formula.__name__}")
    assert plan.width == pytest.approx(np.exp(best.fun), rel=1e-10, abs=0)
    assert plan.parameters["sigma"] == pytest.approx(np.exp(best.x[0]), rel=1e-4, abs=0)


@pytest.mark.parametrize(("n", "k", "delta"), [(10, 500, 0.5), (1e4, 2, 0.05), (1e6, 1e4, 1e-300)])
def test_rounded_means_take_the_best_whole_m(n, k, delta):
    m = np.arange(1, 10**5)
    widths = np.sqrt(((k - 1) * np.log(m + 1) + np.log(2 * k / delta)) / (2 * n)) + 1 / (2 * m)
    plan = bounds.query_plan(n=n, k=k, delta=delta, method="rounded_mean")
    assert (plan.width, plan.parameters["m"]) == pytest.approx(
        (widths.min(), m[widths.argmin()]), rel=1e-13
    )


@pytest.mark.parametrize(("k", "records"), [(3, 10), (1000, 10), (10**12, 50)])
def test_records_against_exact_integers(k, records):
    def width(m):
        count = sum(math.comb(k, j) * (m + 1) ** j for j in range(records + 1))
        return float(mp.sqrt((mp.log(count) + mp.log(2 * k / 0.05)) / 2e4) + 0.5 / m)

    point = {"n": 1e4, "k": k, "delta": 0.05, "method": "records", "records": records}
    assert bounds.query_width(**point, m=100) == pytest.approx(width(100), rel=1e-13)
    best = min(range(1, 500), key=width)
    assert bounds.query_plan(**point) == bounds.QueryPlan(
        "records", pytest.approx(width(best)), {"m": best}
    )


def test_splitting_rounds_down_and_is_vacuous_with_too_many_queries():
    assert bounds.splitting_width(n=109, k=10, delta=0.05) == pytest.approx(
        math.sqrt(math.log(400) / 20)
    )
    assert bounds.query_plan(n=10, k=11, delta=0.99, method="splitting").vacuous


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: options["method"])
def test_widths_are_finite_and_monotone_at_the_extremes(options):
    n, k = np.array([1, 1e3, 1e9, 1e15])[:, None, None], np.array([1, 7, 1e6, 1e15])[:, None]
    widths = bounds.query_width(n=n, k=k, delta=[0.999, 0.05, 1e-30, 1e-300], **options)
    assert np.isfinite(widths).all()
    assert (np.diff(widths, axis=0) <= 0).all()
    assert (np.diff(widths, axis=1) >= 0).all()
    assert (np.diff(widths, axis=2) >= 0).all()


@pytest.mark.parametrize("options", OPTIONS, ids=lambda options: options["method"])
def test_the_inverses_are_the_last_k_and_the_first_n(options):
    k = bounds.query_capacity(n=1e4, width=0.03 if len(options) > 1 else 0.3, delta=0.05, **options)
    width = bounds.query_width(n=1e4, k=min(k, 50) or 1, delta=0.05, **options)
    k = bounds.query_capacity(n=1e4, width=width, delta=0.05, **options)
    n = bounds.query_sample_size(width=width, k=k, delta=0.05, **options)
    at = bounds.query_width(n=[1e4, 1e4, n, n - 1], k=[k, k + 1, k, k], delta=0.05, **options)
    assert list(at <= width * (1 + 1e-14)) == [True, False, True, False]


def test_capacity_at_its_ends():
    capacity = bounds.query_capacity(n=[10, 1e4, 1e9], width=0.02, delta=0.05, method="nonadaptive")
    assert list(capacity) == [0, 74, 2**53]
    with pytest.raises(ValueError, match="width must be one that splitting reaches"):
        bounds.query_sample_size(width=1e-9, k=10, delta=0.05, method="splitting")


@given(st.floats(1, 12), st.floats(0, 8), st.floats(-12, -0.1))
def test_the_plan_is_the_least_adaptive_width(n, k, delta):
    point = {"n": 10**n, "k": 10**k, "delta": 10**delta}
    widths = {m: bounds.query_width(**point, method=m) for m in bounds.ADAPTIVE_QUERY_METHODS}
    plan = bounds.query_plan(**point)
    assert plan.width == widths[plan.method] == min(widths.values())
    assert plan.width >= bounds.nonadaptive_width(**point)


def test_each_width_needs_its_own_options():
    point = {"n": 100, "k": 5, "delta": 0.05}
    with pytest.raises(ValueError, match="got 'best'"):
        bounds.query_width(**point, method="best")
    with pytest.raises(ValueError, match="records must be given"):
        bounds.query_width(**point, method="records")
    with pytest.raises(ValueError, match="only for method='records'"):
        bounds.query_width(**point, method="splitting", m=3)
    with pytest.raises(ValueError, match="query_width broadcasts"):
        bounds.query_plan(**point | {"n": [1, 2]})
    with pytest.raises(ValueError, match="k must be at least 1, got 0"):
        bounds.query_plan(**point | {"k": 0})


def test_k_star_is_where_the_first_order_overfit_is_eps():
    k = bounds.fingerprinting_rounds(n=200, eps=0.2)
    assert k / (6 * 200 * 9 * 0.2 * math.sqrt(2 * k * math.log(96 / 0.2))) == pytest.approx(0.2)


def test_the_rate_has_no_default_constant():
    assert bounds.post_selection_sample_size(k=400, eps=0.5, constant=3) == 240
    with pytest.raises(TypeError, match="constant"):
        bounds.post_selection_sample_size(k=400, eps=0.5)


def test_composition_bounds_by_hand():
    delta = 2 * math.exp(-2)
    assert bounds.encrypermute_overfit(n=100, delta=delta) == pytest.approx(0.2)
    assert bounds.prefix_overfit(n=100, m=19, delta=delta) == pytest.approx(0.38 + 0.18)


@pytest.mark.parametrize(("n", "eps", "sigma"), [(1000, 0.1, 0), (50, 0.8, 0.2)])
def test_sharpened_rounds_against_the_normal_quantile(n, eps, sigma):
    z = ndtri((1 + eps / (1 - eps / 8)) / 2)
    got = bounds.estimated_sharpened_rounds(n=n, eps=eps, sigma=sigma)
    assert got == pytest.approx((1.2 * n + 6 * n**2 * sigma**2) * z**2, rel=1e-12)


def test_splitting_gives_one_point_to_each_query_when_there_are_too_few():
    widths = bounds.splitting_width(n=[3, 10, 19], k=10, delta=0.05)
    assert widths == pytest.approx(math.sqrt(math.log(400) / 2))


def test_the_best_grid_for_records_can_be_the_coarsest():
    # When every query can be a record, there are (m + 2)**k transcripts.
    plan = bounds.query_plan(n=10, k=500, delta=0.5, method="records", records=500)
    width = math.sqrt((500 * math.log(3) + math.log(2000)) / 20) + 0.5
    assert (plan.width, plan.parameters) == (pytest.approx(width), {"m": 1})


def test_the_information_width_matches_mpmath_where_it_uses_a_series():
    n, k, delta = mp.mpf(1e15), 1, mp.mpf(1e-16)  # the best l is under 1e-3

    def width(sigma, share):
        leak = mp.sqrt((k / (n * sigma**2) - mp.log(1 - share)) / (2 * n * delta * share))
        return leak + sigma * mp.sqrt(2 * mp.log(4 * k / delta))

    best = oracle.minimum(lambda s: oracle.minimum(lambda share: width(s, share), -12, -1), -20, 0)
    got = bounds.gaussian_information_width(n=1e15, k=1, delta=1e-16)
    assert got == pytest.approx(float(best), rel=1e-13, abs=0)
