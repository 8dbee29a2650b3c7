"""Put a run's files on disk."""

from collections.abc import Iterable
from pathlib import Path

from verification._execution.folder import PathName, check_writable, replace_files
from verification._report.pages import PAGE_NAMES, REPORT_NAME, pages_of
from verification._report.paper import remove_stale_paper
from verification._results import FILE_NAME, Results

# A figure is made after the trials, but its file's name is checked before them.
PROFILE_FIGURES = (
    "barrier",
    "best_bound",
    "gap_against_n",
    "sandwich",
    "second_moment_against_n",
    "summary",
    "tail",
    "uniform_convergence",
)
ALL_FIGURES = (*PROFILE_FIGURES, "gaps", "own_bound", "sweep", "theorem")


def check_report_folder(out: PathName, figures: Iterable[str]) -> None:
    """Refuse, before a run, a folder where a report with these figures could not be written."""
    check_writable(out, [FILE_NAME, *PAGE_NAMES, *map(_file_of, figures)])


def write_report(results: Results, out: PathName) -> Path:
    """Write a run's results, its report and its figures into a folder.

    The files are results.json, report.md and a PNG for each figure. A long report links to further
    pages, named report-*.md. They replace an earlier run's, whose other files are deleted. An
    earlier file that you have edited is kept under another name, such as earlier-report.md. What
    `gapcheck report --paper` made from other results is removed too.

    Parameters
    ----------
    results : Results
        The run. For an `Audit`, give its attribute `results`.
    out : path
        The folder. It is made if it does not exist.

    Returns
    -------
    pathlib.Path
        The path of report.md.

    Raises
    ------
    ValueError
        If the folder holds a file of one of those names that is not gapcheck's. Nothing is written.

    Examples
    --------
    >>> import tempfile
    >>> from verification import verify
    >>> results = verify(only="stability.mean@memorizer,n=100,*", jobs=1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report = write_report(results, folder)
    ...     report.name, Results.load(folder).checks == results.checks
    ...
    ('report.md', True)
    """
    return _write(results, {FILE_NAME: results.to_json().encode()} | _pages(results), out)


def write_pages(results: Results, out: PathName) -> Path:
    """Write the report and the figures, and leave `results.json` as it is."""
    return _write(results, _pages(results), out)


def _write(results: Results, files: dict[str, bytes], out: PathName) -> Path:
    replace_files(out, files, stale=[*PAGE_NAMES, *map(_file_of, ALL_FIGURES)])
    remove_stale_paper(results, out)
    return Path(out) / REPORT_NAME


def _pages(results: Results) -> dict[str, bytes]:
    pages, figures = pages_of(results)
    # The report quotes file names, which need not be UTF-8.
    files = {name: page.encode(errors="backslashreplace") for name, page in pages.items()}
    if not figures:
        return files
    from verification._report.drawing import png  # Matplotlib is slow to import

    return {_file_of(figure.name): png(figure) for figure in figures} | files


def _file_of(figure: str) -> str:
    return f"{figure}.png"
