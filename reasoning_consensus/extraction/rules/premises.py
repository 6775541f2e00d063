"""Which earlier steps a step uses, as a fitted model tells from their wording and their places."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import OPERATION, Role
from reasoning_consensus.extraction.rules.rewording import Cue
from reasoning_consensus.extraction.rules.signposts import pointed_to
from reasoning_consensus.fitted import Matrix, Network
from reasoning_consensus.text.sentences import Span
from reasoning_consensus.text.words import terms

NUMBERS = Path(__file__).with_suffix(".json")  # written by `python -m tools.fit.premises`

# A step is offered only so many of those before it, which keeps the work linear.
_NEAREST = 8
_MOST_UNUSED = 24
_MOST_KEYS = 12  # its rarest, each of which offers the first and the last steps that hold it

_SYMBOL = re.compile(
    r"(?<![\\\w'’])(?:[A-Za-zα-ω](?:_?\{?\d\}?|_\{?\w++\}?)|[A-Z]{2,4}|[b-zB-HJ-Zα-ω])(?![\w'’])"
)
_PIECE = re.compile(r"[^\W_]++|[-+*/=^<>]")
_SUBJECT = re.compile(r"(\S{1,20}) ?[=≈≡]")
_REFERS_BACK = re.compile(r"(?:This|That|These|Such|It|They|He|She|Which)\b")
_ARITHMETIC = re.compile(r"[\d)}] ?(?:[-+*/×]|\\cdot|\\times|times) ?[(\d\\]|\\frac")
_MODAL = re.compile(r"\b(?:would|should|will|must|can|cannot|could|may|likely|best|most)\b")
_GIVES_REASON = re.compile(r"\b(?:[Ss]ince|[Bb]ecause|[Gg]iven|so|therefore|thus)\b")


class Traits(NamedTuple):
    """Of one clause."""

    is_plan: float
    is_verdict: float
    eliminates: float
    inferred: float
    continued: float
    given: float
    added: float
    contrasted: float
    follows: float
    doubts: float
    refers_back: float
    operates: float
    gives_reason: float
    conditional: float
    modal: float
    equation: float
    arithmetic: float
    length: float
    in_question: float  # the share of its terms and symbols that the question has
    new_keys: float  # the share that no step before it has
    opens_paragraph: float
    leads_in: float
    after_plan: float
    first_person: float
    has_figure: float
    near_start: float
    near_end: float


class Relation(NamedTuple):
    """Of a step and one before it."""

    is_pointed_to: float  # by the step's wording
    trace_length: float
    nearness: float
    distance: float
    claim_nearness: float  # counting no plans
    same_sentence: float
    next_sentence: float
    same_paragraph: float
    is_unused: float
    unused_between: float
    shared_of_premise: float  # of its keys, by their rarity
    shared_of_step: float
    shared_rarity: float
    shared_figures: float
    last_to_hold: float  # the rarity of the shared keys that no step between the two has
    first_to_hold: float
    gives_result: float  # the premise ends on a figure that the step has
    defines: float  # the premise is an equation for a symbol that the step has
    same_subject: float  # both are equations for the same symbols
    shared_pairs: float  # of neighbouring signs and words, as a share of the premise's
    covered_pairs: float  # as a share of the step's
    beside_best: float  # what it shares, against the most that any on offer does


FEATURES = (
    *(f"premise {name}" for name in Traits._fields),
    *(f"step {name}" for name in Traits._fields),
    *Relation._fields,
)


@cache
def network() -> Network:
    return Network.read(NUMBERS, FEATURES)


class Offers:
    """Goes through a trace's clauses in order, and offers each some earlier ones as its premises.

    Clauses go by their places in the list. Their keys are their terms, figures and symbols.
    """

    def __init__(self, clauses: Sequence[Clause], question: str) -> None:
        self._clauses = clauses
        self._keys = [_keys(clause.text) for clause in clauses]
        held = Counter(key for keys in self._keys for key in keys)
        self._rarity = {key: 1 / math.sqrt(count) for key, count in held.items()}
        self._sizes = [self._size(keys) or 1 for keys in self._keys]
        self._results = [re.findall(r"\d+(?:\.\d+)?", clause.text)[-1:] for clause in clauses]
        self._subjects = [_subject(clause.text) for clause in clauses]
        self._pairs = [set(pairwise(_PIECE.findall(clause.text))) for clause in clauses]
        self._claims = [0, *accumulate(clause.role is not Role.PLAN for clause in clauses)]
        self._closing = _closing([clause for clause in clauses if clause.role is Role.CLAIM])
        self._traits = np.array(list(self._read_traits(_keys(question))), dtype=float)
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._added: list[int] = []
        self.unused: dict[int, None] = {}  # claims that no step has taken yet, in order

    def add(self, at: int, is_unused: bool) -> None:
        """Let later clauses use this one."""
        self._added.append(at)
        for key in self._keys[at]:
            self._holders[key].append(at)
        if is_unused:
            self.unused[at] = None

    def to(self, at: int) -> tuple[list[int], Matrix]:
        """The clauses on offer, and a row of FEATURES for each."""
        unused = [
            place for place, _ in zip(reversed(self.unused), range(_MOST_UNUSED), strict=False)
        ]
        offered = {*self._added[-_NEAREST:], *unused}
        for key in sorted(self._keys[at], key=lambda key: (-self._rarity[key], key))[:_MOST_KEYS]:
            offered.update(self._holders[key][:1], self._holders[key][-1:])
        places = sorted(offered)
        clauses = [self._clauses[place] for place in reversed(unused)]
        pointed = {clause.span for clause in pointed_to(self._clauses[at], clauses, self._closing)}
        best = max((self._size(self._keys[place] & self._keys[at]) for place in places), default=0)
        relations = [self._relation(place, at, unused, pointed, best) for place in places]
        return places, np.hstack(
            [
                self._traits[places],
                self._traits[[at] * len(places)],
                np.reshape(relations, (-1, len(Relation._fields))),
            ]
        )

    def _relation(
        self, place: int, at: int, unused: Sequence[int], pointed: Set[Span], best: float
    ) -> Relation:
        premise, step = self._clauses[place], self._clauses[at]
        shared = self._keys[place] & self._keys[at]
        size = self._size(shared)
        pairs = len(self._pairs[place] & self._pairs[at])
        return Relation(
            is_pointed_to=premise.span in pointed,
            trace_length=math.log(min(len(self._clauses), 100)) / 4,
            nearness=1 / (at - place),
            distance=math.log(at - place) / 3,
            claim_nearness=1 / (1 + self._claims[at] - self._claims[place + 1]),
            same_sentence=premise.sentence == step.sentence,
            next_sentence=premise.sentence + 1 == step.sentence,
            same_paragraph=premise.paragraph == step.paragraph,
            is_unused=place in self.unused,
            unused_between=math.log1p(sum(other > place for other in unused)) / 2,
            shared_of_premise=size / self._sizes[place],
            shared_of_step=size / self._sizes[at],
            shared_rarity=math.log1p(size),
            shared_figures=math.log1p(self._size(key for key in shared if key[0].isdigit())),
            last_to_hold=math.log1p(self._size(k for k in shared if self._holders[k][-1] == place)),
            first_to_hold=math.log1p(self._size(k for k in shared if self._holders[k][0] == place)),
            gives_result=sum(
                self._rarity.get(key, 0) for key in self._results[place] if key in shared
            ),
            defines=math.log1p(self._size(self._subjects[place] & shared)),
            same_subject=bool(self._subjects[at]) and self._subjects[at] == self._subjects[place],
            shared_pairs=pairs / (len(self._pairs[place]) or 1),
            covered_pairs=pairs / (len(self._pairs[at]) or 1),
            beside_best=size / (best or 1),
        )

    def _size(self, keys: Iterable[str]) -> float:
        return math.fsum(self._rarity[key] for key in keys)

    def _read_traits(self, asked: frozenset[str]) -> Iterable[Traits]:
        seen: set[str] = set()
        paragraph = -1
        for at, (clause, keys) in enumerate(zip(self._clauses, self._keys, strict=True)):
            text, cue = clause.text, clause.cue
            yield Traits(
                is_plan=clause.role is Role.PLAN,
                is_verdict=clause.role is Role.VERDICT,
                eliminates=clause.role is Role.ELIMINATION,
                inferred=cue is Cue.INFERRED,
                continued=cue in (Cue.CONTINUED, Cue.THEN),
                given=cue is Cue.GIVEN,
                added=cue is Cue.ADDED,
                contrasted=cue is Cue.CONTRASTED,
                follows=clause.follows,
                doubts=bool(clause.turn),
                refers_back=bool(_REFERS_BACK.match(text)),
                operates=bool(OPERATION.search(text)),
                gives_reason=bool(_GIVES_REASON.search(text)),
                conditional=text.startswith(("If ", "When ", "All ")),
                modal=bool(_MODAL.search(text)),
                equation=min(len(re.findall(r"[=≈≡]|\\approx|\\equiv", text)), 2) / 2,
                arithmetic=bool(_ARITHMETIC.search(text)),
                length=math.log1p(len(text)) / 5,
                in_question=len(keys & asked) / (len(keys) or 1),
                new_keys=len(keys - seen) / (len(keys) or 1),
                opens_paragraph=clause.paragraph != paragraph,
                leads_in=text.endswith(":"),
                after_plan=at > 0 and self._clauses[at - 1].role is Role.PLAN,
                first_person=bool(re.search(r"\b(?:I|me|my)\b", text)),
                has_figure=bool(self._results[at]),
                near_start=1 / (at + 1),
                near_end=1 / (len(self._clauses) - at),
            )
            seen |= keys
            paragraph = clause.paragraph


def _keys(text: str) -> frozenset[str]:
    return terms(text).union(re.sub(r"[_{}]", "", symbol) for symbol in _SYMBOL.findall(text))


def _subject(text: str) -> frozenset[str]:
    """The keys just before its first equals sign."""
    found = _SUBJECT.search(text)
    return _keys(found[1]) if found else frozenset()


def _closing(claims: Sequence[Clause]) -> Sequence[Clause]:
    main = (at for at, claim in enumerate(claims) if claim.cue not in (Cue.REMARKS, Cue.EXPLAINS))
    return claims[max(main, default=0) :]
