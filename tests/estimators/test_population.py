import pickle

import numpy as np
import pytest

import estimators
from estimators import Population


def test_duplicates_merge_and_the_data_stay_raw():
    X = [[100.0, 0.0], [3.0, 4.0], [100.0, -0.0], [100.0, 0.0], [9.0, 9.0]]
    population = Population.from_arrays(X, ["b", "a", "b", "a", "a"], weights=[1, 2, 3, 4, 0])
    assert population.X.tolist() == [[3, 4], [100, 0], [100, 0]]
    assert population.y.tolist() == ["a", "a", "b"]
    assert population.weights == pytest.approx([0.2, 0.4, 0.4])


def test_the_key_is_of_the_content():
    X, y = np.arange(8.0).reshape(4, 2), np.array([0, 1, 0, 1])
    population = Population.from_arrays(X, y)
    assert population == Population.from_arrays(X[::-1], y[::-1])
    assert population == pickle.loads(pickle.dumps(population))
    assert population != Population.from_arrays(X, 1 - y)
    assert population != Population.from_arrays(X, y, [1, 1, 1, 2])
    X[0, 0] = 99
    assert population.X[0, 0] == 0


@pytest.mark.parametrize(
    ("X", "y", "weights", "message"),
    [
        ([[1], [np.nan]], [0, 1], None, r"X must be finite, got nan at X\[1, 0\]"),
        ([1, 2], [0, 1], None, r"X must be a non-empty table, got shape \(2,\)"),
        ([["a"], ["b"]], [0, 1], None, "X must be a dense array of real numbers"),
        ([[1], [2]], [0], None, "y must have one entry for each of the 2 rows"),
        ([[1], [2]], [0, None], None, "y must be finite"),
        ([[1], [2]], ["a", np.nan], None, r"all text or all numbers, got nan at y\[1\]"),
        ([[1], [2]], [0, 1], [1, -1], r"weights must not be negative, got -1\.0"),
        ([[1], [2]], [0, 1], [0, 0], "weights must not all be 0"),
    ],
)
def test_bad_tables_are_refused(X, y, weights, message):
    with pytest.raises(ValueError, match=message):
        Population.from_arrays(X, y, weights)


@pytest.mark.parametrize(
    ("table", "people", "positive"),
    [(estimators.anes96, 944, 393), (estimators.randhie, 20190, 13882)],
)
def test_real_tables_keep_every_person(table, people, positive):
    population = table()
    counts = population.weights * people
    assert counts == pytest.approx(np.rint(counts))
    assert counts[population.y == 1].sum() == pytest.approx(positive)
    assert population.weights @ population.X**2 == pytest.approx(np.ones(9))


def test_synthetic_tables_are_seeded_and_noisy():
    def draw(noise, rng):
        return estimators.synthetic_population(rows=2000, features=3, noise=noise, rng=rng)

    assert draw(0.3, 1) == draw(0.3, 1) != draw(0.3, 2)
    assert np.mean(draw(0.3, 1).y != draw(0, 1).y) == pytest.approx(0.3, abs=0.05)  # 5 sd
