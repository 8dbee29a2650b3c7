"""100 projected gradient steps on the logistic loss, for samples of 10,000 from `anes96`."""

import numpy as np

from estimators import GradientDescent, anes96, sample_gaps

N, STEP, STEPS, RADIUS = 10_000, 1.0, 100, 4.0
CASE = "gradient descent, n = 10,000"


def assert_plausible(gaps):
    assert 0 < np.abs(gaps).max() < 3 / np.sqrt(N)


def test_gapcheck(per_trial):
    learner, population = GradientDescent(step=STEP, steps=STEPS, radius=RADIUS), anes96()

    def trials():
        return sample_gaps(learner, population, n=N, trials=500, rng=0, jobs=1)

    assert_plausible(per_trial(trials, case=CASE, trials=500))


def test_numpy_loop_on_counts(per_trial):
    population, rng, count = anes96(), np.random.default_rng(0), 50
    signed = population.X * population.y[:, None] / np.linalg.norm(population.X, axis=1).max()

    def trial():
        shares, w = rng.multinomial(N, population.weights) / N, np.zeros(signed.shape[1])
        for _ in range(STEPS):
            w += STEP * (shares / (1 + np.exp(signed @ w))) @ signed
            w /= max(1.0, np.linalg.norm(w) / RADIUS)
        return np.logaddexp(0, -signed @ w) @ (population.weights - shares)

    def trials():
        return [trial() for _ in range(count)]

    assert_plausible(per_trial(trials, case=CASE, trials=count, baseline="a NumPy loop on counts"))
