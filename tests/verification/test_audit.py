import itertools
import math
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy.stats import beta, binom
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import bounds
from verification import Results, RunError, audit, plot_gaps
from verification._audit.holdout import upper_mean
from verification._audit.losses import NAMES
from verification._cli import main

LOANS = Path(__file__).parents[2] / "examples" / "loans.csv"
FAST = {"trials": 4, "jobs": 1}
NO_INTERCEPT = {"fit_intercept": False}


def noisy(rows, seed=0, features=4):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, features))
    return X, (rng.random(rows) < 1 / (1 + np.exp(-4 * X[:, 0] - 2 * X[:, 1]))).astype(int)


X, Y = noisy(250)
TEST = noisy(100, seed=1)
NORM = np.linalg.norm(np.vstack([X, TEST[0]]), axis=1).max()


@pytest.mark.parametrize(
    ("loss", "expected"),
    [
        ("zero_one", lambda m, X, y: metrics.zero_one_loss(y, m.predict(X))),
        ("log", lambda m, X, y: metrics.log_loss(y, m.predict_proba(X))),
        ("brier", lambda m, X, y: metrics.brier_score_loss(y, m.predict_proba(X)[:, 1])),
        ("hinge", lambda m, X, y: metrics.hinge_loss(y, m.decision_function(X))),
    ],
)
def test_the_held_out_loss_is_scikit_learns(loss, expected):
    model = LogisticRegression(C=0.2, tol=1e-10)
    found = audit(X, Y, model, test=TEST, loss=loss, **FAST)
    assert found.held_out.loss == pytest.approx(expected(model.fit(X, Y), *TEST), rel=1e-6)
    wrong = int((model.predict(TEST[0]) != TEST[1]).sum())
    limit = (found.error_rate or found.held_out).upper
    assert limit == pytest.approx(beta.ppf(0.95, wrong + 1, 100 - wrong))
    shown = float(found.sentence.split("at most ")[1].split(",")[0])
    assert found.held_out.upper <= shown < 1.01 * found.held_out.upper


@pytest.mark.parametrize("size", [1, 5, 60])
def test_the_limit_by_betting_covers_every_coin(size):
    limits = np.array([upper_mean(1.0 * (np.arange(size) < c), 0.05) for c in range(size + 1)])
    for p in limits[limits < 1] + 1e-9:
        assert binom.pmf(np.flatnonzero(limits < p), size, p).sum() <= 0.05
    assert limits[0] < min(1, 6 / size)


def test_the_limit_by_betting_uses_a_small_variance():
    values = np.random.default_rng(0).uniform(0.1, 0.2, 2000)
    assert 0 < upper_mean(values, 0.05) - values.mean() < math.sqrt(math.log(20) / 4000) / 5


def test_held_out_rows_do_not_reach_a_built_in_model():
    def first_rows_loss(others):
        test = (np.vstack([TEST[0][:1], others]), [TEST[1][0], 0, 1])
        return audit(X, Y, "logistic", test=test, cap=100, **FAST).held_out.loss

    same, far = np.zeros((2, 4)), np.full((2, 4), 1e6)
    both = audit(X, Y, "logistic", test=(np.vstack([same, far]), [0, 1, 0, 1]), cap=100, **FAST)
    alone = audit(X, Y, "logistic", test=(TEST[0][:1], TEST[1][:1]), cap=100, **FAST)
    total = 3 * (first_rows_loss(same) + first_rows_loss(far))
    assert total == pytest.approx(2 * alone.held_out.loss + 4 * both.held_out.loss, rel=1e-6)


@pytest.mark.parametrize(
    ("learner", "rows", "trials"),
    [(RandomForestClassifier(10, min_samples_leaf=1), 6000, 4), (LogisticRegression(), 400, 60)],
)
def test_the_headline_gap_is_within_002_of_fresh_datas(learner, rows, trials):
    found = audit(*noisy(rows, features=8), learner, loss="0-1", trials=trials, jobs=1)
    fresh, gaps = noisy(20_000, seed=1, features=8), []
    for seed in range(trials):
        sample = noisy(found.n, seed=2 + seed, features=8)
        model = learner.set_params(random_state=seed).fit(*sample)
        gaps.append(model.score(*sample) - model.score(*fresh))
    assert found.gap == pytest.approx(np.mean(gaps), abs=0.02)
    if isinstance(learner, RandomForestClassifier):
        assert found.out_of_bag.mean == pytest.approx(np.mean(gaps), abs=0.02)
        assert found.resampled.mean < np.mean(gaps) - 0.08


def test_a_sample_that_covers_the_table_has_no_gap_on_unseen_rows():
    assert audit(X, Y, n=250, **FAST).unseen is None
    found = audit(X, Y, n=1e6, **FAST)
    assert (found.gap, found.out_of_bag) == (None, None)
    assert "not estimated" in str(found)


def test_gamma_of_logistic_regression_minds_c_and_the_norm():
    learner = LogisticRegression(C=1e-5, tol=1e-12, **NO_INTERCEPT)
    found = audit(10 * X, Y, learner, test=(10 * TEST[0], TEST[1]), n=100, **FAST)
    lam, norm = 1 / (1e-5 * 100), 10 * NORM
    radius = norm * math.sqrt(math.log(2) / lam)
    gamma = 2 * norm**2 / (1 + math.exp(-radius)) ** 2 / (lam * 100)
    assert found.gamma == pytest.approx(gamma)
    best = bounds.tail(n=100, gamma=gamma, delta=0.05, loss_range=radius)
    assert found.guarantees[0].gap == pytest.approx(best)
    assert found.guarantees[0].upper == pytest.approx(found.training_loss + best, abs=1e-6)
    [published] = [g.gap for g in found.guarantees if g.method == "published"]
    chebyshev = math.sqrt((16 * gamma**2 + 2 * radius**2 / 100) / 0.05)
    bousquet = 2 * gamma + (4 * 100 * gamma + radius) * math.sqrt(math.log(20) / 200)
    assert published == pytest.approx(min(chebyshev, bousquet))


def test_gamma_of_ridge_is_in_the_targets_units():
    found = audit(X, 7 * X[:, 0], Ridge(alpha=500, **NO_INTERCEPT), n=100, **FAST)
    norm, size, lam = np.linalg.norm(X, axis=1).max(), np.abs(7 * X[:, 0]).max(), 5
    lipschitz = 2 * norm * size * (1 + norm * math.sqrt(0.5 / lam))  # of the whole squared error
    assert found.gamma == pytest.approx(2 * lipschitz**2 / (2 * lam * 100))
    assert found.solver_allowance < 1e-9


@pytest.mark.parametrize(
    ("learner", "params"),
    [
        (LogisticRegression, {"C": 1e-7, "tol": 1e-12, **NO_INTERCEPT}),
        (LogisticRegression, {"C": 1e-7, "solver": "liblinear", "intercept_scaling": 3}),
        (LinearSVC, {"C": 1e-8}),
        (LinearSVC, {"C": 1e-4, "loss": "hinge"}),
        (Ridge, {"alpha": 1e7, **NO_INTERCEPT}),
        *((name, {"lam": 1e4}) for name in ("logistic", "svm")),
        ("gd", {"step": 1e-3, "steps": 2}),
    ],
)
def test_every_derived_gamma_is_nearly_attained_by_flipping_a_label(learner, params):
    rows, labels = np.full((20, 1), 2.0), np.tile([-7, 7], 10)
    found = audit(
        rows,
        labels,
        learner,
        params=params,
        test=(rows[:2], labels[:2]),
        n=200,
        **FAST | {"trials": 32},
    )
    assert 0.95 * found.gamma < found.measured_stability <= found.gamma * (1 + 1e-9)
    assert found.solver_allowance < found.gamma / 10
    assert not found.results.unexpected


@pytest.mark.parametrize(
    ("learner", "options", "cause"),
    [
        (LogisticRegression(), {}, "intercept is unpenalised"),
        (Ridge(), {}, "intercept is unpenalised"),
        (SVC(kernel="linear"), {"loss": "hinge"}, "unpenalised intercept"),
        (make_pipeline(StandardScaler(), LinearSVC()), {}, "StandardScaler"),
        (make_pipeline(SimpleImputer(), LinearSVC()), {}, "SimpleImputer"),
        (GridSearchCV(LinearSVC(), {"C": [1]}, cv=2), {"loss": "hinge"}, "searches"),
        (LinearSVC(class_weight="balanced"), {}, "class weights"),
        (LinearSVC(penalty="l1"), {}, "penalty"),
        (LogisticRegression(C=np.inf, **NO_INTERCEPT), {}, "penalty"),
        ("logistic", {"loss": "zero_one"}, "0-1 loss"),
        ("logistic", {"loss": "brier"}, "minimises"),
        (DecisionTreeClassifier(), {"loss": "brier"}, "unknown model"),
        (type("LinearSVC", (LinearSVC,), {})(), {"loss": "hinge"}, "unknown model"),
        (LinearSVC(), {}, "nothing limits that of an unseen row"),
        (LogisticRegression(C=1e-3, max_iter=0, **NO_INTERCEPT), {"n": 1e4}, "solver's error"),
    ],
)
def test_what_voids_a_guarantee_is_named(learner, options, cause):
    found = audit(X, Y, learner, **options, **FAST)
    assert (found.gamma, found.guarantees) == (None, [])
    assert len(found.inapplicable) == 1
    assert cause in found.inapplicable[0]
    assert {check.verdict for check in found.results.checks} == {"inapplicable"}


def test_a_guarantee_is_informative_only_if_it_beats_the_best_constant():
    def best(n):
        found = audit(X, Y, params={"lam": 0.01, "radius": 3}, n=n, **FAST)
        return found.guarantees[0].status, found.constant_loss

    entropy = -sum(p * math.log(p) for p in (Y.mean(), 1 - Y.mean()))
    assert [best(n)[0] for n in (50, 1000)] == ["vacuous", "uninformative"]
    assert best(10**7) == ("informative", pytest.approx(entropy, abs=1e-3))


def test_a_pipeline_with_an_encoder_gets_the_raw_columns():
    encoder = make_column_transformer((OneHotEncoder(), ["home"]), (StandardScaler(), ["income"]))
    pipeline = make_pipeline(encoder, LogisticRegression())
    found = audit(LOANS, "repaid", pipeline, params={"logisticregression__C": 2}, **FAST)
    assert "C=2" in found.learner
    assert found.error_rate.loss < 0.45


def test_a_file_and_a_frame_agree_on_a_learner_that_uses_chance():
    learner = RandomForestClassifier(3)
    first = audit(LOANS, target="repaid", learner=learner, **FAST)
    second = audit(pd.read_csv(LOANS), "repaid", learner, **FAST)
    assert (first.held_out, first.unseen) == (second.held_out, second.unseen)


def test_the_command_writes_a_report_that_its_own_line_reproduces(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    name = "<b>$x$|*a*[l](www.a.b)\x1b"
    pd.read_csv(LOANS).rename(columns={"home": name}).to_csv("my data.csv", sep=";", index=False)
    Path("audited_models.py").write_text(
        "from sklearn.tree import DecisionTreeClassifier\ndef tree(): return "
        "DecisionTreeClassifier()"
    )
    words = ["--target", " Repaid", "--learner", "audited_models:tree", "--param", "max_depth=2"]
    assert main(["audit", "my data.csv", *words, "--trials", "4", "--jobs", "1"]) == 0
    assert "its true error rate is at most" in capsys.readouterr().out
    report = Path("reports/latest/report.md").read_text()
    places = [report.index(x) for x in ("> Fitted on 400", "Out of bag", "inapplicable", "## Data")]
    assert all(a < b for a, b in itertools.pairwise(places))
    html = MarkdownIt("commonmark").enable("table").render(report)
    assert "<td>&lt;b&gt;$x$|*a*[l](www.a.b)" in html
    assert "\x1b" not in html

    line = next(line for line in report.splitlines() if line.startswith("gapcheck audit"))
    assert main([*shlex.split(line)[1:], "--jobs", "1", "--out", "again"]) == 0
    stored = Results.load("reports/latest")
    assert Results.load("again").audit == stored.audit
    assert main(["report", "reports/latest"]) == 0
    assert Path("reports/latest/report.md").read_text() == report
    assert "](data:image/png;base64," in stored._repr_markdown_()
    assert plot_gaps(stored).get_xlabel() == "gap in error rate"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learner": "logistc"}, "nearest is logistic"),
        ({"learner": "sklearn.svm:Nothing"}, "cannot load"),
        ({"learner": StandardScaler()}, "neither a classifier"),
        ({"learner": LinearSVC, "params": {"D": 1}}, "'D'"),
        ({"learner": LinearSVC(C=-1)}, "cannot be fitted"),
        ({"learner": "svm", "loss": "log"}, "probabilities"),
        ({"params": {"lamda": 1}}, "nearest is lam"),
        ({"params": {"C": 0}}, "C must be"),
        ({"loss": "absolute"}, "loss of a classifier"),
        ({"holdout": 1}, "holdout"),
        ({"holdout": 0.1, "test": TEST}, "not both"),
        ({"test": (X[::-2], Y[::-2])}, "not held out"),
        ({"test": (TEST[0], TEST[1] + 2), "learner": LinearSVC()}, "code them alike"),
        ({"delta": 0.95}, "chance of failure"),
        ({"y": X[:, 0]}, "regressor"),
        ({"y": np.arange(250) % 3}, "two labels"),
        ({"learner": LinearSVC(), "n": 1e12}, "at most"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        audit(X, **{"y": Y} | options, **FAST)


def test_a_sample_of_one_class_is_named():
    with pytest.raises((RunError, ValueError), match="one class only"):
        audit(X, Y, LogisticRegression(), n=2, trials=20, jobs=1)


def test_what_undermines_the_sentence_is_said_beside_it():
    def cautions(*data, **options):
        return " ".join(audit(*data, **options, trials=10, jobs=1).cautions)

    assert not cautions(X, Y, test=TEST)
    assert "equal a training row" in cautions(np.tile(X, (3, 1)), np.tile(Y, 3))
    assert "another distribution" in cautions(X, Y, test=(TEST[0], 1 - TEST[1]))
    outlier = np.append(TEST[0][1:, 0], 1e3)
    assert "cut the loss of 1 held-out row" in cautions(
        X, X[:, 0], "ridge", test=(TEST[0], outlier)
    )


def test_a_guarantee_at_another_size_is_about_the_table_alone():
    assert "nothing of unseen data" in str(audit(X, Y, params={"lam": 1}, n=1e6, **FAST))
    assert "distribution of its training rows" in str(audit(X, Y, params={"lam": 1}, **FAST))


def test_a_fitted_learner_is_fitted_afresh_and_a_frozen_one_is_refused():
    frozen = pytest.importorskip("sklearn.frozen")
    wrong = LogisticRegression().fit(X, 1 - Y)
    found = audit(X, Y, wrong, test=TEST, **FAST)
    assert found.error_rate.loss == pytest.approx(1 - found.model.score(*TEST))
    assert found.error_rate.loss < 0.3
    with pytest.raises(ValueError, match="FrozenEstimator"):
        audit(X, Y, make_pipeline(frozen.FrozenEstimator(wrong)), **FAST)


def test_the_commands_help_names_every_loss(capsys):
    assert main(["audit", "--help"]) == 0
    assert ", ".join(NAMES) in " ".join(capsys.readouterr().out.split())
