"""Importance sampling within a run: its seed, and its part in the estimate of the run's time."""

import logging
import re
from dataclasses import replace

import pytest

from estimators import RegularizedERM, easy_population, rare_quantile
from verification import verify
from verification._harness.claims import Profile
from verification._harness.driver import run
from verification._text import rounded_down
from verification._topics.stability import claims, importance
from verification._topics.stability.instances import LearnerOnTable

ERM = RegularizedERM(loss="squared", lam=0.1, radius=1)
LEARNER = LearnerOnTable(ERM, "easy", easy_population(), 10**4)
SUITE = """
claims = "stability.tail.race"
controls = false
seed = 3

[[learners]]
kind = "erm"
loss = "squared"
lam = 0.1
radius = 1
n = 10000
tables = "easy"
rare_delta = 1e-6
importance_trials = 1000
"""


def certified(seed):
    options = {"n": LEARNER.n, "delta": 1e-6, "trials": 1000, "alpha": importance.ALPHA}
    return rare_quantile(ERM, LEARNER.population, rng=seed, **options).certified_lower


def profile_of(claim, trials):
    subject = importance.subject_of(importance.ImportanceSampled(LEARNER, (1e-6,), trials))
    return Profile(name="t", claims=(claim,), subjects=(subject,))


def test_a_check_has_the_limit_of_the_runs_seed():
    false = replace(claims.PUBLISHED_TAIL, bound=lambda _: 0.0)
    profile = profile_of(false, 1000)
    limits = [run(profile, seed=seed).checks[0].interval[0] for seed in (0, 1)]
    assert limits == [certified(0), certified(1)]
    assert limits[0] != limits[1]


@pytest.mark.parametrize(("given", "used"), [(None, 3), (1, 1)])
def test_a_suites_table_has_the_limit_of_the_runs_seed(tmp_path, given, used):
    (tmp_path / "suite.toml").write_text(SUITE)
    results = verify(suite=tmp_path / "suite.toml", seed=given, jobs=1)
    (table,) = (table for table in results.tables if table.title.startswith("Rare gaps"))
    assert table.rows[0][4] == rounded_down(certified(used))
    assert rounded_down(certified(3)) != rounded_down(certified(1))


def test_the_forecast_counts_the_trials(caplog):
    def stop(*_):
        raise InterruptedError

    caplog.set_level(logging.INFO, "gapcheck")
    for trials in (1000, 10**6):
        with pytest.raises(InterruptedError):
            run(profile_of(claims.PUBLISHED_TAIL, trials), progress=stop)
    few, many = map(float, re.findall(r"roughly ([\d.]+) s", caplog.text))
    assert many > few + 5  # a million fits
