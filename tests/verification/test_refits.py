"""The sign and the size of an audit's gaps, for learners whose gaps are known."""

from types import SimpleNamespace

import numpy as np
import pytest

from verification._audit.losses import BoundedLoss
from verification._audit.refits import GAP, OUT_OF_BAG, UNSEEN, Refits, summary


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gap_is_the_loss_elsewhere_less_the_training_loss(sign):
    """One learner errs on just the rows that it has not seen, and the other on just the rest."""
    y, samples = np.zeros(200, int), []

    def fit(counts, rng):
        samples.append(counts)
        wrong = counts == 0 if sign > 0 else counts > 0
        return SimpleNamespace(outputs=lambda reads: wrong.astype(int))

    refits = Refits(SimpleNamespace(y=y, fit=fit), BoundedLoss.named("zero_one", None, y), n=50)
    gaps = refits.trial(refits.columns(1), np.random.default_rng(0))
    missed = np.mean(samples[0] == 0)
    assert gaps == pytest.approx({GAP: sign * missed, OUT_OF_BAG: sign, UNSEEN: sign})


def test_a_summary_runs_from_the_fifth_percentile_to_the_ninety_fifth():
    found = summary(np.arange(101.0))
    assert (found.low, found.median, found.high, found.mean) == (5, 50, 95, 50)
    assert found.standard_error == pytest.approx((102 / 12) ** 0.5)
