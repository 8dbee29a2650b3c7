"""A real Dask scheduler and two worker processes, all on loopback."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from tests.verification import slow
from verification import Results, RunError, audit, check_stability, check_theorem, verify
from verification._cli import main

ONLY = "stability.tail.*@erm.logistic.anes96,n=100,*"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Yield the scheduler's address, and the file in which `slow.loss` notes who called it."""
    folder = tmp_path_factory.mktemp("cluster")
    file, calls = folder / "scheduler.json", folder / "calls"
    common = ["--host", "127.0.0.1", "--scheduler-file", file, "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    with contextlib.ExitStack() as stack:
        for words in (["scheduler", "--port", "0"], worker, worker):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *common],
                cwd=folder,
                env=os.environ | {"CALLS": str(calls), "SLOW": "1"},
                stderr=subprocess.DEVNULL,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
        from distributed import Client

        with Client(scheduler_file=file, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(file.read_text())["address"], calls


def test_the_command_gives_the_checks_of_a_local_run(cluster, tmp_path):
    assert main(["verify", "--only", ONLY, "--scheduler", cluster[0], "--out", str(tmp_path)]) == 0
    assert Results.load(tmp_path).checks == verify(only=ONLY, jobs=1).checks


def test_an_audit_of_a_learner_that_uses_chance_equals_a_local_one(cluster):
    from sklearn.ensemble import ExtraTreesClassifier

    given = (np.random.default_rng(0).random((40, 2)), [0, 1] * 20, ExtraTreesClassifier(2))
    remote = audit(*given, trials=4, scheduler=cluster[0])
    assert remote.unseen == audit(*given, trials=4, jobs=1).unseen


def test_a_theorem_gives_the_checks_of_a_local_run(cluster):
    def trial(rng, *, n):
        return rng.random(n).mean(), 0.8

    remote = check_theorem(trial, grid={"n": [2, 20]}, trials=100, scheduler=cluster[0])
    assert remote.checks == check_theorem(trial, grid={"n": [2, 20]}, trials=100).checks


def test_a_trial_that_fails_on_a_worker_is_named(cluster):
    options = {"table": [0.0], "n": 2, "gamma": 0.5, "only": "*.mean", "search": 1}
    here = os.getpid()
    with pytest.raises(RunError, match="trial 0 failed: ZeroDivisionError"):
        check_stability(lambda S, z: 1 / (os.getpid() == here), scheduler=cluster[0], **options)


def test_a_users_function_survives_the_death_of_a_worker(cluster):
    address, calls = cluster

    def kill_one():
        while not (calls.exists() and len(callers := calls.read_text().split()) > 150):
            time.sleep(0.01)
        os.kill(int(callers[-1]), signal.SIGKILL)

    killer = threading.Thread(target=kill_one, daemon=True)
    killer.start()
    remote = slow.run(scheduler=address)
    assert not killer.is_alive()
    assert len(set(calls.read_text().split())) == 2
    assert remote.checks == slow.run().checks


def test_an_unreachable_scheduler_fails_the_run(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("verification._execution.workers._PATIENCE", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert main(["verify", "--only", ONLY, "--scheduler", address, "--out", str(tmp_path)]) == 3
    assert f"cannot reach the Dask scheduler at {address}" in capsys.readouterr().err
