"""How a whole command scales with its trials, and with a second core."""

import re
import subprocess
import sys
import time

# Linux's own record of the peak. The one in getrusage would start from this process's.
PROGRAM = """
from verification._cli import main
assert main() == 0
print(open("/proc/self/status").read())
"""
SUITE = """
claims = "stability.*"
controls = false
[[learners]]
kind = "erm"
loss = "{loss}"
tables = "{table}"
n = {n}
lam = 0.5
radius = 1
"""


def command(folder, trials, jobs, **settings):
    """Return the seconds and the peak resident megabytes of one run."""
    (suite := folder / "suite.toml").write_text(SUITE.format(**settings))
    words = ["verify", suite, "--only", "*@erm.*", "--trials", str(trials), "--jobs", str(jobs)]
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *words, "--out", folder],
        capture_output=True,
        text=True,
        check=True,
    )
    return time.perf_counter() - started, int(re.search(r"VmHWM:\s*(\d+)", done.stdout)[1]) / 1024


def compare(benchmark, folder, baseline, other, **settings):
    command(folder, 100, 1, **settings)  # so that the kernels are compiled
    first = command(folder, *baseline, **settings)
    return first, benchmark.pedantic(command, (folder, *other), settings)


def test_ten_times_the_trials(benchmark, tmp_path, capsys):
    cheap = {"loss": "squared", "table": "easy", "n": 100}
    short, long = compare(benchmark, tmp_path, (10**6, 1), (10**7, 1), **cheap)
    with capsys.disabled():
        print(
            f"\n1e7 trials against 1e6: {long[0]:.1f} s / {short[0]:.1f} s = "
            f"{long[0] / short[0]:.2f}, {long[1]:.0f} MB / {short[1]:.0f} MB = "
            f"{long[1] / short[1]:.2f}"
        )


def test_two_cores(benchmark, tmp_path, capsys):
    real = {"loss": "logistic", "table": "anes96", "n": 10_000}
    one, two = compare(benchmark, tmp_path, (4 * 10**6, 1), (4 * 10**6, 2), **real)
    with capsys.disabled():
        print(f"\none core against two: {one[0]:.1f} s / {two[0]:.1f} s = {one[0] / two[0]:.2f}")
