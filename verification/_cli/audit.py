"""`gapcheck audit`."""

import ast
from pathlib import Path
from typing import Annotated, Any

import typer

from verification._cli.file_flags import FileFlags, with_file_flags
from verification._cli.options import Jobs, Out, Scheduler, flag_words, option, whole_number
from verification._text import printable


@with_file_flags
def audit(
    file_flags: FileFlags,
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A CSV, TSV or Parquet file, or a workbook.")
    ],
    target: Annotated[str, option("COLUMN", "The column to predict.")],
    learner: Annotated[
        str,
        option(
            "NAME",
            "logistic, ridge, svm, gd, or module:object for a scikit-learn estimator or pipeline, "
            "such as sklearn.ensemble:RandomForestClassifier.",
        ),
    ],
    param: Annotated[
        list[str] | None,
        option(
            "NAME=VALUE",
            "A parameter of the learner; repeatable. logistic and svm take lam or C, ridge lam or "
            "alpha, and gd step and steps. lam=cv chooses lam by cross-validation.",
        ),
    ] = None,
    loss: Annotated[
        str | None,
        option(
            "NAME",
            "One of zero_one, log, brier, hinge, squared_hinge, squared, absolute. By default the "
            "learner's own if it is known, and else zero_one or squared.",
        ),
    ] = None,
    cap: Annotated[float | None, option("X", "The largest loss that one row can have.")] = None,
    holdout: Annotated[
        float | None, option("SHARE", "The share of rows to hold out; 0.2 by default.")
    ] = None,
    test: Annotated[Path | None, option("FILE", "Held-out rows, in place of --holdout.")] = None,
    group: Annotated[
        str | None,
        option(
            "COLUMN",
            "Rows with one value here, such as a patient's, stay on one side of every split. "
            "Limits, --n and --holdout then count groups.",
        ),
    ] = None,
    n: Annotated[
        int | None, whole_number("Sample size of the refits; by default the model's own.", "--n")
    ] = None,
    delta: Annotated[
        float, typer.Option(metavar="P", help="The chance that a limit fails.")
    ] = 0.05,
    trials: Annotated[
        int | None, whole_number("Trials for the gap; by default 10 to 400, by their cost.")
    ] = None,
    seed: Annotated[int, whole_number("Seed of the split and the trials.")] = 0,
    test_skip_rows: Annotated[
        int | None, whole_number("Lines above the --test file's header; by default --skip-rows.")
    ] = None,
    impute: Annotated[
        str | None,
        option(
            "HOW",
            "Fill empty numbers by median, mean, zero or none. By default an estimator that takes "
            "NaN gets it, and other learners get the median.",
        ),
    ] = None,
    drop_empty: Annotated[
        bool, typer.Option("--drop-empty", help="Drop the rows that have an empty cell.")
    ] = False,
    drop_empty_targets: Annotated[
        bool,
        typer.Option("--drop-empty-targets", help="Drop the rows whose target or group is empty."),
    ] = False,
    categorical: Annotated[
        list[str] | None, option("COLUMN", "Read this column as text; repeatable.")
    ] = None,
    ignore: Annotated[
        list[str] | None, option("COLUMN", "Leave this column out; repeatable.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        option("COLUMN", "Keep this column, though it looks like an identifier; repeatable."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    out: Out = Path("reports/latest"),
) -> int:
    """Report a learner's loss, gap and guarantees on your table.

    For example: gapcheck audit data.csv --target y --learner logistic
    """
    from verification._audit.request import Request, run_audit
    from verification._cli.progress import show_progress
    from verification._report.audit import conclusions
    from verification._report.pages import REPORT_NAME
    from verification._results import Origin

    options = file_flags.read_options(
        drop_empty=drop_empty,
        drop_empty_targets=drop_empty_targets,
        categorical=tuple(categorical or ()),
        ignore=tuple(ignore or ()),
        keep=tuple(keep or ()),
        group=group,
    )
    given: dict[str, Any] = {"learner": learner, "loss": loss, "cap": cap, "holdout": holdout}
    given |= {"n": n, "delta": delta, "impute": impute, "test_skip_rows": test_skip_rows}
    params = dict(map(_parameter, param or ()))
    request = Request(
        **given, params=params, trials=trials, seed=seed, jobs=jobs, out=out, scheduler=scheduler
    )
    flags = {"target": target, **given, "param": param, "test": test, **vars(options)}
    origin = Origin(words=["gapcheck", "audit", str(data), *flag_words(flags)])
    with show_progress() as progress:
        found = run_audit(data, target, test, options, request, origin, progress)
    print(*map(printable, conclusions(found)), f"Report: {out / REPORT_NAME}", sep="\n")
    return 1 if found.results.unexpected else 0


def _parameter(text: str) -> tuple[str, Any]:
    """Read name=value. A value that is not a Python literal is text."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise ValueError(f"--param must be name=value, got {text!r}")
    try:
        constant = value.lower() in ("true", "false", "none")
        return name, ast.literal_eval(value.capitalize() if constant else value)
    except (ValueError, SyntaxError):
        return name, value
