"""The figure of a run over several n, the choice of bounds in a plot, and the table of checks."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import bounds
import verification
from estimators import RegularizedERM, easy_population
from verification import Claim, Results, check_stability, plot_sweep, verify
from verification._report.methods import PUBLISHED_LABEL

ROOT = Path(__file__).parents[2]
FORMATS = Path(__file__).parent / "formats"
SIZES = [100, 1000]
ERM = RegularizedERM(loss="squared", lam=1, radius=1)


@pytest.fixture(scope="module")
def swept():
    return verify(learners=[(ERM, easy_population(), SIZES)], jobs=1)


@pytest.fixture(scope="module")
def reference():
    return Results.load(ROOT / "reports" / "reference")


def legend(plot, *results, **options):
    ax = plot(*results, ax=Figure().subplots(), **options)
    return [text.get_text() for text in ax.get_legend().get_texts()]


def squared_error(S, z):
    return (S.mean() - z) ** 2


def stability(**options):
    given = {"n": [20, 80], "gamma": lambda n: 2 / n, "trials": 50, "search": 50} | options
    if "sampler" not in given:
        given["table"] = [0.0, 1.0]
    return check_stability(squared_error, vectorized=True, **given)


def test_every_tail_check_is_in_the_figure_with_its_own_numbers(swept):
    (panel,) = swept.figures[0].panels
    curves = {series.method or series.label: series for series in panel.series}
    assert len(curves) == len(bounds.CATALOG["tail"]) + 3  # "published", and two measurements
    for record in bounds.CATALOG["tail"]:
        checks = [c for c in swept.checks if c.claim == f"stability.tail.{record.name}"]
        width = checks[0].params["loss_range"]
        assert width != 1
        measured = curves[f"measured quantile of {'|Δ|' if record.absolute else 'Δ'}"]
        assert curves[record.name].label.startswith(record.marked_label)
        assert curves[record.name].points == [(c.params["n"], c.bound / width) for c in checks]
        assert measured.points == [(c.params["n"], c.estimate / width) for c in checks]
        assert measured.intervals == [tuple(end / width for end in c.interval) for c in checks]


def test_a_quantile_beyond_the_trials_has_no_marker():
    panels = stability(only="stability.tail.mcdiarmid", delta=[0.1, 1e-6]).figures[0].panels
    assert [[series.role for series in panel.series] for panel in panels] == [
        ["upper", "measured"],
        ["upper"],
    ]


def test_too_few_trials_give_no_quantile_to_a_profiles_figure_or_table():
    only = ["stability.tail.race@erm.logistic.anes96,n=100,*", "learner.erm.excess_risk"]
    results = verify(only=only, trials=19, jobs=1)
    assert "gap_against_n" not in [figure.name for figure in results.figures]
    (table,) = (table for table in results.tables if table.title == "Excess risk")
    assert [row[-1] for row in table.rows] == ["too few trials"]


def test_the_bars_are_the_intervals(swept):
    ax = plot_sweep(swept, ax=Figure().subplots())
    measured = [series for series in swept.figures[0].panels[0].series if series.intervals]
    for series, bars in zip(measured, ax.collections, strict=True):
        assert [tuple(bar[:, 1]) for bar in bars.get_segments()] == series.intervals


def test_a_quantile_of_zero_is_drawn_on_the_edge():
    results = check_stability(
        lambda S, z: 0, table=[0, 1], n=[5, 10], gamma=0, trials=300, search=1
    )
    ax = plot_sweep(results, ax=Figure().subplots())
    assert ax.collections[1].get_offsets().tolist() == [[n, ax.get_ylim()[0]] for n in (5, 10)]


def test_settings_that_follow_n_make_one_panel():
    learners = [(RegularizedERM(lam=n**-0.5, radius=1), easy_population(), n) for n in SIZES]
    (panel,) = verify(learners=learners, jobs=1).figures[0].panels
    assert "radius = 1, lam varies with n" in " ".join(panel.title.split())


def test_your_own_claim_is_drawn():
    claim = Claim(id="mine", statement="q ≤ 9/√n", statistic="tail", bound=lambda n: 9 / n**0.5)
    learners = [(ERM, easy_population(), SIZES)]
    results = verify(claims=[claim], learners=learners, only="*@erm.squared.table*", jobs=1)
    assert legend(plot_sweep, results, methods="mine")[:2] == ["mine", "measured quantile of Δ"]


def test_a_suite_has_a_panel_for_each_formula_and_witness(tmp_path):
    panels = verify(suite=FORMATS / "suite-1-formulas.toml", jobs=1).figures[0].panels
    assert [" ".join(panel.title.splitlines()[:-1]) for panel in panels] == [
        "erm.logistic.easy, lam = 2*n**-0.5, radius = log(n) / log(100)",
        "erm.logistic.easy, lam = 1, radius = log(n) / log(100)",
        "gd.logistic.easy, radius = 1, step = 1 / sqrt(n), steps = ceil(n^0.25)",
    ]
    (suite := tmp_path / "suite.toml").write_text("[witnesses]\nexponent = 0.5\n")
    results = verify(suite=suite, only="stability.tail.mcdiarmid@memorizer,*", jobs=1)
    assert [p.title for p in results.figures[0].panels] == [
        "memorizer, γ ≈ n**-0.5\nδ = 0.05, computed, not sampled"
    ]


@pytest.mark.parametrize("source", [{}, {"sampler": lambda rng, size: rng.random(size)}])
def test_check_stability_writes_the_figure_and_a_later_run_removes_it(tmp_path, source):
    results = stability(out=tmp_path, delta=[0.1, 0.5], **source)
    assert len(results.figures[0].panels) == 2
    assert Results.load(tmp_path).figures == results.figures
    assert "](sweep.png)" in (tmp_path / "report.md").read_text("utf-8")
    assert (tmp_path / "sweep.png").exists()
    stability(out=tmp_path, n=20, **source)
    assert not (tmp_path / "sweep.png").exists()


def test_a_users_figure_stops_a_sweep_before_its_trials(tmp_path, monkeypatch):
    (tmp_path / "sweep.png").write_bytes(b"mine")
    stability(out=tmp_path, n=20)
    monkeypatch.setattr("verification._running.run", pytest.fail)
    with pytest.raises(ValueError, match=r"holds sweep\.png"):
        stability(out=tmp_path)
    with pytest.raises(ValueError, match=r"holds sweep\.png"):
        verify(suite=FORMATS / "suite-1-formulas.toml", out=tmp_path)


def test_only_the_runs_own_decided_checks_are_drawn():
    assert not stability(only="stability.mean").figures
    assert not stability(only="*n=20*").figures
    assert not stability(gamma=1e-6).figures  # refuted, so the checks are inapplicable
    (panel,) = stability(only="stability.tail.chebyshev").figures[0].panels
    assert [series.label for series in panel.series] == [
        "Chebyshev (derived), on |Δ|",
        "measured quantile of |Δ|",
    ]


def test_the_panels_beyond_the_report_can_be_plotted():
    results = stability(only="stability.tail.mcdiarmid", delta=[k / 20 for k in range(1, 15)])
    assert "the first 12 of 14 panels" in results.figures[0].caption
    assert "δ = 0.7," in plot_sweep(results, panel=13, ax=Figure().subplots()).get_title()


@pytest.mark.parametrize(
    ("plot", "methods", "expected"),
    [
        ("tail", "published", ["Bousquet–Elisseeff (3)", "Feldman–Vondrák (6)", PUBLISHED_LABEL]),
        ("gap_against_n", ["race", "mcdiarmid"], ["McDiarmid (derived)", "race (derived)"]),
        ("second_moment_against_n", ("feldman_vondrak",), ["Feldman–Vondrák (5)"]),
        ("barrier", "splitting", ["proved: sample splitting"]),
    ],
)
def test_methods_choose_the_upper_bounds_and_keep_the_rest(reference, plot, methods, expected):
    stored = next(figure for figure in reference.figures if figure.name == plot).panels[0]
    rest = [series.label for series in stored.series if series.role != "upper"]
    shown = legend(getattr(verification, f"plot_{plot}"), reference, methods=methods)
    assert [label for label in shown if label != "vacuous"] == expected + rest


def test_methods_work_on_results_of_the_first_release():
    old = Results.load(FORMATS / "results-1.json")
    assert legend(verification.plot_tail, old, methods="bkz")[0] == "BKZ"
    with pytest.raises(ValueError, match="does not hold race; it holds bousquet_elisseeff"):
        legend(verification.plot_tail, old, methods="race")


def test_the_map_compares_the_chosen_bounds():
    def cells(**options):
        ax = verification.plot_best_bound(ax=Figure().subplots(), **options)
        return ax.collections[0].get_array()

    assert np.array_equal(cells(methods=bounds.BEST_TAIL_METHODS), cells())
    assert legend(verification.plot_best_bound, methods="bkz") == ["all vacuous", "BKZ (derived)"]
    with pytest.raises(ValueError, match="not both"):
        cells(methods="bkz", paper_only=True)


@pytest.mark.parametrize(
    ("methods", "message"),
    [("mcdiarmd", "nearest is mcdiarmid"), ([], "is empty"), (3, "a name or a list of names")],
)
def test_bad_methods_are_refused(swept, methods, message):
    with pytest.raises(ValueError, match=message):
        legend(plot_sweep, swept, methods=methods)


def test_the_table_has_every_check_and_tells_trivial_from_holds(reference):
    table, checks = reference.to_pandas(), reference.checks
    assert table.columns.is_unique
    assert list(table.id) == [check.id for check in checks]
    counts = Counter((check.verdict, check.trivial) for check in checks)
    assert (table.outcome == "holds").sum() == counts["holds", False] > 0
    assert (table.outcome == "trivial").sum() == counts["holds", True] > 0
    assert (table.outcome == "vacuous").sum() == (table.verdict == "vacuous").sum()
    assert list(table.alpha) == [check.alpha for check in checks]
    assert list(table.param_alpha.dropna()) == [
        check.params["alpha"] for check in checks if "alpha" in check.params
    ]
    ends = table[["low", "high"]].dropna().itertuples(index=False, name=None)
    assert list(ends) == [check.interval for check in checks if check.interval]


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("results-*.json")), ids=lambda p: p.name)
def test_the_table_marks_unrefereed_bounds_in_every_format(sample):
    table = Results.load(sample).to_pandas()
    for record in bounds.CATALOG["tail"]:
        caveats = set(table.caveat[table.claim == f"stability.tail.{record.name}"])
        assert caveats <= {"" if record.status == "published" else record.status}


def test_a_run_without_checks_has_the_usual_columns(swept):
    empty = swept.model_copy(update={"checks": []}).to_pandas()
    assert empty.empty
    assert empty.dtypes.equals(swept.to_pandas().dtypes[: empty.shape[1]])
