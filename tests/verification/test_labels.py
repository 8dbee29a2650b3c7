"""The text by which labels are compared."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from verification._tables.labels import distinct_labels, label_text, one_per_row


def label_texts(labels):
    """Read a whole column, by the steps that a score and a ledger share."""
    positions, distinct = distinct_labels(one_per_row("labels", labels, "mend them"))
    return [label_text(distinct[position]) for position in positions]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1", [1, 1.0, "1", "1.0", "+1", "1.", b"1", True, np.True_, "True", np.int8(1)]),
        ("0", [0, -0.0, "0.00", "-0", False, "FALSE", "0.000000000000000000e+00"]),
        ("-1", [-1, "−1", "-1.0", Decimal("-1.00")]),
        ("100", [100, "1e2", 100.0, "100"]),
        ("0.1", [0.1, np.float32(0.1), ".10"]),
        ("café au lait", ["cafe\u0301 au\xa0 lait\n"]),
        ("", [None, np.nan, pd.NA, pd.NaT, "", "  "]),
    ],
)
def test_every_spelling_gives_one_text(text, labels):
    assert {label_text(label) for label in labels} == {text}
    assert set(label_texts(labels)) == {text}


def test_different_labels_stay_different():
    labels = ["a", "A", "NA", "None", "nan", "1_0", 10, "1e999", 2**70, 2**70 + 1, None]
    assert len(set(label_texts(labels))) == len(labels)


@pytest.mark.parametrize("dtype", [object, "float32", "Float32", "Int64", "category", "string"])
def test_a_column_of_any_dtype(dtype):
    column = pd.Series([2, None, 10, 2], dtype=object).astype(dtype)
    assert label_texts(column) == ["2", "", "10", "2"]


@given(st.lists(st.one_of(st.none(), st.integers(), st.floats(), st.text("01.eaA -", max_size=4))))
def test_a_text_does_not_depend_on_the_other_labels(labels):
    texts = label_texts(labels)
    assert texts == [label_text(label) for label in labels]
    assert label_texts(texts) == texts


@pytest.mark.parametrize("labels", [[[1, 2], [3]], [(1, 2)], np.zeros((3, 2))])
def test_what_is_no_label_is_refused(labels):
    with pytest.raises(ValueError, match=r"must be text or a number|must have one label"):
        label_texts(labels)
