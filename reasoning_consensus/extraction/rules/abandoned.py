"""Leave out what a trace only guesses, and what it takes back.

Such a step must not count as said, or it would lend weight to another trace that does say it.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import Role, Turn
from reasoning_consensus.extraction.rules.rewording import Cue

_REACH = 6  # claims that a second thought may go back over
_SUPPOSED = re.compile(
    r"(?:let(?:['’]s| us| me) )?(?:suppos|assum|imagin|say)\w*+,? "
    r"(?:(?:for (?:the sake of |a )?\w+|instead|on the contrary),? )?(?:that )?",
    re.IGNORECASE,
)
_ADOPTS = re.compile(r"assum|\bsay\b", re.IGNORECASE)
_IN_THAT_CASE = re.compile(r"\A(?:in (?:this|that) case|if so),? ", re.IGNORECASE)
_FIGURE = re.compile(r"\d+(?:\.\d+)?")
_ABOUT = re.compile(r"=|≈| (?:is|are|was|were|has|have) ")
_VARIABLE = re.compile(r"(?<![A-Za-z\\])(?<!\d )[b-z](?![A-Za-z])")
_DENIAL = re.compile(r" not\b|n['’]t\b")


def standing(clauses: Iterable[Clause]) -> list[Clause]:
    """The clauses that the trace stands by. What it draws from a supposition keeps its "if"."""
    return _without_retracted(_under_suppositions(clauses))


def _under_suppositions(clauses: Iterable[Clause]) -> list[Clause]:
    kept: list[Clause] = []
    supposed: Clause | None = None
    has_begun = False  # to draw anything from it
    for clause in clauses:
        if clause.role is Role.GUESS or (
            clause.role is Role.CLAIM and _SUPPOSED.match(clause.text)
        ):
            # An assumption that is simply adopted, as of an ideal gas, is a premise like any other.
            is_adopted = clause.role is Role.CLAIM and _ADOPTS.search(clause.text, 0, 16)
            supposed, has_begun = clause if is_adopted else replace(clause, role=Role.GUESS), False
            kept.append(supposed)
        elif supposed and _is_under(clause, supposed, has_begun):
            if not has_begun:
                kept[-1] = replace(kept[-1], role=Role.GUESS)
            kept.append(_conditional(clause, supposed))
            has_begun = True
        else:
            kept.append(clause)
            supposed = None
    return kept


def _is_under(clause: Clause, supposed: Clause, has_begun: bool) -> bool:
    if clause.role is not Role.CLAIM or clause.turn or clause.cue is Cue.CONTRASTED:
        return False
    if clause.paragraph != supposed.paragraph:
        return clause.cue is Cue.THEN and not has_begun
    if re.search(r"\b(?:contradict|impossible|absurd|violat)", clause.text):
        return False
    opens = clause.cue is Cue.THEN or _IN_THAT_CASE.match(clause.text) or " would " in clause.text
    is_guessed = supposed.role is Role.GUESS
    if is_guessed and not has_begun and _SUPPOSED.match(supposed.text):
        return bool(opens or re.search("[A-Za-z]", clause.text))  # plain arithmetic holds anyway
    return bool(opens) or ((has_begun or is_guessed) and clause.is_drawn)


def _conditional(clause: Clause, supposed: Clause) -> Clause:
    if not (opener := _SUPPOSED.match(supposed.text)):
        return replace(clause, role=Role.GUESS)
    drawn = replace(clause, text=_IN_THAT_CASE.sub("", clause.text))
    return drawn.after(f"If {supposed.text[opener.end() :].rstrip('.:')}, then")


def _without_retracted(clauses: Sequence[Clause]) -> list[Clause]:
    kept: list[Clause] = []
    doubted = -_REACH  # the sentence of the latest second thought
    for clause in clauses:
        is_next = kept and kept[-1].sentence == clause.sentence - 1
        if is_next and clause.turn and clause.turn is not Turn.DOUBTS:
            del kept[_retracted_from(kept, clause.turn) :]
        doubted = clause.sentence if clause.turn else doubted
        if clause.role is Role.CLAIM and clause.sentence - doubted <= 3:
            _drop_corrected(kept, clause, doubted)
        kept.append(clause)
    return [clause for clause in kept if clause.role is not Role.GUESS]


def _retracted_from(kept: Sequence[Clause], turn: Turn) -> int:
    """A retraction takes back the claim before it. If that only points out a slip, as "Wait,
    4 * 3 is 12, not 36" does, it takes back everything since the claim that has the slip."""
    last = kept[-1]
    if last.role is not Role.CLAIM:
        return len(kept)
    if last.turn and _DENIAL.search(last.text):
        figures = set(_FIGURE.findall(last.text))
        shared, at = max(
            (
                (len(figures.intersection(_FIGURE.findall(kept[at].text))), at)
                for at in range(max(0, len(kept) - 1 - _REACH), len(kept) - 1)
            ),
            default=(0, 0),
        )
        if shared > 1:
            return at
    is_taken_back = turn is Turn.RETRACTS or (last.is_drawn and not last.turn)
    return len(kept) - is_taken_back


def _drop_corrected(kept: list[Clause], clause: Clause, doubted: int) -> None:
    """After a second thought, "x is 4" replaces "x is 5", and what was drawn from that."""
    for at in range(len(kept) - 1, max(-1, len(kept) - 2 * _REACH), -1):
        earlier = kept[at]
        if earlier.role is Role.CLAIM and earlier.sentence < doubted and _corrects(clause, earlier):
            end = at + 1
            while end < len(kept) and kept[end].is_drawn and kept[end].sentence < doubted:
                end += 1
            del kept[at:end]
            return


def _corrects(later: Clause, earlier: Clause) -> bool:
    """It speaks of the same thing in the same words, with another figure or a "not"."""
    a, b = (_DENIAL.sub("", clause.text) for clause in (later, earlier))
    if a == b:
        return later.text != earlier.text
    if earlier.supposes and a.partition(", ")[0] != b.partition(", ")[0]:
        return False  # another case
    parts_a, parts_b = _ABOUT.split(a, maxsplit=1), _ABOUT.split(b, maxsplit=1)
    if len(parts_a) == 1 or parts_a[0] != parts_b[0] or _VARIABLE.search(parts_a[1]):
        return False  # an equation with unknowns may only have been rewritten
    words_a, words_b = (re.findall(r"[^\W\d_]+", text) for text in (a, b))
    return words_a == words_b and _FIGURE.findall(a)[-1:] != _FIGURE.findall(b)[-1:]
