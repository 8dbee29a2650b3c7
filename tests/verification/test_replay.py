import ast
import hashlib
import json
import math
import random
import sys
from collections import Counter
from fractions import Fraction as F
from itertools import product
from pathlib import Path

import mpmath
import pytest

from tests.estimators.memorizing_feature import known_law, literal_loss
from verification import _replay
from verification._replay import Rejected, enclose, replay, sealed
from verification._replay._binomial import binomial, fair_binomial_above
from verification._replay._formula import evaluate

FORMATS = Path(__file__).parent / "formats"
KINDS = ["alphabet", "partition", "coin", "rare_feature", "memorizing_feature"]
POINT = {"n": F(1024), "gamma": F(1, 10), "delta": F(1, 20), "C": None}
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


def test_the_checker_imports_nothing_of_the_project():
    imported = set()
    for file in Path(_replay.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add(".." if node.level else node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"pydantic"}
    assert "importlib" not in imported


# Each kind against its definition, over ordered samples.


def random_value(rng):
    return F(rng.randrange(1001), 1000)


def random_alphabet(rng, n, symbols):
    def counts(points):
        return tuple(points.count(k) for k in range(symbols))

    histograms = sorted(set(map(counts, product(range(symbols), repeat=n))))
    table = {h: [random_value(rng) for _ in h] for h in histograms}
    rows = [{"counts": h, "values": list(map(str, row))} for h, row in table.items()]
    return {"kind": "alphabet", "symbols": symbols, "rows": rows}, lambda s, z: table[counts(s)][z]


def random_partition(rng, n, symbols):
    def parts(points):
        return tuple(sorted(Counter(points).values(), reverse=True))

    table = {}
    for s, z in product(product(range(symbols), repeat=n), range(symbols)):
        table.setdefault(parts(s), {}).setdefault(s.count(z), random_value(rng))
    rows = [{"parts": p, "values": {c: str(v) for c, v in row.items()}} for p, row in table.items()]
    witness = {"kind": "partition", "symbols": symbols, "rows": rows}
    return witness, lambda s, z: table[parts(s)][s.count(z)]


def random_coin(rng, n):
    witness, tables = {"kind": "coin", "bias": "0.3"}, []
    for name in ("unseen_tails", "unseen_heads", "seen_tails", "seen_heads"):
        counts = sorted(rng.sample(range(n + 1), rng.randint(1, 3)))
        knots = {c: random_value(rng) for c in counts}
        witness[name] = [[c, str(value)] for c, value in knots.items()]
        tables.append([interpolate(knots, c) for c in range(n + 1)])
    return witness, lambda seen, head, c: tables[2 * seen + head][c]


def interpolate(knots, c):
    c = min(max(c, min(knots)), max(knots))
    a, b = max(k for k in knots if k <= c), min(k for k in knots if k >= c)
    return knots[a] if a == b else (knots[a] * (b - c) + knots[b] * (c - a)) / (b - a)


def assert_statistics(witness, n, law):
    assert lower(witness, n) == sum(p * gap for gap, p in law)
    assert lower(witness, n, "abs_mean") == sum(p * abs(gap) for gap, p in law)
    assert lower(witness, n, "second_moment") == sum(p * gap**2 for gap, p in law)
    for order in map(mp.mpf, ("3", "2.5", "64")):
        norm = sum(real(p) * real(abs(gap)) ** order for gap, p in law) ** (1 / order)
        assert norm * (1 - 1e-15) <= real(lower(witness, n, f"moment({order})")) <= norm
    above = {t: sum(p for gap, p in law if gap > t) for t, _ in law}
    ties = sorted(set(above.values()) - {0})[:3]
    for delta in [F(1, 2), *ties, *(tie - HAIR for tie in ties)]:
        assert lower(witness, n, "tail", delta=delta) == min(t for t in above if above[t] <= delta)


def assert_stability_is(witness, n, gamma):
    lower(witness, n, gamma=gamma)
    with pytest.raises(Rejected, match="not stable: between the neighbours"):
        lower(witness, n, gamma=gamma - HAIR)


@pytest.mark.parametrize("make", [random_alphabet, random_partition])
@pytest.mark.parametrize(("n", "symbols"), [(1, 3), (2, 2), (5, 2), (3, 3), (4, 3), (3, 4)])
def test_tables_agree_with_enumeration(make, n, symbols):
    samples, points = list(product(range(symbols), repeat=n)), range(symbols)
    for seed in range(4):
        witness, m = make(random.Random(seed), n, symbols)
        moves = product(samples, range(n), points, points)
        gamma = max(m(s, z) - m((*s[:i], x, *s[i + 1 :]), z) for s, i, x, z in moves)
        assert_stability_is(witness, n, gamma)
    gaps = [sum(m(s, z) for z in points) / symbols - sum(m(s, z) for z in s) / n for s in samples]
    assert_statistics(witness, n, [(gap, F(1, len(samples))) for gap in gaps])


def test_a_coin_agrees_with_enumeration():
    n, p = 5, F(3, 10)
    witness, m = random_coin(random.Random(0), n)
    law = []
    for sides in product((0, 1), repeat=n):
        c = sum(sides)
        gap = p * m(0, 1, c) + (1 - p) * m(0, 0, c) - sum(m(1, b, c) for b in sides) / n
        law.append((gap, p**c * (1 - p) ** (n - c)))
    assert_statistics(witness, n, law)


def test_a_coin_that_passes_is_stable_for_labelled_points():
    points = list(product(range(3), (0, 1)))
    for seed in range(10):
        witness, m = random_coin(random.Random(seed), 2)
        value = {
            (s, z): m(z in s, z[1], s[0][1] + s[1][1])
            for s, z in product(product(points, repeat=2), points)
        }
        gamma = max(v - value[(x, s[1]), z] for (s, z), v in value.items() for x in points)
        with pytest.raises(Rejected, match="not stable"):
            lower(witness, 2, gamma=gamma - HAIR)


def test_checking_near_knots_is_checking_everywhere():
    n = 12
    for seed in range(100):
        witness, m = random_coin(random.Random(seed), n)
        changes = []
        for head, c in product((0, 1), range(n)):
            three = m(0, head, c), m(0, head, c + 1), m(1, head, c + head)
            changes += [max(three) - min(three), abs(m(1, head, c) - m(1, head, c + 1))]
        assert_stability_is(witness, n, max(changes))


@pytest.mark.parametrize(("n", "h"), [(2, 1), (3, 2), (4, 2)])
def test_a_rare_feature_stays_below_enumeration(n, h):
    slope, witness = F(3, 5), {"kind": "rare_feature", "threshold": h, "slope": "0.6"}
    columns = list(product((0, 1), repeat=n))
    features = len(columns) // sum(sum(column) > h for column in columns)
    # Features at or below the threshold have weight 0, so one column stands for them all.
    quiet = sum(sum(column) <= h for column in columns)
    choices = [((0,) * n, quiet)] + [(column, 1) for column in columns if sum(column) > h]
    law = Counter()
    for chosen in product(choices, repeat=features):
        live = [(min(1, slope * (sum(bits) - h)), bits) for bits, _ in chosen if any(bits)]
        on_sample = sum(max((a * bits[i] for a, bits in live), default=0) for i in range(n))
        weights = sorted((a for a, _ in live), reverse=True)
        on_fresh = sum(F(a, 2**rank) for rank, a in enumerate(weights, 1))
        chance = F(math.prod(ways for _, ways in chosen), len(columns) ** features)
        law[F(on_sample, n) - on_fresh] += chance
    assert 0 < lower(witness, n, "second_moment") <= sum(p * gap**2 for gap, p in law.items())
    assert lower(witness, n) <= sum(p * gap for gap, p in law.items())
    for delta in (F(1, 100), F(1, 10), F(1, 2)):
        t = lower(witness, n, "tail", delta=delta)
        assert sum(p for gap, p in law.items() if gap >= t) > delta


def test_a_rare_feature_uses_the_stated_share():
    n, h, witness = 100, 55, {"kind": "rare_feature", "threshold": 55, "slope": "0.1"}
    ways = {c: math.comb(n, c) for c in range(h + 1, n + 1)}
    given = sum(w * min(1, F(c - h, 10)) * (F(c, n) - F(1, 2)) for c, w in ways.items())
    q = F(sum(ways.values()), 2**n)
    share = real(int(1 / q) * q * (1 - q) ** (int(1 / q) - 1))
    mean = share * real(given / sum(ways.values())) - (1 - share)
    assert mean - mp.mpf("1e-30") <= real(lower(witness, n)) <= mean


@pytest.mark.parametrize(("n", "h"), [(4, 2), (5, 3), (6, 3)])
@pytest.mark.parametrize(("slope", "ramp"), [(F(1, 10), 1), (F(1, 10), 3), (F(3, 5), 2), (F(1), 1)])
def test_a_memorizing_feature_has_the_gaps_of_its_definition(n, h, slope, ramp):
    witness = {"kind": "memorizing_feature", "threshold": h, "ramp": ramp, "slope": str(slope)}
    known = known_law(n, h, literal_loss(slope, h, ramp))
    for level in known:
        # The checker credits one high count with at least 1/(2e), and the truth is at most 1/2.
        chance = sum(p for gap, p in known.items() if gap >= level)
        assert lower(witness, n, "tail", delta=chance) < level
        assert level <= lower(witness, n, "tail", delta=chance / 3) in known
    assert lower(witness, n, "tail", delta=HAIR) == max(known)
    assert 0 < lower(witness, n, "second_moment") <= sum(p * gap**2 for gap, p in known.items())


def test_a_longer_ramp_cannot_push_a_memorizing_feature_out_of_its_range():
    true = sample("memorizing_feature")
    longer = true | {"witness": true["witness"] | {"ramp": 10**9}}
    assert enclose(longer) == enclose(true)


@pytest.mark.parametrize(
    ("n", "bias"), [(2001, F(1, 2)), (10**5, F(3, 10)), (10**9, F(1, 10**9)), (5000, 1 - HAIR)]
)
def test_a_window_is_just_below_the_binomial(n, bias):
    weights, total = binomial(n, bias)
    assert 0 < total - sum(weights.values()) < total // 10**120
    for c in list(weights)[:: len(weights) // 20 + 1]:
        exact = mp.binomial(n, c) * real(bias) ** c * real(1 - bias) ** (n - c)
        assert real(F(weights[c], total)) <= exact * (1 + mp.mpf("1e-80"))  # mpmath's own error
        assert exact < 1e-120 or real(F(weights[c], total)) >= exact * (1 - 1e-15)


@pytest.mark.parametrize("h", [1500, 2000, 2999])
def test_conditional_weights_never_exceed_the_truth(h):
    weights, total = fair_binomial_above(3000, h)
    ways = {3000: 1}
    for c in range(3000, h + 1, -1):
        ways[c - 1] = ways[c] * c // (3001 - c)
    everything = sum(ways.values())
    assert all(w * everything <= ways[c] * total for c, w in weights.items())
    assert total - sum(weights.values()) < total // 10**120


def test_the_mass_outside_the_window_counts_against_the_mean():
    memorizer = sample("coin")["witness"]
    assert lower(memorizer, 2000) == F(1, 100)
    assert F(1, 100) - F(1, 10**120) < lower(memorizer, 2001) < F(1, 100)


def test_a_tail_at_the_smallest_delta():
    n, j, beyond = 4000, 4000, 0
    while (beyond + math.comb(n, j)) * 10**100 <= 2**n:
        beyond, j = beyond + math.comb(n, j), j - 1
    gap = F(1, 100) + F(99, 100) * (F(j, n) - F(1, 2))
    assert lower(sample("coin")["witness"], n, "tail", delta="1e-100") == gap


# Formulas.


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


# Certificates, true and forged.


@pytest.mark.parametrize("kind", KINDS)
def test_the_samples_verify(kind):
    result = replay(FORMATS / f"certificate-1-{kind}.json")
    assert result
    assert result.reason.startswith(f"{sample(kind)['conjecture']} is false")


@pytest.mark.parametrize("kind", KINDS)
def test_the_two_numbers_have_no_slack(kind):
    true = sample(kind)
    low, high = enclose(true)
    floor, ceiling = F(math.floor(low / HAIR)) * HAIR, F(math.ceil(high / HAIR)) * HAIR
    for at_least, at_most, cause in [
        (floor, ceiling, "is false"),
        (floor + HAIR, ceiling, "statistic_at_least is above"),
        (floor, ceiling - HAIR, "bound_at_most is below"),
        (floor, floor, "nothing is refuted"),
    ]:
        claims = {"statistic_at_least": str(at_least), "bound_at_most": str(at_most)}
        result = replay(sealed(true | claims))
        assert cause in result.reason
        assert result.verified == (cause == "is false")


@pytest.mark.parametrize(
    ("kind", "path", "value", "cause"),
    [
        ("alphabet", "witness.rows.0.values.1", "1.001", "outside [0, 1]"),
        ("alphabet", "witness.rows.1.values.0", "0.11", "neighbours (2, 0) and (1, 1)"),
        ("alphabet", "witness.rows.2", ..., "no row for (0, 2)"),
        ("alphabet", "witness.rows", [], "witness.alphabet.rows"),
        ("alphabet", "witness.rows.2.counts", [2, 0], "two rows"),
        ("alphabet", "witness.rows.2.counts", [0, 3], "do not sum to n"),
        ("alphabet", "witness.rows.2.counts", [-1, 3], "counts.0"),
        ("alphabet", "witness.rows.2.values", ["0"], "one value for each"),
        ("alphabet", "witness.symbols", 10**12, "200,000"),
        ("partition", "witness.rows.0.values.2", "-0.1", "outside [0, 1]"),
        ("partition", "gamma", "0.2499", "not stable"),
        ("partition", "witness.rows.0", ..., "no row for (2,)"),
        ("partition", "witness.rows.0.values.0", ..., "exactly the counts [0, 2]"),
        ("partition", "witness.rows.1.parts", [2], "two rows"),
        ("partition", "witness.rows.0.parts", [2, 0], "not a falling partition"),
        ("partition", "n", 31, "n <= 30"),
        ("partition", "C", None, "uses C"),
        ("coin", "witness.unseen_tails.0.1", "1.01", "outside [0, 1]"),
        ("coin", "witness.seen_tails", [[9998, "0.99"], [9999, "0.989"]], "not stable"),
        ("coin", "witness.seen_heads", [[1, "0"], [1, "0"]], "rise strictly"),
        ("coin", "witness.seen_heads", [[10001, "0"]], "within 0..n"),
        ("coin", "witness.seen_heads", [], "seen_heads"),
        ("coin", "witness.bias", "1", "outside (0, 1)"),
        ("coin", "witness.kind", "die", "witness"),
        ("coin", "delta", None, "a tail needs one"),
        ("coin", "delta", "0", "outside (0, 1)"),
        ("rare_feature", "witness.slope", "0.0101", "not stable"),
        ("rare_feature", "witness.slope", "-0.01", "not stable"),
        ("rare_feature", "witness.threshold", 499_999, "threshold"),
        ("rare_feature", "witness.threshold", 10**6, "threshold"),
        ("memorizing_feature", "witness.slope", "0.0101", "not stable"),
        ("memorizing_feature", "witness.slope", "-0.01", "not stable"),
        ("memorizing_feature", "gamma", "0.0099", "not stable"),
        ("memorizing_feature", "witness.slope", "0.0099", "statistic_at_least is above"),
        ("memorizing_feature", "witness.threshold", 499_999, "threshold"),
        ("memorizing_feature", "witness.threshold", 10**6, "threshold"),
        ("memorizing_feature", "witness.threshold", 532_260, "statistic_at_least is above"),
        ("memorizing_feature", "witness.ramp", 98, "statistic_at_least is above"),
        ("memorizing_feature", "delta", "1.001e-6", "statistic_at_least is above"),
        *[("memorizing_feature", "witness.ramp", x, "ramp: ") for x in (0, -1, 99.0, "99", ...)],
        ("memorizing_feature", "witness.kind", "rare_feature", "ramp: "),
        ("rare_feature", "witness.kind", "memorizing_feature", "ramp: "),
        *[("alphabet", "gamma", x, "gamma: ") for x in (0.1, "nan", "1/0", "2", "1e-999999999")],
        *[("alphabet", "n", x, "n: ") for x in ("2", 2.0, True, 0, 10**9 + 1, ...)],
        *[("alphabet", "format", x, "format: ") for x in (0, True, "1", 1.0)],
        *[
            ("alphabet", "conjecture", x, "conjecture: ")
            for x in ("mean < 0", "median <= 0", "moment(0.5) <= 0", "moment(65) <= 0")
        ],
        ("alphabet", "extra\nkey", 1, "extra key"),
    ],
)
def test_resealed_forgeries_are_rejected(kind, path, value, cause):
    parent = forged = sample(kind)
    for step in path.split("."):
        owner, key = parent, int(step) if isinstance(parent, list) else step
        parent = owner[key] if isinstance(owner, list) else owner.get(key)
    if value is ...:
        del owner[key]
    else:
        owner[key] = value
    result = replay(sealed(forged))
    assert not result
    assert cause in result.reason


def test_a_tail_of_probability_exactly_delta_refutes_nothing():
    # The gap is 1/2 with probability 1/4, -3/10 with probability 1/4, and 0 otherwise.
    claim = {"conjecture": "tail <= 0.4", "statistic_at_least": "0.5", "bound_at_most": "0.4"}
    assert replay(sealed(sample("alphabet") | claim | {"delta": str(F(1, 4) - HAIR)}))
    assert "above 0," in replay(sealed(sample("alphabet") | claim | {"delta": "1/4"})).reason


def test_the_digest_covers_everything_and_is_checked_last():
    content = sample("coin")
    assert "sha256" in replay(content | {"note": "altered"}).reason
    assert "not stable" in replay(content | {"gamma": "0.001"}).reason
    digest = hashlib.sha256(rb'{"a":[1,null],"b":"\u03b3"}').hexdigest()
    assert sealed({"b": "γ", "a": [1, None], "sha256": "old"})["sha256"] == digest


def test_a_folder_with_a_bom_and_crlf(tmp_path):
    text = json.dumps(sample("alphabet"), indent=1).replace("\n", "\r\n")
    (tmp_path / "certificate.json").write_bytes(text.encode("utf-8-sig"))
    assert replay(str(tmp_path))


def test_a_duplicate_key_or_a_huge_file_does_not_verify(tmp_path):
    file, text = tmp_path / "certificate.json", json.dumps(sample("alphabet"))
    for data, cause in [
        ('{"n": 3,' + text[1:], "'n' appears twice"),
        (text + " " * 2**25, "20 MB"),
    ]:
        file.write_text(data)
        assert not (result := replay(file))
        assert cause in result.reason


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "missing"),
        (b"{", "not JSON"),
        (b"\xff\x80\x80", "not JSON"),
        (b'{"format": NaN}', "not JSON"),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        (b'["format"]', "not a certificate"),
        (b"{}", "not a certificate"),
        (b'{"format": 2}', "newer format 2"),
    ],
)
def test_what_is_no_certificate_raises(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "certificate.json").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        replay(tmp_path)
