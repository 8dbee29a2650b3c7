import re
import shlex
from pathlib import Path

import pytest

import bounds
from verification import verify
from verification._cli import main
from verification._report.reproduce import command

ROOT = Path(__file__).parents[2]
ERM = '[[learners]]\nkind = "erm"\nlam = 1\n'


def run(tmp_path, text, **options):
    (tmp_path / "suite.toml").write_bytes(text.encode())
    return verify(suite=tmp_path / "suite.toml", jobs=1, **options)


@pytest.mark.parametrize("file", sorted(ROOT.glob("examples/*.toml")), ids=lambda file: file.name)
def test_an_example_holds_and_refutes_its_controls(file):
    results = verify(suite=file, jobs=1)
    assert not results.unexpected
    assert {"holds", "violated"} <= {check.verdict for check in results.checks}


def test_the_manuals_suite_runs_just_what_it_names(tmp_path):
    text = re.search("```toml\n(.*?)```", (ROOT / "docs/suites.md").read_text(), re.S)[1]
    results = run(tmp_path, "\ufeffcontrols = false\nseed = 7\n" + text.replace("\n", "\r\n"))
    assert {(c.params["n"], c.params["loss"]) for c in results.checks} == {
        (n, loss) for n in (200, 10_000) for loss in ("logistic", "squared")
    }
    assert {(c.claim, c.trials, c.alpha) for c in results.checks} == {
        ("stability.tail.chebyshev", 500, 0.0025)
    }
    assert (results.seed, len(results.left_out)) == (7, 4)

    line = shlex.split(command(results, results.checks[0]))
    assert main([*line[1:], "--jobs", "1", "--out", str(tmp_path)]) == 0
    assert type(results).load(tmp_path).checks == results.checks[:1]


def test_a_stored_suite_of_format_1_opens_whole():
    results = verify(suite=Path(__file__).parent / "formats" / "suite-1.toml", jobs=1)
    found = {c.params.get("learner") or c.params["witness"] for c in results.checks}
    assert found > {"erm", "gd", "fixed_order_sgd", "private_predictor", "memorizer"}
    for check in results.checks:
        given = {name: check.params[name] for name in ("n", "gamma", "loss_range", "delta")}
        assert check.bound == bounds.tail(**given, method="mcdiarmid")


def test_claims_that_the_file_cannot_serve_use_the_profile(tmp_path):
    results = run(tmp_path, 'claims = "adaptive.fingerprinting"\ncontrols = false\n' + ERM)
    assert [check.verdict for check in results.checks] == ["holds"] * 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\ntrails = 5", "line 2: trails: unknown key; the nearest is trials"),
        (ERM + ERM + "radus = 1", "line 7: learners[2].radus: unknown key; the nearest is radius"),
        ('claims = [\n"stability.maen"]', "line 2: claims[1]: no claim matches 'stability.maen'"),
        (ERM + 'tables = "anes69"', "line 4: learners[1].tables: there is no table 'anes69'; the"),
        (ERM.replace("erm", "gd"), "learners[1].lam: there is no gd parameter 'lam'"),
        (ERM.replace("erm", "emr"), "the nearest is erm"),
        (ERM + 'loss = "logistc"', "loss must be one of"),
        ('[[learners]]\nkind = "erm"', "needs the key lam"),
        ("[grid]\nn = [2.5]", "line 2: grid.n[1]: input should be a valid integer, got 2.5"),
        ("budget = 2", "budget: input should be less than 1"),
        ("[witnesses]", "give gamma or exponent"),
        (f"{ERM}n = {list(range(2, 200))}\nradius = {list(range(1, 99))}", "limit is 10,000"),
        (ERM + 'tables = "t"\n[tables.t]\npath = "none.csv"\ntarget = "y"', "line 6: tables.t"),
        ("# nothing", "is empty"),
        ("format = 2", "upgrade"),
        ("claims = [", "not valid TOML"),
    ],
)
def test_an_error_gives_its_place(tmp_path, text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        run(tmp_path, text)


def test_formulas_are_worked_out_at_each_n():
    results = verify(suite=Path(__file__).parent / "formats" / "suite-1-formulas.toml", jobs=1)

    def settings(learner, *keys):
        chosen = (c.params for c in results.checks if c.params["learner"] == learner)
        return {tuple(params[key] for key in ("n", *keys)) for params in chosen}

    assert settings("erm", "lam", "radius") == {
        *((100, lam, 1) for lam in (0.2, 1)),
        *((10_000, lam, 2) for lam in (0.02, 1)),
    }
    assert settings("gd", "step", "steps") == {(100, 0.1, 4), (10_000, 0.01, 10)}
    assert {check.claim.rpartition(".")[2] for check in results.checks} == {
        "bousquet_elisseeff",
        "feldman_vondrak",
        "published",
    }


def test_a_formula_gives_the_checks_that_its_value_does(tmp_path):
    start = 'claims = "stability.mean"\ncontrols = false\n[[learners]]\nkind = "erm"\nn = 100\n'
    by_formula = run(tmp_path, start + 'lam = "20 / sqrt(n)"', trials=20)
    assert by_formula.checks == run(tmp_path, start + "lam = 2", trials=20).checks


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('step = "2*m"', "line 4: learners[1].step[1]: a formula knows n, e, pi, sqrt"),
        ('step = "gamma"', "got 'gamma'"),
        ('step = "γ"', "got 'γ'"),
        ('step = "N"', "got 'N'"),
        ('step = "2n"', "a product needs *"),
        ('step = ""', "cannot read the formula"),
        ('step = "0,5"', "cannot hold '0,5'"),
        ("step = \"open('x')\"", "got 'open'"),
        ('step = "n.real"', "cannot hold 'n.real'"),
        (f'step = "{"n+" * 100}n"', "at most 200 characters"),
        ('step = "1 - n"', "line 4: learners[1].step: at n = 100, 1 - n is -99, and must be above"),
        ('step = "1/(n - 1e4)**2"', "at n = 10,000, 1/(n - 1e4)**2 is undefined or overflows"),
        ('step = "n**n**n"', "undefined or overflows"),
        ("step = true", "learners[1].step[1]: input should be a valid number"),
        ("step = -1", "learners[1].step[1]: input should be greater than 0"),
        ('step = 0.1\nepochs = "n/3"', "is not whole; use ceil(...) or floor(...)"),
        ('step = 0.1\nepochs = "n**5"', "the limit is 100,000,000"),
    ],
)
def test_a_bad_formula_is_refused_with_its_cause(tmp_path, setting, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        run(tmp_path, f'[[learners]]\nkind = "fixed_order_sgd"\nradius = 1\n{setting}')


def test_published_only_agrees_with_the_catalog_and_keeps_the_test_of_gamma(tmp_path):
    text = 'claims = ["stability.*", "learner.erm.*"]\npublished_only = true\n' + ERM
    results = run(tmp_path, text, only="stability.mean@*,n=100,*", trials=20)
    ids = {claim.id for claim in results.claims}
    for family in ("tail", "second_moment"):
        for record in bounds.CATALOG[family]:
            assert (f"stability.{family}.{record.name}" in ids) == (record.status == "published")
    assert all(claim.control_of in ids for claim in results.claims if claim.control_of)
    assert "learner.erm.stability" in ids
    assert "learner.erm.excess_risk" not in ids
    with pytest.raises(ValueError, match=r"line 1: claims\[1\]: every claim .* is derived"):
        run(tmp_path, 'claims = "stability.tail.race"\npublished_only = true')


def test_published_only_reaches_the_profiles_figures(tmp_path):
    only = "stability.tail.*@erm.logistic.anes96,n=1e4,*"
    results = run(tmp_path, "published_only = true", only=only, trials=200)
    curves = [s for figure in results.figures for panel in figure.panels for s in panel.series]
    assert {series.label for series in curves if series.role == "upper"} == {
        "Bousquet–Elisseeff (3)",
        "Feldman–Vondrák (6)",
        "least published, with Chebyshev",
    }
