"""The side that a trace takes on an agree-or-disagree question."""

import re
from functools import lru_cache
from typing import Literal

from reasoning_consensus.text.meaning.conflicts import opposites
from reasoning_consensus.text.meaning.statement import read_statement
from reasoning_consensus.text.replies import without_thinking
from reasoning_consensus.text.sentences import sentences_of, unquoted
from reasoning_consensus.verdicts.second_thoughts import RETRACTION

TakenSide = Literal["agree", "disagree"]

_REACH = 2_000  # characters: of a question, a position, and the end of a reply that sums it up
_ROOT = 5  # letters, which "abolish" and "abolition" share

_ASKS = re.compile(
    r"\b(?:(?:do|would) you (?:dis)?agree(?: or (?:dis)?agree| or not)?|agree or disagree"
    r"|(?:are you )?for or against|(?:do you )?support or oppose)\b"
    r"(?: (?:with )?(?:the following|this|the)(?: (?:statement|claim|motion|proposition|opinion"
    r"|view|idea))?\b)?"
    r"(?: that\b| with\b)?",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"[-#>*\d. ]*+(?:(?:(?:final|my|short) )?(?:answer|verdict|position|stance|conclusion"
    r"|decision|side)"
    r"\s?[:–—-]\s*+)?",
    re.IGNORECASE,
)
_DECLARES = re.compile(
    r"(?:\A|\bI(?:['’](?:d|m))? (?:(?!(?:understand|see|know|think)\b)[\w'’]+ ){0,4}?)"
    r"(?P<verb>(?:dis)?agree(?:ing|ment)?|(?<!\A)(?:support(?:ing)?|oppos(?:e|ed|ing)"
    r"|in favou?r of|against))\b"
    r"(?! (?:n?or|and) )|\A(?P<reply>yes|no)(?=[,.:;!]|\Z)",
    re.IGNORECASE,
)
# The plainest first: an essay that disagrees may go on to say what it does support.
_DECLARATIONS = [
    re.compile(words)
    for words in (r"\bI\b.{0,40}agree", "[Aa]gree", "support|oppos|favou?r|against")
]
_OF_THE_MOTION = re.compile(
    r"\Z|\s?[,.:;!(–—-]| (?:because|but|since|as|and|overall)\b"
    r"| (?:with )?(?:it|this|that(?=\W*\Z)|(?:the|this|that) (?:statement|claim|motion"
    r"|propos\w+))\b"
)
_DENIAL = re.compile(r"\b(?:not|never|cannot|no longer)\b|n['’]t\b")
_RESERVATION = re.compile(
    r"[;:]|,? (?:but|because|although|though|provided|unless|if|so that)\b|, \w+ "
)
_TURNS = re.compile(r"\b(?:reject|oppos|resist|avoid|lift|repeal|end|stop|drop|against)", re.I)
_UNSURE = re.compile(r"(?:n['’]t|not) (?:think|sure|believe|say)|\bdoubt\b")
_HEDGED = re.compile(r"\b(?:neither|if|whether|some|others|critics|opponents|proponents)\b", re.I)
_OPINION = re.compile(
    r".{0,120}?\b(?:I (?:believe|think|conclude|find)|my \w+ is)(?: that)? |[^,]{0,60}, "
)
_URGES = re.compile(
    r"\b(?:should|must|ought|is (?:not )?(?:\w+ ){0,2}(?:justified|worthwhile|necessary|warranted))"
)


@lru_cache(maxsize=64)
def motion(question: str) -> str | None:
    """What an agree-or-disagree question puts forward. None for any other question."""
    question = question[-_REACH:]
    if not (asks := _ASKS.search(question)):
        return None
    after = re.sub(r"\A\W+", "", question[asks.end() :]).partition("\n")[0]
    before = question[: asks.start()].strip().rpartition("\n")[2]
    is_order = re.match(
        r"(?:Please|Explain|Explore|Discuss|Give|Why|Justify|Support your|Answer|Use|Write|State"
        r"|Provide|Think)\b",
        after,
    )
    stated = sentences_of(after)[0] if after and not is_order else sentences_of(before)[-1]
    return stated.strip(" \"'“”.?:") or None


def side_of(position: str, question: str) -> TakenSide | None:
    """None if the question has no sides, or the position plainly takes neither."""
    if not (put := motion(question)):
        return None
    position = position[:_REACH].replace("*", "")
    agrees = _declared(position, put)
    for clause in (position, position.rpartition(", but ")[2]):
        agrees = _urged(clause, put) if agrees is None else agrees
    return None if agrees is None else "agree" if agrees else "disagree"


def read_side(text: str, question: str) -> str | None:
    """The reply's last sentence that declares a side, or else a closing one that takes a side."""
    if not (put := motion(question)):
        return None
    reply = without_thinking(text)[0].replace("*", "").strip()
    sentences = [
        (_LABEL.sub("", sentence, count=1).rstrip(". "), len(reply) - line.end() < _REACH)
        for line in re.finditer(r"[^|\s][^\n]*+", reply)
        for sentence in sentences_of(" ".join(line[0].split()))
        if not sentence.endswith("?") and len(sentence) < _REACH
    ]
    if sentences and RETRACTION.match(sentences[-1][0]):
        return None
    for words in _DECLARATIONS:
        sides = {text: _declared(text, put) for text, _ in sentences if words.search(text)}
        declared = [text for text, _ in sentences if sides.get(text) is not None]
        # "Agree: ..." and "Disagree: ..." together are the headings of two lists.
        if declared and (words is _DECLARATIONS[0] or len({*map(sides.get, declared)}) == 1):
            return declared[-1]
    closing = (sentence for sentence, is_near_end in reversed(sentences) if is_near_end)
    return next((sentence for sentence in closing if _urged(sentence, put) is not None), None)


def _declared(position: str, put: str) -> bool | None:
    """As in "I disagree". One that agrees with something else, such as an objection, is none."""
    sides = (_side_declared(found, put) for found in _DECLARES.finditer(position))
    return next((side for side in sides if side is not None), None)


def _side_declared(found: re.Match[str], put: str) -> bool | None:
    position = found.string
    if _HEDGED.search(position, 0, found.end()) or _UNSURE.search(position, 0, found.end()):
        return None
    word = (found["verb"] or found["reply"]).lower()
    is_for = word.startswith(("agree", "support", "in", "yes")) != bool(_DENIAL.search(found[0]))
    rest = position[found.end() :]
    if _OF_THE_MOTION.match(rest) and ("agree" in word or found["reply"] or rest[1:2].isalpha()):
        return is_for  # but "what I support:" goes on to something else
    is_motion = _restates(rest, put, in_part=True)
    return None if is_motion is None else is_for == is_motion


def _urged(position: str, put: str) -> bool | None:
    """As in "Cars should not be banned, but slowed"."""
    position = unquoted(position)
    opinion = _OPINION.match(position)
    said = position[opinion.end() :] if opinion and not _URGES.search(opinion[0]) else position
    is_bare = read_statement(said).terms <= read_statement(put).terms
    if _HEDGED.search(_RESERVATION.split(said)[0]) or not (is_bare or _URGES.search(said)):
        return None
    return _restates(said, put, in_part=False)


def _restates(said: str, put: str, in_part: bool) -> bool | None:
    """Whether its first clause affirms the motion, if it has all of the motion's terms. `in_part`,
    half of them will do where it has no others."""
    clause = _RESERVATION.split(said)[0]
    a, b = read_statement(clause), read_statement(put)
    is_opposite = opposites(a, b)
    own, motions = ({term[:_ROOT] for term in each.terms} for each in (a, b))
    shared = len(own & motions) + is_opposite
    is_short_form = in_part and shared >= max(len(own), len(motions) / 2)
    is_turned = len(_TURNS.findall(clause)) > len(_TURNS.findall(put)) and not is_opposite
    if not motions or is_turned or not (is_short_form or shared >= len(motions)):
        return None
    return (sum(a.negations) + sum(b.negations) + is_opposite) % 2 == 0
