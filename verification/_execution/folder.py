"""An output folder: one writer at a time, files replaced whole, and the work of unfinished runs."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import filelock

from verification._execution.identity import identity

PathName: TypeAlias = str | os.PathLike[str]

WORK = ".gapcheck"


def check_writable(out: PathName) -> None:
    """Refuse a folder that cannot be written, before a long run and without creating it."""
    folder = Path(out).absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise ValueError(f"cannot write to the folder {out}: {error.strerror}") from None


@contextmanager
def held(out: PathName) -> Iterator[Path]:
    """Hold the folder's lock, and yield the place for work. A thread may hold it twice."""
    work = Path(out).resolve() / WORK
    work.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(work / "lock", timeout=0, is_singleton=True).acquire()
    except filelock.Timeout:
        raise ValueError(f"another run is using {out}; wait, or choose another --out") from None
    with lock:
        (work / ".gitignore").write_text("*\n")
        yield work


@contextmanager
def chunk_folder(out: PathName, run: object) -> Iterator[Path]:
    """Yield the folder of the chunks of just this run. Only a run that finishes deletes it."""
    with held(out) as work:
        folder = work / identity(run)[:32]
        folder.mkdir(exist_ok=True)
        yield folder
        shutil.rmtree(folder)


def replace_files(out: PathName, files: Mapping[str, bytes]) -> None:
    """Write every file in full before any takes the place of an older one."""
    with held(out) as work:
        for name, content in files.items():
            with (work / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for name in files:
            (work / name).replace(work.parent / name)
