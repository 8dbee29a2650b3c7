import math

import mpmath as mp
import numpy as np
import pytest

import bounds
from tests.bounds import oracle

SHAPE = {"radius": 3, "lipschitz": 0.7, "loss_range": 2}


@pytest.mark.parametrize("method", bounds.TAIL_METHODS)
def test_excess_risks_match_mpmath(method):
    def expected(gamma, bias):
        return float(
            2 * oracle.tails(1e6, gamma / 2, 0.005)[method] + bias + 2 * mp.sqrt(mp.log(200) / 2e6)
        )

    point = {"n": 1e6, "delta": 0.01, "method": method, **SHAPE}
    erm = bounds.erm_excess_risk(lam=0.02, solver_error=1e-5, **point)
    assert erm == pytest.approx(expected(0.98 / 2e4 + 1.4e-5, 0.09 + 0.7e-5), rel=1e-11)
    descent = bounds.gd_excess_risk(step=0.5, steps=40, smoothness=2, **point)
    assert descent == pytest.approx(expected(0.98 * 20 / 1e6, 9 / 40), rel=1e-11)


@pytest.mark.parametrize("method", ["best", "published", *bounds.TAIL_METHODS])
@pytest.mark.parametrize(("n", "delta"), [(10, 0.5), (1e6, 0.05), (1e15, 1e-12), (1e9, 1e-200)])
def test_no_lam_or_step_on_a_fine_grid_beats_the_best_one(method, n, delta):
    point = {"n": n, "delta": delta, "method": method, **SHAPE}
    best = bounds.erm_excess_risk(lam=bounds.best_erm_lam(**point), **point)
    assert best <= bounds.erm_excess_risk(lam=np.logspace(-12, 6, 3000), **point).min() * (
        1 + 1e-10
    )
    point |= {"steps": 300, "smoothness": 0.25}
    best = bounds.gd_excess_risk(step=bounds.best_gd_step(**point), **point)
    assert best <= bounds.gd_excess_risk(step=np.geomspace(1e-9, 4, 3000), **point).min() * (
        1 + 1e-10
    )


def test_the_excess_risk_needs_a_smaller_step_than_stability_does():
    with pytest.raises(ValueError, match=r"step must be at most 1/smoothness .* got 1\.5"):
        bounds.gd_excess_risk(n=10, step=1.5, steps=1, smoothness=1, delta=0.1)


def test_stochastic_and_private_constants():
    descent = {"step": 0.25, "smoothness": 1, "lipschitz": 3}
    assert bounds.sgd_stability(n=50, steps=20, **descent) == pytest.approx(1.8)
    assert bounds.fixed_order_sgd_stability(epochs=2, **descent) == pytest.approx(9)
    with pytest.raises(ValueError, match=r"smoothness must .* got None"):
        bounds.sgd_stability(n=50, steps=20, **descent | {"smoothness": None})
    assert 0.5 <= bounds.private_prediction_stability(eps=math.log(3)) < 0.5 + 1e-14
    assert bounds.private_prediction_stability(
        eps=math.log(3), method="feldman_vondrak"
    ) == pytest.approx(2)
