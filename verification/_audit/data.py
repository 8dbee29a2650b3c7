"""All the rows of an audit, and which of them train the model."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from estimators._arguments import between
from estimators._types import Array, Rows
from verification._tables import Table

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_CLASSES = 100


@dataclass(frozen=True, eq=False)
class Data:
    features: "DataFrame"
    target: NDArray[Any]  # floats, or text
    target_name: str
    training: Rows
    held_out: Rows
    digest: str

    @classmethod
    def split(cls, table: Table, holdout: float, rng: np.random.Generator) -> Self:
        rows = len(table.target)
        held = round(between("holdout", holdout, 0, 1) * rows)
        if not 1 <= held <= rows - 2:
            raise ValueError(
                f"holdout {holdout:g} of {rows:,} rows must leave 1 row to test and 2 to train"
            )
        order = rng.permutation(rows)
        parts = np.sort(order[held:]), np.sort(order[:held])
        digest = hashlib.sha256(table.digest.encode() + parts[1].tobytes()).hexdigest()
        return cls(table.features, _values(table), table.target.name, *parts, digest)

    @classmethod
    def joined(cls, table: Table, test: Table) -> Self:
        import pandas as pd

        features = pd.concat([table.features, test.features], ignore_index=True)
        target = np.concatenate([_values(table), _values(test)])
        training, held_out = np.split(np.arange(len(target)), [len(table.target)])
        return cls(
            features, target, table.target.name, training, held_out, table.digest + test.digest
        )

    @property
    def rows(self) -> int:
        return len(self.target)

    @property
    def is_text(self) -> bool:
        return self.target.dtype.kind != "f"

    def classes(self) -> tuple[NDArray[Any], Rows]:
        """Return the labels in order, and each row's place among them."""
        labels, codes = np.unique(self.target, return_inverse=True)
        if not 2 <= len(labels) <= _MOST_CLASSES:
            raise ValueError(
                f"a classifier needs from 2 to {_MOST_CLASSES} labels, and {self.target_name!r} "
                f"has {len(labels):,}"
                + "; for a quantity, use a regressor such as ridge"
                * (len(labels) > 2)
            )
        if not np.isin(codes[self.held_out], codes[self.training]).any():
            raise ValueError(
                f"no held-out label, such as {self.target[self.held_out[0]].item()!r}, occurs in "
                "the training rows; code them alike"
            )
        if not self.is_text:  # scikit-learn takes fractions for a quantity
            labels = labels.astype(int if (labels == labels.round()).all() else str)
        return labels, codes

    def quantities(self) -> Array:
        if self.is_text:
            raise ValueError(
                f"a regressor needs numbers, and {self.target_name!r} holds text such as "
                f"{str(self.target[0])!r}"
            )
        if not np.ptp(self.target[self.training]):
            raise ValueError(f"{self.target_name!r} has one value in all of the training rows")
        return self.target


def _values(table: Table) -> NDArray[Any]:
    return np.asarray(table.target, dtype=float if table.target.dtype.kind == "f" else str)
