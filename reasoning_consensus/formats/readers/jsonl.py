"""Our own file format, as JSON Lines or a JSON array, and rows of traces that stand among it."""

from collections import deque
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File, Origin
from reasoning_consensus.formats.readers.gather import Spool
from reasoning_consensus.formats.readers.json_objects import first_object, is_document, read_objects
from reasoning_consensus.formats.readers.tables.column_names import USUAL, folded, named
from reasoning_consensus.formats.readers.tables.containers import is_parquet
from reasoning_consensus.formats.readers.tables.grids import FileTable, check_width
from reasoning_consensus.formats.readers.tables.rows import is_whole, questions

_LINES_TRIED = 100  # the first may be bad
_OF_A_ROW = f"answer {USUAL['choices']} {USUAL['gold']} {USUAL['text']}".split()

# An origin, and the names of the model and the text. Rows that name them otherwise are another
# table, as where the output of two scripts was joined.
_Key = tuple[str, tuple[str, ...], tuple[str, ...]]
_UNANSWERED = "unanswered"


def is_jsonl(file: File) -> bool:
    """A line with a `question` settles it, whatever else that has and the file is called."""
    if file.is_zip or is_parquet(file):
        return False
    if file.options.get("columns") or file.options.get("gold_base") is not None:
        return is_whole(first_object(file))
    tried = (line.fields for line in islice(read_objects(file), _LINES_TRIED))
    if is_document(file):
        return any(map(is_whole, tried))
    return any("question" in fields for fields in tried)


def is_trace_row(fields: Mapping[str, object], origin: Origin) -> bool:
    """It has a trace as a table has one. An export with no traces may have such metadata."""
    if not fields or fields.get("traces") or "weighting" in fields:
        return False
    mapped = origin.options.get("columns") or {}
    has_text, has_model = (mapped.get(field, named(field, fields)) for field in ("text", "model"))
    return bool(has_text and (has_model or origin.options.get("trace_model")))


def read_jsonl(file: File) -> Iterator[Line]:
    first = first_object(file)
    unread = [
        name for name in first if folded(name) in _OF_A_ROW and name not in ("choices", "gold")
    ]
    if unread and not is_whole(first) and not is_trace_row(first, file):
        names = ", ".join(unread)
        file.notes = [f"only metadata here: {names}; --format json reads the lines as a table"]
    return read_objects(file)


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
            table = FileTable(list(header), partial(self._spool.get, key))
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
