"""Give a clause its subject, where the trace left that to a pronoun or to an earlier clause.

A wrong subject would put words in a model's mouth, so only plain cases are taken.
"""

import re
from typing import NamedTuple

from reasoning_consensus.text.meaning.lexicon import IRREGULAR_VERBS

_AUXILIARY = (
    r"(?:is|are|was|were|has|have|had|does|do|did|can|cannot|could|will|would|shall|should|may"
    r"|might|must|\w+n['’]t)\b"
)
_ADVERB = r"(?:(?:also|then|thus|therefore|never|still|only|later|[a-z]+ly) )?"
_OBJECT = r" (?:(?:the|an?|his|her|its|their|no|him|them|it|that|two|both)\b|[$\d])"
_PAST = rf"(?:[a-z]{{2,}}ed|{'|'.join(v for v in IRREGULAR_VERBS if not v.endswith('n'))})"
# With no parser, a word counts as a main verb only by its ending and by the object after it.
_MAIN_VERB = (
    rf"(?<!the )(?<!\ba )(?<!\bof )(?:{_PAST}|[a-z]{{2,}}[^su\W]s)(?={_OBJECT})(?! that (?:is|are))"
)
_VERB = re.compile(rf"\b{_ADVERB}(?:(?P<auxiliary>{_AUXILIARY})|{_MAIN_VERB})")
_SUBJECT = re.compile(
    r"(?!(?:This|That|There|No|None|Neither|Either|Not|Only|Some|Few|Many|Most|One|We|I|You|If|In"
    r"|On|At|By|For|From|To|With|Under|When|While|As|After|Before|What|Then|Now|Here|Let|\w+ly)\b)"
    r"[A-Z][\w'’-]*(?: (?!(?:and|or|that|wh(?:o|ich|at|ere|en|y|ether)|how|it|he|she|they|we"
    r"|not|no)\b)[\w'’-]+){0,6}"
)
_EMBEDS = re.compile(
    r"[,;:]|\b(?:that|who|whom|which|where|when|while|if|whether|how|why|what|because|since|as"
    r"|after|before|until|unless|either|both|between|only|or)\b"
)
_DENIES = re.compile(r"\b(?:not|no|never|cannot)\b|n['’]t\b")
_PRONOUN = re.compile(
    r"(?P<pronoun>It|They) "
    # The "it" of "it is clear that" stands for nothing.
    r"(?!(?:\w+ ){0,3}?(?:is|was|be|seems|appears|follows|means|takes)(?: [\w'’]+){0,3}? "
    r"(?:that|to|whether|if|for)\b)"
)
_ASIDE = re.compile(
    rf"(?P<subject>[^,]{{1,80}}), (?:(?:who|which) (?=\w+s |\w+ed |{_AUXILIARY})"
    rf"(?P<relative>[^,]{{1,200}})"
    r"|(?P<noun>an? [^,]{1,80})), (?P<main>.+)"
)
_KIND = re.compile(
    r"(?P<subject>(?!An? )[^,]{1,60}?) (?P<kind>is an? (?:[\w-]+ )?[\w-]+) (?:that|who) "
    r"(?P<main>[^,]+)"
)
_IS_A_KIND = re.compile(r"(?:is|was)(?: also)? an? |are(?: also)? (?:[\w-]+ ){0,3}[a-z]+s\b")
_OTHER_NOUN = re.compile(
    r"\b(?:the|an?|his|her|its|their|this|that|any|some|no)\b|[a-z]s\b(?<!\b[ihw].)(?<!as)"
)
_NAME = re.compile(r"\b(?!January|February|March|April|May|June|July|August|\w+ber)[A-Z][a-z]")


class Predication(NamedTuple):
    subject: str
    predicate: str
    has_auxiliary: bool


def predication(text: str) -> Predication | None:
    """ "The tenant paid the rent" is "The tenant" and the rest, if its subject is a plain one."""
    verb = _VERB.search(text, 1, 120)
    if not verb or not _SUBJECT.fullmatch(text, 0, verb.start() - 1):
        return None
    return Predication(text[: verb.start() - 1], text[verb.start() :], bool(verb["auxiliary"]))


def shared_subject(first: str, second: str) -> str | None:
    """Of "The tenant paid the rent" and "left the flat", which an "and" or a "but" joined."""
    said, verb = predication(first), _VERB.match(second[:1].lower() + second[1:])
    if not (said and verb) or _EMBEDS.search(said.predicate) or " " not in said.predicate:
        return None
    if _VERB.search(said.predicate, said.predicate.index(" ") + 1) and not said.has_auxiliary:
        return None  # "The tenant claims the roof is sound and was mended"
    # A bare second verb may be under the first one's "not", "must" or "was".
    is_free = verb["auxiliary"] or not (said.has_auxiliary or _DENIES.search(said.predicate))
    return said.subject if is_free else None


def both_claims(text: str) -> tuple[str, str] | None:
    """What a sentence says of its subject in passing, and its main point."""
    if found := _ASIDE.fullmatch(text):
        aside = found["relative"] or f"is {found['noun']}"
    elif found := _KIND.fullmatch(text):
        aside = found["kind"]
    else:
        return None
    subject, main = found["subject"], found["main"]
    has_verb = _VERB.match(main) or re.match(
        r"(?:[a-z]+ly )?[a-z]{3,}[^su\W]s (?!of |is |are )", main
    )
    if not (_SUBJECT.fullmatch(subject) and has_verb) or _VERB.search(subject):
        return None
    return f"{subject} {aside}.", f"{subject} {main}"


def with_subject(text: str, before: str) -> str:
    """`text`, with an opening "it" or "they" replaced by the subject of the clause `before` it,
    if that says what kind of thing its subject is, or names nothing else."""
    pronoun = _PRONOUN.match(text)
    if not pronoun or not (said := predication(before)):
        return text
    is_plural = said.predicate.startswith(("are ", "were ", "have ")) or (
        said.subject.endswith("s") and not said.predicate.startswith(("is ", "was ", "has "))
    )
    has_rival = _OTHER_NOUN.search(said.predicate.partition(" ")[2]) or _NAME.search(said.predicate)
    if is_plural != (pronoun["pronoun"] == "They"):
        return text
    may_be_a_name = " " not in said.subject and " the " in said.predicate
    if has_rival and (may_be_a_name or not _IS_A_KIND.match(said.predicate)):
        return text
    return f"{said.subject} {text[pronoun.end() :]}"
