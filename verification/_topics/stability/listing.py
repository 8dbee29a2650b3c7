"""Every upper and lower bound at one point, as data and in words."""

from collections.abc import Iterator
from typing import Any

import bounds
from verification._text import number
from verification._types import LARGEST_COUNT

_MARKS = ("best", "vacuous", "preprint", "derived", "needs_symmetry")


def every_bound(
    n: int, gamma: float, delta: float, loss_range: float, two_sided: bool, symmetric: bool
) -> dict[str, Any]:
    point: dict[str, Any] = {"n": n, "gamma": gamma, "loss_range": loss_range}
    tail: dict[str, Any] = point | {"delta": delta, "two_sided": two_sided, "symmetric": symmetric}
    tails = {r: bounds.tail(**tail, method=r.name) for r in bounds.CATALOG["tail"]}
    moments = {
        r: bounds.second_moment(**point, method=r.name) for r in bounds.CATALOG["second_moment"]
    }
    first_moment = bounds.moment(**point, p=1, symmetric=symmetric)
    upper = {
        "tail": _marked(tails, loss_range, symmetric),
        "second_moment": _marked(moments, loss_range**2, symmetric),
        "mean": {"mean": _row(bounds.mean(**point), loss_range, is_best=True)},
        "abs_mean": {
            "abs_mean": _row(bounds.abs_mean(**point), loss_range),
            "moment": _row(first_moment, loss_range, "derived", is_best=True),
        },
    }
    floor = 0 if two_sided else -loss_range
    lower = {
        "tail": {
            r.name: max(bounds.tail_lower(**point, delta=delta, method=r.name), floor)
            for r in bounds.CATALOG["tail_lower"]
            if n <= LARGEST_COUNT
        },
        "second_moment": {
            r.name: bounds.second_moment_lower(**point, method=r.name)
            for r in bounds.CATALOG["second_moment_lower"]
        },
        "mean": {"memorizer": bounds.mean_lower(**point)},
    }
    upper["tail"]["published"] = _row(bounds.tail(**tail, method="published"), loss_range)
    published = bounds.second_moment(**point, method="published")
    upper["second_moment"]["published"] = _row(published, loss_range**2)
    return tail | {"upper": upper, "lower": lower}


def _marked(
    values: dict[bounds.Bound, float], trivial: float, symmetric: bool
) -> dict[str, dict[str, Any]]:
    allowed = (r for r in values if r.in_best and (symmetric or not r.needs_symmetry))
    best = min(allowed, key=values.__getitem__)
    return {
        r.name: _row(value, trivial, r.status, r is best, r.needs_symmetry and not symmetric)
        for r, value in values.items()
    }


def _row(
    value: float,
    trivial: float,
    status: str = "published",
    is_best: bool = False,
    needs_symmetry: bool = False,
) -> dict[str, Any]:
    return {
        "value": value,
        "best": is_best,
        "vacuous": value >= trivial,
        "preprint": status == "preprint",
        "derived": status == "derived",
        "needs_symmetry": needs_symmetry,
    }


def lines(found: dict[str, Any]) -> Iterator[str]:
    """Put the result of `every_bound` in words."""
    gamma, delta, width = (number(found[name], 15) for name in ("gamma", "delta", "loss_range"))
    titles = {
        "tail": f"t with P({'|gap|' if found['two_sided'] else 'gap'} > t) <= {delta}",
        "second_moment": "E[gap^2]",
        "mean": "|E[gap]|",
        "abs_mean": "E|gap|",
    }
    yield f"n = {found['n']:,}, gamma = {gamma}, loss range = {width}"
    for family, title in titles.items():
        yield f"\n{title}"
        rows = found["upper"][family]
        for method, row in rows.items():
            marks = [mark for mark in _MARKS if row[mark] and (mark != "best" or len(rows) > 1)]
            yield f"  {method:26} {number(row['value'], 6):12} {', '.join(marks)}".rstrip()
        for witness, value in found["lower"].get(family, {}).items():
            side = ", on one side" if found["two_sided"] and family == "tail" else ""
            yield f"  {witness:26} {number(value, 6):12} lower bound: a witness reaches it{side}"
    yield "\nA derived bound is proved in gapcheck's manual, as every lower bound is, and is not"
    yield "peer-reviewed. published is the least of the bounds that a refereed paper prints."
    if not found["symmetric"]:
        yield "If the learner ignores the order of its sample, pass --symmetric."
