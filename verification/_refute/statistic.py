"""The left side of a conjecture, estimated in floats from the atoms of a law."""

from dataclasses import dataclass

import numpy as np

from verification._types import Array

MARGIN = 1e-9  # a comparison of floats that is closer than this counts for nothing


@dataclass(frozen=True)
class Law:
    """The gap takes each of `values` with at least its chance. Any other mass is unknown."""

    values: Array
    chances: Array
    mean: float | None = None  # if it has a closed form, which keeps digits that a sum would lose


@dataclass(frozen=True)
class LeftSide:
    name: str  # as the conjecture writes it
    power: float = 1  # of the gap

    @property
    def is_tail(self) -> bool:
        return self.name == "tail"

    @property
    def is_norm(self) -> bool:
        return self.name.startswith("moment")

    def of(self, law: Law, deltas: Array) -> Array:
        """Return what the law reaches, for each delta."""
        if self.is_tail:
            order = np.argsort(-law.values, kind="stable")
            passed = np.searchsorted(np.cumsum(law.chances[order]), deltas * (1 + MARGIN), "right")
            return np.append(law.values[order], -1.0)[passed]
        if self.name == "mean" and law.mean is not None:
            return np.full(len(deltas), law.mean)
        if self.name == "mean":
            value = law.values @ law.chances - max(0.0, 1 - law.chances.sum() - MARGIN)
        elif self.is_norm:
            top = np.abs(law.values).max() or 1.0
            value = top * (np.abs(law.values / top) ** self.power @ law.chances) ** (1 / self.power)
        else:
            value = np.abs(law.values) ** self.power @ law.chances
        return np.full(len(deltas), value)

    def slopes(self, values: Array) -> Array:
        """Return the gradient of a moment's terms at these gaps, up to a factor."""
        if self.name == "mean":
            return np.ones_like(values)
        scaled = np.abs(values) / (np.abs(values).max() or 1.0)
        return np.asarray(np.where(values < 0, -1, 1) * scaled ** (self.power - 1))
