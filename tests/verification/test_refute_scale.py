"""The search finds at gamma = 1e-12 what it finds at gamma = 0.01."""

import math
from fractions import Fraction

import pytest

from verification import refute, replay
from verification._refute import spaces
from verification._refute.candidates import Point, written
from verification._refute.formula import statistic_of
from verification._refute.programs import best_table
from verification._replay import enclose

GAMMAS = [1e-2, 1e-5, 9.87654321e-6, 1e-7, 1e-8, 1e-10, 1e-12]


@pytest.mark.parametrize("gamma", GAMMAS)
@pytest.mark.parametrize(("n", "symbols"), [(10, 2), (5, 3)])
def test_the_worst_mean_on_an_alphabet_is_found_at_every_scale(gamma, n, symbols):
    found = refute("mean <= 0.4*gamma", n=n, alphabet=symbols, gamma=gamma)
    assert found.refuted
    assert replay(found.certificate)
    # A fresh z differs from the point that it replaces with probability 1 - 1/symbols.
    assert found.value / gamma == pytest.approx(1 - 1 / symbols, rel=1e-6)


@pytest.mark.parametrize("gamma", GAMMAS)
@pytest.mark.parametrize(
    ("conjecture", "options"),
    [
        ("mean <= gamma*(1 - 1e-8)", {"n": 1000}),
        ("tail <= gamma/10", {"n": 4, "delta": 0.5, "alphabet": 2}),
        ("second_moment <= 1/(4*n)", {"n": 10}),  # only the terms in gamma break these two
        ("second_moment <= 2/(9*n)", {"n": 5, "alphabet": 3}),
        (lambda gamma: 0.9 * gamma, {"statistic": "mean", "n": 3}),
    ],
)
def test_a_false_conjecture_is_refuted_at_every_scale(gamma, conjecture, options):
    found = refute(conjecture, gamma=gamma, **options)
    assert found.refuted
    assert replay(found.certificate)


@pytest.mark.parametrize("gamma", [0, *GAMMAS])
@pytest.mark.parametrize("conjecture", ["mean <= gamma", "mean <= exp(gamma) - 1"])
def test_rounding_shows_no_violation_of_a_theorem(gamma, conjecture):
    found = refute(conjecture, n=(3, 4), gamma=gamma)
    assert (found.refuted, found.unconfirmed) == (False, 0)


@pytest.mark.parametrize("gamma", [0, *GAMMAS])
def test_a_table_attains_a_true_bound_and_does_not_pass_it(gamma):
    # On two symbols the gap is (M(S, 0) - M(S, 1)) (1/2 - count/n).
    found = refute("second_moment <= 1/(4*n)", n=10, alphabet=2, gamma=gamma)
    assert (found.refuted, found.unconfirmed, found.slack) == (False, 0, pytest.approx(1))


@pytest.mark.parametrize("gamma", [1e-8, 1e-10, 1e-12])
def test_a_functions_cancellation_refutes_nothing(gamma):
    for theorem in (lambda gamma: math.exp(gamma) - 1, lambda gamma: 1 - (1 - gamma)):
        assert not refute(theorem, "mean", n=2, gamma=gamma).refuted


@pytest.mark.parametrize("gamma", GAMMAS)
def test_the_least_constant_is_the_same_at_every_scale(gamma):
    found = refute("mean <= C*gamma/3", n=1000, gamma=gamma)
    assert found.constant == pytest.approx(3, rel=1e-8)
    assert found.certificate["C"] == "2.99"
    assert replay(found.certificate)
    cancelling = refute("mean <= C*(exp(gamma) - 1)", n=1000, gamma=gamma)
    assert 0.999 < cancelling.constant * math.expm1(gamma) / gamma <= 1


@pytest.mark.parametrize("name", ["mean", "abs_mean", "second_moment", "moment(3)", "tail"])
@pytest.mark.parametrize(
    "space", [spaces.alphabet(7, 2), spaces.alphabet(7, 3), spaces.coin(7)], ids=lambda s: s.family
)
def test_what_gamma_adds_to_a_table_is_in_proportion_to_it(name, space):
    """At 1e-5 a program needs no anchor. The checker gives each table's value exactly."""

    def reached(gamma):
        witness = best_table(space, statistic_of(name), Point(7, gamma, 0.07)).witness()
        point = {"n": 7, "gamma": written(Fraction(str(gamma))), "delta": "0.07", "C": None}
        return enclose({"format": 1, "conjecture": f"{name} <= 0", "witness": witness} | point)[0]

    without = reached(0)
    slopes = [float(reached(gamma) - without) / gamma for gamma in (2e-5, 1e-8, 1e-12)]
    assert slopes == pytest.approx([slopes[0]] * 3, rel=0.01, abs=1e-3)


@pytest.mark.parametrize("delta", [0.5, 0.7])
def test_rounding_does_not_steer_the_climb_to_a_tail(delta):
    space, tail = spaces.alphabet(10, 3), statistic_of("tail")
    gammas = (1e-5, 5e-6, 3e-7, 1e-9, 7e-11, 1e-12)
    without, *values = (best_table(space, tail, Point(10, g, delta)).value for g in (0, *gammas))
    slopes = [(value - without) / gamma for value, gamma in zip(values, gammas, strict=True)]
    assert slopes == pytest.approx([slopes[0]] * len(gammas), abs=1e-4)  # 1e-16 over 1e-12


@pytest.mark.parametrize("gamma", GAMMAS)
def test_a_high_moment_finds_the_indicator_of_one_symbol(gamma):
    counts = range(5)
    moment = sum(math.comb(4, c) * 3 ** (4 - c) / 4**4 * (c / 4 - 1 / 4) ** 20 for c in counts)
    found = best_table(spaces.alphabet(4, 4), statistic_of("moment(20)"), Point(4, gamma, 0.5))
    assert found.value >= moment ** (1 / 20) * (1 - 1e-12)
