import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import LinearSVC

from estimators import GradientDescent, Population, RegularizedERM, sample_gaps
from verification import guarantee

KERNELS = [
    ("rbf", {"bandwidth": 1.5}, {"gamma": 1 / (2 * 1.5**2)}),
    ("rbf", {}, {"gamma": 0.5}),
    ("linear", {}, {}),
    ("polynomial", {}, {"gamma": 1, "degree": 2, "coef0": 1}),
    ("polynomial", {"degree": 3, "offset": 0}, {"gamma": 1, "degree": 3, "coef0": 0}),
]


def table(rows):
    """Its last two rows have the same features and different labels."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 4)) * (rng.random((rows, 4)) < 0.8)
    y = np.where(X[:, 0] * X[:, 1] + rng.normal(size=rows) > 0, 1, -1)
    X[-1], y[-1] = X[-2], -y[-2]
    return Population.from_arrays(X, y)


@pytest.fixture(params=[(rows, *kernel) for rows in (40, 240) for kernel in KERNELS], ids=str)
def case(request):
    """Return a kernel's population, scikit-learn's Gram matrix for it, and a sample's counts."""
    rows, name, ours, theirs = request.param
    raw = table(rows)
    gram = pairwise_kernels(raw.X, metric=name, **theirs)
    counts = np.random.default_rng(1).multinomial(30, raw.weights)
    return raw.with_kernel(name, **ours), gram / gram.diagonal().max(), counts


def predictions(learner, population, counts):
    scale = learner.constants(population).feature_scale
    return population.X @ learner.fit(population, counts) / scale


def test_the_features_give_the_kernel(case):
    population, gram, _ = case
    X = population.X / RegularizedERM(lam=1).constants(population).feature_scale
    assert np.abs(X @ X.T - gram).max() < 1e-12


def test_ridge_is_scikit_learns(case):
    population, gram, counts = case
    rows, learner = (
        np.repeat(np.arange(len(gram)), counts),
        RegularizedERM(loss="squared", lam=1e-3),
    )
    model = KernelRidge(alpha=1e-3 * 30, kernel="precomputed")
    expected = model.fit(gram[np.ix_(rows, rows)], population.y[rows]).predict(gram[:, rows])
    error = learner.constants(population).solver_error
    assert predictions(learner, population, counts) == pytest.approx(expected, abs=error)


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_classifiers_are_scikit_learns(case, loss):
    population, gram, counts = case
    rows, lam = np.repeat(np.arange(len(gram)), counts), 0.01
    values, vectors = np.linalg.eigh(gram)
    features = vectors * np.sqrt(np.maximum(values, 0))
    shared = {"C": 1 / (lam * 30), "fit_intercept": False, "tol": 1e-10, "max_iter": 10**6}
    if loss == "hinge":
        model = LinearSVC(loss="hinge", random_state=0, **shared)
    else:
        model = LogisticRegression(solver="newton-cholesky", **shared)
    expected = model.fit(features[rows], population.y[rows]).decision_function(features)
    learner = RegularizedERM(loss=loss, lam=lam)
    error = 2 * learner.constants(population).solver_error  # theirs stops at a like tolerance
    assert predictions(learner, population, counts) == pytest.approx(expected, abs=error)


def test_descent_is_that_on_the_gram_matrix(case):
    population, gram, counts = case
    y, dual, radius = population.y, np.zeros(len(gram)), 0.5
    for _ in range(40):
        dual += 2.0 * counts / 30 * y * expit(-y * (gram @ dual))
        dual /= max(1, np.sqrt(dual @ gram @ dual) / radius)
    learner = GradientDescent(step=2, steps=40, radius=radius)
    assert predictions(learner, population, counts) == pytest.approx(gram @ dual, abs=1e-10)


@pytest.mark.parametrize("loss", ["logistic", "squared", "hinge", "linear"])
@pytest.mark.parametrize("radius", [1, 30])
def test_many_features_give_the_gaps_of_the_ordinary_solver(loss, radius):
    wide = table(240).with_kernel("rbf")
    plain = Population(wide.X, wide.y, wide.weights, "the same features, with no kernel")
    learner = RegularizedERM(loss=loss, lam=1e-3, radius=radius)
    found, expected = (sample_gaps(learner, p, n=40, trials=3, rng=0) for p in (wide, plain))
    known = learner.constants(wide)
    assert found == pytest.approx(expected, abs=4 * known.lipschitz * known.solver_error)
    assert guarantee(learner, wide, n=1e6) == guarantee(learner, table(240), n=1e6)


@pytest.mark.parametrize("name", ["rbf", "polynomial"])
def test_a_sparse_table_has_the_same_kernel(name):
    raw = table(40)
    same = Population.from_arrays(sparse.csr_array(raw.X), raw.y, raw.weights)
    np.testing.assert_array_equal(same.with_kernel(name).X, raw.with_kernel(name).X)


@pytest.mark.parametrize(("name", "ours", "theirs"), [KERNELS[0], KERNELS[3]])
def test_a_mostly_empty_table_has_scikit_learns_kernel(name, ours, theirs):
    X = sparse.random_array((30, 500), density=0.02, random_state=0)
    raw = Population.from_arrays(X, np.arange(30) % 2)
    gram, features = pairwise_kernels(raw.X, metric=name, **theirs), raw.with_kernel(name, **ours).X
    assert np.abs(features @ features.T - gram / gram.diagonal().max()).max() < 1e-12


def test_extreme_values_keep_their_kernel():
    close = Population.from_arrays([[1e9], [1e9 + 1]], [0, 1]).with_kernel("rbf").X
    assert close[0] @ close[1] == pytest.approx(np.exp(-0.5), rel=1e-14)
    huge = Population.from_arrays([[1e200], [2e200]], [0, 1])
    assert huge.with_kernel("rbf", bandwidth=1e-200).X.tolist() == [[1, 0], [0, 1]]
    assert huge.with_kernel("polynomial").X.ravel() == pytest.approx([0.25, 1])


def test_the_key_tells_kernels_apart():
    raw = table(40)
    assert len({raw.with_kernel(name, **ours).key for name, ours, _ in KERNELS}) == len(KERNELS)
    assert raw.with_kernel("rbf") == raw.with_kernel("rbf", bandwidth=1)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("sigmoid", {}, "kernel must be one of rbf, linear, polynomial"),
        ("rbf", {"bandwidth": 0}, "bandwidth must be a positive"),
        ("rbf", {"degree": 2}, "the rbf kernel takes no degree"),
        ("linear", {"bandwidth": 1}, "the linear kernel takes no bandwidth"),
        ("polynomial", {"degree": 1.5}, "degree must be a whole number"),
        ("polynomial", {"offset": -1}, "offset must be a number from 0"),
    ],
)
def test_bad_kernels_are_refused(name, settings, message):
    with pytest.raises(ValueError, match=message):
        table(40).with_kernel(name, **settings)


def test_unsuitable_tables_are_refused():
    with pytest.raises(ValueError, match="already has the kernel"):
        table(40).with_kernel("rbf").with_kernel("rbf")
    with pytest.raises(ValueError, match="at most 5,000 distinct rows, got 5,001"):
        Population.from_arrays(np.arange(5001)[:, None], np.zeros(5001)).with_kernel("rbf")
    with pytest.raises(ValueError, match="kernel is 0 on this table"):
        Population.from_arrays([[0]], [0]).with_kernel("polynomial", offset=0)
