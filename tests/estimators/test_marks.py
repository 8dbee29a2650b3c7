import itertools
import math

import mpmath
import numpy as np
import pytest

from estimators import (
    FixedOrderSGD,
    GradientDescent,
    RegularizedERM,
    easy_population,
    marks_population,
    orthogonal_population,
    sample_gaps,
)
from verification import guarantee


def descent(step, steps, radius=1):
    return GradientDescent(loss="marks", step=step, steps=steps, radius=radius)


def losses(w, marks):
    return np.maximum(np.linalg.norm(marks * w, axis=1), w.max())


def explicit_gap(w, sample):
    """Take the true risk over every marking of the coordinates where w is not 0."""
    used = np.append(w[w != 0], 0.0)
    markings = np.array(list(itertools.product([0, 1], repeat=len(used))))
    return losses(used, markings).mean() - losses(w, sample).mean()


@pytest.mark.parametrize("n", [1, 4, 10])
@pytest.mark.parametrize(("step", "steps"), [(0.5, 1), (0.05, 6), (1 / 3, 9)])
def test_descent_run_literally_has_the_same_gap(n, step, steps):
    rng = np.random.default_rng(n)
    sample = rng.integers(2, size=(n, 40 * 2**n))
    w = np.zeros(sample.shape[1])
    for _ in range(steps):
        gradient = np.zeros_like(w)
        gradient[np.flatnonzero((w == w.max()) & ~sample.any(axis=0))[0]] = 1
        for other in (w + gradient, w - gradient, rng.normal(size=len(w))):  # it is a subgradient
            assert (losses(other, sample) >= losses(w, sample) + gradient @ (other - w)).all()
        w -= step * gradient
        w /= max(1, np.linalg.norm(w))
    found = sample_gaps(descent(step, steps), marks_population(), n=n, trials=3, rng=0)
    assert found == pytest.approx([explicit_gap(w, sample)] * 3, rel=1e-13)


def test_one_empirical_minimiser_has_a_gap_of_a_half_and_erm_has_none():
    sample = np.random.default_rng(0).integers(2, size=(8, 10_000))
    w = np.zeros(10_000)
    w[np.argmin(sample.any(axis=0))] = -1
    assert losses(w, sample).max() == 0
    assert explicit_gap(w, sample) == 0.5
    learner = RegularizedERM(loss="marks", lam=0.1, radius=1)
    assert not sample_gaps(learner, marks_population(), n=8, trials=3).any()
    assert guarantee(learner, marks_population(), n=1000).gamma == pytest.approx(0.02)


@pytest.mark.parametrize("steps", [1, 2, 100, 257, 3001])
def test_the_gap_is_the_mean_root_of_a_binomial(steps):
    with mpmath.workdps(30):
        exact = sum(math.comb(steps, k) * mpmath.sqrt(k) for k in range(steps + 1)) / 2**steps
    [gap] = sample_gaps(descent(1e-3, steps), marks_population(), n=10, trials=1)
    assert gap == pytest.approx(1e-3 * float(exact), rel=1e-13)


def test_the_most_steps_agree_with_the_expansion_and_may_reach_the_sphere():
    steps = 10**7
    [gap] = sample_gaps(descent(steps**-0.5, steps), marks_population(), n=10, trials=1)
    assert gap == pytest.approx(0.5**0.5 * (1 - 1 / (8 * steps)), rel=1e-12)


def test_descent_is_within_3_of_the_mean_bound_far_above_the_sampling_error():
    learner, n = descent(5e-5, 100), 1e10
    proved = guarantee(learner, marks_population(), n=n, method="feldman_vondrak")
    [gap] = sample_gaps(learner, marks_population(), n=n, trials=1)
    assert proved.gamma == pytest.approx(100 / n**0.5)
    assert proved.gamma / gap == pytest.approx(2.832, abs=5e-4)
    assert (round(proved.gap, 3), proved.loss_range, proved.vacuous) == (0.806, 1, False)


@pytest.mark.parametrize(
    ("learner", "population", "message"),
    [
        (descent(0.2, 100), marks_population(), "must be at most the radius"),
        (RegularizedERM(lam=1), marks_population(), "loss must be 'marks'"),
        (descent(0.1, 1), easy_population(), "needs marks_population"),
        (descent(0.1, 1), orthogonal_population(), "needs marks_population"),
    ],
)
def test_what_the_law_does_not_cover_is_refused(learner, population, message):
    with pytest.raises(ValueError, match=message):
        sample_gaps(learner, population, n=10, trials=1)


def test_the_marks_loss_needs_a_radius_and_is_not_for_sgd():
    with pytest.raises(ValueError, match="radius must be given for the marks loss"):
        descent(0.1, 1, radius=None)
    with pytest.raises(ValueError, match="smooth loss"):
        FixedOrderSGD(loss="marks", step=0.1, radius=1)
