"""The record of one bound, from which its method, label, claim and curves all derive."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from bounds._arguments import Real

FV = "Feldman and Vondrák (2018)"
DERIVED = "derived in docs/derivations.md"


@dataclass(frozen=True, kw_only=True)
class Bound:
    """What gapcheck knows about one bound. `CATALOG` lists them all.

    Attributes
    ----------
    name : str
        The value of `method` that selects it, which is also the last part of its claim's id.
    function : callable
        Computes it, for a loss in [0, 1].
    label : str
        A short name for legends.
    formula : str
        An upper bound's right-hand side, or a lower bound's whole statement.
    source : str
        Where it is proved.
    status : {"published", "derived", "preprint"}
        A published bound is printed, with its constants, in a refereed paper. A derived one is
        wholly or partly gapcheck's own, and no person has refereed it.
    in_best : bool
        Whether `method="best"` may use it.
    absolute : bool
        Whether a tail bound is about the absolute gap, and so covers both sides at once.
    needs_symmetry : bool
        Whether it holds only for a learner that ignores the order of its sample. "best" then uses
        it only with `symmetric=True`.
    note : str
        What a reader needs beside the formula.

    Examples
    --------
    >>> from bounds import CATALOG
    >>> [bound.name for bound in CATALOG["tail"] if bound.status == "published"]
    ['bousquet_elisseeff', 'feldman_vondrak']
    """

    name: str
    function: Callable[..., Real]
    label: str
    formula: str
    source: str
    status: Literal["published", "derived", "preprint"]
    in_best: bool
    absolute: bool = False
    needs_symmetry: bool = False
    note: str = ""

    @property
    def marked_label(self) -> str:
        """The label, followed by the status unless the bound is published."""
        return self.label if self.status == "published" else f"{self.label} ({self.status})"


def names(records: Sequence[Bound]) -> tuple[str, ...]:
    return tuple(record.name for record in records)


def chosen(method: str, records: Sequence[Bound], symmetric: bool = False) -> list[Bound]:
    """Return the records that `method` stands for."""
    groups = {"best": [r for r in records if r.in_best and (symmetric or not r.needs_symmetry)]}
    if published := [record for record in records if record.status == "published"]:
        groups["published"] = published
    groups |= {record.name: [record] for record in records}
    if not isinstance(method, str) or method not in groups:
        raise ValueError(f"method must be one of {', '.join(groups)}; got {method!r}")
    return groups[method]
