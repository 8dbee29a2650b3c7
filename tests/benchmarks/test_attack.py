"""Algorithm 2 against the sample mean at n = 200 and eps = 0.2. A trial here is one round."""

import numpy as np
import pytest

from estimators import FingerprintingAnalyst, fingerprinting_attack

N, EPS, SIZE = 200, 0.2, 8000
CASE = "attack, n = 200"


def test_kernel(per_trial):
    def game():
        return fingerprinting_attack(n=N, eps=EPS, k=200_000, rng=0).total_score

    total = per_trial(game, case=CASE, trials=200_000)
    assert total == pytest.approx(200_000 / 6, rel=0.1)


def test_numpy_loop(per_trial):
    k = 4000
    tau = FingerprintingAnalyst(eps=EPS, k=k).tau

    def game():
        rng = np.random.default_rng(0)
        sample, scores, free = rng.integers(SIZE, size=N), np.zeros(SIZE), np.ones(SIZE, bool)
        max_error = 0.0
        for _ in range(k):
            p = rng.random()
            query = (rng.random(SIZE) < p) & free
            answer = np.count_nonzero(query[sample]) / N
            max_error = max(max_error, abs(answer - np.count_nonzero(query) / SIZE))
            scores += min(max(answer - p, -3 * EPS), 3 * EPS) * (query - p) * free
            free &= np.abs(scores) <= tau - 1
        return scores.sum()

    total = per_trial(game, case=CASE, trials=k, baseline="a NumPy loop")
    assert total == pytest.approx(k / 6, rel=0.5)
