"""`gapcheck bound`."""

import json
from typing import Annotated, Any

import typer

import bounds
from bounds._arguments import LARGEST_COUNT
from verification._cli.options import whole_number
from verification._text import number
from verification._topics.stability.claims import DERIVED_METHODS


def bound(
    n: Annotated[int, whole_number("Sample size, such as 1e6.", "--n")],
    gamma: Annotated[
        float,
        typer.Option(help="Uniform stability when one point is replaced, in the loss's units."),
    ],
    delta: Annotated[float, typer.Option(help="Failure probability of the tail bounds.")] = 0.05,
    loss_range: Annotated[float, typer.Option(help="Width of the loss's range.")] = 1.0,
    two_sided: Annotated[bool, typer.Option("--two-sided", help="Bound |gap|.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, at full precision.")] = False,
) -> None:
    """Print every bound, marking best and vacuous."""
    point: dict[str, Any] = {"n": n, "gamma": gamma, "loss_range": loss_range}
    tail: dict[str, Any] = point | {"delta": delta, "two_sided": two_sided}
    tails = {m: bounds.tail(**tail, method=m) for m in bounds.TAIL_METHODS}
    moments = {m: bounds.second_moment(**point, method=m) for m in bounds.SECOND_MOMENT_METHODS}
    preprints = set(tails) - set(bounds.BEST_TAIL_METHODS)

    def marked(values: dict[str, float], trivial: float) -> dict[str, dict[str, Any]]:
        best = min((m for m in values if m not in preprints), key=values.__getitem__)
        return {
            m: {
                "value": v,
                "best": m == best,
                "vacuous": v >= trivial,
                "preprint": m in preprints,
                "derived": m in DERIVED_METHODS,
            }
            for m, v in values.items()
        }

    upper = {
        "tail": marked(tails, loss_range),
        "second_moment": marked(moments, loss_range**2),
        "mean": marked({"mean": bounds.mean(**point)}, loss_range),
        "abs_mean": marked({"abs_mean": bounds.abs_mean(**point)}, loss_range),
    }
    lower = {
        "tail": {
            m: max(
                bounds.tail_lower(**point, delta=delta, method=m), 0 if two_sided else -loss_range
            )
            for m in (bounds.TAIL_LOWER_METHODS if n <= LARGEST_COUNT else ())
        },
        "second_moment": {
            m: bounds.second_moment_lower(**point, method=m)
            for m in ("memorizers", "signed_memorizer")
        },
        "mean": {"memorizer": bounds.mean_lower(**point)},
    }
    if as_json:
        print(json.dumps(tail | {"upper": upper, "lower": lower}, indent=2, allow_nan=False))
        return

    titles = {
        "tail": f"t with P({'|gap|' if two_sided else 'gap'} > t) <= {number(delta, 15)}",
        "second_moment": "E[gap^2]",
        "mean": "|E[gap]|",
        "abs_mean": "E|gap|",
    }
    print(f"n = {n:,}, gamma = {number(gamma, 15)}, loss range = {number(loss_range, 15)}")
    for family, title in titles.items():
        print(f"\n{title}")
        for method, row in upper[family].items():
            shown = row | {"best": row["best"] and len(upper[family]) > 1}
            marks = ", ".join(
                mark for mark in ("best", "vacuous", "preprint", "derived") if shown[mark]
            )
            print(f"  {method:26} {number(row['value'], 6):12} {marks}".rstrip())
        for witness, value in lower.get(family, {}).items():
            side = ", on one side" if two_sided and family == "tail" else ""
            print(f"  {witness:26} {number(value, 6):12} lower bound: a witness reaches it{side}")
    print("\nA derived bound is proved in gapcheck's manual, and is not peer-reviewed.")
