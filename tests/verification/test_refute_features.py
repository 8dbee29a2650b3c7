"""`refute` searches the witnesses with features through their records."""

from fractions import Fraction

import numpy as np
import pytest

import bounds
from verification import refute, replay
from verification._catalog.witnesses import WITNESSES
from verification._refute import families
from verification._refute.formula import statistic_of

FEATURES = [record for record in WITNESSES if record.features]
every_feature = pytest.mark.parametrize("record", FEATURES, ids=lambda record: record.name)
# Hoeffding's bound, plus the larger of the memorizer's gap and the rare feature's.
THE_LARGER_GAP = "tail <= gamma*max(1, log(1/delta)/4) + sqrt(log(1/delta)/(2*n))"


@every_feature
@pytest.mark.parametrize("gamma", [0, 1e-9, 0.05, 0.3, 1])
def test_refute_and_the_suite_mean_the_same_gaps(record, gamma):
    n, h, excess = 40, 23, np.arange(1.0, 18)
    for target in (1, 3, 17):
        settings = {name: int(x) for name, x in record.features.settings(target).items()}
        law = record.type(n=n, gamma=gamma, threshold=h, **settings).law()
        exact = [float(Fraction(value, law.unit)) for value in law.values]
        gaps = record.features.gaps(n, gamma, h, excess, **settings)
        assert gaps == pytest.approx(exact, rel=1e-13, abs=0)
        assert exact == sorted(exact)


@every_feature
def test_a_feature_comes_near_its_lower_bound_at_every_delta(record):
    tail, deltas = statistic_of("tail"), (1e-12, 1e-6, 1e-3)
    members = families.members(10**6, 0.01, tail, deltas[0], False, deltas)
    reached = [tail.of(law, np.array(deltas)) for label, law, _ in members if label == record.label]
    proved = bounds.tail_lower(n=1e6, gamma=0.01, delta=deltas, method=record.name)
    shares = np.max(reached, axis=0) / proved
    assert np.all((shares > 0.95) & (shares < 1 + 1e-12))


@pytest.mark.parametrize(
    ("conjecture", "ranges"),
    [
        (THE_LARGER_GAP, {"n": 50, "gamma": (0.1, 1), "delta": (1e-3, 0.1)}),
        (THE_LARGER_GAP, {"n": 1e6, "gamma": (1e-3, 0.1)}),
        ("moment(8) <= gamma + 1/sqrt(n)", {"n": 1e7, "gamma": (0.01, 0.1)}),
    ],
)
def test_only_the_memorizing_feature_refutes_these(conjecture, ranges, monkeypatch, tmp_path):
    found = refute(conjecture, **ranges, out=tmp_path)
    assert (found.refuted, found.family) == (True, "memorizing feature")
    assert "a stable memorizing_feature witness" in replay(tmp_path).reason
    assert replay(tmp_path)
    assert "a(c − 1)" in (tmp_path / "refutation.md").read_text("utf-8")

    others = [record for record in WITNESSES if record.name != "memorizing_feature"]
    monkeypatch.setattr(families, "WITNESSES", others)
    assert not refute(conjecture, **ranges).refuted
