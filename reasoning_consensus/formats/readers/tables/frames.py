"""A pandas DataFrame as a table, with the cells that it would have as Parquet."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from reasoning_consensus.formats.lines import TOO_DEEP, Line, ReadOptions
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.formats.readers.tables.grids import FileTable, check_width, distinct, plain

FRAME = "dataframe"


class FrameFile(File):
    """It has no bytes, so only the formats that go by a table's columns can recognise it."""

    def __init__(self, frame: Any, name: str, options: ReadOptions, seed: int) -> None:
        super().__init__(os.devnull, options, seed)
        self.name = name
        self.frame = frame

    def table(self) -> FileTable:
        frame = self.frame
        # An index with a name is a column, as after set_index. Any other only numbers the rows.
        levels = [name for name in frame.index.names if name is not None]
        frame = frame.reset_index([name for name in levels if name not in frame.columns])
        check_width(self, len(frame.columns))
        header = distinct([*map(_title, frame.columns)])

        def rows() -> Iterator[Line]:
            for number, cells in enumerate(frame.itertuples(index=False, name=None), start=1):
                line = Line(self.name, number, unit="row")
                try:
                    yield line.holding(plain(_native(dict(zip(header, cells, strict=True)))))
                except RecursionError:
                    yield line.bad(None, TOO_DEEP)

        return FileTable(header, rows)


def _title(label: object) -> object:
    """A label of several levels is joined with dots, as `json_normalize` would name it."""
    if isinstance(label, tuple):
        return ".".join(str(level) for level in label if level != "")
    return _native(label)


def _native(cell: object) -> object:
    """Without the types of NumPy and pandas, and with None for each kind of missing value."""
    import numpy
    import pandas

    if isinstance(cell, numpy.ndarray | numpy.number | numpy.bool_ | numpy.str_):
        cell = cell.tolist()
    if isinstance(cell, Mapping):
        return {str(name): _native(item) for name, item in cell.items()}
    if isinstance(cell, list | tuple):
        return [*map(_native, cell)]
    return None if pandas.isna(cell) is True else cell
