"""The sample certificates, and the arithmetic that the tests of their checker share."""

import json
from fractions import Fraction as F
from pathlib import Path

import mpmath

from verification._replay import enclose

FORMATS = Path(__file__).parent / "formats"
HAIR = F(1, 10**40)
mp = mpmath.mp.clone()
mp.dps = 100


def real(x):
    return mp.mpf(x.numerator) / x.denominator


def sample(kind):
    return json.loads((FORMATS / f"certificate-1-{kind}.json").read_bytes())


def lower(witness, n, statistic="mean", gamma=1, delta=None):
    point = {"n": n, "gamma": str(gamma), "delta": delta and str(delta), "C": None}
    return enclose({"format": 1, "conjecture": f"{statistic} <= 0", "witness": witness} | point)[0]
