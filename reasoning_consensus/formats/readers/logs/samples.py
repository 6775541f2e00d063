"""What the readers of logs share: prompts become questions, and replies become traces."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from reasoning_consensus.formats.file_format import FIELD, LineFields
from reasoning_consensus.formats.gold import by_letter
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.gather import Spool
from reasoning_consensus.formats.unfinished import breaks_off
from reasoning_consensus.records.dags import field_path
from reasoning_consensus.records.endings import cut_off_by
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict

# A data set's own field of one of these names would be taken for the file format's.
_RESERVED = {*LineFields.model_fields, FIELD, "task", "target", "sample_id"}
_OPTION = re.compile(r"^[ \t]*+\(?([A-Z])[).:][ \t]++(\S[^\n]*+)", re.MULTILINE)
_LONGEST_INSTRUCTION = 500  # characters after a list of options; after more it is only a list
_LONGEST_GOLD = 200  # characters; a longer target is a worked solution or a rubric
_LIKE_A_KEY = re.compile(r"\b(?:sk-|hf_|Bearer )\S++|[\w*-]{32,}+")


class Logged(BaseModel):
    """The fields that are used of an object in a log."""

    model_config = ConfigDict(coerce_numbers_to_str=True)


@dataclass(frozen=True)
class LoggedReply:
    text: str
    thoughts: str = ""
    finish_reason: str | None = None
    metadata: Mapping[str, object] = field(default_factory=dict)

    @property
    def whole(self) -> str:
        text, thoughts = self.text.strip(), self.thoughts.strip()
        return f"<think>\n{thoughts}\n</think>\n\n{text}".rstrip() if thoughts else text

    def trace(self, model: str, choices: Sequence[str]) -> dict[str, Any]:
        kept = {name: value for name, value in self.metadata.items() if value not in (None, {})}
        trace = {"model": model, "text": self.whole, **kept}
        if not cut_off_by(self.finish_reason):
            return trace
        trace |= {"cut_off": True, "finish_reason": self.finish_reason}
        return trace | ({"answer": None} if breaks_off(self.text, choices) else {})


@dataclass(frozen=True)
class LoggedPrompt:
    question: str
    context: str | None = None
    choices: Sequence[str] = ()

    @classmethod
    def in_chat(cls, turns: Sequence[tuple[str, str]]) -> "LoggedPrompt":
        """The user's last turn is the question, and the turns before it are its context."""
        last = max((n for n, (role, _) in enumerate(turns) if role == "user"), default=None)
        if last is None:
            return cls("\n\n".join(text for _, text in turns).strip())
        earlier = [(role, text.strip()) for role, text in turns[:last] if text.strip()]
        context = "\n\n".join(
            text if role in ("system", "developer") else f"{role.capitalize()}: {text}"
            for role, text in earlier
        )
        return cls(turns[last][1].strip(), context or None)

    def with_listed_choices(self) -> "LoggedPrompt":
        """Options that close the question, one a line from A on, are taken out as its choices."""
        listed = listed_options(self.question)
        if self.choices or not listed:
            return self
        before, after = self.question[: listed[0].start()], self.question[listed[-1].end() :]
        before = re.sub(r"(?i)\n(?:options|choices):\Z", "", before.rstrip())
        question = f"{before.rstrip()}\n\n{after.strip()}".strip()
        choices = [option[2].strip() for option in listed]
        return replace(self, question=question, choices=choices) if question else self

    def fields(self, *name: object, target: str | None = None) -> dict[str, object]:
        """The id ends in a hash, since tools reuse `name` for other tasks and other settings."""
        named = [str(part)[:200] for part in name if part is not None]
        content = self.question, self.context, sorted(self.choices)
        id = "-".join([*named, digest(*content, length=6 if len(named) > 1 else 12)])
        asked = {"question": self.question, "context": self.context, "choices": list(self.choices)}
        gold = self._gold(target.strip()) if target else None
        return {"id": id, **asked, "gold": gold} | (
            {"target": target} if target and not gold else {}
        )

    def _gold(self, target: str) -> str | None:
        is_worked = len(target) > _LONGEST_GOLD or re.search(r"\n|\\boxed", target)
        gold = read_verdict(target, self.choices) if is_worked else target
        if not self.choices:
            return gold
        key = answer_key(gold, self.choices)
        return key and by_letter(key, self.choices)


def listed_options(prompt: str) -> list[re.Match[str]]:
    """The last run of lines lettered from A, if the prompt ends soon after it."""
    run: list[re.Match[str]] = []
    for option in _OPTION.finditer(prompt):
        follows = run and not prompt[run[-1].end() : option.start()].strip()
        if follows and ord(option[1]) == ord(run[-1][1]) + 1:
            run.append(option)
        elif option[1] == "A" and (len(run) < 2 or not option[0].lstrip().startswith("A:")):
            run = [option]  # a closing "A: Let's think" calls for the answer, and is no option
        elif run and option[1] != "A":
            run = []
    return run if len(run) > 1 and len(prompt) - run[-1].end() <= _LONGEST_INSTRUCTION else []


def relettered(
    trace: dict[str, Any], shown: Sequence[str], choices: Sequence[str]
) -> dict[str, Any]:
    """A trace that saw the choices in another order keeps its text, and votes for what it meant."""
    if list(shown) == list(choices):
        return trace
    verdict = trace["answer"] if "answer" in trace else read_verdict(trace["text"], shown)
    return {"choices_shown": list(shown), **trace, "answer": moved(verdict, shown, choices)}


def moved(verdict: str | None, shown: Sequence[str], choices: Sequence[str]) -> str | None:
    """The letter among `choices` of the one that `verdict` names among `shown`."""
    key = answer_key(verdict, shown)
    return key and list(lettered(choices))[list(choices).index(lettered(shown)[key])]


def attachment(kind: str, content: object) -> str:
    """Stands in a prompt for what is not text, so that two pictures make two questions."""
    return f"[{kind} {digest(content, length=8)}]"


def own_fields(fields: Mapping[str, object]) -> dict[str, object]:
    return {f"data_{k}" if k in _RESERVED else k: value for k, value in fields.items()}


def answered(
    line: Line, fields: Mapping[str, object], model: str, traces: Sequence[Mapping[str, Any]]
) -> Iterator[Line]:
    """A blank reply is no trace."""
    if written := [trace for trace in traces if trace["text"]]:
        yield line.holding({**fields, "traces": written})
    for trace in traces:
        if not trace["text"]:
            cut_off = cut_off_by(trace.get("finish_reason"))
            cause = "the reply was blank" + (f", and {cut_off}" if cut_off else "")
            yield failed(line, fields, model, cause)
    if not traces:
        yield failed(line, fields, model, "there is no reply")


def failed(line: Line, fields: Mapping[str, object], model: str, cause: str) -> Line:
    """A server's error may quote the key that it refused."""
    reason = _LIKE_A_KEY.sub("***", " ".join(cause[:2_000].split()))[:300]
    missing = {"model": model, "samples": 1, "reason": reason}
    return line.holding({**fields, "missing_samples": [missing]})


def malformed(line: Line, error: ValidationError, kind: str) -> Line:
    first = error.errors()[0]
    cause = f"is not as in {kind} ({first['msg']}); give the file as the tool wrote it"
    return line.bad(field_path(first["loc"]) or None, cause)


def reconciled(parts: Iterable[Line]) -> Iterator[Line]:
    """Each part takes the first one's order of choices, and failures are counted by model."""
    with Spool[Line]() as spool:
        for part in parts:
            if part.fault:
                yield part
                continue
            try:
                spool.add(part.fields["id"], part)
            except RecursionError:
                yield part.bad(None, "is nested too deeply; flatten its metadata")
        for group in spool.groups():
            yield from _question(group)


def _question(parts: Iterator[Line]) -> Iterator[Line]:
    first = last = next(parts)
    choices, reasons, counts = _fields(first)["choices"], {}, Counter[str]()
    answered = None
    for part in chain([first], parts):
        fields = _in_order(_fields(part), choices)
        for missing in fields.pop("missing_samples", ()):
            reasons[missing["model"]] = missing["reason"]
            counts[missing["model"]] += 1
            last = part
        if "traces" in fields:
            yield (answered := part.holding(fields))
    if not answered:
        cause = reasons[next(reversed(reasons))]
        yield last.bad(None, f"got no reply ({cause}); run it again, and ingest the new log too")
    elif counts:
        missing = [{"model": m, "samples": n, "reason": reasons[m]} for m, n in counts.items()]
        yield answered.holding({"id": answered.fields["id"], "missing_samples": missing})


def _fields(part: Line) -> dict[str, Any]:
    return dict(part.fields)


def _in_order(fields: dict[str, Any], choices: list[str]) -> dict[str, Any]:
    shown = fields["choices"]
    if shown == choices or sorted(shown) != sorted(choices):
        return fields
    if "traces" in fields:
        fields["traces"] = [relettered(trace, shown, choices) for trace in fields["traces"]]
    gold = moved(fields["gold"], shown, choices)
    return fields | {"choices": choices, "gold": gold and by_letter(gold, choices)}
