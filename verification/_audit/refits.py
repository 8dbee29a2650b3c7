"""Refit a learner on other samples from its table, for its gap and for its stability."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from estimators._types import Array
from verification._audit.losses import BoundedLoss
from verification._audit.models import Fit, Model
from verification._harness.instances import Column, Envelope
from verification._results import FigureRecord, HistogramPanel
from verification._results.audit import GapSummary
from verification._statistics.streams import Stream
from verification._topics.stability.instances import GAP

UNSEEN, OUT_OF_BAG = "unseen", "out_of_bag"
_LABELS = {UNSEEN: "unseen rows", OUT_OF_BAG: "out of bag", GAP: "resampled"}


@dataclass(frozen=True)
class Probe:
    """What replacing the last point of one drawn sample did."""

    largest: float
    mean: float  # over the rows of the table, for the pair of neighbours with the largest change
    least_gamma: float  # what is left of `largest` once the solver's error is allowed for
    neighbours: int


@dataclass(frozen=True)
class Refits:
    model: Model
    loss: BoundedLoss
    n: int

    @property
    def rows(self) -> int:
        return len(self.model.y)

    def losses(self, fit: Fit) -> Array:
        return self.loss.of(fit.outputs(self.loss.reads), self.model.y)

    def draw(self, rng: np.random.Generator, n: int) -> Array:
        return rng.multinomial(n, np.full(self.rows, 1 / self.rows)).astype(np.float64)

    def columns(self, width: float) -> dict[str, Column]:
        """A gap on rows outside the sample is measured only where such rows are sure to exist."""
        envelope = Envelope.of_table(np.full(self.rows, 1 / self.rows), self.n, width)
        exists = {
            OUT_OF_BAG: self.n < self.rows or self.rows * math.exp(-self.n / self.rows) > 30,
            UNSEEN: self.n < self.rows - min(self.rows / 50, 100),
        }
        others = {name: Column(-self.loss.cap, self.loss.cap) for name in exists if exists[name]}
        return {GAP: Column(-width, width, envelope)} | others

    def trial(self, wanted: Mapping[str, Column], rng: np.random.Generator) -> dict[str, float]:
        counts = self.draw(rng, self.n)
        losses = self.losses(self.model.fit(counts, rng))
        training = losses @ (counts / self.n)
        gaps = {GAP: losses.mean() - training}
        if OUT_OF_BAG in wanted:
            gaps[OUT_OF_BAG] = losses[counts == 0].mean() - training
        if UNSEEN in wanted:
            chosen = rng.permutation(self.rows) < self.n
            losses = self.losses(self.model.fit(chosen.astype(np.float64), rng))
            gaps[UNSEEN] = losses[~chosen].mean() - losses[chosen].mean()
        return {name: float(np.clip(g, -self.loss.cap, self.loss.cap)) for name, g in gaps.items()}

    def probe(self, hard: Array, neighbours: int, proved: bool, rng: np.random.Generator) -> Probe:
        """Try as the last point the rows that are `hard` for a fit, and some at random."""
        shared, seed = self.draw(rng, self.n - 1), rng.integers(2**63)
        hardest = np.argsort(-hard, kind="stable")[: neighbours // 2]
        rows = list(dict.fromkeys([*hardest, *rng.permutation(self.rows)[:neighbours]]))[
            :neighbours
        ]
        table, errors = [], []
        for row in rows:  # a learner that uses chance gets the same for each
            fit = self.model.fit(shared, np.random.default_rng(seed), row)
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
    edges = np.histogram_bin_edges(np.concatenate([*gaps.values()]), 40)
    panel = HistogramPanel(
        title=f"n = {n:,}, {len(gaps[GAP]):,} trials",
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
