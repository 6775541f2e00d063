"""Rows of a table of traces that stand among the lines of our own format, or come as dicts."""

from collections import deque
from collections.abc import Iterator
from functools import partial

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.readers.files import Origin
from reasoning_consensus.formats.readers.grids import Table, check_width
from reasoning_consensus.formats.readers.lines import Line
from reasoning_consensus.formats.readers.names import named
from reasoning_consensus.formats.readers.native import is_trace_row, is_whole
from reasoning_consensus.formats.readers.spool import Spool
from reasoning_consensus.formats.readers.tables import questions

# An origin, and the names of the model and the text. Rows that name them otherwise are another
# table, as where the output of two scripts was joined.
_Key = tuple[str, tuple[str, ...], tuple[str, ...]]
_UNANSWERED = "unanswered"


class TraceRows:
    """They are set aside, since a later row may add to the same question."""

    def __init__(self, spool: Spool[Line]) -> None:
        self._spool = spool
        self._tables: dict[_Key, tuple[Origin, dict[str, None]]] = {}

    def take(self, origin: Origin, line: Line) -> bool:
        """Say whether the line is such a row, or may be one that lacks its reply."""
        try:
            if is_trace_row(line.fields, origin):
                self._add(origin, _key(origin.name, line), line)
            elif _names_only_a_model(line):
                self._spool.add(_UNANSWERED, line)
            else:
                return False
        except RecursionError:
            return False  # the file format refuses it for that
        return True

    def give_back(self) -> Iterator[Line]:
        """The lines that name a model and no reply, and stand among no rows: those are questions.
        Any other is a call that failed, and joins its table as a row with a blank cell would."""
        tables = {(name, models): (name, models, texts) for name, models, texts in self._tables}
        for line in self._spool.get(_UNANSWERED):
            if key := tables.get(_key(line.file, line)[:2]):
                self._add(self._tables[key][0], key, line)
            else:
                yield line

    def _add(self, origin: Origin, key: _Key, line: Line) -> None:
        cells = {name: cell for name, cell in line.fields.items() if name != "traces"}
        self._spool.add(key, line.holding(cells))
        _, header = self._tables.setdefault(key, (origin, {}))
        header |= dict.fromkeys(cells)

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


def _key(origin: str, line: Line) -> _Key:
    return origin, tuple(named("model", line.fields)), tuple(named("text", line.fields))


def _names_only_a_model(line: Line) -> bool:
    return not is_whole(line.fields) and bool(named("model", line.fields))
