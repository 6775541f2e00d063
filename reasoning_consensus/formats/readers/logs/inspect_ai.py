"""Logs of inspect_ai: one JSON object, or an `.eval` zip with a member for each sample."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, Field, ValidationError

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import MAX_LINE_BYTES, File
from reasoning_consensus.formats.readers.json_objects import (
    first_object,
    parse_object,
    read_objects,
)
from reasoning_consensus.formats.readers.logs.samples import (
    Logged,
    LoggedPrompt,
    LoggedReply,
    answered,
    attachment,
    failed,
    malformed,
    own_fields,
    reconciled,
    relettered,
)
from reasoning_consensus.verdicts.reading import read_verdict

_ATTACHED = "attachment://"
_REWRITTEN = re.compile(r"ANSWER: [A-Z, ]++")

_OPENING = re.compile(r'\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_HEADERS = ("header.json", "_journal/start.json")  # a run that has not ended has only the second
_SAMPLE = re.compile(r"samples/.*_epoch_\d+(?P<chunked>/sample)?\.json", re.DOTALL)
_KIND = "an inspect_ai log"


class _Dataset(Logged):
    name: str | None = None
    shuffled: bool | None = None


class Run(Logged):
    task: str
    model: str
    run_id: str | None = None
    dataset: _Dataset = _Dataset()


class _Block(Logged):
    model_config = ConfigDict(extra="allow")

    type: str
    text: str = ""
    reasoning: str = ""
    summary: str | None = None
    redacted: bool = False  # then `reasoning` is encrypted


class _Message(Logged):
    id: str | None = None
    role: str = "assistant"
    source: str | None = None
    content: str | list[_Block] = ""
    reasoning: str | None = None  # where early versions kept it

    @property
    def blocks(self) -> list[_Block]:
        content = self.content
        return [_Block(type="text", text=content)] if isinstance(content, str) else content


class _Choice(Logged):
    message: _Message
    stop_reason: str | None = None


class _Output(Logged):
    choices: Sequence[_Choice] = ()
    completion: str | None = None
    usage: dict[str, Any] | None = None
    error: str | None = None


class _Error(Logged):
    message: str


class _Score(Logged):
    value: Any = None


class Sample(Logged):
    id: str
    epoch: int = 1
    input: str | list[_Message]
    choices: list[str] | None = Field(None, max_length=1_000)
    target: str | list[str] = ""
    messages: Sequence[_Message] = ()
    output: _Output = _Output()
    first_output: _Output | None = None
    finish_reasons: dict[str, str] = Field(default_factory=dict)  # the server's, by message id
    scores: dict[str, _Score] | None = None
    metadata: dict[str, Any] | None = None
    error: _Error | None = None
    attachments: dict[str, str] = Field(default_factory=dict)

    def resolved(self, text: str) -> str:
        is_attached = text.startswith(_ATTACHED)
        return self.attachments.get(text.removeprefix(_ATTACHED), "") if is_attached else text

    def prompt(self, message: _Message) -> str:
        return "\n".join(
            self.resolved(b.text) if b.type == "text" else attachment(b.type, b.model_extra)
            for b in message.blocks
            if b.type != "reasoning"
        )

    def reply(self, message: _Message) -> LoggedReply:
        texts = [block.text for block in message.blocks if block.type == "text"]
        thoughts = [message.reasoning or ""] + [
            ("" if block.redacted else block.reasoning) or block.summary or ""
            for block in message.blocks
        ]
        return LoggedReply(self._joined(texts), self._joined(thoughts))

    def _joined(self, texts: list[str]) -> str:
        return "\n".join(self.resolved(text) for text in texts if text)


def sample_parts(line: Line, run: Run, sample: Sample) -> Iterator[Line]:
    asked, task = _asked(sample), run.task.rpartition("/")[2]
    # Samples with no ids of their own are numbered after the data set is shuffled.
    number = None if run.dataset.shuffled and sample.id.isdigit() else sample.id
    targets = [sample.target] if isinstance(sample.target, str) else sample.target
    fields = {
        **own_fields(sample.metadata or {}),
        **({"dataset": run.dataset.name} if run.dataset.name else {}),
        **({"target": targets} if len(targets) > 1 else {}),
        **asked.fields(task, number, target=targets[0] if len(targets) == 1 else None),
        "task": task,
        "sample_id": sample.id,
    }
    if cause := (sample.error.message if sample.error else sample.output.error):
        yield failed(line, fields, run.model, cause)
        return
    kept = {
        "sample_id": sample.id,
        "epoch": sample.epoch,
        "run_id": run.run_id,
        "scores": {name: score.value for name, score in (sample.scores or {}).items()},
        "usage": sample.output.usage,
    }
    traces = [_trace(sample, c, run.model, asked.choices, kept) for c in sample.output.choices]
    yield from answered(line, fields, run.model, traces)


def _asked(sample: Sample) -> LoggedPrompt:
    if isinstance(sample.input, str):
        asked = LoggedPrompt(sample.resolved(sample.input).strip())
    else:
        asked = LoggedPrompt.in_chat(
            [(message.role, sample.prompt(message)) for message in sample.input]
        )
    return replace(asked, choices=sample.choices or ()).with_listed_choices()


def _trace(
    sample: Sample, choice: _Choice, model: str, choices: Sequence[str], kept: dict[str, Any]
) -> dict[str, Any]:
    ending = choice.stop_reason
    if ending == "unknown":  # inspect_ai's word for all that it does not know, such as "error"
        ending = sample.finish_reasons.get(choice.message.id or "")
    last = replace(sample.reply(choice.message), finish_reason=ending, metadata=kept)
    trace, shown = last.trace(model, choices), _shown(sample, choices)
    generated = [m for m in sample.messages if m.role == "assistant" and m.source == "generate"]
    if earlier := [whole for m in generated[:-1] if (whole := sample.reply(m).whole)]:
        # The turns are one line of reasoning, and the last has the say. An agent's is submitted.
        final = last.text if len(sample.output.choices) > 1 else sample.output.completion
        verdict = trace.get("answer", read_verdict(final or last.text, shown))
        text = "\n\n".join([*earlier, last.whole]).rstrip()
        trace |= {"text": text, "answer": verdict, "turns": len(generated)}
    elif original := _before_rewriting(sample, last):
        return trace | {"text": original, "answer": read_verdict(last.text, choices)}
    return relettered(trace, shown, choices)


def _before_rewriting(sample: Sample, last: LoggedReply) -> str | None:
    """`multiple_choice(shuffle=True)` puts the bare, unshuffled letter in place of the reply."""
    logged = _REWRITTEN.fullmatch(last.text) and sample.first_output
    if not logged or not logged.choices or len(sample.output.choices) > 1:
        return None
    message = logged.choices[0].message
    is_same_reply = message.id == sample.output.choices[0].message.id
    original = sample.reply(message)
    return original.whole if is_same_reply and original.text.strip() != last.text else None


def _shown(sample: Sample, choices: Sequence[str]) -> Sequence[str]:
    """The choices in the order of the prompt, which stays shuffled if it was not rewritten."""
    prompts = "\n".join(sample.prompt(m) for m in sample.messages if m.role == "user") + "\n"
    places = {choice: prompts.rfind(f") {choice}\n") for choice in choices}
    is_listed = len(places) == len(choices) and -1 not in places.values()
    return sorted(choices, key=places.__getitem__) if is_listed else choices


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
                    return parse_object(line, member.read(MAX_LINE_BYTES + 1))
            except RuntimeError as error:  # it has a password, or an unknown compression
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


def _holding(line: Line, value: object) -> Line:
    if isinstance(value, Mapping):
        return line.holding(value)
    return line.bad(None, f"is not as in {_KIND}; give the file as the tool wrote it")
