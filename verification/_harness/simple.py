"""Instances made from a function. The name must say all that the function depends on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from estimators import ExactLaw, TrialError
from verification._harness.instances import Column
from verification._results import Parameters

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

    def sample(self, rng: np.random.Generator, trials: int) -> dict[str, list[float]]:
        rows = []
        for index in range(trials):
            try:
                rows.append(self.trial(rng))
            except Exception as error:
                raise TrialError(index, repr(error)) from error
        return {name: [row[name] for row in rows] for name in self.columns}


@dataclass(frozen=True)
class Enumerated(_Named):
    """Has one column, whose exact law `law` gives."""

    law: Callable[[], ExactLaw]

    def laws(self) -> dict[str, ExactLaw]:
        return dict.fromkeys(self.columns, self.law())
