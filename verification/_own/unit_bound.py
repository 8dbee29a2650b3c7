"""A user's bound for a loss in [0, 1], as a claim of the harness."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from verification._arguments import arguments_of
from verification._failures import blaming
from verification._harness.claims import Claim, Profile, Subject
from verification._refute.scope import FOR_ALL, NARROWER
from verification._results import Check, Parameters
from verification._text import OFTEN_DERIVED, STRONGER, counted, exactly, nearest, number
from verification._topics.applications.claims import unstable
from verification._topics.stability.claims import STABLE
from verification._topics.stability.quantities import QUANTITIES, Quantity

OWN_BOUND = "own.bound"
ROUNDING = 1e-12  # the bound is raised by this share, so that its rounding refutes nothing


def stable_subjects(profile: Profile) -> list[Subject]:
    """Return a profile's witnesses and learners, less the one whose gamma is false on purpose."""
    return [
        replace(subject, requires=())
        for subject in profile.subjects
        if STABLE in subject.roles and subject.instance.name != unstable().subject.name
    ]


@dataclass(frozen=True)
class UnitBound:
    function: Callable[..., float]
    takes: tuple[str, ...]
    quantity: Quantity
    arguments: ClassVar[tuple[str, ...]] = ("n", "gamma", "delta")  # that it may take

    @classmethod
    def of(cls, function: Callable[..., float], statistic: str | None) -> "UnitBound":
        takes = arguments_of(function, cls.arguments)
        if statistic is None and "delta" not in takes:
            raise ValueError(f"statistic must be given: one of {', '.join(QUANTITIES)}")
        if (statistic := statistic or "tail") not in QUANTITIES:
            raise ValueError(
                f"there is no statistic {statistic!r}{nearest(str(statistic), QUANTITIES)}"
            )
        quantity = QUANTITIES[statistic]
        if "delta" in takes and not quantity.sweeps:
            raise ValueError(f"the bound takes delta, and {statistic} has none")
        return cls(function, takes, quantity)

    def at(self, **point: float) -> float:
        given = {name: point[name] for name in self.takes}
        where = ", ".join(f"{name}={exactly(value)}" for name, value in given.items())
        with blaming(f"your bound, called with ({where}),"):
            value = float(self.function(**given))
            if not math.isfinite(value):
                raise ValueError(f"it gave {value}, which is not a finite number")
        return value

    def scaled(self, params: Parameters) -> float:
        value = self.at(**_unit_point(params)) * params["loss_range"] ** self.quantity.power
        return float(value + ROUNDING * abs(value))

    def statement(self, name: str) -> str:
        return f"{self.quantity.symbol} ≤ {name}({', '.join(self.takes)})"

    def claim(self, id: str, statement: str, source: str, runs_on: str) -> Claim:
        return Claim(
            id=id,
            kind="theorem",
            statement=statement,
            source=source,
            statistic=self.quantity.statistic,
            bound=self.scaled,
            runs_on=runs_on,
            sweeps=self.quantity.sweeps,
        )

    def violated(self, refuted: Sequence[Check], worst: Check) -> str:
        """End a sentence about this bound, and give its `worst` check as an example."""
        return (
            f"is violated in {counted(len(refuted), 'check')}. On {worst.instance} it gives "
            f"{number(worst.bound or 0, 6)}, and {self.quantity.symbol} is at least "
            f"{number(min(worst.interval or [0]), 6)}."
        )

    def finding(self, checks: Sequence[Check]) -> str:
        """Say what the checks of this bound show, and what they cannot."""
        checks = [check for check in checks if check.verdict != "inapplicable"]
        if not checks:
            return "No check of the bound was decided, so the run says nothing about it."
        if refuted := [check for check in checks if check.refuted]:
            worst = min(refuted, key=lambda c: (c.evidence != "exact", c.slack or 0))
            return f"The bound is false {FOR_ALL}: it {self.violated(refuted, worst)} {NARROWER}"

        def factor(check: Check) -> float:
            point = _unit_point(check.params)
            value = self.at(**point)
            return min(1.0, self.quantity.upper(**point)) / value if value > 0 else 0.0

        strongest = max(checks, key=factor)
        if factor(strongest) <= 1 + 1e-9:
            return (
                "The bound is not refuted. On these instances it is nowhere below the best "
                f"proved one. {OFTEN_DERIVED}"
            )
        return (
            f"This bound is {STRONGER}, by a "
            f"factor of up to {number(factor(strongest))} (at {_place(strongest)}). The witnesses "
            "cannot decide that range: a false bound there can pass every check below. It is not "
            f"refuted, and not proved. {OFTEN_DERIVED}"
        )


def _unit_point(params: Parameters) -> dict[str, float]:
    point = {"n": params["n"], "gamma": params["gamma"] / params["loss_range"]}
    return point | ({"delta": params["delta"]} if "delta" in params else {})


def _place(check: Check) -> str:
    symbols = {"n": "n", "gamma": "γ", "delta": "δ"}
    return ", ".join(f"{symbols[k]} = {number(v)}" for k, v in _unit_point(check.params).items())
