"""A user's estimator sees in an audit what scikit-learn would give it."""

import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_selector
from sklearn.compose import make_column_transformer as by_column
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    StackingClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, SGDClassifier
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    OneHotEncoder,
    OrdinalEncoder,
    StandardScaler,
    TargetEncoder,
)
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from verification import RunError, audit

FAST = {"trials": 2, "jobs": 1}


def people(rows=200):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "job": pd.Series(rng.choice(["cook", "nurse", "pilot"], rows), dtype=object),
            "age": rng.integers(18, 80, rows),
            "pay": rng.normal(3000, 1000, rows).astype(np.float32),
            "zip": pd.Categorical(rng.choice([1234, 77, 905], rows), categories=[905, 77, 1234]),
            "owner": rng.random(rows) < 0.5,
        }
    ).set_axis(1000 + rng.permutation(rows))
    signal = (frame["job"] == "cook") + (frame["zip"] == 905) * 1.0 - frame["age"] / 60
    signal += frame["pay"] / 2000 + rng.normal(0, 0.3, rows)
    return frame, signal.rename("y")


PEOPLE, SIGNAL = people()
LABELS = pd.Series(np.where(SIGNAL.median() < SIGNAL, "yes", "no"), SIGNAL.index, name="y")
NUMBERS = PEOPLE[["age", "pay", "owner"]]
ARRAY = NUMBERS.to_numpy(float)
HELD_OUT = np.sort(np.random.default_rng([0, 0]).permutation(200)[:40])
SPLIT = [(np.setdiff1d(np.arange(200), HELD_OUT), HELD_OUT)]


def in_thousands(X):
    X["pay"] /= 1000
    return X


def halved(X):
    X[:, 1] /= 2000
    return X


def of_dtype(dtype, step):
    return step, make_column_selector(dtype_include=dtype)


def then_logistic(*steps):
    return make_pipeline(*steps, LogisticRegression(max_iter=1000))


TREE = DecisionTreeClassifier(max_depth=3, random_state=0)
CLASSIFIERS = {
    "by dtype": (PEOPLE, then_logistic(by_column(of_dtype(object, OneHotEncoder())))),
    "integers": (PEOPLE, then_logistic(by_column(of_dtype("int64", StandardScaler())))),
    "categories": (PEOPLE, then_logistic(by_column(of_dtype("category", OneHotEncoder())))),
    "by position": (PEOPLE, make_pipeline(by_column((OrdinalEncoder(), [0, 3])), TREE)),
    "named categories": (
        PEOPLE,
        then_logistic(by_column((OneHotEncoder(categories=[[77, 905, 1234]]), ["zip"]))),
    ),
    "target encoder": (PEOPLE, then_logistic(by_column((TargetEncoder(cv=3), ["job"])))),
    "boosting": (
        PEOPLE,
        HistGradientBoostingClassifier(
            max_iter=5, categorical_features=["job", "zip"], monotonic_cst={"age": -1}
        ),
    ),
    "own dummies": (PEOPLE, make_pipeline(FunctionTransformer(pd.get_dummies), TREE)),
    "frame in place": (NUMBERS, then_logistic(FunctionTransformer(in_thousands))),
    "array in place": (ARRAY, then_logistic(FunctionTransformer(halved))),
    "no copy": (ARRAY, make_pipeline(StandardScaler(copy=False), KNeighborsClassifier())),
    "batch statistics": (ARRAY, then_logistic(FunctionTransformer(lambda X: X / X.max(axis=0)))),
    "numbered columns": (
        pd.DataFrame(ARRAY, LABELS.index),
        make_pipeline(FunctionTransformer(lambda X: X[[1]]), TREE),
    ),
    "selection": (NUMBERS, then_logistic(StandardScaler(), PCA(2), SelectKBest(k=1))),
    "in order": (ARRAY, make_pipeline(StandardScaler(), SGDClassifier(shuffle=False))),
    "forest": (NUMBERS, RandomForestClassifier(5, random_state=1)),
    "search": (NUMBERS, GridSearchCV(TREE, {"max_depth": [1, 4]}, cv=2)),
    "calibrated": (NUMBERS, CalibratedClassifierCV(TREE, cv=2)),
    "stack": (NUMBERS, StackingClassifier([("tree", TREE)], cv=2)),
}
REGRESSORS = {
    "log target": (NUMBERS, TransformedTargetRegressor(Ridge(), transformer=StandardScaler())),
    "boosting": (
        PEOPLE.drop(columns="job"),
        HistGradientBoostingRegressor(max_iter=5, categorical_features="from_dtype"),
    ),
}


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_classifiers_error_rate_is_cross_val_scores(name):
    X, learner = CLASSIFIERS[name]
    before = X.copy()
    found = audit(X, LABELS, learner, loss="zero_one", **FAST)
    assert np.array_equal(X, before)
    (accuracy,) = cross_val_score(learner, X, LABELS, cv=SPLIT, error_score="raise")
    assert found.held_out.loss == pytest.approx(1 - accuracy, abs=1e-12)
    assert "Nothing is encoded" in found.preparation


@pytest.mark.parametrize(("trials", "is_few"), [(3, True), (40, False)])
def test_the_report_says_what_the_gaps_error_and_range_cover(tmp_path, trials, is_few):
    X = np.random.default_rng(0).normal(size=(len(LABELS), 3))
    audit(X, LABELS, "logistic", trials=trials, jobs=1, out=tmp_path)
    report = (tmp_path / "report.md").read_text("utf-8")
    assert "for this table; another table" in report
    assert ("how far the trials ranged" in report) == is_few


def test_a_learners_warning_is_a_caution():
    X = np.random.default_rng(0).normal(size=(len(LABELS), 3))
    found = audit(X, LABELS, LogisticRegression(max_iter=1), **FAST)
    assert any("warned: lbfgs failed to converge" in caution for caution in found.cautions)


@pytest.mark.parametrize("name", REGRESSORS)
def test_a_regressors_squared_error_is_cross_val_scores(name):
    X, learner = REGRESSORS[name]
    (score,) = cross_val_score(learner, X, SIGNAL, cv=SPLIT, scoring="neg_mean_squared_error")
    assert audit(X, SIGNAL, learner, **FAST).held_out.loss == pytest.approx(-score, rel=1e-6)


def test_a_test_table_keeps_the_training_tables_dtypes():
    training, test = PEOPLE[:150], PEOPLE[150:].astype({"zip": int}).replace({77: 5})
    learner = then_logistic(by_column(of_dtype("category", OneHotEncoder(handle_unknown="ignore"))))
    found = audit(
        training, LABELS[:150], learner, test=(test[test.columns[::-1]], LABELS[150:]), **FAST
    )
    accuracy = learner.fit(training, LABELS[:150]).score(test, LABELS[150:])
    assert found.error_rate.loss == pytest.approx(1 - accuracy)


def test_an_arrays_columns_can_be_selected_by_their_names_in_the_report():
    found = audit(ARRAY, LABELS, then_logistic(by_column((StandardScaler(), ["x1"]))), **FAST)
    assert found.error_rate.loss < 0.45


def test_codes_are_not_taken_for_quantities():
    """Only the middle code has the label 1, which no linear function of the code can tell."""
    codes = np.tile([10, 20, 30], 40)
    for frame, options in [
        (pd.DataFrame({"code": pd.Categorical(codes)}), {}),
        (pd.DataFrame({"code": codes}), {"categorical": "code"}),
    ]:
        found = audit(frame, codes == 20, LogisticRegression(), **options, **FAST)
        assert found.error_rate.loss == 0
        assert "for quantities" in found.cautions[0]


def test_every_trial_lists_the_categories_of_its_own_sample():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame({"c": rng.integers(1000, size=200)}), rng.integers(2, size=200)
    learner = LogisticRegression(C=10)
    found = audit(X, y, learner, categorical="c", holdout=0.5, trials=30, jobs=1)
    whole = make_pipeline(OneHotEncoder(handle_unknown="ignore"), learner)
    gaps = []
    for _ in range(30):
        train, test = np.split(rng.permutation(200), 2)
        chances = whole.fit(X.iloc[train], y[train]).predict_proba(X)[np.arange(200), y]
        gaps.append(np.log(chances[train]).mean() - np.log(chances[test]).mean())
    assert found.unseen.mean == pytest.approx(np.mean(gaps), abs=0.03)
    assert found.unseen.mean > 0.5


@pytest.mark.parametrize("labels", [(2.5, 10.5), (10, 9), ("10", "9"), (True, False), ("b", "a")])
def test_a_loss_does_not_depend_on_what_the_labels_are_called(labels):
    X, chosen = StandardScaler().fit_transform(ARRAY), (LABELS == "yes").to_numpy(int)
    usual = audit(X, chosen, LinearSVC(tol=1e-9), **FAST).held_out.loss
    y = pd.Categorical(np.array(labels)[chosen])
    assert audit(X, y, LinearSVC(tol=1e-9), **FAST).held_out.loss == pytest.approx(usual, rel=1e-5)
    y = np.array(labels)[chosen]
    assert audit(X, y, LinearSVC(tol=1e-9), **FAST).held_out.loss == pytest.approx(usual, rel=1e-5)


class Says(ClassifierMixin, BaseEstimator):
    """Gives, for any rows, what `answer` makes of their number."""

    def __init__(self, answer):
        self.answer = answer

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.answer(len(X))

    predict_proba = decision_function = predict


class Guesses(RegressorMixin, BaseEstimator):
    __init__, fit, predict = Says.__init__, Says.fit, Says.predict


@pytest.mark.parametrize(
    ("answer", "loss", "message"),
    [
        (lambda rows: np.ones(rows, int), "zero_one", "predict gave 1, .* labels are 'no', 'yes'"),
        (lambda rows: np.full(rows, np.nan), "zero_one", "predict gave nan"),
        (lambda rows: [None] * rows, "zero_one", "predict gave None"),
        (lambda rows: None, "zero_one", "predict gave None for 160 rows"),
        (lambda rows: "yes", "zero_one", "predict gave 'yes' for 160 rows"),
        (lambda rows: ["yes"], "zero_one", r"shape \(1,\) for 160 rows"),
        (lambda rows: np.full((rows, 2), 5.0), "log", "predict_proba gave 5"),
        (lambda rows: np.full((rows, 2), 0.9), "log", "sum to 1.8"),
        (lambda rows: np.full((1, 2), 0.5), "log", r"must have shape \(160, 2\)"),
        (lambda rows: np.full(rows, np.inf), "hinge", "decision_function gave inf"),
        (lambda rows: ["1"] * rows, "hinge", "gave '1', which is not a number"),
    ],
)
def test_a_prediction_that_cannot_be_scored_is_named(answer, loss, message):
    with pytest.raises(ValueError, match=message):
        audit(ARRAY, LABELS, Says(answer), loss=loss, **FAST)


def test_a_regressors_prediction_is_checked_too():
    with pytest.raises(ValueError, match="predict gave None, which is not a number"):
        audit(ARRAY, SIGNAL, Guesses(lambda rows: [None] * rows), **FAST)


def test_a_learners_own_order_of_classes_is_followed():
    class Reversed(LogisticRegression):
        def fit(self, X, y):
            super().fit(X, y == "no")
            self.classes_ = np.array(["yes", "no"])
            return self

    X = StandardScaler().fit_transform(ARRAY)
    for loss in "log", "hinge":
        usual, other = (
            audit(X, LABELS, kind(), loss=loss, **FAST) for kind in (LogisticRegression, Reversed)
        )
        assert other.held_out.loss == pytest.approx(usual.held_out.loss)


def test_one_seed_gives_one_result_and_leaves_the_global_generator_alone():
    learner = GridSearchCV(TREE, {"max_depth": [1, 2, 3, 4, 5]}, cv=KFold(2, shuffle=True))
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    first = audit(ARRAY, LABELS, learner, trials=4, jobs=1)
    assert np.array_equal(np.random.get_state()[1], state)  # noqa: NPY002
    np.random.random()  # noqa: NPY002
    assert audit(ARRAY, LABELS, learner, trials=4, jobs=1).results.audit == first.results.audit


def test_scikit_learns_settings_reach_the_workers():
    learner = then_logistic(StandardScaler(), by_column(("passthrough", ["pay"])))
    with sklearn.config_context(transform_output="pandas"):
        here, there = (audit(NUMBERS, LABELS, learner, trials=45, jobs=jobs) for jobs in (1, 2))
    assert there.results.timing["jobs"] == 2
    assert there.results.audit == here.results.audit


@pytest.mark.parametrize(
    ("step", "cause"),
    [(lambda X: X["height"], r"KeyError\('height'\)"), (lambda X: sys.exit(), "SystemExit")],
)
def test_a_failure_in_the_first_fit_is_placed(step, cause):
    with pytest.raises(RunError, match=f"cannot be fitted: {cause}.* at test_audit_est.*, line"):
        audit(NUMBERS, LABELS, then_logistic(FunctionTransformer(step)), **FAST)


def test_a_pipeline_that_maps_its_own_text_keeps_its_mapping():
    """The mapping is not monotone in the label, so 0/1 columns would do better than it does."""
    X = pd.DataFrame({"level": np.tile(["low", "mid", "high", "high"], 50)}, dtype=object)
    y = (X["level"] == "mid").to_numpy()
    codes = {"low": 0, "mid": 1, "high": 2}
    step = FunctionTransformer(lambda X: X.map(lambda cell: codes.get(cell, cell)))
    (accuracy,) = cross_val_score(then_logistic(step), X, y, cv=SPLIT)
    assert audit(X, y, then_logistic(step), **FAST).error_rate.loss == pytest.approx(1 - accuracy)
    assert accuracy < 0.9


def test_a_pipeline_that_gets_other_columns_than_it_was_given_is_told_so():
    found = audit(PEOPLE, LABELS, then_logistic(StandardScaler()), **FAST)
    assert "a column of 0s and 1s" in found.cautions[0]


@pytest.mark.parametrize("shift", [0.0, 0.5])
def test_a_test_table_of_floats_leaves_the_training_integers_alone(shift):
    training, test = PEOPLE[:150], PEOPLE[150:].assign(age=PEOPLE["age"][150:] + shift)
    steps = by_column(of_dtype("int64", StandardScaler()), of_dtype(object, OneHotEncoder()))
    learner = then_logistic(steps)
    found = audit(training, LABELS[:150], learner, test=(test, LABELS[150:]), **FAST)
    assert found.model[-1].coef_ == pytest.approx(learner.fit(training, LABELS[:150])[-1].coef_)
    assert any("wider dtype" in caution for caution in found.cautions) == bool(shift)


def test_text_that_spells_numbers_is_read_for_a_pipeline_that_needs_it():
    learner = then_logistic(by_column((StandardScaler(), ["age"])))
    spelt = NUMBERS.assign(age=[f"{age},0" for age in NUMBERS["age"]])
    found = audit(spelt, LABELS, learner, decimal=",", **FAST)
    assert found.held_out == audit(NUMBERS, LABELS, learner, **FAST).held_out
