import datetime
import decimal
import io
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from verification._tables import ReadOptions, read_table, table_of
from verification._tables.refusals import LIMITS

CLEAN = "age,rate,city,is ill\n34,0.25,Köln,yes\n51,1.125,New York,no\n29,-1200.5,Köln,no\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FRAME = pd.DataFrame(
    {
        "age": [34, 51, 29],
        "rate": [0.25, 1.125, -1200.5],
        "city": ["Köln", "New York", "Köln"],
        "is ill": ["yes", "no", "no"],
    }
)


@pytest.fixture(scope="module")
def clean():
    return table_of(FRAME, "is ill")


@pytest.fixture
def read(tmp_path):
    def read(content, target="y", like=None, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, target, ReadOptions(**options), like)

    return read


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def refused(*parts):
    return pytest.raises(ValueError, match=".*".join(map(re.escape, parts)))


def test_the_clean_file(read):
    table = read(CLEAN, "is ill")
    expected = FRAME.astype({"age": float, "city": "category", "is ill": "category"})
    pd.testing.assert_series_equal(table.target, expected.pop("is ill"))
    pd.testing.assert_frame_equal(table.features, expected, check_index_type=True)
    assert (table.dropped_rows, table.ignored) == ((), ())
    assert table.digest == "38cd557cf9c78201a6c78d8f7855a3693345436603f4eeb25df0d6255165d4e2"


SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "thousands": GERMAN.replace("-1200", "−1.200"),
    "spaced thousands": GERMAN.replace("1200", "1\xa0200"),
    "bom and mixed line ends": "\ufeff" + CLEAN.replace("\n", "\r\n", 2),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n \n"),
    "title": "Patients, 2024\nis ill\n\n" + CLEAN,
    "padded title": "target;is ill;;\n" + GERMAN,
    "sep line": "sep=;\n" + GERMAN,
    "target's spelling": CLEAN.replace("is ill", " Is_Ill "),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "spaces and quotes": CLEAN.replace(",", " ,  ").replace("New York", '"New York"'),
    "index": FRAME.to_csv(),
    "no last newline": CLEAN.strip(),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_one_table(read, clean, way):
    table = read(SAVED[way], "is ill")
    assert table.digest == clean.digest
    assert list(dict(table.left_out)) == (["column 1"] if way == "index" else [])


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "latin-1"])
def test_an_encoding_has_to_be_named(read, clean, encoding):
    with refused("--encoding"):
        read(CLEAN.encode(encoding), "is ill")
    assert read(CLEAN.encode(encoding), "is ill", encoding=encoding).digest == clean.digest


def test_the_digest_follows_names_kinds_and_values(read):
    texts = ["a,y\n1,u\n", "b,y\n1,u\n", "a,y\n2,u\n", "a,y\n1,v\n"]
    tables = [*map(read, texts), read(texts[0], categorical=("a",))]
    assert len({table.digest for table in tables}) == 5


@pytest.mark.parametrize(
    ("text", "options", "values"),
    [
        ("a,y\n1.234,0\n", {}, [1.234]),
        ("a;y\n1.234;0\n", {"decimal": ","}, [1234]),
        ("a;y\n1,234;0\n", {"decimal": "."}, [1234]),
        ("a;y\n1,234;0,5\n", {}, [1.234]),
        ("a,y\n1e-3,0\n0.30000000000000004,1\n", {}, [0.001, 0.1 + 0.2]),
        ("a,y\nTRUE,0\nfalse,1\n", {}, [1, 0]),
        ('a,y\n"u,""v""\n\nw",0\n5" nail,1\n', {}, ['u,"v"\n\nw', '5" nail']),
        ("a,y\n007,0\nNA,1\n7,1\n", {"categorical": ("A",)}, ["007", "NA", "7"]),
        ("a,y\n1.0,0\n2.0,1\n", {"categorical": ("a",)}, ["1", "2"]),
        ("a,y\nu,0\nU,1\n", {"categorical": ("a",)}, ["u", "U"]),
        ("a,y\n1st,0\n10-19,1\nNone,1\n", {}, ["1st", "10-19", "None"]),
        ("a,y\naverage,0\naverage,1\n", {}, ["average", "average"]),
        ('"open\nb,y\na,y\n1,0\n', {"skip_rows": 2}, [1]),
        ("a\ty\n1\t0\n", {"sep": "\\t"}, [1]),
        ("a:y\n1:0\n", {"sep": ":"}, [1]),
    ],
)
def test_values(read, text, options, values):
    assert read(text, **options).features["a"].tolist() == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,y\n1,0\n\n2x,1\n3,1\n", ["line 4, column 'a': '2x' is not a number", "--categorical"]),
        ("a,y\nu,0\nv,1\n3,1\n", ["line 4", "'3' is a number"]),
        ("a,y\n1,0\n1_000,1\n", ["line 3", "not a number"]),
        ("a,y\n1,0\n-inf,1\n", ["line 3", "not a finite"]),
        ("a,y\n1,0\n2,\n,1\n", ["line 3, column 'y'", "--drop-empty-targets", "1 row of 3"]),
        ("a,y\n0,u\n1,NA\n", ["line 3", "--drop-empty", "--categorical"]),
        ("a,b,y\n1,0,\n", ["'y' is empty"]),
        ("a;y\n1,234;0\n", ["line 2", "'1,234'", "--decimal"]),
        ("a\ty\n1.234\t0\n", ["line 2", "--decimal"]),
        ("a;y\n1.234;0,5\n", ["'1.234'", "--decimal"]),
        ("a;y\n1.5;0\n2.5;0\n3,5;1\n", ["line 4", "--decimal"]),
        ("a,y\n1,0\n1,5,1\n", ["line 3 has 3 cells", "--sep"]),
        ("a,y\n1,0\n2,1\n1,5,\n", ["line 4 has 3 cells"]),
        ("a,y\n1,0\nSource: us\n", ["line 3 has 1 cell"]),
        ('a,y\n1,"u\n2,v\n3,"w"\n', ["line 2 opens a quote"]),
        ("a,y\nu,v\na,y\n", ["line 3 repeats the header"]),
        ("a,y\nu,1\nv,2\nTotal,3\n", ["line 4", "totals"]),
        ("a,y\n1,0\n2,0\n3,1\n4,1\n10,2\n", ["line 6", "totals"]),
        ("1.5,y\n2.5,n\n", ["header is missing", "--skip-rows 0"]),
        ("u,y\nv,n\nv,y\n", ["header is missing"]),
        ("u,v\na,y\n1,0\n", ["line 1", "--skip-rows 1"]),
        ("a:y\n1:0\n", ["one column", "--sep"]),
        ("Title\nage,yy\n1,0\n", ["named 'y'", "line 2", "the nearest is 'yy'"]),
        ("a,a,y\n1,2,0\n", ["2 columns are named 'a'"]),
        ("a,,y\n1,2,0\n", ["column 2 has no name", "--ignore 'column 2'"]),
        ("a,y\n1,yes\n2,Yes\n", ["line 3", "'Yes' differs from 'yes'"]),
        ("a,y\n5%,0\n", ["'5%'", "unit", "--ignore"]),
        ('a,y\n"$1,200.50",0\n', ["unit"]),
        ("a,y\n2024-01-31,0\n", ["a date"]),
        ("a,y\n31 Jan 2024,0\n", ["a date"]),
        ("a,y\n" + "".join(f"p{i},0\n" for i in range(11)), ["no feature", "identifier", "--keep"]),
        ("a,y\n", ["no rows"]),
        ("", ["no rows"]),
        (b"PK\x03\x04", [".xlsx", "CSV"]),
    ],
)
def test_refusals(read, text, message):
    with refused("t.csv: ", *message):
        read(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sep": ",,"}, "--sep"),
        ({"decimal": ";"}, "--decimal"),
        ({"skip_rows": -1}, "--skip-rows"),
        ({"encoding": "klingon"}, "--encoding"),
        ({"ignore": "a"}, "list of names"),
        ({"ignore": ("b",)}, "'b' (--ignore)"),
        ({"ignore": ("y",)}, "the target"),
        ({"ignore": ("a",)}, "no feature"),
    ],
)
def test_bad_options(read, options, message):
    with refused(message):
        read("a,y\n1,0\n", **options)


def test_dropped_rows_have_the_numbers_of_their_lines(read):
    text = 'Title\n\nid,a,y\n,1,"u\nv"\n2,#N/A,w\n\n3,3,\n4,4,x\n'
    table = read(text, drop_empty=True, ignore=("ID",))
    assert (table.dropped_rows, table.ignored) == ((6, 8), ("id",))
    assert table.features.to_dict("list") == {"a": [1, 4]}
    assert list(table.target.cat.categories) == ["u\nv", "x"]


def test_paths_and_names_are_plain_text(read, tmp_path):
    name = "a'); DROP TABLE cells; --"
    read("b,y\n2,0\n", name="t1.csv")
    table = read(f"{name},\x1b[31m,y\n1,2,0\n", name="t[1]'.csv")
    assert list(table.features) == [name, "\\x1b[31m"]
    read(parquet(a=[1], y=[2]), name="t1.parquet")
    assert read(parquet(a=[1], y=[3]), name="t*.parquet").target.tolist() == [3]
    with refused("cannot be read"):
        read_table(tmp_path / "*.csv", "y")


def test_parquet(read, clean):
    def load(content, *target, **options):
        return read(content, *target, name="t.parquet", **options)

    exact = FRAME.assign(rate=FRAME["rate"].map(decimal.Decimal))
    assert load(parquet(**exact), "is ill").digest == clean.digest
    assert load(parquet(a=[True], y=[False])).digest == read("a,y\nTRUE,FALSE\n").digest
    gaps = parquet(a=[1, None, np.nan], y=[0, 1, 1])
    assert load(gaps, drop_empty=True).dropped_rows == (2, 3)
    assert load(gaps).digest == read("a,y\n1,0\nNA,1\n,1\n").digest
    for value in datetime.date(2024, 1, 31), [1, 2], {"u": 1, "v": [2]}:
        content = parquet(b=[value], a=[1], y=[0])
        with refused("column 'b'", "--ignore"):
            load(content)
        assert list(load(content, ignore=("b",)).features) == ["a"]
    with refused("cannot be read"):
        load(gaps[:-9])


def test_parquet_from_pandas_is_read_as_its_frame_is(tmp_path):
    frame = pd.DataFrame(
        {
            "zip": pd.Categorical(["01234", "99999", "01234"]),
            "code": pd.Categorical([30, 10, 30]),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "y": [0, 1, 1],
        },
        index=pd.Index([17, 4, 9], name="patient"),
    )
    frame.to_parquet(path := tmp_path / "t.parquet")
    with refused("column 'month' holds dates"):
        read_table(path, "y")
    options = ReadOptions(ignore=("month",))
    table = read_table(path, "y", options)
    assert table.digest == table_of(frame, "y", options).digest
    assert table.features["zip"].tolist() == ["01234", "99999", "01234"]
    pd.testing.assert_frame_equal(table.given().features, frame[["zip", "code"]])
    assert read_table(path, "y", ReadOptions(ignore=("month", "patient"))).digest == table.digest


def test_a_text_file_is_given_to_a_learner_as_pandas_reads_it(read, tmp_path):
    given = read("a,b,c,d,y\n1,2.0,u,TRUE,0\n3,4.0,v,FALSE,1\n").given()
    expected = pd.read_csv(tmp_path / "t.csv")
    pd.testing.assert_series_equal(given.target, expected.pop("y"))
    pd.testing.assert_frame_equal(given.features, expected)


def test_a_test_table_takes_the_columns_and_kinds_of_the_training_table(read):
    train = read("id,a,b,y\n1,1,u,0\n2,2,v,1\n", ignore=("id",))
    test = read("Y,B,a\n1,7,3\n", like=train, ignore=("id",))
    assert list(test.features.to_dict("list").items()) == [("a", [3]), ("b", ["7"])]
    assert test.target.name == "y"
    for text, message in {
        "a,y\n1,0\n": "named 'b'",
        "a,b,c,y\n1,u,1,0\n": "no column 'c'",
        "a,b,y\nu,u,0\n": "'u' is not a number",
    }.items():
        with refused(message):
            read(text, like=train)
    assert "'U' differs from 'u' in the training" in read("a,b,y\n1,U,0\n", like=train).cautions[0]


def test_data_in_memory(read):
    digest = read("x0,x1,y\n1,2.5,u\n3,0,v\n").digest
    rows = [[1, 2.5], [3, -0.0]]
    for X in rows, np.array(rows, np.float32), np.array(rows, object), np.array(rows, str):
        assert table_of(X, ["u", "v"]).digest == digest
    frame = pd.DataFrame({"a": pd.Categorical([10, 9, 9]), "b": pd.array([1, None, 2])}, [7, 5, 3])
    table = table_of(
        frame, pd.Series([0, 1, 1], frame.index, name="t"), ReadOptions(drop_empty=True)
    )
    assert table.features.to_dict("list") == {"a": ["10", "9"], "b": [1, 2]}
    assert (table.dropped_rows, table.target.name) == ((1,), "t")


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (sparse.eye(2), [0, 1], "sparse"),
        (np.zeros(2), [0, 1], "2-d"),
        ([[1, 2], [3]], [0, 1], "X[1] has length 1"),
        ([[1], [2]], [0], "each of the 2 rows"),
        ([[1], [2]], [0, np.nan], "row 1 (counting from 0), column 'y'"),
        ([[1], [2]], ["u", None], "column 'y'"),
        ([[1], [np.inf]], [0, 1], "not a finite"),
        ([[datetime.date(2024, 1, 31)]], [0], "holds dates"),
        (FRAME, FRAME["age"][::-1], "different indexes"),
        (FRAME, FRAME["age"], "2 columns are named 'age'"),
    ],
)
def test_refusals_in_memory(X, y, message):
    with refused(message):
        table_of(X, y)


@pytest.mark.parametrize(("unit", "size"), [("rows", 3), ("columns", 4), ("cells", 12)])
def test_limits(read, clean, monkeypatch, unit, size):
    for load in (
        lambda: read(CLEAN, "is ill"),
        lambda: read(parquet(**FRAME), "is ill", name="t.parquet"),
        lambda: table_of(FRAME, "is ill"),
    ):
        monkeypatch.setitem(LIMITS, unit, size)
        assert load().digest == clean.digest
        monkeypatch.setitem(LIMITS, unit, size - 1)
        with refused(f"{size} {unit} are past the limit"):
            load()


def test_importing_loads_neither_pandas_nor_arrow():
    code = "import sys, verification._tables; print({'pandas', 'pyarrow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
