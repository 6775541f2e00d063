"""A question's distinct wordings, which are what every judge compares, and what a judge is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from reasoning_consensus.merging.linkage import Edge, Group
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.evidence import Comparison, Judgement, Shown
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning.notation import plain

_LITERAL_OR_SPACE = re.compile(r"""((?<!\w)b?(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`)(?!\w))|\s+""")


class Pair(NamedTuple):
    """Two different wordings, of steps that are compared as one type."""

    type: StepType
    left: str
    right: str
    similarity: float | None  # cosine of their embeddings; None if they were not candidates


class Judge(Protocol):
    name: str  # stored with each merge; it changes whenever the judgements would

    async def compare(self, question: Question, pairs: Sequence[Pair]) -> Sequence[float]:
        """For each pair, how surely both assert the same thing: 1 is certain, 0 forbids a merge."""
        ...


class Verifier(Protocol):
    """A judge whose every judgement is paid for, and may be wrong."""

    name: str  # stored with each merge; it changes whenever the judgements would

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        """One request to a model."""
        ...


@dataclass(frozen=True, kw_only=True)
class Item:
    """One step of a scored trace."""

    uid: str  # opaque: it never influences the outcome
    trace: str
    type: StepType  # see `compared_as`
    text: str
    answer: str | None = None  # the answer's key or the side that it takes, on Conclusions only
    referent: str = ""  # what a pronoun in it leans on, if that is outside the step
    cluster: str | None = None  # merged earlier or given by the user, and never changed


@dataclass
class Wording:
    """The steps of one kind that have the same text."""

    type: StepType
    answer: str | None
    text: str
    referent: str = ""
    items: list[Item] = field(default_factory=list)
    traces: set[str] = field(default_factory=set)
    settled: Item | None = None  # the first that has a cluster

    @property
    def head(self) -> Item:
        return self.settled or self.items[0]

    @property
    def kind(self) -> tuple[StepType, str]:
        """Only wordings of one kind merge."""
        return self.type, self.answer or self.referent

    @property
    def shown(self) -> Shown:
        return Shown(self.type, self.text)


def compared_as(type: StepType, across_types: bool) -> StepType:
    """Whether a trace gave premises for a sentence does not change what the sentence says."""
    return "Fact" if across_types and type == "Reasoning" else type


def with_one_conclusion(items: Sequence[Item]) -> list[Item]:
    """The new Conclusions of an answer take one wording, so that no judge can part them."""
    settled = [item for item in items if item.answer and item.cluster]
    known = {(item.answer, wording(item.text)) for item in settled}
    first = {item.answer: item.text for item in reversed([*settled, *items])}
    return [
        replace(item, text=first[item.answer])
        if item.answer and (item.answer, wording(item.text)) not in known
        else item
        for item in items
    ]


def embedded_form(text: str) -> str:
    """With formulas in one notation, which an embedder would otherwise take for other matter."""
    return plain(wording(text))


def wording(text: str) -> str:
    """Normalise spacing, except inside quoted literals."""
    return _LITERAL_OR_SPACE.sub(lambda match: match[1] or " ", text).strip()


def distinct_wordings(items: Sequence[Item]) -> list[Wording]:
    found: dict[tuple[StepType, str | None, str, str], Wording] = {}
    for item in items:
        key = item.type, item.answer, wording(item.text), item.referent
        entry = found.setdefault(key, Wording(*key))
        entry.items.append(item)
        entry.traces.add(item.trace)
        if item.cluster and not entry.settled:
            entry.settled = item
    return list(found.values())


def candidate_edges(wordings: Sequence[Wording], candidates: Iterable[Pair]) -> dict[Edge, float]:
    """The candidates that could change something, once each."""
    numbers: dict[tuple[StepType, str], dict[tuple[StepType, str], int]] = defaultdict(dict)
    for number, entry in enumerate(wordings):
        numbers[entry.type, entry.text][entry.kind] = number

    similarities: dict[Edge, float] = {}
    for step_type, left, right, similarity in candidates:
        for kind, a in numbers[step_type, left].items():
            b = numbers[step_type, right].get(kind, a)
            if a == b or similarity is None or (wordings[a].settled and wordings[b].settled):
                continue
            edge = (a, b) if a < b else (b, a)
            # The two directions can differ in their last digits.
            similarities[edge] = max(similarity, similarities.get(edge, similarity))
    return similarities


def seed_groups(wordings: Sequence[Wording]) -> list[Group]:
    """One group for each existing cluster, and one for each wording that is in none."""
    members = defaultdict(list)
    for number, entry in enumerate(wordings):
        for cluster in {item.cluster for item in entry.items if item.cluster}:
            members[cluster].append(number)
    existing = [Group(cluster, settled) for cluster, settled in sorted(members.items())]
    return existing + [Group(new=[n]) for n, entry in enumerate(wordings) if not entry.settled]
