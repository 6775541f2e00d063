"""Our own file format, as JSON Lines or as a JSON array."""

from collections.abc import Iterator, Mapping
from itertools import islice

from reasoning_consensus.formats.readers.files import File, Origin
from reasoning_consensus.formats.readers.lines import Line
from reasoning_consensus.formats.readers.names import USUAL, folded, named
from reasoning_consensus.formats.readers.objects import first_object, is_document, read_objects
from reasoning_consensus.formats.readers.parquet import is_parquet

_LINES_TRIED = 100  # the first may be bad
_OF_A_ROW = f"answer {USUAL['choices']} {USUAL['gold']} {USUAL['text']}".split()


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


def is_whole(item: Mapping[str, object]) -> bool:
    """It can be no row of a table."""
    return "question" in item and ("traces" in item or "weighting" in item)


def is_trace_row(fields: Mapping[str, object], origin: Origin) -> bool:
    """It has a trace as a table has one. An export with no traces may have such metadata."""
    if fields.get("traces") or "weighting" in fields:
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
