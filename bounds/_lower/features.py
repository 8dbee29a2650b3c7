"""The search that the witnesses with features share.

A point has D fair bits, each set in C ~ Binomial(n, 1/2) points of the sample, and
D = floor(1 / P(C > h)) for a threshold h >= n / 2. Exactly one count passes h, and does so by an
excess of at least k, with the probability D P(C >= h + k) P(C <= h)**(D - 1).
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bounds._arguments import Array
from bounds._lower.binomial import log_nested_tails
from bounds._lower.lattice import LOG_MARGIN
from bounds._search import Integers, first_true, zoom_to_minimum

_MOST_KEPT = 10_000  # thresholds, for one n and delta


def best_overshoot(
    size: float, delta: float, gap: Callable[[Integers, Integers], Array], least: int, most: int
) -> tuple[float, int, int] | None:
    """Return the largest gap(h, k) found with a probability above delta, and its h and k.

    The excess k runs from `least` to `most`, and the gap must not fall as h rises. The probability
    falls as h or k grows, so for each k a bisection finds the best h. The result is None if no pair
    is likely enough.
    """
    likely = _likely_pairs(size, delta)
    if likely.longest < least:
        return None
    highest = min(likely.longest, most)
    excess = zoom_to_minimum(lambda k: -gap(likely.thresholds(k), k), least, highest, count=256)
    chosen = np.array([excess])
    h = likely.thresholds(chosen)
    return float(gap(h, chosen)[0]), int(h[0]), excess


class _LikelyPairs:
    """The pairs of h and k whose probability is above delta.

    They do not depend on gamma or on the witness, so all the searches at one n and delta share
    what has been found.
    """

    def __init__(self, size: float, delta: float) -> None:
        self._size, self._delta, self._lowest = size, delta, lowest_threshold(size)
        self._found: dict[int, int] = {}
        too_long = first_true(lambda k: self._too_rare(self._lowest, k), 0, size - self._lowest + 1)
        self.longest = int(too_long) - 1

    def thresholds(self, excesses: Integers) -> Integers:
        """Return the largest likely h for each excess."""
        if len(self._found) > _MOST_KEPT:
            self._found = {}
        found = self._found
        new = np.array([k for k in excesses.tolist() if k not in found], np.int64)
        too_high = first_true(lambda h: self._too_rare(h, new), self._lowest, self._size - new + 1)
        found.update(zip(new.tolist(), (too_high - 1).tolist(), strict=True))
        return np.array([found[k] for k in excesses.tolist()])

    def _too_rare(self, h: Integers | int, k: Integers) -> Any:
        n = np.asarray(self._size)
        low, high = np.minimum(h + 1, n), np.minimum(h + k, n)
        passes, then_by_k = log_nested_tails(n, low, high)
        chance = _log_exactly_one(passes) + then_by_k
        return (h + k > n) | (chance <= math.log(self._delta) + LOG_MARGIN + 1e-15 * k)


_likely_pairs = functools.lru_cache(maxsize=64)(_LikelyPairs)


def lowest_threshold(size: float) -> int:
    return math.ceil(size / 2)


def steps_to_reach(height: float, gamma: float, size: float) -> int:
    """Return the steps of gamma that a weight needs to reach `height`, kept within 1 to n.

    No search needs more: a higher h reaches the same count and weight, and is likelier.
    """
    if gamma * size <= height:
        return int(size)
    return max(1, math.ceil(height / gamma))


def _log_exactly_one(log_q: Array) -> Array:
    """Return ln(D q (1 - q)**(D - 1)) for D = floor(1 / q). It falls to -1 with q."""
    q = np.exp(np.maximum(log_q, -40.0))
    features = np.floor(1 / q)
    return np.asarray(np.log(features * q) + (features - 1) * np.log1p(-q))
