import itertools

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import estimators as e
from verification import guarantee

SIGNS = e.Population.from_arrays([[1], [1]], [-1, 1])
TINY = e.Population.from_arrays([[1, 0], [0, -1], [0.6, 0.8]], [1, -1, -1], [1, 2, 3])


def plain_sgd(rows, step, radius):
    w = np.zeros(2)
    for x, y in zip(TINY.X[list(rows)], TINY.y[list(rows)], strict=True):
        w = w + step * y * x / (1 + np.exp(y * x @ w))
        w *= min(1, radius / np.linalg.norm(w)) if w.any() else 1
    return np.logaddexp(0, -TINY.y * (TINY.X @ w))


def test_sgd_matches_a_plain_loop():
    sample = np.array([2, 0, 2, 1])
    ordered = e.FixedOrderSGD(step=1.5, epochs=3, radius=1).losses_in_order(TINY, sample[None])
    np.testing.assert_allclose(ordered[0], plain_sgd(np.tile(sample, 3), 1.5, 1), atol=1e-13)
    averaged = e.AveragedSGD(step=1.5, steps=3, radius=1).losses(TINY, np.bincount(sample)[None])
    every_run = [plain_sgd(draws, 1.5, 1) for draws in itertools.product(sample, repeat=3)]
    np.testing.assert_allclose(averaged[0], np.mean(every_run, axis=0), atol=1e-13)


def test_the_gap_of_an_ordered_learner_has_the_enumerated_mean():
    mean = 0
    for rows in map(list, itertools.product(range(3), repeat=3)):
        losses = plain_sgd(rows, 2, 3)
        mean += TINY.weights[rows].prod() * (TINY.weights @ losses - losses[rows].mean())
    gaps = e.sample_gaps(e.FixedOrderSGD(step=2, radius=3), TINY, n=3, trials=20_000, rng=0)
    assert gaps.mean() == pytest.approx(mean, abs=5 * stats.sem(gaps))
    assert mean > 20 * stats.sem(gaps)


def test_classifiers_match_scikit_learn():
    table = e.easy_population()
    sample = np.random.default_rng(0).integers(32, size=60)
    voter = LogisticRegression(C=1 / (0.1 * 20), fit_intercept=False, tol=1e-10)
    lead = sum(
        voter.fit(table.X[part], table.y[part]).predict(table.X) for part in np.split(sample, 3)
    )
    says_plus = 1 / (1 + np.exp(-0.7 * lead / 2))
    private = e.PrivatePredictor(eps=0.7, parts=3, lam=0.1).losses_in_order(table, sample[None])
    np.testing.assert_allclose(private[0], np.where(table.y == 1, 1 - says_plus, says_plus))

    nearest = KNeighborsClassifier(1).fit(table.X[sample[:9]], table.y[sample[:9]]).predict(table.X)
    ours = e.NearestNeighbour().losses(table, np.bincount(sample[:9], minlength=32)[None])
    np.testing.assert_array_equal(ours[0], nearest != table.y)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n", [10, 1001, 10**6])
def test_the_search_attains_the_constants_on_the_linear_loss(n, seed):
    linear = {"loss": "linear", "radius": 0.5}
    for learner, constant in [
        (e.RegularizedERM(lam=0.5, **linear), 2 / (0.5 * n)),
        (e.GradientDescent(step=0.25, steps=8, **linear), 2 * 2 / n),
    ]:
        witness = e.measure_stability(learner, SIGNS, n=n, rng=seed)
        assert witness.change == pytest.approx(constant, rel=1e-9, abs=0)
        assert witness.replay(learner, SIGNS) == pytest.approx(constant, rel=1e-9, abs=0)
        assert sum(count for _, count in witness.shared) == n - 1


@pytest.mark.parametrize(
    "learner",
    [
        e.RegularizedERM(lam=0.3),
        e.GradientDescent(loss="squared", step=0.5, steps=3, radius=1),
        e.AveragedSGD(step=0.5, steps=4, radius=1),
        e.PrivatePredictor(eps=1, parts=2),
    ],
)
def test_the_search_finds_what_enumeration_does(learner):
    everything = e.enumerate_stability(learner, TINY, n=5)
    assert e.measure_stability(learner, TINY, n=5, rng=0).change == pytest.approx(
        everything, rel=1e-7
    )
    assert everything <= guarantee(learner, TINY, n=5).gamma


def test_enumeration_covers_every_position_of_an_ordered_learner():
    samples = {rows: plain_sgd(rows, 1.5, 5) for rows in itertools.product(range(3), repeat=3)}
    pairs = [
        (a, b)
        for a, b in itertools.combinations(samples, 2)
        if np.count_nonzero(np.subtract(a, b)) == 1
    ]
    expected = max(np.abs(samples[a] - samples[b]).max() for a, b in pairs)
    assert e.enumerate_stability(e.FixedOrderSGD(step=1.5, radius=5), TINY, n=3) == pytest.approx(
        expected
    )


def test_the_search_beats_random_neighbours_on_a_real_table():
    learner, table, rng = e.RegularizedERM(lam=0.1, radius=1), e.anes96(), np.random.default_rng(0)
    counts = np.repeat(rng.multinomial(99, table.weights, size=200), 2, axis=0)
    counts[np.arange(400), rng.integers(table.rows, size=400)] += 1
    losses = learner.losses(table, counts)
    witness = e.measure_stability(learner, table, n=100, rng=0, rounds=3)
    assert (
        1.2 * np.abs(losses[::2] - losses[1::2]).max()
        < witness.change
        < guarantee(learner, table, n=100).gamma
    )


def test_the_nearest_neighbour_is_unstable_and_gets_no_guarantee():
    assert (
        e.measure_stability(e.NearestNeighbour(), e.easy_population(), n=10**4, rng=0).change == 1
    )
    with pytest.raises(ValueError, match="with a proved gamma"):
        guarantee(e.NearestNeighbour(), TINY, n=10)


@pytest.mark.parametrize("radius", [0.5, 100])
def test_the_best_risk_is_just_below_scipys(radius):
    table = e.easy_population()
    found = minimize(
        lambda w: table.weights @ np.logaddexp(0, -table.y * (table.X @ w)),
        np.zeros(4),
        constraints={"type": "ineq", "fun": lambda w: radius**2 - w @ w},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    assert 0 < found.fun - e.best_risk(table, loss="logistic", radius=radius) < 1e-8 * (1 + radius)


def test_the_excess_risk_tends_to_the_bias():
    learner, table = e.RegularizedERM(lam=0.2, radius=2), e.easy_population()
    bias = learner.losses(table, table.weights) @ table.weights - e.best_risk(
        table, loss="logistic", radius=2
    )
    np.testing.assert_allclose(
        e.sample_excess_risks(learner, table, n=1e12, trials=5, rng=0), bias, rtol=1e-4
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: e.FixedOrderSGD(loss="hinge", step=1, radius=1), "smooth loss"),
        (lambda: e.AveragedSGD(step=9, steps=2, radius=1), "at most 2/smoothness"),
        (lambda: e.RegularizedERM(loss="linear", lam=1), "radius must be given"),
        (
            lambda: e.sample_gaps(
                e.AveragedSGD(step=1, steps=3, radius=1), e.anes96(), n=5, trials=1
            ),
            r"943\*\*3",
        ),
        (
            lambda: e.sample_gaps(e.PrivatePredictor(eps=1), TINY, n=2, trials=1),
            "at least parts = 5",
        ),
        (
            lambda: e.sample_gaps(e.PrivatePredictor(eps=1), TINY, n=1e6, trials=1),
            "from 1 to 100,000",
        ),
        (
            lambda: e.sample_excess_risks(e.RegularizedERM(lam=1), TINY, n=2, trials=1),
            "with a radius",
        ),
        (lambda: e.enumerate_stability(e.RegularizedERM(lam=1), TINY, n=15), r"3\*\*15"),
    ],
)
def test_bad_settings_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
