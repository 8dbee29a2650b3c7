"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from verification._harness.driver import Progress


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr, flush=True)  # which the bar may redirect


@contextmanager
def show_progress() -> Iterator[Progress]:
    logger, handler = logging.getLogger("gapcheck"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield from _steps()
    finally:
        logger.removeHandler(handler)


def _steps() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _log
        return
    with rich.progress.Progress(console=Console(stderr=True), transient=True) as bar:
        tasks: dict[str, rich.progress.TaskID] = {}

        def draw(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
            bar.update(tasks[stage], completed=done)

        yield draw


def _log(stage: str, done: int, total: int) -> None:
    parts = 5 if total < 10_000 else 50
    if parts * done // total != parts * (done - 1) // total:
        print(f"{stage}: {done:,} of {total:,}", file=sys.stderr, flush=True)
