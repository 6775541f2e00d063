"""The pairs of steps that might contradict each other, and the signs that they do."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from reasoning_consensus.merging.wordings import Pair, wording
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.languages import language
from reasoning_consensus.text.meaning import conflicts
from reasoning_consensus.text.meaning.framing import assertion
from reasoning_consensus.text.meaning.statement import polarity, read_statement, read_terms
from reasoning_consensus.text.meaning.workings import Figures, figures, valuation
from reasoning_consensus.text.words import is_denial, leans_back, overlap

MOST_PAIRS = 2_000  # of one question, the nearest
_LONGEST = 500  # characters of a step that makes one point

# "If P, then Q" and "P or Q" both agree with "not P", though a model often says otherwise.
_OPEN = re.compile(r"\A(?:If|When|Suppose|For [^,]{1,30}=)|\beither\b")
_WORKED = re.compile(r"[\w)] ?(?:[-+] ?[\d(]|[-+] |\* ?(?!10\^)[\w(]|/ ?\()|sqrt|\d[a-z]\^|\)[(/]")
_DIGITS = re.compile(r"[\d.\s]")
_RULING = re.compile(
    r"\b(?:best|strongest|weakest|most|least|should|will|would|correct|likely|must)\b", re.I
)
_UNDECIDED = re.compile(
    r"\b(?:uncertain|unclear|whether|(?:no|any|enough) (?:\w+ )?information|necessarily)\b"
    r"|(?:not|n['’]t) (?:be )?(?:\w+ly )?(?:conclude|determine|infer|say|know|confirm|follow)"
)


class Assertion(NamedTuple):
    """A Fact or a Reasoning step, once it is merged."""

    trace: str
    answer: str  # its trace's
    claim: str
    text: str
    is_inferred: bool


class Held(NamedTuple):
    """A wording, and where its claim stands among the traces."""

    text: str
    claim: str
    answers: frozenset[str]
    traces: frozenset[str]
    place: float  # from 0 for a trace's first step to 1 for its last
    is_inferred: bool


class Opposed(NamedTuple):
    one: Held
    other: Held
    cosine: float


class Signs(NamedTuple):
    present: float
    cosine: float
    overlap: float
    contained: float  # the share of the shorter one's terms that the other has
    negation: float
    opposites: float
    one_denies: float
    opposed_and_contained: float
    denied_and_contained: float
    other_numbers: float
    other_formulas: float
    other_names: float
    same_quantity: float  # the overlap of what the two give a value to
    other_value: float  # the same, where the values differ
    same_value: float
    one_undecided: float  # one says that something does not follow, and the other does not
    both_rule: float
    any_conditional: float
    given: float  # the larger share of terms that the question has
    other_choices: float  # how like a choice both are, if those choices differ
    same_answer: float
    traces: float
    inferred: float
    earlier: float
    later: float
    longer: float


# Two values conflict by other signs than two statements do, so each kind has its own weights.
FEATURES = tuple(f"{kind} {sign}" for kind in ("prose", "values") for sign in Signs._fields)


def opposed(steps: Sequence[Assertion], candidates: Iterable[Pair]) -> list[Opposed]:
    """For each two claims that no one trace holds, their nearest wordings. Within one answer,
    only a plain denial counts. `steps` are in the order of each trace."""
    said, by_trace = _said(steps), defaultdict[str, list[float]](list)
    for step in steps:
        by_trace[step.trace] += figures(step.text)
    reached = {trace: Figures(own) for trace, own in by_trace.items()}
    nearest: dict[frozenset[str], Opposed] = {}
    for _, *texts, cosine in sorted(candidates, key=lambda pair: pair.similarity or 0):
        a, b = (said.get(str(text)) for text in sorted(texts))
        if a and b and a.traces.isdisjoint(b.traces):
            pair = Opposed(a, b, cosine or 0)
            divides = len(a.answers | b.answers) > 1 and _is_comparable(pair, reached)
            if divides or is_plain_denial(pair):
                nearest[frozenset((a.claim, b.claim))] = pair
    return heapq.nlargest(
        MOST_PAIRS, nearest.values(), key=lambda p: (p.cosine, p.one.text, p.other.text)
    )


def _said(steps: Sequence[Assertion]) -> dict[str, Held]:
    by_trace, by_claim = defaultdict(list), defaultdict(list)
    for step in steps:
        by_trace[step.trace].append(step)
        by_claim[step.claim].append(step)
    uses = defaultdict(list)
    for own in by_trace.values():
        for at, step in enumerate(own):
            if len(step.text) <= _LONGEST and not (
                leans_back(step.text) or step.text.endswith(":")
            ):
                uses[wording(step.text)].append((step, at / max(1, len(own) - 1)))
    answers = {claim: frozenset(s.answer for s in own) for claim, own in by_claim.items()}
    traces = {claim: frozenset(s.trace for s in own) for claim, own in by_claim.items()}
    return {
        text: Held(
            text=text,
            claim=claim,
            answers=answers[claim],
            traces=traces[claim],
            place=fmean(place for _, place in found),
            is_inferred=any(step.is_inferred for step, _ in found),
        )
        for text, found in uses.items()
        for claim in [found[0][0].claim]
    }


def is_plain_denial(pair: Opposed) -> bool:
    """The same words, but for a "not"."""
    if is_denial(pair.one.text) == is_denial(pair.other.text):
        return False
    (words, denies), (others, other_denies) = (polarity(said.text) for said in pair[:2])
    return words == others and denies != other_denies


def is_valued(pair: Opposed) -> bool:
    return bool(valuation(pair.one.text) and valuation(pair.other.text))


def oppositions(question: Question, pairs: Iterable[Opposed]) -> list[tuple[float, ...]]:
    """A row of FEATURES for each."""
    asked = read_terms(question.context or "") | read_terms(question.text)
    choices = [read_terms(choice) for choice in question.choices]
    read = cache(lambda text: read_statement(assertion(text)))
    denies, rules, is_undecided = cache(is_denial), cache(_RULING.search), cache(_UNDECIDED.search)

    @cache
    def nearest_choice(text: str) -> tuple[float, int]:
        shares = ((overlap(read(text).terms, terms), at) for at, terms in enumerate(choices))
        return max(shares, default=(0, 0))

    def signs(one: Held, other: Held, cosine: float) -> Signs:
        a, b = read(one.text), read(other.text)
        quantity, is_equal = _values(one.text, other.text)
        (share_a, choice_a), (share_b, choice_b) = map(nearest_choice, (one.text, other.text))
        contained = len(a.terms & b.terms) / (min(len(a.terms), len(b.terms)) or 1)
        negation, opposites = conflicts.negation(a, b), conflicts.opposites(a, b)
        one_denies = denies(one.text) != denies(other.text)
        return Signs(
            present=1,
            cosine=cosine,
            overlap=overlap(a.terms, b.terms),
            contained=contained,
            negation=negation,
            opposites=opposites,
            one_denies=one_denies,
            opposed_and_contained=(negation or opposites) * contained,
            denied_and_contained=one_denies * contained,
            other_numbers=bool(a.numbers and b.numbers) and conflicts.numbers(a, b),
            other_formulas=conflicts.formulas(a, b),
            other_names=conflicts.names(a, b),
            same_quantity=quantity,
            other_value=quantity * (not is_equal),
            same_value=is_equal,
            one_undecided=bool(is_undecided(one.text)) != bool(is_undecided(other.text)),
            both_rule=bool(rules(one.text) and rules(other.text)),
            any_conditional=a.link in ("if", "when") or b.link in ("if", "when"),
            given=max(len(s.terms & asked) / (len(s.terms) or 1) for s in (a, b)),
            other_choices=min(share_a, share_b) * (choice_a != choice_b),
            same_answer=not one.answers.isdisjoint(other.answers),
            traces=math.log(len(one.traces) * len(other.traces)),
            inferred=(one.is_inferred + other.is_inferred) / 2,
            earlier=min(one.place, other.place),
            later=max(one.place, other.place),
            longer=math.log1p(max(len(a.terms), len(b.terms))) / 3,
        )

    blank = (0.0,) * len(Signs._fields)
    return [blank + signs(*pair) if is_valued(pair) else signs(*pair) + blank for pair in pairs]


def _is_comparable(pair: Opposed, reached: Mapping[str, Figures]) -> bool:
    """Two expressions are seldom rival values: most often one is the other, rewritten. So they must
    differ in their figures alone. Nor is a figure a rival if the other side reaches it too."""
    one, other = pair.one.text, pair.other.text
    if _OPEN.search(one) or _OPEN.search(other):
        return False
    if not ((a := valuation(one)) and (b := valuation(other))):
        return "other" not in (language(one), language(other)) and ("=" in one) == ("=" in other)
    if _WORKED.search(a[1]) or _WORKED.search(b[1]):
        return _DIGITS.sub("", a[1]) == _DIGITS.sub("", b[1]) and overlap(a[0], b[0]) > 0.5
    return not all(
        any(figure in reached[trace] for trace in rival.traces)
        for value, rival in ((a[1], pair.other), (b[1], pair.one))
        for figure in figures(value)
    )


def _values(one: str, other: str) -> tuple[float, bool]:
    a, b = valuation(one), valuation(other)
    if not (a and b):
        return 0, False
    own, others = figures(a[1]), figures(b[1])
    is_equal = len(own) == len(others) and all(map(Figures(others).__contains__, own))
    return overlap(a[0], b[0]), is_equal
