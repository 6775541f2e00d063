"""Split a sentence into premises and what follows from them, where each part can stand alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from reasoning_consensus.extraction.excerpts import Excerpt
from reasoning_consensus.extraction.rules.discourse import NO_STEP, Role, role_of
from reasoning_consensus.extraction.rules.rewording import Cue, claim_of
from reasoning_consensus.text.sentences import Span
from reasoning_consensus.text.words import has_verb
from reasoning_consensus.verdicts.second_thoughts import RETRACTION


@dataclass(frozen=True)
class Clause:
    text: str
    span: Span
    cue: Cue
    role: Role
    follows: bool = False  # from the clauses before it in its sentence


_SO = re.compile(
    r"(?:[,;] (?:and )?| and )(?:so(?! (?:that|long|far|on|as|much|many|is|does|do|are)\b|-)"
    r"|therefore|thus|hence|consequently)\b,? "
    r"|, (?:which (?:means|implies|shows)|meaning|implying)(?: that)? |, (?=making the )"
)
_BECAUSE = re.compile(
    r"(?<!\bnot)(?<!just)(?<!only)(?<!merely)(?<!simply)(?<!solely)(?<!partly)(?<!\bis)(?<!\bbut)"
    r"(?<!\band)(?<!\bor)(?:,? because(?! of\b)|, since|, as(?! (?:well|if|long|in|per|\w+ed)\b)) "
)
_SINCE = re.compile(r"\b(?:since|because(?! of\b)|given that|as(?= the\b)) ", re.IGNORECASE)
_ALTHOUGH = re.compile(r"\b(?:although|even though|though|while it is true that) ", re.IGNORECASE)
_CLAUSE_COMMA = re.compile(r", (?!and |or |but |which |who |where )")
_AND = re.compile(r"(?:;|,(?= but | and )) ")

# Words whose scope would reach over a cut, so that the far side would be asserted outright.
_SUPPOSITION = re.compile(
    r"(?<!know )(?<!determine )(?<!conclude )(?<!us )\bif\b"
    r"|\b(?:when|whenever|unless|suppos\w+|assum\w+|otherwise|perhaps|maybe"
    r"|not (?:true|the case) that"
    r"|argu(?:e|es|ed)|claim(?:s|ed)? that|believ\w+|contends?|said|testified)\b"
    r"|^(?:in|for|at|after|before|under|with|without|during|on)\b[^,]{1,80},",
    re.IGNORECASE,
)
_HYPOTHESIS = re.compile(r"(?:Let\S* (?:us )?)?(?:If|Suppose|Assum\w+|Case)\b", re.IGNORECASE)
_SUBORDINATION = re.compile(r",|\b(?:that|either|whether|where|because|since|not only)\b")
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it(?! is (?:not )?(?:uncertain|unclear|possible|impossible|true|false|known)\b)|its|he|his"
    r"|she|her|they|their|this|that|these|those|such|which|both|is|are|was|were|has|have|can|cannot"
    r"|does|do|did|not|no longer|will|would|should|must|may|also|only|to|by|with|\w+ing"
    r"|whether|how|what|why|who)\b",
    re.IGNORECASE,
)
_LONGEST_SPLIT = 1_000  # characters; a longer sentence is a loop or data, and stays whole


class ClauseSplitter:
    def __init__(self, passage: Excerpt, choices: Sequence[str]) -> None:
        self._text, self._masked, self._choices = passage.text, passage.masked, tuple(choices)
        self._long_choices = [choice[1:].rstrip(". ") for choice in choices if has_verb(choice)]
        self._supposing = False  # whether the last sentence set up a hypothetical case

    def split(self, sentence: Span) -> list[Clause]:
        """The clauses of the next sentence, each premise before what it supports."""
        whole = self._clause(*sentence)
        # A choice's own "because", quoted with the verdict, is no reasoning of the trace's.
        is_quote = whole.role is Role.VERDICT and any(c in whole.text for c in self._long_choices)
        is_whole = is_quote or whole.role in (Role.PLAN, Role.OBJECTION)
        is_long = sentence[1] - sentence[0] > _LONGEST_SPLIT
        clauses = [whole] if is_whole or is_long else self._split(whole)
        self._supposing = bool(_HYPOTHESIS.match(whole.text))
        return clauses

    def _split(self, whole: Clause) -> list[Clause]:
        return (
            self._at_so(whole)
            or self._at_since(whole)
            or self._at_although(whole)
            or self._at_because(whole)
            or self._at_and(whole)
            or [whole]
        )

    def _at_so(self, whole: Clause) -> list[Clause]:
        for joint in reversed(list(_SO.finditer(self._masked, *whole.span))):
            premise, result = self._around(joint, whole)
            is_safe = _stands_alone(premise, leading=True) and _stands_alone(result)
            if result.role is Role.VERDICT or (is_safe and not _SUPPOSITION.search(premise.text)):
                *grounds, last = self._split(replace(result, cue=Cue.NONE))
                return [*self._split(premise), *grounds, replace(last, follows=True)]
        return []

    def _at_because(self, whole: Clause) -> list[Clause]:
        if not (joint := _BECAUSE.search(self._masked, *whole.span)):
            return []
        result, reason = self._around(joint, whole)
        is_safe = _stands_alone(result, leading=True) and _stands_alone(reason)
        if result.role is Role.VERDICT or (is_safe and not _SUPPOSITION.search(result.text)):
            return [*self._split(reason), replace(result, follows=True)]
        return []

    def _at_since(self, whole: Clause) -> list[Clause]:
        if not (parts := self._fronted(_SINCE, whole)):
            return []
        reason, result = parts
        return [*self._split(reason), replace(result, cue=whole.cue, follows=True)]

    def _at_although(self, whole: Clause) -> list[Clause]:
        if not (parts := self._fronted(_ALTHOUGH, whole)):
            return []
        concession, main = parts
        cue = main.cue if main.cue is Cue.INFERRED else whole.cue
        return [replace(concession, role=Role.OBJECTION), *self._split(replace(main, cue=cue))]

    def _fronted(self, word: re.Pattern[str], whole: Clause) -> tuple[Clause, Clause] | None:
        """Y and X of "<word> Y, X", if it is plain which comma parts them."""
        opener = word.search(self._masked, *whole.span) if word.match(whole.text) else None
        if not opener:
            return None
        commas = list(_CLAUSE_COMMA.finditer(self._masked, opener.end(), whole.span[1]))
        for comma in commas:
            fronted = self._clause(opener.end(), comma.start())
            main = self._clause(comma.end(), whole.span[1])
            is_plain = len(commas) == 1 or main.cue is Cue.INFERRED
            is_safe = is_plain and _stands_alone(fronted, leading=True) and _stands_alone(main)
            if fronted.role not in NO_STEP and (is_safe or main.role is Role.VERDICT):
                return fronted, main
        return None

    def _at_and(self, whole: Clause) -> list[Clause]:
        if not (joint := _AND.search(self._masked, *whole.span)):
            return []
        first, second = self._around(joint, whole)
        is_open = _SUPPOSITION.search(first.text) or _SUBORDINATION.search(first.text)
        is_safe = not is_open and _stands_alone(first, leading=True) and _stands_alone(second)
        if second.role is Role.VERDICT or (is_safe and first.role is not Role.ELIMINATION):
            return [first, *self._split(second)]
        return []

    def _around(self, joint: re.Match[str], whole: Clause) -> tuple[Clause, Clause]:
        return self._clause(whole.span[0], joint.start()), self._clause(joint.end(), whole.span[1])

    def _clause(self, start: int, end: int) -> Clause:
        text, cue, role = _read(self._text[start:end], self._choices, self._supposing)
        return Clause(text, (start, end), cue, role)


@lru_cache(maxsize=2048)  # each cut tried reads a clause again, and traces repeat one another
def _read(written: str, choices: tuple[str, ...], supposing: bool) -> tuple[str, Cue, Role]:
    cue, text = claim_of(written, supposing=supposing)
    if RETRACTION.fullmatch(written.rstrip(".!…")):  # with its openers: "Wait, no" is one
        return text, cue, Role.RETRACTION
    return text, cue, role_of(text, choices)


def _stands_alone(clause: Clause, *, leading: bool = False) -> bool:
    """A leading clause's pronoun is no worse off for the cut; a later one's loses its noun."""
    if clause.role is Role.FILLER or not has_verb(clause.text):
        return False
    is_aside = not has_verb(clause.text.partition(", ")[0])  # "..., as the heir, inherits"
    return leading or not (is_aside or _LEANS_ON_CONTEXT.match(clause.text))
