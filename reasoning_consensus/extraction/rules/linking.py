"""Link a trace's clauses into steps: by its words where they are plain, and else by the model."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import Role, is_method
from reasoning_consensus.extraction.rules.premises import FEATURES, Offers, network
from reasoning_consensus.extraction.rules.rewording import Cue
from reasoning_consensus.fitted import Matrix
from reasoning_consensus.text.meaning.framing import assertion
from reasoning_consensus.text.meaning.notation import plain

# From a clause, those on offer as its premises and their features, the odds that it uses each.
Chooser = Callable[[Clause, Sequence[Clause], Matrix], Sequence[float]]

_IDLE = re.compile(r"\b(?:indeed|again|still|also)\b,?|[.,:;\s]+\Z")
_SPACE = re.compile(r"""((?<!\w)(?:'[^']*'|"[^"]*"))|\s""")  # outside quotes, which group 1 keeps


@dataclass(eq=False)
class LinkedStep:
    clause: Clause
    support: list["LinkedStep"] = field(default_factory=list)  # one bundle
    defeaters: list["LinkedStep"] = field(default_factory=list)  # one bundle


def fitted_odds(step: Clause, offered: Sequence[Clause], features: Matrix) -> Sequence[float]:
    """The first step to have both the symbol and the figure of "w = 17" uses it in any case."""
    marks = [
        FEATURES.index(name) for name in ("defines", "gives_result", "last_to_hold", "is_unused")
    ]
    is_put_in = features[:, marks].all(axis=1) & (features[:, FEATURES.index("same_subject")] == 0)
    odds = zip(network().odds(features), is_put_in, strict=True)
    return [abs(odd) if is_used else odd for odd, is_used in odds]


def signposted(step: Clause, offered: Sequence[Clause], features: Matrix) -> Sequence[float]:
    return [2 * pointed - 1 for pointed in features[:, FEATURES.index("is_pointed_to")]]


def link(clauses: Sequence[Clause], question: str, choose: Chooser) -> list[LinkedStep]:
    """The last clause is the verdict, and so is the last step. A repeat adds no step."""
    linker = _Linker(clauses, Offers(clauses, question), choose)
    for at in range(len(clauses)):
        linker.add(at)
    return list(dict.fromkeys(linker.steps))


@dataclass
class _Linker:
    clauses: Sequence[Clause]
    offers: Offers
    choose: Chooser
    steps: list[LinkedStep] = field(default_factory=list)  # one for each clause so far
    said: dict[str, LinkedStep] = field(default_factory=dict)
    objection: LinkedStep | None = None  # raised, and not yet overruled

    def add(self, at: int) -> None:
        clause = self.clauses[at]
        step = LinkedStep(clause)
        if clause.role is not Role.VERDICT:
            step = self.said.setdefault(_gist(clause.text), step)
        self.steps.append(step)
        is_new, role = step.clause is clause, step.clause.role
        if role is Role.OBJECTION:
            self.objection = step if is_new else None
        elif role is Role.PLAN:
            if is_method(clause.text):
                self.offers.add(at, is_unused=False)
        elif not is_new:
            self.offers.add(at, is_unused=False)
        elif clause.cue is Cue.EXPLAINS and self._is_new_claim(at - 1):
            self.steps[at - 1].support.append(step)
        else:
            premises = self._premises(at)
            step.support = list(dict.fromkeys(self.steps[place] for place in premises))
            step.defeaters = self._overruled_by(clause)
            for place in premises:
                self.offers.unused.pop(place, None)
            self.offers.add(at, is_unused=True)

    def _premises(self, at: int) -> list[int]:
        clause = self.clauses[at]
        if clause.cue is Cue.REMARKS and at and self._is_claim(at - 1):
            return [at - 1]
        places, features = self.offers.to(at)
        odds = self.choose(clause, [self.clauses[place] for place in places], features)
        chosen = {place for place, odd in zip(places, odds, strict=True) if odd > 0}
        if clause.follows and places[-1:] == [at - 1]:
            chosen.add(at - 1)
        claims = [(o, p) for o, p in zip(odds, places, strict=True) if self._is_claim(p)]
        if not any(map(self._is_claim, chosen)):
            needs_one = clause.role is Role.VERDICT or clause.cue is Cue.INFERRED
            chosen |= {max(claims)[1]} if needs_one and claims else set()
        return sorted(chosen)

    def _is_claim(self, at: int) -> bool:
        return self.steps[at].clause.role in (Role.CLAIM, Role.ELIMINATION)

    def _is_new_claim(self, at: int) -> bool:
        return at >= 0 and self._is_claim(at) and self.steps[at].clause is self.clauses[at]

    def _overruled_by(self, clause: Clause) -> list[LinkedStep]:
        if not (objection := self.objection):
            return []
        since = clause.sentence - objection.clause.sentence
        if since > 0 and clause.cue is not Cue.CONTRASTED:
            return []
        self.objection = None
        return [objection] if since <= 1 else []


def _gist(text: str) -> str:
    """Equal for a claim and its repeats, whatever their notation and the words that lead in."""
    gist = _SPACE.sub(r"\1", _IDLE.sub("", plain(assertion(text))))
    return (gist[:1].lower() if gist[1:3].islower() else gist[:1]) + gist[1:]
