"""What lm-evaluation-harness writes with `--log_samples`: samples of each task, and results.

A prompt has worked examples and a chat template around the question, and these differ from model to
model. So the question comes from the doc, and the prompt only shows which of its fields were asked.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.formats.readers.gather import Spool
from reasoning_consensus.formats.readers.json_objects import first_object, read_objects
from reasoning_consensus.formats.readers.logs.samples import (
    Logged,
    LoggedPrompt,
    LoggedReply,
    answered,
    listed_options,
    malformed,
    own_fields,
    reconciled,
)
from reasoning_consensus.records.questions import lettered

_SAMPLES_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.(?i:jsonl)")

_QUESTION_NAMES = ("question", "problem", "query", "input", "prompt", "instruction", "hypothesis")
_CHOICES_NAMES = ("choices", "options")
_SHORTEST_CONTEXT = 20  # characters; a shorter field may be in the prompt by chance
_NOT_CONTEXT = re.compile("answer|solution|target|subject|category", re.IGNORECASE)
_MOST_FIELDS = 200  # of a doc that are looked for in its prompt


def _listed(value: object) -> object:
    """Lists are written as objects, by `arg_0` and so on, but early versions left them as lists."""
    if not isinstance(value, dict):
        return value
    return [value[name] for name in sorted(value, key=lambda name: (len(name), name))]


_Arguments = Annotated[list[Any], BeforeValidator(_listed), Field(min_length=1)]


class _Sample(Logged):
    """A doc under one filter. Each filter repeats the doc and its replies."""

    doc_id: int
    doc: dict[str, Any]
    target: Any = None
    arguments: Annotated[list[_Arguments], BeforeValidator(_listed), Field(min_length=1)]
    resps: list[list[Any]] = Field(min_length=1)  # by request, then by repeat
    filter: str = "none"
    metrics: Sequence[str] = ()

    @property
    def is_generated(self) -> bool:
        """Only `generate_until` takes settings; the others take a continuation, or nothing."""
        return isinstance(self.arguments[0][-1], dict)


def is_lm_eval(file: File) -> bool:
    first = first_object(file)
    return {"doc_id", "doc", "resps"} <= first.keys() or _is_results(first)


def _is_results(first: Mapping[str, object]) -> bool:
    return {"results", "configs", "n-shot"} <= first.keys()


def read_lm_eval(files: Sequence[File]) -> Iterator[Line]:
    results = [file for file in files if _is_results(first_object(file))]
    if len(results) == len(files):
        raise InputError(
            f"{files[0].name} holds only lm-evaluation-harness's scores, with no prompts or "
            "reasoning. Ingest the samples_*.jsonl files that --log_samples writes beside it."
        )
    for file in results:
        file.notes = ["scores only; it names the model of its run's samples"]
    return reconciled(p for file in files if file not in results for p in _parts(file, results))


def _parts(file: File, results: Sequence[File]) -> Iterator[Line]:
    named = _SAMPLES_NAME.match(Path(file.name).name)
    task = named["task"] if named else None
    with Spool[tuple[Line, _Sample]]() as docs:
        for line in read_objects(file):
            try:
                if line.fault:
                    yield line
                    continue
                sample = _checked(file, _Sample.model_validate(line.fields))
                scores = {name: line.fields.get(name) for name in sample.metrics}
                docs.add(sample.doc_id, (line.holding(scores), sample))
            except ValidationError as error:
                yield malformed(line, error, "lm-evaluation-harness's samples")
            except RecursionError:
                yield line.bad("doc", "is nested too deeply; flatten it")
        model = _model(file, named["time"] if named else None, results)
        file.notes = [f"task {task or 'not named'}, model {model}"]
        for filtered in docs.groups():
            yield from _doc_parts(list(filtered), task, model)


def _checked(file: File, sample: _Sample) -> _Sample:
    if sample.is_generated:
        return sample
    raise InputError(
        f"{file.name} is from a task that is scored by log-likelihood, so the model wrote no "
        "reasoning. Leave it out, and run a generate_until task such as gsm8k_cot or mmlu_pro."
    )


def _doc_parts(
    filtered: list[tuple[Line, _Sample]], task: str | None, model: str
) -> Iterator[Line]:
    line, sample = filtered[0]
    replies = sample.resps[0]
    if len(sample.resps) > 1 or not all(isinstance(reply, str | None) for reply in replies):
        yield line.bad("resps", "is not the replies to one prompt; leave this task out")
        return
    fields = doc_fields(task, sample.doc_id, sample.doc, sample.arguments[0][0], sample.target)
    scores = {each.filter: dict(scored.fields) for scored, each in filtered if scored.fields}
    traces = [
        LoggedReply(reply or "", metadata={"repeat": n, "scores": scores}).trace(model, ())
        for n, reply in enumerate(replies, start=1)
    ]
    yield from answered(line, fields, model, traces)


def _model(file: File, time: str | None, results: Sequence[File]) -> str:
    """The samples do not name it, but the results of the same run and the run's folder do."""
    if given := file.options.get("trace_model"):
        return str(given)
    name = f"results_{time}.json"
    beside = file.path.with_name(name) if file.path else None
    if beside and beside.is_file():
        runs = [File(beside)]
    else:
        runs = [run for run in results if Path(run.name).name.removesuffix(".gz") == name]
    for run in runs:
        if model := first_object(run).get("model_name"):
            return str(model)
    if file.path and "__" in (folder := file.path.resolve().parent.name).strip("_"):
        return folder.replace("__", "/")
    raise InputError(
        f"{file.name} does not name its model, and no results_*.json of the same run is beside it. "
        "Put that there, or name the model with --trace-model NAME."
    )


def doc_fields(
    task: str | None, doc_id: int, doc: Mapping[str, Any], prompt: object, target: object
) -> dict[str, object]:
    asked = _asked(doc, _prompt_text(prompt))
    used = (asked.question, asked.context, list(asked.choices))
    rest = {k: v for k, v in doc.items() if (v.strip() if isinstance(v, str) else v) not in used}
    return {
        **own_fields(rest),
        **asked.fields(task or "doc", doc_id, target=_target(target, doc, asked)),
        **({"task": task} if task else {}),
        "sample_id": str(doc_id),
    }


def _prompt_text(prompt: object) -> str:
    """A chat API's prompt is logged as a list of one string, which is its messages in JSON."""
    if isinstance(prompt, list) and prompt:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            turns = json.loads(prompt[0]) if isinstance(prompt[0], str) else prompt
            return "\n\n".join(turn["content"] for turn in turns)
    return prompt if isinstance(prompt, str) else json.dumps(prompt, ensure_ascii=False)


def _asked(doc: Mapping[str, Any], prompt: str) -> LoggedPrompt:
    fields = {name.lower(): value for name, value in list(doc.items())[:_MOST_FIELDS]}
    texts = {name: value.strip() for name, value in fields.items() if isinstance(value, str)}
    shown = {name: text for name, text in texts.items() if text and text in prompt}
    passages = [
        text
        for name, text in shown.items()
        if len(text) >= _SHORTEST_CONTEXT and not _NOT_CONTEXT.search(name)
    ]
    question = next((shown[name] for name in _QUESTION_NAMES if name in shown), None)
    if not (question := question or max(passages, key=len, default=None)):
        return LoggedPrompt(prompt.strip()).with_listed_choices()

    choices = _choices(fields, prompt[prompt.rfind(question) + len(question) :])
    context = [
        text
        for text in sorted(set(passages), key=prompt.rfind)
        if not any(text in part for part in (question, *choices)) and question not in text
    ]
    asked = LoggedPrompt(question, "\n\n".join(context) or None).with_listed_choices()
    return asked if asked.choices else replace(asked, choices=choices)


def _choices(fields: Mapping[str, Any], after_question: str) -> list[str]:
    """As the prompt lists them or, where it does not give a line to each, as the doc does."""
    for name in _CHOICES_NAMES:
        given = fields.get(name)
        given = given.get("text") if isinstance(given, dict) else given
        if isinstance(given, list) and given and all(isinstance(choice, str) for choice in given):
            choices = [choice.strip() for choice in given]
            if _are_in_order(choices, after_question):
                return choices
    return [option[2].strip() for option in listed_options(after_question)]


def _are_in_order(choices: list[str], text: str) -> bool:
    place = 0
    for choice in choices:
        if (place := text.find(choice, place)) < 0:
            return False
        place += len(choice)
    return True


def _target(target: object, doc: Mapping[str, Any], asked: LoggedPrompt) -> str | None:
    """It is logged as a string, even if it was a choice's number or a list of right answers."""
    written = "" if target is None else str(target)
    letters = {str(number): letter for number, letter in enumerate(lettered(asked.choices))}
    is_number = any(type(value) is int and str(value) == written for value in doc.values())
    if is_number and written in letters:
        return letters[written]
    nested = [v for value in doc.values() if isinstance(value, dict) for v in value.values()]
    for value in (*doc.values(), *nested):
        if isinstance(value, list) and str(value) == written:
            return str(value[0]) if len(value) == 1 else None
    return written
