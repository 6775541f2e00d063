"""Find the verdict that a trace gives in its own text."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from reasoning_consensus.formats.answers import answer_key
from reasoning_consensus.formats.json_replies import find_field
from reasoning_consensus.formats.run_ons import run_on_start
from reasoning_consensus.formats.verdict_phrases import (
    Reading,
    Unclear,
    closing_brace,
    read_choice,
    read_value,
)


class Force(IntEnum):
    """How plainly a verdict is given. A plainer statement overrules a later one."""

    BARE = 0  # a last line of "C"
    IMPLIED = 1  # "so (C) is correct"
    STATED = 2  # "the answer is C"
    MARKED = 3  # an <answer> tag or a JSON field


@dataclass(frozen=True)
class Statement:
    """A place where a trace gives a verdict, which is None if it gives several or a stray one."""

    verdict: str | None
    span: tuple[int, int]
    force: Force


@dataclass(frozen=True)
class Verdicts:
    statements: list[Statement]  # in the order of the text
    end: int  # where the trace stops answering its own question

    @property
    def final(self) -> Statement | None:
        return max(reversed(self.statements), key=lambda found: found.force, default=None)


_PHRASE_LENGTH = 1_000  # characters read after a cue, which keeps time linear in the text
_LEAD_LENGTH = 60  # characters read before a cue: about a clause
_MOST_CUES = 200  # of each kind; only a loop gives more, and its first and last ones are enough

_TAG = re.compile(r"<(?:final_)?answer>((?:[^<]++|<(?!/?(?:final_)?answer>))*+)", re.IGNORECASE)
_THINKING_END = re.compile(r"</think(?:ing)?>(?=\s*+\S)", re.IGNORECASE)
_STATED = re.compile(
    r"\b(?:answer|verdict|(?:correct|best|right|final|closest) (?:option|choice|response))"
    r"(?: (?:here|to (?:this|the|your) (?:question|problem)))?[*_]{0,2}+"
    r"(?: ?[:：=]| [-–—] | (?:is|would be|should be|must be|will be|remains)\b"
    r"|(?= ?\r?\n)(?<![a-z] answer))"
    r"|答案[是为：:]|(?=\\boxed\{)|^####(?= [-$]?\d[\d,.]*+\s*+\Z)",
    re.IGNORECASE | re.MULTILINE,
)
_IMPLIED_BY_CUE = re.compile(
    r"\b(?:(?:statement|conclusion|claim|hypothesis|[\"”]) (?:is|must be)|I (?:choose|pick|select)"
    r"|I(?:'ll| will| would) (?:go with|choose|pick|select)"
    r"|(?:corresponds to|matches|which is|closest to)(?= (?:option|choice) | \([A-Z]\))"
    r"|I (?:think|believe) it(?:'s| is)"
    r"|only remaining (?:option|choice) is|answer(?= \([A-Z]\)\.))",
    re.IGNORECASE,
)
_IMPLIED_BY_PRAISE = re.compile(
    r"(?:\([A-Z]\)|\b[A-Z]\b)(?=\*{0,2} is (?:therefore |thus )?"
    r"(?:correct|right|the (?:correct|right|best) (?:answer|option|choice|one)|the answer)\b)"
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assume|assuming|(?:might|may|could) (?:think|say|argue)"
    r"|(?:not|n't) (?:think|sure|mean|say)|neither|nor)\b[^.,:;!?\n]*+\Z"
    r"|\b(?:wrong|incorrect|tempting|one possible|another|to (?:find|get|check) the) \Z",
    re.IGNORECASE,
)
_SECOND_THOUGHTS = re.compile(r"\b(?:Wait|Actually|Correction|On (?:reflection|second thought))")
_ANOTHER_CUE = re.compile(r"[\s*:]*+(?:the )?(?:final )?answer\b", re.IGNORECASE)
_DISMISSED = re.compile(r" ?\(?[A-Z]\)? is (?:incorrect|wrong|not)\b")
_SENTENCE_REST = re.compile(r"[\s*:]*+(?:[^.!?\n]|[.!?](?=[^\s*]))*+[.!?]?")
_ABOUT_CODE = re.compile(
    r"(?<!`)`[^`\n]|\w[(\[]['\d]|= ['\[]|\b(?:the function|strings?|characters)\b", re.IGNORECASE
)


def read_verdict(text: str, choices: Sequence[str]) -> str | None:
    """The trace's verdict as written: a letter, a choice's text or a value. None if unclear."""
    verdicts = find_verdicts(text, choices)
    if not (final := verdicts.final) or final.verdict is None:
        return None
    withdrawal = re.compile(rf"answer (?:is not|isn't|cannot be) \(?{re.escape(final.verdict)}\b")
    return None if withdrawal.search(text, final.span[1], verdicts.end) else final.verdict


def find_verdicts(text: str, choices: Sequence[str]) -> Verdicts:
    """Every statement of a verdict after the model's thinking and before any invented question."""
    start = max((tag.end() for tag in _THINKING_END.finditer(text)), default=0)
    found = [*_tagged(text, start, choices), *_cued(text, start, choices)]
    found = sorted(found or _bare(text, start, choices), key=lambda statement: statement.span)
    end = run_on_start(text, found[0].span[0], choices) if found else len(text)
    own = [statement for statement in found if statement.span[0] < end]
    return Verdicts([*own, *_json_answer(text[:end], start, choices)], end)


def _read(phrase: str, choices: Sequence[str]) -> Reading:
    return read_choice(phrase, choices) if choices else read_value(phrase)


def _statement(reading: str | Unclear, span: tuple[int, int], force: Force) -> Statement:
    return Statement(reading if isinstance(reading, str) else None, span, force)


def _sentence(phrase: str) -> str:
    found = _SENTENCE_REST.match(phrase)
    return found[0] if found else ""


def _matches(pattern: re.Pattern[str], text: str, start: int) -> list[re.Match[str]]:
    matches = list(pattern.finditer(text, start))
    del matches[_MOST_CUES // 2 : -_MOST_CUES // 2]
    return matches


def _tagged(text: str, start: int, choices: Sequence[str]) -> Iterator[Statement]:
    for tag in _matches(_TAG, text, start):
        content = tag[1][:_PHRASE_LENGTH]
        if cued := Verdicts(list(_cued(content, 0, choices)), len(content)).final:
            reading, span = cued.verdict or Unclear.UNCLEAR, cued.span
        elif bare := _read(content, choices):
            reading, span = bare, (len(content) - len(content.lstrip()), len(_sentence(content)))
        else:
            continue
        yield _statement(reading, (tag.start(1) + span[0], tag.start(1) + span[1]), Force.MARKED)


def _cued(text: str, start: int, choices: Sequence[str]) -> Iterator[Statement]:
    cues = [(cue, Force.STATED) for cue in _matches(_STATED, text, start)]
    if choices:
        cues += [(cue, Force.IMPLIED) for cue in _matches(_IMPLIED_BY_CUE, text, start)]
        cues += [(cue, Force.IMPLIED) for cue in _matches(_IMPLIED_BY_PRAISE, text, start)]
    for cue, force in cues:
        at = cue.start() if cue.re is _IMPLIED_BY_PRAISE else cue.end()
        phrase = text[at : at + _PHRASE_LENGTH]
        if phrase.startswith("\\boxed{"):
            phrase = phrase[: closing_brace(phrase, len("\\boxed{")) + 1]
        sentence = _sentence(phrase)
        lead = text[max(0, cue.start() - _LEAD_LENGTH) : cue.start()]
        if sentence.endswith("?") or _SUPPOSED.search(lead):
            continue
        if _ANOTHER_CUE.match(phrase) or _DISMISSED.match(phrase):
            continue
        reading = _read(phrase, choices)
        if isinstance(reading, str) or (reading and force is Force.STATED):
            force = Force.STATED if _SECOND_THOUGHTS.search(lead) else force
            yield _statement(reading, (cue.start(), at + len(sentence)), force)


def _bare(text: str, start: int, choices: Sequence[str]) -> list[Statement]:
    """A last line that holds nothing but a verdict."""
    end = len(text.rstrip())
    line_start = max(start, text.rfind("\n", 0, end) + 1)
    line = text[line_start:end][:_PHRASE_LENGTH].strip("*. \t")
    reading = _read(line, choices)
    if not isinstance(reading, str):
        return []
    if choices:
        is_only_line = not text[start:line_start].strip()
        is_lettered = is_only_line and re.match(r"\(?[A-Z][).] ", line)
        is_bare = bool(is_lettered or answer_key(line, choices))
    else:
        is_bare = reading == line and _is_literal(line.lstrip("$"))
    return [Statement(reading, (line_start, end), Force.BARE)] if is_bare else []


def _json_answer(text: str, start: int, choices: Sequence[str]) -> list[Statement]:
    field = find_field(text, "(?:final.?)?answer|verdict")
    if field is None or field.span[0] < start:
        return []
    value = field.value
    reading: Reading
    if not field.is_string and value == "null":
        reading = None
    elif choices:
        reading = read_choice(value[:_PHRASE_LENGTH], choices)
    elif field.is_string and _ABOUT_CODE.search(text) and not _is_literal(value):
        reading = repr(value)  # a program's output, whose own quotes the JSON string stands for
    else:
        reading = value.strip()
    return [_statement(reading or Unclear.UNCLEAR, field.span, Force.MARKED)]


def _is_literal(written: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.literal_eval(written.strip()[: 10 * _PHRASE_LENGTH])
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return False
    return True
