import re
import shlex
from pathlib import Path

import pytest

import bounds
from verification import verify
from verification._cli import main
from verification._report.summary import command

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
