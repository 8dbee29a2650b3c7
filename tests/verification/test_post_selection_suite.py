from dataclasses import replace

import cloudpickle
import numpy as np
import pytest

import bounds
from estimators import Composition
from tests.verification.toys import Toy, claim, only_check, subject
from verification import verify
from verification._cli import main
from verification._harness.driver import run
from verification._harness.plan import plan
from verification._statistics.moments import Mean, Rate
from verification._statistics.quantiles import Ceiling, Quantile
from verification._topics.profiles import built_in_profile


def table(results, title):
    found = next(table for table in results.tables if table.title == title)
    return [dict(zip(found.header, row, strict=True)) for row in found.rows]


def test_the_report_says_how_each_game_was_lost(quick):
    rows = {(r["Analyst"], r["Mechanism"]): r for r in table(quick, "How each game was lost")}

    def usual(*game):
        return max(
            ("Wrong answer", "Overfitting", "Not lost"), key=lambda way: int(rows[game][way])
        )

    assert usual("sharpened", "sample mean") == "Overfitting"
    assert usual("sharpened", "sample splitting") == "Wrong answer"
    assert usual("sharpened", "domain average") == usual("sharpened", "hybrid") == "Not lost"
    for masks in ("masked sharpened", "pseudorandom masked sharpened"):
        assert usual(masks, "domain average") == "Wrong answer"
    assert usual("masked sharpened", "hybrid") == "Overfitting"


def test_the_barrier_lies_between_the_guarantees_and_the_attack(quick):
    panel = next(figure for figure in quick.figures if figure.name == "barrier").panels[0]
    [attack] = [np.array(s.points) for s in panel.series if s.role == "estimate"]
    proved = np.max([np.array(s.points)[:, 1] for s in panel.series if s.role == "upper"], axis=0)
    assert (proved < attack[:, 1]).all()
    assert np.polyfit(np.log(attack[-5:, 0]), np.log(proved[-5:]), 1)[0] == pytest.approx(
        2, abs=0.1
    )


def test_the_standard_profile_runs_the_papers_sizes():
    checks = plan(built_in_profile("standard"))
    printed = next(
        c.params for c in checks if c.id.startswith("adaptive.lower_bound.natural@algorithm2")
    )
    assert (printed["n"], printed["eps"]) == (100, 0.25)
    assert printed["rounds"] == pytest.approx(1.4 * bounds.fingerprinting_rounds(n=100, eps=0.25))
    composed = next(c.params for c in checks if c.claim.id == "composition.failure")
    assert (composed["n"], composed["bits"]) == (10_000, 67)


def test_a_game_replays_alone_on_one_core(quick):
    starts = ("pseudorandom", "algorithm2", "boosting", "prefix,")
    picked = [next(c for c in quick.checks if c.instance.startswith(s)) for s in starts]
    replayed = verify(only=[check.id for check in picked], jobs=1).checks
    assert sorted(replayed, key=lambda c: c.id) == sorted(picked, key=lambda c: c.id)


def test_every_instance_survives_cloudpickle():
    for instance in {
        c.subject.instance.name: c.subject.instance for c in plan(built_in_profile("quick"))
    }.values():
        assert cloudpickle.loads(cloudpickle.dumps(instance)).key == instance.key


def test_one_wrong_bit_violates_the_composition_claim(monkeypatch):
    honest = Composition.decode
    monkeypatch.setattr(Composition, "decode", lambda *a: [*(x := honest(*a))[:-1], x[-1] ^ 1])
    [check] = run(built_in_profile("quick"), only=["composition.failure"], trials=1).checks
    assert (check.verdict, check.estimate) == ("violated", 1)


def test_a_ceiling_falls_to_one_value_where_a_quantile_does_not():
    once = subject(Toy("once", lambda rng, t: np.arange(t) == 0, chunk_size=1000), 1000)
    assert only_check(claim(0.5), once).verdict == "holds"
    assert only_check(replace(claim(0.5), statistic=Ceiling("x")), once).verdict == "violated"


def test_a_width_of_one_half_is_vacuous():
    width = replace(claim(0.5), statistic=Quantile("x", vacuous_from=0.5))
    assert (
        only_check(width, subject(Toy("zero", lambda rng, t: np.zeros(t)), 500)).verdict
        == "vacuous"
    )


def test_a_rate_needs_the_trials_that_clopper_pearson_says():
    wins = subject(Toy("wins", lambda rng, t: np.ones(t)), 100)
    needed = int(np.ceil(np.log(5e-4) / np.log(2 / 3)))
    two_thirds = claim(2 / 3, Rate("x"), relation=">=")
    assert only_check(two_thirds, wins, trials=needed).verdict == "holds"
    assert only_check(two_thirds, wins, trials=needed - 1).trials_needed == needed


def test_a_wide_interval_does_not_make_a_published_figure_consistent():
    near = claim(0.5, Mean("x"), kind="observation", relation="~", tolerance=0.01)
    for value, verdict in [(0.505, "consistent"), (0.52, "inconsistent")]:
        constant = subject(Toy("constant", lambda rng, t, v=value: np.full(t, v)), 3)
        assert only_check(near, constant).verdict == verdict


def plan_holdout(capsys, arguments):
    assert main(["plan", "holdout", *arguments.split()]) == 0
    return capsys.readouterr().out


def test_the_holdout_plan_of_the_manual(capsys):
    shown = plan_holdout(capsys, "--n 1e4 --width 0.02 --queries 100")
    assert "(proved): 74\n" in shown
    assert "No method gives a useful guarantee" in shown
    assert "No method meets the target" in shown
    assert "about 79 submissions" in shown
    assert "k*" not in shown
    assert str(round(bounds.fingerprinting_rounds(n=1e4, eps=0.02))) not in shown.replace(",", "")


def test_the_plan_gives_each_mechanism_its_parameter(capsys):
    shown = plan_holdout(capsys, "--n 1e6 --width 0.1 --queries 1e4 --records 10")
    sigma = bounds.query_plan(n=1e6, k=1e4, delta=0.05).parameters["sigma"]
    assert f"sigma = {sigma:.3g}" in shown
    assert "sample splitting, 100 points a query" in shown
    assert "gaussian_information meets the target" in shown
    assert "No method" not in shown


@pytest.mark.parametrize(
    "arguments", ["--n 1 --width 0.49 --queries 1e15", "--n 1e15 --width 1e-9 --queries 1"]
)
def test_the_plan_at_the_extremes(capsys, arguments):
    assert "No method gives a useful guarantee" in plan_holdout(capsys, arguments)
