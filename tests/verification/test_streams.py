import numpy as np
import pytest

from tests.verification.toys import Toy, claim, run_toys, subject
from verification._execution import evidence
from verification._statistics import streams
from verification._statistics.moments import SecondMoment
from verification._statistics.streams import Stream

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "values",
    [
        RNG.standard_normal(1000),
        RNG.integers(-2, 3, 1000) / 3,
        1e9 + RNG.integers(4, size=1000) * np.spacing(1e9),
        np.array([0.0, -0.0, 5e-324, -1e300] * 50) / 1e150,
    ],
)
def test_a_stream_in_small_blocks_agrees_with_numpy(values, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 16)
    stream = Stream(lambda: iter(np.array_split(values, 13)), len(values))
    for rank in (1, 2, 17, len(values) // 2, len(values)):
        assert stream.largest(rank) == np.sort(values)[-rank]
    assert stream.absolute.quantile(0.1) == np.quantile(abs(values), 0.9, method="inverted_cdf")
    assert stream.summary.mean == pytest.approx(values.mean())
    assert stream.variance == pytest.approx(values.var(ddof=1), abs=1e-13)
    assert stream.summary[2:] == (values.min(), values.max())
    assert stream.count(lambda v: v > 0) == np.sum(values > 0)


def test_checks_do_not_depend_on_the_size_of_a_block(monkeypatch):
    def checks():
        toy = Toy("toy", lambda rng, trials: rng.random(trials), chunk_size=7)
        claims = [claim(0.95), claim(0.4, SecondMoment("x"), id="moment")]
        return run_toys(claims, [subject(toy, 1000)]).checks

    whole = checks()
    for module in (streams, evidence):
        monkeypatch.setattr(module, "BLOCK", 30)
    tail, moment = checks()
    assert tail == whole[0]
    assert moment.interval == pytest.approx(whole[1].interval, rel=1e-14)
