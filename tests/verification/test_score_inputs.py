"""Predictions as people save them give the clean result or a message, never a wrong accuracy."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from verification import score

TRUTH = np.arange(40) % 2
GUESS = np.where(np.arange(40) < 30, TRUTH, 1 - TRUTH)  # right on 30 rows
WORDS = np.array(["cat", "dog"])
SAVED_AS = {
    "floats": lambda x: x.astype(np.float32),
    "text": lambda x: [f" {v} " for v in x],
    "savetxt": lambda x: [f"{v:.18e}" for v in x],
    "booleans": lambda x: x.astype(bool),
    "Excel": lambda x: np.array(["FALSE", "TRUE"])[x],
    "bytes": lambda x: x.astype("S"),
    "nullable": lambda x: pd.array(x, dtype="Int64"),
    "categorical": lambda x: pd.Categorical(x, categories=[7, 1, 0]),
    "column vector": lambda x: x[:, None],
    "mixed": lambda x: [(int, float, str, bool)[i % 4](v) for i, v in enumerate(x.tolist())],
}


@pytest.mark.parametrize("saved", SAVED_AS.values(), ids=SAVED_AS)
def test_a_label_is_the_same_however_it_was_saved(saved):
    assert score(saved(GUESS), TRUTH).accuracy == score(GUESS, saved(TRUTH)).accuracy == 0.75
    assert score(saved(1 * (GUESS == TRUTH))).accuracy == 0.75


def test_case_and_width_do_not_matter_but_are_pointed_out():
    found = score(np.array(["CAT ", "ｄｏｇ"])[GUESS], WORDS[TRUTH])
    assert found.accuracy == 0.75
    assert "writes 'CAT', which counts as 'cat'" in found.cautions[0]


def test_classes_that_differ_in_spelling_alone():
    letters = np.array(["a", "A"])
    with pytest.raises(ValueError, match=r"holds both 'a' and 'A'.*exact_labels=True"):
        score(letters[GUESS], letters[TRUTH])
    codes = np.array(["1.1", "1.10"])
    assert "'1.1' and '1.10' count as one" in score(codes[GUESS], codes[TRUTH]).cautions[0]
    for labels in letters, codes, np.array(["EU", "NA"]):
        assert score(labels[GUESS], labels[TRUTH], exact_labels=True).accuracy == 0.75


@pytest.mark.parametrize("empty", [None, np.nan, pd.NA, "", "NA"])
def test_empty_cells(empty):
    def blanked(labels):
        return [empty, empty, *labels[2:]]

    found = score({"m": blanked(GUESS)}, TRUTH)
    assert (found.accuracy, found.cautions) == (0.7, ["'m' is empty in 2 rows, counted as wrong."])
    with pytest.raises(
        ValueError, match=r"truth is missing in 2 rows, first in row 0 .*drop_empty"
    ):
        score(blanked(GUESS), blanked(TRUTH))
    with pytest.raises(ValueError, match="group is missing in 2 rows"):
        score(GUESS, TRUTH, groups=blanked(TRUTH))
    found = score([0.5, empty, *GUESS[2:]], blanked(TRUTH), drop_empty=True)
    assert (found.accuracy, found.dropped_rows, found.cautions) == (28 / 38, 2, [])
    assert "after leaving out 2" in found.sentence


def test_groups_that_are_equal_as_numbers_are_pointed_out():
    groups = ["1.1", "1.10", "2", "3"] * 10
    found = score(GUESS, TRUTH, groups=groups)
    assert (found.groups, len(found.cautions)) == (3, 1)
    assert "groups '1.1' and '1.10' count as one" in found.cautions[0]
    assert "The lowest recall (mean per group) of" in str(found)
    found = score(GUESS, TRUTH, groups=groups, exact_labels=True)
    assert (found.groups, found.cautions) == (4, [])


def test_a_score_without_a_truth_says_how_it_read_the_cells():
    found = score({"sick": TRUTH, "m": GUESS})
    assert "read as right (1) or wrong (0)" in found.sentence
    assert "read as right (1) or wrong (0)" in found.cautions[0]
    assert found.to_dict()["read_as"] == "right or wrong"
    assert "read as" not in score(GUESS, TRUTH).sentence + score(correct=1, of=2).sentence


@pytest.mark.parametrize(
    "name",
    ["true_y", "y_val", "Y_test", "ytrue", "valLabels", "y.true", "GT", "correct_answer", "y_pred"],
)
def test_a_name_of_labels_needs_a_truth(name):
    with pytest.raises(ValueError, match=r"may hold .* labels.*truth="):
        score({name: TRUTH, "m": GUESS})
    assert score({name: TRUTH, "m": GUESS}, keep=[name]).models == 2


def test_names_of_models_and_of_marks_need_no_truth():
    names = ["correct", "answer_correct", "label_smoothing", "yolo", "valid", "classifier"]
    assert score(dict.fromkeys(names, GUESS)).models == len(names)


def test_exact_labels_keep_the_integers_of_a_one_column_frame_with_an_empty_cell():
    truth = pd.DataFrame({"label": pd.array([None, *TRUTH[1:]], dtype="Int64")})
    assert score(GUESS, truth, drop_empty=True, exact_labels=True).accuracy == 29 / 39


def test_a_masked_prediction_is_empty():
    assert score(np.ma.array(GUESS, mask=np.arange(40) < 2), TRUTH).accuracy == 0.7


@pytest.mark.parametrize("ids", [np.arange(40), [f"Review {i}" for i in range(40)]])
@pytest.mark.parametrize("truth", [TRUTH, None])
def test_an_identifier_is_left_out_and_named(ids, truth):
    found = score({"first": ids, "m": GUESS}, truth)
    assert found.models == 1
    assert "'first' is left out" in found.cautions[0]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.linspace(0, 1, 40), "looks like a probability"),
        ([*GUESS[:-1], 0.5], r"'0\.5' in row 39 .* looks like a probability"),
        (WORDS[GUESS], "shares no label with the truth: it has 'cat'"),
        (2 * GUESS - 1, "code the classes in another way: it has '-1'.* never '0'"),
        (GUESS + 1, "code the classes in another way"),
        (np.arange(40) // 2, "no label of the truth in most rows"),
        ([None] * 40, "is empty"),
    ],
)
def test_a_column_that_is_no_model_is_refused_until_it_is_named(column, message):
    predictions = {"m": GUESS, "odd": column}
    with pytest.raises(ValueError, match=rf"'odd' .*{message}.*ignore=\['odd'\].*keep=\['odd'\]"):
        score(predictions, TRUTH)
    assert score(predictions, TRUTH, ignore="odd").models == 1
    kept = score(predictions, TRUTH, keep=["odd"]).to_pandas().correct["odd"]
    assert kept == sum(x == y for x, y in zip(column, TRUTH.tolist(), strict=True))


def test_all_faulty_columns_are_named_at_once():
    with pytest.raises(ValueError, match=r"(?s)'0' shares.*'4' shares.*and 2 more columns"):
        score(dict.fromkeys(range(7), WORDS[GUESS]), TRUTH)


def test_open_answers_may_be_wrong_in_new_ways():
    truth = 7 * np.arange(40)
    found = score({"id": np.arange(40), "m": truth + (np.arange(40) >= 10) / 2}, truth)
    assert (found.accuracy, found.models, len(found.cautions)) == (0.25, 1, 1)


@pytest.mark.parametrize(
    ("guess", "truth", "caution"),
    [
        ([2, *GUESS[1:]], TRUTH, "a label that the truth never has in 1 row"),
        (WORDS[GUESS], ["cta", *WORDS[TRUTH][1:]], "no model ever predicts: for example 'cta'"),
        (["-", *WORDS[GUESS]], ["-", *WORDS[TRUTH]], "Check that '-' in row 0"),
        (TRUTH, TRUTH, "not a copy of the truth"),
        (1 - GUESS, TRUTH, "no model does better than always answering '0'"),
    ],
)
def test_cautions(guess, truth, caution):
    (given,) = score(guess, truth).cautions
    assert caution in given


def test_every_way_to_give_a_table(tmp_path):
    frame = pd.DataFrame({"label": TRUTH, "m": GUESS}, index=np.arange(40)[::-1])
    frame.to_csv(tmp_path / "p.csv")
    frame.to_parquet(tmp_path / "p.parquet")
    for predictions, truth in [
        (frame, "Label"),
        (frame, frame["label"]),
        (frame["m"], TRUTH),
        (frame[["m"]], frame[["label"]]),
        (pa.table({"label": TRUTH, "m": GUESS}), "label"),
        (tmp_path / "p.csv", "label"),
        (str(tmp_path / "p.parquet"), "label"),
    ]:
        found = score(predictions, truth)
        assert (found.best, found.accuracy, found.models) == ("m", 0.75, 1)


def test_names_stay_the_columns_own():
    found = score({("net", 1): 1 - GUESS, ("net", 2): GUESS}, TRUTH)
    assert found.best == ("net", 2)
    assert found.to_pandas().beaten_by.tolist() == [None, ("net", 2)]
    assert found.to_dict()["best"] == "('net', 2)"


SHUFFLED = pd.Series(TRUTH).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"predictions": pd.DataFrame({"m": GUESS}), "truth": SHUFFLED}, "different indexes"),
        ({"predictions": {"a": pd.Series(GUESS), "b": SHUFFLED}}, "different indexes"),
        ({"predictions": pd.Series(GUESS), "groups": SHUFFLED}, "different indexes"),
        ({"predictions": GUESS[1:], "truth": TRUTH}, "has 39 rows, but the truth has 40"),
        ({"predictions": np.eye(2)[GUESS], "truth": TRUTH}, r"not the shape \(40, 2\); turn"),
        ({"predictions": [[0.1, 0.9]] * 40, "truth": TRUTH}, "not a list or an array"),
        ({"predictions": {"a": 0.9}}, "must be a list, an array or a Series"),
        ({"predictions": {"label": TRUTH, "m": GUESS}}, "'label' may hold the true labels"),
        ({"predictions": WORDS[GUESS]}, r"neither right \(1\) nor wrong \(0\)"),
        ({"predictions": {"a": WORDS[GUESS]}, "keep": ["a"]}, "neither right"),
        ({"predictions": GUESS, "truth": np.linspace(0, 9, 40)}, "accuracy needs classes"),
        ({"predictions": GUESS, "truth": ["#DIV/0!", *TRUTH[1:]]}, "numbers, except for '#DIV/0!'"),
        ({"predictions": {"label": TRUTH}, "truth": "lable"}, "the nearest is 'label'"),
        ({"predictions": {"label": TRUTH}, "truth": "label"}, "no column is left"),
        ({"predictions": {"id": np.arange(40)}}, "no column is left"),
        ({"predictions": {"y": TRUTH, "m": GUESS}, "truth": "y", "groups": "y"}, "two different"),
        ({"predictions": pd.DataFrame([[1, 0]], columns=["m", "m"])}, "several columns are named"),
        ({"predictions": []}, "no rows"),
        ({"predictions": [1], "truth": [None], "drop_empty": True}, "no row is left"),
        ({"predictions": {"a": GUESS, "b": GUESS}, "models": 1}, "models must be .* from 2"),
        ({"predictions": GUESS, "delta": 95}, "delta must be"),
        ({"predictions": GUESS, "correct": 3, "of": 4}, "not both"),
        ({"correct": 5, "of": 4}, "correct must be a whole number from 0 to 4"),
        ({"correct": 0.9, "of": 4}, "correct must be a whole number"),
        ({"correct": 3}, "the two counts"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(ValueError, match=message):
        score(**arguments)


def test_recall_needs_labels_and_a_known_model():
    with pytest.raises(ValueError, match="recall needs the true labels"):
        score(GUESS).recall()
    with pytest.raises(ValueError, match="no model is named 'nett'; the nearest is net"):
        score({"net": GUESS}, TRUTH).recall("nett")
