"""How often a test set can be reused, worked out and put in words."""

import math
from typing import Any

import bounds
from verification._text import number
from verification._types import LARGEST_COUNT


def holdout_plan(
    n: int, width: float, queries: int | None, delta: float, records: int | None
) -> list[str]:
    if not 0 < width < 0.5:
        raise ValueError(f"width must be between 0 and 0.5, which is vacuous; got {width:g}")
    if queries is not None and queries < 1:
        raise ValueError(f"queries must be at least 1, got {queries}")
    options: dict[str, dict[str, Any]] = {
        method: {"method": method, "delta": delta}
        for method in ("nonadaptive", *bounds.ADAPTIVE_QUERY_METHODS)
    }
    if records is not None:
        options["records"] = {"method": "records", "delta": delta, "records": records}

    return [
        f"Test set of n = {n:,}. Target: every score within ±{number(width, 15)} of the truth, "
        f"except with probability {number(delta, 15)}.",
        *_capacities(n, width, options),
        *(_widths(n, width, queries, options) if queries else ()),
        *_attacks(n, width),
    ]


def _capacities(n: int, width: float, options: dict[str, dict[str, Any]]) -> list[str]:
    most = {m: bounds.query_capacity(n=n, width=width, **given) for m, given in options.items()}
    shown = {m: f"{k:,}" if k < LARGEST_COUNT else "over 9e15" for m, k in most.items()}
    lines = [
        f"\nModels fixed in advance, scored with the plain mean (proved): {shown['nonadaptive']}",
        "\nAdaptive queries, each chosen after earlier scores (proved, each for its mechanism):",
    ]
    adaptive = [method for method in options if method != "nonadaptive"]
    for method in adaptive:
        k = most[method]
        how = bounds.query_plan(n=n, k=k, **options[method]).description if k > 1 else ""
        lines.append(f"  {method:21} {shown[method]:>10}  {how}".rstrip())
    if max(most[method] for method in bounds.ADAPTIVE_QUERY_METHODS) < 2:
        lines.append("  No method gives a useful guarantee here: none answers a second query.")
    return lines


def _widths(n: int, width: float, k: int, options: dict[str, dict[str, Any]]) -> list[str]:
    plans = {method: bounds.query_plan(n=n, k=k, **given) for method, given in options.items()}
    lines = [f"\nFor k = {k:,}: the proved width, the n that the target needs, the mechanism:"]
    for method, chosen in plans.items():
        try:
            needed = f"{bounds.query_sample_size(width=width, k=k, **options[method]):,}"
        except ValueError:  # the arguments have passed, so the width is out of reach
            needed = "over 9e15"
        proved = "vacuous" if chosen.vacuous else f"±{number(chosen.width)}"
        how = "" if chosen.vacuous else chosen.description
        if method == "nonadaptive" and not chosen.vacuous:
            how += ", if fixed in advance"
        lines.append(f"  {method:21} {proved:>10}  {needed:>13}  {how}".rstrip())

    best = min((plans[m] for m in bounds.ADAPTIVE_QUERY_METHODS), key=lambda p: p.width)
    if best.width <= width:
        lines.append(f"  For adaptive queries, {best.method} meets the target.")
    elif best.vacuous:
        lines.append("  No method gives a useful guarantee for that many adaptive queries.")
    else:
        lines.append(
            f"  No method meets the target for adaptive queries; {best.method} is nearest."
        )
    if "records" in plans:
        lines.append("  That leaves out records, which does not answer every query.")
    return lines


def _attacks(n: int, width: float) -> list[str]:
    def about(rounds: float) -> str:
        return f"about {max(2, math.ceil(float(number(rounds, 2)))):,}"

    submissions = about(bounds.estimated_boosting_rounds(n=n, gain=width))
    lines = [
        f"\nAttacks that gain {number(width, 15)} from noise against the plain mean "
        "(estimated medians; fewer queries are not safe):",
        f"  {submissions} submissions, by voting the lucky ones of random guesses",
    ]
    if width <= 0.4:  # its query is in [-1, 1], so it has to overfit by twice the width
        queries = about(bounds.estimated_sharpened_rounds(n=n, eps=2 * width))
        lines.append(
            f"  {queries} queries, if any query may be asked: the cheapest built-in attack"
        )
    return lines
