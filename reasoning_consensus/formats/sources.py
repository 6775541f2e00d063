"""Where questions come from: files, streamed a line at a time, and dicts."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from reasoning_consensus.errors import InputError

MAX_LINE_BYTES = 256 * 2**20

Source = str | os.PathLike[str] | Mapping[str, object]


@dataclass(frozen=True)
class Line:
    """A question's place and its JSON, not yet understood."""

    file: str
    number: int
    content: bytes | Mapping[str, object]


def read_sources(sources: Sequence[Source]) -> Iterator[Line]:
    """Refuses a missing file at once, before any line is read."""
    readers: list[Iterator[Line]] = []
    for number, source in enumerate(sources, start=1):
        if isinstance(source, Mapping):
            readers.append(iter([Line("<argument>", number, source)]))
        elif not isinstance(source, str | os.PathLike):
            raise InputError(
                f"A source is a path or a dict, not a {type(source).__name__}. "
                "Pass a list of them as ingest(*sources)."
            )
        elif Path(source).is_dir():
            raise InputError(f"{source} is a folder. Name the JSON Lines files in it.")
        elif not Path(source).exists():
            raise InputError(f"There is no file {source}. Check the path.")
        else:
            readers.append(_read_file(Path(source)))
    return chain.from_iterable(readers)


def read_text(path: Path) -> str:
    """A question's context, the same however the file ends its lines."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_LINE_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as plain text in UTF-8.") from None
    if not text.strip():
        raise InputError(f"{path} is empty. Put the context in it, or leave out --context.")
    return text.strip()


def _read_file(path: Path) -> Iterator[Line]:
    try:
        with path.open("rb") as file:
            for number, content in enumerate(_bounded_lines(file), start=1):
                if content.removeprefix(BOM_UTF8).strip():
                    yield Line(str(path), number, content)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _bounded_lines(file: BinaryIO) -> Iterator[bytes]:
    """Of a line past the limit, only enough to see that it is."""
    while line := file.readline(MAX_LINE_BYTES + 1):
        yield line
        while line and not line.endswith(b"\n"):
            line = file.readline(2**20)
