"""Hold a user's bound against every built-in witness and learner."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from verification._execution.evidence import Evidence
from verification._execution.folder import PathName
from verification._harness.claims import Claim, Profile, under
from verification._harness.instances import blaming
from verification._own.arguments import arguments_of, call, name_of
from verification._results import Check, CurvePanel, FigureRecord, Parameters, Results
from verification._running import run_and_report
from verification._text import STRONGER, counted, exactly, nearest, number
from verification._topics.applications.claims import unstable
from verification._topics.curves import curve
from verification._topics.profiles import built_in_profile
from verification._topics.stability.claims import STABLE, TOPIC
from verification._topics.stability.grids import REGIMES
from verification._topics.stability.quantities import QUANTITIES, Quantity

_ID = "own.bound"
_FIGURE = "own_bound"
_ROUNDING = 1e-12  # the bound is raised by this share, so that its rounding refutes nothing


def check_bound(
    bound: Callable[..., float],
    statistic: str | None = None,
    *,
    profile: str = "quick",
    only: str | Sequence[str] = (),
    seed: int = 0,
    trials: int | None = None,
    jobs: int | None = None,
    out: PathName | None = None,
    scheduler: str | None = None,
) -> Results:
    """Check `statistic <= bound(n=, gamma=, delta=)` on the witnesses and learners of a profile.

    The bound is for a loss in [0, 1], and is rescaled for each learner's range. It takes any of
    the three arguments, by name. `statistic` is "mean", "abs_mean", "second_moment", "tail" or
    "abs_tail"; for a bound that takes delta the default is "tail". The other arguments are those
    of `verify`.
    """
    own = _Bound.of(bound, statistic)
    name, built_in = name_of(bound, "bound"), built_in_profile(profile)
    claim = Claim(
        id=_ID,
        kind="theorem",
        statement=f"{own.quantity.symbol} ≤ {name}({', '.join(own.takes)})",
        source="stated by the caller",
        statistic=own.quantity.statistic,
        bound=own.scaled,
        runs_on=STABLE,
        sweeps=own.quantity.sweeps,
    )
    # The nearest neighbour is among them with a gamma that is false on purpose.
    subjects = (
        replace(subject, requires=())
        for subject in built_in.subjects
        if STABLE in subject.roles and subject.instance.name != unstable().subject.name
    )
    whole = Profile(
        name=profile,
        claims=under(TOPIC, claim),
        subjects=tuple(subjects),
        topics=(TOPIC,),
        exhibits={TOPIC.name: (functools.partial(_figure, own),)},
        origin=call("check_bound", name, statistic=statistic, profile=profile),
        lead=functools.partial(_lead, own),
    )
    return run_and_report(
        whole,
        only=only,
        seed=seed,
        trials=trials,
        jobs=jobs,
        out=out,
        scheduler=scheduler,
        figures=[_FIGURE],
    )


@dataclass(frozen=True)
class _Bound:
    function: Callable[..., float]
    takes: tuple[str, ...]
    quantity: Quantity

    @classmethod
    def of(cls, function: Callable[..., float], statistic: str | None) -> "_Bound":
        takes = arguments_of(function, ("n", "gamma", "delta"))
        if statistic is None and "delta" not in takes:
            raise ValueError(f"statistic must be given: one of {', '.join(QUANTITIES)}")
        if (statistic := statistic or "tail") not in QUANTITIES:
            raise ValueError(f"there is no statistic {statistic!r}{nearest(statistic, QUANTITIES)}")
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
        return float(value + _ROUNDING * abs(value))


def _unit_point(params: Parameters) -> dict[str, float]:
    point = {"n": params["n"], "gamma": params["gamma"] / params["loss_range"]}
    return point | ({"delta": params["delta"]} if "delta" in params else {})


def _place(check: Check) -> str:
    symbols = {"n": "n", "gamma": "γ", "delta": "δ"}
    return ", ".join(f"{symbols[k]} = {number(v)}" for k, v in _unit_point(check.params).items())


def _lead(own: _Bound, results: Results) -> list[str]:
    if refuted := results.unexpected:
        worst = min(refuted, key=lambda c: (c.evidence != "exact", c.slack or 0))
        return [
            f"The bound is false: it is violated in {counted(len(refuted), 'check')}. On "
            f"{worst.instance} it gives {number(worst.bound or 0, 6)}, and "
            f"{own.quantity.symbol} is at least {number(min(worst.interval or [0]), 6)}."
        ]

    def factor(check: Check) -> float:
        point = _unit_point(check.params)
        value = own.at(**point)
        return min(1.0, own.quantity.upper(**point)) / value if value > 0 else 0.0

    strongest = max(results.checks, key=factor, default=None)
    if strongest is None or factor(strongest) <= 1 + 1e-9:
        return [
            "The bound is not refuted. On these instances it is nowhere below the best proved one."
        ]
    return [
        f"This bound is {STRONGER}, by a "
        f"factor of up to {number(factor(strongest))} (at {_place(strongest)}). The witnesses "
        "cannot decide that range: a false bound there can pass every check below. It is not "
        "refuted, and not proved."
    ]


def _figure(own: _Bound, _: Evidence) -> FigureRecord:
    sizes, quantity = [10**k for k in range(2, 9)], own.quantity
    fixed = dict.fromkeys(quantity.sweeps, 0.05)
    lines = (
        ("best proved bound", "upper", 4, quantity.upper),
        ("your bound", "upper", 5, own.at),
        ("best witness (proved lower bound)", "lower", 0, quantity.lower),
    )
    setting = "At δ = 0.05. " if fixed else ""
    panels = [
        CurvePanel(
            title=f"γ = {regime}",
            x_label="n",
            y_label=quantity.symbol,
            series=[
                curve(label, role, style, sizes, [f(n=n, gamma=n**-power, **fixed) for n in sizes])  # type: ignore[arg-type]
                for label, role, style, f in lines
            ],
            vacuous_from=1.0,
        )
        for power, regime in REGIMES.items()
    ]
    return FigureRecord(
        name=_FIGURE,
        title="Your bound, between what is proved and what is refuted",
        caption=f"{setting}Below the black line a bound is false. Between it and the best proved "
        "bound, nothing here can decide it.",
        columns=3,
        panels=[*panels],
        topic=TOPIC.name,
    )
