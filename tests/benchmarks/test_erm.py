"""Unconstrained logistic ERM on the standardized breast-cancer table, with lam = 1/sqrt(n)."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from estimators import Population, RegularizedERM, sample_gaps

sizes = pytest.mark.parametrize("n", [10**4, 10**6])


@pytest.fixture(scope="module")
def table():
    X, y = load_breast_cancer(return_X_y=True)
    X = scale(X)
    return X / np.linalg.norm(X, axis=1).max(), 2.0 * y - 1


def assert_plausible(gaps, n):
    assert 0 < np.abs(gaps).max() < 3 / np.sqrt(n)


@sizes
def test_gapcheck(per_trial, table, n):
    learner, population = RegularizedERM(lam=n**-0.5), Population.from_arrays(*table)

    def trials():
        return sample_gaps(learner, population, n=n, trials=2000, rng=0, jobs=1)

    assert_plausible(per_trial(trials, case=f"ERM, n = {n:,}", trials=2000), n)


@sizes
def test_scikit_learn_loop(per_trial, table, n):
    (X, y), rng, count = table, np.random.default_rng(0), max(1, 300_000 // n)

    def trial():
        rows = rng.integers(len(y), size=n)
        model = LogisticRegression(C=n**0.5 / n, fit_intercept=False).fit(X[rows], y[rows])
        losses = np.logaddexp(0, -y * model.decision_function(X))
        return losses.mean() - losses[rows].mean()

    def trials():
        return [trial() for _ in range(count)]

    gaps = per_trial(trials, case=f"ERM, n = {n:,}", trials=count, baseline="scikit-learn on rows")
    assert_plausible(gaps, n)


@sizes
def test_scikit_learn_loop_on_counts(per_trial, table, n):
    (X, y), rng, count = table, np.random.default_rng(0), 50
    weights = np.full(len(y), 1 / len(y))

    def trial():
        counts = rng.multinomial(n, weights)
        model = LogisticRegression(C=n**0.5 / n, fit_intercept=False)
        model.fit(X, y, sample_weight=counts)
        return np.logaddexp(0, -y * model.decision_function(X)) @ (weights - counts / n)

    def trials():
        return [trial() for _ in range(count)]

    case = f"ERM, n = {n:,}"
    gaps = per_trial(trials, case=case, trials=count, baseline="scikit-learn on counts")
    assert_plausible(gaps, n)
