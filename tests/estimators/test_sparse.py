import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

import estimators
from estimators import GradientDescent, Population, RegularizedERM, TrialError, sample_gaps
from estimators._learners import hinge, sparse_hinge, wide
from estimators._learners.ascent import ascend, flat_rows
from verification import check_stability, guarantee

LEARNERS = [
    kind(loss=loss, radius=radius, **settings)
    for kind, settings in [
        (RegularizedERM, {"lam": 0.1}),
        (RegularizedERM, {"lam": 1e-4}),
        (GradientDescent, {"step": 0.9, "steps": 25}),
    ]
    for loss in ("logistic", "squared", "hinge", "linear")
    for radius in (2, 50 if loss == "linear" else None)
]


def both(rows=80, features=30):
    """Return one table in both forms. It has an empty row, an empty column and a repeated row."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features)) * (rng.random((rows, features)) < 0.15)
    X[0], X[:, 1], X[2] = 0, 0, X[3]
    y = rng.choice([-1, 1], rows)
    return Population.from_arrays(X, y), Population.from_arrays(sparse.coo_matrix(X), y)


def words(features, rows=2000):
    rng = np.random.default_rng(0)
    columns = (rng.zipf(1.3, (rows, 20)) % 10**6) * (features // 10**6)
    places = (np.arange(rows).repeat(20), columns.ravel())
    X = sparse.coo_array((np.ones(rows * 20), places), shape=(rows, features))
    return Population.from_arrays(X, rng.integers(2, size=rows))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr"])
def test_rows_are_merged_and_sorted_as_dense_ones_are(form):
    rng = np.random.default_rng(0)
    X, y = rng.choice([-2, -0.5, 0, 0, 0.5, 3], (400, 3)), rng.choice(["no", "yes"], 400)
    weights = rng.integers(3, size=400)
    dense = Population.from_arrays(X, y, weights)
    found = Population.from_arrays(sparse.csr_array(X).asformat(form), y, weights)
    np.testing.assert_array_equal(found.X.toarray(), dense.X)
    np.testing.assert_array_equal(found.y, dense.y)
    np.testing.assert_array_equal(found.weights, dense.weights)


def test_the_key_is_of_the_content_and_the_input_is_left_alone():
    untidy = sparse.csr_array(([1.0, 0.0, 1.0, 5.0], [2, 0, 2, 1], [0, 3, 4]), shape=(2, 3))
    population = Population.from_arrays(untidy, [0, 1])
    assert untidy.data.tolist() == [1, 0, 1, 5]
    assert population == Population.from_arrays(sparse.csc_matrix([[0, 5, 0], [0, 0, 2]]), [1, 0])
    assert population != Population.from_arrays(sparse.csc_matrix([[5, 0, 0], [0, 0, 2]]), [1, 0])
    assert population == pickle.loads(pickle.dumps(population))
    assert not population.X.data.flags.writeable


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("n", [1, 25, 1e6])
def test_fits_and_gaps_are_those_of_the_dense_table(learner, n):
    dense, thin = both()
    known = learner.constants(dense)
    apart = 2 * known.solver_error + 1e-12
    counts = np.random.default_rng(0).multinomial(int(n), dense.weights, size=2)
    distances = np.linalg.norm(learner.fit(thin, counts) - learner.fit(dense, counts), axis=1)
    assert distances.max() <= apart
    found, expected = (sample_gaps(learner, p, n=n, trials=2, rng=0) for p in (thin, dense))
    assert found == pytest.approx(expected, abs=2 * known.lipschitz * apart)
    assert learner.constants(thin).feature_scale == pytest.approx(known.feature_scale, rel=1e-15)


@pytest.mark.parametrize("dense_cells", [0, 10**6])
@pytest.mark.parametrize("radius", [None, 2])
def test_the_hinge_is_finished_where_ascent_gets_nowhere(radius, dense_cells, monkeypatch):
    monkeypatch.setattr(hinge, "ascend", lambda *_: None)
    monkeypatch.setattr(sparse_hinge, "_MOST_DENSE_CELLS", dense_cells)
    learner, (dense, thin) = RegularizedERM(loss="hinge", lam=1e-3, radius=radius), both()
    distance = np.linalg.norm(learner.fit(thin) - learner.fit(dense))
    assert distance <= 2 * learner.constants(thin).solver_error


def test_a_fit_without_its_certificate_raises(monkeypatch):
    monkeypatch.setattr(wide, "minimise", lambda objective, shares, start, tolerance: start)
    with pytest.raises(TrialError, match="did not converge"):
        RegularizedERM(lam=0.1).fit(both()[1])


def test_a_sample_of_empty_rows_gives_no_weights():
    empty = Population.from_arrays(sparse.csr_array((2, 5)), [0, 1])
    learner = RegularizedERM(loss="hinge", lam=1)
    assert learner.fit(empty).tolist() == [0] * 5
    assert learner.losses(empty, [1, 0]).tolist() == [1, 1]


def test_a_million_features_give_scikit_learns_fit():
    population, learner = words(10**6, rows=200), RegularizedERM(lam=1e-3)
    used = np.unique(population.X.indices)
    X = population.X[:, used] / learner.constants(population).feature_scale
    model = LogisticRegression(C=1e3, fit_intercept=False, solver="newton-cg", tol=1e-12)
    model.fit(X, population.y, sample_weight=population.weights)
    weights, error = learner.fit(population), learner.constants(population).solver_error
    assert np.linalg.norm(weights[used] - model.coef_[0]) <= 2 * error
    assert not np.delete(weights, used).any()


@pytest.mark.parametrize("learner", [LEARNERS[0], LEARNERS[4], LEARNERS[16]], ids=repr)
def test_empty_columns_change_nothing_and_take_no_memory(learner):
    expected = sample_gaps(learner, words(10**6), n=100, trials=4, rng=0, jobs=1)
    tracemalloc.start()
    try:
        huge = words(10**12)
        learner.losses(huge, np.random.default_rng(0).multinomial(100, huge.weights))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    np.testing.assert_array_equal(sample_gaps(learner, huge, n=100, trials=4, rng=0), expected)
    assert peak < 8 * 10**6  # one dense vector of a million features
    assert guarantee(learner, huge, n=1e4) == guarantee(learner, both()[0], n=1e4)
    with pytest.raises(ValueError, match="fit returns at most 100,000,000 weights"):
        learner.fit(huge)


def test_the_best_risk_is_that_of_the_dense_table():
    dense, thin = (estimators.best_risk(p, loss="logistic", radius=1) for p in both())
    assert thin == pytest.approx(dense, abs=2e-8)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (sparse.csr_array([[0, 0], [1, np.inf]]), r"X must be finite, got inf at X\[1, 1\]"),
        (sparse.csr_array([[1j], [1]]), "X must hold real numbers"),
        (sparse.csr_array((2, 0)), "X must be a non-empty table"),
        (sparse.coo_array([1, 2]), "X must be a non-empty table"),
        (sparse.eye_array(3), "y must have one entry for each of the 3 rows"),
    ],
)
def test_bad_sparse_tables_are_refused(X, message):
    with pytest.raises(ValueError, match=message):
        Population.from_arrays(X, [0, 1])


def test_whatever_needs_a_dense_table_says_so():
    thin = both()[1]
    for learner in [
        estimators.FixedOrderSGD(step=1, radius=1),
        estimators.AveragedSGD(step=1, radius=1, steps=1),
        estimators.NearestNeighbour(),
        estimators.PrivatePredictor(eps=1),
    ]:
        with pytest.raises(ValueError, match="must be dense here"):
            sample_gaps(learner, thin, n=10, trials=1)
    with pytest.raises(ValueError, match="must be dense here"):
        estimators.measure_stability(RegularizedERM(lam=1), thin, n=10)


def test_a_users_function_is_not_given_sparse_rows():
    population = Population.from_arrays(csr_matrix(np.eye(2)), [0, 1])
    with pytest.raises(ValueError, match="must be dense"):
        check_stability(lambda S, z: 0, table=population, n=2, gamma=1)


def test_the_ascent_takes_sparse_rows_with_no_stored_entry():
    """No weight gives such a row a margin, so its dual variable goes to 1."""
    shares, duals = np.full(3, 1 / 3), np.zeros(3)
    ascend(*flat_rows(sparse.csr_array((3, 2))), np.zeros(3), shares, duals, 0.1, 1.0, 1e-9, 1e3)
    assert duals.tolist() == [1, 1, 1]
