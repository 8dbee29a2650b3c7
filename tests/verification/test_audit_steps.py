"""Imputation, sparse rows and a tuned penalty, against the same steps in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer as by_column
from sklearn.datasets import load_breast_cancer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from verification import audit
from verification._audit.data import Data
from verification._audit.linear import LinearModel
from verification._audit.losses import BoundedLoss
from verification._audit.models import Sample
from verification._audit.refits import GAP, Refits
from verification._audit.study import own_sample
from verification._tables import ReadOptions, table_of
from verification._tables.encoding import one_hot

FAST = {"trials": 2, "jobs": 1}


def table(rows, categories=3, seed=0):
    rng = np.random.default_rng(seed)
    a, kind = rng.exponential(size=rows), rng.integers(categories, size=rows)
    y = (a + kind % 2 + rng.normal(0, 0.5, rows) > 1.4).astype(int)
    frame = pd.DataFrame({"a": a, "b": rng.normal(size=rows), "kind": [f"k{k}" for k in kind]})
    return frame.mask(rng.random((rows, 3)) < [0.3, 0, 0.1]), y


(X, Y), TEST = table(200), table(50, seed=1)


def encoder(strategy="median", *scaler):
    numbers = make_pipeline(SimpleImputer(strategy=strategy), *scaler)
    labels = OneHotEncoder(handle_unknown="ignore")
    return by_column((numbers, ["a", "b"]), (labels, ["kind"]), sparse_threshold=0)


def bound(name, params, X, y):
    data = Data.split(table_of(X, y, ReadOptions()), 0.2, np.random.default_rng(0))
    return data, LinearModel(name, params, data)


@pytest.mark.parametrize(
    ("impute", "strategy", "categories"),
    [(None, "median", 3), ("mean", "mean", 3), ("zero", "constant", 3), (None, "median", 150)],
)
def test_a_built_in_learner_imputes_from_the_rows_set_aside(impute, strategy, categories):
    (X, y), test = table(500, categories), table(50, categories, seed=1)
    found = audit(X, y, params={"lam": 0.01}, test=test, impute=impute, **FAST)
    aside, every = found.set_aside, pd.concat([X, test[0]])
    numbers = make_pipeline(SimpleImputer(strategy=strategy), StandardScaler())
    numbers = numbers.fit(X[["a", "b"]].iloc[aside]).transform(every[["a", "b"]])
    rows = np.column_stack([numbers, pd.get_dummies(every["kind"], dummy_na=True), np.ones(550)])
    norms = np.linalg.norm(rows, axis=1)
    rows /= np.maximum(norms, norms[aside].max())[:, None]
    fitted = np.setdiff1d(np.arange(500), aside)
    model = LogisticRegression(C=1 / (0.01 * 450), fit_intercept=False, tol=1e-12)
    chances = model.fit(rows[fitted], y[fitted]).predict_proba(rows[500:])
    assert found.held_out.loss == pytest.approx(log_loss(test[1], chances), rel=1e-6)
    _, ours = bound("logistic", {}, X, y)
    assert issparse(ours.columns.prepared(np.arange(20))) == (categories > 100)


def test_gamma_covers_the_imputation():
    """Half of the column is empty and the rest is ±1, so one row could swing a fitted median."""
    a = np.tile([np.nan, -1, np.nan, 1], 25)
    frame, y = pd.DataFrame({"a": a}), (a > 0).astype(int)
    sample = own_sample(*bound("logistic", {}, frame, y), seed=0)
    row, other = np.flatnonzero(sample.counts)[:2]
    frame.loc[other, "rare"] = 3.0  # the rows set aside have no number here
    runs = []
    for cells, label in [(np.nan, 0), (np.nan, 1), (1e300, 0), (1e300, 1), (-1e300, 1)]:
        frame.loc[row], y[row] = cells, label
        _, model = bound("logistic", {"lam": 1}, frame, y)
        loss = BoundedLoss.named("log", None, model.y)
        runs.append(np.delete(loss.of(model.fit(sample, None).outputs(loss.reads), model.y), row))
    gamma = model.derive(60, sample.aside, loss).gamma
    assert 0.2 * gamma < np.ptp(runs, axis=0).max() <= gamma


@pytest.mark.parametrize(
    ("learner", "categories"),
    [(LogisticRegression(tol=1e-10), 3), (LogisticRegression(tol=1e-10), 150), (GaussianNB(), 150)],
)
def test_an_estimator_gets_what_an_imputer_and_an_encoder_would_give_it(learner, categories):
    (X, y), test = table(500, categories), table(50, categories, seed=1)
    found = audit(X, y, learner, test=test, loss="brier", **FAST)
    chances = make_pipeline(encoder(), learner).fit(X, y).predict_proba(test[0])[:, 1]
    assert found.held_out.loss == pytest.approx(np.mean((chances - test[1]) ** 2), rel=1e-5)
    is_sparse = categories > 100 and isinstance(learner, LogisticRegression)
    assert ("sparse matrix" in found.preparation) == is_sparse


@pytest.mark.parametrize("form", [pd.DataFrame.to_numpy, pd.DataFrame.convert_dtypes])
def test_arrays_and_nullable_columns_are_imputed(form):
    numbers, test = X[["a", "b"]], (form(TEST[0][["a", "b"]]), TEST[1])
    found = audit(form(numbers), Y, LogisticRegression(), test=test, **FAST)
    model = make_pipeline(SimpleImputer(strategy="median"), LogisticRegression()).fit(numbers, Y)
    chances = model.predict_proba(TEST[0][["a", "b"]])
    assert found.held_out.loss == pytest.approx(log_loss(TEST[1], chances))


def test_a_pipeline_keeps_its_own_imputer_and_gets_ours_if_it_has_none():
    own = make_pipeline(encoder("mean"), LogisticRegression())
    found = audit(X, Y, own, test=TEST, **FAST)
    assert "as they are" in found.imputation
    assert found.held_out.loss == pytest.approx(
        log_loss(TEST[1], own.fit(X, Y).predict_proba(TEST[0]))
    )
    steps = by_column(("passthrough", ["a", "b"]), (OneHotEncoder(), ["kind"]))
    without = audit(
        X, Y, make_pipeline(steps, LogisticRegression()), test=TEST, impute="mean", **FAST
    )
    assert without.held_out.loss == pytest.approx(found.held_out.loss, rel=1e-6)


def test_an_estimator_that_takes_nan_gets_it():
    y = X["a"].isna().to_numpy()
    found = audit(X[["a", "b"]], y, DecisionTreeClassifier(max_depth=1), **FAST)
    assert found.held_out.loss == 0


def test_an_empty_cell_in_the_test_table_alone_is_imputed():
    training = pd.DataFrame({"b": X["b"], "yes": Y == 1})
    test = pd.DataFrame({"b": [np.nan, 0.5, 0.1], "yes": [True, False, None]})
    found = audit(training, Y, LogisticRegression(), test=(test, [1, 0, 0]), **FAST)
    assert "median" in found.imputation
    assert found.training_loss < 0.1


def test_every_fit_of_an_estimator_imputes_from_its_own_sample():
    fills = []

    class Notes(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            a, was_empty = X["a"].to_numpy(), X["empty"].to_numpy()
            if np.isnan(a).any():
                raise ValueError("NaN")
            assert a[was_empty] == pytest.approx(np.median(a[~was_empty]))
            fills.append(a[was_empty][0])
            return self

        def predict(self, X):
            return np.zeros(len(X), int)

    audit(X[["a"]].assign(empty=X["a"].isna()), Y, Notes(), **FAST)
    assert len(set(fills)) > 3


def test_a_fitted_imputation_voids_an_estimators_gamma():
    given = X[["a", "b"]], Y, LogisticRegression(C=1e-3, fit_intercept=False, tol=1e-10)
    assert "median, a fitted step" in audit(*given, n=100, **FAST).inapplicable[0]
    found = audit(*given, n=100, impute="zero", **FAST)
    assert found.measured_stability <= found.gamma


def test_a_population_is_not_imputed_unasked():
    with pytest.raises(ValueError, match="'a' has an empty cell"):
        one_hot(table_of(X, Y).features, np.arange(200))


@pytest.mark.parametrize("place", ["training", "test"])
def test_a_rare_category_does_not_stop_a_plain_encoder(place):
    frames = {"training": X[["kind"]].fillna("k0"), "test": TEST[0][["kind"]].fillna("k0")}
    frames[place].loc[0, "kind"] = "rare"
    learner = make_pipeline(OneHotEncoder(drop="first"), LogisticRegression())
    test = frames["test"], TEST[1]
    found = audit(frames["training"], Y, learner, test=test, trials=6, jobs=1)
    assert "In the refits, OneHotEncoder has handle_unknown='ignore'" in found.preparation
    assert any("fails on the held-out rows" in text for text in found.cautions) == (place == "test")
    assert found.model[0].handle_unknown == {"training": "error", "test": "ignore"}[place]


def test_an_encoder_that_cannot_ignore_a_category_gets_the_remedy():
    test = pd.DataFrame({"kind": ["rare"]}), [1]
    learner = make_pipeline(OrdinalEncoder(), LogisticRegression())
    with pytest.raises(ValueError, match=r"rare.*give the encoder a handle_unknown"):
        audit(X[["kind"]].fillna("k0"), Y, learner, test=test, **FAST)


def test_a_costly_default_penalty_is_named_and_a_tuned_one_gets_no_guarantee():
    X, y = load_breast_cancer(return_X_y=True)
    default, tuned = audit(X, y, **FAST), audit(X, y, params={"lam": "cv"}, **FAST)
    assert "--param lam=cv" in default.cautions[0]
    assert tuned.held_out.loss < default.held_out.loss / 2
    assert tuned.tuned_lam < 1 / (10 * tuned.n)
    assert (tuned.gamma, tuned.guarantees) == (None, [])
    assert "cross-validation" in tuned.inapplicable[0]
    chosen = audit(X, y, params={"lam": tuned.tuned_lam}, **FAST)
    assert chosen.held_out.loss == pytest.approx(tuned.held_out.loss)
    assert not any("penalty" in text for text in chosen.cautions)


def test_the_penalty_is_tuned_on_each_samples_own_rows():
    """The first half of the rows is separable, and the second is noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 10))
    y = np.append(X[:200, 0] > 0, rng.random(200) < 0.5)
    _, model = bound("logistic", {"lam": "cv"}, X, y)
    halves = np.arange(400) < 200, np.arange(400) >= 200
    clean, noisy = (model.fit(Sample(1.0 * half, np.arange(20)), rng).tuned_lam for half in halves)
    assert clean < 1 / 200 < noisy


@pytest.mark.parametrize(
    ("name", "regression"), [("logistic", False), ("svm", False), ("ridge", False), ("ridge", True)]
)
def test_the_linear_envelope_has_the_audited_losss_constants(name, regression):
    data, model = bound(name, {"lam": 0.5}, X, 7 * X["b"].to_numpy() if regression else Y)
    sample = own_sample(data, model, 0)
    loss = BoundedLoss.named(model.own_loss, None, model.y[sample.aside])
    refits = Refits(model, loss, data.draws, sample.aside, 1000)
    linear = refits.columns(model.derive(1000, sample.aside, loss))[GAP].linear
    scores = np.linspace(-linear.radius, linear.radius, 2001)
    losses = [model._losses(loss.name, sample.aside, np.full(200, score)) for score in scores]
    slope = np.abs(np.diff(losses, axis=0)).max() / (scores[1] - scores[0])
    assert 0.99 * linear.lipschitz < slope <= linear.lipschitz * (1 + 1e-9)
    assert np.ptp(losses) <= linear.loss_range * (1 + 1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"impute": "medain"}, "nearest is median"),
        ({"params": {"lam": "auto"}}, "or cv to choose it"),
        ({"group": Y}, "name of a column"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        audit(X, Y, **options, **FAST)


def test_an_audit_of_a_few_trials_draws_just_those_and_they_begin_a_longer_one(monkeypatch):
    drawn, trial = [], Refits.trial

    def noted(self, wanted, rng):
        drawn.append(trial(self, wanted, rng))
        return drawn[-1]

    monkeypatch.setattr(Refits, "trial", noted)
    for trials in 2, 20:
        audit(X, Y, params={"lam": 1}, trials=trials, jobs=1)
    assert len(drawn) == 22
    assert drawn[:2] == drawn[2:4]
