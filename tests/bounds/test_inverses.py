import math

import numpy as np
import pytest

import bounds

METHODS = ["best", "published", *bounds.TAIL_METHODS]


@pytest.mark.parametrize("two_sided", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_tail_probability_round_trip(method, two_sided):
    options = {"n": 1e6, "gamma": 1e-5, "method": method, "loss_range": 3, "two_sided": two_sided}
    delta = np.array([0.3, 0.05, 1e-6, 1e-300])
    gap = bounds.tail(delta=delta, **options)
    back = bounds.tail_probability(gap=gap, **options)
    assert (bounds.tail(delta=back, **options) <= gap).all()
    assert (bounds.tail(delta=back * (1 - 1e-8), **options) > gap).all()
    if method != "feldman_vondrak_optimized":  # a staircase in delta
        np.testing.assert_allclose(back, delta, rtol=1e-9)


def test_tail_probability_against_a_closed_form():
    got = bounds.tail_probability(n=1e6, gamma=1e-4, gap=0.5, method="feldman_vondrak")
    assert got == pytest.approx(8 * math.exp(-(0.5**2) / 64 / 2.01e-4), rel=1e-12, abs=0)


def test_tail_probability_is_one_when_silent_and_never_zero():
    assert list(bounds.tail_probability(n=1e9, gamma=1e-9, gap=[0, 0.9])) == [1, 1e-307]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "gamma", [0.0, 2e-5, 3e-4, lambda n: 3 / n, lambda n: 0.01 / np.sqrt(n), lambda n: 1e-9 * n]
)
def test_sample_size_is_the_first_n_of_a_full_scan(method, gamma):
    n = np.arange(1, 70_000)
    stability = gamma(n) if callable(gamma) else gamma
    options = {"delta": 1e-3, "method": method, "loss_range": 1.5, "two_sided": True}
    curve = bounds.tail(n=n, gamma=stability, **options)
    gaps = np.array([curve[0], curve[4000], curve[16_383], curve.min()]) * (1 + 1e-13)
    expected = [n[np.argmax(curve <= gap)] for gap in gaps]
    assert list(bounds.sample_size(gap=gaps, gamma=gamma, **options)) == expected


def test_sample_size_at_large_n():
    n = bounds.sample_size(gap=1e-6, gamma=0, delta=0.05)
    assert n == math.ceil(math.log(20) / 2e-12)


def test_unreachable_gap_gives_the_smallest_one():
    smallest = math.sqrt(4e-4 * math.log(20)) + 1e-4  # McDiarmid at n = 1 / (2 gamma)
    with pytest.raises(ValueError, match=f"reachable gap is {smallest:.6g}, at n = 5,000"):
        bounds.sample_size(gap=0.01, gamma=1e-4, delta=0.05, method="mcdiarmid")
    with pytest.raises(ValueError, match=r"reachable gap is 0\.0323607"):  # γ + γ/√(4δ)
        bounds.sample_size(gap=0.01, gamma=0.01, delta=0.05)


def test_a_bad_schedule_is_named():
    with pytest.raises(ValueError, match=r"gamma\(1\) must be at least 0, got -1"):
        bounds.sample_size(gap=0.1, gamma=lambda n: -n, delta=0.05)
    with pytest.raises(ValueError, match=r"gamma\(1\) failed"):
        bounds.sample_size(gap=0.1, gamma=lambda n: 1 / math.log(n), delta=0.05)
