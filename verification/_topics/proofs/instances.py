"""Tiny functions, laws and score vectors as instances."""

import functools
import itertools
import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators import ExactLaw
from verification._instances.protocols import Column
from verification._instances.simple import Enumerated, computed, constant_law
from verification._measuring.lemmas import selection
from verification._measuring.lemmas.functions import TabulatedFunction, extremal_function
from verification._results import Parameters

_N, _GAMMA, _ODDS = 4, Fraction(1, 8), Fraction(5, 4)


@dataclass(frozen=True)
class SmallFunction:
    """A stable function on samples of four points: an extremal one by name, or a seeded one."""

    kind: str | int
    lift: float = 0.0  # added to every value of an extremal function

    @property
    def name(self) -> str:
        if isinstance(self.kind, int):
            return f"small_random,seed={self.kind}"
        return f"small_{self.kind},lift={self.lift}" if self.lift else f"small_{self.kind}"

    @property
    def key(self) -> str:
        return self.name

    @functools.cached_property
    def _function(self) -> TabulatedFunction:
        if isinstance(self.kind, str):
            function = extremal_function(self.kind, _GAMMA, _N)
            return TabulatedFunction(function.table + Fraction(self.lift), function.chances)
        return TabulatedFunction.random(_GAMMA, points=3, n=_N, seed=self.kind)

    @functools.cached_property
    def _unbiased(self) -> TabulatedFunction:
        return self._function.centred().stretched()

    @functools.cached_property
    def _selected(self) -> list[tuple[Fraction, Fraction]]:
        return [self._function.selected_risks(_ODDS, sign) for sign in (1, -1)]

    @functools.cached_property
    def params(self) -> Parameters:
        return {
            "n": _N,
            "gamma": float(self._function.stability),
            "unbiased_gamma": float(self._unbiased.stability),
            "odds": float(_ODDS),
            "empirical_if_high": float(self._selected[0][1]),
            "empirical_if_low": float(self._selected[1][1]),
        }

    @property
    def columns(self) -> dict[str, Column]:
        changes = dict.fromkeys(("gap_sensitivity", "centred_stability"), Column(0, 2))
        rest = ("second_moment", "leave_one_out", "true_if_high", "true_if_low")
        return changes | dict.fromkeys(rest, Column(0, 1))

    def laws(self) -> dict[str, ExactLaw]:
        values = {
            "gap_sensitivity": self._function.gap_sensitivity(),
            "centred_stability": self._function.centred().stability,
            "second_moment": self._unbiased.empirical_second_moment(),
            "leave_one_out": self._unbiased.leave_one_out_second_moment(),
            "true_if_high": self._selected[0][0],
            "true_if_low": self._selected[1][0],
        }
        return {name: constant_law(value) for name, value in values.items()}


def bernoulli(m: int) -> Enumerated:
    """A chance just under 1 - 2**(-1/m), at which the expected maximum is just under 1/2."""
    p = Fraction(math.ceil(10**6 * (1 - 2 ** (-1 / m))) - 1, 10**6)
    chance = functools.partial(selection.chance_of_twice_the_maximum, {0: 1 - p, 1: p}, m)
    return computed("bernoulli", {"m": m}, chance, 0, 1)


def zero(m: int) -> Enumerated:
    chance = functools.partial(selection.chance_of_twice_the_maximum, {0: Fraction(1)}, m)
    return computed("always_zero", {"m": m}, chance, 0, 1)


def random_laws(m: int) -> Enumerated:
    """The worst of 100 seeded laws on a few integers, one of which is positive."""

    def worst() -> Fraction:
        rng, chances = np.random.default_rng(m), []
        for _ in range(100):
            values = sorted({int(rng.integers(1, 20)), *rng.integers(-5, 5, 3).tolist()})
            weights = sorted(
                (2 ** int(power) for power in rng.integers(0, 9, len(values))), reverse=True
            )
            law = {v: Fraction(w, sum(weights)) for v, w in zip(values, weights, strict=True)}
            chances.append(selection.chance_of_twice_the_maximum(law, m))
        return max(chances)

    return computed("random_laws", {"m": m}, worst, 0, 1)


def scores(m: int, base: float, levels: int = 40) -> Enumerated:
    """The largest shortfall: over all score vectors for few options, else with one on top."""

    def worst() -> Fraction:
        if m <= 3:
            vectors = map(Counter, itertools.combinations_with_replacement(range(12), m))
        else:
            vectors = map(Counter, ({0: m - 1, top: 1} for top in range(1, levels)))
        return max(selection.softmax_shortfall(vector, Fraction(base)) for vector in vectors)

    return computed("scores", {"m": m, "base": base}, worst, 0, 11 if m <= 3 else levels - 1)


def neighbouring_scores(m: int, base: float, levels: int = 4) -> Enumerated:
    worst = functools.partial(selection.worst_likelihood_ratio, m, levels, Fraction(base))
    return computed("neighbouring_scores", {"m": m, "base": base}, worst, 1, base ** (2 * levels))
