"""Real learners on the populations where they come close to the bounds."""

import math
from dataclasses import replace
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import binom
from sklearn.datasets import dump_svmlight_file

import bounds
from estimators import (
    FixedOrderSGD,
    GradientDescent,
    Population,
    RegularizedERM,
    anes96,
    easy_population,
    gap_law,
    marks_population,
    orthogonal_population,
)
from estimators._tails.exact import _LARGEST_N
from verification import verify
from verification._harness.claims import Profile
from verification._harness.driver import run
from verification._topics.stability import claims, close, importance, suite, uniform
from verification._topics.stability.instances import _POSSIBLE_LAWS

HINGE = '[[learners]]\nkind = "erm"\nloss = "hinge"\nlam = 0.1\nradius = 1\nn = 100\n'
ONE_CLAIM = 'claims = "stability.tail.race"\ncontrols = false\n'


def suite_run(tmp_path, text):
    (tmp_path / "suite.toml").write_text(ONE_CLAIM + text)
    return verify(suite=tmp_path / "suite.toml", jobs=1)


def earned(results, claim, start):
    return [
        check
        for check in results.checks
        if check.claim == claim
        and check.instance.startswith(start)
        and check.verdict == "holds"
        and not check.trivial
    ]


def test_erm_is_near_the_mean_bound_at_every_n_of_the_standard_profile():
    only = ["stability.mean@erm.hinge.orthogonal,*"]
    results = run(replace(suite.profile("standard"), exhibits={}), only=only)
    checks = earned(results, "stability.mean", "erm.hinge.orthogonal,")
    assert [check.params["n"] for check in checks] == [10**k for k in range(2, 8)]
    for check in checks:
        low, high = check.interval
        assert low <= 1 / (check.params["lam"] * check.params["n"]) <= high
        assert 2 <= check.slack < 2.1


def test_erm_is_near_the_best_tail_bound_at_a_millionth(quick):
    checks = earned(quick, "stability.tail.race_symmetric", "erm.hinge.coin,n=1e4,")
    (check,) = (check for check in checks if check.params["delta"] == 1e-6)
    given = {name: check.params[name] for name in ("n", "gamma", "delta", "loss_range")}
    assert check.bound == bounds.tail(**given, symmetric=True)
    assert check.estimate == pytest.approx(0.0464, rel=1e-6)
    assert check.slack < 1.3


def test_descent_on_marks_is_near_the_mean_bound_and_tests_the_headline_bound(quick):
    (mean,) = earned(quick, "stability.mean", "gd.marks,")
    assert mean.params["gamma"] > 59 / math.sqrt(mean.params["n"])
    assert mean.slack < 3
    assert earned(quick, "stability.tail.feldman_vondrak", "gd.marks,")
    (control,) = (c for c in quick.checks if c.kind == "control" and "gd.marks" in c.instance)
    assert (control.claim, control.verdict) == (
        "control.stability.tail.feldman_vondrak",
        "violated",
    )


def test_the_report_shows_those_slacks(quick):
    (table,) = (table for table in quick.tables if table.title == "How close real learners come")
    slacks = {(row[0].split(", ")[-1], row[4], row[7], row[9]) for row in table.rows}
    assert slacks >= {
        ("orthogonal", "–", "2", "holds"),
        ("coin", "1e-6", "1.245", "holds"),
        ("marks", "–", "2.832", "holds"),
    }


def test_the_report_says_which_rows_an_unstable_learner_would_fail(quick):
    (table,) = (table for table in quick.tables if table.title == "How close real learners come")
    for row in table.rows:
        assert (float(row[8]) > float(row[5])) == ("coin" not in row[0])
    nearly_free = RegularizedERM(loss="hinge", lam=1e-4, radius=1)
    reached = gap_law(nearly_free, orthogonal_population(), n=100).mean().low
    assert float(table.rows[0][8]) == pytest.approx(float(reached), rel=1e-3)
    (coin, *_) = (row for row in table.rows if row[0].endswith(", coin"))
    off = round(float(coin[8]) * 10**4 / 2)  # in heads, of 10,000
    outside = [
        binom.sf(6000 + k, 10**4, 0.6) + binom.cdf(5999 - k, 10**4, 0.6) for k in (off, off - 1)
    ]
    assert outside[0] <= 1e-6 < outside[1]


@pytest.mark.parametrize(
    "keys", [("", "exact = false"), ("rare_delta = 1e-6", "rare_delta = 1e-9")]
)
def test_two_ways_to_measure_one_learner_are_refused(tmp_path, keys):
    with pytest.raises(ValueError, match="in different ways"):
        suite_run(tmp_path, "".join(f'{HINGE}tables = "coin"\n{key}\n' for key in keys))


def test_the_law_on_marks_encloses_the_sum_in_high_precision():
    law = gap_law(close.MARKS.learner, marks_population(), n=1e10)
    with mp.workdps(40):
        exact = (
            mp.mpf(3e-5) * mp.fsum(mp.binomial(100, k) * mp.sqrt(k) for k in range(101)) / 2**100
        )
        low, high = (mp.mpf(end.numerator) / end.denominator for end in law.mean())
        assert low <= exact <= high < low + 1e-12


def test_a_mixture_has_no_law():
    with pytest.raises(ValueError, match="mixed with a table"):
        gap_law(RegularizedERM(lam=1), orthogonal_population(easy_population(), 0.5), n=10)


def test_each_population_has_only_the_envelopes_that_are_proved_for_it():
    columns = [x.columns["gap"] for x in (close.COIN, close.memorizing_erm(100), close.MARKS)]
    assert [(bool(c.envelope), bool(c.linear)) for c in columns] == [
        (True, True),
        (False, True),
        (False, False),
    ]


def test_importance_sampling_refutes_a_false_bound_and_supports_no_true_one():
    coin = close.hinge_on("coin", 10**4, 0.1)
    exact = {1e-6: 0.0464, 1e-12: 0.0686}
    subject = importance.subject_of(importance.ImportanceSampled(coin, tuple(exact), 2000))
    (true,) = (claim for claim in claims.THEOREMS if claim.id == "stability.tail.race")

    def outcome(factor):
        claim = replace(true, bound=lambda params: factor * exact[params["delta"]])
        return run(Profile(name="t", claims=(claim,), subjects=(subject,)))

    assert [(c.verdict, c.evidence) for c in outcome(0.9).checks] == [
        ("violated", "monte_carlo")
    ] * 2
    for factor in (1.0001, 10):
        assert (outcome(factor).checks, len(outcome(factor).left_out)) == ([], 2)


def test_the_tail_figure_tells_estimated_from_certified_down_to_1e_12(quick):
    (figure,) = (figure for figure in quick.figures if figure.name == "tail")
    (coin,) = (panel for panel in figure.panels if panel.title.startswith("hinge ERM on a coin"))
    last = {series.label: series.points[-1] for series in coin.series}
    assert {delta for delta, _ in last.values()} == {1e-12}
    assert last["certified lower limit"][1] < last["exact"][1]
    assert last["estimated by importance sampling"][1] == pytest.approx(last["exact"][1], rel=0.02)


def test_stability_beats_uniform_convergence_only_below_half_of_one_over_root_n():
    regions, linear, marks = uniform.figure().panels
    n = np.geomspace(*regions.x_range, len(regions.cells[0]))
    gamma = np.geomspace(*regions.y_range, len(regions.cells))[:, None]
    wins = np.array(regions.grid) == regions.regions.index("stability is smaller")
    assert 0.25 < (gamma * np.sqrt(n))[wins].max() < 0.5
    rademacher = (2 / 100 + 2 * math.sqrt(math.log(20) / 2e4)) / 2
    assert linear.series[2].points[0][1] == pytest.approx(rademacher, rel=1e-4)
    assert marks.series[0].points[-1][1] < marks.series[2].points[-1][1] / 100


def test_verify_takes_every_population_and_is_exact_where_that_is_cheap():
    erm = RegularizedERM(loss="hinge", lam=0.1, radius=1)
    X = csr_array((np.ones(30), (np.arange(30), 30_000 * np.arange(30))), shape=(30, 10**6))
    learners = [
        (erm, orthogonal_population(), 100),
        (GradientDescent(loss="marks", step=1e-3, steps=4, radius=1), marks_population(), 100),
        (erm, close.COIN.population, 100),
        (erm, orthogonal_population(easy_population(), 0.5), 100),
        (erm, Population.from_arrays(X, np.arange(30) % 2), 100),
    ]
    results = verify(learners=learners, only="stability.tail.race@*delta=0.05", jobs=1)
    assert [check.evidence for check in results.checks] == ["exact"] * 3 + ["monte_carlo"] * 2
    assert {check.verdict for check in results.checks} == {"holds"}
    names = [check.instance.split(",")[0] for check in results.checks]
    assert names[:2] == ["erm.hinge.orthogonal", "gd.marks"]


def test_verify_refuses_a_learner_that_cannot_run_on_a_population():
    with pytest.raises(ValueError, match="finite table"):
        verify(learners=[(FixedOrderSGD(step=0.1, radius=1), orthogonal_population())])


def test_a_stored_suite_with_populations_opens_whole():
    results = verify(suite=Path(__file__).parent / "formats" / "suite-1-populations.toml", jobs=1)
    named = {x.id.partition("@")[2].split(",")[0] for x in (*results.checks, *results.left_out)}
    assert named >= {
        *("erm.hinge.orthogonal", "erm.hinge.coin", "gd.marks"),
        *("erm.logistic.curved", "erm.logistic.three", "importance.erm.logistic.three"),
    }
    (table,) = (table for table in results.tables if table.title.startswith("Rare gaps"))
    assert [row[1] for row in table.rows] == ["1e-9"]


def test_a_sparse_file_gives_the_checks_of_the_same_table_written_out(tmp_path):
    X, y = [[1.0, 0.0], [0.0, 2.0], [1.0, 1.0], [0.0, 1.0]], [1, -1, 1, 1]
    dump_svmlight_file(np.array(X), y, str(tmp_path / "t.svm"))
    learner = f'{HINGE}tables = "t"\n'
    (sparse,) = suite_run(tmp_path, f'[tables.t]\nsvmlight = "t.svm"\n{learner}').checks
    (dense,) = suite_run(tmp_path, f"[tables.t]\nX = {X}\ny = {y}\n{learner}").checks
    assert sparse.params == dense.params
    assert max(sparse.interval[0], dense.interval[0]) < min(sparse.interval[1], dense.interval[1])


def test_a_suites_own_table_may_have_the_name_of_a_newer_built_in_one(tmp_path):
    text = f'[tables.coin]\nbase = "anes96"\n{HINGE}tables = "coin"\n'
    assert suite_run(tmp_path, text).checks[0].params["rows"] == anes96().rows


def test_a_suite_may_ask_for_just_the_laws_that_gap_law_computes():
    assert _POSSIBLE_LAWS == _LARGEST_N


def test_sampling_on_request_agrees_with_the_law(tmp_path):
    (exact,) = suite_run(tmp_path, f'{HINGE}tables = "coin"\n').checks
    (sampled,) = suite_run(tmp_path, f'{HINGE}tables = "coin"\nexact = false\n').checks
    assert (exact.evidence, sampled.evidence) == ("exact", "monte_carlo")
    assert sampled.interval[0] <= exact.estimate <= sampled.interval[1]


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ('base = "easy"\nX = [[1]]', "", "exactly one of"),
        ("X = [[1]]", "", "X needs the key y"),
        ('path = "t.csv"', "", "path needs the key target"),
        ('base = "easy"\nbandwidth = 2', "", "only with the key kernel"),
        ('base = "easy"\nkernel = "rbf"\ndegree = 2', "", "takes no degree"),
        ('base = "marks"', "", "no built-in table 'marks'"),
        ('svmlight = "absent"', "", "cannot be read"),
        ('svmlight = "suite.toml"', "", "not a table in svmlight format"),
        ('base = "easy"', "exact = true", "an exact law needs"),
        ('base = "easy"\northogonal_share = 0.5', "rare_delta = 1e-6", "on a finite table"),
    ],
)
def test_a_bad_population_is_refused_with_its_cause(tmp_path, table, keys, message):
    with pytest.raises(ValueError, match=message):
        suite_run(tmp_path, f'[tables.t]\n{table}\n{HINGE}tables = "t"\n{keys}')


def test_a_suites_table_says_what_it_leaves_out_and_refuses_empty_cells(tmp_path, caplog):
    rows = [f"{i},{i % 5},{i % 2}" for i in range(1, 21)]
    (tmp_path / "t.csv").write_text("\n".join(["id,x,y", *rows]))
    table, learner = '[tables.t]\npath = "t.csv"\ntarget = "y"\n', f'{HINGE}tables = "t"\n'
    assert suite_run(tmp_path, table + learner).checks[0].params["rows"] == 10
    assert "the column 'id' is left out" in caplog.text
    assert suite_run(tmp_path, f'{table}keep = ["id"]\n{learner}').checks[0].params["rows"] == 20
    (tmp_path / "t.csv").write_text("\n".join(["id,x,y", *rows, "21,,1"]))
    with pytest.raises(ValueError, match="the key drop_empty"):
        suite_run(tmp_path, table + learner)
    (tmp_path / "t.csv").write_text("\n".join(["id,x,y", *rows, "21,9,"]))
    with pytest.raises(ValueError, match="the key drop_empty_targets"):
        suite_run(tmp_path, table + learner)
    dropped = suite_run(tmp_path, f"{table}drop_empty_targets = true\n{learner}")
    assert dropped.checks[0].params["rows"] == 10
