"""Measure merging on labelled files, with the product's own merge code and no database."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Judge
from reasoning_consensus.errors import InputError
from reasoning_consensus.evaluation.label_judge import LABELS, LabelJudge
from reasoning_consensus.evaluation.labelled import Labelled, read_labelled
from reasoning_consensus.evaluation.merge_scores import FileScores, MergeReport, Outcome, pooled
from reasoning_consensus.ingest.embedder import Embedder
from reasoning_consensus.ingest.llm_judge import LlmJudge, judge_name
from reasoning_consensus.llm.ledger import Ledger, Tab
from reasoning_consensus.merging.clustering import merge_steps
from reasoning_consensus.merging.judge import Pair, Verifier
from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.verified import merge_verified
from reasoning_consensus.merging.wordings import wording
from reasoning_consensus.records.judgements import Comparison, Judgement
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Strategy
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.vectors import exact_neighbours

if TYPE_CHECKING:
    from reasoning_consensus.llm.client import Client

NOISY_SEEDS = 10

_Trial = Callable[[Labelled, list[Pair]], Awaitable[list[Outcome]]]  # an outcome for each seed

log = logging.getLogger(__name__)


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
    files = [read_labelled(path) for path in paths]  # all of them, before anything is paid for
    questions = list(chain.from_iterable(files))
    log.info("Loading %s", settings.embedder)
    embedder = Embedder(settings.embedder)
    model = settings.judge if isinstance(settings.judge, Judge) else None
    strategy = labels.strategy if labels else model.strategy if model else None
    threshold, candidates = settings.threshold(strategy), []
    for question in questions:
        candidates.append(await _candidates(question, embedder, threshold))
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


async def _candidates(question: Labelled, embedder: Embedder, min_similarity: float) -> list[Pair]:
    pairs = []
    for kind in sorted({item.type for item in question.items}):
        texts = list(dict.fromkeys(wording(i.text) for i in question.items if i.type == kind))
        found = exact_neighbours(texts, await embedder.embed(texts), min_similarity)
        pairs += [Pair(kind, *near) for near in found]
    return pairs


async def _run(
    questions: Sequence[Labelled],
    candidates: Sequence[list[Pair]],
    progress: Progress,
    trial: _Trial,
    at_once: int,
) -> list[list[Outcome]]:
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


async def _by_rules(question: Labelled, candidates: list[Pair]) -> list[Outcome]:
    outcome = Outcome()
    merges = await merge_steps(question.question, question.items, candidates, RuleJudge())
    outcome.count_pairs(question, merges)
    return [outcome]


async def _by_labels(labels: Labels, question: Labelled, candidates: list[Pair]) -> list[Outcome]:
    outcomes = []
    for seed in range(labels.seeds):
        judge = LabelJudge(question, labels.noise, seed)
        outcomes.append(await _verified(question, candidates, judge, labels.strategy))
        outcomes[-1].prompt_tokens = judge.prompt_tokens
    return outcomes


async def _by_model(
    client: "Client", model: Judge, question: Labelled, candidates: list[Pair]
) -> list[Outcome]:
    tab = Tab(question.question.uid, "merge")
    judge = LlmJudge(model.label, client.asker(model, tab))
    outcome = await _verified(question, candidates, judge, model.strategy)
    outcome.prompt_tokens = sum(cost.prompt_tokens for cost in tab.costs)
    return [outcome]


async def _verified(
    question: Labelled, candidates: list[Pair], verifier: Verifier, strategy: Strategy
) -> Outcome:
    meter = _Meter(verifier)
    merges = await merge_verified(question.question, question.items, candidates, meter, strategy)
    meter.outcome.count_pairs(question, merges)
    return meter.outcome


class _Meter:
    """Counts what passes through to a verifier."""

    def __init__(self, verifier: Verifier) -> None:
        self.name = verifier.name
        self.outcome = Outcome()
        self._verifier = verifier

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        judgement = await self._verifier.verify(question, comparison)
        self.outcome.requests += 1
        self.outcome.most_steps = max(self.outcome.most_steps, len(comparison.steps))
        self.outcome.unreadable += judgement.parts is None
        return judgement
