"""One claim's worth of a trace's words, and whether it can be read apart from its sentence."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from reasoning_consensus.extraction.rules.discourse import Role, Turn, role_of
from reasoning_consensus.extraction.rules.rewording import Cue, as_sentence, claim_of
from reasoning_consensus.text.sentences import Span
from reasoning_consensus.text.words import has_verb

# Words whose scope would reach over a cut, so that the far side would be asserted outright.
_SUPPOSITION = re.compile(
    r"(?<!know )(?<!determine )(?<!conclude )(?<!us )\bif\b"
    r"|(?:^|, )when\b|\b(?:whenever|unless|suppos\w+|assum\w+|otherwise|perhaps|maybe"
    r"|not (?:true|the case) that|[as][so] long as|provided that|once (?:the|an?|it|he|she|they)"
    r"|(?:to|must|not) (?:show|prove|establish)|alleg\w+|den(?:y|ies|ied)"
    r"|argu(?:e|es|ed)|claim(?:s|ed)? that|believ\w+|contends?|said|testified)\b"
    r"|^(?:in|for|at|after|before|under|with|without|during|on)\b[^,]{1,80},",
    re.IGNORECASE,
)
_LEANS_ON_CONTEXT = re.compile(
    r"(?:it(?! is (?:not )?(?:uncertain|unclear|possible|impossible|true|false|known)\b)|its|he|his"
    r"|she|her|they|their|this|that|these|those|such|which|both|is|are|was|were|has|have|can|cannot"
    r"|does|do|did|not|no longer|will|would|should|must|may|also|only|to|by|with|\w+ing"
    r"|whether|how|what|why|who)\b",
    re.IGNORECASE,
)
_COMMON_OPENING = re.compile(r"(?:The|An?(?= [a-z]{3})|There|This|It|He|She|They|We|Each|All|No) ")
_PRONOUN = re.compile(r"(?:He|She|It|They|This|These)\b")


@dataclass(frozen=True)
class Clause:
    text: str
    span: Span
    cue: Cue
    role: Role
    was_lower_case: bool = False  # before it was made a sentence
    follows: bool = False  # from the clauses before it in its sentence
    sentence: int = 0
    paragraph: int = 0
    turn: Turn | None = None  # on the first clause of a sentence

    @property
    def is_drawn(self) -> bool:
        """Its wording says that it comes from what went before."""
        return self.follows or self.cue in (Cue.INFERRED, Cue.CONTINUED, Cue.THEN)

    @property
    def supposes(self) -> bool:
        return bool(_SUPPOSITION.search(self.text))

    @property
    def can_lead(self) -> bool:
        """Before a cut, a pronoun in it is no worse off than it was."""
        return self.role is not Role.FILLER and has_verb(self.text)

    @property
    def stands_alone(self) -> bool:
        """Wherever it is put."""
        is_aside = not has_verb(self.text.partition(", ")[0])  # "..., as the heir, inherits"
        return self.can_lead and not (is_aside or _LEANS_ON_CONTEXT.match(self.text))

    @property
    def can_follow(self) -> bool:
        """After a cut, a pronoun that opens it still follows its noun, as after a full stop."""
        return self.can_lead if _PRONOUN.match(self.text) else self.stands_alone

    def after(self, opening: str) -> Self:
        """With these words before it, such as the subject that it lacks."""
        is_common = self.was_lower_case or _COMMON_OPENING.match(self.text)
        rest = self.text[:1].lower() + self.text[1:] if is_common else self.text
        return replace(self, text=f"{opening} {rest}", role=Role.CLAIM, was_lower_case=False)


def read_clause(passage: str, span: Span, choices: tuple[str, ...], supposing: bool) -> Clause:
    text, cue, role, was_lower_case = _read(passage[slice(*span)], choices, supposing)
    return Clause(text, span, cue, role, was_lower_case)


@lru_cache(maxsize=2048)  # each cut tried reads a clause again, and traces repeat one another
def _read(written: str, choices: tuple[str, ...], supposing: bool) -> tuple[str, Cue, Role, bool]:
    cue, rest = claim_of(written, supposing=supposing)
    text = as_sentence(rest)
    return text, cue, role_of(text, choices), text[:1] != rest[:1]
