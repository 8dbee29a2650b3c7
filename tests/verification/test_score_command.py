"""`gapcheck score` and its report, and the sizes of `gapcheck plan holdout`."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from matplotlib.figure import Figure

from bounds import ledger_limits
from verification import score
from verification._cli import main
from verification._score import plot

ROWS = np.arange(400)
TRUTH = ROWS % 2
WRONG = {"first": ROWS < 40, "second": (ROWS >= 20) & (ROWS < 80), "third": ROWS < 43}
FRAME = pd.DataFrame({"truth": TRUTH} | {name: TRUTH ^ wrong for name, wrong in WRONG.items()})
DRAW = plot.png


@pytest.fixture(autouse=True)
def beside_the_predictions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plot, "png", lambda found: b"a plot")  # drawing takes most of the time
    FRAME.to_csv("p.csv", index=False)


@pytest.fixture
def run(capsys):
    def command(words, status=0):
        assert main(shlex.split(words)) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return command


def test_the_printed_table_and_sentence(run):
    shown = run("score p.csv --truth truth")
    assert re.search(r"first +0.9000 +0.8585 to 0.9329 +could be", shown)
    assert re.search(r"second +0.8500 +0.8023 to 0.8902 +0.0500 +0.00675 +no", shown)
    assert "the truly best model is one of these: first, third." in shown
    assert "On 400 test rows, first had the highest accuracy, 0.9000; with 95% confidence" in shown
    assert "is not covered. To reuse a test set, guard it with gapcheck holdout" in shown


def test_json_is_all_that_is_printed_and_the_report_reproduces_it(run):
    FRAME.assign(site=ROWS // 4).to_csv("p.csv", sep=";")
    printed = json.loads(run("score p.csv --truth truth --group site --delta 0.1 --json"))
    assert printed == score(FRAME, "truth", 0.1, ROWS // 4).to_dict()
    report = Path("reports/latest/score.md").read_text("utf-8")
    assert "400 test rows in 100 groups" in report
    (command,) = re.findall("^gapcheck (score .*)", report, re.M)
    assert json.loads(run(f"{command} --json")) == printed


def test_two_counts_write_a_report_only_if_asked(run):
    assert "between 0.3724 and 0.4342" in run("score --correct 403 --of 1e3")
    assert not Path("reports").exists()
    run("score --correct 4285 --of 5000 --models 200 --out o")
    assert "among 200 models" in Path("o/score.md").read_text("utf-8")


def test_words_claim_no_more_than_was_shown():
    assert (
        "0.9999999; with 99.9999999999999999999% "
        in score(correct=9_999_999, of=10**7, delta=1e-21).sentence
    )
    assert "joint highest" in score({"a": [1, 0], "b": [0, 1]}).sentence
    two = FRAME[["truth", "first", "second"]]
    assert "no other model is better than first" in str(score(two, "truth"))
    some = str(score(two, "truth", models=3))
    assert "first, and the 1 not scored here" in some
    assert "highest" not in some


def test_a_lead_whose_limits_include_0_is_explained_if_the_model_is_ruled_out():
    def printed(only_first, only_second):
        counts = [200, only_first, only_second]
        return str(score({"a": np.repeat([1, 1, 0], counts), "b": np.repeat([1, 0, 1], counts)}))

    narrow = printed(19, 9)
    assert "no other model is better than a" in narrow
    assert "true lead is between -" in narrow
    assert "more cautious than the sign test" in narrow
    assert "more cautious" not in printed(15, 13) + printed(40, 2)


def test_a_users_file_is_never_overwritten_and_our_own_is(run):
    Path("o").mkdir()
    Path("o/report.md").write_text("mine")
    for _ in range(2):
        run("score p.csv --truth truth --out o")
    Path("o/score.md").write_text("mine")
    assert "will not overwrite" in run("score p.csv --truth truth --out o", 2)
    assert Path("o/score.md").read_text() == Path("o/report.md").read_text() == "mine"


def test_names_stay_text(monkeypatch):
    monkeypatch.setattr(plot, "png", DRAW)
    names = ["a|b <img src=x>", "$\\frac$ [x](y) 猫\x1b[2J"]
    truth = np.array(["<b>", "*|*"])[TRUTH]
    found = score(dict(zip(names, [truth, truth[::-1]], strict=True)), truth)
    page = MarkdownIt().enable("table").render(found.write_report("o").read_text("utf-8"))
    assert "<td>a|b &lt;img src=x&gt;</td>" in page
    assert (page.count("<img"), page.count("<a "), page.count("<b>")) == (1, 0, 0)
    assert "\x1b" not in str(found)
    assert Path("o/score.png").read_bytes().startswith(b"\x89PNG")


def test_the_plot_shows_the_limits_on_the_callers_axes():
    found, ax = score(FRAME, "truth"), Figure().subplots()
    assert found.plot(ax=ax) is ax
    assert [label.get_text() for label in ax.get_yticklabels()] == ["first", "third", "second"]
    ends = [bar[:, 0] for lines in ax.collections for bar in lines.get_segments()]
    np.testing.assert_allclose(ends, found.to_pandas()[["low", "high"]])
    assert "the top 2" in found.plot(top=2, ax=Figure().subplots()).get_title()


def test_a_decimal_comma(run):
    FRAME.astype({"first": float}).to_csv("p.csv", sep=";", decimal=",", index=False)
    assert "pass --decimal ," in run("score p.csv --truth truth", 2)
    assert json.loads(run("score p.csv --truth truth --decimal , --json"))["accuracy"] == 0.9


def test_empty_rows_count_as_wrong_and_unseen_ones_are_pointed_out():
    frame = pd.DataFrame({"m": [1] * 80 + [None] * 20})
    frame.to_csv("p.csv", index=False)
    found = score("p.csv")
    assert (found.accuracy, found.rows) == (0.8, 100)
    assert found.cautions[0] == "'m' is empty in 20 rows, counted as wrong."
    assert "padding" in found.cautions[1]
    frame[::-1].to_excel("p.xlsx", index=False)
    assert score("p.xlsx").accuracy == 0.8
    frame.to_excel("p.xlsx", index=False)
    assert "check that the test set has 80 rows" in score("p.xlsx").cautions[0]
    Path("p.csv").write_text("m\n" + "1\n" * 80 + "\n" * 20)
    assert "20 blank lines, not counted" in score("p.csv").cautions[0]


def test_padding_below_a_truth_is_refused_or_dropped(run):
    Path("p.csv").write_text(FRAME.to_csv(index=False) + ",,,\n" * 5)
    assert "missing in 5 rows, first in line 402" in run("score p.csv --truth truth", 2)
    assert score("p.csv", "truth", drop_empty=True).accuracy == 0.9


def test_columns_that_pandas_numbered(run):
    pd.DataFrame(FRAME[["truth", "first"]].to_numpy()).to_csv("p.csv", index=False)
    found = json.loads(run("score p.csv --truth 0 --skip-rows 0 --json"))
    assert (found["rows"], found["accuracy"]) == (400, 0.9)


def test_the_plan_sizes_a_ledger(run):
    shown = run("plan holdout --width .05 --queries 200 --records 5")
    rows = int(re.findall(r"([\d,]+)  ledger", shown)[0].replace(",", ""))
    low, high = ledger_limits(n=[rows, rows - 100], level=50, submission=200, records=4)
    assert np.maximum(high - 0.5, 0.5 - low)[0] <= 0.05 < high[1] - 0.5
    assert "over 1e7  ledger" in run("plan holdout --width .005 --queries 200 --records 5")


def test_a_repeated_header_is_no_row(run):
    Path("p.csv").write_text(2 * FRAME.to_csv(index=False))
    assert "line 402 repeats the header" in run("score p.csv --truth truth", 2)
    renamed = FRAME.rename(columns={"third": "Third"})
    Path("p.csv").write_text(FRAME.to_csv(index=False) + renamed.to_csv(index=False))
    assert "line 402 repeats the header" in run("score p.csv --truth truth", 2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("score", "give a FILE, or two counts"),
        ("score p.csv", "'truth' may hold the true labels, which --truth must then name"),
        ("score p.csv --correct 1 --of 2", "not both"),
        ("score --correct 1 --of 2 --group site", "--group needs a FILE"),
        ("score absent.csv", "absent.csv: cannot be read"),
        ("plan holdout --n 100", "give --width"),
        ("plan holdout --width 0.1 --accuracy 95", "accuracy must be from 0 to 1"),
        ("plan holdout --width 0.1 --records 3", "--records needs"),
        ("plan holdout --lead 0.1", "needs both --lead and --disagreement"),
        ("plan holdout --lead 0.1 --disagreement 0.2 --width 0.1", "cannot go with --width"),
        ("plan holdout --lead 0.1 --disagreement 0.2 --queries 1", "at least 2"),
    ],
)
def test_bad_commands(run, words, message):
    assert message in run(words, 2)


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        ("--width 0.01", ["9,701  by exact", "18,445  for any score"]),
        ("--width 0.01 --accuracy 0.95", ["2,181  by exact", "9,701  by exact"]),
        ("--width 0.01 --queries 200", ["44,936  for any score", "8,987,200  splitting"]),
        ("--n 2181 --width 0.01 --accuracy 0.95", ["reach ±0.01. The target needs n = 2,181"]),
        ("--lead 0.01 --disagreement 0.1 --n 6367", ["Rows needed: 6,368", "too few"]),
        # With no losses, six wins pass at the level 0.025 and five do not.
        ("--lead 1 --disagreement 1 --power 0.9 --models 3", ["Rows needed: 6\n", "level 0.025"]),
    ],
)
def test_the_plan_solves_for_the_rows(run, words, parts):
    shown = run(f"plan holdout {words}")
    assert [part for part in parts if part not in shown] == []
