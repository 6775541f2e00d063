"""Which premises a clause's wording points to, among the steps that no inference has used yet.

In a few sentences of prose, "therefore" does sum up all of those. In a long thought it does not.
"""

import re
from collections.abc import Sequence

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import Role
from reasoning_consensus.extraction.rules.rewording import Cue
from reasoning_consensus.text.words import has_verb, terms

_REFERS_BACK = re.compile(
    r"(?:This|That|These|Such|Using (?:this|these)|Substituting|Plugging|Solving|Simplifying"
    r"|Rearranging|Dividing|Multiplying|Taking|Converting|Rounding)\b"
)
_NUMERIC_EQUATION = re.compile(r"(?:=|≈|\\approx)[^=]{0,20}?\d")
_ARITHMETIC = re.compile(
    r"[\d)}] ?(?:[-+*/×]|\\cdot|\\times|times) ?[(\d\\]|=[^=]{0,200}(?:=|≈|\\approx)|\\frac"
)
_BARE_EQUATION = re.compile(r"(?:\\[a-z]++|[^a-z]|[a-z]{1,3}+(?![a-z]))*+(?:[a-z]++\W*+)?")
_OUTCOME = re.compile(r"\b(?:would|should|will|must|can|cannot|could|may|likely|best|most)\b|\d")
_ONE_MORE = re.compile(r"\b(?:also|another)\b|^They ")
_LOOK_BACK = 8  # unused steps; prose seldom reaches further unannounced


def pointed_to(clause: Clause, unused: Sequence[Clause], closing: Sequence[Clause]) -> list[Clause]:
    """`closing` is the last claim before the verdict, with any remarks on it or reasons for it."""
    if clause.role is Role.VERDICT:
        return list(unused)
    unused = [other for other in unused if other.role is Role.CLAIM]  # no choice that was ruled out
    recent = unused[-_LOOK_BACK:]
    own = [other for other in recent if other.sentence == clause.sentence]
    if clause.role is Role.ELIMINATION or not unused:
        return own
    if clause.cue is Cue.INFERRED or _is_outcome(clause, closing):
        return unused
    latest = [other for other in recent if other.sentence == recent[-1].sentence]
    is_numeric = _NUMERIC_EQUATION.search(clause.text)
    continues = clause.cue is Cue.CONTINUED or _REFERS_BACK.match(clause.text)
    is_worked = is_numeric and clause.cue is not Cue.GIVEN and _ARITHMETIC.search(clause.text)
    if clause.follows:
        nearest = own
    elif continues and not is_numeric:
        return latest
    elif continues or (
        is_numeric and _BARE_EQUATION.fullmatch(clause.text) and _is_worked(recent[-1])
    ):
        nearest = latest
    elif is_worked or _gives_own_reason(clause):
        nearest = []
    else:
        return []
    # A pronoun has its noun, and the rest of its matter, in the clause before.
    said = terms(clause.text).union(*(terms(c.text) for c in own[-1:] if not clause.stands_alone))
    return [other for other in recent if other in nearest or said & terms(other.text)]


def _is_outcome(clause: Clause, closing: Sequence[Clause]) -> bool:
    """A closing ruling or figure sums up what came before; a description only adds to it."""
    if clause not in closing[:1]:
        return False
    if clause.follows:
        return True
    is_addition = clause.cue in (Cue.ADDED, Cue.GIVEN) or _ONE_MORE.search(clause.text)
    return not is_addition and any(_OUTCOME.search(other.text) for other in closing)


def _gives_own_reason(clause: Clause) -> bool:
    """An inference, "Since Y, X", that was left whole."""
    opening = clause.text.partition(", ")[0]
    return opening.startswith(("Since ", "Because ")) and has_verb(opening)


def _is_worked(clause: Clause) -> bool:
    """Whether it is a line of a calculation, rather than a given value."""
    is_numeric = _NUMERIC_EQUATION.search(clause.text)
    return bool(is_numeric and (clause.is_drawn or _ARITHMETIC.search(clause.text)))
