"""Find the verdict that a trace gives in its own text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from reasoning_consensus.text.replies import without_thinking
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.asides import is_example
from reasoning_consensus.verdicts.choices import ChoiceReading, Unclear, read_choice
from reasoning_consensus.verdicts.free_form import (
    closing_verdict,
    is_given,
    sole_figure,
    without_sum,
)
from reasoning_consensus.verdicts.json_fields import JsonField, find_field, first_object_end
from reasoning_consensus.verdicts.mentions import (
    PHRASE_LENGTH,
    Force,
    Mention,
    bare,
    cued,
    few_matches,
    first_sentence,
    read_phrase,
    replied,
    statement,
)
from reasoning_consensus.verdicts.run_ons import run_on_start, unmarked_question
from reasoning_consensus.verdicts.second_thoughts import is_withdrawn, standing_verdict
from reasoning_consensus.verdicts.values import is_literal, is_wording


@dataclass(frozen=True)
class Mentions:
    statements: list[Mention]  # in the order of the text
    end: int  # where the trace stops answering its own question


_ANSWER_FIELDS = "(?:final.?)?answer|verdict"
_TAG = re.compile(
    r"(?:<(?:final_)?answer(?: [^<>\n]{1,40})?>|\[answer\])"
    r"((?:[^<\[]++|<(?!/?(?:final_)?answer[ >])|\[(?!/?answer\]))*+)",
    re.IGNORECASE,
)
_ABOUT_STRINGS = re.compile(r"(?<!`)`[^`\n]|\w[(\[]'|= '|\b(?:strings?|characters)\b", re.I)
_ABOUT_FUNCTIONS = re.compile(r"\w[(\[]\d|= \[|\bthe function\b", re.IGNORECASE)
_MATHEMATICS = re.compile(
    r"\\[a-z]++[{(\[_]|\\(?:frac|infty|[lg]eq?|cdot|ln|log|sin|cos)|[√π^∞]|sqrt|\bpi\b|infinity"
    r"|\A-?\d++/\d++\Z|\A[a-z] = "
)


def read_verdict(text: str, choices: Sequence[str], question: str = "") -> str | None:
    """The trace's verdict as written: a letter, a choice's text or a value. None if unclear.

    Where `question` asks for a figure, a sentence that answers it gives just that figure.
    """
    verdicts, (reply, _) = find_verdicts(text, choices), without_thinking(text)
    final = standing_verdict(verdicts.statements, reply, choices)
    if not final:
        return closing_verdict(reply, choices, question)
    if not final.verdict or is_withdrawn(final, reply[: verdicts.end]):
        return None
    if choices or not is_wording(final.verdict):
        return final.verdict
    figure, rest = sole_figure(final.verdict, question), reply[final.span[1] : verdicts.end]
    if figure and re.search(r"\d", rest):  # the sentence may only have opened the working
        closing = closing_verdict(rest, choices, question)
        return closing or (None if is_given(figure, question) else figure)
    return figure or final.verdict


def find_verdicts(text: str, choices: Sequence[str]) -> Mentions:
    """Every statement of a verdict after the model's thinking and before any invented question."""
    text, start = without_thinking(text)
    found = [*_tagged(text, start, choices), *cued(text, start, choices)]
    found = found or bare(text, start, choices) or replied(text, start, choices)
    found.sort(key=_place)
    end = _own_end(text, found, choices)
    own = [earlier for earlier in found if earlier.span[0] < end]
    if field := find_field(text[:end], _ANSWER_FIELDS):
        reading = _json_reading(field, text, choices) or Unclear.UNCLEAR
        own.append(statement(reading, field.span, Force.MARKED))
    return Mentions(sorted(own, key=_place), end)


def _place(found: Mention) -> tuple[int, int]:
    return found.span


def _own_end(text: str, found: Sequence[Mention], choices: Sequence[str]) -> int:
    """Where the trace leaves its own question for one that it made up."""
    answered_at = first_object_end(text, _ANSWER_FIELDS)
    if found:
        answered_at = min(answered_at, found[0].span[0])
    end = run_on_start(text, answered_at, choices)
    for earlier, later in pairwise(found):
        if answer_key(earlier.verdict, choices) != answer_key(later.verdict, choices):
            is_given = earlier.verdict and earlier.force >= Force.STATED
            start = unmarked_question(text, earlier.span[1], later.span[0], choices)
            return min(end, start) if is_given and start else end
    return end


def _tagged(text: str, start: int, choices: Sequence[str]) -> Iterator[Mention]:
    for tag in few_matches(_TAG, text, start):
        content = tag[1][:PHRASE_LENGTH]
        if is_example(text, *tag.span()):
            continue
        if stated := standing_verdict(list(cued(content, 0, choices)), content, choices):
            reading, span = stated.verdict or Unclear.UNCLEAR, stated.span
        elif plain := read_phrase(content, choices):
            after_letter = re.sub(r"\A\s*+[A-Za-z]\. ", "", content)
            end = len(content) - len(after_letter) + len(first_sentence(after_letter))
            reading, span = plain, (len(content) - len(content.lstrip()), end)
        else:
            continue
        yield statement(reading, (tag.start(1) + span[0], tag.start(1) + span[1]), Force.MARKED)


def _json_reading(field: JsonField, text: str, choices: Sequence[str]) -> ChoiceReading:
    value = field.value
    if not field.is_whole or (not field.is_string and value == "null"):
        return None
    if choices:
        return read_choice(value[:PHRASE_LENGTH], choices)
    if field.is_string and '" or "' in text[slice(*field.span)]:
        return None
    is_code = _ABOUT_STRINGS.search(text) or (
        _ABOUT_FUNCTIONS.search(text) and not _MATHEMATICS.search(value)
    )
    if field.is_string and is_code and not is_literal(value):
        return repr(value)  # a program's output, whose own quotes the JSON string stands for
    if re.fullmatch(r"-?\d++(?:, -?\d++)++", value) and is_code:
        return f"({value})"
    return without_sum(value.strip())
