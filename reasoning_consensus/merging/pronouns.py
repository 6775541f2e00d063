"""Tell apart steps that are worded alike, such as "It is even", and speak of different things."""

import re
from collections.abc import Sequence
from dataclasses import replace

from reasoning_consensus.merging.wordings import Item
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning.statement import read_terms
from reasoning_consensus.text.subjects import predication

_OPENING = re.compile(
    r"(?:(?:so|and|but|then|now|also|thus|hence|therefore|however|since|because|if)\b,? )*", re.I
)
_CLAUSE_END = re.compile(
    r"[,;:(]| (?:and|but|or|so|if|when|because|since|as|that|which|who|after|before|while|to) "
)
_PRONOUN = re.compile(
    r"\b(?:[Ii]t|[Hh]e|[Ss]he|[Tt]hey|him|them)\b|\bher(?:\.|\Z)"
    r"|\A(?:[Ii]ts|[Hh]is|[Hh]er|[Tt]heir) "
    r"|\A[Tt](?:his|hat|hese|hose) (?:is|are|was|were|has|have|does|do|can|could|will|would)\b"
)
_PERSON = re.compile(r"(?:He|She|His|Her|This makes h(?:im|er)) ")
# The "it" of "it is clear that" stands for nothing.
_EMPTY_IT = re.compile(r"[Ii]t(?:['’]s)?(?: [\w'’]+){0,4} (?:that|to|whether|if)\b")


def with_referents(question: Question, items: Sequence[Item]) -> list[Item]:
    """A step with a pronoun that it does not explain leans on the step before it in its trace.

    An opening "he" or "she" is taken for that step's subject. Any word of it may be what an "it"
    stands for, so all of its words are then the referent.
    """
    given = " ".join((question.context or "", question.text, *question.choices))
    latest: dict[str, str] = {}
    read = []
    for item in items:
        if item.type != "Conclusion" and _leans(item.text) and item.text not in given:
            before = latest.get(item.trace, "")
            said = predication(before) if _PERSON.match(item.text) else None
            item = replace(
                item, referent=" ".join(sorted(read_terms(said.subject if said else before)))
            )
        else:
            latest[item.trace] = item.text
        read.append(item)
    return read


def _leans(text: str) -> bool:
    """A pronoun in a later clause has a noun before it."""
    text = _OPENING.sub("", text, count=1)
    first_clause = _CLAUSE_END.split(text, maxsplit=1)[0]
    return bool(_PRONOUN.search(first_clause)) and not _EMPTY_IT.match(text)
