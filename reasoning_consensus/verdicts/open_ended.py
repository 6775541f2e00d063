"""Whether a question is open-ended, and the position that a trace then takes on it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reasoning_consensus.records.evidence import GIVEN, Evidence, Trace
from reasoning_consensus.text.replies import without_thinking
from reasoning_consensus.text.sentences import opening_sentence, sentences_of, unquoted
from reasoning_consensus.verdicts import asked
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import find_verdicts, read_verdict
from reasoning_consensus.verdicts.second_thoughts import RETRACTION
from reasoning_consensus.verdicts.sides import motion, read_side

_REACH = 2_000  # characters: the longest position, and how far from the end a conclusion is sought

_LITERAL = re.compile(r"b?['\"]|[\[({]")
_NOTATION = re.compile(r"[\\=^_{}<>|\[\]`]")
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?:['’-][^\W\d_]+)*[,.;:!]?(?!\S)")
_LABEL = re.compile(
    r"[#> ]*+(?:final |my )?(?:answer|verdict|position|recommendation|conclusion): *+", re.I
)
_DRAWN = re.compile(
    r"(?:(?:therefore|thus|hence|so|overall|ultimately|consequently|in (?:conclusion|summary|short)"
    r"|on balance|all things considered|to (?:sum up|conclude)|for (?:these|those) reasons"
    r"|(?:I|we) conclude that|it follows that|that is why)\b(?! far| that)[,:]? ++)++",
    re.IGNORECASE,
)
_RECOMMENDS = re.compile(
    r"\b(?:should|ought to|(?:I|we)(?: would|['’]d)? (?:recommend|suggest|propose|advise)"
    r"|my (?:recommendation|advice|position) is|in my (?:view|opinion)"
    r"|(?:best|most effective) (?:option|course|approach|way|policy|measure|solution))\b",
    re.IGNORECASE,
)
_TURN = re.compile(r"(?:but|however|yet|still|wait|actually|then again|on the other hand)\b", re.I)
_DECLINES = re.compile(
    r"\b(?:I|we) (?:cannot|can['’]t|(?:do not|don['’]t) know|(?:am|are) (?:not sure|unable|unsure))"
    r"|\b(?:it depends|(?:hard|difficult|impossible) to (?:say|tell|know)|unclear)",
    re.IGNORECASE,
)
_NO_POSITION = re.compile(
    # The writer plans, supposes, or reports another's view.
    r"\blet(?: me|['’]s)"
    r"|\b(?:I|we) (?:should|must|need to) (?:first|now|next|check|think|look at|weigh)\b"
    r"|\A(?:if|suppose|whether|maybe|perhaps|first|next)\b"
    r"|\b(?:some|others|critics|opponents|supporters)(?: \w+)? (?:say|argue|think|believe)\b"
    # It only points at what was said before, so that equal words may mean different things.
    r"|\A(?:this|that|these|those)\b|\A(?:it|they) \w+ (?:not )?be \w+\W*\Z"
    r"|\b(?:do|does|settles|adopt|choose|try|recommend) (?:it|so|this|that|them)\W*\Z",
    re.IGNORECASE,
)

_REPLIES = ("yes", "no")  # values, whatever reasons follow them
_SIDES = (*_REPLIES, "agree", "disagree")

# Words that a verdict needs to count as a sentence. "The law of conservation of energy" has six.
_SENTENCE, _WITH_VERB, _WHEN_INVITED = 7, 4, 3

_VERB = re.compile(r"\b(?:is|are|was|were|should|must|ought|would|will|can|cannot|has|have)\b")
_INVITES_OPINION = re.compile(
    r"\b(?:should|ought|why|recommend|advise|propose|suggest|your (?:view|opinion)|do you think"
    r"|discuss|argue"
    r"|best (?:way|approach|policy|strategy|course)|(?:how|what) (?:can|could|might))\b",
    re.IGNORECASE,
)


def prose_words(text: str) -> int:
    """How many words it has, or 0 if it is a figure, a literal, a formula or a name."""
    text = text.strip()[:_REACH]
    words = _WORD.findall(text)
    if _LITERAL.match(text) or _NOTATION.search(text) or 2 * len(words) <= len(text.split()):
        return 0
    return len(words) if any(word.islower() and len(word) > 3 for word in words) else 0


def states_position(sentence: str) -> bool:
    start = sentence[:_REACH]
    is_aside = sentence.endswith("?") or _DECLINES.search(start) or _NO_POSITION.search(start)
    return prose_words(sentence) > 1 and not is_aside


def in_full(text: str, verdict: str) -> str:
    """A verdict is read only up to a "but" or a "because". A position needs the rest."""
    start = text.rfind(verdict)
    if start < 0 or not verdict[0].isalpha():
        return verdict
    line = re.split(r'\n|</|"\s*+[,}]', text[start : start + _REACH].replace("**", ""))[0]
    lead = text[max(0, start - _REACH) : start].rpartition("\n")[2].replace("**", "")
    whole = line if _LABEL.fullmatch(lead) else opening_sentence(line, after="it is by")
    position = max(verdict, whole.rstrip(". \r"), key=len)
    return (
        _worded(position.partition(" ")[2]) if position.startswith(("to ", "that ")) else position
    )


def read_conclusion(text: str, only_drawn: bool = False) -> str | None:
    """Of a trace with no verdict: its last sentence if that draws a conclusion. Failing that, and
    unless `only_drawn`, a recommendation at its end or its start, or else its last sentence."""
    thought, start = without_thinking(text)
    reply = thought[start:].strip()
    last_line = reply[-_REACH:].replace("**", "").rpartition("\n")[2]
    if label := _LABEL.match(last_line):
        stated = last_line[label.end() :]
        return _worded(stated) if states_position(stated) else None
    if not last_line.endswith((".", "!", "。", "！")) or find_verdicts(text, ()).statements:
        return None  # it was cut off, or gave a verdict that does not stand
    *earlier, last = sentences_of(last_line.strip())
    if _DRAWN.match(last) and states_position(without_lead(last)):
        return None if RETRACTION.search(last) else without_lead(last)
    if only_drawn:
        return None
    opening = sentences_of(reply[:_REACH].replace("**", "").partition("\n")[0].rstrip())[0]
    for sentence in (last, *reversed(earlier), opening):
        if RETRACTION.search(sentence) or _DECLINES.search(sentence):
            return None
        if _RECOMMENDS.search(unquoted(sentence)) and states_position(without_lead(sentence)):
            return without_lead(sentence)
        if _TURN.match(sentence):
            return None  # it puts what came before in doubt
    return _worded(last) if states_position(last) else None


def without_lead(conclusion: str) -> str:
    """ "So expand the buses." gives "Expand the buses"."""
    drawn = _DRAWN.match(conclusion)
    return _worded(conclusion[drawn.end() :] if drawn else conclusion)


def position_span(text: str, position: str) -> tuple[int, int] | None:
    """The last sentence that holds the position, whose first letter may have been raised."""
    at = text.rfind(position[1:]) - 1
    if at < 0 or len(position) < 3:
        return None
    before = text[max(0, at - _REACH) : at + 1].rpartition("\n")[2].lstrip()
    return min(at, at + 1 - len(sentences_of(before)[-1])), at + len(position)


def _worded(sentence: str) -> str:
    sentence = sentence.strip().rstrip(".")
    return sentence[:1].upper() + sentence[1:]


def is_evidently_open(evidence: Evidence) -> bool:
    """Most of what its traces conclude is prose, and nothing suggests a single right value."""
    question, traces = evidence.question, evidence.traces
    if question.choices or asked.a_figure(question.text):
        return False
    is_invited = bool(_INVITES_OPINION.search(question.text))
    if evidence.gold and not _is_sentence(evidence.gold, is_invited):
        return False
    if motion(question.text) and not all(t.verdict_key in _SIDES for t in traces):
        return True
    if is_invited:
        said = [
            t.verdict if t.verdict_key in _REPLIES else with_position(t, question.text).verdict
            for t in traces
        ]
        return _mostly_sentences(said, is_invited)
    # A closing sentence may only be a value in words, as in "So the capital is Canberra".
    said = [None if _is_in_closing(t) else t.verdict or _given_conclusion(t) for t in traces]
    if any(said):
        return _mostly_sentences(said, is_invited)
    drawn = sum(not t.verdict and bool(read_conclusion(t.text, only_drawn=True)) for t in traces)
    return drawn > max(1, len(traces) / 2)


def with_position(trace: Trace, question: str) -> Trace:
    """Its verdict becomes its position: the whole of what it states, or else its conclusion."""
    if trace.cut_off:
        return trace
    verdict = trace.verdict
    if (not verdict or _was_read(trace)) and (side := read_side(trace.text, question)):
        verdict = without_lead(side)
    elif not (verdict and trace.verdict_key) or _is_in_closing(trace):
        verdict = _given_conclusion(trace) or read_conclusion(trace.text)
    elif _was_read(trace) and verdict == read_verdict(trace.text, ()):
        verdict = in_full(trace.text, verdict)
    if not verdict:
        return trace
    return replace(trace, verdict=verdict, verdict_key=answer_key(verdict, ()))


def _was_read(trace: Trace) -> bool:
    return bool(trace.sampling) or not trace.verdict_given


def _is_in_closing(trace: Trace) -> bool:
    """Its verdict was picked out of its last sentence, the whole of which is its position."""
    return bool(trace.verdict) and _was_read(trace) and not find_verdicts(trace.text, ()).statements


def _given_conclusion(trace: Trace) -> str | None:
    if not (trace.dag and trace.extraction and trace.extraction.extractor == GIVEN):
        return None
    text = trace.dag.conclusion.text.strip()
    return without_lead(text) if states_position(without_lead(text)) else None


def _mostly_sentences(said: Sequence[str | None], is_invited: bool) -> bool:
    verdicts = [verdict for verdict in said if verdict]
    return 2 * sum(_is_sentence(verdict, is_invited) for verdict in verdicts) > len(verdicts)


def _is_sentence(text: str, is_invited: bool) -> bool:
    needed = _WHEN_INVITED if is_invited else _WITH_VERB if _VERB.search(text) else _SENTENCE
    return prose_words(text) >= needed
