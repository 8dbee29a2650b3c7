"""A user's theorem about stable learners, and false variants that its checks must refute."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from verification._arguments import probability
from verification._own.unit_bound import UnitBound


class Statistic(StrEnum):
    """What a `Claim` bounds. The gap is the true risk minus the empirical risk.

    Wherever one is asked for, its value as text serves too.

    Attributes
    ----------
    MEAN : "mean"
        The absolute value of the expected gap.
    ABS_MEAN : "abs_mean"
        The expected absolute gap.
    SECOND_MOMENT : "second_moment"
        The expected squared gap.
    TAIL : "tail"
        The least t that the gap exceeds with probability at most delta.
    ABS_TAIL : "abs_tail"
        The same for the absolute gap.

    Examples
    --------
    >>> Statistic("tail") is Statistic.TAIL
    True
    """

    MEAN = "mean"
    ABS_MEAN = "abs_mean"
    SECOND_MOMENT = "second_moment"
    TAIL = "tail"
    ABS_TAIL = "abs_tail"


@dataclass(frozen=True, kw_only=True)
class Control:
    """A deliberately false variant of a `Claim`, with a witness that must refute it.

    Ordinary learners are so far below any bound that a wrong formula passes on them. A refuted
    control shows that the checks can tell the claim from a near miss.

    Parameters
    ----------
    statement : str
        The false statement, for the report.
    bound : callable
        The false bound. It takes the same kind of arguments as the claim's.
    witness : object
        A built-in witness, such as `estimators.Memorizer(n=..., gamma=...)`, or a `Witness` of your
        own. The claim itself is checked on it too, and must not be vacuous there.
    delta : float, default 0.05
        The failure probability at which a bound on a tail is checked.

    Examples
    --------
    >>> from estimators import Memorizer
    >>> witness = Memorizer(n=10_000, gamma=0.1)
    >>> control = Control(statement="E|Δ| ≤ 1/√n", bound=lambda n: n**-0.5, witness=witness)
    """

    statement: str
    bound: Callable[..., float]
    witness: object
    delta: float = 0.05

    def __post_init__(self) -> None:
        probability("delta", self.delta)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The statement that `statistic <= bound` for every gamma-stable learner.

    Give it to `verify`, which checks it on every witness and learner.

    Parameters
    ----------
    id : str
        Names the claim in the report and for `only`, such as "mine.abs_mean". It has letters,
        digits, underscores and dots, and is not a built-in claim's.
    statement : str
        The claim in words or symbols, for the report.
    statistic : Statistic or str
        What is bounded.
    bound : callable
        Takes any of `n`, `gamma` and, for a tail, `delta`, by name, and returns a number. It is for
        a loss in [0, 1], and is rescaled for each learner's range.
    source : str, default "stated by the caller"
        Where the claim comes from, for the report.
    controls : sequence of Control, optional
        False variants, each of which must be refuted.

    Examples
    --------
    >>> claim = Claim(
    ...     id="mine.abs_mean",
    ...     statement="E|Δ| ≤ 2γ + 1/√n",
    ...     statistic=Statistic.ABS_MEAN,
    ...     bound=lambda n, gamma: 2 * gamma + n**-0.5,
    ... )
    """

    id: str
    statement: str
    statistic: Statistic | str
    bound: Callable[..., float]
    source: str = "stated by the caller"
    controls: Sequence[Control] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not re.fullmatch(r"\w+(\.\w+)*", self.id, re.ASCII):
            raise ValueError(f"id must be words joined by dots, such as mine.tail; got {self.id!r}")
        for name in ("statement", "source"):
            if not isinstance(text := getattr(self, name), str) or not text.strip():
                raise ValueError(f"{name} must be some text, got {text!r}")
        is_list = isinstance(self.controls, list | tuple)
        if not is_list or not all(isinstance(control, Control) for control in self.controls):
            raise ValueError(f"controls must be a list of Control, got {self.controls!r}")
        object.__setattr__(self, "controls", tuple(self.controls))
        for bound in (self.bound, *(control.bound for control in self.controls)):
            UnitBound.of(bound, self.statistic)  # which refuses arguments that do not fit
