"""Exact laws of real learners, against enumeration and closed forms in exact arithmetic."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import mpmath
import numpy as np
import pytest

from estimators import (
    AveragedSGD,
    ExactLaw,
    FixedOrderSGD,
    GradientDescent,
    NearestNeighbour,
    Population,
    RegularizedERM,
    TrialError,
    easy_population,
    gap_law,
)
from estimators._tails.multinomial import TOTAL, likely_counts

COIN = Population.from_arrays([[1.0], [1.0]], [-1, 1], [0.4, 0.6])
THREE = Population.from_arrays([[1, 0], [0.6, 0.8], [0, 1]], [1, -1, 1], [0.5, 0.3, 0.2])
LINE = Population.from_arrays([[1.0], [0.5], [-0.25]], [0.5, -1, 1], [0.5, 0.3, 0.2])
HINGE = RegularizedERM(loss="hinge", lam=0.1, radius=1)


def chances(population):
    weights = [Fraction(weight) for weight in population.weights]
    return [weight / sum(weights) for weight in weights]


def enumerated(population, n, losses):
    """Return the law over all ordered samples, given a function from shares to losses."""
    p, masses = chances(population), Counter()
    for sample in itertools.product(range(population.rows), repeat=n):
        shares = tuple(Fraction(sample.count(k), n) for k in range(population.rows))
        masses[shares] += math.prod(p[k] for k in sample)
    atoms = [
        (sum(Fraction(x) * (a - b) for x, a, b in zip(losses(s), p, s, strict=True)), mass)
        for s, mass in masses.items()
    ]
    return ExactLaw.from_atoms(atoms, -100, 100)


def assert_encloses(law, truth, width):
    for ours, true in ((law, truth), (abs(law), abs(truth))):
        pairs = [(ours.quantile(d), true.quantile(d)) for d in (0.77, 0.31, 0.05, 1e-3, 1e-12)]
        pairs += [(ours.mean(), true.mean()), (ours.abs_mean(), true.abs_mean())]
        pairs += [(ours.second_moment(), true.second_moment())]
        for found, exact in pairs:
            assert found.low <= exact.low <= exact.high <= found.high <= found.low + width
        for value in true.values:  # on an atom, where the least error changes the answer
            level = Fraction(value, true.unit)
            for threshold in (level, level - Fraction(1, 10**40)):
                found = ours.exceedance(threshold)
                assert found.low <= true.exceedance(threshold).low <= found.high


@pytest.mark.parametrize(("population", "n"), [(COIN, 1), (COIN, 9), (THREE, 1), (THREE, 6)])
@pytest.mark.parametrize(
    "learner",
    [
        HINGE,
        RegularizedERM(lam=0.05),
        RegularizedERM(loss="linear", lam=0.5, radius=1),
        GradientDescent(step=1, steps=5),
        GradientDescent(loss="hinge", step=0.3, steps=5),
        AveragedSGD(step=1, radius=1, steps=2),
        NearestNeighbour(),
    ],
    ids=repr,
)
def test_it_agrees_with_fitting_every_ordered_sample(learner, population, n):
    def losses(shares):
        return learner.losses(population, np.array([[float(n * s) for s in shares]]))[0]

    assert_encloses(gap_law(learner, population, n=n), enumerated(population, n, losses), 1e-5)


def ridge(shares, x, y):
    top = sum(s * a * b for s, a, b in zip(shares, x, y, strict=True))
    return top / (sum(s * a * a for s, a in zip(shares, x, strict=True)) + Fraction(0.1))


def descent(shares, x, y):
    w = Fraction(0)
    for _ in range(20):
        w -= Fraction(0.7) * sum(s * a * (w * a - b) for s, a, b in zip(shares, x, y, strict=True))
    return w


@pytest.mark.parametrize(
    ("learner", "solve"),
    [
        (RegularizedERM(loss="squared", lam=0.1), ridge),
        (GradientDescent(loss="squared", step=0.7, steps=20), descent),
    ],
)
def test_it_encloses_the_learner_in_rational_arithmetic(learner, solve):
    x, y = [Fraction(a) for a in LINE.X[:, 0]], [Fraction(b) for b in LINE.y]

    def losses(shares):
        w = solve(shares, x, y)
        return [(w * a - b) ** 2 / 2 for a, b in zip(x, y, strict=True)]

    assert_encloses(gap_law(learner, LINE, n=6), enumerated(LINE, 6, losses), 1e-7)


class SloppyERM(RegularizedERM):
    """Misses the minimiser by nearly all of the error that it declares."""

    def _fit(self, population, shares):
        return super()._fit(population, shares) * (1 - 0.99e-3)

    def _solver_error(self):
        return 1e-3


@pytest.mark.parametrize(
    ("learner", "width"), [(HINGE, 1e-6), (SloppyERM(loss="hinge", lam=0.1, radius=1), 2e-3)]
)
def test_it_covers_the_solver_and_the_omitted_samples_of_a_coin(learner, width):
    n, (tails, heads), atoms = 300, chances(COIN), []
    for count in range(n + 1):
        mean = Fraction(2 * count - n, n)
        w = max(-1, min(1, mean / Fraction(0.1)))
        chance = math.comb(n, count) * heads**count * tails ** (n - count)
        atoms.append((w * (mean - (heads - tails)), chance))
    law, truth = gap_law(learner, COIN, n=n), ExactLaw.from_atoms(atoms, -2, 2)
    assert len(law.values) < n
    assert_encloses(law, truth, width)
    assert law.quantile(1e-40).low <= truth.quantile(1e-40).low <= law.quantile(1e-40).high


@pytest.mark.parametrize(
    ("weights", "n"),
    [([0.4, 0.6], 10**8), ([1e-9, 1], 10**10), ([0.5, 0.3, 0.2], 500), ([1, 1e-40, 1e-3], 30_000)],
)
def test_the_weights_are_just_below_the_multinomial_probabilities(weights, n):
    counts, found = likely_counts(np.array(weights), n)
    assert 0 <= TOTAL - found.sum() < 1e-20 * TOTAL
    with mpmath.workdps(80):
        p = [mpmath.mpf(weight) / mpmath.fsum(weights) for weight in weights]
        for i in np.linspace(0, len(counts) - 1, 41).astype(int):
            terms = (a ** int(c) / mpmath.factorial(c) for a, c in zip(p, counts[i], strict=True))
            exact = mpmath.factorial(n) * mpmath.fprod(terms) * TOTAL
            assert exact * (1 - mpmath.mpf(1e-15)) <= found[i] <= exact


def test_a_delta_that_ties_with_an_atom_gets_both_neighbours():
    # One point: the gap is 1.2 with probability exactly 0.4, and otherwise 0.8.
    low, high = gap_law(HINGE, COIN, n=1).quantile(0.4)
    assert (float(low), float(high)) == pytest.approx((0.8, 1.2), abs=1e-6)


def test_one_row_has_no_gap():
    law = gap_law(RegularizedERM(loss="squared", lam=1), Population.from_arrays([[1]], [1]), n=1e12)
    assert -1e-12 < law.quantile(0.5).low <= 0 <= law.quantile(0.5).high < 1e-12


class Rangeless:
    def losses(self, population, counts):
        return (counts == 0).astype(float)


@dataclass
class Unseen(Rangeless):
    loss_range: float = 1.0


class NotFinite(Unseen):
    def losses(self, population, counts):
        return np.where(counts == 0, np.nan, 0.0)


class Misshapen(Unseen):
    def losses(self, population, counts):
        return counts[:, 0]


def test_a_learner_of_your_own_has_its_missing_mass_as_its_gap():
    mean = gap_law(Unseen(), THREE, n=10).mean()
    assert mean.low <= sum(p * (1 - p) ** 10 for p in chances(THREE)) <= mean.high
    assert mean.high - mean.low < 1e-13


def test_a_loss_that_is_not_finite_fails():
    with pytest.raises(TrialError, match="not finite"):
        gap_law(NotFinite(), COIN, n=3)


@pytest.mark.parametrize(
    ("learner", "population", "n", "message"),
    [
        (HINGE, easy_population(), 10, "at most 3 rows, got 32"),
        (HINGE, THREE, 30_001, "3 rows, must be a whole number from 1 to 30,000"),
        (HINGE, COIN, 1e11, "2 rows, must be a whole number from 1 to 10,000,000,000"),
        (HINGE, COIN, 2.5, "n must be a whole number"),
        (HINGE, easy_population, 10, "population must"),
        ("erm", COIN, 10, "learner must"),
        (FixedOrderSGD(step=1, radius=1), COIN, 10, "ignore the order"),
        (Rangeless(), COIN, 10, "must have a loss_range"),
        (Unseen(0.5), COIN, 10, "differ by 1"),
        (Misshapen(), COIN, 10, "must return an array of shape"),
    ],
)
def test_bad_input_is_refused(learner, population, n, message):
    with pytest.raises(ValueError, match=message):
        gap_law(learner, population, n=n)
