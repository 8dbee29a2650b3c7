"""Load Parquet files, as the data frames that pandas reads from them."""

from dataclasses import replace
from pathlib import Path

from pyarrow import ArrowException
from pyarrow.parquet import ParquetFile

from verification._tables import memory
from verification._tables.cells import Cells
from verification._tables.names import cleaned
from verification._tables.refusals import check_size
from verification._tables.table import ReadOptions


def load(path: Path, target: str | None, options: ReadOptions) -> Cells:
    try:
        with path.open("rb") as stream:
            # The options here and below keep the table from being in memory twice.
            file = ParquetFile(stream, pre_buffer=False, buffer_size=2**16)
            check_size(rows=file.metadata.num_rows, columns=len(file.schema_arrow.names))
            frame = file.read(use_threads=False).to_pandas(split_blocks=True, self_destruct=True)
    except ArrowException as error:
        cause = cleaned(str(error).partition("\n")[0])
        raise ValueError(f"the table cannot be read: {cause[:200]}") from error
    # pyarrow restores a Categorical of text, but reads one of numbers as plain numbers.
    described = (file.schema_arrow.pandas_metadata or {}).get("columns", [])
    labels = {str(column["name"]) for column in described if column["pandas_type"] == "categorical"}
    if coded := [name for name in frame.columns if str(name) in labels]:
        frame = frame.astype(dict.fromkeys(coded, "category"))
    cells = memory.load(memory.with_named_levels(frame, target, options), options.decimal)
    return replace(cells, rows=cells.rows + 1, place="row {}")
