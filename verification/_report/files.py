"""Put a run's files on disk."""

from pathlib import Path

from verification._execution.folder import PathName, replace_files
from verification._report.markdown import render
from verification._results import FILE_NAME, Results

REPORT_NAME = "report.md"


def write_report(results: Results, out: PathName) -> Path:
    """Write `results.json`, `report.md` and the figures into `out`; return the report's path."""
    replace_files(out, {FILE_NAME: results.to_json().encode()} | pages(results))
    return Path(out) / REPORT_NAME


def pages(results: Results) -> dict[str, bytes]:
    from verification._report.drawing import png  # Matplotlib is slow to import

    figures = {f"{figure.name}.png": png(figure) for figure in results.figures}
    return figures | {REPORT_NAME: render(results).encode()}
