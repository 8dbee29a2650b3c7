"""The flags that say where a table is in its file, and how it is written."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from verification._cli.options import option, whole_number

if TYPE_CHECKING:
    from verification._tables import ReadOptions

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class FileFlags:
    sep: Annotated[str | None, option("CHAR", "The separator of cells, or tab.")] = None
    decimal: Annotated[str | None, option("CHAR", "The decimal mark: a point or a comma.")] = None
    encoding: Annotated[str | None, option("NAME", "Such as cp1252; UTF-8 by default.")] = None
    skip_rows: Annotated[int | None, whole_number("Lines above the header.")] = None
    no_header: Annotated[
        bool, typer.Option("--no-header", help="The first row is data. Name columns 1, 2, 3, ...")
    ] = False
    sheet: Annotated[str | None, option("NAME", "The sheet of a workbook to read.")] = None

    def read_options(self, **others: Any) -> "ReadOptions":
        """Return the reader's options, with any others that the command takes."""
        from verification._tables import ReadOptions

        return ReadOptions(**vars(self), **others)


def with_file_flags(command: Callable[..., Result]) -> Callable[..., Result]:
    """Give a command a flag for each field of `FileFlags`, and pass them to it as `file_flags`.

    Typer makes a flag of each parameter in a signature, and has no groups of flags to share.
    """
    flags = inspect.signature(FileFlags).parameters
    own = dict(inspect.signature(command).parameters)
    del own["file_flags"]

    @functools.wraps(command)
    def run(**arguments: Any) -> Result:
        given = {name: arguments.pop(name) for name in flags}
        return command(file_flags=FileFlags(**given), **arguments)

    run.__signature__ = inspect.Signature([*own.values(), *flags.values()])  # type: ignore[attr-defined]
    return run
