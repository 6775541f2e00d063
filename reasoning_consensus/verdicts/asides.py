"""Where words that look like a verdict are none: suppositions, drafts and examples."""

import re

from reasoning_consensus.verdicts import cue_words

_LEAD_LENGTH = 160  # characters read before a cue: about a sentence

_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assume|assuming|(?:might|may|could) (?:think|say|argue)"
    r"|(?:not|n't) (?:think|sure|mean|say|the case|true that)|neither|nor"
    r"|(?:first|initially|originally) thought)\b[^.,:;!?\n]{0,60}+\Z"
    r"|\b(?:maybe|perhaps|(?:many|some|others|students|people|they|to)(?: \w+)? "
    r"(?:think|say|believe|argue|claim)(?: that)?|key says|otherwise,?) the (?:correct )?\Z"
    # Some other answer than the trace's own, or something about the answer.
    r"|\b(?:wrong|incorrect|tempting|one possible|another|initial|first|tentative|draft|preliminary"
    r"|(?:next|second)(?:[- ]best)?|common|long|to (?:find|get|check) the"
    r"|(?:confidence in|of|check|checking|verify|verifying)(?: the| this| my)?(?: final)?)[- ]\Z"
    rf"|(?:{cue_words.WRONG})\Z",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"(?:(?<![\"“])\bif (?!we |I |you )|\bunless |(?:\A|[.:*] |[\n(])(?:had|were) )"
    r"(?:(?!\b(?:so|therefore|thus|hence|but)\b| -- )[^.:;!?\n—])*+\Z"
    rf"|(?:{cue_words.IF})(?:(?!{cue_words.THEREFORE})[^.:;!?\n。：？])*+\Z",
    re.IGNORECASE,
)
_COUNTERFACTUAL = re.compile(r"would be\b.*\b(?:if (?!we |I )|had the\b|were it\b)")

# A quotation mark, a fence or the start of a small object may stand between a lead and its sample.
_OPENERS = (
    r"(?P<gap>[\s,:*(]*+)(?:```(?:json)?\s*+|[`\"'“‘$]|\\[(\[])?"
    r"(?:\{\s*+(?:\"\w{1,20}\": ?\"[^\"]{0,40}\",\s*+)?|(?:the )?(?:final |correct )?)\Z"
)
_EXAMPLE = re.compile(
    rf"\b(?:(?<!would )like|such as|as in|e\.g\.?|for instance|example(?: \w+)?){_OPENERS}", re.I
)
_FORMAT_WORD = (
    r"\b(?:format(?:ted)?|form|template|shape|instruct\w+|told|asked|repl(?:y|ies)|respond"
    r"|(?:end|finish)(?: \w+){0,2} with)\b"
)
_FORMAT = re.compile(rf"{_FORMAT_WORD}[a-z ]{{0,30}}?{_OPENERS}", re.IGNORECASE)
_ABOUT_FORMAT = re.compile(rf"{_FORMAT_WORD}[^\n]*+\Z", re.IGNORECASE)
_ANOTHER_VERDICT = re.compile(
    r"\banswer\b(?:\W{0,3}[:>]| is\b)|\\boxed|\bis correct", re.IGNORECASE
)
_MORE_WORDS = re.compile(r"(?:</\w+>|\W)*+\w")
PLACEHOLDER = re.compile(
    r"(?i:[<\[{](?:your |the |final |insert )*(?:answer|letter|choice|option|value|num(?:ber)?)"
    r"(?:[ _]\w+){0,3}[>\]}]|your (?:final )?answer(?: here)?)|\$(?:LETTER|ANSWER)"
)


def lead(text: str, cue_start: int) -> str:
    return text[max(0, cue_start - _LEAD_LENGTH) : cue_start]


def is_supposed(before: str) -> bool:
    """Whether the words before a cue make it a guess, a draft or someone else's answer."""
    return bool(_SUPPOSED.search(before))


def is_conditional(before: str, sentence: str) -> bool:
    return bool(_CONDITION.search(before) or _COUNTERFACTUAL.search(sentence))


def is_example(text: str, start: int, end: int) -> bool:
    """Whether a quoted or marked-up verdict only shows what form a reply should take."""
    before = lead(text, start)
    # "One such number is, for example, \\boxed{6}" answers its question.
    if _EXAMPLE.search(before) and (text[start] != "\\" or _ABOUT_FORMAT.search(before)):
        return True
    named = _FORMAT.search(before)
    if not named or not _MORE_WORDS.match(text, end):
        return False
    # "In the required format:" may as well bring in the answer itself.
    is_brought_in = ":" in named["gap"] or "\n" in named["gap"]
    return not is_brought_in or bool(_ANOTHER_VERDICT.search(text, end))
