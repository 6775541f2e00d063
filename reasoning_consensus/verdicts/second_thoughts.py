"""Which of a trace's statements of a verdict holds, after its second thoughts and remarks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from reasoning_consensus.verdicts import cue_words
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.asides import lead
from reasoning_consensus.verdicts.mentions import Force, Mention

_SECOND_THOUGHTS = re.compile(
    r"\b(?:(?:(?<![a-z] )|(?<=but )|(?<=oh )|(?<=no ))(?:wait|actually|correction)"
    r"|(?<=answer is )actually"
    r"|on (?:reflection|second thought)|reconsider\w*|oops|hold on|I (?:meant|misread)"
    r"|change my answer|but (?:that|this) (?:ignores|overlooks|misses|forgets)"
    r"|I (?:was wrong|made an? (?:mistake|error))|my mistake|scratch that)\b"
    rf"|{cue_words.DOUBT}",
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
    r"(?:the|my|our) (?:correct )?\Z"
    rf"|(?:{cue_words.THEREFORE})[^.。\n]{{0,20}}\Z",
    re.IGNORECASE,
)
_RIGHT_AFTER_MARK = re.compile(
    r"[\s\"'.]*+(?:\}|</\w+>)[\s`]*+(?:(?:but|oh|hm+)\W{1,2})?(?:wait|actually|correction|oops)\b",
    re.IGNORECASE,
)
_DOUBT = re.compile(r"(?:(?:but|oh|hm+|no)\W{1,3}+){0,2}(?:wait|oops|hold on)\b\W*+", re.IGNORECASE)
_FAULT = re.compile(r"(?:that|this|I) (?:ignore|overlook|miss|forg[eo]t|misread)", re.IGNORECASE)
_LETTER = re.compile(r"(?:\(|\b[Oo]ption |\b[Cc]hoice )([A-Z])\b")
_STANDS = re.compile(r"\b(?:still|stands?|holds|keep|no(?=[,.])|not|fails|wrong|incorrect)\b", re.I)
_DRAWN = re.compile(r"\b(?:so|therefore|thus|hence|but|however|only)\b[^.\n]*+\Z", re.IGNORECASE)
_NEXT_PART = re.compile(r"(?:\A\s*+|[Pp]art |For )\(?[b-d]\)(?! is)")
_NEXT_IN_LIST = re.compile(r"\W*+(?:\d++\W++)?(?:the )?", re.IGNORECASE)


def standing_verdict(found: Sequence[Mention], text: str, choices: Sequence[str]) -> Mention | None:
    """The statement that holds once the trace has had its second thoughts and made its remarks."""
    if _is_list(found, text, choices):
        return replace(found[-1], verdict=None)
    standing, is_reopened, read_to = None, False, 0
    for later in found:
        is_reopened = is_reopened or bool(_SECOND_THOUGHTS.search(text, read_to, later.span[1]))
        read_to = later.span[1]
        if standing and not choices and _describes(later, standing):
            kept = replace(later, verdict=None) if is_reopened else standing
        elif not standing or (is_reopened and _is_open_to_doubt(standing, text)):
            kept = later
        elif later.force is Force.STATED and standing.force in (Force.STATED, Force.DECLARED):
            kept = _after_prose(standing, later, text, choices)
        elif not standing.verdict and standing.force is Force.STATED and _is_drawn(later, text):
            kept = later  # it narrows several choices down to one
        elif later.force is standing.force is Force.IMPLIED:
            kept = replace(later, verdict=None) if _praises_both(standing, later, text) else later
        else:
            kept = later if later.force >= standing.force else standing
        standing, is_reopened = kept, is_reopened and kept is standing
    return standing


def _is_list(found: Sequence[Mention], text: str, choices: Sequence[str]) -> bool:
    """Whether the trace ends by reeling off different answers, as if to several questions."""
    last = found[-3:]
    if len(last) < 3 or len({answer_key(each.verdict, choices) for each in last}) == 1:
        return False
    return all(
        earlier.force is later.force
        and _NEXT_IN_LIST.fullmatch(text, earlier.span[1], later.span[0])
        for earlier, later in pairwise(last)
    )


def _is_open_to_doubt(standing: Mention, text: str) -> bool:
    """A tag or a JSON field yields only to second thoughts that follow it at once."""
    is_marked = standing.force is Force.MARKED
    return not is_marked or bool(_RIGHT_AFTER_MARK.match(text, standing.span[1]))


def _praises_both(standing: Mention, later: Mention, text: str) -> bool:
    """Whether a tour of the choices calls a second one correct, without settling on it."""
    is_praise = re.match(r"\(?[A-Z]\)? is correct", text[slice(*later.span)])
    return bool(is_praise) and later.verdict != standing.verdict and not _is_drawn(later, text)


def _is_drawn(later: Mention, text: str) -> bool:
    start = later.span[0]
    return text.startswith("only", start) or bool(_DRAWN.search(lead(text, start)))


def _after_prose(standing: Mention, later: Mention, text: str, choices: Sequence[str]) -> Mention:
    """What holds after "the answer is ...", which may revise a verdict or only remark on it."""
    if answer_key(later.verdict, choices) == answer_key(standing.verdict, choices):
        return replace(later, force=standing.force)
    if choices and _NEXT_PART.search(text[standing.span[1] : later.span[0]][:200]):
        return replace(later, verdict=None)  # a choice for each part of the question
    if _CONCLUDING.search(lead(text, later.span[0])):
        return later
    sentence = text[slice(*later.span)]
    if "would be" in sentence:
        return standing
    is_unsettled = standing.force is Force.DECLARED or " if " in sentence
    return replace(later, verdict=None) if is_unsettled else later


def _describes(later: Mention, standing: Mention) -> bool:
    """Whether prose speaks of a value already given, as "the answer is less than 50" does."""
    value, words = standing.verdict or "", later.verdict or ""
    is_firm = standing.force is Force.DECLARED or re.search(r"\d", value)
    is_prose = later.force is Force.STATED and re.match("[a-z]{2,}(?: |$)", words)
    is_other = words.casefold() != value.casefold()
    return bool(is_firm and is_prose and is_other) and standing.force is not Force.MARKED


def is_withdrawn(final: Mention, text: str) -> bool:
    rest = text[final.span[1] :].lstrip("* \r\n")
    if re.search(rf"answer (?:is not|isn't|cannot be) \(?{re.escape(final.verdict or '')}\b", rest):
        return True
    if final.force is Force.BARE:
        return bool(re.search(r"\b[Ww]ait[,.]", rest) or RETRACTION.search(rest))
    return bool(RETRACTION.match(rest)) or _is_left_in_doubt(final, rest)


def _is_left_in_doubt(final: Mention, rest: str) -> bool:
    """Whether second thoughts find a fault or turn to another choice, and never come back."""
    doubt = _DOUBT.match(rest)
    if not doubt or _STANDS.search(rest, doubt.end()):
        return False
    letters = _LETTER.findall(rest)
    return letters[-1] != final.verdict if letters else bool(_FAULT.match(rest, doubt.end()))
