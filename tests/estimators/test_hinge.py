"""Hinge ERM at small lam and on degenerate tables, with its certificate redone in 60 digits."""

import mpmath as mp
import numpy as np
import pytest
from scipy.optimize import LinearConstraint, linprog, minimize
from scipy.sparse import csr_array, hstack, identity
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

from estimators import (
    Population,
    RegularizedERM,
    anes96,
    gap_law,
    hard_population,
    orthogonal_population,
    randhie,
    sample_gaps,
)
from estimators._learners import erm, hinge, sparse_hinge
from tests.estimators.small_tables import random_table

precise = np.frompyfunc(mp.mpf, 1, 1)


def precise_gap(rows, share, weights, dual, lam, radius):
    """Return the primal value minus the dual value, each from its definition."""
    assert 0 <= dual.min() <= dual.max() <= 1
    assert np.linalg.norm(weights) <= radius * (1 + 1e-15)
    drawn = share > 0
    with mp.workdps(60):
        rows, share, dual, w = map(precise, (rows[drawn], share[drawn], dual[drawn], weights))
        w = w / max(1, mp.norm(w) / radius)
        primal = share @ np.maximum(0, 1 - rows @ w) + (w @ w) * lam / 2
        pull = mp.norm((share * dual) @ rows)
        norm = min(pull / lam, mp.mpf(radius))
        return float(primal - (share @ dual - pull * norm + norm**2 * lam / 2))


@pytest.fixture
def certified_fit(monkeypatch):
    """Fit, and require that `solver_error` follows from the precise gap of each sample."""
    finish, seen = hinge.HingeSolver._finish, []

    def recording(solver, weights, duals, shares, gaps):
        finish(solver, weights, duals, shares, gaps)
        rows = csr_array(solver.rows).toarray()
        seen.extend((rows, *each) for each in zip(shares, weights, duals, strict=True))

    def fit(learner, population, counts):
        seen.clear()
        weights = learner.fit(population, counts)
        error = learner.constants(population).solver_error
        for record in seen[-len(counts) :]:
            gap = precise_gap(*record, learner.lam, learner.radius or np.inf)
            assert -1e-50 <= gap <= learner.lam / 2 * error**2
        return weights

    monkeypatch.setattr(hinge.HingeSolver, "_finish", recording)
    erm._solver.cache_clear()
    yield fit
    erm._solver.cache_clear()


def degenerate_rows(rng, kind):
    m, d = rng.integers(2, rng.choice([5, 12, 40])), rng.integers(1, rng.choice([3, 8]))
    X = rng.normal(size=(m, d))
    corners = np.array([[1, 0], [0.6, 0.8], [0, 1], [-0.8, 0.6], [0, 0], [0.5, 0]])
    return {
        "ties": rng.integers(-2, 3, (m, d)),
        "unit rows": X / np.linalg.norm(X, axis=1, keepdims=True),
        "near twins": X[rng.integers(2, size=m)] + X * 10 ** rng.uniform(-16, -2),
        "one constant": np.c_[X > 0, np.ones(m)],
        "uneven columns": X * 10 ** rng.uniform(-8, 0, d),
        "uneven rows": X * 10 ** rng.uniform(-8, 0, (m, 1)),
        "corners": corners[rng.integers(6, size=m)],
    }[kind]


KINDS = [
    "ties",
    "unit rows",
    "near twins",
    "one constant",
    "uneven columns",
    "uneven rows",
    "corners",
]


@pytest.mark.parametrize("route", ["dense", "sparse", "no ascent"])
@pytest.mark.parametrize("kind", KINDS)
def test_degenerate_tables_are_certified(kind, route, certified_fit, monkeypatch):
    if route == "no ascent":
        monkeypatch.setattr(hinge, "ascend", lambda *arguments: None)
    for seed in range(40):
        rng = np.random.default_rng([seed, *route.encode()])
        X = degenerate_rows(rng, kind)
        y = np.r_[-1, 1, rng.choice([-1, 1], len(X) - 2)]
        rare = np.r_[1, np.full(len(X) - 1, 10 ** rng.uniform(-12, -2))]
        chances = [None, rare, 10 ** rng.uniform(-12, 0, len(X))][rng.integers(3)]
        table = Population.from_arrays(csr_array(X) if route == "sparse" else X, y, chances)
        radii = [None, 1, 1, 1 + 10 ** rng.uniform(-15, -2), 0.5, 2, 10, 1e3]
        learner = RegularizedERM(
            loss="hinge", lam=10 ** rng.uniform(-9, 1), radius=rng.choice(radii)
        )
        n, even = rng.choice([1, 5, 30, 10**4, 10**12]), np.full(table.rows, 1 / table.rows)
        counts = [table.weights, rng.multinomial(n, table.weights), rng.multinomial(n, even)]
        certified_fit(learner, table, counts)


TOUCHING = Population.from_arrays([[1, 0], [0.6, 0.8], [0, 1]], [1, -1, 1], [1, 1e-6, 1e-6])


@pytest.mark.parametrize("disabled", ["ascend", "pivot"])
def test_either_method_alone_solves_a_margin_that_touches_the_ball(
    disabled, certified_fit, monkeypatch
):
    """No margin passes 1 in the unit ball, so the loss is linear, and w is the mean's direction."""
    monkeypatch.setattr(hinge, disabled, lambda *arguments: None)
    learner = RegularizedERM(loss="hinge", lam=0.1, radius=1)
    counts = np.array([[a, b, 10**4 - a - b] for a in range(5) for b in range(5)])
    means = counts @ (TOUCHING.X * TOUCHING.y[:, None])
    expected = means / np.linalg.norm(means, axis=1, keepdims=True)
    distances = np.linalg.norm(certified_fit(learner, TOUCHING, counts) - expected, axis=1)
    assert distances.max() <= learner.constants(TOUCHING).solver_error


def test_that_table_has_an_exact_law():
    law = gap_law(RegularizedERM(loss="hinge", lam=0.1, radius=1), TOUCHING, n=10**4)
    # Most samples hold only the common row. Then w = (1, 0), and the others lose 1.6 and 1.
    median = law.quantile(0.5)
    assert median.low <= 2.6e-6 / (1 + 2e-6) <= median.high < 3e-6


def bundled(load, positive):
    X, y = load(return_X_y=True)
    return Population.from_arrays(X, np.where(positive(y), 1, -1))


TABLES = {
    "anes96": anes96,
    "randhie": randhie,
    "hard": hard_population,
    "cancer": lambda: bundled(load_breast_cancer, lambda y: y == 1),
    "digits": lambda: bundled(load_digits, lambda y: y % 2),
    "iris": lambda: bundled(load_iris, lambda y: y == 1),
}


@pytest.mark.parametrize("name", TABLES)
def test_small_penalties_converge_on_real_tables(name):
    """A weaker penalty can only lower the training loss, and a ball can only raise it."""
    table = TABLES[name]()
    counts = np.random.default_rng(0).multinomial(2000, table.weights)
    learners = [
        [RegularizedERM(loss="hinge", lam=lam, radius=radius) for lam in (1e-4, 1e-6, 1e-8)]
        for radius in (None, 10)
    ]
    risks = np.array(
        [[each.losses(table, counts) @ counts / 2000 for each in row] for row in learners]
    )
    assert (np.diff(risks, axis=1) <= 1e-9).all()
    assert (risks[1] >= risks[0] - 1e-9).all()


@pytest.mark.parametrize("name", ["anes96", "randhie", "iris"])
def test_a_tiny_penalty_nearly_solves_the_linear_program(name, certified_fit):
    table, lam = TABLES[name](), 1e-8
    share = np.random.default_rng(0).multinomial(500, table.weights) / 500
    rows = (table.X * table.y[:, None] / np.linalg.norm(table.X, axis=1).max())[share > 0]
    (m, d), drawn = rows.shape, share[share > 0]
    program = linprog(
        np.r_[np.zeros(d), drawn],
        A_ub=-hstack([csr_array(rows), identity(m)]),
        b_ub=-np.ones(m),
        bounds=[(None, None)] * d + [(0, None)] * m,
    )
    [w] = certified_fit(RegularizedERM(loss="hinge", lam=lam), table, [share])

    def objective(v):
        return drawn @ np.maximum(0, 1 - rows @ v) + lam / 2 * v @ v

    assert program.fun - 1e-9 <= objective(w) <= objective(program.x[:d]) + 1e-10


def test_the_ascent_alone_solves_sparse_rows_that_share_features(monkeypatch):
    """Word counts are like this. Sweeps in a fixed order stall on them."""
    monkeypatch.setattr(sparse_hinge, "_MOST_DENSE_CELLS", 0)
    monkeypatch.setattr(sparse_hinge, "_ROUNDS", 0)
    rng, rows, features = np.random.default_rng(0), 3000, 100_000
    words = (features ** rng.random(20 * rows)).astype(int)
    X = csr_array((np.ones(len(words)), (np.repeat(np.arange(rows), 20), words)))
    table = Population.from_arrays(X, rng.choice([-1, 1], rows))
    losses = RegularizedERM(loss="hinge", lam=1e-8).losses(table, table.weights)
    assert losses.max() < 1e-6  # the rows are independent, so the labels are memorized


@pytest.mark.parametrize("table", [anes96, lambda: orthogonal_population(anes96(), 0.2)])
def test_the_seed_alone_decides_the_gaps(table):
    def gaps(jobs):
        learner = RegularizedERM(loss="hinge", lam=1e-7)
        return sample_gaps(learner, table(), n=5000, trials=100, rng=0, jobs=jobs)

    first = gaps(1)
    np.testing.assert_array_equal(gaps(2), first)
    erm._solver.cache_clear()
    np.testing.assert_array_equal(gaps(1), first)


@pytest.mark.parametrize("jitter", [1e-2, 1e-6, 1e-10])
def test_many_near_copies_of_a_few_rows_agree_with_a_quadratic_program(jitter, certified_fit):
    """The copies of a row almost tie at the margin, which stalls the ascent."""
    rng, lam = np.random.default_rng(1), 0.01
    few = random_table(rng, 6)
    X = few.X.repeat(30, axis=0)
    table = Population.from_arrays(X + jitter * rng.normal(size=X.shape), few.y.repeat(30))
    counts = rng.multinomial(10**4, table.weights, size=2)
    learner = RegularizedERM(loss="hinge", lam=lam)
    fits = certified_fit(learner, table, counts)

    rows = table.X * table.y[:, None] / np.linalg.norm(table.X, axis=1).max()
    (m, d), share = rows.shape, counts[0] / 10**4
    program = minimize(  # over the weights, and then a loss for each row
        lambda v: share @ v[d:] + lam / 2 * v[:d] @ v[:d],
        np.r_[np.zeros(d), np.ones(m)],
        jac=lambda v: np.r_[lam * v[:d], share],
        bounds=[(None, None)] * d + [(0, None)] * m,
        constraints=LinearConstraint(np.c_[rows, np.eye(m)], lb=1),
        method="SLSQP",
        options={"ftol": 1e-14},
    )
    assert np.linalg.norm(fits[0] - program.x[:d]) <= learner.constants(table).solver_error
