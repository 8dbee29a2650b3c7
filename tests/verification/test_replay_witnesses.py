"""Each kind of witness in a certificate, against its definition over ordered samples."""

import math
import random
from collections import Counter
from fractions import Fraction as F
from itertools import product

import pytest

from tests.estimators.memorizing_feature import known_law, literal_loss
from tests.verification.certificates import HAIR, lower, mp, real, sample
from verification._replay import Rejected, enclose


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
