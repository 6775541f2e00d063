"""Link steps to their premises.

A step stays *open* until an inference uses it. Each inference takes its premises from the open
steps, as its wording directs, and the Conclusion takes those that are left.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reasoning_consensus.extraction.rules.clauses import Clause
from reasoning_consensus.extraction.rules.discourse import NO_STEP, Role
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
_LOOK_BACK = 8  # open steps; prose seldom reaches further unannounced, and it keeps time linear


@dataclass(eq=False)
class LinkedStep:
    clause: Clause
    sentence: int
    support: list["LinkedStep"] = field(default_factory=list)  # one bundle
    defeaters: list["LinkedStep"] = field(default_factory=list)  # one bundle


@dataclass(frozen=True)
class LinkedSteps:
    nodes: list[LinkedStep]
    support: list[LinkedStep]  # of the Conclusion
    defeaters: list[LinkedStep]  # of the Conclusion


def link(sentences: Sequence[Sequence[Clause]]) -> LinkedSteps:
    claims = (clause for sentence in sentences for clause in sentence if clause.role is Role.CLAIM)
    linker = _Linker(closing=next(reversed(list(claims)), None))
    for number, sentence in enumerate(sentences):
        previous = None
        for clause in sentence:
            previous = linker.add(clause, number, previous)
    return LinkedSteps(
        list(linker.nodes.values()), linker.open + linker.eliminations, linker.doubts
    )


@dataclass
class _Linker:
    closing: Clause | None  # the last claim before the verdict
    nodes: dict[str, LinkedStep] = field(
        default_factory=dict
    )  # by text, so that a repeat adds nothing
    open: list[LinkedStep] = field(default_factory=list)
    eliminations: list[LinkedStep] = field(default_factory=list)
    doubts: list[LinkedStep] = field(default_factory=list)
    objection: LinkedStep | None = None  # raised, and not yet overruled

    def add(self, clause: Clause, sentence: int, previous: LinkedStep | None) -> LinkedStep | None:
        """Add the clause's node, given the node of the clause before it in its sentence."""
        if clause.role is Role.VERDICT:
            self.doubts += self._overruled_by(clause, sentence)
        if clause.role is Role.RETRACTION and self.open and self.open[-1].sentence == sentence - 1:
            self._retract(self.open.pop())
        if clause.role in NO_STEP:
            return None
        if clause.text in self.nodes:
            return self.nodes[clause.text]

        node = self.nodes[clause.text] = LinkedStep(clause, sentence)
        stated_premise = [previous] if previous and clause.follows else []
        if clause.role is Role.OBJECTION:
            self.objection = node
        elif clause.role is Role.ELIMINATION:
            node.support = self._take(self._open_in(sentence)) or stated_premise
            self.eliminations.append(node)
        elif clause.role is Role.CLAIM and clause.cue is Cue.EXPLAINS and self.open:
            self.open[-1].support.append(node)
        elif clause.role is Role.CLAIM:
            node.support = list(dict.fromkeys(self._take(self._premises(node)) + stated_premise))
            node.defeaters = self._overruled_by(clause, sentence)
            self.open.append(node)
        return node if clause.role is Role.CLAIM else None

    def _retract(self, node: LinkedStep) -> None:
        """The step stays on record, supporting nothing, and its premises are open again."""
        self.open += [premise for premise in node.support if premise not in self.open[-_LOOK_BACK:]]

    def _premises(self, node: LinkedStep) -> list[LinkedStep]:
        clause = node.clause
        if not self.open:
            return []
        if clause.cue is Cue.INFERRED or (clause is self.closing and _is_outcome(clause)):
            return list(self.open)
        recent, latest = self.open[-_LOOK_BACK:], self._open_in(self.open[-1].sentence)
        if clause.follows:
            own = self._open_in(node.sentence)
            return [n for n in recent if n in own or _share_terms(n.clause, clause)]
        continues = clause.cue is Cue.CONTINUED or _REFERS_BACK.match(clause.text)
        is_numeric = _NUMERIC_EQUATION.search(clause.text)
        if continues and not is_numeric:
            return latest
        if continues or (_is_bare_equation(clause) and _is_worked(self.open[-1])):
            return [n for n in recent if n in latest or _share_terms(n.clause, clause)]
        is_worked = is_numeric and clause.cue is not Cue.GIVEN and _ARITHMETIC.search(clause.text)
        if is_worked or _gives_own_reason(clause):
            return [n for n in recent if _share_terms(n.clause, clause)]
        return []

    def _open_in(self, sentence: int) -> list[LinkedStep]:
        return [node for node in self.open[-_LOOK_BACK:] if node.sentence == sentence]

    def _take(self, premises: list[LinkedStep]) -> list[LinkedStep]:
        reach, taken = max(_LOOK_BACK, len(premises)), set(premises)
        self.open[-reach:] = [node for node in self.open[-reach:] if node not in taken]
        return premises

    def _overruled_by(self, clause: Clause, sentence: int) -> list[LinkedStep]:
        objection = self.objection
        if not objection or (clause.cue is not Cue.CONTRASTED and sentence > objection.sentence):
            return []
        self.objection = None
        return [objection] if sentence - objection.sentence <= 1 else []


def _is_outcome(clause: Clause) -> bool:
    """A closing ruling or figure sums up what came before; a description only adds to it."""
    if clause.follows:
        return True
    is_addition = clause.cue in (Cue.ADDED, Cue.GIVEN) or _ONE_MORE.search(clause.text)
    return not is_addition and bool(_OUTCOME.search(clause.text))


def _gives_own_reason(clause: Clause) -> bool:
    """An inference, "Since Y, X", that was left whole."""
    opening = clause.text.partition(", ")[0]
    return opening.startswith(("Since ", "Because ")) and has_verb(opening)


def _is_bare_equation(clause: Clause) -> bool:
    return bool(_NUMERIC_EQUATION.search(clause.text) and _BARE_EQUATION.fullmatch(clause.text))


def _is_worked(node: LinkedStep) -> bool:
    """Whether the step is a line of a calculation, rather than a given value."""
    text = node.clause.text
    return bool(_NUMERIC_EQUATION.search(text) and (node.support or _ARITHMETIC.search(text)))


def _share_terms(first: Clause, second: Clause) -> bool:
    return not terms(first.text).isdisjoint(terms(second.text))
