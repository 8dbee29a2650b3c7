import re

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

import bounds
from estimators import Memorizer
from verification import _guarantee, verify
from verification._cli import main
from verification._topics.proofs import walkthrough
from verification._topics.stability import sandwich


def test_a_search_never_confirms_a_gamma(quick):
    searches = [c for c in quick.checks if c.instance.startswith("search.") and c.kind == "theorem"]
    assert "holds" not in {check.verdict for check in searches}
    assert sum("@search." in left.id for left in quick.left_out) >= 5


def test_the_unstable_learners_gap_checks_are_inapplicable(quick):
    checks = [check for check in quick.checks if check.instance.startswith("nearest_neighbour")]
    assert {check.verdict for check in checks} == {"inapplicable"}


def test_a_gamma_that_is_too_small_is_violated_and_voids_what_rests_on_it(monkeypatch):
    honest = _guarantee.bounds.fixed_order_sgd_stability
    monkeypatch.setattr(bounds, "fixed_order_sgd_stability", lambda **given: honest(**given) / 10)
    checks = verify(only="*fixed_order_sgd.logistic.anes96*", jobs=1).checks
    assert {(check.claim.partition(".")[0], check.verdict) for check in checks} == {
        ("learner", "violated"),
        ("stability", "inapplicable"),
    }


def test_sgd_attains_its_gamma_as_its_control_does():
    checks = verify(only="*learner.sgd.stability@*linear*", jobs=1).checks
    attained = sorted((c.estimate, c.slack, c.verdict) for c in checks if c.kind == "theorem")
    assert attained == [(1 / 16, 1, "holds"), (1 / 8, 1, "holds")]
    controls = sorted(check.estimate for check in checks if check.kind == "control")
    assert controls == pytest.approx([1 / 16, 1 / 16, 1 / 8, 1 / 8])


def test_the_sandwich_has_its_known_ratios():
    found = sandwich.ratios(1e4, np.array([0.01, 1, 10, 100]), None)
    assert found == pytest.approx([1.008, 1.106, 1.365, 0], rel=3e-3)
    assert sandwich.ratios(1e4, np.array([0.01]), 0.05) == pytest.approx(
        0.0123439734 / 0.00829918, rel=1e-5
    )


def test_the_reports_sandwich_is_under_five_at_a_hundred_million_points():
    rows = {row[1]: row[3:] for row in sandwich.table(None).rows if row[0] == "1e8"}
    assert rows["0.01"] == ["1.48", "1.20", "1.11", "1.06"]
    assert rows["0.1"] == ["1.48", "1.25 / 1.24", "1.22 / 1.17", "1.31 / 1.20"]
    assert rows["1"] == ["2.10", "4.11 / 3.53", "4.39 / 3.71", "4.57 / 3.86"]
    assert rows["10"] == ["2.17", "4.64 / 3.97", "4.80 / 4.05", "4.83 / 4.07"]


@pytest.mark.parametrize("rate", [0.1, 3, 300])
def test_the_private_choice_matches_a_simulation(rate):
    values, chances = np.array([-0.5, 0.1, 0.4]), np.array([0.5, 0.4, 0.1])
    draws = np.random.default_rng(0).choice(values, (50_000, 4), p=chances)
    draws[:, 0] = 0
    chosen = np.sum(draws * softmax(rate * draws, axis=1), axis=1)
    expected = walkthrough.expected_choice(values, chances, 3, rate)
    assert expected == pytest.approx(chosen.mean(), abs=5 * stats.sem(chosen))


def test_the_walkthrough_rises_from_the_truth_to_the_theorem():
    witness = Memorizer(n=10**4, gamma=1e-4)
    steps = walkthrough.steps(witness, 0.05)
    assert steps == sorted(steps)
    assert [steps[0], *steps[-2:]] == pytest.approx([0.00829918, 0.163051, 0.312159], rel=1e-5)
    maxima = witness.sample_gaps(trials=140_000, rng=0).reshape(-1, 14).max(axis=1).clip(0)
    assert steps[1] / 2 == pytest.approx(maxima.mean(), abs=5 * stats.sem(maxima))


def planned(capsys, arguments):
    assert main(["plan", "learner", *arguments.split()]) == 0
    shown = capsys.readouterr().out
    found = re.search(r"n = ([\d,]+) and lam = (\S+) give .* meets", shown)
    return (int(found[1].replace(",", "")), float(found[2])) if found else shown


def test_plans_for_a_gap_are_the_least_that_work(capsys):
    def gap(n, lam):
        gamma = 8 / (lam * n)  # L = B = 2
        return bounds.tail(n=n, gamma=gamma, delta=0.05, loss_range=2, symmetric=True)

    n, lam = planned(capsys, "--gap 0.05 --lam 0.1 --loss squared")
    assert gap(n, lam) <= 0.05 < gap(n - 1, lam)
    n, lam = planned(capsys, "--gap 0.05 --n 1e5 --loss squared")
    assert gap(n, lam) <= 0.05 < gap(n, lam * 0.98)
    n, lam = planned(capsys, "--gap 0.05 --loss squared")
    assert gap(n, lam) <= 0.05
    assert lam == pytest.approx(n**-0.5, rel=0.01)


def test_a_plan_names_its_method_and_keeps_to_one_that_is_asked_for(capsys):
    n, _ = planned(capsys, "--gap 0.05 --lam 0.1 --method bkz")
    assert n == bounds.sample_size(gap=0.05, gamma=lambda n: 20 / n, delta=0.05, method="bkz")
    assert "method race_symmetric (derived" in planned(capsys, "--excess 0.05 --n 100")
    assert "method published.\n" in planned(capsys, "--excess 0.05 --n 100 --method published")


def test_a_plan_for_an_excess_risk_is_the_least_that_works(capsys):
    n, lam = planned(capsys, "--excess 0.1 --radius 2")
    assert bounds.erm_excess_risk(n=n, lam=lam, delta=0.05, radius=2) <= 0.1
    assert (
        bounds.erm_excess_risk(n=n - 2, lam=np.logspace(-3, 0, 999), delta=0.05, radius=2).min()
        > 0.1
    )


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--gap 0.001 --n 1e4", "sampling error alone"),
        ("--gap 1e-12", "smallest reachable gap"),
        ("--gap 2", "vacuous"),
        ("--excess 0.05 --lam 0.2", "the bias"),
        ("--excess 0.05 --n 100", "No lam exists"),
        ("--excess 1e-9", "No n up to"),
    ],
)
def test_a_plan_says_why_none_exists(capsys, arguments, reason):
    assert reason in planned(capsys, arguments)
