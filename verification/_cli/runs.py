"""`gapcheck verify` and `gapcheck report`."""

from pathlib import Path
from typing import Annotated

import typer

from verification._cli.options import Jobs, Out, Scheduler, whole_number

_MOST_SHOWN = 5


def verify(
    suite: Annotated[
        Path | None,
        typer.Argument(
            metavar="[SUITE.toml]",
            help="A file that chooses claims, learners, tables and grids; see docs/suites.md.",
        ),
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(metavar="quick|standard|deep", help="How much to run; quick by default."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GLOB",
            help="Run only the claims, or the checks (claim@instance), that match. Repeatable.",
        ),
    ] = None,
    seed: Annotated[int | None, whole_number("Seed of all the trials; the suite's, or 0.")] = None,
    trials: Annotated[
        int | None, whole_number("Trials for every sampled instance, in place of the profile's.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with status 1 on an inconclusive check too.")
    ] = False,
    out: Out = Path("reports/latest"),
) -> int:
    """Check the claims and write the report.

    A run that was cut off resumes when the same command is given again.
    """
    from verification import _verify
    from verification._cli.progress import show_progress
    from verification._report import summary
    from verification._report.pages import REPORT_NAME
    from verification._report.reproduce import command

    with show_progress() as progress:
        results = _verify.verify(
            profile,
            suite=suite,
            only=only or (),
            seed=seed,
            trials=trials,
            jobs=jobs,
            out=out,
            scheduler=scheduler,
            progress=progress,
        )
    for paragraph in results.lead:
        print(paragraph)
    print(summary.headline(results), summary.tally(results))
    for check in results.unexpected[:_MOST_SHOWN]:
        print(f"{check.verdict}: {check.id}\n  replay: {command(results, check)}")
    print(f"Report: {out / REPORT_NAME}")
    undecided = [check for check in results.checks if check.verdict == "inconclusive"]
    if strict and not results.unexpected and (undecided or not results.checks):
        print(
            "--strict:", f"{undecided[0].id}: {undecided[0].reason}" if undecided else "no checks"
        )
        return 1
    return 1 if results.unexpected else 0


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of an earlier run.")],
    paper: Annotated[
        bool,
        typer.Option(
            "--paper",
            help="Also write DIR/paper/: the figures as PDF, and the tables as LaTeX and CSV.",
        ),
    ] = False,
) -> None:
    """Write a report again from DIR/results.json."""
    from verification._report.files import write_pages
    from verification._report.paper import write_paper
    from verification._results import Results

    try:
        results = Results.load(folder)
    except OSError as error:
        raise ValueError(f"cannot read {error.filename}: {error.strerror}") from None
    folder = folder if folder.is_dir() else folder.parent
    if paper:
        print(f"Figures and tables: {write_paper(results, folder)}")
    print(f"Report: {write_pages(results, folder)}")
