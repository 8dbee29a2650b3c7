"""The record of a run, and its stored form `results.json` (described in docs/results.md)."""

import json
import os
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from pydantic import ValidationError, field_validator, model_validator

from verification._results.audit import AuditRecord
from verification._results.base import Record
from verification._results.exhibits import FigureRecord, TableRecord

Kind: TypeAlias = Literal["theorem", "lower_bound", "observation", "erratum", "control"]
Relation: TypeAlias = Literal["<=", ">=", "==", "~"]
Verdict: TypeAlias = Literal[
    "holds", "violated", "inconclusive", "vacuous", "inapplicable", "consistent", "inconsistent"
]
Parameters: TypeAlias = dict[str, Any]  # JSON scalars

FILE_NAME = "results.json"
MEANT_TO_FAIL = ("control", "erratum")
_FORMAT = 1


class Exceedance(Record):
    """How often the gap was above the bound."""

    count: int | None  # None for an exact law
    rate: float
    interval: tuple[float, float]


class Check(Record):
    """One claim held against one instance."""

    id: str
    claim: str
    kind: Kind
    instance: str
    params: Parameters
    evidence: Literal["exact", "monte_carlo"]
    trials: int
    alpha: float
    bound: float | None
    estimate: float | None
    interval: tuple[float, float] | None
    verdict: Verdict
    trivial: bool
    reason: str
    slack: float | None = None
    exceedance: Exceedance | None = None
    trials_needed: int | None = None

    @property
    def refuted(self) -> bool:
        return self.verdict in ("violated", "inconsistent")

    @property
    def unexpected(self) -> bool:
        """Controls and errata must be refuted, and nothing else may be."""
        return self.refuted != (self.kind in MEANT_TO_FAIL)


class LeftOut(Record):
    """A check that the planner expected its evidence not to decide, and that it did not."""

    id: str
    claim: str
    reason: str
    trials_needed: int | None


class ClaimRecord(Record):
    id: str
    kind: Kind
    statement: str
    source: str
    relation: Relation
    note: str
    control_of: str | None
    topic: str = ""


class Topic(Record):
    """A part of the report. Claims, figures and tables name the one that they belong to."""

    name: str
    title: str
    notation: str
    paragraphs: list[str] = []


class ColumnSummary(Record):
    mean: float
    sd: float
    low: float
    high: float


class SampleRecord(Record):
    """What was drawn from one sampled instance."""

    instance: str
    params: Parameters
    trials: int
    columns: dict[str, ColumnSummary]


class Origin(Record):
    """The command or the call that a run came from, without its seed, trials and filter."""

    function: str = ""  # the name of a Python function; a command has none
    words: list[str]  # the words of the command, or the arguments of the call


class Results(Record):
    """Everything that a run found, and all that its report is written from."""

    format: Literal[1]
    seed: int
    profile: str
    only: list[str]
    trials: int | None
    budget: float
    versions: dict[str, str]
    timing: dict[str, float]
    claims: list[ClaimRecord]
    checks: list[Check]
    left_out: list[LeftOut]
    samples: list[SampleRecord]
    figures: list[FigureRecord]
    spare_figures: list[FigureRecord] = []  # about claims that did not run; only plot_* draws them
    tables: list[TableRecord] = []
    topics: list[Topic] = []
    origin: Origin | None = None  # None: a built-in profile
    lead: list[str] = []  # what the report says before anything else
    audit: AuditRecord | None = None

    @field_validator("timing", mode="before")
    @classmethod
    def _skips_unknown_timings(cls, timing: object) -> object:
        if not isinstance(timing, dict):
            return timing
        return {key: timing[key] for key in ("seconds", "jobs", "resumed_chunks") if key in timing}

    @model_validator(mode="after")
    def _names_known_claims(self) -> Self:
        used = {check.claim for check in self.checks} | {left.claim for left in self.left_out}
        if unknown := used - {claim.id for claim in self.claims}:
            raise ValueError(f"a check is of the claim {min(unknown)!r}, which is not in claims")
        return self

    @property
    def unexpected(self) -> list[Check]:
        """The checks with an unexpected verdict."""
        return [check for check in self.checks if check.unexpected]

    def __repr__(self) -> str:
        return (
            f"Results(profile={self.profile!r}, seed={self.seed}, checks={len(self.checks)}, "
            f"unexpected={len(self.unexpected)})"
        )

    def __str__(self) -> str:
        return "\n".join([*self.lead, repr(self)])

    def _repr_markdown_(self) -> str:
        from verification._report.markdown import render_for_notebook

        return render_for_notebook(self)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a `results.json`, or the one in a folder."""
        file = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
        try:
            data = json.loads(file.read_bytes())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{file} is not valid JSON: {error}") from None
        version = data.get("format") if isinstance(data, dict) else None
        if isinstance(version, int) and version > _FORMAT:
            raise ValueError(
                f"{file} has format {version}, and this gapcheck reads up to {_FORMAT}: upgrade it"
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "top level"
            raise ValueError(f"{file} is not a gapcheck result: {place}: {first['msg']}") from None

    def to_json(self) -> str:
        """Return strict JSON with one record to a line, so that diff can compare two runs."""

        def encode(value: object) -> str:
            if isinstance(value, list) and value and isinstance(value[0], dict):
                return "[\n" + ",\n".join(map(encode, value)) + "\n]"
            return json.dumps(value, allow_nan=False, ensure_ascii=False, separators=(",", ":"))

        unused = {
            name for name in ("origin", "lead", "audit", "spare_figures") if not getattr(self, name)
        }
        stored = self.model_dump(exclude=unused)
        fields = (f'"{name}": {encode(value)}' for name, value in stored.items())
        text = "{\n" + ",\n".join(fields) + "\n}\n"
        # The bytes of a file name that is not UTF-8 become escapes, which JSON reads back.
        return text.encode(errors="backslashreplace").decode()
