"""How long a command takes to start, and the best tail bound on many points."""

import statistics
import subprocess
import sys
import time

import numpy as np

import bounds

COMMANDS = {
    "baseline": ["-c", "import numpy, scipy.optimize"],
    "gapcheck bound": ["-m", "verification", "bound", "--n", "1e6", "--gamma", "1e-3"],
    "gapcheck --help": ["-m", "verification", "--help"],
}


def seconds(words):
    started = time.perf_counter()
    subprocess.run([sys.executable, *words], capture_output=True, check=True)
    return time.perf_counter() - started


def test_start_up(benchmark, capsys):
    def rounds():
        return [{name: seconds(words) for name, words in COMMANDS.items()} for _ in range(9)]

    times = benchmark.pedantic(rounds, rounds=1, warmup_rounds=1)
    medians = {name: statistics.median(row[name] for row in times) for name in COMMANDS}
    with capsys.disabled():
        for name, median in medians.items():
            print(f"\n{name}: {median:.2f} s, {median / medians['baseline']:.2f} of the baseline")


def test_the_best_tail_on_many_points(benchmark):
    rng = np.random.default_rng(0)
    n, gamma, delta = (10 ** rng.uniform(*ends, 10**5) for ends in ((2, 12), (-9, -1), (-12, -1)))
    values = benchmark.pedantic(lambda: bounds.tail(n=n, gamma=gamma, delta=delta), rounds=9)
    assert np.isfinite(values).all()
