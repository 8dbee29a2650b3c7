"""Failed runs, and the one line that says whose code failed, where and why."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

from verification._sources import is_ours, is_users
from verification._text import printable


class RunError(RuntimeError):
    """A run could not finish, so it has no verdicts.

    The message says whose code failed, in which trial, and why. Bad arguments raise a ValueError
    instead.

    Examples
    --------
    >>> from verification import RunError, check_bound
    >>> try:
    ...     check_bound(lambda n: 1 / 0, "mean", only="*@memorizer,n=100,gamma=0.1")
    ... except RunError as error:
    ...     print(str(error).partition(" at ")[0])
    ...
    your bound, called with (n=100), failed: ZeroDivisionError('division by zero')
    """


@contextmanager
def blaming(culprit: str) -> Iterator[None]:
    """Turn a failure, or a call of `sys.exit`, into a `RunError` that names `culprit`."""
    try:
        yield
    except RunError:
        raise
    except (Exception, SystemExit) as error:
        raise RunError(f"{culprit} failed: {describe_failure(error)}") from error


def describe_failure(error: BaseException) -> str:
    """Say on one line what was raised, and where: "KeyError('age') at model.py, line 12".

    The place is the last line of the user's own code that ran. If none did, there is no place.
    """
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if error.__cause__ and frames and is_ours(frames[-1].f_code.co_filename):
        return printable(str(error))  # gapcheck raised it, and has described its cause
    # With several arguments, as in an OSError, the message says more than they do.
    what = repr(error) if len(error.args) <= 1 else f"{type(error).__name__}({str(error)!r})"
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        # Code that was sent to a worker keeps only its module's file, and a notebook has none.
        file = str(frame.f_globals.get("__file__") or frame.f_code.co_filename)
        generated = frame.f_code.co_filename == "<string>"  # such as a dataclass's methods
        if is_users(file) and not generated:
            place = f" at {PurePath(file).name}, line {line}"
    return printable(what + place)
