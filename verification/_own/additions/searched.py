"""The search for two samples that refute the stability of an added learner."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from estimators import StabilityWitness, measure_stability
from verification._catalog.learners import ignores_order
from verification._failures import blaming
from verification._harness.claims import Subject
from verification._measuring.function import Function
from verification._measuring.sources import TableSource
from verification._own.additions.learners import gap_subject
from verification._own.declared import (
    ROUNDING,
    DeclaredFunction,
    not_refuted,
    search_id,
    search_subject,
)
from verification._text import number
from verification._topics.stability.instances import (
    LearnerOnTable,
)
from verification._types import Array, Rows

_SEARCH_CALLS = 1000


@dataclass(frozen=True, eq=False)
class AddedLearner:
    """A learner on a dense table, with the search that tries to refute its γ."""

    instance: LearnerOnTable
    seed: int

    @functools.cached_property
    def neighbours(self) -> StabilityWitness:
        on = self.instance
        with blaming(f"your learner, in the search for neighbours of {on.name},"):
            found = measure_stability(on.learner, on.population, n=on.n, rng=self.seed)
            replayed = found.replay(on.learner, on.population)
            if abs(replayed - found.change) > ROUNDING * on.stability.loss_range:
                raise ValueError("a learner must be deterministic, and one sample gave two losses")
        return found

    @functools.cached_property
    def in_any_order(self) -> DeclaredFunction | None:
        """A second search for a learner that sees order, as the first varies the last point."""
        on = self.instance
        if ignores_order(on.learner):
            return None

        def losses(sample: Rows, points: Rows) -> Array:
            return np.asarray(on.learner.losses_in_order(on.population, sample[None])[0, points])

        function = Function(losses, on.stability.loss_range, vectorized=True)
        rows = TableSource(np.arange(on.population.rows), on.population.weights)
        gamma = on.stability.gamma
        return DeclaredFunction(on.name, function, rows, on.n, gamma, _SEARCH_CALLS, self.seed)

    @property
    def least_gamma(self) -> float:
        last = max(0.0, self.neighbours.change - ROUNDING * self.instance.stability.loss_range)
        return max(last, self.in_any_order.least_gamma) if self.in_any_order else last

    def subjects(self) -> list[Subject]:
        """Return its gap, and then the search that the gap's checks rest on."""
        on = self.instance
        gap = replace(gap_subject(on), requires=(search_id(on.name),))
        return [gap, search_subject(on.name, on.params, lambda: self.least_gamma)]

    @property
    def searched(self) -> bool:
        return "neighbours" in self.__dict__

    def finding(self) -> str:
        found, gamma = self.neighbours, self.instance.stability.gamma
        if self.in_any_order and self.in_any_order.neighbours.change > found.change:
            return f"{self.instance.name}: {self.in_any_order.finding()} Points are rows' indices."
        start = f"{self.instance.name}: the declared γ = {number(gamma, 6)}"
        if self.least_gamma <= gamma:
            return not_refuted(start, found.change)
        return (
            f"{start} is refuted: replacing row {found.first} by row {found.second} moves the loss "
            f"on row {found.point} by {number(found.change, 6)}. measure_stability with "
            f"rng={self.seed} returns the rest of the sample."
        )
