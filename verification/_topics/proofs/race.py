"""The steps behind the race and degree bounds, as claims with their instances and controls."""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

import bounds
from estimators import ExactLaw
from verification._harness.claims import Claim, Subject, under
from verification._instances.protocols import Column
from verification._instances.simple import EVENT, Enumerated, computed, constant_law
from verification._measuring.lemmas import area, normaliser, race, trace
from verification._results import Parameters
from verification._statistics.moments import Mean, Rate
from verification._text import instance_name
from verification._topics.proofs.claims import TOPIC

_TRUNCATION = 1e-4  # the most by which stopping early can raise the area's chance of passing


def _step(name: str, statement: str, bound: Callable[[Parameters], float], note: str) -> Claim:
    return Claim(
        id=f"proof.{name}",
        kind="theorem",
        statement=statement,
        source="derived in docs/race.md",
        statistic=Mean("value"),
        bound=bound,
        runs_on=f"proof.{name}",
        note=note,
    )


def _general(y: float) -> float:
    return float((1 - 2 * y) ** -0.5)


def _symmetric(y: float) -> float:
    return float(math.exp(y) * (1 - y) ** -0.5)


_SEARCH = (
    "Z = E[exp(−λR̂)/N(S)ⁿ], with N(S) = E exp(−λM(S, z)/n). Each instance is the best M and the "
    "best law of z that a local search found on a small domain."
)
_UNIQUE = _step(
    "race.unique",
    "at most one pick of a race is firm",
    lambda _: 1,
    "A pick is firm if any k of its margins total more than θγk². Every pick is enumerated, in a "
    "dead heat and in seeded races near it, for n lanes and for the symmetric race in one lane.",
)
_NORMALISER = _step(
    "race.normaliser", "Z ≤ (1 − 2λγ)^(−1/2)", lambda p: _general(p["lam"] * p["gamma"]), _SEARCH
)
_SYMMETRIC_NORMALISER = _step(
    "race.normaliser_symmetric",
    "Z ≤ e^(λγ)(1 − λγ)^(−1/2), if M ignores the order of S",
    lambda p: _symmetric(p["lam"] * p["gamma"]),
    _SEARCH,
)
_TRACE = _step(
    "degree.trace",
    "Σₓ ∏ᵢ pᵢ(xᵢ|x) ≤ 1/(1 − φ(y))",
    lambda p: bounds.degree_trace(y=p["y"]),
    "Each pᵢ is a law on a bit. It ignores that bit, and moves by at most y/n when another flips. "
    "The linear laws are the closest known, and the others come from a local search.",
)
_AREA = Claim(
    id="proof.race.area",
    kind="observation",
    statement="P(Γ₁ + … + Γₖ > xk²/2 for all k) = √(1 − x)",
    source="Vysotsky (Zap. Nauchn. Sem. POMI 341, 2007); this form is derived in docs/race.md",
    statistic=Rate("passes"),
    relation="==",
    tolerance=_TRUNCATION,
    bound=lambda p: math.sqrt(1 - p["x"]),
    runs_on="proof.race.area",
    note="The Γⱼ are the points of a unit Poisson process. The simulation stops at a k beyond "
    "which the chance of failing is proved to be below the tolerance, 1e-4.",
)


def _firm_picks(n: int, symmetric: bool, threshold: Fraction = Fraction(1)) -> Enumerated:
    """`threshold` is the multiple of θγk² that the margins must pass."""
    function = race.majority_function(Fraction(1, 8), n)
    count = functools.partial(
        race.most_firm, function, threshold, symmetric=symmetric, races=30, seed=0
    )
    params = {"n": n, "threshold": float(threshold)}
    return computed("one_lane" if symmetric else "lanes", params, count, 0, 4**n)


def _largest_z(n: int, points: int, symmetric: bool, lam: Fraction) -> Enumerated:
    gamma, domain = Fraction(1, 4), normaliser.Domain(n, points, symmetric)

    def law() -> ExactLaw:
        found = normaliser.largest_normaliser(domain, gamma, lam, starts=3, seed=0)
        if found.stability > gamma:
            raise ArithmeticError("the search left the functions that are γ-stable")
        return constant_law(*found.normaliser(lam))

    params = {"n": n, "points": points, "gamma": float(gamma), "lam": float(lam)}
    name = instance_name("largest_symmetric_z" if symmetric else "largest_z", params)
    return Enumerated(name, params, {"value": Column(0, math.exp(lam))}, law)


def _linear_trace(n: int, y: Fraction) -> Enumerated:
    value = functools.partial(trace.linear_trace, n, y)
    return computed("linear_laws", {"n": n, "y": float(y)}, value, 0, 2.0**n)


def _largest_trace(n: int, y: Fraction) -> Enumerated:
    def value() -> Fraction:
        found = trace.BitLaws.optimised(n, y, starts=3, seed=0)
        if found.influence() > y:
            raise ArithmeticError("the search left the laws whose influence is at most y")
        return found.trace()

    return computed("largest_trace", {"n": n, "y": float(y)}, value, 0, 2.0**n)


@dataclass(frozen=True)
class _Area:
    x: float
    chunk_size = 10_000
    seconds = 2e-6

    @property
    def params(self) -> Parameters:
        return {"x": self.x}

    @property
    def name(self) -> str:
        return instance_name("poisson_area", self.params)

    @property
    def key(self) -> str:
        return self.name

    @property
    def columns(self) -> dict[str, Column]:
        return {"passes": EVENT}

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, NDArray[np.bool_]]:
        steps = area.steps_for(self.x, _TRUNCATION)
        return {"passes": area.area_passes(self.x, steps, trials, rng)}


_NEAR_LAM = Fraction(2, 5)  # here the search comes near both bounds on Z


def subjects(quick: bool) -> Iterator[Subject]:
    for n in (2, 3):
        for symmetric in (False, True):
            yield Subject(_firm_picks(n, symmetric), roles=(_UNIQUE.id,))
    for n, points in [(2, 6)] if quick else [(2, 6), (2, 12), (3, 4)]:
        for lam in (_NEAR_LAM, Fraction(8, 5)):
            yield Subject(_largest_z(n, points, False, lam), roles=(_NORMALISER.id,))
        for lam in (_NEAR_LAM, Fraction(18, 5)):
            yield Subject(_largest_z(n, points, True, lam), roles=(_SYMMETRIC_NORMALISER.id,))
    for y in (Fraction(1, 4), Fraction(1, 2), Fraction(3, 4)):
        yield Subject(_linear_trace(100, y), roles=(_TRACE.id,))
        yield Subject(_largest_trace(4 if quick else 6, y), roles=(_TRACE.id,))
    for x in (0.2, 0.5, 0.8):
        yield Subject(_Area(x), 40_000 if quick else 400_000, (_AREA.id,))


@functools.cache
def claims() -> tuple[Claim, ...]:
    lower = Fraction(99, 100)
    return under(
        TOPIC,
        *(_UNIQUE, _NORMALISER, _SYMMETRIC_NORMALISER, _TRACE, _AREA),
        _UNIQUE.control(
            "at most one pick has margins that pass 0.99θγk²",
            "lowers the threshold of firmness by 1%",
            *(Subject(_firm_picks(3, symmetric, lower)) for symmetric in (False, True)),
            drops_hypothesis=True,
        ),
        _NORMALISER.control(
            "Z ≤ (1 − λγ)^(−1/2)",
            "halves γ",
            Subject(_largest_z(2, 6, False, _NEAR_LAM)),
            bound=lambda p: _general(p["lam"] * p["gamma"] / 2),
        ),
        _SYMMETRIC_NORMALISER.control(
            "Z ≤ (1 − λγ)^(−1/2), if M ignores the order of S",
            "drops the factor e^(λγ)",
            Subject(_largest_z(2, 6, True, _NEAR_LAM)),
            bound=lambda p: _general(p["lam"] * p["gamma"] / 2),
        ),
        _TRACE.control(
            "Σₓ ∏ᵢ pᵢ(xᵢ|x) ≤ 1 + y²/2",
            "keeps only the first term of φ, and of the series in φ",
            Subject(_linear_trace(100, Fraction(1, 2))),
            bound=lambda p: 1 + p["y"] ** 2 / 2,
        ),
        _AREA.control(
            "that chance is √(1 − 0.9x)",
            "shrinks x by 10%",
            Subject(_Area(0.5), 40_000),
            bound=lambda p: math.sqrt(1 - 0.9 * p["x"]),
        ),
    )
