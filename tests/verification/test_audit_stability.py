"""An audit's γ, held against its whole procedure run twice on tables that differ in one row."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from estimators import GradientDescent, easy_population
from verification import Results, audit, guarantee
from verification._audit.data import Data
from verification._audit.linear import LinearModel
from verification._audit.losses import BoundedLoss
from verification._audit.study import own_sample
from verification._report.audit import guarantee as guarantee_in_words
from verification._tables import ReadOptions, table_of

LOANS = Path(__file__).parents[2] / "examples" / "loans.csv"
FAST = {"trials": 2, "jobs": 1}
ROWS = 60


def table(rng, rows, regression):
    frame = pd.DataFrame(
        {
            "a": rng.normal(5, 2, rows),
            "b": 1e4 * rng.standard_cauchy(rows),
            "rare": 1.0 * (rng.random(rows) < 0.03),
            "kind": rng.choice(list("uvw"), rows),
        }
    )
    signal = frame["a"] - 5 + rng.normal(size=rows)
    return frame.assign(y=100 + signal if regression else np.where(signal > 0, "yes", "no"))


def hostile_rows(frame, regression):
    """Return rows that are far out, have a new category, and take each kind of target."""
    spread = np.ptp(frame["y"]) if regression else None
    targets = [*(100 + spread * np.linspace(-1, 1, 9)), -1e9, 1e9] if regression else ["no", "yes"]
    places = [(1e12, 0, 0, "u"), (-1e300, 1e300, 0, "u"), (5, 0, 1e9, "new"), (9, 0, 0, "v")]
    return pd.DataFrame([(*place, y) for place in places for y in targets], columns=frame.columns)


def procedure(name, params, training, test):
    """Run every fitted step, and return the test rows' losses, γ, and the rows set aside."""
    options = ReadOptions(categorical=("kind",))
    known = table_of(training, "y", options)
    data = Data.joined(known, table_of(test, "y", options, known))
    model = LinearModel(name, params, data)
    sample = own_sample(data, model, seed=0)
    loss = BoundedLoss.named(model.own_loss, None, model.y[sample.fixes_cap])
    losses = loss.of(model.fit(sample, None).outputs(loss.reads), model.y)
    gamma = model.derive(int(sample.counts.sum()), sample.aside, loss).gamma
    return losses[data.held_out], gamma, sample.aside


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(
    ("name", "params", "regression"),
    [
        ("logistic", {"lam": 10}, False),
        ("logistic", {"lam": 0.5, "radius": 0.3}, False),
        ("svm", {"lam": 2}, False),
        ("ridge", {"lam": 50}, False),
        ("ridge", {"lam": 50}, True),
        ("gd", {"step": 0.05, "steps": 3}, False),
        ("gd", {"step": 0.01, "steps": 3}, True),
    ],
)
def test_no_replaced_row_moves_a_loss_by_more_than_gamma(name, params, regression, seed):
    rng = np.random.default_rng(seed)
    training = table(rng, ROWS, regression)
    hostile = hostile_rows(training, regression)
    test = pd.concat([hostile, table(rng, 10, regression)], ignore_index=True)
    _, gamma, aside = procedure(name, params, training, test)

    place = rng.choice(np.setdiff1d(np.arange(ROWS), aside))
    extremes = hostile[hostile["y"].abs() == 1e9] if regression else hostile
    runs = []
    for _, row in extremes.iterrows():
        training.iloc[place] = row
        losses, again, _ = procedure(name, params, training, test)
        assert again == gamma
        runs.append(losses)
    # The lower limit shows that these rows press hard enough to expose a γ that is too small.
    assert 0.5 * gamma < np.ptp(runs, axis=0).max() <= gamma


def change_and_gamma(first, second, test, target, learner, params):
    runs = [audit(x, target, learner, params=params, test=test, **FAST) for x in (first, second)]
    assert runs[0].gamma == runs[1].gamma
    return abs(runs[0].held_out.loss - runs[1].held_out.loss), runs[0].gamma


def test_centring_is_no_unpenalised_intercept():
    rng = np.random.default_rng(0)
    first = pd.DataFrame({"x": rng.normal(size=400), "y": rng.uniform(-1, 1, 400)})
    aside = audit(
        first, "y", "ridge", test=pd.DataFrame({"x": [0.0], "y": [-1.0]}), **FAST
    ).set_aside
    row = np.setdiff1d(np.arange(400), aside)[0]
    first.loc[row, "y"] = -1
    second = first.copy()
    second.loc[row, "y"] = 1
    test = pd.DataFrame({"x": [0.0], "y": [-1.0]})
    change, gamma = change_and_gamma(first, second, test, "y", "ridge", {"lam": 100})
    assert 0 < change <= gamma < 1e-3


def test_the_longest_row_does_not_set_the_scale():
    loans = pd.read_csv(LOANS)
    first, test = loans[:400], loans[404:405]
    aside = audit(first, "repaid", "svm", test=test, **FAST).set_aside
    numbers = first.select_dtypes("number").drop(index=aside)
    row = (((numbers - numbers.mean()) / numbers.std()) ** 2).sum(axis=1).idxmax()
    second = first.copy()
    for other in 400, 401, 402:
        second.loc[row] = loans.loc[other]
        change, gamma = change_and_gamma(first, second, test, "repaid", "svm", {"lam": 0.1})
        assert change <= gamma == pytest.approx(2 / (0.1 * 360), rel=1e-4)


def test_the_rows_set_aside_are_training_rows_and_the_rest_are_the_sample():
    found = audit(LOANS, "repaid", **FAST)
    held_out = np.random.default_rng([0, 0]).permutation(500)[:100]
    assert (found.training_rows, len(found.set_aside), found.n) == (400, 40, 360)
    assert not np.isin(found.set_aside, held_out).any()


@pytest.mark.parametrize(
    "learner",
    [
        LogisticRegression(C=0.01, fit_intercept=False, tol=1e-12),
        LinearSVC(C=0.001, tol=1e-12),
        Ridge(alpha=300, fit_intercept=False),
    ],
)
def test_a_scikit_learn_gamma_covers_every_replacement_from_its_table(learner):
    rng = np.random.default_rng(0)
    X, y = rng.standard_t(3, (30, 2)), rng.choice([-1, 1], 30)
    assert audit(X, y, learner, **FAST).gamma is None
    gamma, shared, losses = audit(X, y, learner, n=50, **FAST).gamma, rng.integers(30, size=49), []
    for row in range(30):
        rows = [*shared, row]
        margins = y * (X @ np.ravel(learner.fit(X[rows], y[rows]).coef_) + learner.intercept_)
        by_kind = {
            LogisticRegression: np.logaddexp(0, -margins),
            LinearSVC: np.maximum(0, 1 - margins) ** 2,
            Ridge: (1 - margins) ** 2,
        }
        losses.append(by_kind[type(learner)])
    assert 0 < np.ptp(losses, axis=0).max() <= gamma


def test_an_option_that_the_proof_does_not_know_gives_no_gamma(monkeypatch):
    monkeypatch.setattr("verification._audit.scikit_theory._UNDERSTOOD", {"C"})
    found = audit(LOANS, "repaid", LinearSVC(C=1e-9, intercept_scaling=2), n=100, **FAST)
    assert found.inapplicable == ["the proof does not cover the option intercept_scaling"]


def test_a_subclass_inherits_no_gamma():
    @dataclass(frozen=True, kw_only=True)
    class WithMomentum(GradientDescent):
        momentum: float = 0.9

    with pytest.raises(ValueError, match="a subclass inherits no proof"):
        guarantee(WithMomentum(step=1, steps=10), easy_population(), n=1000)


def test_a_stored_audit_that_scaled_by_its_own_sample_shows_no_guarantee():
    stored = Results.load(Path(__file__).parent / "formats" / "results-1-audit.json").audit
    assert stored.guarantees
    assert "no guarantee; run the audit again" in guarantee_in_words(stored)


def test_descent_gets_no_gamma_if_one_row_decides_that_it_is_a_regressor():
    X, y = np.arange(100.0)[:, None], np.append(np.arange(99) % 2, 0.5)
    assert "one replaced row" in audit(X, y, "gd", **FAST).inapplicable[0]


def test_the_printed_gamma_names_its_condition():
    assert "given the 40 rows set aside" in str(audit(LOANS, "repaid", **FAST))
