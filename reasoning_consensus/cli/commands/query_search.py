"""`query` and `search`: ask across questions, in Cypher or by meaning."""

import json
import sys
from collections.abc import Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from pydantic import JsonValue

from reasoning_consensus.audit.wording import count
from reasoning_consensus.cli.options import AsJson, Collection
from reasoning_consensus.cli.render.query_results import print_hits, print_library, print_rows
from reasoning_consensus.cli.render.terminal import notice, print_json
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.cypher.query_library import bind
from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.exporters.spreadsheet import csv_lines
from reasoning_consensus.records.queries import MAX_HITS, NamedQuery

_MAX_FILE_BYTES = 1_000_000  # far past the longest query, whose own limit has the better message


def query(
    name_or_cypher: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME_OR_CYPHER]",
            help="A library query's name, Cypher, or - to read standard input.",
        ),
    ] = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            "--param", "-p", metavar="K=V", help="A parameter: JSON if it parses, or else text."
        ),
    ] = None,
    file: Annotated[
        Path | None, typer.Option("--file", metavar="FILE", help="Read the Cypher from a file.")
    ] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print a library query, ready to paste into Browser.")
    ] = False,
    max_rows: Annotated[int, typer.Option(metavar="N", min=1, help="Stop after N rows.")] = 1_000,
    timeout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Give up after this long, not after query_seconds."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of row objects.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Run a library query or read-only Cypher. With no argument, list the library."""
    if as_json and as_csv:
        raise InputError("Give --json or --csv, not both.")
    text = _text(name_or_cypher, file)
    with Consensus(query_seconds=timeout) as store:
        library = {named.name: named for named in store.queries()}
        named = library.get((text or "").strip())
        parameters = _parameters(param or (), named)
        if show:
            if not named:
                raise InputError(
                    "--show needs a library query's name. `consensus query` lists them."
                )
            print(_for_browser(named, parameters))
            return
        if text is None:
            _list(library.values(), as_json, as_csv)
            return
        table = store.query(text, parameters, max_rows=max_rows)
    if as_json:
        print_json(table.rows)
    elif as_csv:
        _print_csv(table.columns, table.rows)
    else:
        print_rows(table)
    if table.truncated:
        notice(
            f"Stopped after {count(max_rows, 'row')}; there are more. Raise --max-rows.", "yellow"
        )


def _text(argument: str | None, file: Path | None) -> str | None:
    if file and argument is not None:
        raise InputError("Give a query or --file, not both.")
    if not file and argument != "-":
        return argument
    try:
        if not file:
            return sys.stdin.read(_MAX_FILE_BYTES)
        with file.open(encoding="utf-8-sig") as opened:
            return opened.read(_MAX_FILE_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {file or 'standard input'}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{file or 'Standard input'} is not UTF-8 text.") from None


def _parameters(pairs: Iterable[str], named: NamedQuery | None) -> dict[str, JsonValue]:
    """A library query knows its parameters' types, so it takes each value as it was typed."""
    parameters = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not name or not equals:
            raise InputError(f"Write --param as NAME=VALUE, not {pair!r}.")
        parameters[name] = value if named else _parsed(value)
    return parameters


def _parsed(value: str) -> JsonValue:
    def not_json(constant: str) -> NoReturn:
        raise ValueError(constant)

    try:
        parsed: JsonValue = json.loads(value, parse_constant=not_json)
    except (ValueError, RecursionError):
        return value
    return parsed


def _for_browser(named: NamedQuery, given: Mapping[str, JsonValue]) -> str:
    """Browser takes its parameters from a command before the query."""
    examples = {p.name: p.example for p in named.parameters if p.required}
    values = bind(named, examples | dict(given))
    listed = ", ".join(f"{name}: {json.dumps(value)}" for name, value in values.items())
    return f":param {{{listed}}};\n" * bool(values) + named.cypher.rstrip()


def _list(library: Iterable[NamedQuery], as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(list(library))
    elif as_csv:
        _print_csv(list(NamedQuery.model_fields), (named.model_dump() for named in library))
    else:
        print_library(library)


def _print_csv(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(line.encode() for line in csv_lines(columns, rows))
    sys.stdout.buffer.flush()


class Type(StrEnum):
    Planning = "Planning"
    Fact = "Fact"
    Reasoning = "Reasoning"
    Conclusion = "Conclusion"


def search(
    text: Annotated[str, typer.Argument(help="A sentence or a few words.")],
    limit: Annotated[
        int,
        typer.Option("--limit", "-k", metavar="N", min=1, max=MAX_HITS, help="How many claims."),
    ] = 10,
    collection: Collection = None,
    type: Annotated[
        Type | None, typer.Option(case_sensitive=False, help="Only claims of this type.")
    ] = None,
    min_weight: Annotated[
        float | None, typer.Option(metavar="W", help="Only claims of at least this weight.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Find claims by meaning, across questions."""
    with Consensus() as store:
        hits = store.search(
            text,
            k=limit,
            collection=collection,
            type=type.value if type else None,
            min_weight=min_weight,
        )
    (print_json if as_json else print_hits)(hits)
