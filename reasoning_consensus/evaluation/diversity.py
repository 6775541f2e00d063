"""The paper's Table 3: how unlike the correct traces are, from one model and from several."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice, zip_longest
from statistics import fmean, stdev

import numpy as np
from pydantic import BaseModel

from reasoning_consensus.errors import InputError
from reasoning_consensus.llm.in_process.embedder import Embedder, Vectors
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.catalog import question_uids
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.locking import read_whole
from reasoning_consensus.store.traces import read_evidence

DEFAULT_SAMPLES = 8  # the paper's

Embed = Callable[[Sequence[str]], Awaitable[Vectors]]

log = logging.getLogger(__name__)


class Pool(BaseModel):
    """Means and sample standard deviations are over questions."""

    most_samples: int  # the traces that the best supplied question has for it
    drawn: int  # questions with enough traces to fill it
    measured: int  # those of them with two correct traces or more
    diversity: float | None
    deviation: float | None
    correct: float | None  # traces in the pool
    correct_deviation: float | None


class DiversityReport(BaseModel):
    collection: str
    embedder: str
    samples: int  # traces in every pool
    seed: int
    questions: int
    models: dict[str, Pool]
    mixed: Pool


class PoolTally:
    """One pool, over the questions so far."""

    def __init__(self) -> None:
        self.most_samples = 0
        self.correct: list[int] = []
        self.diversities: list[float] = []

    def pool(self) -> Pool:
        return Pool(
            most_samples=self.most_samples,
            drawn=len(self.correct),
            measured=len(self.diversities),
            diversity=fmean(self.diversities) if self.diversities else None,
            deviation=stdev(self.diversities) if len(self.diversities) > 1 else None,
            correct=fmean(self.correct) if self.correct else None,
            correct_deviation=stdev(self.correct) if len(self.correct) > 1 else None,
        )


Tallies = defaultdict[str | None, PoolTally]  # by model, and None for the mixed pool


async def evaluate_diversity(
    db: Database,
    collection: str,
    progress: Progress,
    *,
    embedder: str,
    samples: int,
    seed: int,
    limit: int | None = None,
) -> DiversityReport:
    """It stores nothing, and loads the embedder only if there is something to embed."""

    @cache
    def loaded() -> Embedder:
        log.info("Loading %s", embedder)
        return Embedder(embedder)

    uids, questions = question_uids(db, collection), 0
    tallies: Tallies = defaultdict(PoolTally)
    for questions, evidence in enumerate(islice(_graded(db, uids), limit), start=1):
        await add_question(tallies, evidence, lambda texts: loaded().embed(texts), samples, seed)
        progress("embed", questions, min(len(uids), limit or len(uids)))
    if not questions:
        raise InputError(
            f"No question of {collection!r} has both traces and a gold answer, so no trace is "
            "known to be correct. Ingest some with `gold`."
        )
    return DiversityReport(
        collection=collection,
        embedder=embedder,
        samples=samples,
        seed=seed,
        questions=questions,
        models={model: tallies[model].pool() for model in sorted(filter(None, tallies))},
        mixed=tallies[None].pool(),
    )


async def add_question(
    tallies: Tallies, evidence: Evidence, embed: Embed, samples: int, seed: int
) -> None:
    """Pools are drawn before the wrong traces are dropped, so that all have the same budget."""
    texts = {}
    for name, traces in _queues(evidence.traces, seed).items():
        tally = tallies[name]
        tally.most_samples = max(tally.most_samples, len(traces))
        if len(traces) >= samples:
            correct = [t.text for t in traces[:samples] if t.verdict_key == evidence.gold_key]
            tally.correct.append(len(correct))
            if len(correct) > 1:
                texts[name] = correct
    if distinct := list(dict.fromkeys(chain(*texts.values()))):
        vector = dict(zip(distinct, await embed(distinct), strict=True))
        for name, correct in texts.items():
            tallies[name].diversities.append(_mean_distance(np.array([vector[t] for t in correct])))


def _graded(db: Database, uids: Iterable[str]) -> Iterator[Evidence]:
    found = (read_whole(db, uid, partial(read_evidence, question_uid=uid)) for uid in uids)
    return (evidence for evidence in found if evidence and evidence.gold_key and evidence.traces)


def _queues(traces: Iterable[Trace], seed: int) -> dict[str | None, list[Trace]]:
    """Each model's traces in a random order, and a mixed queue in which the models take turns."""
    queues: dict[str | None, list[Trace]] = defaultdict(list)
    for trace in sorted(traces, key=lambda trace: digest(seed, trace.id)):
        queues[trace.model].append(trace)
    if len(queues) > 1:
        turns = sorted(queues.values(), key=lambda own: digest(seed, own[0].id, "turn"))
        queues[None] = [trace for turn in zip_longest(*turns) for trace in turn if trace]
    return queues


def _mean_distance(vectors: Vectors) -> float:
    """The mean of 1 - cosine over all pairs."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    units = vectors / np.where(lengths, lengths, 1)
    cosines = (units @ units.T)[np.triu_indices(len(units), k=1)]
    return max(0.0, 1 - float(cosines.mean()))
