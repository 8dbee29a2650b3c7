"""Refit a learner on other samples from its table, for its gap and for its stability."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from verification._audit.losses import BoundedLoss
from verification._audit.models import Fit, Model, Sample
from verification._instances.protocols import Column, Envelope
from verification._results import FigureRecord, HistogramPanel
from verification._results.audit import GapSummary
from verification._statistics.streams import Stream
from verification._topics.stability.instances import GAP
from verification._types import Array, Rows

UNSEEN, OUT_OF_BAG, RESAMPLED = "unseen", "out_of_bag", "resampled"
_LABELS = {UNSEEN: "unseen rows", OUT_OF_BAG: "out of bag", RESAMPLED: "resampled"}


@dataclass(frozen=True)
class Probe:
    """What replacing the last point of one drawn sample did."""

    largest: float
    mean: float  # over the rows of the table, for the pair of neighbours with the largest change
    least_gamma: float  # what is left of `largest` once the solver's error is allowed for
    neighbours: int


@dataclass(frozen=True)
class Refits:
    """`loss` and `aside` are those of the audited model. A guarantee is conditional on both."""

    model: Model
    loss: BoundedLoss
    aside: Rows
    n: int

    @property
    def rows(self) -> int:
        return len(self.model.y)

    def losses(self, fit: Fit) -> Array:
        return self.loss.of(fit.outputs(self.loss.reads), self.model.y)

    def resample(self, rng: np.random.Generator) -> Sample:
        """Draw n rows to fit, and keep the audited model's preparation."""
        return Sample(self._counts(rng, self.n), self.aside)

    def _counts(self, rng: np.random.Generator, n: int) -> Array:
        return rng.multinomial(n, np.full(self.rows, 1 / self.rows)).astype(np.float64)

    def columns(self, proved_range: float | None) -> dict[str, Column]:
        """List the gaps that a trial measures.

        A gap on rows outside the sample is measured only where such rows are sure to exist. The
        gap that the theorems are held to is measured only where they apply.
        """
        needed, unlimited = self.n + len(self.aside), Column(-math.inf, math.inf)
        columns = {RESAMPLED: unlimited}
        if needed < self.rows or self.rows * math.exp(-needed / self.rows) > 30:
            columns[OUT_OF_BAG] = unlimited
        if needed < self.rows - min(self.rows / 50, 100):
            columns[UNSEEN] = unlimited
        if proved_range is not None:
            envelope = Envelope.of_table(np.full(self.rows, 1 / self.rows), self.n, proved_range)
            columns[GAP] = Column(-proved_range, proved_range, envelope)
        return columns

    def trial(self, wanted: Mapping[str, Column], rng: np.random.Generator) -> dict[str, float]:
        drawn = Sample(self._counts(rng, self.n), rng.integers(self.rows, size=len(self.aside)))
        fit = self.model.fit(drawn, rng)
        losses, shares = self._own_losses(fit, drawn), drawn.counts / self.n
        gaps = {RESAMPLED: losses.mean() - losses @ shares}
        if OUT_OF_BAG in wanted:
            gaps[OUT_OF_BAG] = losses[~drawn.seen].mean() - losses @ shares
        if UNSEEN in wanted:
            places = rng.permutation(self.rows)
            chosen = places < self.n
            aside = np.flatnonzero(places >= self.rows - len(self.aside))
            distinct = Sample(chosen.astype(np.float64), aside)
            losses = self._own_losses(self.model.fit(distinct, rng), distinct)
            gaps[UNSEEN] = losses[~distinct.seen].mean() - losses[chosen].mean()
        if GAP in wanted:  # γ and the range are proved for the audited model's rows and cap
            if len(self.aside):
                fit = self.model.fit(Sample(drawn.counts, self.aside), rng)
            losses = self.losses(fit)
            gaps[GAP] = np.clip(losses.mean() - losses @ shares, -self.loss.cap, self.loss.cap)
        return {name: float(gap) for name, gap in gaps.items()}

    def _own_losses(self, fit: Fit, sample: Sample) -> Array:
        """Score a fit with the cap that its own sample gives."""
        loss = self.loss.refitted(self.model.y[sample.fixes_cap])
        return loss.of(fit.outputs(loss.reads), self.model.y)

    def probe(self, hard: Array, neighbours: int, proved: bool, rng: np.random.Generator) -> Probe:
        """Try as the last point the rows that are `hard` for a fit, and some at random."""
        shared, seed = self._counts(rng, self.n - 1), rng.integers(2**63)
        hardest = np.argsort(-hard, kind="stable")[: neighbours // 2]
        rows = list(dict.fromkeys([*hardest, *rng.permutation(self.rows)[:neighbours]]))[
            :neighbours
        ]
        table, errors = [], []
        for row in rows:  # a learner that uses chance gets the same for each
            fit = self.model.fit(Sample(shared, self.aside, row), np.random.default_rng(seed))
            table.append(self.losses(fit))
            errors.append(fit.solver_error() if proved else 0.0)
        column = np.array(table)[:, np.ptp(table, axis=0).argmax()]
        low, high = column.argmin(), column.argmax()
        change = np.abs(table[high] - table[low])
        least = max(0.0, change.max() - errors[high] - errors[low] - 1e-12 * self.loss.cap)
        return Probe(float(change.max()), float(change.mean()), float(least), len(rows))


def summary(gaps: Array) -> GapSummary:
    return GapSummary(
        mean=gaps.mean(),
        standard_error=gaps.std(ddof=1) / math.sqrt(len(gaps)),
        low=Stream.of(gaps).quantile(0.95),
        median=Stream.of(gaps).quantile(0.5),
        high=Stream.of(gaps).quantile(0.05),
        trials=len(gaps),
    )


def figure(gaps: Mapping[str, Array], n: int, loss: BoundedLoss, topic: str) -> FigureRecord:
    gaps = {name: values for name, values in gaps.items() if name in _LABELS}
    edges = np.histogram_bin_edges(np.concatenate([*gaps.values()]), 40)
    panel = HistogramPanel(
        title=f"n = {n:,}, {len(gaps[RESAMPLED]):,} trials",
        x_label=f"gap in {loss.title}",
        y_label="trials",
        edges=edges.tolist(),
        counts={
            label: np.histogram(gaps[name], edges)[0].tolist()
            for name, label in _LABELS.items()
            if name in gaps
        },
    )
    title = "The distribution of the gap"
    return FigureRecord(
        name="gaps", title=title, caption="", columns=1, panels=[panel], topic=topic
    )
