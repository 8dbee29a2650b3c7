import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog

import bounds
from verification import refute, replay
from verification._cli import main
from verification._refute import families, spaces
from verification._refute.candidates import Point
from verification._refute.formula import parse, statistic_of
from verification._refute.programs import best_table
from verification._replay import enclose

LOG = "log(1/delta)"
P = f"max(2, 2*{LOG})"
MOMENT = "min(1/(2*n) + 6*gamma, 16*gamma^2 + 2/n, (2*gamma + sqrt(4*gamma^2 + 1/(4*n)))^2)"
M = "log(ceil(log(2)/delta) + 1)"


def draft(conjecture, point, witness):
    given = {"gamma": repr(point.gamma), "delta": repr(point.delta), "C": None, "note": ""}
    return {"format": 1, "conjecture": conjecture, "n": point.n, "witness": witness} | given


@pytest.mark.parametrize(
    "conjecture",
    [
        "mean <= 0.99*gamma",
        "mean <= gamma/10",
        "abs_mean <= sqrt(2/n)",
        "abs_mean <= 4*gamma",
        "second_moment <= 1/(2*n)",
        "second_moment <= 2/n",
        "second_moment <= 16*gamma^2",
        "second_moment <= gamma**2 + 1/(4*n)",
        f"tail <= sqrt({LOG}/(2*n))",
        "tail <= 2*gamma",
        f"tail <= gamma + sqrt({LOG}/(2*n))",
        "tail <= 8*sqrt(log(8/delta)/n)",
        f"tail <= 2*(exp(sqrt(2*{M}/n)) - 1 + sqrt(2*{M}/n))",
        f"tail <= sqrt({MOMENT})",
        f"tail <= delta^(-1/{P}) * 4*sqrt({P}/n)",
        f"tail <= delta^(-1/{P}) * sqrt(2*{P}/n)",
        "tail <= gamma + sqrt((1 + 1/n)*(gamma^2 + 1/n))/2",
        "moment(6.5) <= gamma + 1/(2*sqrt(n))",
    ],
)
def test_every_control_is_refuted_at_a_small_n_with_a_certificate_that_replays(conjecture):
    found = refute(conjecture)
    assert found.refuted
    assert found.n <= 1000
    assert replay(json.loads(json.dumps(found.certificate)))
    assert float(found.certificate["statistic_at_least"]) == pytest.approx(found.value, rel=2e-3)


@pytest.mark.parametrize(
    ("statistic", "bound"),
    [
        ("mean", bounds.mean),
        (
            "abs_mean",
            lambda n, gamma: min(
                bounds.abs_mean(n=n, gamma=gamma), bounds.moment(n=n, gamma=gamma, p=1)
            ),
        ),
        ("second_moment", lambda n, gamma: bounds.second_moment(n=n, gamma=gamma)),
        ("moment(6)", lambda n, gamma: bounds.moment(n=n, gamma=gamma, p=6)),
        (
            "tail",
            lambda n, gamma, delta: min(
                bounds.tail(n=n, gamma=gamma, delta=delta),
                bounds.log_free_tail(n=n, gamma=gamma, delta=delta),
            ),
        ),
    ],
)
def test_the_least_of_all_the_theorems_survives(statistic, bound):
    deltas = {"delta": 0.05} if statistic == "tail" else {}
    for sizes in ((1, 5), 10**5):
        found = refute(bound, statistic, n=sizes, gamma=(1e-3, 1), **deltas)
        assert (found.refuted, found.unconfirmed, found.stronger_by) == (False, 0, None)
        assert found.slack >= 1 - 1e-9


def test_equality_and_rounding_never_refute():
    attained = refute("mean <= gamma", n=(2, 10))
    assert (attained.refuted, attained.slack) == (False, pytest.approx(1))
    assert "no proof" in str(attained)
    noisy = refute("mean <= (gamma + 1e9) - 1e9", n=3)
    assert not noisy.refuted
    assert noisy.unconfirmed
    assert not refute(lambda gamma: math.exp(gamma) - 1, "mean", n=2).refuted
    for gamma in (0, 1e-9):
        assert not refute("mean <= gamma", n=1000, gamma=gamma).unconfirmed
    assert refute("mean <= gamma + C/n", n=(600, 1e5)).constant == 0
    assert refute("mean <= gamma * (1 - 1e-8)", n=3).refuted


def test_a_survivor_below_every_theorem_says_that_first():
    found = refute("moment(2) <= gamma + 1/(2*sqrt(n))", n=1e6, gamma=0.1)
    assert found.stronger_by == pytest.approx((1 + math.sqrt(2)) / 2 / 1.005, rel=1e-4)
    assert str(found).startswith("This conjecture is stronger than every theorem")


def test_the_least_constant_and_its_growth():
    found = refute("mean <= C * gamma / 3", n=(1e3, 1e6), gamma=0.1)
    assert (found.refuted, found.constant) == (False, pytest.approx(3))
    assert found.certificate["C"] == "2.99"
    assert replay(found.certificate)
    assert [trend.growing for trend in found.growth] == [False]
    wrong_rate = refute("second_moment <= C / n", n=(1e3, 1e6), gamma=0.1)
    assert [(trend.variable, trend.growing) for trend in wrong_rate.growth] == [("n", True)]
    [rising] = refute("second_moment <= C*(gamma^2 + 1/n)", n=(1e3, 1e7), gamma=1e-4).growth
    assert rising.constant_last > 1.3 * rising.constant_earlier
    assert not rising.growing
    assert refute("mean <= min(C, gamma / 2)", n=2).refuted


def test_the_worst_mean_on_an_alphabet_is_that_of_a_program_over_ordered_samples():
    n, symbols, gamma = 3, 3, 0.2
    samples = list(itertools.product(range(symbols), repeat=n))
    cells = {cell: i for i, cell in enumerate(itertools.product(samples, range(symbols)))}
    unit = np.eye(len(cells))
    changes = [
        unit[cells[S, z]] - unit[cells[T, z]]
        for (S, z), T in itertools.product(cells, samples)
        if np.count_nonzero(np.subtract(S, T)) == 1
    ]
    gap = [(1 / symbols - S.count(z) / n) / len(samples) for S, z in cells]
    worst = -linprog(np.negative(gap), changes, [gamma] * len(changes), bounds=(0, 1)).fun
    assert refute("mean <= gamma", n=n, gamma=gamma, alphabet=symbols).value == pytest.approx(worst)
    symmetric = best_table(spaces.partition(n, symbols), statistic_of("mean"), Point(n, gamma, 0.5))
    assert symmetric.value == pytest.approx(worst)


@pytest.mark.parametrize("name", ["mean", "abs_mean", "second_moment", "moment(3)", "tail"])
def test_the_checker_confirms_every_value_that_the_search_estimates(name):
    statistic = statistic_of(name)
    for point in (Point(7, 0.13, 0.07), Point(1, 0.6, 0.3), Point(60, 0.05, 1e-4)):
        found = [
            (statistic.of(law, np.array([point.delta]))[0], witness)
            for _, law, witness in families.members(point.n, point.gamma, statistic, 1e-4, False)
        ]
        classes = [spaces.coin(point.n), spaces.alphabet(point.n, 2)]
        if point.n == 7:
            classes += [spaces.partition(7, 5), spaces.partition(7, 99)]
        found += [(c.value, c.witness) for c in (best_table(s, statistic, point) for s in classes)]
        for value, witness in found:
            reached, _ = enclose(draft(f"{name} <= 0", point, witness()))
            assert float(reached) == pytest.approx(value, rel=1e-6, abs=1e-12)


def test_the_programs_find_the_signed_memorizer_and_the_families_match_their_theorems():
    square, tail = statistic_of("second_moment"), statistic_of("tail")
    found = best_table(spaces.coin(21), square, Point(21, 0.2, 0.5))
    assert found.value == pytest.approx(bounds.signed_memorizer_second_moment(n=21, gamma=0.2))
    reached = {
        family: tail.of(law, np.array([0.05]))[0]
        for family, law, _ in families.members(10**4, 0.01, tail, 0.05, False)
    }
    for method in ("memorizer", "switching_memorizer"):
        proved = bounds.tail_lower(n=1e4, gamma=0.01, delta=0.05, method=method)
        assert reached[method.replace("_", " ")] == pytest.approx(proved)


def test_both_readers_of_a_formula_agree():
    text = "tail <= -2^2 + 2**-1 * min(n, 3, ceil(log2(n))) / floor(exp(1.5))"
    text += " + pi*sqrt(gamma) - log(delta)/e"
    expected = -4 + 0.5 * 3 / 4 + math.pi * 0.5 - math.log(0.1) / math.e
    assert parse(text).at(8, 0.25, 0.1) == pytest.approx(expected)
    witness = families.coin_witness(Fraction(1, 2), [[(0, Fraction(0))]] * 4)
    assert float(enclose(draft(text, Point(8, 0.25, 0.1), witness))[1]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("conjecture", "options", "message"),
    [
        ("mean <= __import__('os').getcwd()", {}, "character"),
        ("mean <= n.real", {}, "cannot hold"),
        ("mean <= abs(n)", {}, "cannot hold"),
        ("mean <= 1 if n else 2", {}, "cannot hold"),
        ("mean <= 1j + 0x1", {}, "cannot hold"),
        ("mean <= 2n", {}, "needs \\*"),
        ("mean <= gama", {}, "nearest is gamma"),
        ("mean <= log(n, 2)", {}, "takes one"),
        ("mean <= delta", {}, "only a bound on the tail"),
        ("mean >= gamma", {}, "STATISTIC <= FORMULA"),
        ("variance <= 1", {}, "left side"),
        ("moment(0.5) <= 1", {}, "p from 1"),
        ("mean <= 9^9^9^9", {}, "too large"),
        ("mean <= log(-n)^0", {}, "undefined"),
        ("mean <= " + "-" * 99 + "n", {}, "levels deep"),
        ("mean <= " + "n+" * 999, {}, "characters"),
        ("mean <= 1/C", {}, "must not fall"),
        ("mean <= 1", {"n": (9, 3)}, "must rise"),
        ("mean <= 1", {"n": 1e12}, "n must be"),
        ("mean <= 1", {"gamma": 2}, "gamma must be"),
        ("mean <= 1", {"n": 500, "alphabet": 5}, "past the limits"),
        (lambda delta: "1", {}, "one real number"),
        (lambda n: 1, {}, "statistic must be given"),
    ],
)
def test_what_is_not_a_conjecture_is_refused(conjecture, options, message):
    with pytest.raises(ValueError, match=message):
        refute(conjecture, **options)


def test_the_commands_and_their_exit_status(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["refute", "mean <= gamma", "--n", "2:4", "--gamma", "0.1"]) == 0
    assert "n = 2 to 4, γ = 0.1" in capsys.readouterr().out
    assert main(["refute", "mean <= gamma/3", "--n", "4", "--alphabet", "2"]) == 1
    assert "uniform on 2 symbols" in Path("reports/latest/refutation.md").read_text()
    file = Path("reports/latest/certificate.json")
    assert main(["replay", str(file)]) == 0
    file.write_text(file.read_text().replace("gamma/3", "gamma/2"))
    assert main(["replay", str(file)]) == 1
    assert "Rejected" in capsys.readouterr().out
    assert main(["refute", "mean <= 1", "--n", "2"]) == 0
    assert not file.exists()
    assert main(["replay", "missing.json"]) == main(["refute", "mean <= 1", "--n", "x"]) == 2
