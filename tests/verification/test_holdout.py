"""The upper limit on a held-out loss, against its definition."""

import math

import numpy as np
import pytest

from verification._audit.holdout import held_out
from verification._audit.losses import BoundedLoss


@pytest.mark.parametrize("delta", [0.05, 1e-3])
def test_the_limit_is_where_the_average_bet_has_won_one_over_delta(delta):
    losses = np.repeat([0.0, 1.0, 4.0], [10, 5, 1])
    limit = held_out(losses, BoundedLoss.named("hinge", 4, np.array([0, 1])), delta).upper
    bets = [0.95, 2**-0.5, 2**-1.5, 2**-2.5]  # for 16 rows
    wealth = [math.prod(1 - b + b * (4 - x) / (4 - limit) for x in losses) for b in bets]
    assert np.mean(wealth) == pytest.approx(1 / delta, rel=1e-8)
