"""The `gapcheck` command."""

import io
import sys
from collections.abc import Sequence
from importlib.metadata import version
from typing import Annotated

import typer

from verification._cli.audit import audit
from verification._cli.bound import bound
from verification._cli.claims import claims
from verification._cli.plan_holdout import holdout
from verification._cli.plan_learner import learner
from verification._cli.refute import refute, replay
from verification._cli.runs import report, verify
from verification._harness.instances import RunError
from verification._text import printable

_BAD_INPUT, _FAILED, _INTERRUPTED = 2, 3, 130

_app = typer.Typer(
    help="Put generalization theorems to the test.",
    epilog="Exit status: 0, nothing unexpected; 1, an unexpected verdict, a refuted conjecture "
    "or a rejected certificate; 2, bad input; 3, the run failed.",
    add_completion=False,
    rich_markup_mode=None,
)
for _command in (verify, audit, refute, replay, report, claims, bound):
    _app.command()(_command)
_plan = typer.Typer(help="Work out what a target needs.", rich_markup_mode=None)
for _target in (holdout, learner):
    _plan.command()(_target)
_app.add_typer(_plan, name="plan")


def _version(asked: bool) -> None:
    if asked:
        print(f"gapcheck {version('gapcheck')}")
        raise typer.Exit


@_app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. An error becomes one line that names the cause."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the statements are not ASCII
    try:
        status = int(_app(words or ["--help"], prog_name="gapcheck", standalone_mode=False) or 0)
        if status != _INTERRUPTED:
            return status
        message = "interrupted"
    except typer.TyperException as error:
        message, status = error.format_message(), _BAD_INPUT
    except ValueError as error:
        message, status = str(error), _BAD_INPUT
    except (RunError, OSError) as error:
        message, status = f"the run failed: {error}", _FAILED
    except Exception as error:  # Python's own status for it, 1, would read as a violated theorem
        message, status = f"the run failed: {error!r}", _FAILED
    print(f"gapcheck: {printable(message)}", file=sys.stderr)
    return status
