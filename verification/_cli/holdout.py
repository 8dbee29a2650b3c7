"""`gapcheck holdout create`, `submit` and `status`."""

import csv
import sys
from pathlib import Path
from typing import Annotated

import typer

from verification._cli.file_flags import FileFlags, with_file_flags
from verification._cli.options import option, whole_number

ledger_commands = typer.Typer(
    help="Guard a test set, so that it can be reused for ever.\n\n"
    "This guards against overfitting, not against someone who reads the ledger's file.",
    rich_markup_mode=None,
)


_COLUMN = "The column to read, if the file has several."
Ledger = Annotated[Path, typer.Argument(metavar="LEDGER", help="The ledger's file.")]
Table = Annotated[
    Path, typer.Argument(metavar="FILE", help="A text file, workbook or Parquet file.")
]
Accept = Annotated[
    bool, typer.Option("--accept-classes", help="Allow classes that look mistyped, such as NA.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@ledger_commands.command()
@with_file_flags
def create(
    file_flags: FileFlags,
    ledger: Ledger,
    file: Table,
    column: Annotated[str | None, option("COLUMN", _COLUMN, "--column", "--truth")] = None,
    levels: Annotated[
        int, whole_number("Records are judged on accuracy rounded down to a multiple of 1/N.")
    ] = 100,
    delta: Annotated[
        float, typer.Option(metavar="P", help="The chance that any limit ever misses.")
    ] = 0.05,
    submissions: Annotated[
        int | None, whole_number("Refuse new submissions after this many.")
    ] = None,
    classes: Annotated[
        list[str] | None,
        option(
            "A,B,...", "The task's classes, which become public. Other predictions are refused."
        ),
    ] = None,
    exact_labels: Annotated[
        bool, typer.Option("--exact-labels", help="Tell 1.1 from 1.10, and 1 from 1.0.")
    ] = False,
    accept_classes: Accept = False,
) -> None:
    """Write a new ledger for the true labels in FILE.

    For example: gapcheck holdout create test.ledger test.csv --column label
    """
    from verification._holdout.files import read_column
    from verification._holdout.holdout import Holdout
    from verification._holdout.words import status_lines

    accept = accept_classes or classes is not None
    labels = read_column(file, column, file_flags.read_options(), accept)
    declared = None
    if classes is not None:
        rows = csv.reader("\n".join(classes).splitlines(), skipinitialspace=True)
        declared = [name for row in rows for name in row]
    holdout = Holdout.create(
        ledger, labels, levels, delta, submissions, declared, exact_labels=exact_labels
    )
    print(*status_lines(holdout.status()), sep="\n")


@ledger_commands.command()
@with_file_flags
def submit(
    file_flags: FileFlags,
    ledger: Ledger,
    file: Table,
    column: Annotated[str | None, option("COLUMN", _COLUMN)] = None,
    name: Annotated[str | None, option("TEXT", "A name to keep with the answer.")] = None,
    as_json: Json = False,
    accept_classes: Accept = False,
) -> None:
    """Record and answer the predictions in FILE.

    They must be in the order of the labels. A repeat gets its first answer again, at no cost.
    """
    from verification._holdout.columns import refuse_collisions
    from verification._holdout.files import read_column
    from verification._holdout.holdout import Holdout
    from verification._holdout.words import answer_json, answer_lines, repeat_note

    holdout = Holdout(ledger)
    settings = holdout.status()
    accept = accept_classes or settings.classes is not None
    predictions = read_column(file, column, file_flags.read_options(), accept)
    if not accept and not settings.exact_labels:
        refuse_collisions("predictions", predictions, "pass --accept-classes to count them as one")
    answer = holdout.submit(predictions, name=name)
    print(answer_json(answer) if as_json else "\n".join(answer_lines(answer, settings)))
    if answer.repeat:
        print("These predictions were submitted before, so they cost nothing.", file=sys.stderr)
        if as_json:
            print(repeat_note(answer), file=sys.stderr)


@ledger_commands.command()
def status(ledger: Ledger, as_json: Json = False) -> None:
    """Show a ledger's settings and records, at no cost."""
    from verification._holdout.holdout import Holdout
    from verification._holdout.words import status_json, status_lines

    found = Holdout(ledger).status()
    print(status_json(found) if as_json else "\n".join(status_lines(found)))
