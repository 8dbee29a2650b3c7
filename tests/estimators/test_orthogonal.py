import pickle

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.linalg import block_diag

import estimators
from estimators import (
    GradientDescent,
    Population,
    RegularizedERM,
    easy_population,
    orthogonal_population,
    sample_gaps,
)
from estimators._learners.orthogonal import OrthogonalTrials
from verification import guarantee

LEARNERS = [
    kind(loss=loss, radius=radius, **settings)
    for kind, settings in [
        (RegularizedERM, {"lam": 0.02}),
        (GradientDescent, {"step": 0.9, "steps": 25}),
    ]
    for loss in ("logistic", "squared", "hinge", "linear")
    for radius in (0.7, 50 if loss == "linear" else None)
]
SMALL = Population.from_arrays([[3, 0], [1, 2], [-2, 1], [1, 2]], [1, 1, -1, -1], [4, 3, 2, 1])


def explicit_gap(learner, table, share, counts, signs):
    """Give each orthogonal point a feature, add two fresh points, and use the ordinary solver."""
    m = len(signs)
    X = block_diag(table.X / np.linalg.norm(table.X, axis=1).max(), np.eye(m + 2))
    y = np.concatenate([table.y, signs, [-1, 1]])
    explicit = Population.from_arrays(X, y)
    rows = [
        np.flatnonzero((x == explicit.X).all(axis=1) & (explicit.y == label))[0]
        for x, label in zip(X, y, strict=True)
    ]
    drawn, chances = np.zeros((2, len(y)))
    drawn[rows] = np.concatenate([counts, np.ones(m), [0, 0]])
    chances[rows] = np.concatenate([(1 - share) * table.weights, np.zeros(m), [share / 2] * 2])
    return learner.losses(explicit, drawn) @ (chances - drawn / drawn.sum())


def tolerance(learner):
    """Each of two fits may be off by the solver's error, in both of a gap's risks."""
    known = learner.constants(SMALL)
    return 4 * known.lipschitz * known.solver_error + 1e-12


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_mixture_has_the_gaps_of_explicit_points(learner, form):
    rng, table = (
        np.random.default_rng(0),
        Population.from_arrays(form(SMALL.X), SMALL.y, SMALL.weights),
    )
    counts = np.array([[*rng.multinomial(12 - m, SMALL.weights), m] for m in (0, 1, 5, 5, 12)])
    found = OrthogonalTrials(learner, orthogonal_population(table, 0.4), 12).gaps(counts)
    expected = [
        explicit_gap(learner, SMALL, 0.4, row[:-1], rng.choice([-1, 1], row[-1])) for row in counts
    ]
    assert found == pytest.approx(expected, abs=tolerance(learner))


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("n", [1, 7, 60])
def test_alone_it_has_the_gap_of_explicit_points(learner, n):
    signs = np.random.default_rng(n).choice([-1, 1], n)
    expected = explicit_gap(learner, SMALL, 1.0, np.zeros(4), signs)
    for population in (orthogonal_population(), orthogonal_population(SMALL)):
        found = sample_gaps(learner, population, n=n, trials=2, rng=0)
        assert found == pytest.approx([expected] * 2, abs=tolerance(learner))


@pytest.mark.parametrize("n", [1e2, 1e4, 1e6, 1e7])
def test_hinge_erm_is_within_2_1_of_the_mean_bound(n):
    learner = RegularizedERM(loss="hinge", lam=2 / n**0.5, radius=1)
    [gap] = sample_gaps(learner, orthogonal_population(), n=n, trials=1)
    assert gap == pytest.approx(1 / (learner.lam * n), abs=1e-15)
    assert 2 <= guarantee(learner, orthogonal_population(), n=n).gamma / gap <= 2.1


@pytest.mark.parametrize("n", [10, 1e6, 1e12])
def test_ridge_has_its_closed_form_up_to_the_largest_n(n):
    learner, fitted = RegularizedERM(loss="squared", lam=1e-3), 1 / (1 + 1e-3 * n)
    [gap] = sample_gaps(learner, orthogonal_population(), n=n, trials=1)
    assert gap == pytest.approx(fitted - fitted**2 / 2, abs=1e-15)


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_a_table_with_a_kernel_can_be_mixed_in(loss):
    table = estimators.synthetic_population(rows=210, features=8, noise=0.2, rng=0)
    table, learner = table.with_kernel("rbf", bandwidth=0.5), RegularizedERM(loss=loss, lam=0.02)
    counts = np.random.default_rng(0).multinomial(7, table.weights)
    trials = OrthogonalTrials(learner, orthogonal_population(table, 0.4), 10)
    [found] = trials.gaps(np.array([[*counts, 3]]))
    expected = explicit_gap(learner, table, 0.4, counts, [1, -1, 1])
    assert found == pytest.approx(expected, abs=tolerance(learner))


@pytest.mark.parametrize("n", [20, 1e6, 1e12])
@pytest.mark.parametrize("share", [0, 0.3])
def test_the_mean_gap_of_a_mixture_has_its_closed_form(n, share):
    """Below the kink the hinge is linear, so the mean gap is (E|x|**2 - |E yx|**2) / (lam n)."""
    table, lam = easy_population(), 2.0
    X = table.X / np.linalg.norm(table.X, axis=1).max()
    signal = (1 - share) * (table.weights * table.y) @ X
    spread = share + (1 - share) * table.weights @ (X**2).sum(axis=1) - signal @ signal
    learner, mixture = RegularizedERM(loss="hinge", lam=lam), orthogonal_population(table, share)
    gaps = sample_gaps(learner, mixture, n=n, trials=2000, rng=0)
    assert gaps.mean() == pytest.approx(spread / (lam * n), abs=5 * stats.sem(gaps))


def test_the_seed_decides_the_gaps_and_the_threads_do_not():
    learner, mixture = RegularizedERM(lam=0.01), orthogonal_population(estimators.anes96(), 0.5)
    one, two = (sample_gaps(learner, mixture, n=1e4, trials=150, rng=1, jobs=j) for j in (1, 2))
    np.testing.assert_array_equal(one, two)
    assert len(np.unique(one)) == 150


def test_a_mixture_has_its_tables_constants_and_a_key_of_its_own():
    learner, mixture = RegularizedERM(lam=0.1), orthogonal_population(SMALL, 0.5)
    assert learner.constants(mixture) == learner.constants(SMALL)
    assert pickle.loads(pickle.dumps(mixture)) == mixture
    others = [SMALL, orthogonal_population(), orthogonal_population(SMALL, 0.25)]
    assert len({population.key for population in [mixture, *others]}) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"share": 0.5}, "share must be 1 without a table"),
        ({"table": SMALL, "share": 1.5}, "share must be a number from 0 to 1"),
        ({"table": SMALL, "share": np.nan}, "share must be a number from 0 to 1"),
        ({"table": easy_population}, "table must .* got a function"),
        ({"table": orthogonal_population()}, "table must be a finite table"),
    ],
)
def test_bad_mixtures_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        orthogonal_population(**arguments)


class Subclass(RegularizedERM):
    pass


@pytest.mark.parametrize("population", [orthogonal_population(), estimators.marks_population()])
def test_whatever_needs_a_table_refuses_a_population_without_one(population):
    erm, sgd = RegularizedERM(lam=1, radius=1), estimators.AveragedSGD(step=1, radius=1, steps=1)
    others = [
        sgd,
        estimators.NearestNeighbour(),
        estimators.PrivatePredictor(eps=1),
        Subclass(lam=1),
    ]
    calls = [
        lambda: erm.fit(population),
        lambda: erm.losses(population, [1]),
        lambda: sgd.losses(population, np.ones((1, 1))),
        lambda: guarantee(sgd, population, n=10),
        lambda: estimators.measure_stability(erm, population, n=5),
        lambda: estimators.enumerate_stability(erm, population, n=2),
        lambda: estimators.sample_excess_risks(erm, population, n=5, trials=1),
        *(lambda other=other: sample_gaps(other, population, n=5, trials=1) for other in others),
    ]
    for call in calls:
        with pytest.raises(ValueError, match="finite table"):
            call()
