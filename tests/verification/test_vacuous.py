"""A sampled check that is vacuous before it starts takes no trials and no share of the budget."""

import math

import pytest

from tests.verification.toys import Toy, claim, only_check, run_toys, subject, uniform
from verification import RunError, verify
from verification._harness.claims import About, Profile
from verification._harness.driver import run
from verification._results import TableRecord
from verification._statistics.moments import Mean

NEVER = Toy("never", lambda rng, trials: 1 / 0)


@pytest.mark.parametrize(("bound", "relation"), [(1.0, "<="), (0.0, ">=")])
def test_an_instance_whose_checks_are_all_vacuous_is_not_sampled(bound, relation):
    results = run_toys([claim(bound, relation=relation)], [subject(NEVER, 500)], trials=900)
    [check] = results.checks
    assert (check.verdict, check.bound, check.trials, check.alpha) == ("vacuous", bound, 0, 0)
    assert (check.estimate, check.interval, check.evidence) == (None, None, "monte_carlo")
    assert results.samples == []


def test_the_other_checks_share_the_whole_budget():
    checks = run_toys([claim(0.99), claim(1, id="vacuous")], [subject(uniform(), 500)]).checks
    assert [(check.trials, check.alpha) for check in checks] == [(500, 1e-3), (0, 0)]


def test_the_records_do_not_depend_on_only_or_jobs():
    claims, subjects = [claim(0.99), claim(1, id="vacuous")], [subject(uniform(), 500)]
    whole = run_toys(claims, subjects).checks
    assert run_toys(claims, subjects, jobs=2).checks == whole
    for check in whole:
        assert run_toys(claims, subjects, only=[check.id]).checks == [check]


@pytest.mark.parametrize(("about", "tables"), [("toy", [[["500"]]]), ("another", [])])
def test_an_instance_is_sampled_for_an_exhibit_only_if_that_is_shown(about, tables):
    shown = uniform()

    def table(evidence):
        assert NEVER not in evidence
        if shown not in evidence:
            return None
        rows = [[str(len(evidence.streams(shown)["x"]))]]
        return TableRecord(title="t", caption="c", header=["trials"], rows=rows, topic="")

    profile = Profile(
        name="t",
        claims=(claim(1),),
        subjects=(subject(shown, 500), subject(NEVER, 500)),
        exhibits={"": (About(table, about, needs=(shown,)),)},
    )
    results = run(profile, only=["toy"])
    assert [table.rows for table in results.tables] == tables
    assert results.checks[0] == only_check(claim(1), subject(shown, 500))


def test_a_figure_keeps_a_learner_on_which_its_bound_is_vacuous():
    results = verify(only="stability.tail.bkz@erm.logistic.anes96,n=100,*", jobs=1)
    assert {check.verdict for check in results.checks} == {"vacuous"}
    [figure] = [figure for figure in results.figures if figure.name == "gap_against_n"]
    assert len(figure.panels) == 3


def test_a_vacuous_check_still_falls_with_its_premise():
    gamma = claim(0.1, Mean("x"), id="gamma", runs_on=(subject(uniform("search"), 500),))
    resting = subject(NEVER, 500, requires=("gamma@search",))
    [check] = run_toys([claim(1), gamma], [resting], only=["toy"]).checks
    assert check.verdict == "inapplicable"


def test_a_broken_bound_fails_only_a_run_that_checks_it():
    claims, subjects = [claim(0.99), claim(math.inf, id="broken")], [subject(uniform(), 500)]
    assert run_toys(claims, subjects, only=["toy"]).checks[0].verdict == "holds"
    with pytest.raises(RunError, match="the bound is inf"):
        run_toys(claims, subjects)
