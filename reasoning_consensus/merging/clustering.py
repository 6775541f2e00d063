"""Turn a judge's verdicts on pairs of wordings into a cluster for every step."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from reasoning_consensus.merging.judge import Judge, Pair
from reasoning_consensus.merging.linkage import Edge, Group, join_groups
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question

# Two groups join on trial once this share of the pairs between them is scored, and the judge is
# then asked about the rest: at most three further pairs for each that it has seen.
TRIAL_COVERAGE = 0.25
TRIALS = 3  # a trial that the judge upsets is run again, and a third is seldom needed

# A trace seldom says one thing twice in different words, so such a pair needs a score of 0.97.
SAME_TRACE_EXPONENT = 20

_LITERAL_OR_SPACE = re.compile(r"""((?<!\w)b?(?:'[^'\n]*'|"[^"\n]*"|`[^`\n]*`)(?!\w))|\s+""")


@dataclass(frozen=True, kw_only=True)
class Item:
    """One step of a scored trace."""

    uid: str  # opaque: it never influences the outcome
    trace: str
    type: StepType
    text: str
    answer: str | None = None  # the answer's key, on Conclusions only
    cluster: str | None = None  # merged earlier or given by the user, and never changed


@dataclass(frozen=True, kw_only=True)
class Merge:
    """A step founded its claim, is worded like `matched`, or was judged the same as `matched`."""

    uid: str
    cluster: str
    verdict: Literal["first", "identical", "same"]
    matched: str  # a member's uid, its own for "first"
    similarity: float  # cosine with `matched`


@dataclass
class _Wording:
    """The steps of one type and answer that have the same text."""

    type: StepType
    answer: str | None
    text: str
    items: list[Item] = field(default_factory=list)
    traces: set[str] = field(default_factory=set)
    settled: Item | None = None  # the first that has a cluster

    @property
    def head(self) -> Item:
        return self.settled or self.items[0]


def wording(text: str) -> str:
    """Normalise spacing, except inside quoted literals."""
    return _LITERAL_OR_SPACE.sub(lambda match: match[1] or " ", text).strip()


async def merge_steps(
    question: Question, items: Sequence[Item], candidates: Iterable[Pair], judge: Judge
) -> list[Merge]:
    """Place each item that has no cluster. `items` are in order of trace id, then position."""
    wordings = _wordings(items)
    similarities = _similarities(wordings, candidates)
    seeds = _seeds(wordings)
    scores = await _score(question, wordings, sorted(similarities), similarities, judge)

    for _ in range(TRIALS):
        groups = join_groups(seeds, scores, similarities, TRIAL_COVERAGE)
        unjudged = sorted(edge for group in groups for edge in group.edges() if edge not in scores)
        if not unjudged:
            break
        scores |= await _score(question, wordings, unjudged, similarities, judge)
    else:
        groups = join_groups(seeds, scores, similarities, coverage=1)

    merges = {merge.uid: merge for merge in _merges(wordings, groups, similarities)}
    return [merges[item.uid] for item in items if item.cluster is None]


def _wordings(items: Sequence[Item]) -> list[_Wording]:
    found: dict[tuple[StepType, str | None, str], _Wording] = {}
    for item in items:
        key = item.type, item.answer, wording(item.text)
        entry = found.setdefault(key, _Wording(*key))
        entry.items.append(item)
        entry.traces.add(item.trace)
        if item.cluster and not entry.settled:
            entry.settled = item
    return list(found.values())


def _similarities(wordings: Sequence[_Wording], candidates: Iterable[Pair]) -> dict[Edge, float]:
    """The candidates that could change something, once each."""
    numbers: dict[tuple[StepType, str], dict[str | None, int]] = defaultdict(dict)
    for number, entry in enumerate(wordings):
        numbers[entry.type, entry.text][entry.answer] = number

    similarities: dict[Edge, float] = {}
    for step_type, left, right, similarity in candidates:
        for answer, a in numbers[step_type, left].items():
            b = numbers[step_type, right].get(answer, a)
            if a == b or similarity is None or (wordings[a].settled and wordings[b].settled):
                continue
            edge = (a, b) if a < b else (b, a)
            # The two directions can differ in their last digits.
            similarities[edge] = max(similarity, similarities.get(edge, similarity))
    return similarities


def _seeds(wordings: Sequence[_Wording]) -> list[Group]:
    """One group for each existing cluster, and one for each wording that is in none."""
    members = defaultdict(list)
    for number, entry in enumerate(wordings):
        for cluster in {item.cluster for item in entry.items if item.cluster}:
            members[cluster].append(number)
    existing = [Group(cluster, settled) for cluster, settled in sorted(members.items())]
    return existing + [Group(new=[n]) for n, entry in enumerate(wordings) if not entry.settled]


async def _score(
    question: Question,
    wordings: Sequence[_Wording],
    edges: Sequence[Edge],
    similarities: dict[Edge, float],
    judge: Judge,
) -> dict[Edge, float]:
    scores, pairs = {}, {}
    for edge in edges:
        a, b = wordings[edge[0]], wordings[edge[1]]
        if a.type == b.type and a.answer == b.answer:
            pairs[edge] = Pair(a.type, a.text, b.text, similarities.get(edge))
        else:
            scores[edge] = 0.0  # only a given cluster can mix types or answers

    verdicts = await judge.compare(question, list(pairs.values())) if pairs else []
    for edge, score in zip(pairs, verdicts, strict=True):
        apart = wordings[edge[0]].traces.isdisjoint(wordings[edge[1]].traces)
        scores[edge] = score if apart else score**SAME_TRACE_EXPONENT
    return scores


def _merges(
    wordings: Sequence[_Wording], groups: Sequence[Group], similarities: dict[Edge, float]
) -> Iterator[Merge]:
    taken = {group.cluster for group in groups if group.cluster}
    clusters = {n: cluster for n, entry in enumerate(wordings) if (cluster := entry.head.cluster)}

    for group in groups:
        cluster, roots = group.cluster, group.settled
        if cluster is None:
            roots = [min(group.new)]
            founder = wordings[roots[0]]
            cluster = _new_id(founder, taken)
            taken.add(cluster)
            uid = founder.head.uid
            yield Merge(uid=uid, cluster=cluster, verdict="first", matched=uid, similarity=1.0)
        clusters.update(dict.fromkeys(group.new, cluster))
        for parent, child in _outwards(roots, group.bridges):
            member = (i for i in wordings[parent].items if i.cluster == group.cluster)
            yield Merge(
                uid=wordings[child].head.uid,
                cluster=cluster,
                verdict="same",
                matched=next(member, wordings[parent].head).uid,
                similarity=similarities[min(parent, child), max(parent, child)],
            )

    for number, entry in enumerate(wordings):
        for item in entry.items:
            if item.cluster is None and item is not entry.head:
                yield Merge(
                    uid=item.uid,
                    cluster=clusters[number],
                    verdict="identical",
                    matched=entry.head.uid,
                    similarity=1.0,
                )


def _outwards(roots: Sequence[int], bridges: Sequence[Edge]) -> Iterator[tuple[int, int]]:
    """Walk the bridges from the roots, so that following `matched` always ends at one."""
    neighbours = defaultdict(list)
    for a, b in bridges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    pending, seen = list(roots), set(roots)
    while pending:
        parent = pending.pop()
        for child in neighbours[parent]:
            if child not in seen:
                seen.add(child)
                pending.append(child)
                yield parent, child


def _new_id(founder: _Wording, taken: set[str]) -> str:
    ids = (
        "c" + digest(founder.type, founder.answer, founder.text, attempt, length=10)
        for attempt in itertools.count()
    )
    return next(cluster for cluster in ids if cluster not in taken)
