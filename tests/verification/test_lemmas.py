"""The lemmas' quantities against loops written straight from the paper."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators import AveragedSGD, FixedOrderSGD, Population, enumerate_stability
from verification._measuring.lemmas import examples, selection
from verification._measuring.lemmas.functions import TabulatedFunction, extremal_function

GAMMA, N, POINTS = Fraction(1, 8), 3, range(3)
SAMPLES = list(itertools.product(POINTS, repeat=N))


def replaced(sample, i, z):
    return (*sample[:i], z, *sample[i + 1 :])


@pytest.mark.parametrize("seed", range(3))
def test_tabulated_quantities_match_plain_loops(seed):
    f = TabulatedFunction.random(GAMMA, points=3, n=N, seed=seed)
    M, p = f.table, f.chances
    chance = {s: math.prod(p[z] for z in s) for s in SAMPLES}
    true = {s: sum(p[z] * M[s][z] for z in POINTS) for s in SAMPLES}
    seen = {s: sum(M[s][z] for z in s) / N for s in SAMPLES}
    gap = {s: true[s] - seen[s] for s in SAMPLES}
    pairs = [(s, replaced(s, i, z)) for s in SAMPLES for i in range(N) for z in POINTS]

    assert 0 <= M.min() <= M.max() <= 1
    assert f.stability == max(abs(M[a][z] - M[b][z]) for a, b in pairs for z in POINTS) <= GAMMA
    assert f.gap_sensitivity() == max(abs(gap[a] - gap[b]) for a, b in pairs)
    assert f.centred().empirical_second_moment() == sum(chance[s] * gap[s] ** 2 for s in SAMPLES)
    left_out = {
        s: sum(p[z] * M[replaced(s, i, z)][s[i]] for i in range(N) for z in POINTS) / N
        for s in SAMPLES
    }
    assert f.leave_one_out_second_moment() == sum(chance[s] * left_out[s] ** 2 for s in SAMPLES)

    def chosen(values):
        total = 0
        for a, b in itertools.product(SAMPLES, repeat=2):
            first = Fraction(1, 2) if gap[a] == gap[b] else Fraction(3 if gap[a] > gap[b] else 1, 4)
            total += chance[a] * chance[b] * (first * values[a] + (1 - first) * values[b])
        return total

    assert f.selected_risks(Fraction(3), 1) == (chosen(true), chosen(seen))


@pytest.mark.parametrize("name", ["memorizer", "tilt", "linear", "unseen", "seen", "lever"])
def test_extremal_functions_meet_the_hypotheses(name):
    f = extremal_function(name, GAMMA, 4)
    assert (f.stability, f.table.min() >= 0, f.table.max() <= 1) == (GAMMA, True, True)


@given(st.lists(st.integers(-3, 6), min_size=1, max_size=5), st.integers(1, 3))
def test_the_expected_maximum_by_enumeration(values, m):
    draws = list(itertools.product(values, repeat=m))
    level = Fraction(2 * sum(max(0, *draw) for draw in draws), len(draws))
    law = {value: Fraction(count, len(values)) for value, count in Counter(values).items()}
    assert selection.chance_of_twice_the_maximum(law, m) == Fraction(
        sum(v >= level for v in values), len(values)
    )


def test_the_exponential_mechanism_by_hand():
    assert selection.softmax_shortfall({0: 2, 1: 1}, Fraction(2)) == Fraction(1, 2)
    assert selection.worst_likelihood_ratio(2, 2, Fraction(2)) == 2  # from 1/3 to 2/3
    assert selection.worst_likelihood_ratio(2, 3, Fraction(2)) == Fraction(5, 2)  # 1/5 to 1/2


def test_the_examples_have_their_known_values():
    assert examples.linear_erm_change(10, Fraction(2, 5)) == Fraction(1, 2)  # at lam n = 4
    assert examples.linear_descent_change(100, Fraction(5), 5) == Fraction(1, 2)  # at n / 4
    assert float(examples.descent_change("huber", 100, Fraction(3), 5)) == pytest.approx(
        0.620, abs=5e-4
    )
    assert examples.descent_change("absolute", 100, Fraction(1, 2), 4) == Fraction(95, 100)
    assert examples.randomized_response_change(Fraction(3)) == Fraction(1, 2)


@given(st.lists(st.integers(1, 50), min_size=1, max_size=20))
def test_one_exact_mean_spells_out_the_sample(sample):
    n = len(sample)
    mean = examples.spelling_mean(sample)
    assert mean == sum(Fraction(1, (n + 1) ** i) for i in sample) / n
    assert examples.read_sample(mean, n, 50) == Counter(sample)


@pytest.mark.parametrize("step", [1 / 32, 0.3])  # the second reaches the edge of the ball
def test_the_exact_stability_of_sgd_is_that_of_the_learners(step):
    signs = Population.from_arrays([[1], [1]], [-1, 1])
    linear = {"loss": "linear", "step": step, "radius": 0.5}
    averaged = enumerate_stability(AveragedSGD(steps=4, **linear), signs, n=5)
    in_order = enumerate_stability(FixedOrderSGD(epochs=2, **linear), signs, n=5)
    assert examples.linear_averaged_sgd_change(5, Fraction(step), 4) == pytest.approx(averaged)
    assert examples.linear_fixed_order_sgd_change(5, Fraction(step), 2) == pytest.approx(in_order)
