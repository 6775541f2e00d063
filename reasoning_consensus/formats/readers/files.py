"""Open a file, a pipe or standard input, gzipped or not, as often as its reader needs."""

import gzip
import io
import json
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cached_property, wraps
from pathlib import Path
from typing import IO, Any, AnyStr, BinaryIO, TextIO, TypeVar, cast

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import ReadOptions

# Before Python 3.14, zipfile cannot unpack Zstandard, which inspect_ai's logs may use.
if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile


MAX_LINE_BYTES = 256 * 2**20
# A compressed file may unpack to this, or to so many times its size if that is more.
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_UNPACKED_RATIO = 200  # traces pack about 5 to 1, and a run of one character 1,000 to 1

STDIN = "-"
_T = TypeVar("_T")
_HEAD_BYTES = 2**16


class Origin:
    """A file, or the dicts of one call."""

    def __init__(self, name: str, options: ReadOptions | None = None) -> None:
        self.name = name
        self.options = options or ReadOptions()
        # A dry run shows these: what the reader made of each column, and any other remarks.
        self.columns: dict[str, str] = {}
        self.notes: list[str] = []


class File(Origin):
    def __init__(
        self, source: str | os.PathLike[str], options: ReadOptions | None = None, seed: int = 0
    ) -> None:
        self.path = None if source == STDIN else Path(source)
        super().__init__(str(self.path or "<stdin>"), options)
        self.seed = seed
        self.format = ""
        self.found: dict[object, Any] = {}  # see `once_per_file`
        if self.path and self.path.is_dir():
            raise InputError(f"{source} is a folder. Name the files in it.")
        if self.path and not self.path.exists():
            raise InputError(f"There is no file {source}. Check the path.")

    @property
    def suffix(self) -> str:
        """`.csv` for `a.CSV.gz`."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @cached_property
    def head(self) -> bytes:
        """The first 64 KiB, unpacked."""
        with self.binary() as stream:
            return stream.read(_HEAD_BYTES)

    @cached_property
    def opening(self) -> str:
        """The head as text, only for recognising a format: undecodable bytes are replaced."""
        return self.head.decode(self._encoding, "replace").lstrip("\ufeff \t\r\n")

    @property
    def is_zip(self) -> bool:
        return self.head.startswith(b"PK\x03\x04")

    @contextmanager
    def binary(self) -> Iterator[BinaryIO]:
        """Unpacked, seekable and at its start."""
        try:
            with ExitStack() as stack:
                stream: BinaryIO = stack.enter_context(self._on_disk.open("rb"))
                if self._is_gzip:
                    stream = cast(BinaryIO, stack.enter_context(gzip.GzipFile(fileobj=stream)))
                yield stream
        except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, ZstdError) as error:
            raise InputError(f"{self.name} is damaged ({error}). Copy or save it again.") from None
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror or error}.") from None

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Without a byte-order mark, and with every line end as a newline."""
        encoding = self._encoding
        try:
            with (
                self.binary() as stream,
                io.TextIOWrapper(stream, encoding, "surrogatepass") as text,
            ):
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
        except UnicodeError:
            raise self.undecodable() from None

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        with self.binary() as stream, zipfile.ZipFile(stream) as archive:
            self.check_unpacked(sum(member.file_size for member in archive.infolist()))
            yield archive

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """The lines that are not blank, with their numbers. Each should be UTF-8."""
        with ExitStack() as stack:
            if not self._encoding.startswith("utf-8"):
                text = bounded_lines(stack.enter_context(self.text()))
                lines: Iterator[bytes] = (line.encode(errors="surrogatepass") for line in text)
            else:
                lines = bounded_lines(stack.enter_context(self.binary()))
            for number, line in enumerate(lines, start=1):
                if line.removeprefix(BOM_UTF8).strip():
                    yield number, line

    def check_unpacked(self, size: int) -> None:
        limit = max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * self._on_disk.stat().st_size)
        if size > limit:
            raise InputError(
                f"{self.name} unpacks to more than {limit >> 20:,} MiB, the limit for a file of "
                "its size. If that is right, give its content uncompressed."
            )

    def undecodable(self) -> InputError:
        return InputError(
            f"{self.name} is not text in {self._encoding.removesuffix('-sig').upper()}. Save it as "
            "UTF-8, or name its encoding, as in --encoding cp1252."
        )

    @property
    def _encoding(self) -> str:
        """A byte-order mark names its own."""
        return self.options.get("encoding") or json.detect_encoding(self.head)

    @cached_property
    def _is_gzip(self) -> bool:
        """It is unpacked once for a trial, so that nothing of a damaged file is stored."""
        with self._on_disk.open("rb") as stream:
            if stream.read(2) != b"\x1f\x8b":
                return False
            stream.seek(0)
            with gzip.GzipFile(fileobj=stream) as unpacked:
                while unpacked.read(2**20):
                    self.check_unpacked(unpacked.tell())
        return True

    @cached_property
    def _on_disk(self) -> Path:
        """A pipe can be read only once, so its content is kept in a temporary file."""
        if self.path and self.path.is_file():
            return self.path
        copy = tempfile.NamedTemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        with self.path.open("rb") if self.path else nullcontext(sys.stdin.buffer) as pipe:
            shutil.copyfileobj(pipe, copy)
        copy.flush()
        return Path(copy.name)


def once_per_file(look: Callable[[File], _T]) -> Callable[[File], _T]:
    """For what several formats ask of a file, in order to recognise it."""

    @wraps(look)
    def remembering(file: File) -> _T:
        if look not in file.found:
            file.found[look] = look(file)
        return cast(_T, file.found[look])

    return remembering


def bounded_lines(stream: IO[AnyStr]) -> Iterator[AnyStr]:
    """Of a line past the limit, only enough to see that it is."""
    while line := stream.readline(MAX_LINE_BYTES + 1):
        yield line
        while line and line[-1] not in ("\n", ord("\n")):
            line = stream.readline(2**20)
