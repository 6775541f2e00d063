"""Compare positions on an open-ended question: what each would do, to what, and which way."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from graphlib import TopologicalSorter

from reasoning_consensus.merging.placement import Merge
from reasoning_consensus.merging.wordings import Item
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning import conflicts, lexicon
from reasoning_consensus.text.meaning.additions import Topic, differences
from reasoning_consensus.text.meaning.statement import Statement, read_statement
from reasoning_consensus.text.meaning.tokens import stem

_LONGEST = 2_000  # characters; more than an embedder reads

_ACTOR = re.compile(
    r"\b(?:should|ought|must|can|could|way for) (?:(?:the|an?|our|my) )?(\w+)(?: (\w+))?", re.I
)
_BODIES = (
    {"government", "state", "country", "nation", "policymakers"},
    {"company", "firm", "business", "startup"},
    {"city", "council", "town"},
)
_OPINION = re.compile(
    # A "no" goes only if the rest says it again.
    r"\A(?:(?:yes|no(?=.*(?:\bnot|n['’]t)\b))[,.:;] "
    r"(?=.*\b(?:should|must|ought|is|are)(?:n['’]t)?\b)(?!but|because|since|as|if))?"
    r"(?:(?:in my (?:view|opinion)|overall|on balance|therefore|so),? "
    r"|I (?:think|believe) (?:that )?)*+"
    r"(?:(?:I|we)(?: would|['’]d)? (?:recommend|suggest|propose|advise|favou?r|support) (?:that )?"
    r"|(?:the|its|their|my|our) (?:best |right |most effective |wisest )?(?:option|course of action"
    r"|course|approach|way|way forward|policy|solution|answer|move|plan|step|strategy|advice"
    r"|recommendation) (?:is|would be) (?:to |that |for )?"
    r"|it (?:is|would be) (?:best|wise|wisest) to )?",
    re.IGNORECASE,
)
_DUTY = r"(?:should|must|ought|needs?(?= to)|has(?= to)|would do best)(?P<no>n['’]t| not)?(?: to)? "
_PASSIVE = re.compile(
    r"(?P<what>.{1,200}?) (?:should|must|ought to|needs? to) (?P<no>not )?be "
    r"(?P<done>\w+(?: (?:down|out|up))?)\b",
    re.IGNORECASE,
)
_BEST = re.compile(
    r" (?:is|are|would be) the (?:best|right|most \w+) (?:way|option|approach|solution|answer"
    r"|choice|measure|policy|response|strategy)(?: (?:to|for|of) [^,;]*)?\Z"
)
_MISTAKE = re.compile(r"\A(.+) (?:is|are|would be) a (?:mistake|bad idea)\Z")
_REASON = re.compile(r",? (?:because|so that|in order to)\b|, (?:since|as|which)\b")
_ASKS_ADVICE = re.compile(r"\b(?:should|ought|best|recommend|how (?:can|could))\b", re.IGNORECASE)
_ASKS_CAUSE = re.compile(r"\b(?:why|caused?|reason)\b", re.IGNORECASE)
_CHIEF = r"(?:(?:main|primary|chief|principal|root|real) )?(?:cause|reason)(?: (?:of|for) [^,;]*?)?"
_CAUSES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<effect>[^,;]{1,100}?) (?:because(?: of)?|due to|owing to) (?P<cause>.+)",
        rf"(?P<cause>.+?) (?:is|are|was|were) (?P<effect>(?:not )?)the {_CHIEF}",
        rf"the {_CHIEF} (?:is|was) (?P<effect>(?:not )?)(?:that )?(?P<cause>.+)",
    )
]
_PROPOSAL = re.compile(r"should (?:(?:the|an?|our|my) )?\w+ (?P<what>[^?]+)\?", re.IGNORECASE)

# Verbs of one move are read as one. Any other verb is a term like the rest.
_MOVES = {
    "start": "introduce implement adopt establish create launch impose levy enact institute build "
    "install offer provide pursue approve use bring-in set-up put-in-place roll-out go-ahead-with "
    "give move-to switch-to",
    "more": "expand increase extend boost improve strengthen enlarge upgrade enhance raise add "
    "fund encourage promote widen tighten invest-in spend-more-on",
    "less": "cut reduce discourage narrow relax loosen ease lower shrink decrease lessen "
    "scale-back cut-back",
    "end": "abolish scrap end remove eliminate repeal cancel abandon stop get-rid-of do-away-with "
    "phase-out shut-down retire lift",
    "ban": "ban prohibit forbid outlaw bar",
    "refuse": "reject oppose avoid refuse decline resist",
    "keep": "keep retain maintain preserve continue stay-with stick-with",
    "delay": "delay postpone defer pause suspend put-off",
    "allow": "allow permit let legalise legalize",
}
_MOVE_OF = {
    tuple(map(stem, verb.split("-"))): move
    for move, verbs in _MOVES.items()
    for verb in verbs.split()
}
_AGAINST = {"less", "end", "ban", "delay"}
_FOR = {"start", "more", None}  # with no verb, as in "A congestion charge", it is proposed
_DENIAL = re.compile(r"(?:do not|don['’]t|never|not) ", re.IGNORECASE)
_HARM = re.compile(r"\b(?:harm(?:s|ful)?|hurts?|bad|detrimental|damag(?:es|ing))\b")
_GOOD = re.compile(r"\b(?:benefits?|beneficial|helps?|helpful)\b")
_LIMIT = re.compile(r"\b(?:(?:for|during|in|at|on|after|until|once) |(?=next |last ))(.+)")
_PADDING = frozenset(
    map(stem, ("new", "more", "scheme", "system", "programme", "program", "policy"))
)

# Set on the tuning pairs of benchmarks/positions.py.
LIKENESS = 0.9  # the cosine plus half the share of terms in common
UNLIKE = 0.3  # the score of a pair that nothing forbids: a third wording can still join it


def gist(position: str, question: str) -> str:
    """ "The council should not sell it, since..." gives "do not sell it", if the question asks
    what the council should do. Any other actor stays."""
    text = _OPINION.sub("", " ".join(position[:_LONGEST].split()).rstrip("."))
    if _ASKS_CAUSE.search(question[-_LONGEST:]):
        return _cause(text) or position
    question = question[-_LONGEST:].strip()
    if _ASKS_ADVICE.search(question):
        text = _REASON.split(text, maxsplit=1)[0]
    text = _MISTAKE.sub(r"do not \1", _BEST.sub("", text))
    if text.lower() in ("yes", "no") and (proposal := _PROPOSAL.fullmatch(question)):
        return "do not " * (text.lower() == "no") + proposal["what"]
    if passive := _PASSIVE.match(text):
        what = passive["what"][0].lower() + passive["what"][1:]
        text = f"{'do not ' * bool(passive['no'])}{passive['done']} {what}{text[passive.end() :]}"
    elif duty := re.match(rf"(?:(?:the|our|my) )?(?:{_actors(question)})s? {_DUTY}", text, re.I):
        text = "do not " * bool(duty["no"]) + text[duty.end() :]
    return text or position


def _cause(text: str) -> str:
    """The effect is the question's own, so of that only a denial is kept."""
    for pattern in _CAUSES:
        if found := pattern.fullmatch(text):
            is_denied = re.search(r"\b(?:not|never)\b|n['’]t\b", found["effect"])
            return "not " * bool(is_denied) + found["cause"]
    return text


def _actors(question: str) -> str:
    actors = ["it", "they", "we", "you", "I"]
    if asked := _ACTOR.search(question):
        actors += [asked[1], f"{asked[1]} {asked[2]}"]
        alike = (name for names in _BODIES if asked[1].lower() in names for name in names)
        actors += [name for name in alike if name not in question.lower()]
    return "|".join(actors)


@dataclass(frozen=True)
class Stance:
    move: str | None  # of its opening verb, if that is a listed one
    denied: bool
    statement: Statement  # of what follows both
    limits: frozenset[str]  # its terms after a word such as "for" or "during"

    @property
    def terms(self) -> frozenset[str]:
        return self.statement.terms - _PADDING

    @property
    def has_tense(self) -> bool:
        """It says that something is so, where a proposal has a bare verb or none."""
        statement = self.statement
        return statement.is_past or any(t.key in lexicon.VERB_OPENERS for t in statement.tokens)

    @property
    def is_against(self) -> bool:
        is_curb = (self.move in _AGAINST) != bool(self.move and "prohibit" in self.terms)  # a ban
        negations = self.denied + is_curb + sum(self.statement.negations)
        return negations % 2 == 1


def read_stance(position: str, question: str) -> Stance:
    text = _HARM.sub("not good", _GOOD.sub("good", gist(position, question)))
    denial = _DENIAL.match(text)
    words = text[denial.end() if denial else 0 :].split()
    stems = tuple(stem(word.lower()) for word in words[:3])
    length = next((n for n in (3, 2, 1) if stems[:n] in _MOVE_OF and len(words) > n), 0)
    move, denied = _MOVE_OF.get(stems[:length]), bool(denial)
    if move == "refuse":
        move, denied = "start", not denied
    rest = " ".join(words[length:])
    limits = read_statement(limit[1]).terms if (limit := _LIMIT.search(rest)) else frozenset()
    return Stance(move, denied, read_statement(rest), limits)


def sameness(a: Stance, b: Stance, cosine: float, topic: frozenset[str]) -> float:
    """0 forbids a merge. `topic` has the question's terms, which a position may leave unsaid."""
    if a.denied != b.denied or not (a.move == b.move or {a.move, b.move} <= _FOR):
        return 0.0
    if conflicts.conflicting(a.statement, b.statement):
        return 0.0
    are_assertions = not (a.move or b.move) and (a.has_tense or b.has_tense)
    if are_assertions and differences(a.statement, b.statement, Topic(topic)).is_pointed:
        return 0.0
    only_a, only_b, shared = a.terms - b.terms, b.terms - a.terms, a.terms & b.terms
    if not shared or _adds_a_point(a, b, topic) or _adds_a_point(b, a, topic):
        return 0.0
    if len(only_a) == len(only_b) == 1:
        return 0.0  # no cosine tells a synonym in a word's place from its opposite
    if only_a & a.statement.verbs and only_b & b.statement.verbs and not (a.move and b.move):
        return 0.0  # nor two verbs that are not listed
    if only_a - topic and only_b - topic and shared <= topic:
        return UNLIKE  # they have only the question in common
    overlap = 2 * len(shared) / (len(a.terms) + len(b.terms))
    return 1.0 if cosine + overlap / 2 >= LIKENESS else UNLIKE


def opposed(a: Stance, b: Stance) -> bool:
    """They speak of one thing, and plainly pull apart. No judge joins such a pair."""
    if 2 * len(a.terms & b.terms) < min(len(a.terms), len(b.terms)) or not a.terms & b.terms:
        return False
    rest = a.statement, b.statement
    is_reversed = conflicts.opposites(*rest) or conflicts.negation(*rest)
    return a.is_against != b.is_against or (a.move == b.move and is_reversed)


def _adds_a_point(longer: Stance, shorter: Stance, topic: frozenset[str]) -> bool:
    """It says all that the other does, and a second measure, a figure, a limit such as "for
    lorries", or a verb of its own, as in "study a charge"."""
    statement, extra = longer.statement, longer.terms - shorter.terms - topic
    return bool(extra and shorter.terms <= longer.terms) and bool(
        statement.marks - shorter.statement.marks
        or extra & {*statement.numbers}
        or (shorter.move and not longer.move and statement.sequence[0] in extra)
        or extra & longer.limits
    )


def without_opposites(
    question: Question, items: Sequence[Item], merges: Sequence[Merge]
) -> list[Merge]:
    """A position that opposes one in its claim founds another, with those matched to it."""
    positions = {item.uid: item for item in items if item.type == "Conclusion"}
    placed = {merge.uid: merge for merge in merges}
    cluster_of = {uid: item.cluster for uid, item in positions.items() if item.cluster}
    held: dict[str, set[str]] = defaultdict(set)
    for uid, cluster in cluster_of.items():
        held[cluster].add(positions[uid].text)

    @cache
    def stance(text: str) -> Stance:
        return read_stance(text, question.text)

    follows = {m.uid: {m.matched} - {m.uid} for m in merges if m.uid in positions}
    for uid in TopologicalSorter(follows).static_order():
        if uid not in follows:
            continue
        merge, text = placed[uid], positions[uid].text
        cluster = cluster_of.get(merge.matched, merge.cluster)
        if merge.how == "same" and any(opposed(stance(text), stance(t)) for t in held[cluster]):
            cluster = "c" + digest("opposed", cluster, text, length=10)
            merge = replace(merge, how="first", matched=uid, similarity=1.0)
        placed[uid], cluster_of[uid] = replace(merge, cluster=cluster), cluster
        held[cluster].add(text)
    return list(placed.values())
