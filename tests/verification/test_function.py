"""The sign and the size of the gap of a user's function."""

from types import SimpleNamespace

import numpy as np
import pytest

from verification._measuring.function import Function


@pytest.mark.parametrize(("seen", "unseen"), [(0.5, 2), (2, 0.5)])
def test_a_samplers_gap_is_the_fresh_mean_less_the_samples(seen, unseen):
    function = Function(lambda S, z: seen if z in S else unseen, loss_range=2, vectorized=False)
    source = SimpleNamespace(draw=lambda rng, size: rng.random(size))  # never repeats a point
    assert function.gap(source, 5, 20, np.random.default_rng(0)) == unseen - seen
