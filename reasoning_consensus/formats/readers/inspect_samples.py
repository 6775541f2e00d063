"""One epoch of one sample in an inspect_ai log, as a question with its traces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ConfigDict, Field

from reasoning_consensus.formats.readers.lines import Line
from reasoning_consensus.formats.readers.log_parts import (
    Asked,
    Logged,
    Reply,
    answered,
    attachment,
    failed,
    own_fields,
    relettered,
)
from reasoning_consensus.verdicts.reading import read_verdict

_ATTACHED = "attachment://"
_REWRITTEN = re.compile(r"ANSWER: [A-Z, ]++")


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

    def reply(self, message: _Message) -> Reply:
        texts = [block.text for block in message.blocks if block.type == "text"]
        thoughts = [message.reasoning or ""] + [
            ("" if block.redacted else block.reasoning) or block.summary or ""
            for block in message.blocks
        ]
        return Reply(self._joined(texts), self._joined(thoughts))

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


def _asked(sample: Sample) -> Asked:
    if isinstance(sample.input, str):
        asked = Asked(sample.resolved(sample.input).strip())
    else:
        asked = Asked.in_chat([(message.role, sample.prompt(message)) for message in sample.input])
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


def _before_rewriting(sample: Sample, last: Reply) -> str | None:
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
