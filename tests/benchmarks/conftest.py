"""Print each benchmark's time per trial beside its baseline's, from the same run."""

import pytest
from threadpoolctl import threadpool_limits

_SECONDS = {}


@pytest.fixture
def per_trial(benchmark):
    """Time `function`, which runs `trials` trials, on one core. Name it if it is a `baseline`."""

    def measure(function, *, case, trials, baseline=None):
        benchmark.group = case
        with threadpool_limits(1):
            result = benchmark.pedantic(function, rounds=9, warmup_rounds=1)
        _SECONDS.setdefault(case, {})[baseline] = benchmark.stats["median"] / trials
        return result

    return measure


def pytest_terminal_summary(terminalreporter):
    for case, seconds in _SECONDS.items():
        ours = seconds.pop(None, None)
        for baseline, theirs in seconds.items() if ours else ():
            terminalreporter.write_line(
                f"{case}: {ours * 1e6:,.1f} µs a trial against {theirs * 1e6:,.1f} µs "
                f"for {baseline}, {theirs / ours:,.0f} times as fast"
            )
