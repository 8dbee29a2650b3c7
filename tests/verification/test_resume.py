"""Runs that are cut off, as real processes and by real signals."""

import functools
import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.verification import slow
from verification import Results, audit, check_stability, write_report
from verification._execution.identity import identity

CHUNK_BYTES = 25 * 8 + 8


@pytest.fixture(scope="module")
def unbroken():
    return slow.run()


def start(out, *options, scale="1", slowly=True, **popen):
    environment = os.environ | {"SCALE": scale, "PYTHONPATH": str(Path(__file__).parents[2])}
    if slowly:
        environment["SLOW"] = "1"
    command = [sys.executable, slow.__file__, out, *options]
    return subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True, **popen
    )


def saved(out):
    return sum(file.stat().st_size for file in Path(out).rglob("*.chunks")) // CHUNK_BYTES


def wait_for_chunks(process, out, count=5):
    while saved(out) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)


def finish(out, *options, **more):
    process = start(out, *options, slowly=False, **more)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return Results.load(out)


def test_a_run_resumes_after_ctrl_c_and_a_kill_to_the_checks_of_an_unbroken_one(tmp_path, unbroken):
    earlier = write_report(unbroken.model_copy(update={"seed": 9}), tmp_path).read_bytes()
    process = start(tmp_path, "jobs=2")
    wait_for_chunks(process, tmp_path, 1)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]

    process = start(tmp_path, "jobs=2")
    wait_for_chunks(process, tmp_path, saved(tmp_path) + 1)
    process.kill()
    assert "Resuming" in process.communicate(timeout=120)[1]  # it ends when the workers have too
    assert (tmp_path / "report.md").read_bytes() == earlier

    kept, resumed = saved(tmp_path), finish(tmp_path, "jobs=1")
    assert resumed.timing["resumed_chunks"] == kept
    assert (resumed.checks, resumed.samples) == (unbroken.checks, unbroken.samples)
    assert saved(tmp_path) == 0


def test_a_full_disk_fails_the_run_and_loses_nothing(tmp_path, unbroken):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16 * CHUNK_BYTES + 100,) * 2)

    process = start(tmp_path, slowly=False, preexec_fn=limit_files)
    assert "the same command resumes" in process.communicate()[1]
    assert not (tmp_path / "results.json").exists()
    [file] = tmp_path.rglob("*.chunks")
    damaged = bytearray(file.read_bytes())
    damaged[12 * CHUNK_BYTES + 3] ^= 1
    file.write_bytes(damaged)
    resumed = finish(tmp_path)
    assert (resumed.timing["resumed_chunks"], resumed.checks) == (12, unbroken.checks)


def test_a_second_run_on_one_folder_is_refused_and_other_work_is_not_mixed_in(tmp_path, unbroken):
    process = start(tmp_path, scale="0.5")
    wait_for_chunks(process, tmp_path)
    process.send_signal(signal.SIGSTOP)
    for attempt in (lambda: slow.run(tmp_path), lambda: write_report(unbroken, tmp_path)):
        with pytest.raises(ValueError, match="another run is using"):
            attempt()
    process.kill()
    process.communicate()
    kept, other = saved(tmp_path), slow.run(tmp_path)
    assert "resumed_chunks" not in other.timing
    assert (other.checks, saved(tmp_path)) == (unbroken.checks, kept)


@pytest.mark.parametrize(
    ("change", "resumes"),
    [
        ({}, True),
        ({"seed": 1}, False),
        ({"table": [0.0, 0.5]}, False),
        ({"M": lambda S, z: (S.mean() - z) ** 4}, False),
        ({"version": "0"}, False),
    ],
)
def test_only_the_same_work_is_resumed(tmp_path, monkeypatch, change, resumes):
    from verification._execution import identity as module
    from verification._harness import driver

    usual = {"M": lambda S, z: (S.mean() - z) ** 2, "table": [0.0, 1.0], "n": 9, "gamma": 0.5}
    usual |= {"trials": 50, "search": 1, "out": tmp_path}
    with monkeypatch.context() as patch:
        patch.setattr(driver, "Results", None)  # it fails once everything is drawn
        with pytest.raises(TypeError):
            check_stability(**usual)
    if "version" in change:
        monkeypatch.setattr(module, "code_digest", lambda: "another")
    options = usual | {name: value for name, value in change.items() if name != "version"}
    assert ("resumed_chunks" in check_stability(**options).timing) == resumes


def test_an_audit_resumes_only_with_its_own_learner_and_data(tmp_path, monkeypatch):
    from sklearn.tree import DecisionTreeClassifier

    from verification._harness import driver

    def run(depth=1, first=0.0):
        X, y = [[first], *([i] for i in range(1, 30))], [0, 1] * 15
        learner = DecisionTreeClassifier(max_depth=depth)
        return audit(X, y, learner, trials=4, jobs=1, out=tmp_path).results.timing

    with monkeypatch.context() as patch:
        patch.setattr(driver, "Results", None)
        with pytest.raises(TypeError):
            run()
    resumed = ["resumed_chunks" in timing for timing in (run(depth=2), run(first=0.5), run())]
    assert resumed == [False, False, True]


def test_the_identity_follows_closures_helpers_and_classes():
    def made(offset, body="x + 1"):
        scope = {"__name__": "__main__"}
        exec(f"def helper(x): return {body}\nclass A:\n def f(self): return helper(1)", scope)
        return lambda: (scope["A"], offset, {"a", "b"})

    assert identity(made(1)()) == identity(made(1)())
    assert len({identity(made(*given)()) for given in ((1,), (2,), (1, "x + 2"))}) == 3
    assert identity((lambda a: lambda: a)(1)) != identity((lambda a: lambda: a)(2))
    unreadable = (x for x in ())
    assert identity(unreadable) != identity(unreadable)


def test_a_change_that_no_digest_sees_is_caught_by_drawing_again(tmp_path, monkeypatch):
    from verification._harness import driver

    def run(scale):
        (file := tmp_path / "scale").write_text(scale)
        options = {"n": 9, "gamma": 0.5, "trials": 50, "search": 1, "out": tmp_path}
        return check_stability(lambda S, z: float(file.read_text()) * z, table=[0, 1], **options)

    with monkeypatch.context() as patch:
        patch.setattr(driver, "Results", None)
        with pytest.raises(TypeError):
            run("1")
    assert run("0.1").samples[0].columns["gap"].high <= 0.1


def test_workers_and_the_identity_see_a_module_as_it_is_in_memory(monkeypatch):
    def reader():
        return slow.SCALE

    before = identity(reader)
    monkeypatch.setattr(slow, "SCALE", 0.5)
    assert identity(reader) != before
    assert slow.run(trials=50, jobs=2).samples == slow.run(trials=50, jobs=1).samples


SCRIPT = """
import functools, sys
from verification import check_stability
from verification._harness import driver

{decorator}
def weight(rare):
    {body}

def M(S, z):
    return weight(bool(S.sum() > 8)) * z

if sys.argv[1] == "cut":
    driver.Results = None  # it fails once everything is drawn
results = check_stability(M, table=[0, 1], n=10, gamma=0.5, search=1, trials=500, out="out")
print(results.timing.get("resumed_chunks", 0), results.samples[0].columns["gap"].low)
"""


@pytest.mark.parametrize(
    ("decorator", "body"),
    [
        ("@functools.cache", "return {rare} if rare else 0.01"),
        ("", "import helper; return helper.RARE if rare else 0.01"),
    ],
    ids=["cached", "imported when called"],
)
def test_an_edit_that_the_first_chunk_does_not_show_is_not_resumed(tmp_path, decorator, body):
    def run(how, rare):
        script = SCRIPT.format(decorator=decorator, body=body.format(rare=rare))
        (tmp_path / "script.py").write_text(script)
        (tmp_path / "helper.py").write_text(f"RARE = {rare}")
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "script.py", how]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        return tuple(map(float, done.stdout.split()))

    assert run("cut", 1) == ()
    resumed, lowest = run("whole", 0.01)
    assert resumed == 0
    assert lowest >= -0.005
    if not decorator:
        assert run("whole", 1) == (20, -0.5)


def test_code_that_pickles_only_by_name_never_matches(caplog):
    assert identity(cached) != identity(cached)
    assert "will start afresh" in caplog.text


@functools.cache
def cached():
    return 1


def test_the_identity_follows_a_module_that_is_held_as_a_value(monkeypatch):
    before = identity({"settings": slow})
    assert identity({"settings": slow}) == before
    monkeypatch.setattr(slow, "SCALE", 0.5)
    assert identity({"settings": slow}) != before
