"""The evidence against a declared stability."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Two samples that differ in one point, and on which a function M(S, z) differs.

    `verification.check_stability` searches for such a pair. It shows that M is not gamma-stable for
    any gamma below `change`.

    Attributes
    ----------
    first : ndarray
        One sample, with one point for each index of the first axis.
    second : ndarray
        The other sample, which equals `first` except at `index`.
    index : int
        The position of the point that differs.
    z : object
        The point at which M is evaluated.
    change : float
        The absolute difference between M(first, z) and M(second, z).

    Examples
    --------
    For the function that returns the mean of its sample:

    >>> import numpy as np
    >>> pair = Neighbours(np.array([0, 0]), np.array([0, 1]), index=1, z=0, change=0.5)
    >>> float(abs(pair.first.mean() - pair.second.mean())) == pair.change
    True
    """

    first: NDArray[Any]
    second: NDArray[Any]
    index: int
    z: Any
    change: float
