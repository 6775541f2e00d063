"""Where questions come from: dicts, DataFrames, and files in any format of the table below."""

import io
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line, PandasFrame, ReadOptions, Source
from reasoning_consensus.formats.readers import jsonl
from reasoning_consensus.formats.readers.files import MAX_LINE_BYTES, File, Origin
from reasoning_consensus.formats.readers.gather import Gathering, Spool
from reasoning_consensus.formats.readers.jsonl import TraceRows
from reasoning_consensus.formats.readers.logs import inspect_ai, lm_eval, openai_batch
from reasoning_consensus.formats.readers.tables import benchmarks, rows
from reasoning_consensus.formats.readers.tables.containers import CONTAINERS, container, open_table
from reasoning_consensus.formats.readers.tables.frames import FRAME, FrameFile

Reader = Callable[[Sequence[File]], Iterator[Line]]


@dataclass(frozen=True)
class Format:
    """`read` gets all of a run's files in its format, so that it can join them.

    It may yield a question in parts, such as one for each trace: `Gathering` joins those with the
    same id or, lacking ids, the same content. A trace without `model` gets --trace-model's. A bad
    row is `Line.bad(field, message)`, and a file that cannot be read at all raises InputError.
    """

    recognises: Callable[[File], bool]
    read: Reader


def each(read: Callable[[File], Iterator[Line]]) -> Reader:
    return lambda files: chain.from_iterable(map(read, files))


def _benchmark(benchmark: benchmarks.Benchmark) -> Format:
    return Format(benchmark.recognises, each(benchmark.read))


def _table(name: str) -> Format:
    return Format(lambda file: container(file) == name, each(rows.read_table))


JSONL = "jsonl"

_BENCHMARKS = {
    "folio": _benchmark(benchmarks.FOLIO),
    "musr": _benchmark(benchmarks.MUSR),
    "sara": _benchmark(benchmarks.SARA),
    "gpqa": _benchmark(benchmarks.GPQA),
}

# The first that recognises a file reads it. Benchmarks and tables go last, since they refuse
# an archive that they do not know.
FORMATS = {
    JSONL: Format(jsonl.is_jsonl, each(jsonl.read_jsonl)),
    "inspect": Format(inspect_ai.is_inspect, inspect_ai.read_inspect),
    "lm-eval": Format(lm_eval.is_lm_eval, lm_eval.read_lm_eval),
    "openai-batch": Format(openai_batch.is_openai_batch, openai_batch.read_openai_batch),
    **_BENCHMARKS,
    **{name: _table(name) for name in CONTAINERS},
}
# With the one that no file can have, and that --format therefore does not offer.
_ALL_FORMATS = FORMATS | {
    FRAME: Format(
        lambda file: container(file) == FRAME,
        each(lambda file: rows.questions(file, open_table(file))),
    )
}


@dataclass(frozen=True)
class Input:
    """Our own format is streamed, in the order given. Questions that come in parts follow."""

    sources: Sequence[File | Line]
    dicts: Origin  # of those that are lines

    @property
    def files(self) -> list[File]:
        return [source for source in self.sources if isinstance(source, File)]

    def __iter__(self) -> Iterator[Line]:
        with Spool[Line]() as parts, Spool[Line]() as set_aside:
            gathering, rows, has_streamed = Gathering(parts), TraceRows(set_aside), False
            # First, so that a file that cannot be read stops the run before it stores.
            gathering.add(self._parts())
            for origin, line in self._own_lines():
                if not rows.take(origin, line):
                    has_streamed = True
                    yield self._named(line) if origin.options.get("trace_model") else line
            for line in rows.give_back():
                has_streamed = True
                yield line
            gathering.add(map(self._named, rows.parts(may_stop=not has_streamed)))
            yield from gathering

    def _own_lines(self) -> Iterator[tuple[Origin, Line]]:
        for source in self.sources:
            if isinstance(source, Line):
                yield self.dicts, source
            elif source.format == JSONL:
                yield from ((source, line) for line in jsonl.read_jsonl(source))

    def _parts(self) -> Iterator[Line]:
        for format in dict.fromkeys(file.format for file in self.files if file.format != JSONL):
            files = [file for file in self.files if file.format == format]
            yield from map(self._named, _ALL_FORMATS[format].read(files))

    def _named(self, line: Line) -> Line:
        return _with_model(line, self._models[line.file])

    @cached_property
    def _models(self) -> dict[str, object]:
        return {each.name: each.options.get("trace_model") for each in (*self.files, self.dicts)}


def read_sources(
    sources: Sequence[Source], options: ReadOptions | None = None, seed: int = 0
) -> Input:
    """Refuses a missing file at once, before any line is read. `-` is standard input."""
    options = _checked(options or {})
    models = _models(options, sum(not isinstance(source, Mapping) for source in sources))
    for_all = options.get("trace_model")
    for_all = for_all if isinstance(for_all, str) else None
    dicts = Origin("<argument>", options | {"trace_model": for_all})
    opened: list[File | Line] = []
    for number, source in enumerate(sources, start=1):
        if isinstance(source, Mapping):
            opened.append(Line(dicts.name, number, source))
        elif isinstance(source, str | os.PathLike):
            opened.append(File(source, options | {"trace_model": next(models)}, seed))
        elif isinstance(source, PandasFrame):
            name = f"<DataFrame {number}>" if sources[1:] else "<DataFrame>"
            opened.append(FrameFile(source, name, options | {"trace_model": next(models)}, seed))
        else:
            raise InputError(
                f"A source is a path, a pandas DataFrame or a dict, not a {type(source).__name__}. "
                "Pass a list of them as ingest(*sources)."
            )
    reading = Input(_distinct(opened), dicts)
    for file in reading.files:
        file.format = _format_of(file)
    return reading


def read_text(path: Path) -> str:
    """A question's context, the same however the file ends its lines."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_LINE_BYTES)
        text = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8. Save it as plain text in UTF-8.") from None
    if not text.strip():
        raise InputError(f"{path} is empty. Put the context in it, or leave out --context.")
    return text.strip()


def _format_of(file: File) -> str:
    """Of the formats that can be named, only a benchmark's can be a DataFrame's."""
    named = file.options.get("format")
    if named and (named in _BENCHMARKS or not isinstance(file, FrameFile)):
        return named
    return next((name for name, format in _ALL_FORMATS.items() if format.recognises(file)), JSONL)


def _distinct(sources: Sequence[File | Line]) -> list[File | Line]:
    """A file that is named twice gets no second vote."""
    return list({s.name if isinstance(s, File) else s.number: s for s in sources}.values())


def _checked(options: ReadOptions) -> ReadOptions:
    if unknown := sorted(options.keys() - ReadOptions.__optional_keys__):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    if (format := options.get("format")) and format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Give one of {', '.join(FORMATS)}.")
    if options.get("gold_base") not in (None, 0, 1):
        raise InputError("--gold-base is the number of the first choice. Give 0 or 1.")
    if options.get("decimal_mark") not in (None, "point", "comma"):
        raise InputError("--decimal-mark is the sign in 2.5 or 2,5. Give point or comma.")
    try:
        "".encode(encoding := options.get("encoding") or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding {encoding!r}. Give one of Python's, such as cp1252 or utf-16."
        ) from None
    if columns := options.get("columns"):  # a DataFrame's may be numbers
        return options | {"columns": {field: str(name) for field, name in columns.items()}}
    return options


def _models(options: ReadOptions, files: int) -> Iterator[str | None]:
    given = options.get("trace_model")
    names = [given] if isinstance(given, str) or not given else list(given)
    if len(names) not in (1, files):
        raise InputError(
            f"--trace-model is given {len(names)} times for {files} files. "
            "Give it once for all, or once for each file, in their order."
        )
    return iter([name if isinstance(name, str) else None for name in names] * files)


def _with_model(line: Line, model: object) -> Line:
    traces = line.fields.get("traces")
    if not isinstance(traces, list) or not all(isinstance(trace, dict) for trace in traces):
        return line
    named = [t | {"model": model} if t.get("model") in (None, "") else t for t in traces]
    if any(trace["model"] is None for trace in named):
        return line.bad("model", "is not given; name it with --trace-model NAME")
    return line.holding({**line.fields, "traces": named})
