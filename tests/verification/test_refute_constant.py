"""With a free constant C, a result says no more than its certificate and its formula show."""

import ast
import itertools
import math
import operator
import random

import mpmath
import pytest

from verification import refute, replay
from verification._refute.candidates import Point
from verification._refute.monotone import rises

POINT = Point(10, 0.25, 0.125)


@pytest.mark.parametrize(
    "formula",
    [
        "3*gamma*log(C)/C",  # 1.1 gamma at C = 2.7
        "gamma/2 + max(0, 1 - (C - 7)^2)",  # it is high only between 6 and 8
        "gamma/2 + max(0, min(C - 1e20, 2e20 - C))",
        "gamma/2 + 1/(7 - C)",  # it rises on each side of a pole
        "gamma/2 + C*(1 - (1 + 1e-40))",  # floats see no C in it
        "C*gamma*log(log(n))",  # at n = 2 alone
    ],
)
def test_a_formula_that_can_fall_is_refused(formula):
    with pytest.raises(ValueError, match="must not fall as C rises"):
        refute(f"mean <= {formula}")


def test_a_fall_inside_the_region_is_no_refutation():
    spike = "max(0, 1 - (n - 3)^2) * (max(0, 1 - (C - 7)^2) - 1)"  # 0 unless n = 3
    with pytest.raises(ValueError, match="cannot be proved of it at n = 3"):
        refute(f"mean <= gamma + {spike}", n=(2, 4), gamma=0.1)


@pytest.mark.parametrize(
    "formula",
    [
        "C*(gamma*log(n)*log(n/delta) + sqrt(log(1/delta)/n))",
        "C*gamma + C*sqrt(log(C/delta)/n)",
        "sqrt(C*log(C/delta)/n)",
        "(gamma + (log(C/delta)/n)^0.5)*C",
        "C*(sqrt(n + 1) - sqrt(n)) + C^2*(gamma - gamma^2)",
        "exp(C*gamma) - 1",
        "gamma*log(n)^C + delta^(-C)",
        "C*log(1 + C)*gamma",
        "1 - exp(-C*gamma) - 1/C",
        "min(1, ceil(C*log2(n))*gamma)",
    ],
)
def test_the_usual_formulas_are_proved_to_rise(formula):
    assert rises(formula, POINT)


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["C", "C", "C", "n", "gamma", "0", "1", "2", "3", "0.5"])
    shapes = ["(A + B)", "(A - B)", "(A * B)", "(A * B)", "(A / B)", "(A ** B)", "(-A)"]
    shapes += ["sqrt(A)", "log(A)", "exp(A)", "floor(A)", "min(A, B)", "max(A, B)"]
    parts = [random_formula(rng, rng.randrange(depth)) for _ in "AB"]
    return rng.choice(shapes).replace("A", parts[0]).replace("B", parts[1])


def in_mpmath(formula, C):
    """Return the value, or None if a step has no real one of modest size."""

    def real(function):
        def checked(*arguments):
            value = function(*arguments)
            if not isinstance(value, mpmath.mpf) or not abs(value) < 1e6:
                raise ArithmeticError
            return value

        return checked

    def power(base, exponent):
        if base == 0 and exponent <= 0:
            raise ArithmeticError
        return base**exponent

    steps = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
    steps |= {ast.Div: operator.truediv, ast.Pow: power, "min": min, "max": max}
    steps |= {name: getattr(mpmath, name) for name in ("sqrt", "log", "exp", "floor")}

    def value(node):
        match node:
            case ast.Constant(number):
                return mpmath.mpf(number)
            case ast.Name(name):
                return mpmath.mpf({"C": C, **POINT._asdict()}[name])
            case ast.UnaryOp(_, part):
                return -value(part)
            case ast.BinOp(left, step, right):
                return real(steps[type(step)])(value(left), value(right))
            case ast.Call(ast.Name(name), parts):
                return real(steps[name])(*map(value, parts))

    try:
        return value(ast.parse(formula, mode="eval").body)
    except ArithmeticError:
        return None


def test_no_random_formula_that_is_proved_to_rise_falls():
    rng = random.Random(0)
    formulas = {random_formula(rng, 5) for _ in range(1500)}
    proved = [formula for formula in formulas if formula.count("C") and rises(formula, POINT)]
    assert len(proved) > 300
    constants = [1e-5, 0.01, 0.1, 0.25, 0.4, 0.5, 0.9, 1, 1.1, 1.5, 2, 2.7, 3, 4, 9, 11, 1e3, 1e5]
    with mpmath.workdps(60):
        for formula in proved:
            values = [value for C in constants if (value := in_mpmath(formula, C)) is not None]
            assert all(b >= a - 1e-40 for a, b in itertools.pairwise(values)), formula


def test_a_refutation_of_every_constant_says_what_it_rests_on():
    found = refute("mean <= min(C, gamma/2)", n=2)
    assert str(found).startswith("Refuted for every C from 1e-30 to 1e30.")
    assert "The certificate is for C = 1e30" in str(found)
    assert replay(found.certificate)


def test_a_python_function_is_refuted_for_one_constant_only():
    found = refute(lambda gamma, C: gamma if 6 < C < 8 else gamma / 2, "mean", n=2)
    assert str(found).startswith("Refuted for C = 1e30.")
    assert "cannot be proved of a Python function" in str(found)
    page = found._repr_markdown_()
    assert page.startswith("# Refuted for C = 1e+30:")
    assert "does not run the Python function" in page
    survivor = str(refute(lambda gamma, C: C * gamma, "mean", n=1000, gamma=0.1))
    assert "the least only if the function never falls" in survivor
    assert "on trust" in survivor
    with pytest.raises(ValueError, match="lower for C = 10 than for C = "):
        refute(lambda gamma, C: 3 * gamma * math.log(C) / C, "mean")


@pytest.mark.parametrize(
    ("formula", "least"),
    [
        ("gamma*sqrt(log(C*1e6))", math.e / 1e6),  # it has no value below C = 1e-6
        ("gamma*sqrt(log(C/5))", 5 * math.e),  # nor this one at C = 1
        ("gamma*exp(C - 20)", 20),  # it overflows at a large C
    ],
)
def test_the_least_constant_where_some_constants_give_no_value(formula, least):
    found = refute(f"mean <= {formula}", n=1000, gamma=0.1)
    assert found.constant == pytest.approx(least)
    assert replay(found.certificate)


@pytest.mark.parametrize("formula", ["min(exp(C), gamma/2)", "gamma/2 - sqrt(5 - C)"])
def test_a_constant_does_not_survive_by_having_no_value(formula):
    with pytest.raises(ValueError, match="too small as far as C can be raised"):
        refute(f"mean <= {formula}", n=1000, gamma=0.1)


def test_the_theorems_ceiling_covers_the_points_that_were_searched():
    found = refute("mean <= C*(gamma + 1e-9)*min(1, gamma*1e9)^2", n=1000, gamma=(1e-12, 1e-9))
    assert found.constant == pytest.approx(1e6 / 1001)
    [trend] = found.growth
    assert (trend.ceiling, trend.growing) == (None, True)
