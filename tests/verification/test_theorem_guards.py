"""What `check_theorem` must not be fooled by: too few trials, stray chance and alike labels."""

import math

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.linear_model import Ridge

from verification import Results, RunError, assert_holds, check_stability, check_theorem
from verification._harness.independence import _repeats
from verification._statistics.streams import Stream


def hoeffding(rng, trials, *, n, delta):
    return 0.5 - rng.binomial(n, 0.5, trials) / n, 0.8 * np.sqrt(np.log(1 / delta) / 2 / n)


def test_there_is_a_slack_only_where_the_trials_reach_the_quantile():
    grid = {"n": [1000, 2000]}
    results = check_theorem(hoeffding, grid=grid, delta=[0.05, 1e-9], vectorized=True)
    for check in results.checks:
        n, delta = check.params["n"], check.params["delta"]
        if delta == 0.05:
            quantile = 0.5 - binom.ppf(delta, n, 0.5) / n
            truth = 0.8 * math.sqrt(math.log(1 / delta) / 2 / n) / quantile
            assert check.slack == pytest.approx(truth, rel=0.1)  # three standard errors
        else:
            assert check.slack is None
            assert "too few to estimate the slack" in check.reason
    assert [p.title for p in results.figures[0].panels if p.x_label == "n"] == [
        "hoeffding, delta=0.05"
    ]


@pytest.mark.parametrize(
    "source",
    [
        {"table": [0.0, 1.0]},
        {"sampler": lambda rng, size: rng.integers(2, size=size), "fresh": 5000},
    ],
)
def test_the_same_goes_for_a_tail_of_the_gap(source):
    options = {"n": 20, "gamma": 0.1, "vectorized": True, "search": 1, "only": "own.bound"}
    results = check_stability(
        lambda S, z: z, **source, **options, delta=[0.05, 1e-9], bound=lambda delta: 0.6
    )
    assert all(check.interval[0] > 0 for check in results.checks)
    assert [check.slack is None for check in results.checks] == [False, True]
    assert ["too few to estimate" in check.reason for check in results.checks] == [False, True]


def seldom_from_elsewhere():
    calls = iter(range(10**9))
    return lambda rng: (float(next(calls) % 100 == 99), 0.5)


@pytest.mark.parametrize(
    ("trial", "vectorized", "fault"),
    [
        (lambda rng: (np.random.default_rng().random(), 0.99), False, "different values"),
        (
            lambda rng: (rng.random() * np.random.default_rng().random(), 1),
            False,
            "different values",
        ),
        (lambda rng, t: (np.random.default_rng().random(t), 0.99), True, "different values"),
        (lambda rng, t: (np.random.default_rng(1).random(t), 0.951), True, "does not use rng"),
        (seldom_from_elsewhere(), False, "does not use rng"),
        (lambda rng, t: (np.random.default_rng(1).random(t), 1 + rng.random()), True, "repeats"),
    ],
)
def test_a_trial_whose_chance_is_not_from_rng_is_refused(trial, vectorized, fault):
    with pytest.raises(RunError, match=f"^your trial, in trial: .*{fault}.*from rng") as refusal:
        check_theorem(trial, vectorized=vectorized)
    assert "\n" not in str(refusal.value)


def test_a_trial_that_never_varies_passes_only_with_a_warning():
    results = check_theorem(lambda rng: (np.random.default_rng(0).random(), 0.7), trials=200)
    with pytest.warns(UserWarning, match="make sure that the trial draws from rng"):
        assert_holds(results)


@pytest.mark.filterwarnings("error")
def test_honest_trials_are_not_refused():
    assert_holds(check_theorem(lambda rng: (rng.spawn(1)[0].random(), 0.999), trials=400))

    def from_a_copy(rng, trials):
        return np.random.Generator(rng.bit_generator.jumped()).random(trials), 0.999

    assert_holds(check_theorem(from_a_copy, vectorized=True))


@pytest.mark.parametrize(("chunks", "is_refused"), [(2, False), (20, True)])
def test_chunks_count_as_repeats_only_where_chance_cannot_explain_it(chunks, is_refused):
    one_event = np.arange(25) == 3  # two honest chunks are both like this far too often
    assert _repeats(Stream.of(np.tile(one_event, chunks).astype(float)), 25) == is_refused


def test_the_probe_costs_a_few_trials():
    calls = []
    check_theorem(lambda rng: (calls.append(1) or rng.random(), 1), trials=200)
    assert len(calls) == 208


def test_the_objects_of_a_grid_are_described_as_text(tmp_path):
    class Marked:
        def __repr__(self):
            return "<b>a|b</b>\n" + "x" * 1000

    models = [Ridge(alpha=0.1), Ridge(alpha=2), Marked(), object()]
    options = {"grid": {"model": models, "n": 5}, "trials": 25, "out": tmp_path}
    check_theorem(lambda rng, model, n: (rng.random(), 1), **options)
    stored = Results.model_validate_json((tmp_path / "results.json").read_text())
    described = {label: text for _, label, text in stored.tables[-1].rows}
    assert len(described.pop("model=Marked")) == 201
    assert described == {
        "model=Ridge": "Ridge(alpha=0.1)",
        "model=Ridge_2": "Ridge(alpha=2)",
        "model=object": "<object object>",
    }
    report = (tmp_path / "report.md").read_text()
    assert "alpha=0.1" in report
    assert "<b>" not in report
    assert "a|b" not in report
