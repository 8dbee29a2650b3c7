"""The figure that opens a long report. It is made from the checks, so any stored run gives it."""

from collections.abc import Sequence

import bounds
from verification._report.tightness import best_witness, is_at_point
from verification._results import Check, CurvePanel, FigureRecord, Results, Series
from verification._statistics.quantiles import estimates_quantile

NAME = "summary"
# Those of `bounds.tail` by default: no preprint's bound, and none that needs a further assumption.
_TAILS = {f"stability.tail.{name}" for name in bounds.BEST_TAIL_METHODS}


def _is_coin(check: Check) -> bool:
    return check.instance.startswith("erm.hinge.coin,n=1e4,")


def _is_on_survey(check: Check) -> bool:
    params = check.params
    if not check.instance.startswith("erm.logistic.anes96,") or params["delta"] != 0.05:
        return False
    # Of the grid's three regimes, the one whose γ/B is near 1/√n.
    return bool(0.8 < params["gamma"] / params["loss_range"] * params["n"] ** 0.5 < 1.25)


def opening_figure(results: Results) -> FigureRecord | None:
    tails = [c for c in results.checks if c.claim in _TAILS and c.bound is not None]
    worst = [check for check in tails if is_at_point(check)]
    coin = [check for check in tails if _is_coin(check)]
    survey = [check for check in tails if _is_on_survey(check)]
    candidates = [
        _panel(
            "learners built to overfit\nn = 1e6, γ/B = 0.001",
            "delta",
            worst,
            _quantiles(worst, "delta") | best_witness(results.checks),
        ),
        _panel(
            "a real learner's sampling error\nERM on a coin, n = 1e4",
            "delta",
            coin,
            _quantiles(coin, "delta"),
        ),
        _panel(
            "logistic ERM on resampled\nsurvey data, γ/B = 1/√n, δ = 0.05",
            "n",
            survey,
            _quantiles(survey, "n"),
        ),
    ]
    panels = [panel for panel in candidates if panel]
    if not panels:
        return None
    return FigureRecord(
        name=NAME,
        title="The published bound, the best bound and the measured gap",
        caption="Each circle is the gap that a learner reaches with probability δ, computed or "
        "simulated. Of the learners built to overfit, the one with the largest gap is shown. A "
        "true bound must stay above the circles, and a tight one stays near them. The best bound "
        "is mostly one that gapcheck derived, and that no person has refereed. In the shaded band "
        "a bound is vacuous: it rules nothing out. On the coin and the survey, every linear "
        "model of the same norm would stay below the bounds too, stable or not. Other "
        "learners on the survey come closer than this one, or stay much further away.",
        columns=3,
        panels=[*panels],
    )


def _quantiles(checks: Sequence[Check], variable: str) -> dict[float, float]:
    """Give the largest quantile of the gap at each value of the variable, over the loss's range."""
    found: dict[float, float] = {}
    for check in checks:
        if check.trials and not estimates_quantile(check.trials, check.params["delta"]):
            continue
        if check.estimate is not None and not _is_about_size(check):
            x, gap = check.params[variable], check.estimate / check.params["loss_range"]
            found[x] = max(found.get(x, gap), gap)
    return found


def _panel(
    title: str, variable: str, checks: Sequence[Check], measured: dict[float, float]
) -> CurvePanel | None:
    published, best = {}, dict[float, float]()
    for check in checks:
        assert check.bound is not None
        point = {name: check.params[name] for name in ("n", "gamma", "delta", "loss_range")}
        x, width = point[variable], point["loss_range"]
        if x not in published:
            published[x] = bounds.tail(**point, method="published") / width
        best[x] = min(best.get(x, published[x]), check.bound / width)
    measured = {x: gap for x, gap in measured.items() if x in best}
    if len(measured) < 2:
        return None
    return CurvePanel(
        title=title,
        x_label="δ, the chance of a larger gap" if variable == "delta" else "n, the sample's size",
        y_label="gap, as a share of the loss's range",
        series=[
            _bound("best published bound", "published", 5, published),
            _bound("best bound", "best", 0, best),
            Series(label="measured", role="measured", style=0, points=_sorted(measured)),
        ],
        vacuous_from=1.0,
    )


def _bound(label: str, method: str, style: int, values: dict[float, float]) -> Series:
    return Series(label=label, role="upper", style=style, points=_sorted(values), method=method)


def _is_about_size(check: Check) -> bool:
    return any(r.absolute and check.claim.endswith(f".{r.name}") for r in bounds.CATALOG["tail"])


def _sorted(values: dict[float, float]) -> list[tuple[float, float]]:
    return sorted(values.items())
