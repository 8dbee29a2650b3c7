"""Instances made from a function. The name must say all that the function depends on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from estimators import ExactLaw, TrialError
from verification._failures import describe_failure
from verification._instances.protocols import Column
from verification._results import Parameters
from verification._text import instance_name

EVENT = Column(0, 1)


@dataclass(frozen=True)
class _Named:
    name: str
    params: Parameters
    columns: Mapping[str, Column]

    @property
    def key(self) -> str:
        return self.name


@dataclass(frozen=True)
class Repeated(_Named):
    """Runs `trial`, which gives one value for each column, once for each trial."""

    trial: Callable[[np.random.Generator], Mapping[str, float]]
    chunk_size: int
    seconds: float = 0.0
    runs: str = ""  # the user's code that a trial calls, such as "your analyst"

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, list[float]]:
        rows = []
        for index in range(trials):
            try:
                rows.append(self.trial(rng))
            except (Exception, SystemExit) as error:
                raise TrialError(index, describe_failure(error)) from error
        return {name: [row[name] for row in rows] for name in self.columns}


@dataclass(frozen=True)
class Enumerated(_Named):
    """Has one column, whose exact law `law` gives."""

    law: Callable[[], ExactLaw]

    def laws(self) -> dict[str, ExactLaw]:
        return dict.fromkeys(self.columns, self.law())


def constant_law(low: float | Fraction, high: float | Fraction | None = None) -> ExactLaw:
    """Return the law of a number that is `low`, or is only known to be from `low` to `high`."""
    if high is None:
        return ExactLaw.from_atoms([(low, 1)], low, low)
    return ExactLaw.from_atoms([(low, 0)], low, high)


def computed(
    head: str, params: Parameters, value: Callable[[], float | Fraction], low: float, high: float
) -> Enumerated:
    """Return an instance whose column, "value", is one number that is known exactly."""
    name = instance_name(head, params)
    return Enumerated(name, params, {"value": Column(low, high)}, lambda: constant_law(value()))
