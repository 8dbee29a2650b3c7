"""Carry on when the reader of our output has left, as `head` does."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO


class _Forgiving:
    """A stream that drops what is written to it once its pipe is closed."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with self._guarded():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._guarded():
            self._stream.flush()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Otherwise Python would fail again as it exits, and change the exit status.
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if not isinstance(error, BrokenPipeError):
                raise


def forgive_closed_pipes() -> None:
    sys.stdout, sys.stderr = _Forgiving(sys.stdout), _Forgiving(sys.stderr)


@contextmanager
def outliving_readers() -> Iterator[None]:
    """Forgive closed pipes for the length of one command."""
    usual = sys.stdout, sys.stderr
    forgive_closed_pipes()
    try:
        yield
    finally:
        with suppress(OSError):  # the command has failed already, if anything is left to flush
            sys.stdout.flush()
        sys.stdout, sys.stderr = usual
