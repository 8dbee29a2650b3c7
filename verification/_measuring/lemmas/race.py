"""The firm picks of a finite race, counted in rational arithmetic. docs/race.md defines them.

A runner is a pair (z, clock). Its clock is ln(u) / theta, so that under a sample S it scores
clock + M(S, z), and theta drops out. At most one pick is firm in every race, Poisson or not.
"""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TypeAlias

import numpy as np

from verification._measuring.lemmas.functions import TabulatedFunction

Runner: TypeAlias = tuple[int, Fraction]


def firm_picks(
    function: TabulatedFunction, lanes: Sequence[Sequence[Runner]], threshold: Fraction
) -> int:
    """Count the firm picks of one runner from each of n lanes (Theorem A).

    A pick is firm if, for each k, its k least margins total more than threshold gamma k**2. The
    proof has a threshold of 1. Here gamma is the function's exact stability.
    """
    if len(lanes) != function.n or min(map(len, lanes)) < 2:
        raise ValueError(f"lanes must be {function.n} lanes of at least 2 runners each")
    count = 0
    for pick in itertools.product(*(range(len(lane)) for lane in lanes)):
        losses = function.table[tuple(lane[i][0] for lane, i in zip(lanes, pick, strict=True))]
        margins = []
        for lane, i in zip(lanes, pick, strict=True):
            scores = [clock + losses[z] for z, clock in lane]
            picked = scores.pop(i)
            margins.append(min(scores) - picked)
        count += _is_firm(sorted(margins), threshold * function.stability)
    return count


def firm_sets(function: TabulatedFunction, runners: Sequence[Runner], threshold: Fraction) -> int:
    """Count the firm sets of n runners from one lane (Theorem B).

    The j-th margin is the j-th lowest score outside the set, less the j-th highest inside. The
    proof needs a function that ignores order; any other is given its sample in the lane's order.
    """
    if len(runners) < 2 * function.n:
        raise ValueError(f"runners must number at least {2 * function.n}, got {len(runners)}")
    count = 0
    for pick in itertools.combinations(range(len(runners)), function.n):
        losses = function.table[tuple(runners[i][0] for i in pick)]
        scores = [clock + losses[z] for z, clock in runners]
        inside = sorted((scores[i] for i in pick), reverse=True)
        outside = sorted(score for i, score in enumerate(scores) if i not in pick)
        margins = [outside[j] - inside[j] for j in range(function.n)]
        count += _is_firm(margins, threshold * function.stability)
    return count


def _is_firm(margins: Sequence[Fraction], unit: Fraction) -> bool:
    return all(total > unit * k**2 for k, total in enumerate(itertools.accumulate(margins), 1))


def most_firm(
    function: TabulatedFunction, threshold: Fraction, *, symmetric: bool, races: int, seed: int
) -> int:
    """Return the most firm picks in a dead heat and in `races` seeded races near it.

    With `symmetric` these are Theorem B's races, and otherwise Theorem A's.
    """
    counts = []
    for lanes in _races(function, races, seed):
        if symmetric:
            counts.append(firm_sets(function, [r for lane in lanes for r in lane], threshold))
        else:
            counts.append(firm_picks(function, lanes, threshold))
    return max(counts)


def _races(function: TabulatedFunction, races: int, seed: int) -> Iterator[list[list[Runner]]]:
    """Yield n lanes of two runners, or three in the first lane. Close races are the hard ones."""
    n, points, rng = function.n, len(function.chances), np.random.default_rng(seed)
    yield [[(0, Fraction(0)), (1, Fraction(0))] for _ in range(n)]
    for _ in range(races):
        reach = int(rng.choice([1, 4, 16])) * n
        lanes = []
        for size in [int(rng.integers(2, 4)), *[2] * (n - 1)]:
            zs = np.resize(rng.permutation(points), size).tolist()
            clocks = [function.stability * t / 4 for t in rng.integers(0, reach + 1, size).tolist()]
            lanes.append(list(zip(zs, clocks, strict=True)))
        yield lanes


def majority_function(gamma: Fraction, n: int) -> TabulatedFunction:
    """Return M(S, z) = 1/2 - gamma (the number of z in S - n / 2) on two points; n gamma <= 1.

    In a dead heat its two unanimous picks have every margin equal to n gamma. So both are firm at
    any threshold below 1, in either kind of race.
    """
    return TabulatedFunction.of(lambda s, z: (1 - gamma * (2 * s.count(z) - n)) / 2, 2, n)
