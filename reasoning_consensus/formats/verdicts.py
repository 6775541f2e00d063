"""Find the verdict that a trace gives in its own text."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
    """How plainly a verdict is given. A plainer statement outlasts a later remark."""

    BARE = 0  # a last line of "C", or an opening "Yes,"
    IMPLIED = 1  # "so (C) is correct"
    STATED = 2  # "the answer is C"
    DECLARED = 3  # \boxed{C}, "the final answer is C", or a line of "Answer: C"
    MARKED = 4  # an <answer> tag or a JSON field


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


_PHRASE_LENGTH = 1_000  # characters read after a cue, which keeps time linear in the text
_LEAD_LENGTH = 160  # characters read before a cue: about a sentence
_MOST_CUES = 200  # of each kind; only a loop gives more, and its first and last ones are enough

_TAG = re.compile(r"<(?:final_)?answer>((?:[^<]++|<(?!/?(?:final_)?answer>))*+)", re.IGNORECASE)
_THINKING_END = re.compile(r"</think(?:ing)?>(?=\s*+\S)", re.IGNORECASE)
_STATED = re.compile(
    r"\b(?:answer|verdict|(?:correct|best|right|final|closest) (?:option|choice|response))"
    r"(?: (?:here|to (?:this|the|your) (?:question|problem)))?[*_]{0,2}+"
    r"(?: ?[:：=]| [-–—] | (?:is|would be|should be|must be|will be|remains)\b"
    r"|(?= ?\r?\n)(?:(?<![a-z] answer)|(?<=final answer)(?<![a-z] final answer)))"
    r"|答案[是为：:]|(?=\\boxed\{)|<\|begin_of_box\|>|^####(?= [-$]?\d[\d,.]*+\s*+\Z)",
    re.IGNORECASE | re.MULTILINE,
)
_LABEL = re.compile(
    r"(?:\b(?:final|revised|corrected|updated) |(?:\A|\n)[^\w\n]*+(?:correct |short )?)\Z",
    re.IGNORECASE,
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
    r"(?:\([A-Z]\)|\b[A-Z]\b)(?=(?: \([^()\n]{1,60}\))?\*{0,2} is (?:therefore |thus )?"
    r"(?:correct|right|the (?:correct|right|best) (?:answer|option|choice|one)|the answer)\b"
    r"(?! (?:only|if|about|that|in (?:that|saying|stating|some|a few))\b))"
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assume|assuming|(?:might|may|could) (?:think|say|argue)"
    r"|(?:not|n't) (?:think|sure|mean|say)|neither|nor)\b[^.,:;!?\n]{0,60}+\Z"
    r"|\b(?:maybe|perhaps|(?:many|some|others|students|people|they|to)(?: \w+)? "
    r"(?:think|say|believe|argue|claim)(?: that)?|key says|otherwise,?) the (?:correct )?\Z"
    # Some other answer than the trace's own, or something about the answer.
    r"|\b(?:wrong|incorrect|tempting|one possible|another|initial|first|tentative|draft|preliminary"
    r"|(?:next|second)(?:[- ]best)?|common|long|to (?:find|get|check) the"
    r"|(?:confidence in|of|check|checking|verify|verifying)(?: the| this| my)?(?: final)?)[- ]\Z",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"(?:(?<![\"“])\bif (?!we |I |you )|\bunless |(?:\A|[.:*] |[\n(])(?:had|were) )"
    r"(?:(?!\b(?:so|therefore|thus|hence|but)\b| -- )[^.:;!?\n—])*+\Z",
    re.IGNORECASE,
)
_COUNTERFACTUAL = re.compile(r"would be\b.*\b(?:if (?!we |I )|had the\b|were it\b)")
_SECOND_THOUGHTS = re.compile(
    r"\b(?:(?:(?<![a-z] )|(?<=but )|(?<=oh ))(?:wait|actually|correction)|(?<=answer is )actually"
    r"|on (?:reflection|second thought)|reconsider\w*|oops"
    r"|I (?:was wrong|made an? (?:mistake|error))|my mistake|scratch that)\b",
    re.IGNORECASE,
)
RETRACTION = re.compile(
    r"(?!this is)"  # a bare "This is incorrect" is said of a choice or of a party's claim
    r"(?:(?:but|oh|hm+|wait|actually|no|oops|sorry)\b\W{1,3}+){0,4}"
    r"(?:(?:that|this)(?:['’]s| is| was) (?:wrong|incorrect|not (?:right|correct)|a mistake)"
    r"|(?:that|this) (?:can['’]?t|cannot) be right|I (?:was wrong|made an? (?:mistake|error))"
    r"|scratch that|my mistake)(?= ?[^\w\s]|\Z)|(?:wait|actually)\W{1,3}no(?=[.,!]|\Z)",
    re.IGNORECASE,
)
_CONCLUDING = re.compile(
    r"(?:\b(?:so|therefore|thus|hence|means|I (?:think|believe|see))\b,? |[.!\n][\s*]*+)"
    r"(?:the|my|our) (?:correct )?\Z",
    re.IGNORECASE,
)
_WORD = r"\**+([a-z]++)(?=\**+(?:[.,!:]| [-–]| ?—|\r?\n))(?!\W++(?:I|wait|that['’]s)\b)"
_OPENING_WORD = re.compile(rf"[\s*✅❌]*+{_WORD}", re.IGNORECASE)
_DRAWN_WORD = re.compile(rf"\b(?:so|therefore|thus|in short),? {_WORD}", re.IGNORECASE)
_HEADLINE = re.compile(r"\s*+\*\*\(?([A-Z])(?:[).][^*\n]*+)?\*\*\.?\r?\n")
_BOX_BEFORE = re.compile(r"\\boxed\{.*\}[\\)$]*+(?:,|,? and|,? or) [\\($]*+\Z")
_ANOTHER_CUE = re.compile(r"[\s*:]*+(?:the )?(?:final )?answer\b", re.IGNORECASE)
_DISMISSED = re.compile(r" ?\(?[A-Z]\)? is (?:incorrect|wrong|not)\b")
_SENTENCE_REST = re.compile(r"[\s*:]*+(?:[^.!?\n]|[.!?](?=[^\s*]))*+[.!?]?")
_ABOUT_CODE = re.compile(
    r"(?<!`)`[^`\n]|\w[(\[]['\d]|= ['\[]|\b(?:the function|strings?|characters)\b", re.IGNORECASE
)


def read_verdict(text: str, choices: Sequence[str]) -> str | None:
    """The trace's verdict as written: a letter, a choice's text or a value. None if unclear."""
    verdicts = find_verdicts(text, choices)
    final = _standing(verdicts.statements, text, choices)
    return None if not final or _is_withdrawn(final, text[: verdicts.end]) else final.verdict


def find_verdicts(text: str, choices: Sequence[str]) -> Verdicts:
    """Every statement of a verdict after the model's thinking and before any invented question."""
    start = max((tag.end() for tag in _THINKING_END.finditer(text)), default=0)
    found = [*_tagged(text, start, choices), *_cued(text, start, choices)]
    found = found or _bare(text, start, choices) or _replied(text, start, choices)
    found.sort(key=lambda statement: statement.span)
    end = run_on_start(text, found[0].span[0], choices) if found else len(text)
    own = [statement for statement in found if statement.span[0] < end]
    return Verdicts([*own, *_json_answer(text[:end], start, choices)], end)


def _standing(found: Sequence[Statement], text: str, choices: Sequence[str]) -> Statement | None:
    """The statement that holds once the trace has had its second thoughts and made its remarks."""
    standing, is_reopened, read_to = None, False, 0
    for later in found:
        is_reopened = is_reopened or bool(_SECOND_THOUGHTS.search(text, read_to, later.span[1]))
        read_to = later.span[1]
        if standing and not choices and _describes(later, standing):
            kept = replace(later, verdict=None) if is_reopened else standing
        elif not standing or (is_reopened and standing.force is not Force.MARKED):
            kept = later
        elif later.force is Force.STATED and standing.force in (Force.STATED, Force.DECLARED):
            kept = _after_prose(standing, later, text, choices)
        else:
            kept = later if later.force >= standing.force else standing
        standing, is_reopened = kept, is_reopened and kept is standing
    return standing


def _after_prose(
    standing: Statement, later: Statement, text: str, choices: Sequence[str]
) -> Statement:
    """What holds after "the answer is ...", which may revise a verdict or only remark on it."""
    if answer_key(later.verdict, choices) == answer_key(standing.verdict, choices):
        return replace(later, force=standing.force)
    if _CONCLUDING.search(_lead(text, later.span[0])):
        return later
    if "would be" in text[slice(*later.span)]:
        return standing
    return replace(later, verdict=None) if standing.force is Force.DECLARED else later


def _describes(later: Statement, standing: Statement) -> bool:
    """Whether prose speaks of a value already given, as "the answer is less than 50" does."""
    value, words = standing.verdict or "", later.verdict or ""
    is_firm = standing.force is Force.DECLARED or re.search(r"\d", value)
    is_prose = later.force is Force.STATED and re.match("[a-z]{2,}(?: |$)", words)
    is_other = words.casefold() != value.casefold()
    return bool(is_firm and is_prose and is_other) and standing.force is not Force.MARKED


def _is_withdrawn(final: Statement, text: str) -> bool:
    rest = text[final.span[1] :].lstrip("* \r\n")
    if re.search(rf"answer (?:is not|isn't|cannot be) \(?{re.escape(final.verdict or '')}\b", rest):
        return True
    is_cut_off = "<think>" in text and "</think>" not in text
    if is_cut_off or final.force is Force.BARE:
        return bool(re.search(r"\b[Ww]ait[,.]", rest) or RETRACTION.search(rest))
    return bool(RETRACTION.match(rest))


def _lead(text: str, cue_start: int) -> str:
    return text[max(0, cue_start - _LEAD_LENGTH) : cue_start]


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
        if cued := _standing(list(_cued(content, 0, choices)), content, choices):
            reading, span = cued.verdict or Unclear.UNCLEAR, cued.span
        elif bare := _read(content, choices):
            after_letter = re.sub(r"\A\s*+[A-Za-z]\. ", "", content)
            end = len(content) - len(after_letter) + len(_sentence(after_letter))
            reading, span = bare, (len(content) - len(content.lstrip()), end)
        else:
            continue
        yield _statement(reading, (tag.start(1) + span[0], tag.start(1) + span[1]), Force.MARKED)


def _cued(text: str, start: int, choices: Sequence[str]) -> Iterator[Statement]:
    cues = [(cue, Force.STATED) for cue in _matches(_STATED, text, start)]
    if choices:
        cues += [(cue, Force.IMPLIED) for cue in _matches(_IMPLIED_BY_CUE, text, start)]
        cues += [(cue, Force.IMPLIED) for cue in _matches(_IMPLIED_BY_PRAISE, text, start)]
    for cue, force in sorted(cues, key=lambda found: found[0].start()):
        at = cue.start() if cue.re is _IMPLIED_BY_PRAISE else cue.end()
        phrase = text[at : at + _PHRASE_LENGTH]
        if phrase.startswith("\\boxed{"):
            phrase = phrase[: closing_brace(phrase, len("\\boxed{")) + 1]
        sentence, lead = _sentence(phrase), _lead(text, cue.start())
        if sentence.endswith("?") or _SUPPOSED.search(lead):
            continue
        is_box = not cue[0]
        if not is_box and (_CONDITION.search(lead) or _COUNTERFACTUAL.search(cue[0] + sentence)):
            continue
        if _ANOTHER_CUE.match(phrase) or _DISMISSED.match(phrase):
            continue
        reading = Unclear.UNCLEAR if is_box and _BOX_BEFORE.search(lead) else _read(phrase, choices)
        if isinstance(reading, str) or (reading and force is Force.STATED):
            if force is Force.STATED and (is_box or _LABEL.search(lead)):
                force = Force.DECLARED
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


def _replied(text: str, start: int, choices: Sequence[str]) -> list[Statement]:
    """A reply that opens with its choice, as in "Yes, ...", or ends by drawing it: "So no, ..."."""
    words = {choice.strip(". ").casefold() for choice in choices}
    last_line = max(start, text.rstrip().rfind("\n"))
    replies = [_OPENING_WORD.match(text, start), *_DRAWN_WORD.finditer(text, last_line)]
    found = [r for r in replies[-_MOST_CUES:] if r and r[1].casefold() in words]
    if len({reply[1].casefold() for reply in found}) == 1:
        return [Statement(found[-1][1], found[-1].span(1), Force.BARE)]
    headline = _HEADLINE.match(text, start)
    if headline and answer_key(headline[1], choices) and choices:
        # A second one makes it a heading, in a tour of the choices.
        is_tour = re.search(r"^\W{0,8}+[A-Z][).*]", text[headline.end() :], re.MULTILINE)
        return [] if is_tour else [Statement(headline[1], headline.span(1), Force.BARE)]
    return []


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
