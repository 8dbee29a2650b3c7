"""A guarded holdout's answers and refusals, and that they tell nothing more than its rule does."""

import json
import pickle
import traceback
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bounds import ledger_limits
from verification import Holdout
from verification._cli import main

LABELS = ["cat"] * 6 + ["dog"] * 4


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def right_on(count, n=5000, mark="wrong"):
    return np.array(["yes"] * count + [mark] * (n - count))


def test_the_reference_answers():
    holdout = Holdout.create("ledger", right_on(5000))
    first = holdout.submit(right_on(4299))
    assert (first.submission, first.record, first.level) == (1, True, 85)
    assert (first.low, first.high) == pytest.approx((0.836972, 0.871835), abs=5e-7)
    for count in [4300, 4350, 4400, 4450, *range(4451, 4500), *range(145)]:
        answer = holdout.submit(right_on(count))
        assert answer.record == (count in (4300, 4350, 4400, 4450))
    last = Holdout("ledger").submit(right_on(4500))
    assert (last.submission, last.record, last.level) == (200, True, 90)
    assert (last.low, last.high) == pytest.approx((0.849809, 0.946244), abs=5e-7)
    status = holdout.status()
    assert (status.answers[0], status.best, status.records) == (first, last, 6)


@given(data=st.data())
def test_against_the_rule_written_out(tmp_path_factory, data):
    n, m = data.draw(st.integers(1, 6)), data.draw(st.sampled_from([1, 2, 5, 100]))
    column = st.tuples(*[st.sampled_from("abc")] * n)
    labels = data.draw(column)
    holdout = Holdout.create(tmp_path_factory.mktemp("rule") / "l", labels, levels=m, delta=0.1)
    expected, records = {}, []
    for predictions in data.draw(st.lists(column, min_size=1, max_size=8)):
        answer = holdout.submit(predictions)
        assert answer.repeat == (predictions in expected)
        if predictions not in expected:
            level = m * sum(map(str.__eq__, labels, predictions)) // n
            j, r, record = len(expected) + 1, len(records), all(level > v for v in records)
            if record:
                records.append(level)
            low, high = ledger_limits(
                n=n, level=records[-1], submission=j, records=r, levels=m, delta=0.1
            )
            expected[predictions] = (j, record, records[-1], low if record else 0, high)
        found = (answer.submission, answer.record, answer.level, answer.low, answer.high)
        assert found == expected[predictions]


def test_repeats_get_the_first_answer_and_leave_the_file_as_it_was():
    holdout = Holdout.create("ledger", LABELS, submissions=2)
    predictions = np.zeros(10, int)
    first = holdout.submit(predictions, name="zeros")
    holdout.submit(LABELS)  # a later record, which spends the holdout
    before = Path("ledger").read_bytes()
    assert {holdout.submit(predictions, name="again") for _ in range(300)} == {first}
    assert (first.record, first.name) == (True, "zeros")
    assert Path("ledger").read_bytes() == before


@pytest.mark.parametrize(
    "same",
    [
        (1.0, 0.0, 1.0),
        ["1", " 0 ", "1.0"],
        [True, False, "TRUE"],
        np.array([1, 0, 1], np.float32),
        np.array([[1], [0], [1]], np.uint8),
        np.array([b"1", b"0", b"1"]),
        np.ma.array([1, 0, 1]),
        pd.Series([1, 0, 1], index=[2, 0, 1], dtype="Int64"),
        pd.Categorical([1, 0, 1], categories=[7, 0, 1]),
        pd.DataFrame({"model": ["1", "0", "01"]}),
    ],
)
def test_a_repeat_is_the_same_classes_however_they_are_held(same):
    holdout = Holdout.create("ledger", ["1", "0", "1"])
    first = holdout.submit([1, 0, 1])
    again = holdout.submit(same)
    assert (first.level, first.repeat, again.repeat, again) == (100, False, True, first)


def test_other_predictions_are_no_repeat_even_if_the_same_rows_are_right():
    holdout = Holdout.create("ledger", ["a", "b"])
    different = [["x", "y"], ["y", "x"], ["x", "x"], ["b", "x"], ["X", "y"], ["x,y", "z"]]
    different += [["x", "y,z"], [2**63, "x"], [2**63 + 1, "x"]]
    assert [holdout.submit(each).submission for each in different] == list(range(1, 10))


def test_a_spent_holdout_refuses_good_and_bad_predictions_alike():
    holdout = Holdout.create("ledger", LABELS, submissions=1)
    holdout.submit(["cat"] * 10)
    for predictions in LABELS, ["fox"] * 10:
        with pytest.raises(ValueError, match=r"^this holdout is spent: .* cap of 1 submission,"):
            Holdout("ledger").submit(predictions)
    assert (holdout.status().submissions, holdout.status().remaining) == (1, 0)


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        (LABELS[:9], "got 9 predictions for the holdout's 10 rows"),
        (LABELS * 2, "got 20 predictions"),
        ([], "there are no predictions"),
        ([*LABELS[:9], None], "missing value, at position 10 "),
        (["cat", " ", *LABELS[2:]], "missing value, at position 2 "),
        (np.full(10, np.nan), "missing value, at position 1 "),
        (np.ma.array(LABELS, mask=np.arange(10) == 4), "missing value, at position 5 "),
        ([*LABELS[:9], "Dog"], "'Dog' at position 10, counting from 1, is not a declared class"),
        (np.ones((10, 2)), r"one label for each row, not the shape \(10, 2\)"),
        ([[0.5, 0.5]] * 10, "must be text or a number"),
        ("0123456789", "not a str"),
        (dict(enumerate(LABELS)), "not a dict"),
        (iter(LABELS), "not a list_iterator"),
        (None, "not a NoneType"),
    ],
)
def test_bad_predictions_are_refused_at_no_cost(predictions, message):
    holdout = Holdout.create("ledger", LABELS, classes={"dog", "cat", "fox"})
    before = Path("ledger").read_bytes()
    with pytest.raises(ValueError, match=message):
        holdout.submit(predictions)
    assert Path("ledger").read_bytes() == before


@pytest.mark.parametrize("name", [3, "a\nb", "\x1b[2J", "x" * 201])
def test_a_bad_name_is_refused(name):
    with pytest.raises(ValueError, match="name must be text"):
        Holdout.create("ledger", LABELS).submit(LABELS, name=name)


def test_users_text_stays_text():
    text = '\'); DROP TABLE holdout; -- "é"'
    holdout = Holdout.create("a b?mode=ro#%41.ledger", [text, "\ud800"])
    holdout.submit([text, "\ud800"], name=text)
    assert (holdout.status().best.name, holdout.status().best.level) == (text, 100)
    assert [path.name for path in Path().iterdir()] == ["a b?mode=ro#%41.ledger"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": []}, "there are no labels"),
        ({"labels": "labels.csv"}, "not a str"),
        ({"labels": [1, np.nan]}, "labels have a missing value, at position 2"),
        ({"labels": np.zeros(10**7 + 1, bool)}, "10,000,000"),
        ({"classes": ["cat"]}, "^the label at position 7, counting from 1, is not a declared"),
        ({"classes": "cat"}, "classes must be a list"),
        ({"levels": 0}, "levels must be a whole number"),
        ({"delta": 1}, "delta must be strictly between"),
        ({"submissions": 0}, "submissions must be a whole number"),
        ({"path": "no/ledger"}, "there is no folder"),
        ({"path": LABELS}, "path must be the name of a file, not a list$"),
    ],
)
def test_a_bad_holdout_is_refused_and_leaves_no_file(change, message):
    with pytest.raises(ValueError, match=message):
        Holdout.create(**{"path": "ledger", "labels": LABELS} | change)
    assert not list(Path().iterdir())


def test_it_is_bound_to_the_labels_and_the_file_that_it_was_made_with(monkeypatch):
    labels = np.array(LABELS)
    holdout = Holdout.create("ledger", labels)
    labels[:] = "fox"
    monkeypatch.chdir("..")
    assert pickle.loads(pickle.dumps(holdout)).submit(LABELS).level == 100


def everything_shown(labels, options, capsys):
    """Probe a new ledger in every way, and return all that comes back."""
    shown = []

    def command(*words):
        shown.append((main(["holdout", *words]), *capsys.readouterr()))

    def write(values):
        Path("table.csv").write_text("\n".join(["class", *map(str, values)]))
        return "table.csv"

    Path("ledger").unlink(missing_ok=True)
    command("create", "ledger", write(labels), "--levels", "2", "--submissions", "6", *options)
    holdout = Holdout("ledger")
    probes = [["b"] * 10, ["z"] * 10, ["b"] * 10, [1] * 10, ["a"] * 10, ["a"] * 9, ["A"] * 10]
    probes += [[1.0] * 10, ["a"] * 9 + [None], ["a"] * 9 + ["z"], ["y"] * 10]
    for turn, predictions in enumerate(probes):
        try:
            answer = holdout.submit(predictions)
            shown.append((repr(answer), asdict(answer)))
        except ValueError as error:
            shown.append(traceback.format_exception(error))
        command("submit", "ledger", write(predictions), *["--json"][: turn % 2])
        status = holdout.status()
        shown.append((repr(holdout), pickle.dumps(holdout), repr(status), asdict(status)))
        command("status", "ledger")
        command("status", "ledger", "--json")
    return shown


@pytest.mark.parametrize("options", [["--accept-classes"], ["--classes", "z,a,b,1,A,y"]])
def test_nothing_depends_on_the_labels_beyond_the_rules_answers(options, capsys):
    """These sets differ in their classes and in every exact score, but not in any level."""
    sets = ["aaaaaabbbb", "aaaaaaaaa1", "azaAayaa1a", "ababababaa"]
    first, *others = [everything_shown(list(labels), options, capsys) for labels in sets]
    assert all(other == first for other in others)
    assert "is spent" in str(first)
    assert "got 9 predictions" in str(first)
    assert everything_shown(list("bbbbbbaaaa"), options, capsys) != first


def holdout_command(capsys, words, status=0):
    assert main(["holdout", *words.split()]) == status
    return capsys.readouterr()


def test_the_commands(capsys):
    rows = [f"{i},yes,{'yes' if i < 4299 else 'no'},no" for i in range(5000)]
    Path("t.csv").write_text("\n".join(["id,label,good,bad", *rows]))
    created = holdout_command(capsys, "create l t.csv --truth label --submissions 2").out
    assert "A holdout of 5,000 rows. It has answered 0 submissions of at most 2." in created

    first = holdout_command(capsys, "submit l t.csv --column good --name tree")
    assert first.out.splitlines()[:2] == [
        "Submission 1 (tree) sets a record, at level 85 of 100.",
        "Its true accuracy is from 0.8369 to 0.8719.",  # 0.836972 and 0.871835, rounded outwards
    ]
    assert "derived for gapcheck; not refereed" in first.out
    second = json.loads(holdout_command(capsys, "submit l t.csv --column bad --json").out)
    assert (second["record"], second["low"], second["level"]) == (False, 0, 85)
    again = holdout_command(capsys, "submit l t.csv --column good")
    assert (again.out.splitlines()[:-1], first.err) == (first.out.splitlines(), "")
    assert "cover the model first submitted, as submission 1 (tree)" in again.out
    assert "first submitted" in holdout_command(capsys, "submit l t.csv --column good --json").err
    assert "cost nothing" in again.err

    refused = holdout_command(capsys, "submit l t.csv --column label", status=2)
    assert (refused.out, "is spent" in refused.err) == ("", True)
    status = json.loads(holdout_command(capsys, "status l --json").out)
    assert (status["remaining"], status["best"]["name"], status["answers"][1]) == (
        0,
        "tree",
        second,
    )
    for text in created, *(holdout_command(capsys, w).out for w in ("status l", "--help")):
        assert "overfitting, not against someone who reads the" in " ".join(text.split())


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("y\n1\n0\n2.5\n", ""),
        ("\ufeffy\r\n1.0\r\n0.0\r\n2.50\r\n\r\n", "--column y"),
        ("1\n0\n2.5", "--no-header"),
        (",y\n0,1\n1,0\n2,2.5\n", ""),
        ("Our model\n\nid;y\na;1,0\nb;0\nc;2,5\n", "--column Y --decimal ,"),
        ("y\n1,0\n0\n2,5\n", "--decimal , --sep ;"),
    ],
)
def test_files_as_people_save_them(capsys, text, options):
    Path("t.csv").write_bytes(text.encode())
    holdout_command(capsys, f"create l t.csv {options}")
    assert Holdout("l").submit([1, 0, 2.5]).level == 100
    assert "cost nothing" in holdout_command(capsys, f"submit l t.csv {options}").err


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,y\na,1\nb,0\n", "", "t.csv: it has 2 columns; name one with --column"),
        ("id,y\na,1\nb,0\n", "--column z", "no column is named 'z'"),
        ("a b,A_b\n1,1\n0,0\n", "--column a_b", "t.csv: several columns match 'a_b'"),
        ("y\n1\n0\n", "--column z", "no column is named 'z'"),
        ('y\n1\n""\n0\n', "", "t.csv: line 3 has no class"),
        ("id,y\na,1\nb,0\n,\n", "--column y", "t.csv: line 4 has no class"),
        ("y\n1\n\n0\n", "", "t.csv: line 3 is blank"),
        ("y\n1.1\n1.10\n", "", "positions 1 and 2, counting from 1, are spelled differently"),
        ("y\n1,1\n1,10\n", "--sep ; --decimal ,", "are spelled differently"),
        ("id,y\na,1\nb,\n", "--column y", "t.csv: line 3 has no class"),
        ("id;y\na;1\nb;0,0\n", "--column y", "line 3 has a number that could be read in two"),
        ("y\n1\n1 200\n", "--sep ,", "line 3 has a number that could be read in two"),
        ("y\n1\nNA\n", "", "line 3 looks like a missing class"),
        ("class\nfox\nFOX\n", "", "line 2 and line 3 seem to spell one class in two ways"),
        ("class\nfox.\nｆｏｘ\n", "", "line 2 and line 3 seem to spell one class in two ways"),
        ("1\n0\n1\n", "", "--no-header"),
    ],
)
def test_an_unclear_file_is_refused_at_no_cost(capsys, text, options, message):
    holdout = Holdout.create("l", [1, 0])
    Path("t.csv").write_text(text)
    for words in "submit l", "create new":
        assert message in holdout_command(capsys, f"{words} t.csv {options}", status=2).err
    assert (holdout.status().submissions, Path("new").exists()) == (0, False)


@pytest.mark.parametrize(
    ("creating", "submitting"), [("--accept-classes", "--accept-classes"), ("--classes a,A,NA", "")]
)
def test_doubtful_classes_can_be_meant(capsys, creating, submitting):
    Path("t.csv").write_text("truth,model\na,a\nA,a\nNA,NA\nA,A\n")
    holdout_command(capsys, f"create l t.csv --column truth {creating}")
    assert "level 75" in holdout_command(capsys, f"submit l t.csv --column model {submitting}").out


def test_classes_on_the_command_line_may_be_quoted_and_repeated():
    Path("t.csv").write_text("y\nb\n1\n")
    classes = ["--classes", 'b, "a, c"', "--classes", "1.0"]
    assert main(["holdout", "create", "l", "t.csv", *classes]) == 0
    assert Holdout("l").status().classes == ("1", "a, c", "b")


@pytest.mark.parametrize("pair", [("1.1", "1.10"), ("01", "1"), ("1e3", "1000"), ("true", "1")])
def test_classes_that_are_equal_as_numbers_are_refused_or_kept_apart(pair):
    labels = list(pair) * 50
    with pytest.raises(ValueError, match=r"labels at positions 1 and 2, .*exact_labels=True"):
        Holdout.create("l", labels)
    with pytest.raises(ValueError, match=r"classes at positions 1 and 2, .*exact_labels=True"):
        Holdout.create("l", [pair[0]] * 100, classes=pair)
    Holdout.create("l", labels, classes=pair, exact_labels=True)
    first, second = (Holdout("l").submit([guess] * 100) for guess in pair)
    assert (first.level, second.repeat, Holdout("l").status().exact_labels) == (50, False, True)


def test_exact_labels_on_the_command_line(capsys):
    Path("t.csv").write_text("truth,model\n" + "1.1,1.10\n1.10,1.10\n" * 50)
    created = holdout_command(capsys, "create l t.csv --column truth --exact-labels")
    assert "as they are written" in created.out
    assert "level 50 " in holdout_command(capsys, "submit l t.csv --column model").out
    assert "level 100 " in holdout_command(capsys, "submit l t.csv --column truth").out
