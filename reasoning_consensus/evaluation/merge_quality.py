"""Measure merging on labelled files, with the product's own merge code and no database."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import comb
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from pydantic import BaseModel

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import JudgeModel
from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation.labelled import LABELS, LabelJudge, Labelled, read_labelled
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.llm.ledger import Ledger, Tab
from reasoning_consensus.llm.vllm.command import spare_gpu_share
from reasoning_consensus.merging.llm_judge import LlmJudge, judge_name
from reasoning_consensus.merging.placement import Merge
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.strategies import merge_steps, merge_verified
from reasoning_consensus.merging.wordings import Item, Pair, Verifier, embedded_form, wording
from reasoning_consensus.records.evidence import Comparison, Judgement
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Strategy
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.vectors import exact_neighbours

if TYPE_CHECKING:
    from reasoning_consensus.llm.client import Client


NOISY_SEEDS = 10

log = logging.getLogger(__name__)


@dataclass
class MergeOutcome:
    """One question, merged once. Its pairs are of non-Conclusion steps from different traces."""

    merged: int = 0
    labelled: int = 0
    right: int = 0
    requests: int = 0
    prompt_tokens: int = 0
    most_steps: int = 0
    unreadable: int = 0

    def count_pairs(self, question: Labelled, merges: Sequence[Merge]) -> None:
        clusters = {merge.uid: merge.cluster for merge in merges}
        steps = [item for item in question.items if item.type != "Conclusion"]

        def pairs(key: Callable[[str], Hashable]) -> int:
            together = Counter(key(step.uid) for step in steps).values()
            in_one_trace = Counter((key(step.uid), step.trace) for step in steps).values()
            return sum(comb(n, 2) for n in together) - sum(comb(n, 2) for n in in_one_trace)

        self.merged = pairs(lambda uid: clusters[uid])
        self.labelled = pairs(lambda uid: question.labels[uid])
        self.right = pairs(lambda uid: (clusters[uid], question.labels[uid]))


class Scores(BaseModel):
    questions: int
    f1: float
    precision: float
    recall: float
    requests_per_question: float
    prompt_tokens_per_question: float
    max_steps_per_request: int
    unreadable: int


class FileScores(Scores):
    file: str


class MergeReport(Scores):
    judge: str
    strategy: Strategy | None  # the built-in judge has none
    noise: float
    seeds: int
    embedder: str
    min_similarity: float
    files: list[FileScores]


def pooled(questions: Sequence[Sequence[MergeOutcome]]) -> Scores:
    """Each question has an outcome for each seed. Pairs pool within a seed, and seeds average."""
    runs = [
        (sum(o.right for o in run), sum(o.merged for o in run), sum(o.labelled for o in run))
        for run in zip(*questions, strict=True)
    ]
    outcomes = [outcome for question in questions for outcome in question]
    return Scores(
        questions=len(questions),
        f1=fmean(_share(2 * right, merged + labelled) for right, merged, labelled in runs),
        precision=fmean(_share(right, merged) for right, merged, _ in runs),
        recall=fmean(_share(right, labelled) for right, _, labelled in runs),
        requests_per_question=fmean(o.requests for o in outcomes),
        prompt_tokens_per_question=fmean(o.prompt_tokens for o in outcomes),
        max_steps_per_request=max(o.most_steps for o in outcomes),
        unreadable=sum(o.unreadable for o in outcomes),
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0  # of no pairs, none is wrong


_Trial = Callable[[Labelled, list[Pair]], Awaitable[list[MergeOutcome]]]  # an outcome for each seed


@dataclass(frozen=True)
class Labels:
    """The labels act as the judge, and err with the probability `noise`."""

    strategy: Strategy = "partition"
    noise: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.noise <= 1:
            raise InputError(f"--noise is a probability, from 0 to 1, and {self.noise} is not.")

    @property
    def seeds(self) -> int:
        return NOISY_SEEDS if self.noise else 1


async def evaluate_merge(
    paths: Sequence[Path], settings: Settings, labels: Labels | None, progress: Progress
) -> MergeReport:
    """Without `labels`, the judge is the one in the settings."""
    files = [read_labelled(path, settings.across_types) for path in paths]  # before any is paid for
    questions = list(chain.from_iterable(files))
    log.info("Loading %s", settings.embedder)
    embedder = Embedder(settings.embedder, spare_gpu_share(settings))
    model = settings.judge if isinstance(settings.judge, JudgeModel) else None
    strategy = labels.strategy if labels else model.strategy if model else None
    threshold, candidates = settings.threshold(strategy), []
    for question in questions:
        candidates.append(await candidates_of(question.items, embedder, threshold))
        progress("embed", len(candidates), len(questions))

    run = partial(_run, questions, candidates, progress)
    if labels:
        name = LABELS
        outcomes = await run(partial(_by_labels, labels), 1)
    elif model:
        from reasoning_consensus.llm.client import Client  # openai is slow to import

        name = judge_name(model.label)
        async with Client(settings, Ledger()) as client:
            outcomes = await run(partial(_by_model, client, model), client.concurrency(model))
    else:
        name = RuleJudge.name
        outcomes = await run(_by_rules, 1)

    in_order = iter(outcomes)
    return MergeReport(
        **dict(pooled(outcomes)),
        judge=name,
        strategy=strategy,
        noise=labels.noise if labels else 0,
        seeds=labels.seeds if labels else 1,
        embedder=settings.embedder,
        min_similarity=threshold,
        files=[
            FileScores(file=str(path), **dict(pooled([next(in_order) for _ in file])))
            for path, file in zip(paths, files, strict=True)
        ],
    )


async def candidates_of(
    items: Sequence[Item], embedder: Embedder, min_similarity: float
) -> list[Pair]:
    """What the store's index would propose."""
    pairs = []
    for kind in sorted({item.type for item in items if not item.answer}):
        texts = list(dict.fromkeys(wording(i.text) for i in items if i.type == kind))
        vectors, scale = await embedder.embed([*map(embedded_form, texts)]), embedder.scale
        found = exact_neighbours(texts, vectors, scale.threshold(min_similarity))
        pairs += [Pair(kind, left, right, scale.usual(cosine)) for left, right, cosine in found]
    return pairs


async def _run(
    questions: Sequence[Labelled],
    candidates: Sequence[list[Pair]],
    progress: Progress,
    trial: _Trial,
    at_once: int,
) -> list[list[MergeOutcome]]:
    """The first error ends it: figures for some of the questions would mislead."""
    outcomes = {}
    waiting = iter(range(len(questions)))

    async def work() -> None:
        for number in waiting:
            outcomes[number] = await trial(questions[number], candidates[number])
            progress("merge", len(outcomes), len(questions))
            await asyncio.sleep(0)  # where Ctrl-C lands, if the trial never waits

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(at_once):
                workers.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [outcomes[number] for number in range(len(questions))]


async def _by_rules(question: Labelled, candidates: list[Pair]) -> list[MergeOutcome]:
    outcome = MergeOutcome()
    merges = await merge_steps(question.question, question.items, candidates, RuleJudge())
    outcome.count_pairs(question, merges)
    return [outcome]


async def _by_labels(
    labels: Labels, question: Labelled, candidates: list[Pair]
) -> list[MergeOutcome]:
    outcomes = []
    for seed in range(labels.seeds):
        judge = LabelJudge(question, labels.noise, seed)
        outcomes.append(await _verified(question, candidates, judge, labels.strategy))
        outcomes[-1].prompt_tokens = judge.prompt_tokens
    return outcomes


async def _by_model(
    client: "Client", model: JudgeModel, question: Labelled, candidates: list[Pair]
) -> list[MergeOutcome]:
    tab = Tab(question.question.uid, "merge")
    judge = LlmJudge(model.label, client.asker(model, tab))
    outcome = await _verified(question, candidates, judge, model.strategy)
    outcome.prompt_tokens = sum(cost.prompt_tokens for cost in tab.costs)
    return [outcome]


async def _verified(
    question: Labelled, candidates: list[Pair], verifier: Verifier, strategy: Strategy
) -> MergeOutcome:
    meter = _Meter(verifier)
    merges = await merge_verified(question.question, question.items, candidates, meter, strategy)
    meter.outcome.count_pairs(question, merges)
    return meter.outcome


class _Meter:
    """Counts what passes through to a verifier."""

    def __init__(self, verifier: Verifier) -> None:
        self.name = verifier.name
        self.outcome = MergeOutcome()
        self._verifier = verifier

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        judgement = await self._verifier.verify(question, comparison)
        self.outcome.requests += 1
        self.outcome.most_steps = max(self.outcome.most_steps, len(comparison.steps))
        self.outcome.unreadable += judgement.parts is None
        return judgement
