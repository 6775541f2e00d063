"""Differences that forbid a merge, however alike two statements look."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from reasoning_consensus.text.meaning.roles import parties_swapped
from reasoning_consensus.text.meaning.statement import Implication, Statement

# A statement with one of these says less, or something else, than the statement without it.
_QUALIFIERS = frozenset(
    {"some", "most", "few", "only", "sometimes", "rarely"}
    | {"many", "several", "usually", "often", "always"}
    | {"may", "probably", "must", "can", "should", "doubt", "reported", "except"}
)
_RIVAL_MARKS = (frozenset(("all", "someone", "no")), frozenset(("he", "she")))
_BRIEF = 3  # terms: in a statement this short, a number is the point and no mere detail
_CONDITIONS = ("if", "iff", "unless")


def negation(a: Statement, b: Statement) -> bool:
    count_a, count_b = sum(a.negations), sum(b.negations)
    if not (count_a or count_b):
        return False
    return count_a - _details(a, b) != count_b - _details(b, a) or _negation_moved(a, b)


def _details(a: Statement, b: Statement) -> int:
    """ "Without delay" is mere detail, unless the other speaks of delay or has "late" there."""
    if a.asides <= b.terms:
        return 0
    filled = b.gaps(a)
    return sum(len(a.asides & run) for gap, run in a.gaps(b).items() if gap not in filled)


def _negation_moved(a: Statement, b: Statement) -> bool:
    in_a, in_b = a.negated | a.asides, b.negated | b.asides
    return bool(
        ((in_a - in_b) & b.terms and (in_b - in_a) & a.terms)
        or a.negated & b.affirmed
        or b.negated & a.affirmed
        or (a.denied & b.affirmed and a.affirmed & b.denied)
        or (a.link and b.link and a.negations[0] != b.negations[0])
    )


def numbers(a: Statement, b: Statement) -> bool:
    """One may leave out a number or a unit, but not give another."""
    if a.numbers == b.numbers:
        return False
    if (differences := a.terms ^ b.terms) and not (a.numbers and b.numbers):
        is_brief = len(a.terms & b.terms) <= _BRIEF
        return is_brief and differences.issubset(a.numbers + b.numbers) and differences != {"1"}
    if len(a.numbers) != len(b.numbers) and differences.issubset(a.numbers + b.numbers):
        return bool(differences - {"1"})  # nothing else tells them apart: "3 m/s", "3 m/s^2"
    if _unit_moved(a, b) and _unit_moved(b, a):
        return True
    unmatched = [number.partition(" ") for number in max(a.numbers, b.numbers, key=len)]
    for number in min(b.numbers, a.numbers, key=len):
        value, _, unit = number.partition(" ")
        matches = (n for n in unmatched if n[0] == value and (n[2] == unit or not (n[2] and unit)))
        if not (match := next(matches, None)):
            return True
        unmatched.remove(match)
    return False


def _unit_moved(a: Statement, b: Statement) -> bool:
    """As from "12 payments of $300" to "300 payments of $12"."""
    return any(number.split()[0] in b.numbers for number in {*a.numbers} - {*b.numbers})


def bounds(a: Statement, b: Statement) -> bool:
    """ "Over 5" is not "5", "at least 5" or "under 5", with a unit or without."""
    values_a, values_b = ({number.split()[0] for number in s.numbers} for s in (a, b))
    in_a, in_b = ({(number.split()[0], bound) for number, bound in s.bounds} for s in (a, b))
    return any(value in values_a and value in values_b for value, _ in in_a ^ in_b)


def governed(a: Statement, b: Statement) -> bool:
    """One has "forgot to file" where the other has "filed"."""
    return any(
        verb not in other.terms and (before, after) in pairwise(other.sequence)
        for one, other in ((a, b), (b, a))
        for before, verb, after in one.governors
    )


def point(a: Statement, b: Statement) -> bool:
    """In "the best defence is that P", the claim is P, however long the words before it."""
    reasons = (a.given, b.given) if a.link == b.link == "because" else (a.point, b.point)
    return all(reasons) and 3 * len(reasons[0] & reasons[1]) < min(map(len, reasons))


def names(a: Statement, b: Statement) -> bool:
    only_a, only_b = (a.names | a.symbols) - b.terms, (b.names | b.symbols) - a.terms
    return bool(only_a and only_b)


def letter_case(a: Statement, b: Statement) -> bool:
    only_a, only_b = a.terms - b.terms, b.terms - a.terms
    return not {term.lower() for term in only_a}.isdisjoint(term.lower() for term in only_b)


def literals(a: Statement, b: Statement) -> bool:
    if any(literal in a.numbers for literal in set(a.literals) ^ set(b.literals)):
        return True  # the string '7' is not the number
    return not (_is_subsequence(a.literals, b.literals) or _is_subsequence(b.literals, a.literals))


def formulas(a: Statement, b: Statement) -> bool:
    return a.formulas.differ(b.formulas)


def _is_subsequence(part: Sequence[str], whole: Sequence[str]) -> bool:
    rest = iter(whole)
    return all(literal in rest for literal in part)


def opposites(a: Statement, b: Statement) -> bool:
    scales = {scale for scale, _ in a.points - b.points}
    return not scales.isdisjoint([scale for scale, _ in b.points - a.points])


def qualifiers(a: Statement, b: Statement) -> bool:
    only_a, only_b = a.marks - b.marks, b.marks - a.marks
    if (only_a | only_b) & _QUALIFIERS:
        return True
    return any(only_a & rivals and only_b & rivals for rivals in _RIVAL_MARKS)


def tense(a: Statement, b: Statement) -> bool:
    """ "Will pay" is not "paid"."""
    past, other = (a, b) if a.is_past else (b, a)
    return a.is_past != b.is_past and "will" in other.marks - past.marks


def disjunction(a: Statement, b: Statement) -> bool:
    """The claim "A or B" is neither "A and B" nor "A"."""
    if a.link and b.link and bool(a.alternatives) != bool(b.alternatives):
        return True
    if ("or" in a.marks) == ("or" in b.marks):
        return False
    either, other = (a, b) if "or" in a.marks else (b, a)
    return "and" in other.marks - either.marks or other.terms <= either.terms


def implication(a: Statement, b: Statement) -> bool:
    if a.given & b.main and a.main & b.given:
        return True
    if _has_converse(a, b) or _has_converse(b, a):
        return True
    links = {a.link, b.link}
    if links == {None} and a.terms == b.terms and bool(a.given) != bool(b.given):
        # "Acids are sour" runs from its subject, like "all acids are sour".
        ruled, bare = (a, b) if a.given else (b, a)
        return bare.sequence[0] in ruled.main and bare.sequence[-1] in ruled.given
    if links == {"if"}:
        return bool(a.given & b.main or a.main & b.given)
    if len(links) == 1 or links == {"if", "when"}:
        return False
    if links == {"if", None}:
        # "All A are B" is a conditional too, but not one about somebody in particular.
        conditional, other = (a, b) if a.link else (b, a)
        named = conditional.names | {symbol for symbol in conditional.symbols if len(symbol) > 1}
        return not (other.given and named <= other.terms)
    if links == {"when", None}:
        conditional, other = (a, b) if a.link else (b, a)
        return conditional.given.isdisjoint(other.terms)
    if links == {"unless", None} and "usually" in a.marks & b.marks:
        return False  # "usually" already allows for exceptions
    return not links.isdisjoint(_CONDITIONS)


def _has_converse(a: Statement, b: Statement) -> bool:
    """An implication of the one runs backwards in the other, and never forwards."""
    return any(
        _is_among((main, given), b.arrows) and not _is_among((given, main), b.arrows)
        for given, main in a.arrows
    )


def _is_among(arrow: Implication, arrows: frozenset[Implication]) -> bool:
    return any(arrow[0] & given and arrow[1] & main for given, main in arrows)


def parties(a: Statement, b: Statement) -> bool:
    return parties_swapped(a.roles, b.roles)


# The cheap and frequent come first.
_CONFLICTS: tuple[Callable[[Statement, Statement], bool], ...] = (
    negation,
    implication,
    qualifiers,
    tense,
    names,
    numbers,
    bounds,
    disjunction,
    opposites,
    governed,
    point,
    literals,
    formulas,
    letter_case,
    parties,
)


def conflicting(a: Statement, b: Statement) -> bool:
    return any(conflict(a, b) for conflict in _CONFLICTS)
