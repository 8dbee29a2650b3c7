"""The checker's own reader of formulas."""

from fractions import Fraction as F

import pytest

from tests.verification.certificates import HAIR, mp, real
from verification._replay import Rejected
from verification._replay._formula import evaluate

POINT = {"n": F(1024), "gamma": F(1, 10), "delta": F(1, 20), "C": None}


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("0.1 + .2 - 3e-1", 0),
        ("ceil(log2(n)) + floor(log2(1/8))", 7),
        ("sqrt(1/4) + 8^(2/3) + n**-0.1", 5),
        ("-2^2 + 2^3^2 + 2^-1 + (-2)^3", F(1001, 2)),
        ("8/4/2 - 1 - +1", -1),
        ("min(gamma, delta, 1) + max(-1, -2)", F(-19, 20)),
        ("log(1) + exp(0) + sqrt(0) + floor(-pi) + ceil(e)", 0),
        ("(" * 50 + "1" + ")" * 50, 1),
    ],
)
def test_rational_formulas_are_exact(formula, value):
    assert evaluate(formula, POINT) == (value, value)


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("pi", +mp.pi),
        ("e", +mp.e),
        ("-sqrt(2)", -mp.sqrt(2)),
        ("log(delta)", -mp.log(20)),
        ("log2(3/4)", mp.log(3, 2) - 2),
        ("exp(-1000/3)", mp.exp(mp.mpf(-1000) / 3)),
        ("gamma^-pi", 10**mp.pi),
        ("(1 - pi)^-3 * (2 - e)", (1 - mp.pi) ** -3 * (2 - mp.e)),
        ("(1 + 1e-9)^1e9", (1 + mp.mpf("1e-9")) ** 10**9),
    ],
)
def test_irrational_formulas_are_enclosed(formula, value):
    low, high = map(real, evaluate(formula, POINT))
    assert low < value < high < low + abs(value) * 1e-45


@pytest.mark.parametrize("formula", ["exp(-1e8)", "0.5^1e900", "1e-99999999", "(pi - pi)^2"])
def test_tiny_values_are_enclosed_from_zero(formula):
    low, high = evaluate(formula, POINT)
    assert low == 0 < high < HAIR


@pytest.mark.parametrize(
    "formula",
    [
        *["", "1 +", "(1", "1)", "2n", "1 2", "0x10", "1_0", "٣", "1 <= 2", "7 // 2", "n.real"],
        *["x", "C", "abs(1)", "sqrt", "log(2, 3)", "min(1)", "max(1, 2,)", "__import__('os')"],
        *["1/0", "1/(pi - pi)", "log(0)", "log2(0)", "sqrt(pi - pi)", "(-8)^(1/3)", "0^0", "0^-1"],
        *["9^9^9^9", "exp(1e8)", "1e99999999", "1e600 * 1e600", "min(1, 1/0)"],
        *["(" * 51 + "1" + ")" * 51, "-" * 900 + "1", "1+" * 500 + "1"],
    ],
    ids=lambda formula: formula[:20],
)
def test_bad_formulas_are_refused(formula):
    with pytest.raises(Rejected, match="formula: "):
        evaluate(formula, POINT)
