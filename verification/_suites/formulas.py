"""A learner's setting that a suite file gives as a formula in n."""

import math
import re
from dataclasses import dataclass

from verification._refute.formula import parse
from verification._types import MOST_TRIALS

_LONGEST = 200
_NAMES = ("n", "e", "pi", "sqrt", "log", "log2", "exp", "ceil", "floor", "min", "max")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_ROUNDING = 1e-12  # floats make n**(1/3) a little less than 100 at a million


@dataclass(frozen=True)
class Formula:
    """It is read by the parser of conjectures, and never executed."""

    text: str
    is_count: bool

    def __post_init__(self) -> None:
        if len(self.text) > _LONGEST:
            raise ValueError(f"a formula has at most {_LONGEST} characters, got {len(self.text):,}")
        for name in _NAME.findall(self.text):
            if name not in _NAMES:
                raise ValueError(f"a formula knows {', '.join(_NAMES)}; got {name!r}")
        self._value(2)  # which parses it

    def __str__(self) -> str:
        return " ".join(self.text.split())

    def _value(self, n: int) -> float:
        return float(parse(f"mean <= {self.text}").at(n, math.nan, math.nan))

    def at(self, n: int) -> float:
        value, start = self._value(n), f"at n = {n:,}, {self}"
        if math.isnan(value):
            raise ValueError(f"{start} is undefined or overflows")
        if value <= 0:
            raise ValueError(f"{start} is {value:g}, and must be above 0")
        if not self.is_count:
            return value
        if not math.isclose(value, round(value), rel_tol=_ROUNDING):
            raise ValueError(f"{start} is {value}, which is not whole; use ceil(...) or floor(...)")
        if round(value) > MOST_TRIALS:
            raise ValueError(f"{start} is {value:g}, and the limit is {MOST_TRIALS:,}")
        return round(value)
