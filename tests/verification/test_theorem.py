"""`check_theorem` as a user meets it: verdicts, arguments, failures, files and examples."""

import functools
import math
import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.stats import binom

from verification import Results, RunError, assert_holds, check_theorem, plot_theorem
from verification._cli import main
from verification._report.reproduce import command

ROOT = Path(__file__).parents[2]
GRID = {"n": [50, 500], "hypotheses": 20}


def best_coin(rng, *, n, hypotheses, delta, factor=1):
    """The <b>best</b> of several coins."""
    gap = 0.5 - rng.binomial(n, 0.5, hypotheses).min() / n
    return gap, factor * math.sqrt(math.log(hypotheses / delta) / (2 * n))


def uniform(rng, trials, *, right=0.99, **_):
    return rng.random(trials), right


@pytest.mark.parametrize(("factor", "verdict"), [(1, "holds"), (0.6, "violated")])
def test_the_rate_of_failure_is_that_of_the_exact_law(factor, verdict):
    results = check_theorem(best_coin, grid=GRID | {"factor": factor}, delta=0.05)
    for check in results.checks:
        n = check.params["n"]
        most_errors = math.ceil(n / 2 - factor * math.sqrt(n * math.log(400) / 2)) - 1
        exact = 1 - binom.sf(most_errors, n, 0.5) ** 20
        assert check.interval[0] <= exact <= check.interval[1]
        assert (check.verdict, check.bound, check.alpha, check.trials) == (
            verdict,
            0.05,
            5e-4,
            2000,
        )
        assert (check.refuted_multiple >= 1) == (check.slack < 1) == (verdict == "violated")
    if verdict == "holds":
        assert_holds(results)
    else:
        with pytest.raises(AssertionError, match=r"replay: check_theorem\(best_coin, grid=\{'n'"):
            assert_holds(results)


def test_the_replay_line_gives_the_same_check():
    options = {"expectation": True, "limits": (0, 1), "vectorized": True, "budget": 0.01}
    results = check_theorem(uniform, grid={"right": [0.4, 0.6]}, seed=3, trials=700, **options)
    assert [check.verdict for check in results.checks] == ["violated", "holds"]
    assert eval(command(results, results.checks[1])).checks == results.checks[1:]


@pytest.mark.parametrize(
    "options",
    [{"grid": {"right": 0.97}, "delta": 0.05}, {"grid": {"right": 0.55}, "expectation": True}],
)
def test_too_few_trials_are_inconclusive_and_say_how_many_would_do(options):
    run = functools.partial(check_theorem, uniform, vectorized=True, limits=(0, 1), **options)
    (check,) = run(trials=300).checks
    assert check.verdict == "inconclusive"
    assert f"About {check.trials_needed:,} trials would settle it." in str(run(trials=300))
    assert run(trials=20 * check.trials_needed).checks[0].verdict == "holds"


def test_delta_is_passed_only_to_a_trial_that_asks():
    seen = []

    def asks(rng, *, delta):
        seen.append(delta)
        return rng.random(), 1 - delta / 2

    def does_not(rng, **settings):
        seen.append(settings)
        return rng.random(), 0.99

    for options in ({"delta": [0.5, 0.1]}, {"grid": {"delta": [0.5, 0.1]}}):
        for trial, expected in ((asks, [0.5] * 25 + [0.1] * 25), (does_not, [{}] * 25)):
            seen.clear()
            checks = check_theorem(trial, trials=25, **options).checks
            assert [check.bound for check in checks] == [0.5, 0.1]
            assert seen[-len(expected) :] == expected or "grid" in options  # a probe comes first
            assert seen[0] == expected[0]


def test_a_grid_takes_any_objects_and_names_them_apart():
    given = []

    def trial(rng, trials, *, n, rule):
        given.append((n, rule))
        return rng.random(trials), 2

    rules = [np.mean, lambda x: x, lambda x: x, "a b,c@*", "1", 1, True, None, math.inf, (1, 2)]
    grid = [{"n": 1e4, "rule": rules}, {"n": np.arange(1, 3), "rule": 1}, {"n": 1, "rule": 1}]
    results = check_theorem(trial, grid=grid, vectorized=True, trials=10)
    assert given[-12:] == [(10_000, rule) for rule in rules] + [(1, 1), (2, 1)]
    assert {type(n) for n, _ in given} == {int}
    labels = [check.instance.split(",")[2].removeprefix("rule=") for check in results.checks]
    assert labels[:10] == [
        "mean",
        "lambda",
        "lambda_2",
        "a_b_c",
        "1_2",
        "1",
        "True",
        "None",
        "inf",
        "1_2_2",
    ]
    assert results.to_pandas()["rule"][3] == "a b,c@*"
    assert "grid=grid" in command(results)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trial": 3}, "trial must be a function"),
        ({"grid": {"n": 5}}, r"cannot be called as best_coin\(rng, n=.*'hypotheses'"),
        ({"grid": GRID | {"m": 1}}, "unexpected keyword argument 'm'"),
        ({"trial": uniform}, "set vectorized"),
        ({"vectorized": True}, r"best_coin\(rng, trials, .*too many positional"),
        ({"vectorized": "no"}, "vectorized must be True or False"),
        ({"grid": [5, 50]}, "grid must be a dict"),
        ({"grid": {"n": []}}, "from 1 to 10,000 values"),
        ({"grid": {"n": range(10**12)}}, "from 1 to 10,000 values"),
        ({"grid": {"n": {5, 50}}}, "is a set"),
        ({"grid": {"a b": 1}}, "name of an argument"),
        ({"grid": {"n": range(200), "hypotheses": range(200)}}, "40,000 points"),
        ({"delta": 1}, "delta must be strictly between"),
        ({"grid": GRID | {"delta": 0.1}, "delta": 0.1}, "given twice"),
        ({"grid": GRID | {"delta": 2}}, "delta, at each point of grid, must be"),
        ({"trials": None}, "trials must be a whole number"),
        ({"budget": 0}, "budget must be strictly between"),
        ({"expectation": True}, "needs limits"),
        ({"limits": 1}, "limits must be a pair"),
        ({"limits": (1, 1)}, "low < high"),
        ({"limits": (0, math.inf)}, "each of limits must be a number"),
        (
            {"trial": uniform, "expectation": True, "limits": (0, 1), "delta": 0.1},
            "in expectation has no delta",
        ),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        check_theorem(**{"trial": best_coin, "grid": GRID} | options)


@pytest.mark.parametrize(
    ("late", "message"),
    [
        (lambda: 1 / 0, r"ZeroDivisionError\('division by zero'\) at test_theorem.py, line"),
        (lambda: sys.exit(0), "SystemExit"),
        (lambda: (math.nan, 1), "the left side is nan$"),
        (lambda: (0, math.nan), "the right side is nan$"),
        (lambda: (0, 1.5), r"the right side is 1.5, which is outside the limits \(0.0, 1.0\)"),
        (lambda: (0, math.inf), "the right side is inf, which is outside"),
        (lambda: True, r"it must return \(left, right\), got True"),
        (lambda: (0, 1, 2), "it must return"),
        (lambda: "01", "it must return"),
        (lambda: ("0", 1), "the left side must be real"),
        (lambda: (0, None), "the right side must be real"),
        (lambda: (1j, 1), "the left side must be real"),
        (lambda: (np.ma.masked, 1), "not missing"),
        (lambda: (np.zeros(3), 1), r"shape \(3,\), and must be one number"),
    ],
)
def test_a_failing_trial_gives_one_line_with_its_number_and_settings(late, message):
    draws = []
    check_theorem(lambda rng, n: (draws.append(rng.random()) or 0, 1), grid={"n": 7}, trials=50)

    def mine(rng, *, n):
        return late() if rng.random() == draws[-50:][31] else (Fraction(1, 3), np.array(0.5))

    start = "^your trial, in mine,n=7: trial 31 failed: .*"
    with pytest.raises(RunError, match=start + message) as caught:
        check_theorem(mine, grid={"n": 7}, limits=(0, 1), trials=50)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (lambda t: (np.zeros(t - 1), 1), r"one of trials 0 to 999 .*must have shape \(1000,\)"),
        (lambda t: (0.0, 1), r"the left side has shape \(\)"),
        (lambda t: (np.zeros(t), np.ones((t, 1))), r"the right side has shape \(1000, 1\)"),
        (lambda t: np.zeros((t, 2)), r"an array of shape \(1000, 2\)"),
        (lambda t: (np.where(np.arange(t) == 12, np.nan, 0), 1), "trial 12 failed: the left side"),
    ],
)
def test_a_misshapen_batch_is_named(returned, message):
    with pytest.raises(RunError, match=f"^your trial, in trial,n=7: .*{message}"):
        check_theorem(lambda rng, trials, n: returned(trials), grid={"n": 7}, vectorized=True)


def test_a_partial_goes_by_its_functions_name_but_does_not_replay_as_it():
    results = check_theorem(functools.partial(best_coin, factor=2), grid=GRID, trials=25)
    assert results.checks[0].id == "own.theorem@best_coin,n=50,hypotheses=20,delta=0.05"
    assert command(results).startswith("check_theorem(trial, ")


def test_a_filter_changes_no_check():
    whole = check_theorem(best_coin, grid=GRID, trials=200)
    part = check_theorem(best_coin, grid=GRID, trials=200, only="*,n=500,*")
    assert part.checks == whole.checks[1:]


def test_a_run_that_was_cut_off_resumes(tmp_path):
    def stop(stage, done, total):
        if done == 5:
            raise KeyboardInterrupt

    run = functools.partial(check_theorem, best_coin, grid=GRID, trials=200)
    with pytest.raises(KeyboardInterrupt):
        run(out=tmp_path, progress=stop)
    resumed = run(out=tmp_path)
    assert resumed.timing["resumed_chunks"] == 5
    assert resumed.checks == run().checks


def test_the_report_says_how_hard_it_pressed(tmp_path):
    results = check_theorem(best_coin, grid=GRID, out=tmp_path)
    stored, report = Results.load(tmp_path), (tmp_path / "report.md").read_text("utf-8")
    assert stored == results
    multiples = [check.refuted_multiple for check in results.checks]
    assert stored.to_pandas()["refuted_multiple"].tolist() == multiples
    for multiple in multiples:
        assert f"these trials refute {multiple} × the right side" in str(results)
        assert f"| {multiple} |" in report
    assert "(theorem.png)" in report
    assert r"The \<b\>best\</b\> of several coins." in report
    assert main(["report", str(tmp_path), "--paper"]) == 0
    assert {"theorem.pdf", "how_hard_each_check_pressed.tex"} < {
        file.name for file in tmp_path.glob("paper/*")
    }

    ax = Figure().subplots()
    assert plot_theorem(stored, ax=ax) is ax
    assert ax.lines[-1].get_ydata().tolist() == [1 / check.slack for check in results.checks]
    histogram = stored.figures[0].panels[1]
    tightest = min(results.checks, key=lambda check: check.slack)
    assert sum(histogram.counts["left > right"]) == tightest.exceedance.count
    assert sum(map(sum, histogram.counts.values())) == 2000


def test_a_large_grid_is_summarized_and_every_curve_can_be_drawn():
    grid = {"n": range(1, 10), "m": range(8)}
    results = check_theorem(uniform, grid=grid, vectorized=True, delta=0.2, trials=200)
    assert len(results.lead) == 9
    assert "8 of 72 checks" in results.lead[-1]
    titles = [plot_theorem(results, panel=i, ax=Figure().subplots()).get_title() for i in (0, 11)]
    assert titles == ["uniform, m=0, delta=0.2", "uniform, m=7, delta=0.2"]


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("kernel_ridge", ["holds"] * 6),
        ("noisy_descent", ["holds"] * 3),
        ("pac_bayes", ["holds", "holds", "violated", "violated"]),
    ],
)
def test_an_example_runs_outside_the_checkout(tmp_path, name, verdicts):
    script = Path(shutil.copy(ROOT / "examples" / f"{name}.py", tmp_path))
    assert len(script.read_text("utf-8").splitlines()) < 40
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    printed = subprocess.check_output(
        [sys.executable, script.name], cwd=tmp_path, env=environment, encoding="utf-8"
    )
    lines = [line for line in printed.splitlines() if line.startswith(name)]
    assert [line.split(": ")[1].partition(".")[0] for line in lines] == verdicts
    assert all("these trials refute" in line for line in lines)


def test_asserting_a_claim_that_was_not_pressed_warns():
    results = check_theorem(lambda rng: (-rng.random(), 1.0), grid={}, trials=400)
    with pytest.warns(UserWarning, match="did not press"):
        assert_holds(results)
