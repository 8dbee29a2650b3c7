"""The Rademacher envelope: its values, its validity, and the learners that get it."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import binom

import bounds
from estimators import (
    AveragedSGD,
    FixedOrderSGD,
    GradientDescent,
    NearestNeighbour,
    PrivatePredictor,
    RegularizedERM,
    anes96,
)
from tests.verification.toys import Toy, claim, only_check, subject
from verification import verify
from verification._instances.protocols import Column, Envelope, LinearEnvelope
from verification._own.additions.learners import OwnLearner
from verification._statistics.moments import AbsMean, SecondMoment, SizeOfMean
from verification._statistics.quantiles import Quantile
from verification._topics.stability.instances import GAP, LearnerOnTable

UNIT_BALL = LinearEnvelope(lipschitz=1, radius=1, n=10**4, loss_range=2)


def envelope_of(learner):
    return LearnerOnTable(learner, "anes96", anes96(), 100).columns[GAP].linear


@pytest.mark.parametrize("table", [None, Envelope(mean=0.5, n=10**4, loss_range=2)])
@pytest.mark.parametrize(
    ("statistic", "level"),
    [
        (SizeOfMean("x"), 0.02),
        (AbsMean("x"), 0.03),
        (SecondMoment("x"), 0.001),
        (Quantile("x"), 0.0444775),
        (Quantile("x", absolute=True), 0.0471620),
    ],
)
def test_a_check_is_trivial_from_the_envelope_up(statistic, level, table):
    column = Column(-2, 2, table, linear=UNIT_BALL)
    zeros = Toy("zeros", lambda rng, trials: np.zeros(trials), column, params={"delta": 0.05})
    for factor, trivial in (1.00001, True), (0.99999, False):
        stated = claim(level * factor, statistic, kind="control")  # a control is never left out
        assert only_check(stated, subject(zeros, 100)).trivial == trivial


@pytest.mark.parametrize("n", [1, 2, 10, 1000])
def test_it_covers_the_worst_model_in_the_ball(n):
    """For the loss 1/2 + yw with a fair y, the worst w has a gap of R |mean y|."""
    radius, ones = 3.0, np.arange(n + 1)
    gaps, chances = radius * np.abs(2 * ones / n - 1), binom.pmf(ones, n, 0.5)
    envelope = LinearEnvelope(1, radius, n, 2 * radius)
    assert envelope.mean / 3 < chances @ gaps <= envelope.mean
    assert chances @ gaps**2 <= envelope.absolute.rms**2
    for delta in (0.5, 0.05, 1e-9):
        assert chances[gaps > envelope.above(delta)].sum() <= delta


@pytest.mark.parametrize(
    "learner",
    [
        RegularizedERM(loss="hinge", lam=0.1, radius=1),
        GradientDescent(loss="linear", step=1, steps=2, radius=1),
    ],
)
def test_it_takes_the_learners_constants(learner):
    assert envelope_of(learner) == LinearEnvelope(1, 1, 100, 2)


def test_an_unconstrained_learner_gets_the_ball_that_it_cannot_leave():
    envelope = envelope_of(RegularizedERM(loss="hinge", lam=0.01))
    assert 10 < envelope.radius < 10.001


def test_only_built_in_linear_models_have_it():
    assert envelope_of(FixedOrderSGD(step=0.1, radius=1))
    assert envelope_of(AveragedSGD(step=0.1, steps=2, radius=1))
    assert envelope_of(PrivatePredictor(eps=0.5, parts=3)) is None
    assert envelope_of(NearestNeighbour()) is None
    guarded = SimpleNamespace(learner=RegularizedERM(lam=1, radius=1), loss_range=1.0)
    own = OwnLearner(guarded, "anes96", anes96(), 100, gamma=0.1)
    assert own.columns[GAP].linear is None


@pytest.mark.parametrize("loss", ["logistic", "squared", "hinge", "linear"])
@pytest.mark.parametrize("radius", [1e-3, 1, 1e3])
def test_it_implies_the_headline_bound_for_every_loss(loss, radius):
    envelope = envelope_of(RegularizedERM(loss=loss, lam=1, radius=radius))
    assert envelope.lipschitz * radius <= 2 * envelope.loss_range
    for delta in (0.999, 0.05, 1e-12):
        unit = bounds.tail(n=100, gamma=0, delta=delta, method="feldman_vondrak")
        assert envelope.above(delta) < envelope.loss_range * unit


def test_a_check_that_the_table_does_not_imply_is_trivial_by_it():
    learner = RegularizedERM(lam=1, radius=1)
    instance = LearnerOnTable(learner, "anes96", anes96(), 10**4)
    only = "stability.tail.log_free@*,delta=0.05"
    [check] = verify(learners=[(learner, anes96(), 10**4)], only=only, jobs=1).checks
    assert (check.verdict, check.trivial) == ("holds", True)
    assert check.bound < instance.columns[GAP].envelope.at(0.05)
