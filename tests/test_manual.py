"""The manual's commands and links. Its Python examples run as doctests."""

import codeop
import re
import runpy
import shlex
from pathlib import Path

import pytest

from verification import RunError
from verification._cli import main
from verification._harness import driver

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def commands(page, language, program="gapcheck"):
    lines = "".join(blocks(page, language)).splitlines()
    split = [shlex.split(line, comments=True) for line in lines]
    return [words[1:] for words in split if words[:1] == [program]]


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p, "sh")], ids=lambda p: p.name)
def test_every_command_runs_and_prints_the_output_that_is_quoted(page, capsys):
    for words in commands(page, "sh"):
        assert main(words) == (words[0] == "refute"), words
    if quoted := "".join(blocks(page, "output")).splitlines():
        for (script,) in commands(page, "sh", "python"):
            runpy.run_path(script, run_name="__main__")
        printed = capsys.readouterr().out
        assert [line for line in quoted if line not in printed] == []


@pytest.mark.parametrize(
    "words",
    sorted({tuple(words) for page in PAGES for words in commands(page, "console")}),
    ids=" ".join,
)
def test_every_long_command_is_accepted_and_planned(words, monkeypatch, capsys):
    def stop(*_):
        raise RunError("planned")

    monkeypatch.setattr(driver, "hired", stop)
    assert main(words) == 3
    assert "the run failed: planned" in capsys.readouterr().err


@pytest.mark.parametrize(
    "page", [*PAGES, *sorted(ROOT.glob("docs/api/*.md"))], ids=lambda page: page.name
)
def test_every_example_is_complete_when_typed_at_the_prompt(page):
    """The prompt needs an empty line after a `def` or a loop, and doctest does not."""
    for example in re.findall(r"^ *>>> .*(?:\n *\.\.\.(?: .*)?$)*", page.read_text("utf-8"), re.M):
        typed = "\n".join(line.lstrip()[4:] for line in example.splitlines())
        assert codeop.compile_command(typed) is not None, example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    text = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert page == PAGES[0] or f"(docs/{page.name})" in PAGES[0].read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_install_line_asks_an_index_for_gapcheck(page):
    assert not re.search(r"pip install [\"']?gapcheck", page.read_text("utf-8"))
