"""What `refute` returns, in numbers and in words."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from verification._refute.candidates import Point
from verification._refute.context import Growth
from verification._text import STRONGER, counted, exactly, number, rounded_up

_SYMBOLS = {"n": "n", "gamma": "γ", "delta": "δ"}


@dataclass(frozen=True, kw_only=True)
class Refutation:
    """The outcome of a search. A conjecture that is not refuted is not thereby proved.

    `n`, `gamma`, `delta`, `family`, `value` and `bound` describe the counterexample, or else the
    closest approach. The last two are estimates in floats; a certificate has the proved numbers.
    """

    conjecture: str
    refuted: bool
    # With a free C and a conjecture that is not refuted, it refutes a C just below `constant`.
    certificate: dict[str, Any] | None = field(repr=False)
    n: int
    gamma: float
    delta: float | None
    family: str
    value: float
    bound: float
    constant: float | None  # the least C that survives
    growth: tuple[Growth, ...]
    stronger_by: float | None  # the most by which a survivor is below the best proved bound
    stronger_at: Point | None = field(repr=False)
    searched: dict[str, tuple[float, float]]
    witnesses: str
    points: int
    undefined: int  # points at which the formula has no finite value
    unconfirmed: int  # violations in floats for which no certificate was found

    @property
    def slack(self) -> float | None:
        """The bound over the witness's value; None if the bound was vacuous everywhere."""
        return self.bound / self.value if self.value > 0 and self.bound < 1 else None

    def __str__(self) -> str:
        return "\n".join(self.paragraphs())

    def _repr_markdown_(self) -> str:
        from verification._report.markdown import render_refutation

        return render_refutation(self)

    def paragraphs(self) -> Iterator[str]:
        here = self._place(Point(self.n, self.gamma, self.delta or 0))
        if self.refuted and self.certificate:
            stated, free = (
                self.certificate,
                ", whatever C is, up to 1e30" * bool(self.certificate["C"]),
            )
            yield (
                f"Refuted{free}. At {here}, the {self.family} reaches at least "
                f"{stated['statistic_at_least']}, and the bound is at most "
                f"{stated['bound_at_most']}."
            )
            if stated["conjecture"] != self.conjecture:
                yield "That takes the value that the Python function returned there on trust."
            return
        if self.stronger_by and self.stronger_at:
            yield (
                f"{'With its least C, this' if self.constant is not None else 'This'} conjecture "
                f"is {STRONGER}, by a factor of up to {number(self.stronger_by)} (at "
                f"{self._place(self.stronger_at)}). The search cannot decide that range."
            )
        yield from self._survival(here)
        if self.unconfirmed:
            yield (
                f"Floats showed {counted(self.unconfirmed, 'violation')} for which exact "
                "arithmetic gave no certificate. They are left out: the formula may lose digits, "
                "or jump, there."
            )
        spans = (
            f"{_SYMBOLS[name]} = {exactly(low)}" + f" to {exactly(high)}" * (low < high)
            for name, (low, high) in self.searched.items()
        )
        skipped = f" The formula has no finite value at {self.undefined:,} more." * bool(
            self.undefined
        )
        yield (
            f"Searched {counted(self.points, 'point')} with {', '.join(spans)}, over "
            f"{self.witnesses}.{skipped} That is no proof."
        )

    def _survival(self, here: str) -> Iterator[str]:
        if self.constant == 0:
            yield "Not refuted for any positive C."
        elif self.constant is not None:
            proved = (
                f" A certificate refutes C = {self.certificate['C']}." if self.certificate else ""
            )
            yield (
                f"Not refuted for C = {rounded_up(self.constant)}, the least that "
                f"survives: the {self.family} needs it at {here}.{proved}"
            )
            yield from map(_trend, self.growth)
        elif self.slack is None:
            yield "Not refuted, but the bound is vacuous, or no witness has a gap, at every point."
        else:
            yield (
                f"Not refuted. The smallest slack is {number(self.slack, 6)}: at {here}, the "
                f"{self.family} reaches {number(self.value, 6)} against {number(self.bound, 6)}."
            )

    def _place(self, point: Point) -> str:
        shown = list(_SYMBOLS)[: 2 + (self.delta is not None)]
        return ", ".join(f"{_SYMBOLS[name]} = {exactly(getattr(point, name))}" for name in shown)


def _trend(growth: Growth) -> str:
    symbol = _SYMBOLS[growth.variable]
    axis = symbol if symbol == "n" else f"1/{symbol}"
    values = (
        f"{number(growth.constant_earlier)} at {symbol} = {number(growth.earlier)}, and "
        f"{number(growth.constant_last)} at {symbol} = {number(growth.last)}"
    )
    if growth.growing:
        return f"C keeps growing with {axis}, which is evidence against the rate: {values}."
    if growth.ceiling is not None:
        return f"C is {values}. The theorems keep it at most {rounded_up(growth.ceiling)}."
    return f"C does not keep growing with {axis}: {values}."
