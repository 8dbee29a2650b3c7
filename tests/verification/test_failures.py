"""A failure in the user's code gets one line that says whose code failed, where and why."""

import json
import sys

import numpy as np
import pytest

from estimators import UniformPopulation
from verification import RunError, check_analyst, check_bound, check_mechanism, check_stability
from verification._failures import describe_failure


def test_the_place_is_the_users_last_line_and_not_a_librarys():
    def parse():
        return json.loads("{")

    with pytest.raises(ValueError, match="Expecting") as caught:
        parse()
    line = parse.__code__.co_firstlineno + 1
    assert describe_failure(caught.value).endswith(f" at test_failures.py, line {line}")
    assert describe_failure(KeyError("age")) == "KeyError('age')"
    assert "ages.csv" in describe_failure(FileNotFoundError(2, "No such file", "ages.csv"))


def raises(*_):
    return {}["age"]


def exits(*_):
    sys.exit()


class Player:
    def __init__(self, act):
        self.answer = self.queries = act

    def population(self, n, rng):
        return UniformPopulation(2)


def stability(M=lambda S, z: z, **options):
    usual = {"table": [0.0, 1.0], "n": 5, "gamma": 0.5, "search": 50, "trials": 50}
    return check_stability(M, **usual | options)


CALLS = {
    "your M, in the search for neighbours at n = 5,": stability,
    "your sampler": lambda act: stability(table=None, sampler=act),
    "your gamma, called with n=5,": lambda act: stability(gamma=act),
    "your M, in M,n=5: trial 0": lambda act: stability(
        lambda S, z: z if len(z) == 1 else act(), vectorized=True
    ),
    "your bound, called with (n=1e4),": lambda act: check_bound(
        lambda n: act(), "mean", only="*@memorizer,n=1e4,*"
    ),
    "your mechanism, in fixed_queries.vs.Player,n=9,k=2: trial 0": lambda act: check_mechanism(
        Player(act), n=9, k=2, width=0.4
    ),
    "your analyst, in Player.vs.sample_mean,n=500,k=2: trial 0": lambda act: check_analyst(
        Player(act), n=500, k=2
    ),
}


@pytest.mark.parametrize("culprit", CALLS)
@pytest.mark.parametrize(("act", "why"), [(raises, "KeyError('age')"), (exits, "SystemExit()")])
def test_whose_code_failed_where_and_why(culprit, act, why):
    with pytest.raises(RunError) as caught:
        CALLS[culprit](act)
    line = act.__code__.co_firstlineno + 1
    assert str(caught.value) == f"{culprit} failed: {why} at test_failures.py, line {line}"


def test_an_exit_on_a_worker_fails_the_run():
    with pytest.raises(RunError, match=r"your M, .* trial 0 failed: SystemExit.* test_failures"):
        stability(lambda S, z: z if len(z) == 1 else exits(), vectorized=True, jobs=2)


def test_a_random_function_is_told_so():
    with pytest.raises(RunError, match=r"^your M, in the search .*M must be deterministic"):
        stability(lambda S, z: np.random.default_rng().random())


def test_a_bound_that_is_undefined_only_in_its_figure_is_named():
    with pytest.raises(RunError, match=r"^your bound, called with \(n=1e8\), failed: .*gave nan"):
        check_bound(lambda n: np.nan if n > 1e7 else 1, "mean", only="*@memorizer,n=1e4,*")


@pytest.mark.parametrize("scale", [1e-70, 1e70])
def test_a_loss_range_is_refused_before_it_could_overflow(scale):
    with pytest.raises(ValueError, match="loss_range must be a number from 1e-70 to 1e"):
        stability(loss_range=scale**3)
    unit, scaled = (stability(lambda S, z, B=B: B * z, loss_range=B, gamma=0) for B in (1, scale))
    assert [c.verdict for c in scaled.checks] == [c.verdict for c in unit.checks]
