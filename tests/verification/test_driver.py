import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from estimators import ExactLaw, Memorizer, TrialError
from tests.verification.toys import ExactToy, Toy, claim, only_check, run_toys, subject, uniform
from verification import RunError
from verification._instances.protocols import Column, Envelope
from verification._statistics.intervals import clopper_pearson
from verification._statistics.moments import Mean, SecondMoment, SizeOfMean
from verification._statistics.quantiles import Ceiling
from verification._statistics.statistic import Measurement


@pytest.mark.parametrize(
    ("bound", "options", "verdict", "unexpected"),
    [
        (0.97, {}, "holds", False),
        (0.8, {}, "violated", True),
        (0.9, {}, "inconclusive", False),
        (1.0, {}, "vacuous", False),
        (0.8, {"relation": ">="}, "holds", False),
        (0.97, {"relation": ">="}, "violated", True),
        (0.0, {"relation": ">="}, "vacuous", False),
        (0.8, {"kind": "control"}, "violated", False),
        (0.9, {"kind": "control"}, "inconclusive", True),
        (0.97, {"kind": "control"}, "holds", True),
        (1.0, {"kind": "erratum"}, "vacuous", True),
        (0.9, {"kind": "observation", "relation": "=="}, "consistent", False),
        (0.8, {"kind": "observation", "relation": "=="}, "inconsistent", True),
        (0.8, {"kind": "observation", "relation": "==", "tolerance": 0.1}, "consistent", False),
        (0.9, {"relation": "=="}, "inconclusive", False),
    ],
)
def test_verdicts_on_a_quantile_of_nine_tenths(bound, options, verdict, unexpected):
    check = only_check(claim(bound, **options), subject(uniform(), 2000))
    assert (check.verdict, check.unexpected) == (verdict, unexpected)
    assert check.id == "toy@uniform,delta=0.1"


def test_slack_is_bound_over_estimate_and_inverted_for_lower_bounds():
    constant = subject(Toy("constant", lambda rng, trials: np.full(trials, 0.25)), 500)
    assert only_check(claim(0.75), constant).slack == 3
    assert only_check(claim(0.125, relation=">="), constant).slack == 2
    centred = Toy("centred", lambda rng, trials: rng.uniform(-1, 1, trials), Column(-1, 1))
    assert only_check(claim(0.9, SizeOfMean("x")), subject(centred, 500)).slack is None


@pytest.mark.parametrize("relation", ["<=", ">="])
@pytest.mark.parametrize(
    ("statistic", "truth"), [(None, 0.9), (Mean("x"), 1 / 2), (SecondMoment("x"), 1 / 3)]
)
def test_false_verdicts_at_the_bound_stay_within_the_budget(statistic, truth, relation):
    """A hair to one side of the bound each `violated` is false, and to the other each `holds`."""
    runs, budget = 150, 0.4
    subjects = [subject(uniform(f"u{i}", chunk_size=400), 400) for i in range(runs)]
    claims = [
        claim(truth + nudge, statistic, id=f"toy{nudge}", relation=relation)
        for nudge in (-1e-12, 1e-12)
    ]
    # Every instance is an independent run of two checks, with a budget of its own.
    checks = run_toys(claims, subjects, budget=budget * runs).checks
    assert {check.alpha for check in checks} == {budget / 2}
    for verdict in ("violated", "holds"):
        true_side = (verdict == "violated") == (relation == "<=")
        wrong = sum(c.verdict == verdict and (c.bound > truth) == true_side for c in checks)
        assert wrong <= stats.binom.ppf(1 - 1e-4, runs, budget / 4)
        assert wrong > 0 or statistic  # the exact interval does use its share


def test_the_shares_fit_the_budget_and_exact_checks_take_none():
    subjects = [subject(uniform(f"u{i}"), 200) for i in range(7)]
    exact = subject(ExactToy("exact", Memorizer(n=4, gamma=0.5).law(), Column(-1, 1)))
    alphas = [check.alpha for check in run_toys([claim(0.99)], [*subjects, exact]).checks]
    assert 0.9e-3 < sum(alphas) <= 1e-3
    assert alphas[-1] == 0


def test_the_best_of_many_coins_violates_the_one_coin_bound():
    best = Toy("best", lambda rng, t: rng.binomial(10, 0.5, (t, 1000)).max(axis=1) / 10 - 0.5)
    one_coin = math.sqrt(math.log(1 / 0.05) / 20)
    assert only_check(claim(one_coin), subject(best, 100, delta=0.05)).verdict == "violated"


def test_fifty_clean_trials_are_inconclusive_and_say_how_many_would_do():
    clean = subject(Toy("clean", lambda rng, trials: np.zeros(trials)), 5000, delta=0.01)
    check = only_check(claim(0.5), clean, trials=50)
    needed = math.ceil(math.log(check.alpha / 2) / math.log(0.99))
    assert (check.verdict, check.trials_needed) == ("inconclusive", needed)
    assert f"about {needed} trials" in check.reason
    assert only_check(claim(0.5), clean, trials=needed).verdict == "holds"
    assert only_check(claim(0.5), clean, trials=needed - 1).verdict == "inconclusive"


def test_the_trials_that_a_mean_needs_do_settle_it():
    a_claim, a_subject = claim(0.55, Mean("x")), subject(uniform(), 300)
    needed = only_check(a_claim, a_subject).trials_needed
    assert needed > 300
    assert only_check(a_claim, a_subject, trials=10 * needed).verdict == "holds"


def test_undecidable_checks_are_listed_but_a_violation_is_never_hidden():
    few = subject(uniform(), 100, delta=1e-4)
    results = run_toys([claim(0.99999), claim(0.5, id="false")], [few])
    [left], [check] = results.left_out, results.checks
    assert (left.claim, check.claim, check.verdict) == ("toy", "false", "violated")
    assert not run_toys([claim(0.99999)], [few], trials=left.trials_needed).left_out


def test_exact_verdicts_are_rational():
    def verdict(bound, weights=(1, 2)):
        values, weights = np.array([1, 0], dtype=object), np.array(weights, dtype=object)
        third = ExactLaw(values, 1, weights, 3, (Fraction(0), Fraction(1)))
        return only_check(claim(bound, Mean("x")), subject(ExactToy("third", third))).verdict

    assert verdict(1 / 3) == "violated"  # the float is just under a third
    assert verdict(math.nextafter(1 / 3, 1)) == "holds"
    assert verdict(0.5, weights=(1, 1)) == "inconclusive"


def test_trivial_means_that_the_envelope_implies_it():
    envelope = Envelope(mean=0.1, n=100, loss_range=1)
    small = subject(Toy("small", lambda rng, t: np.zeros(t), Column(-1, 1, envelope)), 10_000)
    for statistic, level in [
        (None, envelope.at(0.1)),
        (SizeOfMean("x"), 0.1),
        (SecondMoment("x"), 0.0125),
    ]:
        assert only_check(claim(level * 1.01, statistic), small).trivial
        assert not only_check(claim(level * 0.99, statistic), small).trivial


def test_records_depend_on_the_seed_and_not_on_jobs_or_only():
    claims = [claim(0.95), claim(0.6, Mean("x"), id="mean")]
    subjects = [subject(uniform("a"), 750), subject(uniform("b"), 750)]  # they hold lambdas
    whole = run_toys(claims, subjects).checks
    assert run_toys(claims, subjects, jobs=2).checks == whole
    assert run_toys(claims, subjects, only=["mean@b"]).checks == whole[3:]
    assert run_toys(claims, subjects, only=["t?y"]).checks == whole[:2]
    others = run_toys(claims, subjects, seed=1).checks
    assert len({check.estimate for check in whole + others}) == 8


def test_instances_with_one_key_keep_their_chunks_apart():
    class Twin(Toy):
        key = "same"

    twins = [Twin(name, lambda rng, trials: rng.random(trials)) for name in "ab"]
    results = run_toys([claim(0.95)], [subject(twins[0], 300), subject(twins[1], 200)])
    alone = only_check(claim(0.95), subject(twins[1], 200))
    assert results.checks[1].estimate == alone.estimate


def test_claims_share_trials_and_chunks_are_distinct():
    drawn = []
    spy = Toy("spy", lambda rng, trials: drawn.append(rng.random(trials)) or drawn[-1])
    results = run_toys([claim(0.99), claim(0.9, Mean("x"), id="mean")], [subject(spy, 250)])
    assert len(np.unique(drawn)) == np.size(drawn) == 300
    assert results.checks[1].estimate == pytest.approx(np.concatenate(drawn)[:250].mean())


def _raise(error):
    raise error


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda v: np.where(np.arange(100) == 7, np.nan, v), "trial 107 failed: x is nan"),
        (lambda v: np.where(np.arange(100) == 7, 2.0, v), r"trial 107 failed: x is 2\.0"),
        (lambda v: _raise(TrialError(7, "no fit")), "trial 107 failed: no fit"),
        (lambda v: 1 / 0, "one of trials 100 to 199 failed: ZeroDivisionError"),
        (lambda v: v[:5], r"shape \(5,\)"),
    ],
)
def test_a_broken_trial_fails_the_run_and_is_named(fault, message):
    stages = iter([lambda values: values, fault])
    broken = Toy("broken", lambda rng, trials: next(stages)(rng.random(trials)))
    with pytest.raises(RunError, match=f"broken: .*{message}"):
        run_toys([claim(0.99)], [subject(broken, 200)])


def test_a_bound_that_is_not_a_number_fails_the_run():
    with pytest.raises(RunError, match="the bound is nan"):
        run_toys([claim(math.nan)], [subject(uniform(), 200)])


@pytest.mark.parametrize(("premise", "verdict"), [(0.1, "inapplicable"), (0.9, "holds")])
def test_a_check_falls_with_its_premise_even_when_run_alone(premise, verdict):
    gamma = claim(premise, Mean("x"), id="gamma", runs_on=(subject(uniform("search"), 500),))
    resting = subject(uniform(), 500, requires=("gamma@search",))
    [check] = run_toys([claim(0.99), gamma], [resting], only=["toy"]).checks
    assert check.verdict == verdict
    assert ("gamma@search" in check.reason) == (verdict == "inapplicable")


def test_an_unmet_assumption_is_named_and_nothing_is_drawn():
    never = subject(Toy("never", lambda rng, trials: 1 / 0), 500, unmet="it has an intercept")
    check = only_check(claim(0.99), never)
    assert (check.verdict, check.reason) == ("inapplicable", "it has an intercept")


def test_a_game_with_a_statistic_of_its_own_fits_the_driver():
    class Game:
        name = key = "game"
        chunk_size, params = 1, {}
        columns = dict.fromkeys(["error", "overfit"], Column(0, 1))

        def sample(self, rng, trials):
            return {"error": rng.random(trials), "overfit": rng.random(trials)}

    @dataclass(frozen=True)
    class WinRate(Mean):
        def sampled(self, values, question):
            error, overfit = (next(column.blocks()) for column in values.values())
            won = (error > 0.2) | (overfit > 0.2)
            return Measurement(won.mean(), *clopper_pearson(won.sum(), len(won), question.alpha))

    check = only_check(claim(2 / 3, WinRate("error"), relation=">="), subject(Game(), 150))
    assert check.verdict == "holds"
    assert check.interval[0] < 0.96 < check.interval[1]


def test_faulty_profiles_are_refused():
    with pytest.raises(ValueError, match="plans a check twice"):
        run_toys([claim(0.5), claim(0.6)], [subject(uniform(), 10)])
    with pytest.raises(ValueError, match="must have trials"):
        run_toys([claim(0.5)], [subject(uniform())])
    with pytest.raises(ValueError, match="requires toy@nothing"):
        run_toys([claim(0.5)], [subject(uniform(), 10, requires=("toy@nothing",))])


@pytest.mark.parametrize(
    ("delta", "estimate"), [(1e-9, 0.99), (0.0099, 0.99), (0.01, 0.98), (0.98, 0.01), (0.999, 0)]
)
def test_a_check_says_when_its_quantile_is_only_the_largest_or_least_trial(delta, estimate):
    ramp = Toy("ramp", lambda rng, trials: np.arange(trials) / trials)
    check = only_check(claim(-1.0), subject(ramp, 100, delta))
    assert (check.verdict, check.estimate) == ("violated", estimate)
    assert ("too few to estimate" in check.reason) == (estimate in (0, 0.99))


def test_a_value_that_breaks_a_ceiling_is_reported_however_few_the_trials():
    ceiling = replace(claim(0.25), statistic=Ceiling("x"))
    halves = Toy("halves", lambda rng, trials: np.full(trials, 0.5))
    assert only_check(ceiling, subject(halves, 1)).estimate == 0.5
