"""Check what a user's estimator predicts, before any of it is scored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from verification._types import Array, Rows

_LABEL_TYPES = (int, str, float, np.generic)
_ROUNDING = 1e-4  # generous for a sum of 100 probabilities in single precision


def places(what: str, predicted: Any, labels: NDArray[Any], rows: int) -> Rows:
    """Return the place among `labels` of each predicted label."""
    values = _shaped(what, np.asarray(predicted, dtype=object), (rows,)).tolist()
    known = {label: place for place, label in enumerate(labels.tolist())}
    found = [known.get(value) if isinstance(value, _LABEL_TYPES) else None for value in values]
    if None in found:
        listed = ", ".join(map(repr, labels[:5].tolist()))
        more = " and more" if len(labels) > 5 else ""
        raise ValueError(
            f"the learner's {what} gave {values[found.index(None)]!r}, which is not a label; "
            f"the labels are {listed}{more}"
        )
    return np.array(found, dtype=np.intp)


def numbers(what: str, predicted: Any, shape: tuple[int, ...]) -> Array:
    """Return the prediction as finite floats of this shape."""
    values = _shaped(what, np.asarray(predicted), shape)
    if values.dtype.kind not in "biuf":
        for value in values.ravel().tolist():
            if not isinstance(value, int | float | np.integer | np.floating):
                raise ValueError(f"the learner's {what} gave {value!r}, which is not a number")
    floats = values.astype(np.float64)
    if not (finite := np.isfinite(floats)).all():
        raise ValueError(f"the learner's {what} gave {floats[~finite][0]}, which is not finite")
    return floats


def probabilities(predicted: Any, rows: int, classes: int) -> Array:
    chances = numbers("predict_proba", predicted, (rows, classes))
    if (outside := np.abs(chances - 0.5) > 0.5 + _ROUNDING).any():
        raise ValueError(
            f"the learner's predict_proba gave {chances[outside][0]:g}, which is not a probability"
        )
    totals = chances.sum(axis=1)
    if (wrong := np.abs(totals - 1) > _ROUNDING).any():
        raise ValueError(
            f"the learner's predict_proba gave probabilities that sum to {totals[wrong][0]:g}"
        )
    return chances


def _shaped(what: str, values: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    if values.shape not in (shape, (*shape, 1)):
        got = repr(values.item()) if values.ndim == 0 else f"an array of shape {values.shape}"
        raise ValueError(
            f"the learner's {what} gave {got} for {shape[0]:,} rows; it must have shape {shape}"
        )
    return values.reshape(shape)
