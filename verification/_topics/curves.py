"""Turn arrays into the stored series of a figure."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from verification._results import Series
from verification._text import number


def curve(
    label: str,
    role: Literal["upper", "lower", "measured", "estimate"],
    style: int,
    x: ArrayLike,
    y: ArrayLike,
) -> Series:
    points = [(float(number(a, 5)), float(number(b, 5))) for a, b in np.column_stack([x, y])]
    return Series(label=label, role=role, style=style, points=points)
