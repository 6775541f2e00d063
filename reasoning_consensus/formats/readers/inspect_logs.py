"""Logs of inspect_ai: one JSON object, or an `.eval` zip with a member for each sample."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, Any

from pydantic import ValidationError

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.damage import whole_json
from reasoning_consensus.formats.readers.files import MAX_LINE_BYTES, File
from reasoning_consensus.formats.readers.inspect_samples import Run, Sample, sample_parts
from reasoning_consensus.formats.readers.lines import Line
from reasoning_consensus.formats.readers.log_joins import reconciled
from reasoning_consensus.formats.readers.log_parts import malformed
from reasoning_consensus.formats.readers.objects import first_object, read_objects

_OPENING = re.compile(r'\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_HEADERS = ("header.json", "_journal/start.json")  # a run that has not ended has only the second
_SAMPLE = re.compile(r"samples/.*_epoch_\d+(?P<chunked>/sample)?\.json", re.DOTALL)
_KIND = "an inspect_ai log"


def is_inspect(file: File) -> bool:
    if file.is_zip:
        with file.archive() as archive:
            return not set(_HEADERS).isdisjoint(archive.namelist())
    return bool(_OPENING.match(file.opening)) or {"eval", "plan"} <= first_object(file).keys()


def read_inspect(files: Sequence[File]) -> Iterator[Line]:
    return reconciled(part for file in files for part in _parts(file))


def _parts(file: File) -> Iterator[Line]:
    objects = _archived(file) if file.is_zip else _documented(file)
    header = next(objects).fields
    try:
        run = Run.model_validate(header.get("eval"))
    except ValidationError:
        raise InputError(
            f"{file.name} is not {_KIND}: it names no task and model. Check the file and --format."
        ) from None
    line = None
    for line in objects:
        try:
            yield from [line] if line.fault else sample_parts(line, run, _sample(line))
        except ValidationError as error:
            yield malformed(line, error, _KIND)
    if line is None:
        raise InputError(
            f"{file.name} is {_KIND} with no samples, so it holds no reasoning. "
            "Run the task again to its end, without --no-log-samples."
        )
    file.notes = [f"task {run.task}, model {run.model}"]
    if header.get("status") != "success":
        file.notes.append("the run did not finish, so it may lack samples")


def _sample(line: Line) -> Sample:
    """Of the events, which can be most of a log, only the calls of the model are used."""
    events = line.fields.get("events")
    events = events if isinstance(events, list) else []
    calls = [e for e in events if isinstance(e, dict) and e.get("event") == "model"]
    first = calls[0].get("output") if calls else None
    reasons = dict(reason for call in calls for reason in _finish_reasons(call))
    return Sample.model_validate({**line.fields, "first_output": first, "finish_reasons": reasons})


def _finish_reasons(event: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The server's own words, by message id, if its response was logged in OpenAI's form."""
    with suppress(KeyError, TypeError):
        pairs = zip(event["output"]["choices"], event["call"]["response"]["choices"], strict=False)
        for logged, sent in pairs:
            yield str(logged["message"]["id"]), str(sent["finish_reason"])


def _documented(file: File) -> Iterator[Line]:
    """The header, then the samples."""
    log = next(read_objects(file), Line(file.name, 1))
    if log.fault:
        raise InputError(f"{file.name} {log.fault.message.partition(';')[0]}. Copy the log again.")
    yield log
    samples = log.fields.get("samples")
    for number, sample in enumerate(samples if isinstance(samples, list) else [], start=1):
        yield _holding(Line(file.name, number, unit="sample"), sample)


def _archived(file: File) -> Iterator[Line]:
    """The header, then the samples. Of members with one name, a retry wrote the last."""
    with file.archive() as archive:

        def load(line: Line, name: str) -> Line:
            try:
                with archive.open(name) as member:
                    return _holding(line, _json(member))
            except (ValueError, RecursionError, RuntimeError) as error:
                return line.bad(None, f"cannot be read ({str(error)[:100]}); copy the log again")

        names = dict.fromkeys(archive.namelist())
        header = next((name for name in _HEADERS if name in names), None)
        yield load(Line(file.name, 0), header) if header else Line(file.name, 0)
        samples = (found for name in names if (found := _SAMPLE.fullmatch(name)))
        for number, found in enumerate(samples, start=1):
            line = Line(file.name, number, unit="sample")
            if found["chunked"]:
                yield line.bad(None, "is stored in chunks; give the log that it was converted from")
            else:
                yield load(line, found[0])


def _json(member: IO[bytes]) -> Any:
    content = member.read(MAX_LINE_BYTES + 1)
    if len(content) > MAX_LINE_BYTES:
        raise ValueError(f"it is longer than {MAX_LINE_BYTES >> 20} MiB")
    return json.loads(whole_json(content))


def _holding(line: Line, value: object) -> Line:
    if isinstance(value, Mapping):
        return line.holding(value)
    return line.bad(None, f"is not as in {_KIND}; give the file as the tool wrote it")
