"""Families of stable functions whose laws have a closed form. docs/refute.md describes them."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from scipy.stats import binom

from estimators._types import Array
from verification._refute.candidates import Witness, exact, written
from verification._refute.statistic import Law, LeftSide

Knots: TypeAlias = list[tuple[int, Fraction]]
Member: TypeAlias = tuple[str, Law, Callable[[], Witness]]

PARTS = ("unseen_heads", "unseen_tails", "seen_heads", "seen_tails")
_HALF, _ONE = Fraction(1, 2), Fraction(1)
_BIASES = (Fraction(2, 5), Fraction(1, 5), Fraction(1, 20))
_MOST_STEPS = 10**5  # of the rare feature's count past its threshold


def members(
    n: int, gamma: float, statistic: LeftSide, rarest: float, fine: bool
) -> Iterator[Member]:
    """Yield the simplest first. Laws are complete down to chances well below `rarest`."""
    step = exact(gamma)
    reach = math.sqrt(2 * max(-math.log(rarest), statistic.power)) + 6
    coin = functools.partial(_coin, n, reach)
    family, law, witness = coin("memorizer", _HALF, _memorizer(step))
    yield family, replace(law, mean=gamma), witness
    if statistic.name == "mean":  # nothing passes gamma
        return
    yield coin("signed memorizer", _HALF, _signed(n, step))
    if gamma <= 0.5:
        yield coin("aligned memorizer", _HALF, _aligned(n, step))
    if gamma > 0:
        yield coin("clipped linear learner", _HALF, _clipped_linear(n, step))
        yield coin("switching memorizer", _HALF, _switching(n, step))
    if statistic.is_tail or statistic.power > 2:
        for bias in _BIASES if n <= 10**4 else ():  # the skew fades as n grows
            yield coin("memorizer with a biased coin", bias, _memorizer(step))
        yield from _rare_features(n, gamma, reach, fine)


def _memorizer(gamma: Fraction) -> list[Knots]:
    return [[(0, value)] for value in (gamma, _ONE, Fraction(0), 1 - gamma)]


def _signed(n: int, gamma: Fraction) -> list[Knots]:
    def step(base: Fraction, up: bool) -> Knots:
        before, after = (base, base + gamma) if up else (base + gamma, base)
        return [((n - 1) // 2, before), ((n + 1) // 2, after)]

    return [step(base, unseen) for unseen in (True, False) for base in (Fraction(0), 1 - gamma)]


def _knots(n: int, bends: Iterable[Fraction], of_sum: Callable[[int], Fraction]) -> Knots:
    """Tabulate a function of s = heads - tails, which is linear between `bends`."""
    near = {min(max(f((n + s) / 2), 0), n) for s in bends for f in (math.floor, math.ceil)}
    return [(heads, of_sum(2 * heads - n)) for heads in sorted(near)]


def _clip(value: Fraction, low: Fraction | int, high: Fraction | int) -> Fraction:
    return Fraction(min(max(value, low), high))


def _aligned(n: int, gamma: Fraction) -> list[Knots]:
    def seen(base: Fraction) -> Knots:
        bends = (Fraction(-2), Fraction(2))
        return _knots(n, bends, lambda s: base - gamma * _clip(Fraction(s, 2), -1, 1))

    return [[(0, gamma)], [(0, 1 - gamma)], seen(gamma), seen(1 - gamma)]


def _mirrored(n: int, unseen: Knots, seen: Knots) -> list[Knots]:
    """Treat tails as heads are treated."""
    flipped = ([(n - heads, value) for heads, value in reversed(k)] for k in (unseen, seen))
    return [unseen, next(flipped), seen, next(flipped)]


def _clipped_linear(n: int, gamma: Fraction) -> list[Knots]:
    line = _knots(n, (-1 / gamma, 1 / gamma), lambda s: _clip((1 - gamma * s) / 2, 0, 1))
    return _mirrored(n, line, line)


def _switching(n: int, gamma: Fraction) -> list[Knots]:
    def unseen(s: int) -> Fraction:
        return _clip((1 + gamma - gamma * s) / 2, gamma, 1)

    end = 1 / gamma - 1
    seen = _knots(n, (2 - end, 2 + end), lambda s: unseen(s - 2) - gamma)
    return _mirrored(n, _knots(n, (-end, end), unseen), seen)


def coin_witness(bias: Fraction, parts: list[Knots]) -> Witness:
    tables = ([[heads, written(value)] for heads, value in knots] for knots in parts)
    return {"kind": "coin", "bias": written(bias)} | dict(zip(PARTS, tables, strict=True))


@functools.lru_cache(maxsize=8)
def window(n: int, bias: float, reach: float) -> tuple[Array, Array]:
    """Return the numbers of heads within about `reach` standard deviations, and their chances."""
    radius = reach * math.sqrt(n) / 2
    low, high = max(0, math.floor(n * bias - radius)), min(n, math.ceil(n * bias + radius))
    heads = np.arange(low, high + 1.0)
    return heads, binom.pmf(heads, n, bias)


def _coin(n: int, reach: float, family: str, bias: Fraction, parts: list[Knots]) -> Member:
    heads, chances = window(n, p := float(bias), reach)
    # Written in differences, as the gap may be a trillionth of the values that it comes from.
    unseen_heads, unseen_tails, seen_heads, seen_tails = parts
    gaps = p * _difference(heads, unseen_heads, seen_heads)
    gaps += (1 - p) * _difference(heads, unseen_tails, seen_tails)
    excess = (heads * bias.denominator - n * bias.numerator) / (n * bias.denominator)
    gaps += excess * _difference(heads, seen_tails, seen_heads)
    return family, Law(gaps, chances), functools.partial(coin_witness, bias, parts)


def _difference(heads: Array, first: Knots, second: Knots) -> Array:
    def at(knots: Knots, c: int) -> Fraction:
        a, u = max((k for k in knots if k[0] <= c), default=knots[0])
        b, v = min((k for k in knots if k[0] >= c), default=knots[-1])
        return u if a == b else u + (v - u) * (c - a) / (b - a)

    places = sorted({c for c, _ in first + second})
    return np.interp(heads, places, [float(at(first, c) - at(second, c)) for c in places])


def _rare_features(n: int, gamma: float, reach: float, fine: bool) -> Iterator[Member]:
    for threshold, steps, chances in _overshoots(n, reach, fine):
        gaps = np.minimum(1.0, gamma * steps) * ((threshold + steps) / n - 0.5)
        witness = {"kind": "rare_feature", "threshold": threshold, "slope": written(exact(gamma))}
        yield "rare feature", Law(gaps, chances), witness.copy


@functools.lru_cache(maxsize=2)
def _overshoots(n: int, reach: float, fine: bool) -> list[tuple[int, Array, Array]]:
    """For some thresholds, bound the chance that just one count passes it, and by how much."""
    leads = {float(f"{x:.2g}") for x in np.geomspace(math.sqrt(n), n / 2, 16)}
    leads |= {percent * n / 100 for percent in range(10, 50, 1 if fine else 5)}
    found = []
    for h in sorted({math.ceil(n / 2 + lead) for lead in leads}):
        if h < n and (length := reach**2 / 2 / math.log((h + 2) / (n - h))) < _MOST_STEPS:
            steps = np.arange(1.0, min(n - h, math.ceil(length)) + 1)
            weights = np.cumprod(np.append(1.0, (n - h - steps[:-1]) / (h + steps[:-1] + 1)))
            just_one = (1 - min(0.5, math.exp(-2 * (h + 1 - n / 2) ** 2 / n))) / math.e
            found.append((h, steps, just_one * weights / weights.sum()))
    return found
