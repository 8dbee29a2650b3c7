"""A score's numbers: against other libraries, plain slow versions, and simulation."""

import itertools
import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import recall_score
from statsmodels.stats.proportion import proportion_confint

from bounds import holdout_size, paired_size
from verification import score
from verification._score import samples
from verification._statistics.weighted_bets import mean_limits


def pair(both, first_only, second_only, neither):
    counts = [both, first_only, second_only, neither]
    return {"first": np.repeat([1, 1, 0, 0], counts), "second": np.repeat([1, 0, 1, 0], counts)}


@pytest.mark.parametrize(
    ("correct", "of", "models", "limits"),
    [
        (403, 1000, None, (0.372423, 0.434150)),
        (0, 307, None, (0, 0.011944)),
        (307, 307, None, (0.988056, 1)),
        (4285, 5000, 200, (0.838109, 0.874557)),
    ],
)
def test_the_reference_limits(correct, of, models, limits):
    from_counts = score(correct=correct, of=of, models=models)
    from_rows = score(np.arange(of) < correct, models=models)
    for found in from_counts, from_rows:
        assert (found.low, found.high) == pytest.approx(limits, abs=5e-7)
    assert from_rows.at_least == from_counts.at_least


def test_the_one_sided_limit_leaves_its_share_of_delta():
    assert score(correct=403, of=1000).at_least == pytest.approx(0.377223, abs=5e-7)
    limit = score(correct=40, of=50, models=7).at_least
    assert float(mpmath.betainc(40, 11, 0, limit, regularized=True)) == pytest.approx(0.05 / 7)


def test_forty_rows_against_twenty_rule_a_model_out():
    found = score(pair(320, 40, 20, 20))
    second = found.to_pandas().loc["second"]
    assert (second.only_leader, second.only_model, second.beaten_by) == (40, 20, "first")
    assert second.p_value == pytest.approx(0.00674465, abs=5e-9)
    assert found.contenders == ["first"]
    assert score(pair(320, 40, 20, 20), models=8).contenders == ["first"]  # p <= 0.05 / 7
    assert score(pair(320, 40, 20, 20), models=9).contenders == ["first", "second"]


def test_a_model_can_be_ruled_out_by_one_that_does_not_lead():
    rows = np.arange(200)
    found = score({"leader": rows >= 78, "twin": rows < 120, "worse twin": rows < 112})
    assert found.contenders == ["leader", "twin"]
    assert found.to_pandas().beaten_by.tolist() == [None, None, "twin"]


@given(st.integers(0, 2**32), st.integers(1, 200), st.integers(1, 6), st.sampled_from([0.05, 0.9]))
def test_the_table_against_other_libraries(seed, rows, models, delta):
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=rows)
    wrong = rng.random((models, rows)) < rng.uniform(0, 0.5, (models, 1))
    predictions, right = dict(enumerate((truth + wrong) % 3)), ~wrong
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(samples, "_WORDS_AT_ONCE", 4)  # so that the rivals come in several blocks
        found = score(predictions, truth, delta, keep=predictions)
    table = found.to_pandas().sort_index()

    def p_value(i, j):
        wins, differ = int((right[i] & ~right[j]).sum()), int((right[i] ^ right[j]).sum())
        return stats.binomtest(wins, differ, alternative="greater").pvalue if differ else 1

    def beats(i, j):
        return right[i].sum() > right[j].sum() and p_value(i, j) <= delta / (models - 1)

    low, high = proportion_confint(right.sum(axis=1), rows, delta / models, "beta")
    assert found.best == right.sum(axis=1).argmax()
    np.testing.assert_allclose(
        table[["accuracy", "low", "high"]].T, [right.mean(1), low, high], 1e-6
    )
    np.testing.assert_allclose(table.p_value, [p_value(found.best, j) for j in range(models)])
    survivors = {j for j in range(models) if not any(beats(i, j) for i in range(models))}
    assert set(found.contenders) == survivors
    assert found.constant_accuracy == pytest.approx(np.bincount(truth).max() / rows)

    recall, classes = found.recall(0), np.unique(truth)
    expected = recall_score(truth, predictions[0], labels=classes, average=None)
    limits = proportion_confint(recall.correct, recall.rows, delta / models / len(classes), "beta")
    np.testing.assert_allclose(recall[["recall", "low", "high"]].T, [expected, *limits], 1e-6)


def test_the_limits_of_a_lead_cover_it_under_the_exact_law():
    n, delta = 14, 0.2
    outcomes = [(w, lost) for w in range(n + 1) for lost in range(n + 1 - w)]
    limits = []
    for wins, losses in outcomes:
        behind = score(pair(n - wins - losses, wins, losses, 0), delta=delta).to_pandas().iloc[1]
        sign = 1 if behind.name == "second" else -1
        limits.append(sorted([sign * behind.lead_low, sign * behind.lead_high]))
    low, high = np.transpose(limits)
    counts = [(wins, losses, n - wins - losses) for wins, losses in outcomes]
    grid = itertools.product(np.arange(1, 50) / 50, repeat=2)
    laws = np.array([(p, q, 1 - p - q) for p, q in grid if p + q < 0.99])
    chances = stats.multinomial.pmf(counts, n, laws[:, None])  # a row for each law
    leads = laws[:, [0]] - laws[:, [1]]
    misses = (chances * ((leads < low) | (leads > high))).sum(axis=1)
    assert delta / 10 < misses.max() <= delta


def rarely(failures, delta):
    """Whether the count is believable at a rate of delta, at the level 1e-4."""
    return stats.binom.sf(sum(failures) - 1, len(failures), delta) > 1e-4


def test_each_family_holds_for_equal_models_where_limits_for_one_model_do_not():
    rng, delta, failures, naive = np.random.default_rng(0), 0.2, [], []
    for _ in range(120):
        right = rng.random((15, 60)) < 0.6
        found = score(dict(enumerate(right)), delta=delta)
        table = found.to_pandas()
        failures.append(
            [
                ((table.low > 0.6) | (table.high < 0.6)).any(),
                0 not in found.contenders,
                ((table.lead_low > 0) | (table.lead_high < 0)).any(),
            ]
        )
        naive.append(score(right[found.best], delta=delta).low > 0.6)
    assert all(rarely(family, delta) for family in np.transpose(failures))
    assert not rarely(naive, delta)


def test_limits_for_groups_hold_where_limits_for_rows_do_not():
    rng, delta, failures = np.random.default_rng(1), 0.2, []
    for _ in range(100):
        sizes = rng.integers(10, 30, size=30)
        groups = np.repeat(np.arange(30), sizes)
        skill = rng.beta(0.3, 0.2, size=(2, 30))  # with the mean 0.6
        right = dict(enumerate(rng.random((2, len(groups))) < skill[:, groups]))
        for found in score(right, None, delta, groups), score(right, None, delta):
            table = found.to_pandas()
            missed = ((table.low > 0.6) | (table.high < 0.6)).any()
            failures.append([missed, 0 not in found.contenders, table.lead_low.iloc[1] > 0])
    assert all(rarely(family, delta) for family in np.transpose(failures[::2]))
    assert not any(rarely(family, delta) for family in np.transpose(failures[1::2])[[0, 2]])


def test_sixty_groups_of_twenty_copies_are_sixty_draws():
    right = np.arange(60) < 45
    copied = score(np.repeat(right, 20), groups=np.repeat(np.arange(60), 20))
    single, exact = score(right, groups=np.arange(60)), score(right)
    assert (copied.rows, copied.groups) == (1200, 60)
    assert (copied.low, copied.high) == (single.low, single.high)
    assert 0.5 < copied.low < exact.low < exact.high < copied.high < 1


def test_every_group_counts_equally():
    truth, groups = ["a"] * 8 + ["b", "b"], ["big"] * 8 + ["x", "y"]
    found = score({"all a": ["a"] * 10, "all b": ["b"] * 10}, truth, groups=groups)
    assert (found.best, found.constant) == ("all b", "b")
    assert [found.accuracy, found.constant_accuracy] == pytest.approx([2 / 3, 2 / 3])
    recall = score(["a", "b", "b", "a", "b"], list("aaaab"), groups=[1, 1, 1, 2, 2]).recall()
    assert recall.recall.tolist() == pytest.approx([(1 / 3 + 1) / 2, 1])


def wealth(values, mean):
    bets = [0.95] + [2 ** -(i + 0.5) for i in range(9) if i + 0.5 < 1 + math.log2(len(values)) / 2]
    return mpmath.fsum(mpmath.fprod(1 + b * (x / mean - 1) for x in values) for b in bets) / len(
        bets
    )


@given(st.integers(0, 2**32), st.integers(2, 40))
def test_groups_against_a_plain_version(seed, count):
    rng, level = np.random.default_rng(seed), 0.3 / 3
    groups = np.repeat(np.arange(count), rng.integers(1, 6, size=count))
    right = pd.DataFrame(rng.random((len(groups), 4)) < rng.uniform(0.3, 0.9, 4))
    found = score(right, delta=0.3, groups=groups)
    shares, table = right.groupby(groups).mean(), found.to_pandas()

    def p_value(i, j):
        return min(1, 1 / float(wealth((1 + shares[i] - shares[j]) / 2, 0.5)))

    survivors = {j for j in right if all(p_value(i, j) > level for i in right)}
    assert set(found.contenders) == survivors
    for model, line in table.iterrows():
        assert line.accuracy == pytest.approx(shares[model].mean())
        assert line.p_value == pytest.approx(p_value(found.best, model))
        assert line.lead_low <= line.lead <= line.lead_high
        for values, limit in (shares[model], line.low), (1 - shares[model], 1 - line.high):
            assert limit == 0 or wealth(values, limit) == pytest.approx(8 / 0.3, rel=1e-4)


def test_betting_limits_cover_a_coin_under_its_exact_law():
    heads = np.arange(41)
    low, high = np.transpose([mean_limits((np.arange(40) < k) * 1.0, 0.1) for k in heads])
    rates = np.linspace(0.001, 0.999, 999)[:, None]
    chances = stats.binom.pmf(heads, 40, rates)
    for missed in rates < low, rates > high:
        assert 0.001 < (chances * missed).sum(axis=1).max() <= 0.05


def test_the_planned_sizes_give_what_they_promise():
    n = holdout_size(width=0.01, accuracy=0.95)
    for rows, fits in (n, True), (n - 1, False):
        found = score(correct=round(0.95 * rows), of=rows)
        assert (found.accuracy - found.low <= 0.01) == fits
    n, rng = paired_size(lead=0.1, disagreement=0.3), np.random.default_rng(2)
    samples = rng.multinomial(n, [0.5, 0.2, 0.1, 0.2], size=200)
    shown = [score(pair(*counts)).contenders == ["first"] for counts in samples]
    assert stats.binomtest(sum(shown), 200, 0.8).pvalue > 1e-4
