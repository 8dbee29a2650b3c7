"""The steps of the proofs in docs/race.md, each put to a direct test."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binomtest, gamma

from bounds._race.degree import degree_trace
from bounds._race.moments import race_log_mgf
from verification._measuring.lemmas.functions import TabulatedFunction, extremal_function
from verification._measuring.lemmas.normaliser import Domain, largest_normaliser
from verification._measuring.lemmas.trace import BitLaws, linear_trace

TRIALS = 40_000


def interval(events):
    return binomtest(int(events.sum()), events.size).proportion_ci(1 - 1e-4)


def are_firm(margins, unit):
    k = np.arange(1, margins.shape[-1] + 1)
    return np.all(margins.cumsum(axis=-1) > unit * k**2, axis=-1)


def free_margins(rng, n, trials, symmetric):
    """Draw the margins that Mecke's formula leads to, in the order in which they are summed."""
    if not symmetric:
        return np.sort(rng.standard_exponential((trials, n)))
    logs = np.log(rng.standard_exponential((trials, 2 * n)).cumsum(axis=1))
    return logs[:, n:] - logs[:, n - 1 :: -1]


@pytest.mark.parametrize("symmetric", [False, True])
def test_the_mean_number_of_firm_picks_is_z_times_a_chance_that_ignores_the_function(symmetric):
    """Race for n = 2. A lane stops at 12 runners; the 12th is rarely near enough to matter."""
    domain, stability, lam = Domain(2, 3, symmetric), Fraction(1, 2), Fraction(4, 5)
    found = largest_normaliser(domain, stability, lam, starts=1, seed=0)
    theta, rng, table = float(lam) / 2, np.random.default_rng(0), np.empty((3, 3, 3))
    for sample, losses in zip(domain.samples, found.losses, strict=True):
        table[sample] = losses
        if symmetric:
            table[sample[::-1]] = losses
    clocks = np.log(rng.standard_exponential((2, TRIALS, 12)).cumsum(axis=2))
    points = rng.choice(3, clocks.shape, p=found.chances.astype(float))
    firm = np.zeros(TRIALS, int)
    picks = itertools.combinations(range(8), 2) if symmetric else np.ndindex(7, 7)
    for i, j in picks:
        sample = points[0, :, i], points[0 if symmetric else 1, :, j]
        scores = clocks + theta * table[sample[0][:, None], sample[1][:, None], points]
        if symmetric:
            outside = np.sort(np.delete(scores[0], [i, j], axis=1))[:, :2]
            margins = outside - np.sort(scores[0][:, [i, j]])[:, ::-1]
        else:
            lanes = zip(scores, (i, j), strict=True)
            margins = np.sort(np.transpose([np.delete(s, k, 1).min(1) - s[:, k] for s, k in lanes]))
        firm += are_firm(margins, theta / 2)
    counted = interval(firm)
    chance = interval(are_firm(free_margins(rng, 2, 10 * TRIALS, symmetric), theta / 2))
    z = float(found.normaliser(lam))
    assert firm.max() == 1
    assert z * chance.low <= counted.high
    assert counted.low <= z * chance.high
    assert 0.95 * z * chance.high < counted.low  # so that an error of 5% in Z would show


@pytest.mark.parametrize("n", [1, 3, 50])
@pytest.mark.parametrize("y", [0.1, 0.4])
def test_free_margins_are_firm_often_enough(n, y):
    rng = np.random.default_rng(0)
    general, symmetric = (
        interval(are_firm(free_margins(rng, n, TRIALS, kind), y / n)) for kind in (False, True)
    )
    assert general.high >= math.sqrt(1 - 2 * y)
    assert symmetric.low >= math.exp(-y) * math.sqrt(1 - y)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_unequal_rates_make_a_sum_of_two_exponentials_larger(share):
    s, slow, fast = np.geomspace(0.01, 30, 100), 1 - share, 1 + share
    survives = (fast * np.exp(-slow * s) - slow * np.exp(-fast * s)) / (fast - slow)
    assert np.all(survives > gamma.sf(s, 2))


@pytest.mark.parametrize("symmetric", [False, True])
@pytest.mark.parametrize(("n", "points"), [(1, 12), (2, 5), (4, 3)])
def test_the_largest_z_found_obeys_the_theorems(n, points, symmetric):
    stability, lam = Fraction(1, n), Fraction(n, 10)
    found = largest_normaliser(Domain(n, points, symmetric), stability, lam, starts=2, seed=0)
    bound = race_log_mgf(n=1e30, gamma=1 / n, lam=n / 10, symmetric=symmetric)  # only ln Z is left
    low, high = found.normaliser(lam)
    assert bound / 2 < math.log(low) <= math.log(high) <= bound


@pytest.mark.parametrize("n", [2, 3, 4])
def test_the_indices_of_the_fixed_points_sum_to_one(n):
    """The integrand has degree below n in each variable, so three Gauss points are exact."""
    ones = np.random.default_rng(n).random((n, *[2] * (n - 1)))

    def extended(x):
        values = []
        for i, law in enumerate(ones):
            for bit in np.delete(x, i):
                law = (1 - bit) * law[0] + bit * law[1]
            values.append(law)
        return np.array(values)

    nodes, weights = np.polynomial.legendre.leggauss(3)
    places, masses, total = np.append([0, 1], (nodes + 1) / 2), np.append([1, 1], weights / 2), 0
    for cell in map(np.array, np.ndindex((5,) * n)):
        x, free = places[cell], cell >= 2
        p = extended(x)
        slopes = np.array([extended(x + unit) - p for unit in np.eye(n)])
        volume = np.linalg.det(-slopes[np.ix_(free, free)])
        total += masses[cell].prod() * volume * np.where(cell == 1, p, 1 - p)[~free].prod()
    assert total == pytest.approx(1, abs=1e-13)


@pytest.mark.parametrize("y", [Fraction(1, 5), Fraction(1, 2), Fraction(4, 5)])
def test_the_largest_traces_known_obey_the_lemma(y):
    found = BitLaws.optimised(5, y, starts=2, seed=0).trace()
    assert 1 < found <= degree_trace(y=float(y))
    assert 1 + y**2 / 2 < linear_trace(100, y) <= degree_trace(y=float(y))


@pytest.mark.parametrize("kind", ["linear", "memorizer", "tilt", 0, 1])
def test_the_mean_trace_of_the_pairs_bounds_the_mean_product(kind):
    n, stability, theta = 2, Fraction(1, 2), Fraction(3, 4)
    if isinstance(kind, str):
        f = extremal_function(kind, stability / 2, n)
    else:
        f = TabulatedFunction.random(stability, points=3, n=n, seed=kind)
    mean_trace = mean_product = 0
    for a, b, c, d in np.ndindex((len(f.chances),) * 4):  # the pairs are (a, b) and (c, d)
        leads = [
            [f.table[a, other, a] - f.table[b, other, b] for other in (c, d)],
            [f.table[other, c, c] - f.table[other, d, d] for other in (a, b)],
        ]
        laws = BitLaws((1 + theta * np.array(leads)) / 2)
        assert laws.influence() <= n * theta * f.stability
        mean_trace += f.chances[[a, b, c, d]].prod() * laws.trace()
    for sample in np.ndindex((len(f.chances),) * n):
        r = max(f.true_risks[sample] - f.stability, 0)
        factors = [f.chances[z] * (1 + theta * (r - f.table[sample][z])) for z in sample]
        mean_product += math.prod(factors)
    assert mean_product <= mean_trace <= degree_trace(y=float(n * theta * f.stability))
