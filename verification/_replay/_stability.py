"""The test that every kind of witness has to pass."""

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeVar

from ._rejected import Rejected, show

Sample = TypeVar("Sample")


def require_stable(values: Mapping[Sample, Fraction], gamma: Fraction, z: str) -> None:
    """`values` holds M(S, z) for samples S that share n - 1 points, so any two are neighbours."""
    low, high = min(values, key=values.__getitem__), max(values, key=values.__getitem__)
    if (change := values[high] - values[low]) > gamma:
        raise Rejected(
            f"not stable: between the neighbours {low} and {high}, M at {z} "
            f"moves by {show(change)}, which is {show(change - gamma)} more than gamma"
        )
