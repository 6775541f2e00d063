"""Turn a stretch of a trace into a claim that reads on its own, and note how it was introduced."""

import re
from enum import Enum, auto

from reasoning_consensus.text.sentences import HIDDEN, LIST_MARKER, STOPS, VERBATIM


class Cue(Enum):
    """What a clause's opening words say of its relation to the steps before it."""

    NONE = auto()
    INFERRED = auto()  # "therefore"
    CONTINUED = auto()  # "substituting, we get": it works on the step just before
    THEN = auto()
    REMARKS = auto()  # "..., which is": it speaks of the clause just before, and of nothing else
    GIVEN = auto()  # "from premise 3 we know"
    ADDED = auto()  # "moreover"
    CONTRASTED = auto()  # "however"
    EXPLAINS = auto()  # "this is because"


_RANKED = (
    Cue.INFERRED, Cue.CONTINUED, Cue.EXPLAINS, Cue.THEN, Cue.CONTRASTED, Cue.GIVEN, Cue.ADDED
)  # fmt: skip
_ORDINAL = r"(?:first|second|third|fourth|fifth|sixth|seventh|eighth|last|final|next|previous)"
_SOURCE = (
    r"(?:(?:the|these|our) )?(?:(?:given|provided|above|same) )?"
    rf"(?:{_ORDINAL}(?:,? (?:and )?{_ORDINAL}){{0,4}} )?"
    r"(?:premises?|(?:background )?(?:information|knowledge)(?: \(\w+\))?|facts|problem"
    r"(?: statement)?|question|passage|context)"
    r"(?: \(?\d{1,3}\)?(?:(?:, and|,| and) (?:premise )?\d{1,3}){0,6})?(?: given| provided)?"
)
_FROM_SOURCE = rf"(?:from|by|according to|based on|given|per|using|looking at|in) {_SOURCE}"
_WE = r"(?:we|I|one) (?:(?:can|also|now|then|already|do|may|therefore|thus|safely) ){0,3}"
_THIS = r"(?:this|that|which|it) (?:(?:also|then|in turn|further) )?"
_THAT = r"(?: that\b,?|:|,)"
_BEFORE_EQUATION = r"(?= (?:[^\s=]{1,40} ){0,2}[^\s=]{0,40}=)"

_OPENERS = [
    (
        Cue.EXPLAINS,
        r"(?:this|that) is because(?! of)|the reason is that",
    ),
    (
        Cue.INFERRED,
        r"(?:therefore|thus(?! far)|hence|consequently|accordingly)\b[,:]?|∴|=>|⇒"
        r"|so\b(?! (?:long|far|many|much|as|too)\b|-)(?! that\b[^,]*+,)[,:]?"
        r"|(?:as a result|as such|in conclusion|in summary|to summari[sz]e|in short|overall"
        r"|in other words|for (?:this|that|these) reasons?|because of this"
        r"|putting (?:all (?:of )?)?(?:it|this|these) (?:all )?together),"
        r"|(?:from|given|based on|combining|considering) (?:all )?"
        r"(?:(?:this|that(?=,)|these|the above)(?: two)?(?: [a-z]+)?|the (?:analysis|reasoning)),"
        r"|from this(?= we)"
        rf"|{_WE}(?:conclude|infer|deduce)(?: {_FROM_SOURCE}| from this)?{_THAT}"
        rf"|{_THIS}(?:means|implies|indicates|follows|shows|tells us|must be the case){_THAT}"
        r"|(?:this|which) (?:means|implies)(?= (?:the|he|she|it|they|we|there|(?-i:[A-Z]))\w* )"
        r"|it can be (?:concluded|inferred|deduced) that",
    ),
    (
        Cue.CONTINUED,
        # With no digit or sign in it, the account of the operation holds nothing to lose.
        r"(?:substituting|plugging|solving|simplifying|rearranging)\b[a-z ]{0,60}?"
        rf"(?:,? (?:we (?:get|have|find|obtain)|gives(?: us)?|yields):?|:){_BEFORE_EQUATION}"
        rf"|(?:this gives(?: us)?|we (?:get|obtain)):?{_BEFORE_EQUATION}",
    ),
    (
        Cue.GIVEN,
        rf"{_FROM_SOURCE}(?:,|(?= we ))"
        rf"|{_WE}(?:(?:only )?know|have established|see|learn|note|are (?:also )?(?:told"
        rf"|given))(?: {_FROM_SOURCE})?{_THAT}"
        rf"|{_WE}know(?= (?!that |what |how |who |which )\w+ (?:is|are|was|has|does)\b)"
        rf"|{_WE}know {_FROM_SOURCE}|we are given:?{_BEFORE_EQUATION}"
        rf"|{_SOURCE} (?:also )?(?:states?|says?|tells? us|mentions?){_THAT}"
        r"|it is (?:also )?(?:given|stated|known) that|(?:note|recall|remember|notice) that"
        r"|it(?: is|'s) (?:important|worth) (?:to note|noting) that|(?:premise|fact) \d{1,3}:",
    ),
    (
        Cue.CONTRASTED,
        r"(?:however|nevertheless|nonetheless|on the other hand|in contrast|conversely|yet|still"
        r"|even so),|but\b(?! for\b|-),?",
    ),
    (
        Cue.ADDED,
        r"(?:also|moreover|furthermore|further|additionally|in addition|similarly|likewise|besides"
        r"|(?:first|second|third|last)(?:ly)?|next),|and\b,?",
    ),
    (Cue.THEN, r"then\b,?"),
    (
        Cue.NONE,
        r"(?:(?:wait|hm+|oh),? no|yes|now|finally|here|well|ok(?:ay)?|alright|wait|hm+|oh"
        r"|actually|indeed|in fact"
        r"|again|as before|of course|clearly|specifically|importantly|notably|to (?:begin"
        r"|start)(?: with)?"
        r"|in (?:this|the present) (?:case|scenario|situation|problem|question))[,.!…]++"
        rf"|we have:?{_BEFORE_EQUATION}"
        r"|step \d{1,5} ?[:.)–-]|(?:\d{1,4}[.)]|\(\d{1,2}\))(?= )|#{1,6}(?= )"
        r"|(?:reasoning|explanation|solution|analysis|rationale|thought|note|conclusion|given):",
    ),
]
_OPENER = re.compile(
    "(?:" + "|".join(f"(?P<{cue.name}>{words})" for cue, words in _OPENERS) + r")\s*+",
    re.IGNORECASE,
)
_SECOND_THAT = re.compile(
    r"\A((?:(?!that ).)*? )and that (?=[A-Z]|(?:the|it|he|she|they|all|no)\b)"
)
_INNER_INFERENCE = re.compile(r"(?<= is| be|are|can|ust|ill|uld)(?:, | )(?:therefore|thus),?(?= )")
_TRAILING_SOURCE = re.compile(
    rf",? (?:\((?:{_FROM_SOURCE}|{_SOURCE})\)|(?:as (?:stated|indicated|given) (?:in|by)|from"
    r"|according to) premise \d{1,3}|(?:according to|based on) the (?:given )?premises)(?=\.?$)",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(
    r"(?<![\w*)])(\*{1,3})(?=[^\s*])([^*\n]{1,300}+)(?<=\S)\1(?![\w*])|^\*\*(?=\S)|(?<=[.:])\*\*"
)
_LINE_BREAK = re.compile(rf"(:?)\s?[\r\n]\s*+({LIST_MARKER})?")
_PLAIN_WORD = re.compile(
    r"(?!(?:log|ln|sin|cos|tan|exp|lim|mol)\b)"
    r"(?:a|[a-z]{2,}|[^\W\d_a-zA-Z\u0370-\u03ff]{2,})(?:['’-][a-z]+)*,? (?![-=+*/<>≈×≡≠≤≥∈] |\()"
)


def claim_of(written: str, *, supposing: bool) -> tuple[Cue, str]:
    """The cue that opens `written`, and the rest.

    When the trace is `supposing` something, "in this case" is a condition, and stays.
    """
    text = _without_markup(written)
    cues, start = [], 0
    while opener := _OPENER.match(text, start):
        if supposing and opener[0].lower().startswith("in this"):
            break
        cues.append(Cue[opener.lastgroup or "NONE"])
        start = opener.end()
    openers, text = text[:start], text[start:]
    if openers.endswith("that "):
        text = _SECOND_THAT.sub(r"\1and ", text, count=1)
    text, inferences = _INNER_INFERENCE.subn("", text)
    text, sources = _TRAILING_SOURCE.subn("", text)
    cues += [Cue.INFERRED] * inferences + [Cue.GIVEN] * sources
    return next((cue for cue in _RANKED if cue in cues), Cue.NONE), text.rstrip(" ,;")


def _without_markup(written: str) -> str:
    """Code and quotations keep their stars and spacing, which may be the very point."""
    text = written.replace(HIDDEN, "")
    verbatim = iter([_one_line(found[0]) for found in VERBATIM.finditer(text)])
    prose = _EMPHASIS.sub(r"\2", VERBATIM.sub(HIDDEN, text))
    prose = _LINE_BREAK.sub(lambda gap: f"{gap[1] or (';' if gap[2] else '')} ", prose)
    return re.sub(HIDDEN, lambda _: next(verbatim), " ".join(prose.split()))


def _one_line(verbatim: str) -> str:
    return " ".join(verbatim.split()) if verbatim[0] in "$\\" else verbatim


def as_sentence(text: str) -> str:
    if _PLAIN_WORD.match(text):  # not a symbol such as pH or x, whose case matters
        text = text[0].upper() + text[1:]
    is_closed = re.search(rf"[{STOPS}:][\"'”’)$]?\Z|(?:```|\\\]|\$\$)\Z", text[-3:])
    return text if is_closed or not text else f"{text}."
