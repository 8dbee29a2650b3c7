"""`gapcheck score`."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from verification._cli.file_flags import FileFlags, with_file_flags
from verification._cli.options import flag_words, option, whole_number

_DEFAULT_OUT = Path("reports/latest")


@with_file_flags
def score(
    file_flags: FileFlags,
    file: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FILE]",
            help="A CSV, TSV, Excel or Parquet file with a column for each model.",
            show_default=False,
        ),
    ] = None,
    truth: Annotated[
        str | None,
        option("COLUMN", "The true labels. Without it, each cell says right (1) or wrong (0)."),
    ] = None,
    group: Annotated[
        str | None, option("COLUMN", "Each row's group, such as its patient. A group is one draw.")
    ] = None,
    correct: Annotated[int | None, whole_number("In place of FILE: the rows right.")] = None,
    of: Annotated[int | None, whole_number("In place of FILE: the rows in all.")] = None,
    models: Annotated[
        int | None, whole_number("How many models were tried, if more than are given here.")
    ] = None,
    delta: Annotated[
        float, typer.Option(metavar="P", help="The chance that the limits fail.")
    ] = 0.05,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")] = False,
    ignore: Annotated[
        list[str] | None, option("COLUMN", "This column is not a model; repeatable.")
    ] = None,
    keep: Annotated[
        list[str] | None, option("COLUMN", "Score this column whatever it holds; repeatable.")
    ] = None,
    drop_empty: Annotated[
        bool, typer.Option("--drop-empty", help="Leave out rows that lack a truth or a group.")
    ] = False,
    exact_labels: Annotated[
        bool, typer.Option("--exact-labels", help="Tell a from A, and 1 from 1.0.")
    ] = False,
    out: Annotated[
        Path | None, option("DIR", f"The folder for the report; {_DEFAULT_OUT} for a FILE.")
    ] = None,
) -> None:
    """Put limits on saved predictions, and find which models could be the best.

    For example: gapcheck score predictions.csv --truth label, or: gapcheck score --correct 403
    --of 1000
    """
    from verification._score import report, words
    from verification._score.run import score_counts, score_table

    options = file_flags.read_options(
        ignore=tuple(ignore or ()), keep=tuple(keep or ()), drop_empty=drop_empty
    )
    about_file: dict[str, Any] = {"truth": truth, "group": group, "exact_labels": exact_labels}
    file_words = flag_words(vars(options) | about_file)
    if file is None:
        if correct is None or of is None:
            raise ValueError("give a FILE, or two counts as in --correct 403 --of 1000")
        if file_words:
            raise ValueError(f"{file_words[0]} needs a FILE, and cannot go with --correct")
        found = score_counts(correct, of, models, delta)
    else:
        if correct is not None or of is not None:
            raise ValueError("give a FILE or the two counts --correct and --of, not both")
        out = out or _DEFAULT_OUT
        report.check_folder(out)
        found = score_table(file, truth, group, options, models, delta, exact_labels)

    lines = words.printed(found)
    if out is not None:
        flags = flag_words({"correct": correct, "of": of, "models": models, "delta": delta})
        given = [str(file)] if file else []
        command = shlex.join(["gapcheck", "score", *given, *file_words, *flags])
        lines.append(f"Report: {report.write(found, out, command)}")
    print(json.dumps(report.as_dict(found), indent=2) if as_json else "\n".join(lines))
