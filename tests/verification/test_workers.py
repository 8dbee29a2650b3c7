"""Runs with workers, wherever Python and its libraries are kept."""

import functools
import os
import subprocess
import sys
import sysconfig
import threading
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from verification import check_stability, verify
from verification._harness import driver

PROGRAM = """
import numpy as np
from verification import check_stability

def run(jobs):
    M = lambda S, z: np.abs(np.mean(S) - z)
    return check_stability(M, table=[0, 1], n=9, gamma=0.5, search=1, trials=50, jobs=jobs)

two = run(2)
assert two.timing["jobs"] == 2 and two.samples == run(1).samples
"""


@pytest.mark.parametrize("layout", ["linked", "compiled"])
def test_libraries_in_unusual_places_are_left_for_the_worker_to_import(tmp_path, layout):
    program, path = PROGRAM, [str(Path(__file__).parents[2])]
    if layout == "linked":  # as in Homebrew: Python reports a link, and imports from its target
        (tmp_path / "stdlib").symlink_to(sysconfig.get_path("stdlib"))
        (tmp_path / "site").symlink_to(sysconfig.get_path("purelib"))
        program = (
            "import site, sysconfig\n"
            f"sysconfig.get_path = lambda *_, **__: {str(tmp_path / 'stdlib')!r}\n"
            f"site.getsitepackages = lambda: [{str(tmp_path / 'site')!r}]\n{PROGRAM}"
        )
    else:
        (tmp_path / "numpy").symlink_to(Path(np.__file__).parent)
        path.append(str(tmp_path))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(path)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_worker_is_deaf_to_ctrl_c_from_its_start():
    program = (
        "import signal\nfrom verification._execution.workers import hired\n"
        "with hired(2, None) as workers:\n"
        "    blocked = workers.submit(signal.pthread_sigmask, signal.SIG_BLOCK, [])\n"
        "    assert signal.SIGINT in blocked.result()\n"
        "assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])"
    )
    subprocess.run([sys.executable, "-c", program], cwd=Path(__file__).parents[2], check=True)


def test_by_default_there_is_a_worker_for_each_core(monkeypatch):
    asked = []
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.setattr(driver, "hired", lambda jobs, _: asked.append(jobs) or nullcontext())
    verify(only="stability.mean@erm.logistic.anes96,n=100,*", trials=2000)
    assert asked == [3]


@functools.cache
def half():
    return 0.5


class StaysHere:
    def __reduce__(self):
        return int, ("this fails on the worker",)


@pytest.mark.parametrize(
    "held", [threading.Lock(), StaysHere(), half], ids=["lock", "load", "name"]
)
def test_what_cannot_reach_a_worker_is_drawn_here_with_one_notice(held, caplog):
    def run(jobs):
        options = {"table": [0, 1], "n": [5, 9], "gamma": 0.5, "search": 1, "trials": 200}
        return check_stability(lambda S, z: z if held else 0, jobs=jobs, **options)

    assert run(2).samples == run(1).samples
    assert caplog.text.count("so this process draws its trials") == 1
