"""Refit a learner on other samples from its table, for its gap and for its stability."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from verification._audit.draws import Draws
from verification._audit.losses import BoundedLoss
from verification._audit.models import Derivation, Fit, Model, Sample
from verification._instances.protocols import Column, Envelope, LinearEnvelope
from verification._topics.stability.instances import GAP
from verification._types import Array, Rows

UNSEEN, OUT_OF_BAG, RESAMPLED = "unseen", "out_of_bag", "resampled"


@dataclass(frozen=True)
class Probe:
    """What replacing the last point of one drawn sample did."""

    largest: float
    mean: float  # over the draws of the table, for the pair of neighbours with the largest change
    least_gamma: float  # what is left of `largest` once the solver's error is allowed for
    neighbours: int


@dataclass(frozen=True)
class Refits:
    """`loss` and `aside` are those of the audited model. A guarantee is conditional on both.

    A sample is made of n whole draws, which are rows or groups.
    """

    model: Model
    loss: BoundedLoss
    draws: Draws
    aside: Rows
    n: int

    def losses(self, fit: Fit) -> Array:
        return self.loss.of(fit.outputs(self.loss.reads), self.model.y)

    def resample(self, rng: np.random.Generator) -> Sample:
        """Draw a sample of size n, and keep the audited model's preparation."""
        return Sample(self._counts(rng, self.n), self.aside)

    def _counts(self, rng: np.random.Generator, n: int) -> Array:
        drawn = rng.multinomial(n, np.full(self.draws.count, 1 / self.draws.count))
        return drawn[self.draws.of_row].astype(np.float64)

    def columns(self, proved: Derivation | None) -> dict[str, Column]:
        """List the gaps that a trial measures.

        A gap on rows outside the sample is measured only where such rows are sure to exist. The
        gap that the theorems are held to is measured only where they apply.
        """
        available, needed = self.draws.count, self.n + self.model.set_aside
        unlimited = Column(-math.inf, math.inf)
        columns = {RESAMPLED: unlimited}
        if needed < available or available * math.exp(-needed / available) > 30:
            columns[OUT_OF_BAG] = unlimited
        if needed < available - min(available / 50, 100):
            columns[UNSEEN] = unlimited
        if proved is not None:
            width, linear = proved.loss_range, None
            envelope = Envelope.of_table(np.full(available, 1 / available), self.n, width)
            if proved.lipschitz is not None and proved.radius is not None:
                linear = LinearEnvelope(proved.lipschitz, proved.radius, self.n, width)
            columns[GAP] = Column(-width, width, envelope, linear=linear)
        return columns

    def fits_in_a_trial(self, wanted: Mapping[str, Column]) -> int:
        refits_for_theorems = GAP in wanted and len(self.aside) > 0
        return 1 + int(UNSEEN in wanted) + int(refits_for_theorems)

    def trial(self, wanted: Mapping[str, Column], rng: np.random.Generator) -> dict[str, float]:
        draws, set_aside = self.draws, self.model.set_aside
        mean, table = draws.mean, np.ones(len(draws.of_row))
        counts = self._counts(rng, self.n)
        drawn = Sample(counts, draws.rows_of(rng.integers(draws.count, size=set_aside)))
        fit = self.model.fit(drawn, rng)
        losses = self._own_losses(fit, drawn)
        training = mean(losses, counts)
        gaps = {RESAMPLED: mean(losses, table) - training}
        if OUT_OF_BAG in wanted:
            gaps[OUT_OF_BAG] = mean(losses, ~drawn.seen) - training
        if UNSEEN in wanted:
            places = rng.permutation(draws.count)[draws.of_row]
            chosen = places < self.n
            aside = np.flatnonzero(places >= draws.count - set_aside)
            distinct = Sample(chosen.astype(np.float64), aside)
            losses = self._own_losses(self.model.fit(distinct, rng), distinct)
            gaps[UNSEEN] = mean(losses, ~distinct.seen) - mean(losses, chosen)
        if GAP in wanted:  # γ and the range are proved for the audited model's rows and cap
            if len(self.aside):
                fit = self.model.fit(Sample(counts, self.aside), rng)
            losses = self.losses(fit)
            gap = mean(losses, table) - mean(losses, counts)
            gaps[GAP] = float(np.clip(gap, -self.loss.cap, self.loss.cap))
        return gaps

    def _own_losses(self, fit: Fit, sample: Sample) -> Array:
        """Score a fit with the cap that its own sample gives."""
        loss = self.loss.refitted(self.model.y[sample.fixes_cap])
        return loss.of(fit.outputs(loss.reads), self.model.y)

    def probe(
        self,
        hard: Array,
        neighbours: int,
        proved: bool,
        rng: np.random.Generator,
        progress: Callable[[int, int], None],
    ) -> Probe:
        """Try as the last draw those whose rows are `hard` for a fit, and some at random."""
        draws = self.draws
        shared, seed = self._counts(rng, self.n - 1), rng.integers(2**63)
        hardest = np.argsort(-draws.means(hard), kind="stable")[: neighbours // 2]
        others = rng.permutation(draws.count)[:neighbours]
        tried = list(dict.fromkeys([*hardest, *others]))[:neighbours]
        table, errors = [], []
        for draw in tried:  # a learner that uses chance gets the same for each
            sample = Sample(shared, self.aside, np.flatnonzero(draws.of_row == draw))
            fit = self.model.fit(sample, np.random.default_rng(seed))
            table.append(draws.means(self.losses(fit)))
            progress(len(table), len(tried))
            errors.append(fit.solver_error() if proved else 0.0)
        column = np.array(table)[:, np.ptp(table, axis=0).argmax()]
        low, high = column.argmin(), column.argmax()
        change = np.abs(table[high] - table[low])
        least = max(0.0, change.max() - errors[high] - errors[low] - 1e-12 * self.loss.cap)
        return Probe(float(change.max()), float(change.mean()), float(least), len(tried))
