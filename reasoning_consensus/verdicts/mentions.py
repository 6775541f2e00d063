"""The places where a trace gives a verdict, in words or in a LaTeX box, and how plainly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from reasoning_consensus.text.latex import closing_brace, plain
from reasoning_consensus.text.sentences import opening_sentence
from reasoning_consensus.verdicts import cue_words
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.asides import is_conditional, is_example, is_supposed, lead
from reasoning_consensus.verdicts.choices import NUMBERED, ChoiceReading, Unclear, read_choice
from reasoning_consensus.verdicts.free_form import is_sentence_with_figure, read_value, with_unit
from reasoning_consensus.verdicts.values import is_literal

BOX = r"(?:\\boxed|\\fbox|\x08oxed) ?\{"  # a JSON parser takes \b for a backspace

_LONGEST_GAP = 150  # characters between two boxes of one answer
_MOST_BOXES = 20
_NAME = re.compile(r"(?<![\w\\^])(?<![-+*/] )(?<![-+*/])([a-zA-Z](?:_\{?\w\}?)?) ?= ?[$ ]*+\Z")
_JOINS = re.compile(rf"(?:[\s$,;，*]|and\b|or\b|{cue_words.OR}|{cue_words.AND})*+")
_ANOTHER_PART = re.compile(r"(?:\A|\s)\(?(?:[b-f]|i[iv]i?)\) |\A[$ ]*+,? and\b")
_CONCLUDES = re.compile(r"\b(?:final|so|thus|therefore|hence|total|sum|wait|actually)", re.I)
_MOVES_ON = re.compile(
    r"\b(?:answer|final\w*|so|thus|therefore|hence|then|gives|total|sum|wait|actually|sorry|meant"
    rf"|oops|correct\w*|mistake|instead|rather|simplif\w+|approx\w*)\b|\A[$ ]*+[=≈]"
    rf"|{cue_words.THEREFORE}"
    rf"|{cue_words.DOUBT}|{cue_words.CUE}",
    re.IGNORECASE,
)

PHRASE_LENGTH = 1_000  # characters read after a cue, which keeps time linear in the text
_WORKING_LENGTH = 2_000  # characters before a cue that may show what its figure means
_MOST_CUES = 200  # of each kind; only a loop gives more, and its first and last ones are enough

_STATED = re.compile(
    r"\b(?:answer(?: choice| option)?|verdict|(?:correct|best|right|final|closest) "
    r"(?:option|choice|response|one))"
    r"(?: here| (?:to|for|in) (?:this|the|your) (?:question|problem|case)(?: about \w++)?"
    r"|, (?:therefore|then),)?[*_]{0,2}+"
    r"(?:[^\S\n]{0,4}[:：=]| [-–—] | \| (?=[^|\n]{1,20}\|\s*+\Z)"
    r"|\s{1,4}(?:is|would be|should be|must be|will be|(?:seems|appears|has) to be|remains)\b"
    r"|(?= ?\r?\n)(?:(?<![a-z] answer)|(?<=final answer)(?<![a-z] final answer)))"
    r"|\bchange my answer to\b|\bI meant(?= \$?\d[\d,.]*+\s*+\Z)"
    r"|\bsolution(?::| is)(?= (?:choice|option)[ _])"
    rf"|(?={BOX})|<\|begin_of_box\|>"
    r"|(?:^|(?<=[.\d] ))####(?= [-$]?\d[\d,./]*+(?:(?<!\.) *+\r?$|\s*+\Z|<\|| +Q\w*:))",
    re.IGNORECASE | re.MULTILINE,
)
_STATED_ABROAD = re.compile(cue_words.CUE, re.IGNORECASE)
_LABEL = re.compile(
    r"(?:\b(?:final|revised|corrected|updated) |(?:\A|\n)[^\w\n]*+(?:correct |short )?"
    rf"|{cue_words.FINAL})\Z",
    re.IGNORECASE,
)
_IMPLIED_BY_CUE = re.compile(
    r"\b(?:(?:statement|conclusion|claim|hypothesis|[\"”]) (?:is|must be)|I (?:choose|pick|select)"
    r"|I(?:'ll|'d| will| would) (?:go with|choose|pick|select)"
    r"|(?:corresponds to|matches|which is|closest to)(?= (?:option|choice) | \([A-Z]\))"
    r"|I (?:think|believe) it(?:'s| is)"
    # A letter that ends its sentence, after a word that draws or corrects it.
    r"|(?:(?:so|therefore|thus|hence|wait|actually|correction|I meant?)[,:]?"
    r"|(?:so|therefore|thus|but|no|actually|on second thought),? it(?:'s| is| must be)"
    r"|it should be|wait, no,"
    r"|answer(?: is|:) (?-i:[A-Z]?[a-z]++) [a-z' ]{1,40}+[:,])"
    r"(?= \**+(?:option |choice )?\(?(?-i:[A-Z])\)?\**+[.!]?(?:\s*+\Z|(?<=[.!])\s))"
    r"|making(?= (?:option )?\(?[A-Z]\)? the (?:correct|right|best) )"
    r"|only remaining (?:option|choice) is|answer(?= \([A-Z]\)\.))",
    re.IGNORECASE,
)
_IMPLIED_BY_PRAISE = re.compile(
    r"(?:\([A-Z]\)|\b[A-Z]\b)(?=(?: \([^()\n]{1,60}\))?\*{0,2} (?:is|must be) "
    r"(?:therefore |thus )?(?:correct|right|the (?:correct|right|best) (?:answer|option|choice|one)"
    r"|the answer|the most (?:accurate|appropriate)(?=\.| answer| option| choice))\b"
    r"(?! (?:only|if|about|that|in (?:that|saying|stating|some|a few))\b))"
    rf"|(?<![A-Za-z])[A-Z](?={cue_words.IS_RIGHT})"
)
_WORD = r"\**+([a-z]++)(?=\**+(?:[.,!:]| [-–]| ?—|\r?\n))(?!\W++(?:I|wait|that['’]s)\b)"
_OPENING_WORD = re.compile(rf"[\s*✅❌]*+{_WORD}", re.IGNORECASE)
_DRAWN_WORD = re.compile(rf"\b(?:so|therefore|thus|in short),? {_WORD}", re.IGNORECASE)
_HEADLINE = re.compile(r"\s*+\*\*\(?([A-Z])(?:[).][^*\n]*+)?\*\*\.?\r?\n")
_CHOICE_BEFORE = re.compile(r"(?:\([A-Z]\)|\b[A-Z]),? (?:or|and) (?:option )?\Z")
_QUOTE_OPENS = re.compile(r"(?<!\w)[`\"'“‘](?:the )?(?:final |correct )?\Z", re.IGNORECASE)
_QUOTE_CLOSES = re.compile(r"[`\"'”’]|$", re.MULTILINE)
_ANOTHER_CUE = re.compile(
    rf"[\s*:：「«\"]*+(?:(?:the )?(?:final )?answer\b|{cue_words.CUE})", re.IGNORECASE
)
_DENIED = re.compile(rf"[^。.,、\n]{{1,12}}?(?:{cue_words.DENIED})")
_DISMISSED = re.compile(r" ?\(?[A-Z]\)? is (?:incorrect|wrong|not)\b")


def box_end(text: str, start: int) -> int:
    """Where the box that opens at `start` ends."""
    return closing_brace(text, text.index("{", start) + 1) + 1


def with_earlier_boxes(
    before: str, reading: ChoiceReading, choices: Sequence[str]
) -> ChoiceReading:
    """What a box says, given the text `before` it and its own `reading`.

    Boxes in a row are one answer, as the roots of an equation are. Boxes that answer the parts of
    a question in their own words are no single verdict. A box on the way to another is working.
    """
    parts: list[tuple[str, ChoiceReading]] = []  # each with its name, if any; the last comes first
    for opening in list(re.finditer(BOX, before))[: -_MOST_BOXES - 1 : -1]:
        end = box_end(before, opening.start())
        box, gap = before[opening.start() : end], before[end:]
        if end > len(before) or len(gap) > _LONGEST_GAP:
            break
        if _MOVES_ON.search(gap) and (_CONCLUDES.search(gap) or not _ANOTHER_PART.search(gap)):
            break
        earlier = read_choice(box, choices) if choices else read_value(box)
        if not _JOINS.fullmatch(plain(_NAME.sub("", gap))):
            if earlier and _key(earlier, choices) != _key(reading, choices):
                return Unclear.UNCLEAR
            break
        parts.append((_name(before), reading))
        before, reading = before[: opening.start()], earlier
    parts.append((_name(before), reading))
    if len({(name, _key(value, choices)) for name, value in parts}) == 1:
        return parts[0][1]
    if choices or not all(isinstance(value, str) for _, value in parts):
        return Unclear.UNCLEAR
    return ", ".join(dict.fromkeys(f"{name}{value}" for name, value in reversed(parts)))


def _name(before: str) -> str:
    found = _NAME.search(before[-20:])
    return f"{found[1]} = " if found else ""


def _key(reading: ChoiceReading, choices: Sequence[str]) -> str | None:
    return answer_key(reading, choices) if isinstance(reading, str) else None


class Force(IntEnum):
    """How plainly a verdict is given. A plainer statement outlasts a later remark."""

    BARE = 0  # a last line of "C", or an opening "Yes,"
    IMPLIED = 1  # "so (C) is correct"
    STATED = 2  # "the answer is C"
    DECLARED = 3  # \boxed{C}, "the final answer is C", or a line of "Answer: C"
    MARKED = 4  # an <answer> tag or a JSON field


@dataclass(frozen=True)
class Mention:
    """A place where a trace gives a verdict, which is None if it gives several or a stray one."""

    verdict: str | None
    span: tuple[int, int]
    force: Force


def cued(text: str, start: int, choices: Sequence[str]) -> Iterator[Mention]:
    cues = [(cue, Force.STATED) for cue in few_matches(_STATED, text, start)]
    cues += [(cue, Force.STATED) for cue in few_matches(_STATED_ABROAD, text, start)]
    if choices:
        cues += [(cue, Force.IMPLIED) for cue in few_matches(_IMPLIED_BY_CUE, text, start)]
        cues += [(cue, Force.IMPLIED) for cue in few_matches(_IMPLIED_BY_PRAISE, text, start)]
    for cue, force in sorted(cues, key=lambda found: found[0].start()):
        at = cue.start() if cue.re is _IMPLIED_BY_PRAISE else cue.end()
        phrase = text[at : at + PHRASE_LENGTH]
        is_box = not cue[0] and cue.re is _STATED
        if is_box:
            phrase = phrase[: box_end(phrase, 0)]
        if _is_aside(cue, phrase):
            continue
        before, sentence = lead(text, cue.start()), first_sentence(phrase)
        is_one_of_several = cue.re is _IMPLIED_BY_PRAISE and _CHOICE_BEFORE.search(before)
        working = text[max(0, at - _WORKING_LENGTH) : at]
        reading = Unclear.UNCLEAR if is_one_of_several else read_phrase(phrase, choices, working)
        if is_box and reading:
            reading = with_earlier_boxes(working, reading, choices)
        if is_box and isinstance(reading, str) and not choices:
            reading = with_unit(reading, text[at + len(phrase) : at + len(phrase) + 40])
        if isinstance(reading, str) or (reading and force is Force.STATED):
            # "Answer: He buys 3 boxes." may only open the working.
            is_working = isinstance(reading, str) and is_sentence_with_figure(reading)
            if force is Force.STATED and (is_box or (_LABEL.search(before) and not is_working)):
                force = Force.DECLARED
            yield statement(reading, (cue.start(), at + len(sentence)), force)


def _is_aside(cue: re.Match[str], phrase: str) -> bool:
    text, before, sentence = cue.string, lead(cue.string, cue.start()), first_sentence(phrase)
    is_asked = sentence.endswith(("?", "？")) and not re.search(r"\w[:：]", sentence)
    if is_asked or is_supposed(before) or _DENIED.match(phrase):
        return True
    if not cue[0]:
        return is_example(text, cue.start(), cue.end() + len(phrase))
    if _QUOTE_OPENS.search(before) and (close := _QUOTE_CLOSES.search(phrase)):
        return is_example(text, cue.start(), cue.end() + close.end())
    is_passed_over = _ANOTHER_CUE.match(phrase) or _DISMISSED.match(phrase)
    return bool(is_passed_over) or is_conditional(before, cue[0] + sentence)


def bare(text: str, start: int, choices: Sequence[str]) -> list[Mention]:
    """A last line that holds nothing but a verdict."""
    end = len(text.rstrip())
    line_start = max(start, text.rfind("\n", 0, end) + 1)
    line = text[line_start:end][:PHRASE_LENGTH].strip("*.。 \t")
    line = line.strip('"“”.') if choices else line
    reading = read_phrase(line, choices)
    if not isinstance(reading, str):
        return []
    if choices:
        is_only_line = not text[start:line_start].strip()
        is_lettered = is_only_line and re.match(r"\(?[A-Z][).] ", line)
        is_bare = bool(is_lettered or answer_key(re.sub(" [-–—] ", ". ", line, count=1), choices))
    else:
        is_bare = reading == line and is_literal(line.lstrip("$"))
    return [Mention(reading, (line_start, end), Force.BARE)] if is_bare else []


def replied(text: str, start: int, choices: Sequence[str]) -> list[Mention]:
    """A reply that opens with its choice, as in "Yes, ...", or ends by drawing it: "So no, ..."."""
    words = {choice.strip(". ").casefold() for choice in choices}
    last_line = max(start, text.rstrip().rfind("\n"))
    replies = [_OPENING_WORD.match(text, start), *_DRAWN_WORD.finditer(text, last_line)]
    found = [r for r in replies[-_MOST_CUES:] if r and r[1].casefold() in words]
    found = [reply for reply in found if not NUMBERED.match(text, reply.start(1))]
    if len({reply[1].casefold() for reply in found}) == 1:
        return [Mention(found[-1][1], found[-1].span(1), Force.BARE)]
    headline = _HEADLINE.match(text, start)
    if headline and answer_key(headline[1], choices) and choices:
        # A second one makes it a heading, in a tour of the choices.
        is_tour = re.search(r"^\W{0,8}+[A-Z][).*]", text[headline.end() :], re.MULTILINE)
        return [] if is_tour else [Mention(headline[1], headline.span(1), Force.BARE)]
    return []


def read_phrase(phrase: str, choices: Sequence[str], before: str = "") -> ChoiceReading:
    return read_choice(phrase, choices) if choices else read_value(phrase, before)


def statement(reading: str | Unclear, span: tuple[int, int], force: Force) -> Mention:
    return Mention(reading if isinstance(reading, str) else None, span, force)


def first_sentence(phrase: str) -> str:
    """With any blank lines and marks before it."""
    rest = phrase.lstrip("*: \t\r\n")
    return phrase[: len(phrase) - len(rest)] + opening_sentence(rest.partition("...")[0], "it is")


def few_matches(pattern: re.Pattern[str], text: str, start: int) -> list[re.Match[str]]:
    matches = list(pattern.finditer(text, start))
    del matches[_MOST_CUES // 2 : -_MOST_CUES // 2]
    return matches
