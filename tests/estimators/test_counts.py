import itertools

import mpmath as mp
import numpy as np
import pytest
from scipy import stats

from estimators import _counts
from estimators._counts import draw_counts

ALPHA = 1e-6


@pytest.fixture(params=["poisson", "single", "numpy"])
def route(request, monkeypatch):
    """Force one way of drawing, and give a sampler that checks that it was taken."""
    monkeypatch.setattr(_counts, "_DRAWS_PER_BINOMIAL", 0 if request.param == "numpy" else 10**6)
    monkeypatch.setattr(_counts, "_MOST_CELLS", 2**20 if request.param == "poisson" else 0)
    _counts._tables.cache_clear()

    def draw(weights, n, trials):
        assert route_of(weights, n) == request.param
        counts = draw_counts(np.random.default_rng(0), weights, n, trials)
        assert (counts.sum(axis=1) == n).all()
        return counts

    yield draw
    _counts._tables.cache_clear()


def route_of(weights, n):
    tables = _counts._tables(weights.tobytes(), n)
    return "numpy" if tables is None else "poisson" if len(tables[1]) else "single"


def law_of(table):
    """Count, in integers, the words that lead to each outcome of a packed table."""
    size, words = len(table), [0] * len(table)
    for slot, entry in enumerate(table.tolist()):
        kept, alias = divmod(entry, size)
        words[slot] += kept
        words[alias] += 2**64 // size - kept
    return np.array([count / 2**64 for count in words])


def assert_fits(observed, expected):
    """Pearson's test, with the rarest cells pooled until each expects 20."""
    order = np.argsort(expected)
    first = np.searchsorted(expected[order], 20)
    starts = np.r_[0, first + 1 : len(order)]
    pooled = [np.add.reduceat(cells[order], starts) for cells in (observed, expected)]
    assert stats.chisquare(*pooled).pvalue > ALPHA


@pytest.mark.parametrize("concentration", [0.1, 1, 1e6])
@pytest.mark.parametrize("rows", [1, 2, 200, 256])
def test_the_alias_table_has_the_weights_as_its_law(rows, concentration):
    weights = np.random.default_rng(0).dirichlet(np.full(rows, concentration))
    law = law_of(_counts._packed_table(weights))
    np.testing.assert_allclose(law[:rows], weights, rtol=0, atol=1e-14)
    assert not law[rows:].any()


@pytest.mark.parametrize("mean", [1e-300, 1e-9, 0.3, 17.3, 91.9, 93.0, 1754.8, 1e5])
def test_the_poisson_table_matches_mpmath(mean):
    lowest, width = _counts._poisson_windows(np.array([mean]))
    law = law_of(_counts._poisson_tables(np.array([mean]), lowest, width)[0])
    with mp.workdps(40):
        counts = range(lowest[0], lowest[0] + width)
        exact = [mp.exp(-mean) * mp.mpf(mean) ** k / mp.factorial(k) for k in counts]
        assert 1 - mp.fsum(exact) < 2**-64
    # Each of the `width` steps of the recurrence, and of building the table, rounds once or twice.
    assert np.abs(law - np.array(exact, float)).sum() < width * 2**-52


@pytest.mark.parametrize("n", [3, 40])
def test_the_kernel_equals_a_plain_loop_on_numpys_sfc64_stream(n):
    weights = np.array([0.25, 0.05, 0.25, 0.3, 0.15])
    single, poisson, lowest, kinds = tables = _counts._tables(weights.tobytes(), n)
    seed, stream = np.random.default_rng(0).integers(2**64, size=4, dtype="u8"), np.random.SFC64()
    stream.state = stream.state | {"state": {"state": seed.copy()}}

    def pick(table):
        uniform, slot = divmod(stream.random_raw(), len(table))
        keep, alias = divmod(int(table[slot]), len(table))
        return slot if uniform < keep else alias

    counts, redraws = np.zeros((300, 5)), 0
    _counts._fill(seed, n, *tables, counts)
    for row in counts:
        while (first := lowest + [pick(poisson[kind]) for kind in kinds]).sum() > n:
            redraws += 1
        expected = first if len(kinds) else np.zeros(5, int)
        while expected.sum() < n:
            expected[pick(single)] += 1
        assert row.tolist() == expected.tolist()
    assert bool(redraws) == (n == 40)


@pytest.mark.parametrize("weights", [(0.6, 0.1, 0.3), (1 / 3,) * 3, (0.989, 0.01, 0.001)])
@pytest.mark.parametrize("n", [8, 25])
def test_whole_samples_have_the_multinomial_law(route, weights, n):
    trials = 400_000
    counts = route(np.array(weights), n, trials).astype(int)
    cells = np.array([c for c in itertools.product(range(n + 1), repeat=3) if sum(c) == n])
    seen = np.bincount(counts[:, 0] * (n + 1) + counts[:, 1], minlength=(n + 1) ** 2)
    expected = trials * stats.multinomial.pmf(cells, n, weights)
    assert_fits(seen[cells[:, 0] * (n + 1) + cells[:, 1]], expected)


def test_large_samples_have_the_multinomial_moments_and_margins(route):
    weights, n, trials = np.array([0.4, 0.0499, 0.2, 0.2, 0.15, 1e-4]), 5000, 20_000
    counts = route(weights, n, trials)
    centred = counts - n * weights
    products = centred[:, :, None] * centred[:, None, :]
    covariance = n * (np.diag(weights) - np.outer(weights, weights))
    for terms in (centred, products - covariance, centred[1:] * centred[:-1]):
        assert (np.abs(terms.mean(axis=0)) < 5 * terms.std(axis=0) / np.sqrt(len(terms))).all()
    for column, weight in zip(counts.T.astype(int), weights, strict=True):
        expected = trials * stats.binom.pmf(np.arange(n + 1), n, weight)
        assert_fits(np.bincount(column, minlength=n + 1), expected)


def test_tiny_weights_are_drawn_as_rarely_as_they_should_be(route):
    counts = route(np.array([1e-300, 1 - 1e-6, 1e-18, 1e-6]), 1000, 100_000).sum(axis=0)
    assert counts[0] == counts[2] == 0
    assert stats.binomtest(int(counts[3]), 10**8, 1e-6).pvalue > ALPHA


def test_a_table_of_one_row_gets_every_draw(route):
    assert (route(np.ones(1), 50, 100) == 50).all()


@pytest.mark.parametrize(
    ("rows", "equal", "n", "expected"),
    [
        (569, True, 1, "single"),
        (569, True, 10**4, "poisson"),
        (569, True, 10**6, "poisson"),
        (569, True, 10**12, "numpy"),
        (569, False, 10**4, "poisson"),
        (569, False, 10**6, "numpy"),
        (9000, False, 10**5, "single"),
    ],
)
def test_each_size_takes_its_route_and_has_pearsons_mean(rows, equal, n, expected):
    rng, trials = np.random.default_rng(0), 200
    weights = np.full(rows, 1 / rows) if equal else rng.dirichlet(np.full(rows, 5.0))
    assert route_of(weights, n) == expected
    counts = draw_counts(rng, weights, n, trials)
    assert (counts.sum(axis=1) == n).all()
    pearson = ((counts - n * weights) ** 2 / (n * weights)).sum(axis=1)
    variance = 2 * (rows - 1) + ((1 / weights).sum() - rows**2 - 2 * rows + 2) / n
    assert abs(pearson.mean() - (rows - 1)) < 5 * np.sqrt(max(variance, 1e-12) / trials)
