"""`gapcheck plan holdout`."""

from typing import Annotated

import typer

from verification._cli.options import whole_number


def holdout(
    n: Annotated[int, whole_number("Points in the test set, such as 1e4.", "--n")],
    width: Annotated[float, typer.Option(help="The error allowed in a score in [0, 1].")],
    queries: Annotated[int | None, whole_number("How many scores you want to ask for.")] = None,
    delta: Annotated[float, typer.Option(help="The chance allowed of any larger error.")] = 0.05,
    records: Annotated[
        int | None, whole_number("Also plan a leaderboard that reveals at most this many records.")
    ] = None,
) -> None:
    """How often can I reuse this test set?"""
    from verification._topics.adaptive.planning import holdout_plan

    print(*holdout_plan(n, width, queries, delta, records), sep="\n")
