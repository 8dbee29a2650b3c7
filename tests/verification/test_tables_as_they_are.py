"""Tables with empty cells, identifiers, groups, units, no header or several sheets."""

import csv
import datetime
import io
import random
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from statsmodels.datasets import fair, statecrime

from verification._tables import ReadOptions, read_cells, read_table, table_of

ROWS = 24
FRAME = pd.DataFrame(
    {
        "age": [20 + 7 * i % 31 for i in range(ROWS)],
        "spend": [0.25 * (5 * i % 17) for i in range(ROWS)],
        "home": ["own", "rent", "own"] * (ROWS // 3),
        "y": ["yes", "no"] * (ROWS // 2),
    }
)
CLEAN = FRAME.to_csv(index=False)
NAMED_ROWS = FRAME.rename(index="site {}".format)


@pytest.fixture(scope="module")
def clean():
    return table_of(FRAME, "y").digest


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        (tmp_path / "t").write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "t"

    return saved


@pytest.fixture
def read(saved):
    def read(content, target="y", like=None, **options):
        return read_table(saved(content), target, ReadOptions(**options), like)

    return read


@pytest.fixture(params=["text", "workbook", "parquet", "memory"])
def load(request, read):
    """Read a data frame by way of each format."""

    def load(frame, like=None, **options):
        if request.param == "memory":
            return table_of(frame, "y", ReadOptions(**options), like)
        if request.param == "workbook":
            return read(workbook(data=cells_of(frame)), like=like, **options)
        return read(
            frame.to_parquet() if request.param == "parquet" else frame, like=like, **options
        )

    return load


def cells_of(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()  # its first sheet stays empty
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def changed(frame=FRAME, /, **cells):
    """Set some cells, each given as column=(row, value)."""
    columns = frame.to_dict("list")
    for name, (row, value) in cells.items():
        columns[name][row] = value
    return pd.DataFrame(columns)


def refused(*parts):
    return pytest.raises(ValueError, match="(?s)" + ".*".join(map(re.escape, parts)))


def test_empty_features_are_missing_values_or_dropped_on_request(load):
    frame = changed(age=(1, None), home=(2, None))
    table = load(frame)
    assert np.argwhere(table.features.isna()).tolist() == [[1, 0], [2, 2]]
    assert table.digest == table_of(frame, "y").digest
    pd.testing.assert_frame_equal(table.given().features, frame.drop(columns="y"))
    dropped = load(frame, drop_empty=True)
    assert dropped.digest == table_of(FRAME.drop([1, 2]), "y").digest
    assert len(dropped.dropped_rows) == 2


def test_an_empty_target_or_group_is_refused(load):
    with refused("column 'y'", "empty cell", "--drop-empty-targets", "the 1 row of 24"):
        load(changed(y=(3, None), age=(4, None)))
    with refused("column 'home'", "empty cell"):
        load(changed(home=(3, None)), group="home")


def test_identifiers_and_empty_columns_are_left_out(load, clean):
    frame = FRAME.assign(ticket=[f"T-{i}" for i in range(ROWS)], n=range(5, 5 + ROWS), notes=np.nan)
    table = load(frame, drop_empty=True)
    assert table.digest == clean
    assert dict(table.left_out) == {
        "ticket": "an identifier, with 24 different labels in 24 rows",
        "n": "an identifier, which counts up in steps of 1",
        "notes": "empty",
    }
    assert list(table.given().features) == ["age", "spend", "home"]
    table = load(frame, keep=("n",), categorical=("ticket",))
    assert (table.features["n"][0], table.features["ticket"][0]) == (5, "T-0")


SCATTERED = [1000 + 7 * i % ROWS for i in range(ROWS)]


@pytest.mark.parametrize(
    ("name", "cells", "is_left_out"),
    [
        ("a", [f"p{i % 13}" for i in range(ROWS)], True),
        ("a", [f"p{i % 12}" for i in range(ROWS)], False),  # two rows a label
        ("a", [f"p{i}" if i < 11 else None for i in range(ROWS)], True),
        ("a", [f"p{i}" if i < 10 else None for i in range(ROWS)], False),  # ten labels
        ("a", [f"PC {i}" if i < 11 else i for i in range(ROWS)], True),
        ("a", ["ann", "Ann", *(f"p{i}" for i in range(2, ROWS))], True),
        ("a", [f"2024-01-{i + 1:02}" for i in range(ROWS)], True),
        ("a", SCATTERED, False),
        ("a", range(0, 2 * ROWS, 2), False),
        ("a", np.arange(ROWS) + 0.5, False),
        ("a", [None, *range(1, ROWS)], True),
        ("paid", SCATTERED, False),
        ("price index", SCATTERED, False),
        ("PassengerId", SCATTERED, True),
        ("user_id", [2**60 + i for i in SCATTERED], True),  # as floats, some are equal
        ("user_id", [1000, *SCATTERED[:-1]], False),
    ],
)
def test_what_an_identifier_is(read, name, cells, is_left_out):
    frame = FRAME.assign(**{name: pd.Series(cells, dtype=object)})
    assert (name in dict(read(frame).left_out)) == is_left_out
    assert name in read(frame, keep=(name,)).features


def test_mistyped_measurements_are_not_taken_for_identifiers(read):
    with refused("line 3, column 'a': '12x' is not a number"):
        read(changed(FRAME.assign(a=SCATTERED), a=(1, "12x")))
    with refused("column 'a'", "a number with a unit"):
        read(FRAME.assign(a=[f"${i}.50" for i in SCATTERED]))


def test_the_only_feature_is_kept_though_it_counts_the_rows():
    table = table_of(np.arange(ROWS)[:, None], FRAME["y"].to_numpy())
    assert (list(table.features), table.left_out) == (["x0"], ())
    assert "'x0' looks like an identifier" in table.cautions[0]


def test_a_test_table_follows_the_training_table(load):
    train = load(FRAME.assign(n=range(ROWS), notes=np.nan))
    # Here age counts the rows, and home is empty, but the model needs both.
    frame = FRAME.assign(age=range(ROWS), home=np.nan, notes="late")
    test = load(frame, like=train)
    assert list(test.features) == list(train.features)
    assert test.left_out == (("notes", "empty"),)
    assert test.features["home"].dtype == "category"
    both = train.given().followed_by(test.given()).features
    assert both["home"].isna().tolist() == [False] * ROWS + [True] * ROWS
    assert both["home"].dtype == FRAME["home"].dtype


def test_groups_are_labels_and_no_feature(load, clean):
    clinics = [i // 2 for i in range(ROWS)]
    table = load(FRAME.assign(clinic=clinics), group="Clinic")
    assert table.groups.tolist() == list(map(str, clinics))
    assert list(table.features) == list(table.given().features) == ["age", "spend", "home"]
    assert table.digest not in (clean, load(FRAME.assign(clinic=7), group="clinic").digest)
    with refused("both the target and --group"):
        load(FRAME, group="y")


@pytest.mark.parametrize("label", ["Own", "own.", "ｏｗｎ", "own\u200b"])
def test_a_label_that_looks_like_another_gets_a_caution(read, label):
    (caution,) = read(changed(home=(0, label))).cautions
    assert caution.startswith(f"Line 2, column 'home': {label!r}")
    assert "differs from 'own' in line 4" in caution
    assert read(FRAME.replace("own", label), like=read(CLEAN)).cautions
    assert not read(changed(home=(0, label)), categorical=("home",)).cautions


def test_signs_keep_labels_apart(read):
    assert not read(FRAME.assign(home=["A", "A+", "A-", "<=A"] * 6)).cautions


SAVED = {
    "R's write.csv": NAMED_ROWS.to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "R's write.table": NAMED_ROWS.to_csv(sep=" ", quoting=csv.QUOTE_NONNUMERIC, index_label=False),
    "the same with tabs": NAMED_ROWS.to_csv(sep="\t", index_label=False),
    "a row named as the target": NAMED_ROWS.rename(index={"site 5": "y"}).to_csv(),
    "saved twice by pandas": pd.read_csv(io.StringIO(FRAME.to_csv())).to_csv(),
    "aligned": FRAME.to_string(index=False),
    "aligned, with a title and an index": "Our customers\n\n" + FRAME.to_string(),
    "some rows with an empty cell at the end": CLEAN.replace("\n", ",\n", 7),
}


@pytest.mark.parametrize("way", SAVED)
def test_more_ways_of_saving_give_one_table(read, clean, way):
    assert read(SAVED[way]).digest == clean


def test_spaces_inside_aligned_cells_and_empty_cells_between_single_spaces(read):
    assert read("home town   y\nNew York    1\nOslo        2\n").features.to_dict("list") == {
        "home town": ["New York", "Oslo"]
    }
    frame = changed(spend=(1, None))
    assert read(frame.to_csv(sep=" ", index=False), sep=" ").digest == table_of(frame, "y").digest
    with refused("line 3 has 3 cells"):
        read(frame.to_string(index=False, na_rep=""))


def test_decimal_commas_are_not_taken_for_row_names(read):
    with refused("line 2 has 3 cells"):
        read("a,y\n1,5,0\n2,5,1\n")


def test_a_very_long_cell(read, clean):
    frame = changed(FRAME.assign(note="a"), note=(2, 'a "b",\n' * 30_000))
    assert read(frame, ignore=("note",)).digest == clean
    with refused("line 30007, column 'age'"):
        read(changed(frame, age=(5, "x")), ignore=("note",))


def test_a_table_without_a_header(read):
    frame = FRAME.assign(y=[4, 2] * 12)
    expected = table_of(frame.set_axis(list("1234"), axis=1), "4").digest
    for content in (
        frame.to_csv(index=False, header=False),
        frame.to_csv(index=False, header=False, sep=";", decimal=","),
        frame.to_string(index=False, header=False),
        workbook(data=cells_of(frame)[1:]),
    ):
        assert read(content, "4", no_header=True).digest == expected
        with refused(" 1 looks like data", "--no-header"):
            read(content, "4")
    with refused("--no-header"):
        read("u,v\nw,x\nw,v\n", "2")


@pytest.mark.parametrize("units", ["years,EUR,,", "[a],,-,yes/no"])
def test_a_row_of_units_is_refused_as_that_alone(read, units):
    with pytest.raises(ValueError, match=r"t: line 2 looks like a row of units[^\n]*$"):
        read(CLEAN.replace("\n", f"\n{units}\n", 1))


def test_a_mistyped_first_row_is_no_row_of_units(read):
    with refused("t: line 2, column 'age': 'ten' is not a number"):
        read(changed(age=(0, "ten"), spend=(0, None)))


def test_totals_are_refused_beside_empty_cells(read):
    frame = changed(age=(1, None)).assign(y=1)
    with refused("line 26 is the sum"):
        read(pd.concat([frame, frame.drop(columns="home").sum().to_frame().T]))


def test_every_fault_is_in_one_message(read):
    frame = changed(changed(age=(4, "old")), age=(2, "ten"), spend=(3, "inf"), y=(0, "Yes"))
    with refused(
        "7 faults",
        "line 26 has 2 cells",
        "no column is named 'nope'",
        "line 4, column 'age': 'ten' is not a number, unlike other cells (see also line 6)",
        "line 5, column 'spend': 'inf'",
        "line 2, column 'a': '1,200' may be a fraction or thousands",
        "line 9, column 'y': '' is an empty cell",
        "line 2, column 'y': 'Yes' differs from 'yes'",
    ):
        text = changed(frame, y=(7, None)).assign(a="1,200").to_csv(index=False)
        read(text + "1,2\n", ignore=("nope",))


def test_the_sheets_of_a_workbook(read, clean):
    rows = cells_of(FRAME)
    placed = [[], ["Our customers"], [], *([None, *row] for row in rows)]
    assert read(workbook(notes=[["Read", "me"]], data=placed)).digest == clean
    both = workbook(first=rows[:5], second=rows)
    assert read(both, sheet="Second").digest == clean
    with refused("--sheet", "'first', 'second'"):
        read(both)
    with refused("no sheet is named 'third'"):
        read(both, sheet="third")
    with refused("no workbook that can be read"):
        read(both[:-100])


def test_the_cells_of_a_workbook(read):
    rows = [[], ["a", "y"], ["u", 1], [None, 2], ["v", 4]]
    assert read(workbook(["A3:A4"], data=rows)).features["a"].tolist() == ["u", "u", "v"]
    with refused("row 6, column 'y': 'x'"):
        read(workbook(data=[*rows, ["v", "x"]]))
    with refused("column 'a' holds dates"):
        read(workbook(data=[["a", "y"], [datetime.date(2024, 1, 31), 1]]))
    with refused("'1.234' may be a fraction or thousands"):
        read(workbook(data=[["a", "y"], ["1.234", 1]]))
    assert read(workbook(data=[["a", "y"], [1.234, 1]]), decimal=",").features["a"][0] == 1.234


def test_an_error_cell_is_empty_in_a_workbook_and_refused_in_a_text_file(read):
    """The manual warns of this. calamine gives an error the same value as a blank cell."""
    rows = [["a", "y"], [5, 0], ["#DIV/0!", 1], [2, 1]]
    assert read(workbook(data=rows)).features["a"].isna().tolist() == [False, True, False]
    with refused("row 5, column 'y'", "empty cell"):
        read(workbook(data=[*rows, [7, "#REF!"]]))
    with refused("line 3, column 'a': '#DIV/0!' is not a number"):
        read(pd.DataFrame(rows[1:], columns=rows[0]))


def test_a_workbook_of_excel_97():
    """xlwt wrote it, with a sheet of notes, a hidden sheet, a title, a merged cell and an error."""
    path = Path(__file__).parent / "samples" / "legacy.xls"
    with refused("column 'when' holds dates"):
        read_table(path, "y")
    features = {
        "a": ["Köln", "Köln", "Oslo"],
        "b": [1.5, None, 7],
        "c": [False, True, False],
        "d": [12, -3, 2**40],
    }
    expected = table_of(pd.DataFrame(features), [1, 0, 1])
    assert read_table(path, "y", ReadOptions(ignore=("when",))).digest == expected.digest


def test_a_feature_may_be_named_y_beside_an_array_of_targets():
    table = table_of(pd.DataFrame({"x": [3, 1], "y": [2, 5]}), np.array([0, 1]))
    assert table.features.to_dict("list") == {"x": [3, 1], "y": [2, 5]}
    assert table.target.tolist() == [0, 1]


@pytest.mark.parametrize("odd", ["1,5", "x", "0x10", "1_0", "1.2.3"])
@pytest.mark.parametrize("usual", ["7", "0.5"])
def test_a_fault_far_below_plain_numbers_is_found(read, usual, odd):
    with refused("line 302"):
        read("a;y\n" + f"{usual};0\n" * 300 + f"{odd};1\n", decimal=".")


@pytest.mark.parametrize("seed", range(20))
def test_what_the_csv_module_writes_comes_back_with_its_lines(saved, seed):
    rng = random.Random(seed)
    labels = ["u", "New York", "a,b;c", 'a, "b"', "two\nlines", '5"', "é", ""]
    file = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(file, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerow(["a", "b", "y"])
    expected = {}
    for _ in range(30):
        file.write(rng.choice(["", "", "\n", " \n"]))
        line = file.getvalue().count("\n") + 1
        expected[line] = [*rng.choices(labels, k=2), repr(rng.gauss(0, 1))]
        writer.writerow(expected[line])
    cells = read_cells(path := saved(file.getvalue()))
    assert cells.astype(object).fillna("").T.to_dict("list") == expected
    numbers = read_table(path, "y").target
    assert numbers.tolist() == [float(row[2]) for row in expected.values()]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("true label\nclass a\nNA\n\n", {}, {"true label": {2: "class a", 3: "NA"}}),
        ("1\n0.0\n", {"no_header": True}, {"1": {1: "1", 2: "0.0"}}),
        ("Title\n\na;b\n 1 ;\n;x\n", {}, {"a": {4: "1", 5: ""}, "b": {4: "", 5: "x"}}),
        (",p\n0,a\n1,b\n", {}, {"p": {2: "a", 3: "b"}}),
        ("a   b\nu   v\n", {}, {"a": {2: "u"}, "b": {2: "v"}}),
        (workbook(data=[["a", "b"], [1, 0.5]]), {}, {"a": {2: "1"}, "b": {2: "0.5"}}),
        (pd.DataFrame({"a": [1, 5]}).to_parquet(), {}, {"a": {1: 1, 2: 5}}),
    ],
    ids=range(7),
)
def test_cells_are_read_without_a_target(saved, content, options, expected):
    cells = read_cells(saved(content), ReadOptions(**options))
    assert cells.astype(object).fillna("").to_dict() == expected


@pytest.mark.parametrize(("source", "target"), [(fair, "affairs"), (statecrime, "murder")])
def test_public_tables_are_read_as_pandas_reads_them(source, target):
    path = f"{source.__path__[0]}/{source.__name__.rpartition('.')[2]}.csv"
    expected = pd.read_csv(path)
    table = read_table(path, target)
    features = expected.drop(columns=[target, "state"], errors="ignore")
    pd.testing.assert_frame_equal(table.given().features, features)
