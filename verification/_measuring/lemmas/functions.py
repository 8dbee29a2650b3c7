"""Data-dependent functions on a tiny domain, tabulated in full."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Fractions: TypeAlias = NDArray[Any]

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


@dataclass(frozen=True, eq=False)
class TabulatedFunction:
    """M(S, z) as `table[S_1, ..., S_n, z]`, with z drawn by `chances`."""

    table: Fractions
    chances: Fractions

    @classmethod
    def of(cls, rule: Callable[[tuple[int, ...], int], Fraction], points: int, n: int) -> Self:
        """Tabulate `rule(sample, z)`, for uniform points."""
        cells = itertools.product(range(points), repeat=n + 1)
        table = np.array([Fraction(rule(cell[:-1], cell[-1])) for cell in cells])
        return cls(table.reshape((points,) * (n + 1)), np.full(points, Fraction(1, points)))

    @classmethod
    def random(cls, gamma: Fraction, points: int, n: int, seed: int) -> Self:
        """Draw a gamma-stable function into [0, 1], and the chances of its points."""
        rng = np.random.default_rng(seed)
        level = rng.integers(0, 49, points)  # each point's own, so that there is sampling error
        table = (level + rng.integers(0, 17, (points,) * (n + 1))).astype(object) * Fraction(1, 64)
        for axis in range(n):  # lower each value to within gamma of its neighbours'
            table = np.minimum(table, table.min(axis=axis, keepdims=True) + gamma)
        weights = rng.integers(1, 5, points).astype(object)
        return cls(table, weights * Fraction(1, weights.sum()))

    @property
    def n(self) -> int:
        return self.table.ndim - 1

    @functools.cached_property
    def stability(self) -> Fraction:
        return self._sensitivity(self.table)

    @functools.cached_property
    def true_risks(self) -> Fractions:
        return np.asarray(self.table @ self.chances)

    @functools.cached_property
    def empirical_risks(self) -> Fractions:
        return self._mean_at_own_points(lambda _: self.table)

    def gap_sensitivity(self) -> Fraction:
        """Return the most that replacing one point moves the gap (Lemma 3.3)."""
        return self._sensitivity(self.true_risks - self.empirical_risks)

    def centred(self) -> Self:
        """Return L = M - E M, having checked that it is unbiased and that gap = -mean L."""
        centred = type(self)(self.table - self.true_risks[..., None], self.chances)
        gaps = self.true_risks - self.empirical_risks
        if centred.true_risks.any() or (gaps + centred.empirical_risks).any():
            raise ArithmeticError("the identities of equation (7) fail")
        return centred

    def stretched(self) -> Self:
        """Scale a function to fill [-1, 1]."""
        return type(self)(self.table / np.abs(self.table).max(), self.chances)

    def empirical_second_moment(self) -> Fraction:
        """Return E[(mean_i L(S, S_i))**2] (Lemma 4.1)."""
        return self._expect(self.empirical_risks**2)

    def leave_one_out_second_moment(self) -> Fraction:
        """Return the same with S_i replaced in S by a fresh point (Lemma 4.2)."""

        def fresh_at(i: int) -> Fractions:
            averaged = np.expand_dims(np.moveaxis(self.table, i, -1) @ self.chances, i)
            return np.broadcast_to(averaged, self.table.shape)

        return self._expect(self._mean_at_own_points(fresh_at) ** 2)

    def selected_risks(self, odds: Fraction, sign: int) -> tuple[Fraction, Fraction]:
        """Return the expected true and empirical risk of one of two samples (Lemma 3.4).

        The one with the larger sign * gap is chosen at these odds, which is ln(odds)-private.
        """
        true, seen, chances = (
            a.ravel() for a in (self.true_risks, self.empirical_risks, self._samples)
        )
        scores, lean = sign * (true - seen), (odds - 1) / (odds + 1)
        order = np.argsort(scores)
        totals = np.append(0, np.cumsum(chances[order]))
        below, up_to = (totals[np.searchsorted(scores[order], scores, side)] for side in _SIDES)
        # Either sample may be this one, and it is then chosen with chance (1 + lean * lead) / 2.
        chosen = chances * (1 + lean * (below + up_to - 1))
        return Fraction(chosen @ true), Fraction(chosen @ seen)

    @functools.cached_property
    def _samples(self) -> Fractions:
        return np.asarray(functools.reduce(np.multiply.outer, [self.chances] * self.n))

    def _expect(self, values: Fractions) -> Fraction:
        return Fraction(np.sum(values * self._samples))

    def _sensitivity(self, values: Fractions) -> Fraction:
        return max(Fraction(np.max(values.max(axis=i) - values.min(axis=i))) for i in range(self.n))

    def _mean_at_own_points(self, table_for: Callable[[int], Fractions]) -> Fractions:
        samples = tuple(np.indices(self.table.shape[:-1]))
        own = [table_for(i)[(*samples, samples[i])] for i in range(self.n)]
        return np.asarray(np.sum(own, axis=0) / self.n)


def extremal_function(name: str, gamma: Fraction, n: int) -> TabulatedFunction:
    """Return a function into [0, 1] that strains one of the lemmas; n gamma is at most 1/2."""
    zero, half = Fraction(0), Fraction(1, 2)

    def memorizer(s: tuple[int, ...], z: int) -> Fraction:
        if_seen = 1 - gamma if z == 0 else zero
        return if_seen if z in s else if_seen + gamma

    def lever(s: tuple[int, ...], z: int) -> Fraction:
        at_0, at_1 = (gamma, zero) if 3 in s else (zero, gamma)
        return (at_0, at_1, Fraction(1), zero)[z]

    rules: dict[str, tuple[int, Callable[[tuple[int, ...], int], Fraction]]] = {
        # Ignores the sample, and has the most sampling error.
        "coin": (2, lambda s, z: Fraction(z)),
        "memorizer": (3, memorizer),
        # One replacement moves one point up and the others down, which centring makes worse.
        "tilt": (3, lambda s, z: half + gamma * s.count(0) * (1 if z == 0 else -1)),
        "linear": (2, lambda s, z: half - gamma * (sum(s) - half * n) * (2 * z - 1)),
        # Their whole gap is memorized, upwards and downwards.
        "unseen": (3, lambda s, z: zero if z in s else gamma),
        "seen": (4, lambda s, z: gamma if z in s else zero),
        # Replacing a 2 by a 3 raises the loss of the common point 0 and lowers the sample's own.
        "lever": (4, lever),
    }
    points, rule = rules[name]
    function = TabulatedFunction.of(rule, points, n)
    if name == "lever":
        return TabulatedFunction(function.table, np.array([13, 1, 1, 1], object) * Fraction(1, 16))
    return function
