"""The one text of a class label, however it was saved.

A label's text depends on that label alone, never on the others in its column.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping, Set
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verification._tables.names import bare

_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_BOOLEANS = {"true": "1", "false": "0"}


def spelling(label: object) -> str:
    """Return a label as it was written, less stray spaces. A missing one gives the empty text."""
    if isinstance(label, bytes):
        label = label.decode(errors="backslashreplace")
    if not isinstance(label, str):
        import pandas as pd

        if not (pd.api.types.is_scalar(label) or isinstance(label, Real)):
            raise ValueError(f"a label must be text or a number, not a {type(label).__name__}")
        if pd.isna(label):
            return ""
    return " ".join(unicodedata.normalize("NFC", str(label)).split())


def label_text(label: object) -> str:
    """Return the text by which a label is compared. None and NaN give the empty text.

    A number has one text, whether it came as an integer, a float or a string. True and False are
    1 and 0. Letter case is kept, because "a" and "A" can be two classes. To drop it, apply
    `names.folded` to the result.

    >>> [label_text(label) for label in (1, 1.0, " 01 ", "1.000e+00", True, "TRUE")]
    ['1', '1', '1', '1', '1', '1']
    >>> [label_text(label) for label in ("2.50", -0.0, " Tabby  cat", "NA", None, float("nan"))]
    ['2.5', '0', 'Tabby cat', 'NA', '', '']
    """
    text = spelling(label)
    signed = text.replace("−", "-")
    if not _NUMBER.fullmatch(signed):
        return _BOOLEANS.get(text.lower(), text)
    digits = format(Decimal(signed), "f")  # exact, so long codes stay distinct
    if "." in digits:
        digits = digits.rstrip("0").removesuffix(".")
    return "0" if digits == "-0" else digits


def group_key(label: str) -> str:
    """Return a text that all the spellings of one group share.

    >>> [group_key(label) for label in ("007", "7.0", "7,0", "７", "1,000", "Site 1", "1_11")]
    ['7', '7', '7', '7', '1000', 'site1', '1 11']
    """
    text = re.sub(r"(?<!\d) | (?!\d)|(?<=\d),(?=\d{3}\b)", "", bare(label))
    return label_text(text.replace(",", "."))


def one_per_row(what: str, values: Any, remedy: str) -> Any:
    """Return a user's labels as a 1-d array or a pandas column, with the type of each unchanged.

    `what` names them in a message, and `remedy` is for the case that a row has several.
    """
    import pandas as pd

    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return values
    if not hasattr(values, "__array__"):
        if isinstance(values, str | bytes | Mapping | Set) or not isinstance(values, Collection):
            kind = type(values).__name__
            raise ValueError(f"{what} must be a list, an array or a Series, not a {kind}")
        return pd.Series(values, dtype=object)  # else one None would turn integers into floats
    array = np.asanyarray(values)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"{what} must have one label for each row, not the shape {array.shape}; {remedy}"
        )
    if isinstance(values, pd.DataFrame):
        return values.iloc[:, 0]
    if isinstance(array, np.ma.MaskedArray):
        return pd.Series(array.ravel().tolist(), dtype=object)  # with None for what is masked
    return np.asarray(array).ravel()


def distinct_labels(labels: Any) -> tuple[NDArray[np.integer], list[Any]]:
    """Return each label's position in a list of the distinct ones, and that list.

    `labels` is an array or a pandas column. The list ends with None, and a missing label has the
    position -1. A Categorical's unused categories are in the list too.
    """
    import pandas as pd

    if isinstance(getattr(labels, "dtype", None), pd.CategoricalDtype):
        column = pd.Categorical(labels)
        return column.codes, [*column.categories.to_numpy(), None]
    try:
        positions, distinct = pd.factorize(labels)
    except TypeError:
        raise ValueError("a label must be text or a number, not a list or an array") from None
    return positions, [*np.asarray(distinct), None]
