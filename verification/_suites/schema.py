"""What a suite file may say (described in docs/suites.md), and errors that give the place."""

import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)
from pydantic_core import PydanticCustomError

from verification._execution.folder import PathName
from verification._suites.formulas import Formula
from verification._text import nearest
from verification._types import LARGEST_SAMPLE, MOST_TRIALS

_LARGEST_FILE = 2**20
_FORMAT = 1

Place: TypeAlias = Sequence[str | int]
_Item = TypeVar("_Item")
_Several: TypeAlias = Annotated[
    list[_Item], BeforeValidator(lambda x: x if isinstance(x, list) else [x]), Field(min_length=1)
]
_Whole: TypeAlias = Annotated[  # TOML reads 1e4 as a float
    int, BeforeValidator(lambda x: int(x) if isinstance(x, float) and x.is_integer() else x)
]
_Positive: TypeAlias = Annotated[float, Field(gt=0)]
_Chance: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
_Count: TypeAlias = Annotated[_Whole, Field(ge=1, le=MOST_TRIALS)]
_Size: TypeAlias = Annotated[_Whole, Field(ge=2, le=LARGEST_SAMPLE)]


def _number_or_formula(given: object, as_number: Callable[[Any], Any], *, is_count: bool) -> Any:
    if not isinstance(given, str):
        return as_number(given)
    try:
        return Formula(given, is_count)
    except ValueError as error:
        raise PydanticCustomError("formula", "{cause}", {"cause": str(error)}) from None


_Setting: TypeAlias = Annotated[
    _Positive, WrapValidator(partial(_number_or_formula, is_count=False))
]
_CountSetting: TypeAlias = Annotated[
    _Count, WrapValidator(partial(_number_or_formula, is_count=True))
]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                hint = (
                    nearest(key, cls.model_fields)
                    or f"; the keys are {', '.join(cls.model_fields)}"
                )
                raise PydanticCustomError("key", "unknown key{hint}", {"key": key, "hint": hint})
        return given


class Grid(_Section):
    n: _Several[_Size] = [100, 10_000]
    delta: _Several[_Chance] = [0.05]

    @property
    def deltas(self) -> tuple[float, ...]:
        """Each value of `delta`, once."""
        return tuple(dict.fromkeys(self.delta))


class Witnesses(_Section):
    """gamma takes each fixed value, and n**-exponent for each exponent."""

    gamma: _Several[Annotated[float, Field(gt=0, le=0.5)]] | None = None
    exponent: _Several[_Positive] | None = None
    delta: _Several[_Chance] | None = None


class TableFile(_Section):
    """A population of the file's own. `populations.py` says which keys go together."""

    path: str | None = None
    svmlight: str | None = None
    base: str | None = None
    X: list[list[float]] | None = None
    y: list[float] | None = None
    weights: list[float] | None = None
    kernel: str | None = None
    bandwidth: _Positive | None = None
    degree: _Whole | None = None
    offset: float | None = None
    orthogonal_share: Annotated[float, Field(ge=0, le=1)] | None = None
    target: str | None = None
    standardize: bool = True
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    drop_empty: bool = False
    drop_empty_targets: bool = False
    categorical: list[str] = []
    ignore: list[str] = []
    keep: list[str] = []
    no_header: bool = False
    sheet: str | None = None


class Learner(_Section):
    """Every combination of its lists is run, on each of its tables and at each n.

    A numeric setting that the file gives as text is a `Formula`.
    """

    kind: str
    tables: _Several[str] = ["anes96"]
    n: _Several[_Size] | None = None
    trials: _Count | None = None
    exact: bool | None = None
    rare_delta: _Several[Annotated[float, Field(ge=1e-18, le=0.5)]] | None = None
    importance_trials: Annotated[_Whole, Field(ge=100, le=10**6)] = 4000
    loss: _Several[str] | None = None
    lam: _Several[_Setting] | None = None
    radius: _Several[_Setting] | None = None
    step: _Several[_Setting] | None = None
    steps: _Several[_CountSetting] | None = None
    epochs: _Several[_CountSetting] | None = None
    eps: _Several[_Setting] | None = None
    parts: _Several[_CountSetting] | None = None

    @property
    def settings(self) -> dict[str, list[Any]]:
        """The values that are given for the learner's own parameters."""
        others = ("kind", "tables", "n", "trials", "exact", "rare_delta", "importance_trials")
        return {key: values for key, values in self if key not in others and values is not None}


class OwnTheorem(_Section):
    """A trial in the user's own module. The keys after `name` are arguments of `check_theorem`."""

    trial: str
    name: str | None = None
    grid: _Several[dict[str, Any]] | None = None
    delta: _Several[_Chance] | None = None
    trials: _Count | None = None
    expectation: bool = False
    limits: list[float] | None = None
    vectorized: bool = False


class Suite(_Section):
    format: Literal[1] = 1
    claims: _Several[str] = ["stability.*"]
    controls: bool = True
    published_only: bool = False
    profile: str = "quick"
    trials: _Count | None = None
    budget: _Chance = 1e-3
    seed: Annotated[_Whole, Field(ge=0, lt=2**64)] = 0
    grid: Grid = Grid()
    witnesses: Witnesses | None = None
    tables: dict[str, TableFile] = {}
    learners: list[Learner] = []
    theorems: list[OwnTheorem] = []

    @property
    def has_only_theorems(self) -> bool:
        """Whether it asks for no built-in claim, so that the default of `claims` does not apply."""
        asks_for_others = self.model_fields_set & {"claims", "witnesses", "learners"}
        return bool(self.theorems) and not asks_for_others


@dataclass(frozen=True)
class SuiteFile:
    path: Path
    text: str
    suite: Suite

    def error(self, place: Place, message: str, word: str = "") -> ValueError:
        """Name the place, and its line if `word`, by default the key, stands on only one."""
        keys = "".join(f"[{p + 1}]" if isinstance(p, int) else f".{p}" for p in place)[1:]
        word = word or next(part for part in reversed(place) if isinstance(part, str))
        alone = re.compile(rf"^[^#]*(?<![\w.]){re.escape(word)}(?![\w.])")
        lines = [i for i, line in enumerate(self.text.splitlines(), 1) if alone.search(line)]
        line = f", line {lines[0]}" if len(lines) == 1 else ""
        return ValueError(f"{self.path}{line}: {keys}: {message}")

    def require(self, place: Place, kind: str, name: str, valid: Iterable[str]) -> None:
        if name not in (names := list(valid)):
            hint = nearest(name, names) or f"; choose from {', '.join(names)}"
            raise self.error(place, f"there is no {kind} {name!r}{hint}", name)


def read_suite(name: PathName) -> SuiteFile:
    path = Path(name)
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError(f"a suite file has at most {_LARGEST_FILE:,} bytes")
        text = path.read_text(encoding="utf-8-sig")
        given = tomllib.loads(text)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise ValueError(f"{path} is not in UTF-8, as TOML must be: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    if not given:
        raise ValueError(f"{path} is empty; a suite file starts with its claims")
    if isinstance(version := given.get("format"), int) and version > _FORMAT:
        raise ValueError(
            f"{path} has format {version}, and this gapcheck reads up to {_FORMAT}: upgrade it"
        )
    try:
        return SuiteFile(path, text, Suite.model_validate(given))
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "key":
            place, message = (*first["loc"], first["ctx"]["key"]), first["msg"]
        elif first["type"] == "formula":
            place, message = first["loc"], first["msg"]
        else:
            got = "" if first["type"] == "missing" else f", got {first['input']!r}"
            place, message = first["loc"], first["msg"].lower() + got
        raise SuiteFile(path, text, Suite()).error(place, message) from None
