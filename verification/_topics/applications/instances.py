"""A learner's stability, its excess risk and the rates of its bound, as instances."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

import bounds
from estimators import (
    ExactLaw,
    GradientDescent,
    Population,
    RegularizedERM,
    StabilityWitness,
    enumerate_stability,
    measure_stability,
    sample_excess_risks,
)
from verification._instances.protocols import Column
from verification._instances.simple import Enumerated, computed, constant_law
from verification._measuring.lemmas import examples
from verification._results import Parameters
from verification._topics.stability.instances import LearnerOnTable
from verification._types import Array

_ROUNDING = 1e-12  # allowed for in a difference of two computed losses

SIGNS = Population.from_arrays([[1], [1]], [-1, 1])
TINY = Population.from_arrays([[1.0, 0.0], [1.0, 0.0], [0.6, 0.8]], [1, -1, 1])


@dataclass(frozen=True)
class _About:
    subject: LearnerOnTable
    prefix = ""

    @property
    def name(self) -> str:
        return f"{self.prefix}.{self.subject.name}"

    @property
    def key(self) -> str:
        return f"{self.prefix} {self.subject.key}"

    @property
    def params(self) -> Parameters:
        return self.subject.params


@dataclass(frozen=True)
class Searched(_About):
    """The largest change that a search finds, which bounds the learner's stability from below."""

    rounds: int = 12
    prefix = "search"

    @property
    def params(self) -> Parameters:
        return self.subject.params | {"search_rounds": self.rounds}

    @property
    def columns(self) -> dict[str, Column]:
        return {"value": Column(0, self.params["loss_range"], from_below=True)}

    @functools.cached_property
    def witness(self) -> StabilityWitness:
        return measure_stability(
            self.subject.learner,
            self.subject.population,
            n=self.subject.n,
            rng=0,
            rounds=self.rounds,
        )

    def laws(self) -> dict[str, ExactLaw]:
        replayed = self.witness.replay(self.subject.learner, self.subject.population)
        return {"value": constant_law(max(0.0, replayed - _ROUNDING), self.params["loss_range"])}


class Exhausted(_About):
    """The largest change over all samples from a tiny table."""

    prefix = "all_neighbours"

    @property
    def columns(self) -> dict[str, Column]:
        return {"value": Column(0, self.params["loss_range"])}

    def laws(self) -> dict[str, ExactLaw]:
        change = enumerate_stability(
            self.subject.learner, self.subject.population, n=self.subject.n
        )
        return {"value": constant_law(max(0.0, change - _ROUNDING), change + _ROUNDING)}


class ExcessRisk(_About):
    prefix = "excess"

    @property
    def learner(self) -> RegularizedERM | GradientDescent:
        if not isinstance(learner := self.subject.learner, RegularizedERM | GradientDescent):
            raise TypeError(f"there is no excess-risk bound for {learner!r}")
        return learner

    @functools.cached_property
    def params(self) -> Parameters:
        known = self.learner.constants(self.subject.population)
        return self.subject.params | {"lipschitz": known.lipschitz, "smoothness": known.smoothness}

    @property
    def columns(self) -> dict[str, Column]:
        return {"excess": Column(0, self.params["loss_range"])}

    @property
    def chunk_size(self) -> int:
        return 250

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, Array]:
        population, n = self.subject.population, self.subject.n
        return {
            "excess": sample_excess_risks(
                self.learner, population, n=n, trials=trials, rng=rng, jobs=1
            )
        }


# Floats hold these parameters exactly, so an attained constant is compared without rounding.


def linear_erm(n: int = 64, lam: float = 0.5) -> Enumerated:
    change = functools.partial(examples.linear_erm_change, n, Fraction(lam))
    return _declaring(
        bounds.erm_stability(n=n, lam=lam),
        computed("erm.linear_loss", {"n": n, "lam": lam}, change, 0, 1),
    )


def linear_descent(n: int = 64, step: float = 0.5, steps: int = 8) -> Enumerated:
    params: Parameters = {"n": n, "step": step, "steps": steps}
    change = functools.partial(examples.linear_descent_change, n, Fraction(step), steps)
    return _declaring(
        bounds.gd_stability(**params, smoothness=0),
        computed("gd.linear_loss", params, change, 0, 1),
    )


def linear_averaged_sgd(n: int = 6, step: float = 1 / 32, steps: int = 6) -> Enumerated:
    params: Parameters = {"n": n, "step": step, "steps": steps}
    change = functools.partial(examples.linear_averaged_sgd_change, n, Fraction(step), steps)
    return _declaring(
        bounds.sgd_stability(**params, smoothness=0),
        computed("averaged_sgd.linear_loss", params, change, 0, 1),
    )


def linear_fixed_order_sgd(n: int = 6, step: float = 1 / 32, epochs: int = 2) -> Enumerated:
    params: Parameters = {"n": n, "step": step, "epochs": epochs}
    change = functools.partial(examples.linear_fixed_order_sgd_change, n, Fraction(step), epochs)
    return _declaring(
        bounds.fixed_order_sgd_stability(step=step, epochs=epochs, smoothness=0),
        computed("fixed_order_sgd.linear_loss", params, change, 0, 1),
    )


def unprojected_descent(others: str, step: float, steps: int) -> Enumerated:
    """Declares the non-smooth gamma, which holds for any step."""
    params: Parameters = {"n": 100, "step": step, "steps": steps}
    change = functools.partial(examples.descent_change, others, 100, Fraction(step), steps)
    instance = computed(f"gd.{others}_losses", params, change, 0, 2 * step * steps)
    return _declaring(bounds.gd_stability(**params, smoothness=None), instance)


def randomized_response(odds: float) -> Enumerated:
    change = functools.partial(examples.randomized_response_change, Fraction(odds))
    gamma = bounds.private_prediction_stability(eps=np.log(odds))
    return _declaring(gamma, computed("randomized_response", {"odds": odds}, change, 0, 1))


def _declaring(gamma: float, instance: Enumerated) -> Enumerated:
    return Enumerated(
        instance.name, instance.params | {"gamma": gamma}, instance.columns, instance.law
    )


def tuned_excess_risk(method: str, n: ArrayLike, delta: ArrayLike) -> Array:
    """Return ERM's bound at its best lam, with L = R = B = 1."""
    lam = bounds.best_erm_lam(n=n, delta=delta, method=method)
    return np.asarray(bounds.erm_excess_risk(n=n, lam=lam, delta=delta, method=method))


def fitted_rate(method: str, variable: str, expected: float) -> Enumerated:
    """The least-squares exponent of the tuned bound in n or in delta, where it is not vacuous."""
    if variable == "n":
        x = np.logspace(8, 15, 8)
        bound: Callable[[], Array] = functools.partial(tuned_excess_risk, method, x, 0.05)
    else:
        x = np.logspace(-14, -10, 5)
        bound = functools.partial(tuned_excess_risk, method, 1e15, x)
    instance = computed(
        f"tuned_bound.{method}.exponent_of_{variable}", {}, lambda: exponent(x, bound()), -10, 10
    )
    return Enumerated(instance.name, {"expected": expected}, instance.columns, instance.law)


def exponent(x: ArrayLike, y: ArrayLike) -> float:
    from statsmodels.regression.linear_model import OLS

    return float(OLS(np.log(y), np.vander(np.log(x), 2)).fit().params[0])
