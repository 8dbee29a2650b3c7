"""`gapcheck report --paper`."""

import csv
import shutil
import subprocess
from pathlib import Path

import pytest

from verification import Results, write_report
from verification._cli import main
from verification._report import drawing, latex
from verification._report.methods import with_marks
from verification._report.tables import tables_of
from verification._results import TableRecord

FORMATS = Path(__file__).parent / "formats"
REFERENCE = Path(__file__).parents[2] / "reports" / "reference"
SWEEP = Results.load(FORMATS / "results-1-sweep.json")
AWKWARD = ['[a] *b* \\newpage{c} $d$ 5% e_f & #1 ~^ <|> "g" `h` -- \n i', "=1+1", "-0.5", "中 R̂ γ̂"]


def paper(folder, results=None):
    if results:
        write_report(results, folder)
    assert main(["report", str(folder), "--paper"]) == 0
    return folder / "paper"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


def rows(file):
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines))


def table(*cells, title="Mine"):
    return TableRecord(title=title, caption="", header=["x"], rows=[[cell] for cell in cells])


def with_tables(*tables):
    return SWEEP.model_copy(update={"tables": list(tables), "figures": []})


@pytest.mark.parametrize("sample", sorted(FORMATS.glob("results-*.json")), ids=lambda p: p.name)
def test_every_format_gives_its_figures_and_tables(tmp_path, sample):
    shutil.copy(sample, tmp_path / "results.json")
    files, results = contents(paper(tmp_path)), Results.load(sample)
    for figure in results.figures:
        assert files[f"{figure.name}.pdf"].startswith(b"%PDF")
        assert b"/Type3" not in files[f"{figure.name}.pdf"]
    tables = [Path(name) for name in files if name.endswith(".tex")]
    assert len(tables) == 1 + len(results.tables) + 2 * bool(results.audit)
    for name in tables:
        assert rb"\toprule" in files[name.name]
        assert b"U+" not in files[name.name]
        assert name.with_suffix(".csv").name in files


def test_unrefereed_results_stay_marked(tmp_path):
    old = Results.load(FORMATS / "results-1.json")
    marks = {"derived": "mcdiarmid chebyshev bkz", "preprint": "log_free"}
    shown = [c for c in old.claims if c.id.startswith("stability.tail.")]
    checks = [old.checks[0].model_copy(update={"claim": claim.id}) for claim in shown]
    folder = paper(tmp_path, old.model_copy(update={"checks": checks, "figures": []}))
    statements = {row[0].rpartition(".")[2]: row[1] for row in rows(folder / "claims.csv")}
    for mark, methods in marks.items():
        assert all(statements[method].endswith(f"({mark})") for method in methods.split())
        assert f"({mark})" in (folder / "claims.tex").read_text()
    assert "derived" not in statements["feldman_vondrak"]
    tail = next(figure for figure in old.figures if figure.name == "tail")
    assert "BKZ (derived)" in [series.label for series in with_marks(tail).panels[0].series]


def test_a_void_guarantee_says_so_in_every_row():
    audit = Results.load(FORMATS / "results-1-audit.json")
    found = audit.audit.model_copy(update={"n": audit.audit.training_rows, "set_aside": None})
    guarantees = tables_of(audit.model_copy(update={"audit": found}))[2]
    assert {row[-1] for row in guarantees.rows} == {"void"}


@pytest.mark.parametrize(
    ("plain", "expected"),
    [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("$a_b$ & 5% #", r"\$a\_b\$ \& 5\% \#"),
        ("[a]*", "{[}a{]}{*}"),
        ("--only", "-{}-only"),
        ("|Δ| ≤ 1/√n", r"\textbar{}$\Delta$\textbar{} $\leq$ 1/$\surd$n"),
        ("10⁻¹² xⱼ", r"10\textsuperscript{$-$12} x\textsubscript{j}"),
        ("Vondrák R̂ γ̂", r"Vondr\'{a}k \^{R} $\hat{\gamma}$"),
        ("a\n\nb 中", "a b {[}U+4E2D{]}"),
    ],
)
def test_text_stays_text_in_latex(plain, expected):
    assert latex.text(plain) == expected


def test_text_stays_text_in_csv_and_numbers_are_numbers(tmp_path):
    cells = ["=1+1", " @a", "-a", "+b", "-0.5", "-1e-3", "1,234", "0, 1", "–", 'γ, "q"']
    written = ["'=1+1", "'@a", "'-a", "'+b", "-0.5", "-1e-3", "1234", "0, 1", "", 'γ, "q"']
    folder = paper(tmp_path, with_tables(table(*cells, title="../Claims")))
    assert rows(folder / "claims_2.csv")[1:] == [[cell] for cell in written]


def test_a_long_table_loses_no_row():
    source = latex.table(table(*map(str, range(100))), "long")
    assert source.count(r"\begin{table}") == 3
    assert [line[:-3] for line in source.splitlines() if line[0].isdigit()] == [
        str(row) for row in range(100)
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_pdflatex_takes_every_table_and_sign(tmp_path):
    signs = [*latex._TEXT, *latex._MATH, *(f"a{mark} γ{mark}" for mark in latex._ACCENTS)]
    tables = [*tables_of(Results.load(REFERENCE)), table(*AWKWARD, *signs, title=AWKWARD[0])]
    body = "\\clearpage\n".join(latex.table(t, str(i)) for i, t in enumerate(tables))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "main.tex").write_text(f"{start}\n{body}\\end{{document}}")
    words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
    assert b"Missing character" not in (tmp_path / "main.log").read_bytes()


@pytest.mark.parametrize("name", ["claims.tex", "claims.csv", "sweep.pdf"])
def test_a_users_file_is_never_overwritten(tmp_path, capsys, name):
    write_report(SWEEP, tmp_path)
    (folder := tmp_path / "paper").mkdir()
    (folder / name).write_text("mine")
    assert main(["report", str(tmp_path), "--paper"]) == 2
    assert f"holds {name}" in capsys.readouterr().err
    write_report(with_tables(), tmp_path)
    assert contents(folder) == {name: b"mine"}


def test_a_file_named_paper_is_refused_and_hinders_no_run(tmp_path):
    (tmp_path / "paper").write_text("mine")
    write_report(SWEEP, tmp_path)
    assert main(["report", str(tmp_path), "--paper"]) == 2
    assert (tmp_path / "paper").read_text() == "mine"


def test_one_figure_always_gives_the_same_file():
    afresh = drawing.pdf.__wrapped__  # in the tests, `pdf` itself remembers its files
    assert afresh(SWEEP.figures[0]) == drawing.pdf(SWEEP.figures[0])


def test_an_edited_table_is_kept_and_the_same_files_need_no_list(tmp_path):
    folder = paper(tmp_path, SWEEP)
    first = contents(folder)
    shutil.rmtree(folder / ".gapcheck")
    assert contents(paper(tmp_path)) == first
    (folder / "claims.tex").write_text("edited")
    assert contents(paper(tmp_path)) == first | {"earlier-claims.tex": b"edited"}


def test_other_results_remove_the_files_and_the_same_results_do_not(tmp_path):
    folder = paper(tmp_path, SWEEP)
    (folder / "main.tex").write_text("mine")
    before = contents(folder)
    write_report(SWEEP.model_copy(update={"timing": {"seconds": 99.0, "jobs": 2.0}}), tmp_path)
    assert main(["report", str(tmp_path)]) == 0
    assert contents(folder) == before
    (folder / "claims.csv").write_text("edited")
    write_report(with_tables(), tmp_path)
    assert contents(folder) == {"main.tex": b"mine", "earlier-claims.csv": b"edited"}


def test_a_table_that_the_results_no_longer_have_goes(tmp_path):
    paper(tmp_path, with_tables(table("a")))
    (tmp_path / "results.json").write_text(with_tables().to_json(), "utf-8")
    assert set(contents(paper(tmp_path))) == {"claims.tex", "claims.csv", "captions.txt"}
