"""Status 0 and 1 are verdicts, and nothing else gives them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from verification._cli import main

ROOT = Path(__file__).parents[2]
VERIFY = ["verify", "--only", "stability.tail.mcdiarmid@memorizer,n=100,gamma=0.01,delta=0.05"]
LEARNER = """
import multiprocessing, sys
from sklearn.dummy import DummyClassifier

class Learner(DummyClassifier):
    def fit(self, X, y):
        {in_fit}
        return super().fit(X, y)

{at_import}
"""


def gapcheck(words, folder, **options):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)])}
    command = [sys.executable, "-m", "verification", *words]
    return subprocess.run(command, cwd=folder, env=environment, text=True, **options)


def audit_of(folder, in_fit="pass", at_import=""):
    (folder / "model.py").write_text(LEARNER.format(in_fit=in_fit, at_import=at_import))
    (folder / "data.csv").write_text("x,y\n" + "".join(f"{i / 7},{i % 2}\n" for i in range(40)))
    options = ["--learner", "model:Learner", "--trials", "4", "--jobs", "2"]
    return ["audit", "data.csv", "--target", "y", *options]


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    "code",
    [
        {"at_import": "sys.exit()"},
        {"in_fit": "sys.exit(1)"},
        {"in_fit": "if multiprocessing.parent_process(): sys.exit()"},
    ],
    ids=["at import", "in this process", "on a worker"],
)
def test_a_learner_that_exits_gives_status_3(tmp_path, code):
    done = gapcheck(audit_of(tmp_path, **code), tmp_path, capture_output=True)
    assert done.returncode == 3
    assert "SystemExit" in done.stderr.splitlines()[-1]
    assert "at model.py, line" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("error", [EOFError(), GeneratorExit(), BrokenPipeError(32, "its own")])
def test_any_other_exception_gives_status_3(monkeypatch, capsys, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("verification._verify.verify", fail)
    assert main(["verify"]) == 3
    assert "the run failed" in capsys.readouterr().err


def test_a_closed_pipe_changes_neither_the_report_nor_the_status(tmp_path, closed_pipe):
    closed = {"stdout": closed_pipe, "stderr": closed_pipe}
    assert gapcheck(VERIFY, tmp_path, **closed).returncode == 0
    assert (tmp_path / "reports" / "latest" / "report.md").exists()
    assert gapcheck(["claims", "nothing"], tmp_path, **closed).returncode == 2
    talkative = audit_of(tmp_path, in_fit="print('fitting', flush=True)")
    assert gapcheck(talkative, tmp_path, **closed).returncode == 0


@pytest.mark.parametrize(
    ("library", "status", "line"),
    [
        (
            "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
            "signal.raise_signal(signal.SIGINT)",
            130,
            "gapcheck: interrupted",
        ),
        ("raise ImportError('broken')", 3, "gapcheck: the run failed: ImportError('broken')"),
    ],
    ids=["ctrl-c", "broken install"],
)
def test_trouble_while_the_libraries_load_gets_one_line(tmp_path, library, status, line):
    (tmp_path / "numpy.py").write_text(library)
    done = gapcheck(VERIFY, tmp_path, capture_output=True)
    assert done.returncode == status
    [shown] = done.stderr.splitlines()
    assert shown.startswith(line)
