"""Follow a long trace's closing lines back to where their figures and names came from.

A thought ends by saying again what it found long before. Linked to its neighbours alone, its
Conclusion would rest on that echo, and not on the working.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set

from reasoning_consensus.extraction.rules.discourse import Role
from reasoning_consensus.extraction.rules.linking import LinkedStep
from reasoning_consensus.extraction.rules.rewording import Cue
from reasoning_consensus.scoring.rulings import is_about_an_option
from reasoning_consensus.text.meaning.notation import plain
from reasoning_consensus.text.meaning.workings import figures
from reasoning_consensus.text.sentences import sentences_of
from reasoning_consensus.text.words import terms

_NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")
_ASKS = re.compile(r"\?\s*\Z|\A(?:Determine|Find|Decide|Compute|Calculate)\b")
_SMALL = 10  # a whole number up to this is in too many steps to tell where it came from
_FIRST = 64  # so many anchors, and steps of an anchor, are looked at, which keeps the work linear

Anchors = frozenset[float | str]  # figures and names


def follow_back(steps: Sequence[LinkedStep], question: str, is_account: bool) -> None:
    """Add premises to the steps that the last one rests on, and to those that this brings in.

    An account, unlike a thought, has no dead ends, so all of it leads somewhere.
    """
    origins = _Origins(steps, question)
    _free_the_given(steps, origins)
    waiting, reached = [len(steps) - 1], {len(steps) - 1}
    while waiting:
        step = steps[at := waiting.pop()]
        step.support += [steps[p] for p in origins.of(at) if steps[p] not in step.support]
        new = {origins.place[premise] for premise in step.support} - reached
        reached |= new
        waiting += sorted(new)
    if is_account:
        _gather(steps, reached, origins)


def _free_the_given(steps: Sequence[LinkedStep], origins: "_Origins") -> None:
    """What the question states rests on nothing. Its premises go to the steps that use it."""
    handed: dict[LinkedStep, list[LinkedStep]] = {}
    for at, step in enumerate(steps):
        below = (p for premise in step.support for p in (*handed.get(premise, ()), premise))
        step.support = list(dict.fromkeys(below))
        if origins.is_given(at):
            handed[step], step.support = step.support[-_FIRST:], []


def _gather(steps: Sequence[LinkedStep], reached: Set[int], origins: "_Origins") -> None:
    """Each loose end supports the next result that the Conclusion rests on."""
    used = {premise for step in steps for premise in (*step.support, *step.defeaters)}
    known = {origins.anchors[at] for at in reached} - {frozenset()}
    loose: list[LinkedStep] = []
    on_options = False
    for at, step in enumerate(steps):
        clause = step.clause
        on_options = on_options or is_about_an_option(clause.text)
        if at not in reached:
            is_echo = origins.anchors[at] in known
            if step not in used and clause.role is Role.CLAIM and not (on_options or is_echo):
                loose.append(step)
        elif clause.role is Role.VERDICT or (clause.role is Role.CLAIM and origins.is_result(at)):
            step.support += loose
            loose = []


class _Origins:
    def __init__(self, steps: Sequence[LinkedStep], question: str) -> None:
        self._steps, self.place = steps, {step: at for at, step in enumerate(steps)}
        # A name is a word that the question also capitalises inside a sentence.
        names = set(_NAME.findall(" ".join(re.findall(r"(?<=[a-z,] )[A-Z]\w+", question))))

        def anchors(text: str) -> Anchors:
            large = (figure for figure in figures(text) if figure > _SMALL or figure % 1)
            return frozenset((*large, *names.intersection(_NAME.findall(plain(text)))))

        sentences = [text for line in question.splitlines() for text in sentences_of(line)]
        times = Counter(map(anchors, sentences))
        asked = frozenset().union(*(anchors(text) for text in sentences if _ASKS.search(text)))
        self._terms = terms(question)
        self._given = frozenset().union(*times)
        self._stated = {said for said in times if len(said) > 1 and times[said] == 1} - {asked}
        self.anchors = [anchors(step.clause.text) for step in steps]
        self.anchors[-1] |= asked & names  # whom the Conclusion is about
        self._holders: dict[float | str, list[int]] = defaultdict(list)
        self._beneath: list[Anchors] = []  # the question's anchors in each step's whole argument
        counted = frozenset(sorted(self._given, key=str)[-_FIRST:])
        for at, step in enumerate(steps):
            below = (self._beneath[p] for s in step.support if (p := self.place[s]) < at)
            self._beneath.append((self.anchors[at] & counted).union(*below))
            if step.clause.role is Role.CLAIM and step.clause.cue is not Cue.EXPLAINS:
                for anchor in self.anchors[at]:
                    self._holders[anchor].append(at)

    def is_given(self, at: int) -> bool:
        clause, anchors = self._steps[at].clause, self.anchors[at]
        is_named = anchors in self._stated and all(isinstance(a, str) for a in anchors)
        return is_named and clause.role is Role.CLAIM and terms(clause.text) <= self._terms

    def is_result(self, at: int) -> bool:
        step = self._steps[at]
        is_inferred = any(premise.clause.role is Role.CLAIM for premise in step.support)
        is_reason = step.clause.cue in (Cue.EXPLAINS, Cue.REMARKS)
        return not is_reason and (is_inferred or bool(self.anchors[at] - self._given))

    def of(self, at: int) -> Iterator[int]:
        own, step = self.anchors[at], self._steps[at]
        if own in self._stated or step.clause.cue is Cue.EXPLAINS:
            return
        holders = {anchor: [p for p in self._holders[anchor][:_FIRST] if p < at] for anchor in own}
        earlier = sorted(set().union(*holders.values()))

        # A figure that was worked out comes from the step that first has it.
        had = frozenset().union(*(self.anchors[self.place[premise]] for premise in step.support))
        yield from sorted({first for new in own - had - self._given for first in holders[new][:1]})

        # A step that joins several of the question's statements rests on each of them.
        firsts = {self.anchors[place]: place for place in reversed(earlier)}
        yield from sorted(firsts[said] for said in firsts.keys() & self._stated if said < own)

        # A step that only says something again rests on the fullest argument for it.
        if own <= self._given and len(own) > 1:
            sayers = [place for place in earlier if own <= self.anchors[place]]
            fullest = max(sayers, key=lambda place: len(self._beneath[place]), default=at)
            if len(self._beneath[fullest]) > len(self._beneath[at]):
                yield fullest
