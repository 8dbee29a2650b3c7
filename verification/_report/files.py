"""Put a run's files on disk."""

import os
import tempfile
from pathlib import Path

from verification._report.markdown import render
from verification._results import FILE_NAME, Results

REPORT_NAME = "report.md"


def check_writable(out: str | os.PathLike[str]) -> None:
    """Refuse a folder that cannot be written, before a long run and without creating it."""
    folder = Path(out).absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise ValueError(f"cannot write to the folder {out}: {error.strerror}") from None


def write_report(results: Results, out: str | os.PathLike[str]) -> Path:
    """Write `results.json`, `report.md` and the figures into `out`; return the report's path."""
    replace_files(Path(out), {FILE_NAME: results.to_json().encode()})
    return write_pages(results, Path(out))


def write_pages(results: Results, folder: Path) -> Path:
    from verification._report.drawing import png  # Matplotlib is slow to import

    figures = {f"{figure.name}.png": png(figure) for figure in results.figures}
    replace_files(folder, figures | {REPORT_NAME: render(results).encode()})
    return folder / REPORT_NAME


def replace_files(folder: Path, files: dict[str, bytes]) -> None:
    """Write every file in full before any takes the place of an older one."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".writing-") as staging:
        for name, content in files.items():
            Path(staging, name).write_bytes(content)
        for name in files:
            Path(staging, name).replace(folder / name)
