import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from estimators import Population, RegularizedERM, TrialError, anes96, hard_population, sample_gaps


def test_the_gap_has_the_law_that_enumeration_gives():
    """Ridge regression in one dimension has a closed form, and 3 rows have few samples of 4."""
    x, y, p, n = np.array([-1, 0.2, 0.7]), np.array([0.5, -1, 0.9]), np.array([0.2, 0.5, 0.3]), 4
    law = {}
    for rows in map(list, itertools.product(range(3), repeat=n)):
        w = np.mean(x[rows] * y[rows]) / (np.mean(x[rows] ** 2) + 0.1)
        losses = (w * x - y) ** 2 / 2
        law.setdefault(tuple(sorted(rows)), [p @ losses - losses[rows].mean(), 0])[1] += p[
            rows
        ].prod()
    values, chances = np.transpose(list(law.values()))

    population = Population.from_arrays(x[:, None], y, p)
    gaps = sample_gaps(
        RegularizedERM(loss="squared", lam=0.1), population, n=n, trials=20_000, rng=0
    )
    distances = np.abs(gaps[:, None] - values)
    assert distances.min(axis=1).max() < 1e-9
    seen = np.bincount(distances.argmin(axis=1), minlength=len(values))
    assert stats.chisquare(seen, chances * 20_000).pvalue > 1e-6


def test_the_hard_table_is_memorized_up_to_half_of_gamma():
    """Below the kink the hinge is linear, so the mean gap is (1 - |E yx|**2) / (lam n)."""
    population, lam, n = hard_population(), 1.0, 50
    gaps = sample_gaps(RegularizedERM(loss="hinge", lam=lam), population, n=n, trials=2000, rng=0)
    signal = (population.weights * population.y) @ population.X
    assert gaps.mean() == pytest.approx((1 - signal @ signal) / (lam * n), abs=5 * stats.sem(gaps))


def test_the_seed_decides_the_gaps_and_the_threads_do_not():
    def draw(**options):
        return sample_gaps(RegularizedERM(lam=0.01), anes96(), n=1e6, trials=300, **options)

    np.testing.assert_array_equal(draw(rng=1, jobs=1), draw(rng=np.random.default_rng(1), jobs=2))
    assert len(np.unique([draw(rng=1), draw(rng=2)])) == 600


@pytest.mark.parametrize("fault", ["nan", "raises"])
def test_a_failed_trial_is_named(fault):
    batches = []

    def losses(population, counts):
        batches.append(len(counts))
        values = np.zeros_like(counts)
        if len(batches) == 2:
            if fault == "raises":
                raise TrialError(3, "broken")
            values[3] = np.nan
        return values

    with pytest.raises(TrialError) as caught:
        sample_gaps(SimpleNamespace(losses=losses), anes96(), n=10, trials=200, rng=0, jobs=1)
    assert caught.value.trial == batches[0] + 3


def test_slips_are_named():
    with pytest.raises(ValueError, match="learner must be"):
        sample_gaps("logistic", anes96(), n=10, trials=1)
    with pytest.raises(ValueError, match=r"population must .* got a function"):
        RegularizedERM(lam=1).constants(anes96)
    with pytest.raises(ValueError, match=r"rng must .* got -1"):
        sample_gaps(RegularizedERM(lam=1), anes96(), n=10, trials=1, rng=-1)


@pytest.mark.parametrize(
    "bad", [{"n": 100.5}, {"n": 0}, {"n": np.nan}, {"n": 1e13}, {"trials": 0}, {"jobs": -1}]
)
def test_bad_sizes_are_refused(bad):
    [(name, value)] = bad.items()
    with pytest.raises(ValueError, match=f"{name} must be a whole number .* got {value}"):
        sample_gaps(RegularizedERM(lam=1), anes96(), **{"n": 10, "trials": 1} | bad)
