"""The sign and the size of an audit's gaps, for learners whose gaps are known."""

from types import SimpleNamespace

import numpy as np
import pytest

from verification._audit.draws import Draws
from verification._audit.findings import summary
from verification._audit.losses import BoundedLoss
from verification._audit.models import Derivation
from verification._audit.refits import GAP, OUT_OF_BAG, RESAMPLED, UNSEEN, Refits


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_is_the_loss_elsewhere_less_the_training_loss(sign):
    """One learner errs on just the rows that it has not seen, and the other on just the rest."""
    y, samples = np.zeros(200, int), []

    def fit(sample, rng):
        samples.append(counts := sample.counts)
        wrong = counts == 0 if sign > 0 else counts > 0
        return SimpleNamespace(outputs=lambda reads: wrong.astype(int))

    loss, none = BoundedLoss.named("zero_one", None, y), np.arange(0)
    refits = Refits(SimpleNamespace(y=y, fit=fit, set_aside=0), loss, Draws.of(200), none, n=50)
    gaps = refits.trial(refits.columns(Derivation(1, 1, "")), np.random.default_rng(0))
    missed = np.mean(samples[0] == 0)
    on_table = dict.fromkeys((GAP, RESAMPLED), sign * missed)
    assert gaps == pytest.approx(on_table | {OUT_OF_BAG: sign, UNSEEN: sign})


def test_a_trial_sets_aside_its_own_rows_and_takes_its_cap_from_them():
    """The learner is exact on the rows that it sees, and far off on all the others."""
    y, samples = np.arange(200.0), []

    def fit(sample, rng):
        samples.append(sample)
        return SimpleNamespace(outputs=lambda reads: np.where(sample.seen, y, 1e9))

    own = np.array([0, 1, 2])
    model, loss = (
        SimpleNamespace(y=y, fit=fit, set_aside=3),
        BoundedLoss.named("absolute", None, y[own]),
    )
    refits = Refits(model, loss, Draws.of(200), own, 50)
    gaps = refits.trial(refits.columns(Derivation(1, 2, "")), np.random.default_rng(0))
    drawn, distinct, conditional = samples
    assert gaps[OUT_OF_BAG] == np.ptp(drawn.aside) > 2
    assert gaps[UNSEEN] == np.ptp(distinct.aside) > 2
    assert distinct.seen.sum() == 53
    assert gaps[GAP] == pytest.approx(2 * np.mean(~conditional.seen))
    assert conditional.aside is own


def test_a_summary_runs_from_the_fifth_percentile_to_the_ninety_fifth():
    found = summary(np.arange(101.0))
    assert (found.low, found.median, found.high, found.mean) == (5, 50, 95, 50)
    assert found.standard_error == pytest.approx((102 / 12) ** 0.5)
