"""Small instances and claims for testing the harness apart from the stability suite."""

from collections.abc import Callable
from dataclasses import dataclass, field

from verification._harness.claims import Claim, Profile, Subject
from verification._harness.driver import run
from verification._instances.protocols import Column
from verification._statistics.quantiles import Quantile

UNIT = Column(0, 1)


@dataclass(frozen=True)
class Toy:
    name: str
    draw: Callable
    column: Column = UNIT
    chunk_size: int = 100
    params: dict = field(default_factory=dict)

    @property
    def key(self):
        return self.name

    @property
    def columns(self):
        return {"x": self.column}

    def sample(self, rng, trials):
        return {"x": self.draw(rng, trials)}


@dataclass(frozen=True)
class ExactToy:
    name: str
    law: object
    column: Column = UNIT
    params: dict = field(default_factory=dict)
    key = "exact"

    @property
    def columns(self):
        return {"x": self.column}

    def laws(self):
        return {"x": self.law}


def uniform(name="uniform", **options):
    return Toy(name, lambda rng, trials: rng.random(trials), **options)


def subject(instance, trials=0, delta=0.1, **options):
    return Subject(instance, trials, sweeps={"delta": (delta,)}, **{"roles": ("any",)} | options)


def claim(bound, statistic=None, **options):
    defaults = {"id": "toy", "kind": "theorem", "statement": "s", "source": "s", "runs_on": "any"}
    return Claim(
        statistic=statistic or Quantile("x"),
        bound=lambda params: bound,
        sweeps=() if statistic else ("delta",),
        **defaults | options,
    )


def run_toys(claims, subjects, budget=1e-3, **options):
    profile = Profile(name="toy", claims=tuple(claims), subjects=tuple(subjects), budget=budget)
    return run(profile, **options)


def only_check(a_claim, a_subject, **options):
    [check] = run_toys([a_claim], [a_subject], **options).checks
    return check
