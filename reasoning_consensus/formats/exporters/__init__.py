"""The export formats. Each holds one question in memory at a time."""

import json
from collections.abc import Callable, Iterable, Iterator

from reasoning_consensus.formats.exporters.flat_rows import Snapshot
from reasoning_consensus.formats.exporters.graphml import graphml
from reasoning_consensus.formats.exporters.json_lines import export_line
from reasoning_consensus.formats.exporters.mermaid import mermaid
from reasoning_consensus.formats.exporters.spreadsheet import claim_table
from reasoning_consensus.records.queries import ExportFormat

MEDIA_TYPES: dict[ExportFormat, str] = {
    "jsonl": "application/x-ndjson",
    "graphml": "application/graphml+xml",
    "mermaid": "text/vnd.mermaid",
    "csv": "text/csv",
    "html": "text/html",
}
SUFFIXES: dict[ExportFormat, str] = {
    "jsonl": ".jsonl",
    "graphml": ".graphml",
    "mermaid": ".mmd",
    "csv": ".csv",
    "html": ".html",
}


def render(format: ExportFormat, snapshots: Iterable[Snapshot]) -> Iterator[str]:
    """The file's text in pieces, to be written as UTF-8 with line ends untranslated."""
    return _WRITERS[format](snapshots)


def _json_lines(snapshots: Iterable[Snapshot]) -> Iterator[str]:
    return (json.dumps(export_line(*snapshot)) + "\n" for snapshot in snapshots)


_WRITERS: dict[ExportFormat, Callable[[Iterable[Snapshot]], Iterator[str]]] = {
    "jsonl": _json_lines,
    "graphml": graphml,
    "mermaid": mermaid,
    "csv": claim_table,
}
