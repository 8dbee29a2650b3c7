"""The measurements behind the race proofs, against plain versions written from the definitions."""

import itertools
import math
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
from scipy.stats import binomtest

from verification._measuring.lemmas import area, race
from verification._measuring.lemmas.functions import TabulatedFunction, extremal_function
from verification._measuring.lemmas.lipschitz import neighbours, on_grid
from verification._measuring.lemmas.normaliser import Domain, ListedFunction, largest_normaliser
from verification._measuring.lemmas.trace import BitLaws, linear_trace

GAMMA, HALF = Fraction(1, 8), Fraction(1, 2)
THRESHOLDS = (Fraction(0), Fraction(1, 4), Fraction(1))


def subsets(items):
    return [c for k in range(1, len(items) + 1) for c in itertools.combinations(items, k)]


def some_lanes(rng, n, points):
    return [
        [(int(rng.integers(points)), Fraction(int(rng.integers(64)), 128)) for _ in range(3)]
        for _ in range(n)
    ]


def test_firm_picks_match_a_loop_over_every_subset():
    rng, seen = np.random.default_rng(0), set()
    f = race.majority_function(GAMMA, 3)
    for _, threshold in itertools.product(range(15), THRESHOLDS):
        lanes, count = some_lanes(rng, 3, 2), 0
        for pick in itertools.product(range(3), repeat=3):
            sample = tuple(lanes[i][pick[i]][0] for i in range(3))
            score = [[clock + f.table[sample][z] for z, clock in lane] for lane in lanes]
            count += all(
                sum(score[i][j] - score[i][pick[i]] for i, j in zip(part, rivals, strict=True))
                > threshold * GAMMA * len(part) ** 2
                for part in subsets(range(3))
                for rivals in itertools.product(*({0, 1, 2} - {pick[i]} for i in part))
            )
        assert race.firm_picks(f, lanes, threshold) == count
        seen.add(count)
    assert {0, 1, 2} <= seen


def test_firm_sets_match_a_loop_over_every_swap():
    rng, seen = np.random.default_rng(0), set()
    f = race.majority_function(GAMMA, 2)
    for _, threshold in itertools.product(range(15), THRESHOLDS):
        runners, count = [r for lane in some_lanes(rng, 2, 2) for r in lane], 0
        for pick in itertools.combinations(range(6), 2):
            sample = tuple(runners[i][0] for i in pick)
            score = [clock + f.table[sample][z] for z, clock in runners]
            count += all(
                sum(score[i] for i in enter) - sum(score[i] for i in leave)
                > threshold * GAMMA * len(leave) ** 2
                for leave in subsets(pick)
                for enter in itertools.combinations(set(range(6)) - set(pick), len(leave))
            )
        assert race.firm_sets(f, runners, threshold) == count
        seen.add(count)
    assert {0, 1, 2} <= seen


@pytest.mark.parametrize("symmetric", [False, True])
def test_one_pick_is_firm_and_any_weaker_threshold_lets_in_two(symmetric):
    f, search = race.majority_function(GAMMA, 3), {"symmetric": symmetric, "races": 30, "seed": 0}
    assert (f.stability, f.table.min() >= 0, f.table.max() <= 1) == (GAMMA, True, True)
    assert race.most_firm(f, Fraction(1), **search) == 1
    assert race.most_firm(f, 1 - Fraction(1, 10**9), **search) == 2


@pytest.mark.parametrize("name", ["memorizer", "tilt", "linear", "seen", "lever"])
@pytest.mark.parametrize("symmetric", [False, True])
def test_no_race_has_two_firm_picks(name, symmetric):
    f = extremal_function(name, GAMMA, 3)
    assert race.most_firm(f, Fraction(1), symmetric=symmetric, races=20, seed=0) == 1


def test_two_sets_can_be_firm_if_the_function_uses_order():
    """Swapping the first runner for the last shifts the others by one place, which changes all."""
    n = 4

    def rule(sample, z):
        matches = sum(point == i % 2 for i, point in enumerate(sample))
        return GAMMA * (0, 0, n - matches, matches)[z]

    f = TabulatedFunction.of(rule, 4, n)
    far, early = Fraction(9), Fraction(-9)
    runners = [(2, Fraction(0)), *[(i % 2, early) for i in range(1, n)], (3, Fraction(0))]
    assert f.stability == GAMMA
    assert race.firm_sets(f, runners + [(0, far)] * (n - 1), Fraction(1)) == 2


def test_the_area_matches_a_plain_loop():
    draws = np.random.default_rng(0).standard_exponential((12, 200))
    expected = [
        all(sum(np.cumsum(gaps)[:k]) > 0.7 * k**2 / 2 for k in range(1, 13)) for gaps in draws.T
    ]
    assert area.area_passes(0.7, 12, 200, rng=0).tolist() == expected


@pytest.mark.parametrize("x", [0.2, 0.5, 0.8])
def test_the_area_passes_as_often_as_the_lemma_says(x):
    steps = area.steps_for(x, 1e-4)
    passes = area.area_passes(x, steps, 40_000, rng=0)
    low, high = binomtest(int(passes.sum()), passes.size).proportion_ci(1 - 1e-4)
    assert area.truncation_error(x, steps) <= 1e-4 < area.truncation_error(x, steps - 1)
    assert low - 1e-4 <= math.sqrt(1 - x) <= high
    assert high < math.sqrt(1 - 0.9 * x)


@pytest.mark.parametrize("x", [0.01, 0.2, 0.5, 0.99])
def test_the_truncation_error_covers_the_exact_one_after_one_and_two_steps(x):
    one = math.exp(-x / 2)
    two = 2 * math.exp(-x) - math.exp(-1.5 * x)  # e_1 > x / 2 and 2 e_1 + e_2 > 2 x
    for steps, passes in ((1, one), (2, two)):
        assert 0 < passes - math.sqrt(1 - x) <= area.truncation_error(x, steps)


@pytest.mark.parametrize("n", [2, 3, 5])
def test_the_trace_matches_a_plain_loop(n):
    laws = BitLaws(np.random.default_rng(n).integers(0, 9, (n, *[2] * (n - 1))) * GAMMA)

    def chance(i, bit, x):
        one = laws.ones[i][x[:i] + x[i + 1 :]]
        return one if bit else 1 - one

    cube = list(itertools.product((0, 1), repeat=n))
    assert laws.trace() == sum(math.prod(chance(i, x[i], x) for i in range(n)) for x in cube)
    assert laws.influence() == n * max(
        chance(i, 1, x) - chance(i, 1, (*x[:j], 1 - x[j], *x[j + 1 :]))
        for x, i, j in itertools.product(cube, range(n), range(n))
    )


@pytest.mark.parametrize("n", [2, 3, 7])
def test_the_linear_laws_by_counting_and_by_enumeration(n):
    laws = BitLaws.linear(n, HALF)
    assert (laws.influence(), laws.trace()) == (HALF, linear_trace(n, HALF))


def test_the_linear_trace_has_its_known_values():
    assert linear_trace(2, HALF) == 1 + Fraction(1, 16)
    assert float(linear_trace(400, HALF)) == pytest.approx(2 * math.exp(-0.5), abs=1 / 400)


def test_the_search_for_laws_reaches_the_linear_ones_and_keeps_its_limit():
    laws = BitLaws.optimised(3, HALF, starts=4, seed=0)
    assert laws.influence() <= HALF
    assert float(laws.trace()) == pytest.approx(float(linear_trace(3, HALF)), rel=1e-6)


@pytest.mark.parametrize("symmetric", [False, True])
def test_neighbours_are_one_replacement_apart(symmetric):
    samples = Domain(3, 3, symmetric).samples
    expected = set()
    for sample, i, z in itertools.product(samples, range(3), range(3)):
        other = (*sample[:i], z, *sample[i + 1 :])
        expected.add((sample, tuple(sorted(other)) if symmetric else other))
    got = [(samples[a], samples[b]) for a, b in neighbours(samples, symmetric=symmetric).T]
    assert sorted(got) == sorted((a, b) for a, b in expected if a < b)


def test_rounding_repairs_a_function_that_breaks_the_limit():
    pairs = Domain(3, 2, symmetric=True).pairs
    repaired = on_grid(np.array([1.1, 1, 0.125, -0.1]), pairs, Fraction(1, 4))
    assert repaired.tolist() == [Fraction(5, 8), Fraction(3, 8), Fraction(1, 8), 0]


@pytest.mark.parametrize("symmetric", [False, True])
def test_the_function_found_has_the_stability_and_the_z_that_it_reports(symmetric):
    domain, lam = Domain(3, 3, symmetric), Fraction(16, 5)
    found = largest_normaliser(domain, GAMMA, lam, starts=1, seed=0)

    def rule(sample, z):
        return found.losses[domain.samples.index(tuple(sorted(sample)) if symmetric else sample), z]

    table = TabulatedFunction.of(rule, 3, 3)
    assert found.stability == table.stability <= GAMMA
    assert 0 <= table.table.min() <= table.table.max() <= 1
    assert found.chances.sum() == 1
    with mp.workdps(60):

        def real(x):
            return mp.mpf(x.numerator) / x.denominator

        total = 0
        for sample in itertools.product(range(3), repeat=3):
            weights = [
                real(found.chances[z]) * mp.exp(real(-lam / 3 * rule(sample, z))) for z in range(3)
            ]
            total += math.prod(weights[point] / sum(weights) for point in sample)
        low, high = map(real, found.normaliser(lam))
        assert low <= total <= high <= low + 1e-30


def test_z_is_one_for_a_function_that_ignores_its_sample():
    domain = Domain(20, 2, symmetric=True)
    chances = np.array([Fraction(1, 3), Fraction(2, 3)])
    low, high = ListedFunction(domain, np.tile([GAMMA, HALF], (21, 1)), chances).normaliser(HALF)
    assert low <= 1 <= high


def test_the_search_finds_the_memorizer_of_one_point():
    found = largest_normaliser(Domain(1, 5, False), HALF, Fraction(4, 5), starts=2, seed=0)
    memorizer = 5 / (1 + 4 * math.exp(-0.4))
    assert float(found.normaliser(Fraction(4, 5))) == pytest.approx(memorizer, rel=1e-6)


def test_bad_arguments_are_named():
    f = race.majority_function(GAMMA, 2)
    with pytest.raises(ValueError, match="lanes must be 2 lanes"):
        race.firm_picks(f, [[(0, HALF)], [(0, HALF), (1, HALF)]], Fraction(1))
    with pytest.raises(ValueError, match="runners must number at least 4"):
        race.firm_sets(f, [(0, HALF)] * 3, Fraction(1))
    with pytest.raises(ValueError, match="x must be"):
        area.steps_for(1, 1e-6)
    with pytest.raises(ValueError, match="ones must be chances"):
        BitLaws.linear(4, Fraction(2))
    with pytest.raises(ValueError, match="at most 2000 samples"):
        Domain(11, 2, symmetric=False)
