"""Progress on standard error: a bar on a terminal, and plain lines in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import rich.progress
from rich.console import Console

from verification._harness.driver import Progress


@contextmanager
def show_progress() -> Iterator[Progress]:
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
    if 5 * done // total != 5 * (done - 1) // total:  # at the start, then at each fifth
        print(f"{stage}: {done:,} of {total:,}", file=sys.stderr, flush=True)
