"""The folder `paper`: a run's figures as PDF, and its tables as LaTeX and CSV."""

import csv
import hashlib
import io
import logging
import re
from pathlib import Path

from verification._execution.folder import PathName, replace_listed_files
from verification._execution.ownership import WORK, Written
from verification._report import latex
from verification._report.methods import with_marks
from verification._report.pages import pages_of
from verification._report.reproduce import command
from verification._report.tables import tables_of
from verification._results import Results, TableRecord
from verification._text import printable

_FOLDER = "paper"
_SOURCE = "source"  # holds a digest of the results that the files were made from
_LONGEST_NAME = 60
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+")
_NEGATIVE = re.compile(r"-[\d.]+(e-?\d+)?%?( ± [\d.]+(e-?\d+)?)?")


def write_paper(results: Results, out: PathName) -> Path:
    from verification._report.drawing import pdf  # Matplotlib is slow to import

    files: dict[str, bytes] = {}
    captions = [f"From: {command(results)}"]
    for figure in pages_of(results)[1]:
        files[f"{figure.name}.pdf"] = pdf(with_marks(figure))
        captions.append(f"{figure.name}.pdf: {figure.title}. {figure.caption}")
    for table in tables_of(results):
        name = _free_name(table.title, files)
        files[f"{name}.tex"] = latex.table(table, name).encode("ascii")
        files[f"{name}.csv"] = _csv(table).encode()
        captions.append(f"{name}.tex, {name}.csv: {table.title}. {table.caption}")
    files["captions.txt"] = ("\n\n".join(map(printable, captions)) + "\n").encode()
    folder = Path(out) / _FOLDER
    replace_listed_files(folder, files)
    (folder / WORK / _SOURCE).write_text(_digest(results))
    return folder


def remove_stale_paper(results: Results, out: PathName) -> None:
    """Remove the files that were made from other results, so that no paper quotes them as these."""
    folder = Path(out) / _FOLDER
    source = folder / WORK / _SOURCE
    if not Written(folder).digests or (source.exists() and source.read_text() == _digest(results)):
        return
    replace_listed_files(folder, {})
    logging.getLogger("gapcheck").warning(
        f"The earlier run's figures and tables in {folder} are removed; "
        "gapcheck report --paper writes this run's."
    )


def _digest(results: Results) -> str:
    return hashlib.sha256(results.model_copy(update={"timing": {}}).to_json().encode()).hexdigest()


def _free_name(title: str, files: dict[str, bytes]) -> str:
    first = "_".join(re.findall("[a-z0-9]+", title.lower()))[:_LONGEST_NAME] or "table"
    name, count = first, 1
    while f"{name}.tex" in files:
        count += 1
        name = f"{first}_{count}"
    return name


def _csv(table: TableRecord) -> str:
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_csv_cell, row) for row in [table.header, *table.rows])
    return buffer.getvalue()


def _csv_cell(cell: str) -> str:
    """Write numbers as programs read them, and keep a spreadsheet from running text."""
    cell = printable(cell)
    if cell == "–":
        return ""
    if _GROUPED.fullmatch(cell):
        return cell.replace(",", "")
    is_formula = cell.startswith(("=", "+", "-", "@")) and not _NEGATIVE.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
