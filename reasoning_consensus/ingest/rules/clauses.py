"""Split a sentence into premises and what follows from them, where each part can stand alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reasoning_consensus.ingest.rules.passages import Span
from reasoning_consensus.ingest.rules.roles import Role, role_of
from reasoning_consensus.ingest.rules.wording import Cue, claim_of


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
_AND = re.compile(r"(?:;|,(?= but | and )) ")

# Words whose scope would reach over a cut, so that the far side would be asserted outright.
_SUPPOSITION = re.compile(
    r"(?<!know )(?<!determine )(?<!conclude )(?<!us )\bif\b|\b(?:when|whenever|unless|suppos\w+|assum\w+"
    r"|argu(?:e|es|ed)|claim(?:s|ed)? that|believ\w+|contends?|said|testified|otherwise)\b"
    r"|^(?:in|for|at|after|before|under|with|without|during|on)\b[^,]{1,80},",
    re.IGNORECASE,
)
_SUBORDINATION = re.compile(r",|\b(?:that|either|whether|where|because|since|not only)\b")
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it(?! is (?:not )?(?:uncertain|unclear|possible|impossible|true|false|known)\b)|its|he|his|she"
    r"|her|they|their|this|that|these|those|such|which|both|is|are|was|were|has|have|can|cannot|does"
    r"|do|did|not|no longer|will|would|should|must|may|also|only|to|by|with|\w+ing)\b",
    re.IGNORECASE,
)
_VERB = re.compile(
    r"[=≈<>]|\S \b(?:is|are|was|were|be|has|have|had|do|does|did|can|cannot|could|will|would|shall"
    r"|should|may|might|must|\w+n['’]t|paid|gave|took|made|knew|sold|held|won|lost|left|ran|told"
    r"|(?<!the )(?<!\ba )(?<!\bof )[a-z]{2,}(?:ed|[^s\W]s)(?= \w|(?<=ed)\.$))\b"
)
_LONGEST_SPLIT = 1_000  # characters; a longer sentence is a loop or data, and stays whole


class ClauseSplitter:
    """`masked` is `text` with the stretches that must not be cut hidden."""

    def __init__(self, text: str, masked: str, choices: Sequence[str]) -> None:
        self._text, self._masked, self._choices = text, masked, choices

    def split(self, sentence: Span) -> list[Clause]:
        """The sentence's clauses, each premise before what it supports."""
        whole = self._clause(*sentence)
        if sentence[1] - sentence[0] > _LONGEST_SPLIT or whole.role in (Role.PLAN, Role.OBJECTION):
            return [whole]
        return self._split(whole)

    def _split(self, whole: Clause) -> list[Clause]:
        return (
            self._at_so(whole)
            or self._at_fronted_clause(whole)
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

    def _at_fronted_clause(self, whole: Clause) -> list[Clause]:
        """Split "Since Y, X" or "Although Y, X" at its one comma."""
        pattern = _SINCE if _SINCE.match(whole.text) else _ALTHOUGH
        opener = pattern.match(whole.text) and pattern.search(self._masked, *whole.span)
        if not opener:
            return []
        commas = list(
            re.compile(r", (?!and |or |but |which |who )").finditer(
                self._masked, opener.end(), whole.span[1]
            )
        )
        if not commas:
            return []
        fronted = self._clause(opener.end(), commas[0].start())
        main = self._clause(commas[0].end(), whole.span[1])
        is_clear = len(commas) == 1 or main.cue is Cue.INFERRED
        is_safe = is_clear and _stands_alone(fronted, leading=True) and _stands_alone(main)
        if not (is_safe or main.role is Role.VERDICT):
            return []
        if pattern is _ALTHOUGH:
            return [
                replace(fronted, role=Role.OBJECTION),
                replace(main, cue=whole.cue if whole.cue is Cue.INFERRED else Cue.CONTRASTED),
            ]
        return [*self._split(fronted), replace(main, cue=whole.cue, follows=True)]

    def _at_and(self, whole: Clause) -> list[Clause]:
        if not (joint := _AND.search(self._masked, *whole.span)):
            return []
        first, second = self._around(joint, whole)
        is_open = _SUPPOSITION.search(first.text) or _SUBORDINATION.search(first.text)
        is_safe = not is_open and _stands_alone(first, leading=True) and _stands_alone(second)
        if second.role is Role.VERDICT or is_safe:
            return [first, *self._split(second)]
        return []

    def _around(self, joint: re.Match[str], whole: Clause) -> tuple[Clause, Clause]:
        return self._clause(whole.span[0], joint.start()), self._clause(joint.end(), whole.span[1])

    def _clause(self, start: int, end: int) -> Clause:
        cue, text = claim_of(self._text[start:end])
        return Clause(text, (start, end), cue, role_of(text, self._choices))


def _stands_alone(clause: Clause, *, leading: bool = False) -> bool:
    """A leading clause's pronoun is no worse off for the cut; a later one's loses its noun."""
    if clause.role is Role.FILLER or not _VERB.search(clause.text):
        return False
    return leading or not _LEANS_ON_CONTEXT.match(clause.text)
