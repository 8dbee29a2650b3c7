import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bounds
from estimators import Memorizer
from verification import Results
from verification._cli import main
from verification._topics.stability import claims

SAMPLE = Path(__file__).parent / "formats" / "results-1.json"
ON_MEMORIZER = "stability.tail.mcdiarmid@memorizer,n=100,gamma=0.01,delta=0.05"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_bound_marks_the_best_and_the_vacuous(capsys):
    arguments = ["bound", "--n", "1e6", "--gamma", "1e-3", "--delta", "0.01"]
    assert main(arguments) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["chebyshev", "0.0406155", "derived"] in rows
    assert ["influence", "0.00807107", "best,", "derived"] in rows
    assert ["bkz", "8.52636", "vacuous,", "derived"] in rows
    assert ["log_free", "0.421328", "preprint"] in rows
    assert ["published", "0.0424264"] in rows
    assert ["race_symmetric", "0.0074933", "derived,", "needs_symmetry"] in rows
    assert main([*arguments, "--symmetric"]) == 0
    assert "0.0074933    best, derived" in capsys.readouterr().out
    assert main([*arguments, "--json", "--loss-range", "2", "--two-sided"]) == 0
    got = json.loads(capsys.readouterr().out)["upper"]["tail"]["feldman_vondrak"]
    options = {"method": "feldman_vondrak", "loss_range": 2, "two_sided": True}
    assert got["value"] == bounds.tail(n=1e6, gamma=1e-3, delta=0.01, **options)
    assert got["value"] > 1
    assert not got["vacuous"]


def test_the_version_and_the_help(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.startswith("gapcheck 0.")
    assert main([]) == 0
    assert "refute" in capsys.readouterr().out


def test_claims_lists_and_explains(capsys):
    assert main(["claims"]) == 0
    assert "stability.lower.tail.rare_feature" in capsys.readouterr().out
    assert main(["claims", "stability.tail.feldman_vondrak"]) == 0
    shown = capsys.readouterr().out
    assert "equation (6)" in shown
    assert "control.stability.tail.feldman_vondrak: drops" in shown


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("bound --n 10 --gamma -1", "gamma must be at least 0, got -1"),
        ("bound --n 10 --gamma 0 --delta nan", "delta must be finite, got nan"),
        ("bound --n 2.5 --gamma 0", "'2.5' is not a whole number"),
        ("bound --n nan --gamma 0", "'nan' is not a whole number"),
        ("bound --gamma 0", "--n"),
        ("claims stability.means", "the nearest is stability.mean"),
        ("verify --only stability.meen", "the nearest is stability.mean"),
        ("verify --profile fast", "profile must be one of quick, standard, deep"),
        ("verify --trials 0", "trials must be a whole number from 1"),
        ("verify --seed -1", "seed must be a whole number from 0"),
        (f"verify --out {shlex.quote(__file__)}", "cannot write to the folder"),
        ("plan holdout --n 100 --width 2", "width must be between 0 and 0.5"),
        ("plan holdout --n 0 --width 0.1", "n must be at least 1, got 0"),
        ("plan holdout --n 9 --width 0.1 --queries 0", "queries must be at least 1"),
        ("plan learner", "give one target"),
        ("plan learner --gap -1", "gap must be a positive, finite number, got -1"),
        ("plan learner --gap 0.1 --delta 2", "delta must be strictly between 0 and 1, got 2"),
        ("plan learner --excess 0.1 --loss l1", "loss must be one of"),
        ("report missing", "cannot read missing"),
        ("prove", "No such command"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(command, message, capsys):
    assert main(shlex.split(command)) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not list(Path().iterdir())


def test_a_wrong_formula_gives_status_1_and_a_replay_that_works(monkeypatch, capsys):
    (record,) = (record for record in bounds.CATALOG["tail"] if record.name == "mcdiarmid")
    monkeypatch.setitem(vars(record), "function", lambda n, gamma, delta: gamma)
    monkeypatch.setattr(claims, "_value", claims._value.__wrapped__)  # it remembers the true bound
    assert main(["verify", "--only", ON_MEMORIZER]) == 1
    replay = capsys.readouterr().out.partition("replay: gapcheck ")[2].splitlines()[0]
    assert main(shlex.split(replay)) == 1
    assert Results.load("reports/replay").checks == Results.load("reports/latest").checks


def test_strict_fails_an_inconclusive_check():
    only = "stability.tail.mcdiarmid@erm.logistic.anes96,n=1e8*"
    arguments = ["verify", "--only", only, "--trials", "50", "--jobs", "1"]
    assert main(arguments) == 0
    assert "trials would settle it" in Path("reports/latest/report.md").read_text("utf-8")
    assert main([*arguments, "--strict"]) == 1


def test_a_failed_run_gives_status_3_and_keeps_the_earlier_report(monkeypatch, capsys):
    shutil.copy(SAMPLE, "results.json")
    monkeypatch.setattr(Memorizer, "sample_gaps", lambda self, trials, rng: [float("nan")] * trials)
    assert main(["verify", "--only", "sampling.mean", "--jobs", "1", "--out", "."]) == 3
    assert "trial 0 failed: gap is nan" in capsys.readouterr().err.splitlines()[-1]
    assert Path("results.json").read_bytes() == SAMPLE.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_report_needs_only_the_results(quick, quick_folder, encoding):
    saved = quick.model_copy(update={"figures": quick.figures[:1]}).to_json()
    Path("results.json").write_text(saved, encoding, newline="\r\n")
    assert main(["report", "."]) == 0
    assert Path("tail.png").read_bytes() == (quick_folder / "tail.png").read_bytes()
    ours, theirs = (Path(f, "report.md").read_text("utf-8") for f in (".", quick_folder))
    assert ours.partition("## Details")[2] == theirs.partition("## Details")[2]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "is not valid JSON"),
        (lambda text: "[]", "is not a gapcheck result"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2"),
        (lambda text: text.replace('"holds"', '"fine"'), "checks.0.verdict"),
        (lambda text: text.replace('"name":"tail"', '"name":"../tail"'), "figures.0.name"),
    ],
)
def test_damaged_results_get_a_clear_error(damage, message, capsys):
    Path("results.json").write_text(damage(SAMPLE.read_text("utf-8")), "utf-8")
    assert main(["report", "."]) == 2
    assert message in capsys.readouterr().err


def test_progress_is_plain_lines_in_a_log():
    command = [sys.executable, "-m", "verification", "verify", "--only", ON_MEMORIZER]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    notice, *steps = done.stderr.splitlines()
    assert notice.startswith("1 check on 0 trials: roughly ")
    assert steps == ["exact checks: 0 of 1", "exact checks: 1 of 1"]
    assert "1 holds" in done.stdout


def test_progress_is_a_bar_on_a_terminal(monkeypatch):
    pty = pytest.importorskip("pty")
    reader, writer = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")
    code = "from verification._cli.progress import *\nwith show_progress() as p: p('fitting', 1, 2)"
    subprocess.run([sys.executable, "-c", code], stderr=writer, check=True)
    shown = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(writer)
    assert "fitting" in shown
    assert "50%" in shown
