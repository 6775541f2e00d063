"""`export`: write questions as a file."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from reasoning_consensus.cli.options import Collection, Ids
from reasoning_consensus.cli.render.terminal import notice
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError
from reasoning_consensus.records.queries import ExportFormat


def export(
    ids: Ids = None,
    collection: Collection = None,
    format: Annotated[ExportFormat, typer.Option(help="The file format.")] = "jsonl",
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="Report on this revision of the one question.")
    ] = None,
) -> None:
    """Write questions as JSON Lines, ready to ingest elsewhere, or their graphs for other tools."""
    with Consensus() as store:
        lines = store.export_as(format, *ids or (), collection=collection, revision=revision)
        if output:
            _write_whole(output, lines)
            notice(f"Wrote {output}")
        else:
            sys.stdout.buffer.writelines(line.encode() for line in lines)


def _write_whole(path: Path, lines: Iterable[str]) -> None:
    """An export that breaks off must not replace an earlier, whole one."""
    special = path.is_symlink() or (path.exists() and not path.is_file())  # such as /dev/stdout
    draft = path if special else path.with_name(f"{path.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
        if not special:
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check --output.") from None
