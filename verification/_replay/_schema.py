"""The fields of a certificate, with their types and ranges."""

import re
from fractions import Fraction
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainValidator, ValidationError

from ._rejected import Rejected, show

FORMAT = 1
DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"[+-]?(?:{DECIMAL}|[0-9]+/0*[1-9][0-9]*)")


def number(text: object) -> Fraction:
    """Read a decimal or a fraction exactly."""
    if not isinstance(text, str) or len(text) > 1000 or not _NUMBER.fullmatch(text):
        raise ValueError("expected a decimal or a/b, in a string of at most 1,000 characters")
    if abs(int(text.lower().partition("e")[2] or 0)) > 2000:
        raise ValueError("the exponent is beyond 2000")
    return Fraction(text)


def _in_closed_unit(x: Fraction) -> Fraction:
    if not 0 <= x <= 1:
        raise ValueError(f"{show(x)} is outside [0, 1]")
    return x


def _in_open_unit(x: Fraction) -> Fraction:
    if not 0 < x < 1:
        raise ValueError(f"{show(x)} is outside (0, 1)")
    return x


Number = Annotated[Fraction, PlainValidator(number)]
Unit = Annotated[Number, AfterValidator(_in_closed_unit)]
Chance = Annotated[Number, AfterValidator(_in_open_unit)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Symbols = Annotated[int, Field(ge=1, le=10**30)]
Knots = Annotated[list[tuple[Count, Unit]], Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)


class AlphabetRow(_Strict):
    counts: tuple[Count, ...]
    values: list[Unit]


class Alphabet(_Strict):
    kind: Literal["alphabet"]
    symbols: Symbols
    rows: Annotated[list[AlphabetRow], Field(min_length=1)]


class PartitionRow(_Strict):
    parts: tuple[Count, ...]
    values: dict[str, Unit]


class Partition(_Strict):
    kind: Literal["partition"]
    symbols: Symbols
    rows: list[PartitionRow]


class Coin(_Strict):
    kind: Literal["coin"]
    bias: Chance
    unseen_heads: Knots
    unseen_tails: Knots
    seen_heads: Knots
    seen_tails: Knots


class RareFeature(_Strict):
    kind: Literal["rare_feature"]
    threshold: Count
    slope: Number


class MemorizingFeature(_Strict):
    kind: Literal["memorizing_feature"]
    threshold: Count
    ramp: Annotated[Count, Field(ge=1)]
    slope: Number


class Draft(_Strict):
    """A conjecture, a point at which to test it, and a witness."""

    format: Annotated[int, Field(ge=1, le=FORMAT)]
    conjecture: str
    n: Annotated[int, Field(ge=1, le=10**9)]
    gamma: Unit
    delta: Chance | None
    C: Number | None
    witness: Annotated[
        Alphabet | Partition | Coin | RareFeature | MemorizingFeature, Field(discriminator="kind")
    ]


class Certificate(Draft):
    """A draft, and the two numbers that are said to separate the statistic from the formula."""

    statistic_at_least: Number
    bound_at_most: Number
    note: str
    sha256: str


Model = TypeVar("Model", bound=Draft)


def parse(model: type[Model], text: str) -> Model:
    """Read JSON into `model`, or reject it by the name of its first wrong field."""
    try:
        return model.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"])) or "certificate"
        raise Rejected(f"{field}: {first['msg'].removeprefix('Value error, ')}") from None
