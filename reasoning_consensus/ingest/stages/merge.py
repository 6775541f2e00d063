"""The merge stage: the index proposes pairs, the judge decides, and each step gets a cluster.

The same pairs then show which steps contradict each other.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from reasoning_consensus.ingest.stages.job import Job
from reasoning_consensus.llm.in_process.cosines import CosineScale
from reasoning_consensus.merging.examination import examine, reported_in
from reasoning_consensus.merging.llm_judge import LlmJudge, judge_request
from reasoning_consensus.merging.oppositions import Assertion
from reasoning_consensus.merging.placement import Merge
from reasoning_consensus.merging.positions import without_opposites
from reasoning_consensus.merging.strategies import merge_steps, merge_verified
from reasoning_consensus.merging.wordings import Item, Pair, compared_as, wording
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.evidence import GIVEN, Comparison, Judgement
from reasoning_consensus.records.findings import Contradiction, Findings, wording_key
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import BUILTIN, Recipe
from reasoning_consensus.scoring.overrides import Overruled, Place
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.judgements import (
    Judged,
    add_judgements,
    judgement_uid,
    read_judgements,
)
from reasoning_consensus.store.locking import Locked, read_whole
from reasoning_consensus.store.steps import (
    SAME_ANSWER,
    Membership,
    StoredStep,
    read_steps,
    set_clusters,
    set_findings,
    with_sides,
)
from reasoning_consensus.store.traces import none_erased, read_evidence
from reasoning_consensus.store.vectors import neighbours
from reasoning_consensus.verdicts.answers import Answers, Said
from reasoning_consensus.verdicts.sides import side_of

IDENTICAL = "identical text"  # stands for the judge where none was needed
_NEAR_POSITIONS = 0.3  # a cosine: wordings of one position may share no word, and an LLM can tell


async def merge(job: Job) -> None:
    stored = await asyncio.to_thread(read_steps, job.db, job.uid)
    if not stored or stored.stage != "merge":  # traces arrived, and they merge along with these
        return
    steps = _as_compared(stored.question, [s for s in stored.steps if s.verdict_key], job.recipe)
    covered, fresh = _examined(steps, stored.findings)
    scale = await job.models.cosine_scale(job.recipe.embedder)
    candidates = await job.read(lambda tx: _candidates(tx, job, steps, fresh, scale))
    parts = _parts(steps, await _claims(job) if any(step.merged for step in steps) else {})
    items = [replace(_item(step), cluster=parts.get(step.uid)) for step in steps]
    merges, reported = await _merges(job, stored.question, items, candidates)
    clusters = {parts[step.uid]: step.cluster for step in steps if step.cluster}
    judge = job.models.judge_name(job.recipe)
    memberships = [
        *_given(steps),
        *(
            Membership(
                step=m.uid,
                cluster=clusters.get(m.cluster, m.cluster),
                judge={"identical": IDENTICAL, "answer": SAME_ANSWER}.get(m.how, judge),
                how=m.how,
                matched=m.matched,
                similarity=None if m.how == "answer" else scale.own(m.similarity),
            )
            for m in merges
        ),
    ]

    findings = await examine(
        stored.question,
        _assertions(stored.steps, {m.step: m.cluster for m in memberships}),
        (stored.findings or Findings()).about(set(map(wording_key, covered))),
        fresh,
        candidates,
        reported,
        job.models.infer,
        job.models.examiner_name,
    )

    def write(tx: Transaction, state: Locked) -> None:
        if state.version == stored.version:  # otherwise the stage stays pending, and runs again
            set_clusters(tx, job.recipe.embedder, memberships)
            set_findings(tx, job.uid, findings)

    await job.write(write)


def _examined(steps: Sequence[StoredStep], findings: Findings | None) -> tuple[set[str], set[str]]:
    """The wordings that the findings cover, and those of the steps that are new since. If no step
    is merged yet, the findings came in an export, with the clusters."""
    is_export = not any(step.merged for step in steps)
    covered: set[str] = set()
    fresh: set[str] = set()
    for step in steps:
        is_old = findings and (step.merged or (is_export and step.cluster))
        (covered if is_old else fresh).add(wording(step.text))
    return covered, fresh


def _assertions(steps: Sequence[StoredStep], placed: Mapping[str, str]) -> list[Assertion]:
    return [
        Assertion(s.trace, s.verdict_key, s.cluster or placed[s.uid], s.text, s.type == "Reasoning")
        for s in steps
        if s.verdict_key and s.type in ("Fact", "Reasoning")
    ]


def _as_compared(
    question: Question, steps: Sequence[StoredStep], recipe: Recipe
) -> list[StoredStep]:
    """An open question's Conclusions are compared as their positions, or by the sides they take.

    Spellings of one key take one wording, so that "1,000" is identical to "1000".
    """
    answers = Answers(question.text, (Said(step.position) for step in steps if step.position))
    spelling: dict[str, str] = {}

    def as_position(step: StoredStep, position: str) -> StoredStep:
        text = spelling.setdefault(answers.key(Said(position)), position)
        return step._replace(text=text, verdict_key=side_of(position, question.text))

    typed = (step._replace(type=compared_as(step.type, recipe.across_types)) for step in steps)
    return [as_position(step, step.position) if step.position else step for step in typed]


async def _claims(job: Job) -> Mapping[Place, str]:
    """The claims of the steps placed so far, after auditors' splits and joins."""

    def read(tx: Transaction) -> Mapping[Place, str]:
        evidence = read_evidence(tx, job.uid)
        return Overruled(with_sides(tx, evidence)).claim_of if evidence else {}

    return await asyncio.to_thread(read_whole, job.db, job.uid, read) or {}


def _parts(steps: Sequence[StoredStep], claims: Mapping[Place, str]) -> dict[str, str]:
    """By step, its cluster as the judge is to see it: each half of a split as one of its own.

    A late step is then compared with both halves, and need agree with only one. The first half
    keeps the cluster's id, so that no new cluster takes it.
    """
    names: dict[str, dict[str | None, str]] = defaultdict(dict)
    parts = {}
    for step in steps:
        if step.cluster:
            halves = names[step.cluster]
            name = digest(step.cluster, len(halves)) if halves else step.cluster
            parts[step.uid] = halves.setdefault(claims.get((step.trace, step.id)), name)
    return parts


async def _merges(
    job: Job, question: Question, items: Sequence[Item], candidates: Sequence[Pair]
) -> tuple[list[Merge], list[Contradiction] | None]:
    """With the contradictions that an LLM judge reported, if one was asked."""
    reported = None
    if job.recipe.judge == BUILTIN:
        merges = await merge_steps(question, items, candidates, job.models.builtin_judge)
    else:
        judge = StoredJudge(job, {item.trace for item in items})
        await judge.recall()
        merges = await merge_verified(question, items, candidates, judge, job.recipe.strategy)
        reported = reported_in(judge.judged.items(), judge.name) if judge.judged else None
    return without_opposites(question, items, merges) if question.open_ended else merges, reported


def _item(step: StoredStep) -> Item:
    return Item(
        uid=step.uid,
        trace=step.trace,
        type=step.type,
        text=step.text,
        answer=step.verdict_key if step.type == "Conclusion" else None,
        cluster=step.cluster,
    )


def _candidates(
    tx: Transaction, job: Job, steps: Sequence[StoredStep], fresh: Set[str], scale: CosineScale
) -> list[Pair]:
    """Search once for each distinct wording that is yet to be merged or examined.

    The pairs' cosines are on the usual scale, which is what the judges were fitted to.
    """
    wordings: dict[StepType, dict[str, str]] = defaultdict(dict)
    probes: dict[StepType, dict[str, str]] = defaultdict(dict)
    for item in map(_item, steps):
        if not item.answer:
            text = wordings[item.type][item.uid] = wording(item.text)
            if item.cluster is None or text in fresh:
                probes[item.type].setdefault(text, item.uid)
    embedder, threshold = job.recipe.embedder, scale.threshold(job.recipe.min_similarity)
    least = dict.fromkeys(probes, threshold)
    if job.recipe.judge != BUILTIN and any(step.position for step in steps):
        least["Conclusion"] = min(threshold, scale.own(_NEAR_POSITIONS))
    return [
        Pair(type, left, right, scale.usual(cosine))
        for type, uids in probes.items()
        if len(set(wordings[type].values())) > 1
        for left, right, cosine in neighbours(
            tx, embedder, wordings[type], list(uids.values()), least[type]
        )
    ]


def _given(steps: Sequence[StoredStep]) -> Iterator[Membership]:
    """A cluster from the input is kept, and its similarity is that to the cluster's first step."""
    first: dict[str, str] = {}
    for step in steps:
        if step.cluster:
            matched = first.setdefault(step.cluster, step.uid)
            if not step.merged:
                yield Membership(step.uid, step.cluster, GIVEN, GIVEN, matched, similarity=None)


class StoredJudge:
    def __init__(self, job: Job, traces: Set[str]) -> None:
        """`traces` are the ids of those whose steps it may be shown."""
        self._model = job.models.served("merge", job.recipe.judge)
        self._job, self._traces = job, traces
        self._judge = LlmJudge(job.recipe.judge, job.ask(self._model))
        self._known: dict[str, Judgement] = {}
        self._unsaved: list[Judged] = []
        self._saving = asyncio.Lock()
        self.name = self._judge.name
        self.judged: dict[Comparison, Judgement] = {}  # in this merge, recalled or paid for

    async def recall(self) -> None:
        self._known = await self._job.read(lambda tx: read_judgements(tx, self._job.uid, self.name))

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        key = judgement_uid(self._job.uid, self.name, comparison)
        if key not in self._known:
            self._known[key] = judgement = await self._judge.verify(question, comparison)
            self._job.note_reply(self._model, judgement.error)
            seed = judge_request(question, comparison).seed
            self._unsaved.append(Judged(comparison, judgement, seed))
            await self._save()
        self.judged[comparison] = self._known[key]
        return self._known[key]

    async def _save(self) -> None:
        """Judgements that arrive during one write share the next."""
        job = self._job
        async with self._saving:
            judged, self._unsaved = self._unsaved, []

            def write(tx: Transaction, _: object) -> None:
                if none_erased(tx, job.uid, self._traces):
                    add_judgements(tx, job.uid, job.recipe.judge, self.name, judged)

            if judged:
                # Advancing would make the merge in hand look out of date.
                await job.write(write, advancing=False)
