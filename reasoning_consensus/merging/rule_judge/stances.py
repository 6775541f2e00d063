"""Judge two positions: what each would do, to what, and in which direction."""

import re
from dataclasses import dataclass

from reasoning_consensus.merging.rule_judge import conflicts, lexicon
from reasoning_consensus.merging.rule_judge.additions import says_more
from reasoning_consensus.merging.rule_judge.gists import gist
from reasoning_consensus.merging.rule_judge.statement import Statement, read_statement
from reasoning_consensus.merging.rule_judge.tokens import stem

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
    if are_assertions and says_more(a.statement, b.statement, topic):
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
    """They speak of one thing, and plainly pull apart. No judge's verdict joins such a pair."""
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
