"""`gapcheck bound`."""

import json
from typing import Annotated

import typer

from verification._cli.options import whole_number


def bound(
    n: Annotated[int, whole_number("Sample size, such as 1e6.", "--n")],
    gamma: Annotated[
        float,
        typer.Option(help="Uniform stability when one point is replaced, in the loss's units."),
    ],
    delta: Annotated[float, typer.Option(help="Failure probability of the tail bounds.")] = 0.05,
    loss_range: Annotated[float, typer.Option(help="Width of the loss's range.")] = 1.0,
    two_sided: Annotated[bool, typer.Option("--two-sided", help="Bound |gap|.")] = False,
    symmetric: Annotated[
        bool, typer.Option("--symmetric", help="The learner ignores the order of its sample.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, at full precision.")] = False,
) -> None:
    """Print every bound, with the best and the best published."""
    from verification._topics.stability import listing

    found = listing.every_bound(n, gamma, delta, loss_range, two_sided, symmetric)
    if as_json:
        print(json.dumps(found, indent=2, allow_nan=False))
    else:
        print(*listing.lines(found), sep="\n")
