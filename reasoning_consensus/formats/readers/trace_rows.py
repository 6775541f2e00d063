"""Rows of a table of traces that stand among the lines of our own format, or come as dicts."""

from collections import deque
from collections.abc import Iterator
from functools import partial

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.readers.files import Origin
from reasoning_consensus.formats.readers.grids import Table, check_width
from reasoning_consensus.formats.readers.lines import Line
from reasoning_consensus.formats.readers.names import named
from reasoning_consensus.formats.readers.native import is_trace_row
from reasoning_consensus.formats.readers.spool import Spool
from reasoning_consensus.formats.readers.tables import questions

# An origin, and the names of the text and the model. Rows that name them otherwise are another
# table, as where the output of two scripts was joined.
_Key = tuple[str, ...]


class TraceRows:
    """They are set aside, since a later row may add to the same question."""

    def __init__(self, spool: Spool[Line]) -> None:
        self._spool = spool
        self._tables: dict[_Key, tuple[Origin, dict[str, None]]] = {}

    def take(self, origin: Origin, line: Line) -> bool:
        """Say whether the line is such a row."""
        if not is_trace_row(line.fields, origin):
            return False
        cells = {name: cell for name, cell in line.fields.items() if name != "traces"}
        key = (origin.name, *named("text", cells), *named("model", cells))
        try:
            self._spool.add(key, line.holding(cells))
        except RecursionError:
            return False  # the file format refuses it for that
        _, header = self._tables.setdefault(key, (origin, {}))
        header |= dict.fromkeys(cells)
        return True

    def parts(self, *, may_stop: bool) -> Iterator[Line]:
        """Doubt about a table stops the run if it may, and otherwise makes each of its rows bad."""
        for key, (origin, header) in self._tables.items():
            table = Table(list(header), partial(self._spool.get, key))
            try:
                check_width(origin, len(header))
                deque(questions(origin, table), maxlen=0)
            except InputError as error:
                if may_stop:
                    raise
                yield from (row.bad(None, str(error).rstrip(".")) for row in table.rows())
            else:
                yield from questions(origin, table)
