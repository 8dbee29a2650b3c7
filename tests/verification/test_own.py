import math

import numpy as np
import pytest

import bounds
from estimators import DomainAverage, Memorizer, SampleMean, UniformPopulation
from verification import (
    Results,
    RunError,
    assert_holds,
    check_analyst,
    check_bound,
    check_mechanism,
    check_stability,
    plot_own_bound,
)

COIN = [0.0, 1.0]
EXACT = ["*@memorizer,n=1e6,*", "*@rare_feature,n=1e6,gamma=0.0316,*"]


def uniform(rng, size):
    return rng.random(size)


def squared(S, z):
    return (S.mean() - z) ** 2


def by_claim(results):
    return {check.claim.removeprefix("stability."): check for check in results.checks}


@pytest.mark.parametrize(
    ("M", "source", "true_gamma"),
    [
        (squared, {"table": COIN}, 1 - (200 / 201) ** 2),
        (lambda S, z: ((S.mean() > 0.9) != z) / 2, {"table": COIN}, 0.5),
        (lambda S, z: 0.1 if z in S else 0.0, {"sampler": uniform}, 0.1),
        (lambda S, z: S[-1] * z / 2, {"table": COIN}, 0.5),
        (lambda S, z: np.median(S) / 2, {"sampler": uniform}, 0.5),
        (lambda S, z: S[:, 0].mean() * z[1], {"table": [[0, 0], [1, 0.5], [0.2, 1]]}, 1 / 201),
    ],
)
def test_the_search_comes_near_the_true_gamma_and_never_passes_it(M, source, true_gamma):
    def run(gamma):
        return check_stability(M, n=201, gamma=gamma, only="own.*", search=1500, **source)

    refuted = run(0.98 * true_gamma)
    assert [check.verdict for check in refuted.checks] == ["violated"]
    pair = refuted.neighbours[201]
    assert np.unique(np.nonzero(pair.first != pair.second)[0]).tolist() == [pair.index]
    assert abs(M(pair.first, pair.z) - M(pair.second, pair.z)) == pair.change
    kept = run(true_gamma)
    assert (kept.checks, len(kept.left_out)) == ([], 1)
    assert "does not prove it" in kept.lead[0]


def test_a_refuted_gamma_makes_the_theorems_inapplicable_and_its_line_replays(tmp_path):
    table = COIN
    results = check_stability(squared, table=table, n=[5, 9], gamma=0.3, trials=25, out=tmp_path)
    assert {c.verdict for c in results.checks if c.params["n"] == 5} == {"violated", "inapplicable"}
    assert "inapplicable" not in {c.verdict for c in results.checks if c.params["n"] == 9}
    assert Results.load(tmp_path).lead == results.lead
    with pytest.raises(AssertionError, match=r"violated: own\.stability") as failure:
        assert_holds(results, allow=["vacuous", "inapplicable", "inconclusive"])
    line = str(failure.value).partition("replay: ")[2]
    assert eval(line).checks == results.unexpected


def test_the_gap_on_a_weighted_table_has_its_closed_form():
    options = {"gamma": 0.2, "vectorized": True, "trials": 4000, "search": 1}
    results = check_stability(squared, table=COIN, weights=[3, 1], n=10, **options)
    gaps = results.samples[0].columns["gap"]
    assert gaps.mean == pytest.approx(2 * (3 / 16) / 10, abs=4 * gaps.sd / math.sqrt(4000))


@pytest.mark.parametrize("fresh", [5, 20_000])
def test_an_estimated_mean_widens_the_intervals_enough(fresh):
    def memorizer(S, z):
        return 0.05 * ~np.isin(z, S) + 0.95 * (z < 0.5)

    options = {"vectorized": True, "trials": 2000 if fresh == 5 else 400, "search": 1}
    results = check_stability(memorizer, sampler=uniform, n=100, gamma=0.05, fresh=fresh, **options)
    law, checks = Memorizer(n=100, gamma=0.05).law(), by_claim(results)
    truths = {
        "mean": law.mean(),
        "abs_mean": law.abs_mean(),
        "second_moment.refined": law.second_moment(),
        "tail.race": law.quantile(0.05),
        "tail.chebyshev": abs(law).quantile(0.05),
    }
    for name, truth in truths.items():
        assert checks[name].interval[0] <= float(truth) <= checks[name].interval[1]
    assert not results.unexpected
    if fresh == 5:  # taken at face value, these gaps would violate a theorem
        assert checks["second_moment.refined"].estimate > checks["second_moment.refined"].bound / 2
        assert checks["tail.race"].estimate > 2 * float(truths["tail.race"])
    else:
        assert checks["tail.chebyshev"].interval[1] < 0.3


@pytest.mark.parametrize(
    ("M", "options", "error", "message"),
    [
        (lambda S, z: 2, {}, RunError, "not in \\[0, 1\\]"),
        (lambda S, z: math.nan, {}, RunError, "nan"),
        (lambda S, z: S, {}, RunError, "one number"),
        (lambda S, z: S.sort(), {}, RunError, "read-only"),
        (lambda S, z: np.random.default_rng().random(), {}, RunError, "deterministic"),
        (squared, {"gamma": lambda n: -1}, ValueError, "gamma"),
        (squared, {"n": 2.5}, ValueError, "whole"),
        (squared, {"sampler": uniform}, ValueError, "exactly one"),
        (squared, {"table": None, "sampler": lambda rng, size: 0.5}, ValueError, "array of 64"),
        (
            squared,
            {"table": None, "sampler": lambda _, size: np.random.default_rng().random(size)},
            ValueError,
            "from the rng",
        ),
    ],
)
def test_a_broken_function_is_named(M, options, error, message):
    with pytest.raises(error, match=message):
        check_stability(M, **{"table": COIN, "n": 5, "gamma": 1, "search": 50} | options)


def test_a_false_bound_is_refuted_first_of_all(tmp_path):
    def hoeffding(n, gamma, delta):
        return gamma + math.sqrt(math.log(1 / delta) / (2 * n))

    results = check_bound(hoeffding, only=EXACT, out=tmp_path)
    assert results.unexpected
    assert all(check.instance.startswith("rare_feature") for check in results.unexpected)
    assert "# gapcheck report\n\nThe bound is false" in (tmp_path / "report.md").read_text()
    assert "your bound" in [t.get_text() for t in plot_own_bound(results).get_legend().get_texts()]


def test_a_true_bound_for_a_finite_class_is_false_only_as_a_claim_for_all_stable_learners():
    def finite_class(n, delta):
        return math.sqrt(math.log(20 / delta) / (2 * n))

    verdict = check_bound(finite_class, only=EXACT[0], jobs=1).lead[0]
    assert verdict.startswith("The bound is false as a claim for all γ-stable learners")
    assert "check_theorem" in verdict


def test_a_survivor_below_every_theorem_says_so_with_its_factor():
    results = check_bound(
        lambda n, gamma, delta: bounds.tail(n=n, gamma=gamma, delta=delta) / 1.05, only=EXACT[0]
    )
    assert not results.unexpected
    assert "stronger than every theorem" in results.lead[0]
    assert "factor of up to 1.05 " in results.lead[0]
    with pytest.warns(UserWarning, match="cannot decide"):
        assert_holds(results, allow="vacuous")
    attained = check_bound(lambda gamma: (gamma + 1e-3) - 1e-3, "mean", only=EXACT[0])
    assert "nowhere below" in attained.lead[0]
    assert_holds(attained)


def test_a_bound_is_rescaled_for_a_learners_range():
    only = "*@erm.logistic.anes96,n=1e4,*"
    results = check_bound(
        lambda n, gamma: 16 * gamma**2 + 2 / n, "second_moment", only=only, jobs=1
    )
    assert results.checks
    for check in results.checks:
        given = {name: check.params[name] for name in ("n", "gamma", "loss_range")}
        assert check.bound == pytest.approx(bounds.second_moment(**given, method="feldman_vondrak"))


@pytest.mark.parametrize(
    ("bound", "statistic", "message"),
    [
        (lambda n, g: 1, "mean", "must be named"),
        (lambda n: 1, None, "statistic must be given"),
        (lambda n: 1, "second", "nearest is second_moment"),
        (lambda delta: 1, "mean", "has none"),
    ],
)
def test_a_bound_that_cannot_be_read_is_refused(bound, statistic, message):
    with pytest.raises(ValueError, match=message):
        check_bound(bound, statistic)


def test_the_plain_mean_passes_fixed_queries_and_falls_to_adaptive_ones():
    width = bounds.query_width(n=100, k=200, delta=0.3, method="nonadaptive")
    results = check_mechanism(SampleMean(), n=100, k=200, width=width, delta=0.3, trials=100)
    verdicts = {check.instance.partition(".")[0]: check.verdict for check in results.checks}
    assert [verdicts[x] for x in ("fixed_queries", "boosting")] == ["holds", "violated"]
    assert verdicts["sharpened"] == "violated"


def test_a_mechanism_that_reads_the_domain_meets_masks_and_silence_is_wrong():
    results = check_mechanism(DomainAverage(), n=20, k=20, width=0.1, trials=10)
    assert [c.instance.partition(".")[0] for c in results.unexpected] == ["masked_sharpened"]
    silent = type("Silent", (), {"answer": lambda *_: None})()
    assert len(check_mechanism(silent, n=20, k=2, width=0.4, trials=10).unexpected) == 4


class Repeater:
    def __init__(self, rounds, low=0.0):
        self.rounds, self.low = rounds, low

    def population(self, n, rng):
        return UniformPopulation(2)

    def queries(self, population, rng):
        for _ in range(self.rounds):
            yield [self.low, 1.0]


def test_the_table_of_games_gives_no_quantile_from_too_few_of_them():
    results = check_analyst(Repeater(2), n=50, k=2, delta=0.05, trials=10)
    assert {cell for row in results.tables[0].rows for cell in row[1:]} == {"too few games"}


def test_an_analyst_meets_each_proved_width_and_is_held_to_its_conditions():
    results = check_analyst(Repeater(2), n=5000, k=2, delta=0.2, trials=100)
    assert len(results.checks) == 5
    assert_holds(results)
    plain = results.tables[0].rows[0]
    assert plain[0] == "Repeater.vs.sample_mean"
    assert float(plain[1]) == pytest.approx(1.2816 * 0.5 / math.sqrt(5000), rel=0.3)
    for analyst, message in ((Repeater(3), "more than k"), (Repeater(1, -1), "values in")):
        with pytest.raises(RunError, match=message):
            check_analyst(analyst, n=50, k=2, trials=10)


def test_nothing_undecided_passes_silently():
    results = check_stability(squared, table=COIN, n=100, gamma=0.02, trials=25, search=50)
    for verdict, claim in (("vacuous", "*bkz"), ("inconclusive", "*chebyshev")):
        with pytest.raises(AssertionError, match=f"{verdict}: stability"):
            assert_holds(results, claim)
        with pytest.raises(AssertionError, match="nothing was established"):
            assert_holds(results, claim, allow=verdict)
    with pytest.raises(ValueError, match="cannot name 'violated'"):
        assert_holds(results, allow="violated")
    with pytest.raises(ValueError, match="no claim or check matches"):
        assert_holds(results, "nothing")


def test_a_pass_that_the_table_alone_explains_is_flagged():
    results = check_stability(squared, table=COIN, n=400, gamma=0.005, search=50)
    with pytest.warns(UserWarning, match="trivial"):
        assert_holds(results, "*chebyshev")
