"""The library, a query's rows and a search's hits, for a person."""

import json
from collections.abc import Iterable, Sequence

from pydantic import JsonValue
from rich.cells import cell_len
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text

from reasoning_consensus.audit.wording import count
from reasoning_consensus.cli.render.terminal import notice, out, plain
from reasoning_consensus.records.queries import Hit, NamedQuery, Table

_CELL_CHARACTERS = 400
_NARROWEST = 24  # for a column whose text wraps; below it, sentences are hard to read
_GUTTER = 2


def print_library(library: Iterable[NamedQuery]) -> None:
    for named in library:
        usage = " ".join(f"{p.name}=…" if p.required else f"[{p.name}]" for p in named.parameters)
        out.print(Text.assemble((named.name, "bold"), "  ", (usage, "dim")))
        out.print(Padding.indent(plain(named.description), 4))
    notice("\nRun one with `consensus query NAME --param K=V`. --show explains its parameters.")


def print_rows(table: Table) -> None:
    """A table if the columns fit side by side, or else a block for each row."""
    if not table.rows:
        notice("No rows.")
        return
    headers = [plain(column, "bold", _CELL_CHARACTERS) for column in table.columns]
    texts = [[_text(value) for value in row.values()] for row in table.rows]
    rows = [[plain(text, limit=_CELL_CHARACTERS) for text in row] for row in texts]
    stacked = [Text(header.plain.replace("_", "_\n"), "bold") for header in headers]
    grid = _side_by_side(table, headers, rows) or _side_by_side(table, stacked, rows)
    out.print(grid or _blocks(headers, rows))
    if any(len(text) > _CELL_CHARACTERS for row in texts for text in row):
        notice("Long values are cut short. --json and --csv have them whole.", "dim")


def _side_by_side(
    table: Table, headers: Sequence[Text], rows: Sequence[Sequence[Text]]
) -> Grid | None:
    widths = _widths(list(zip(headers, *rows, strict=True)))
    if widths is None:
        return None
    grid = Grid(box=None, pad_edge=False)
    for header, column, width in zip(headers, table.columns, widths, strict=True):
        numbers = all(type(row[column]) in (int, float, type(None)) for row in table.rows)
        grid.add_column(
            header, width=width, overflow="fold", justify="right" if numbers else "left"
        )
    for row in rows:
        grid.add_row(*row)
    return grid


def _widths(columns: Sequence[Sequence[Text]]) -> list[int] | None:
    """The widest columns give way, but never so far as to split an id or a number."""
    full, words = ([_longest(column, by) for column in columns] for by in ("\n", None))
    room = out.width - _GUTTER * (len(columns) - 1)
    for cap in range(max(room, _NARROWEST), _NARROWEST - 1, -1):
        widths = [min(width, max(cap, word)) for width, word in zip(full, words, strict=True)]
        if sum(widths) <= room:
            return widths
    return None


def _longest(cells: Iterable[Text], separator: str | None) -> int:
    return max([1, *(cell_len(part) for cell in cells for part in cell.plain.split(separator))])


def _blocks(headers: Sequence[Text], rows: Iterable[Sequence[Text]]) -> Grid:
    grid = Grid.grid(padding=(0, _GUTTER))
    grid.add_column(overflow="fold", max_width=out.width // 3)
    grid.add_column(overflow="fold")
    for row in rows:
        if grid.rows:
            grid.add_row()
        for header, cell in zip(headers, row, strict=True):
            grid.add_row(header, cell)
    return grid


def _text(value: JsonValue) -> str:
    match value:
        case None:
            return ""
        case str():
            return value
        case float():
            return f"{value:.4g}" if abs(value) < 100 else f"{value:.2f}".rstrip("0").rstrip(".")
        case list() if all(isinstance(item, str | int | float) for item in value):
            texts = [_text(item) for item in value]
            return ("; " if any(" " in text for text in texts) else ", ").join(texts)
    return json.dumps(value, ensure_ascii=False)


def print_hits(hits: Sequence[Hit]) -> None:
    if not hits:
        notice("No claim was found. Loosen the filters, or see `consensus status`.")
        return
    table = Grid(box=None, pad_edge=False)
    table.add_column("cosine", justify="right", no_wrap=True)
    table.add_column("claim", overflow="fold")
    for hit in hits:
        cell = plain(hit.text, limit=_CELL_CHARACTERS)
        if hit.wording != hit.text:
            cell.append("\n").append(
                plain(f"also worded: {hit.wording}", "italic", _CELL_CHARACTERS)
            )
        about = f"{hit.type} {hit.id}, weight {hit.weight:.3g}, {count(hit.traces, 'trace')}"
        cell.append("\n").append(plain(f"{hit.question_id} in {hit.collection}: {about}", "dim"))
        table.add_row(f"{hit.similarity:.2f}", cell)
    out.print(table)
