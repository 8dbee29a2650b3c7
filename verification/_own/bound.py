"""Hold a user's bound against every built-in witness and learner."""

import functools
from collections.abc import Callable, Sequence

from verification._arguments import call, name_of
from verification._execution.evidence import Evidence
from verification._execution.folder import PathName
from verification._harness.claims import Profile, under
from verification._own.unit_bound import UnitBound, stable_subjects
from verification._results import CurvePanel, FigureRecord, Results
from verification._running import run_and_report
from verification._topics.curves import curve
from verification._topics.profiles import built_in_profile
from verification._topics.stability.claims import STABLE, TOPIC
from verification._topics.stability.grids import REGIMES

_ID = "own.bound"
_FIGURE = "own_bound"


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
    own = UnitBound.of(bound, statistic)
    name, built_in = name_of(bound, "bound"), built_in_profile(profile)
    statement = f"{own.quantity.symbol} ≤ {name}({', '.join(own.takes)})"
    claim = own.claim(_ID, statement, "stated by the caller", runs_on=STABLE)
    whole = Profile(
        name=profile,
        claims=under(TOPIC, claim),
        subjects=tuple(stable_subjects(built_in)),
        topics=(TOPIC,),
        exhibits={TOPIC.name: (functools.partial(_figure, own),)},
        origin=call("check_bound", name, statistic=statistic, profile=profile),
        lead=lambda results: [own.finding(results.checks)],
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


def _figure(own: UnitBound, _: Evidence) -> FigureRecord:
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
