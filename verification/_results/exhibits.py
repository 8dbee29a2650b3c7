"""The stored data of figures and tables."""

import string
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from verification._results.base import Record

_DIGITS = string.digits + string.ascii_letters


class Series(Record):
    label: str
    role: Literal["upper", "lower", "measured", "estimate"]
    style: Annotated[int, Field(ge=0)]  # series of one role and style look alike in every figure
    points: list[tuple[float, float]]
    intervals: list[tuple[float, float]] = []  # if any, the low and high end for each point
    method: str = ""  # for a bound that was checked, its method or the id of a user's claim

    @model_validator(mode="after")
    def _has_an_interval_for_each_point(self) -> Self:
        if self.intervals and len(self.intervals) != len(self.points):
            raise ValueError("intervals must be empty or as long as points")
        return self


class CurvePanel(Record):
    """Curves on logarithmic axes."""

    kind: Literal["curves"] = "curves"
    title: str
    x_label: str
    y_label: str
    series: list[Series]
    vacuous_from: float | None = None


class MapPanel(Record):
    """Regions on logarithmic axes. A cell is a digit in base 62 that indexes `regions`."""

    kind: Literal["map"] = "map"
    title: str
    x_label: str
    y_label: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    regions: list[str]
    cells: Annotated[list[Annotated[str, Field(pattern="^[0-9a-zA-Z]{2,}$")]], Field(min_length=2)]
    guides: list[Series]

    @staticmethod
    def spelled(grid: list[list[int]]) -> list[str]:
        """Write rows of indices into `regions` as `cells`."""
        return ["".join(_DIGITS[region] for region in row) for row in grid]

    @property
    def grid(self) -> list[list[int]]:
        """The rows of indices into `regions`."""
        return [[_DIGITS.index(cell) for cell in row] for row in self.cells]

    @model_validator(mode="after")
    def _is_a_grid(self) -> Self:
        if len(set(map(len, self.cells))) > 1 or max(map(max, self.grid)) >= len(self.regions):
            raise ValueError("cells must be rows of one length, whose digits index regions")
        return self


class HistogramPanel(Record):
    """Counts in common bins, by label, on linear axes."""

    kind: Literal["histogram"] = "histogram"
    title: str
    x_label: str
    y_label: str
    edges: Annotated[list[float], Field(min_length=2)]
    counts: dict[str, list[int]]

    @model_validator(mode="after")
    def _fills_the_bins(self) -> Self:
        if any(len(counts) != len(self.edges) - 1 for counts in self.counts.values()):
            raise ValueError("each list of counts must be one shorter than edges")
        return self


Panel: TypeAlias = Annotated[CurvePanel | MapPanel | HistogramPanel, Field(discriminator="kind")]


class FigureRecord(Record):
    name: Annotated[str, Field(pattern="^[a-z0-9_]+$")]  # also its file's name
    title: str
    caption: str
    columns: Annotated[int, Field(ge=1)]
    panels: Annotated[list[Panel], Field(min_length=1)]
    topic: str = ""


class TableRecord(Record):
    title: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    topic: str = ""
