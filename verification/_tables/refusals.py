"""Refuse a table for its size, or for all of its faults at once."""

from collections.abc import Sequence

LIMITS = {"rows": 10**7, "columns": 5_000, "cells": 3 * 10**8, "bytes": 8 * 10**9}
_MOST_FAULTS = 50


def refusal(faults: Sequence[str]) -> ValueError:
    """Put all that is wrong with a table in one message."""
    if len(faults) == 1:
        return ValueError(faults[0])
    lines = [f"({i}) {fault}" for i, fault in enumerate(faults[:_MOST_FAULTS], 1)]
    cut = f", of which these are the first {_MOST_FAULTS}" if len(faults) > _MOST_FAULTS else ""
    return ValueError("\n".join([f"{len(faults):,} faults{cut}:", *lines]))


def check_size(**sizes: int) -> None:
    sizes["cells"] = sizes.get("rows", 0) * sizes.get("columns", 0)
    for unit, size in sizes.items():
        if size > LIMITS[unit]:
            raise ValueError(f"{size:,} {unit} are past the limit of {LIMITS[unit]:,}; use a part")
