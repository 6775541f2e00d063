"""The embed stage: a vector for each step, under its model's index."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from reasoning_consensus.ingest.stages.job import Job
from reasoning_consensus.merging.positions import gist
from reasoning_consensus.merging.wordings import embedded_form
from reasoning_consensus.records.questions import Question
from reasoning_consensus.store.steps import StoredStep, read_steps
from reasoning_consensus.store.vectors import set_embeddings


async def embed(job: Job) -> None:
    stored = await asyncio.to_thread(read_steps, job.db, job.uid)
    if not stored:
        return
    steps_of = steps_by_text(stored.question, [s for s in stored.steps if not s.embedded])

    embedder = await asyncio.shield(asyncio.wrap_future(job.models.embedder(job.recipe.embedder)))
    # A vector's last bits can depend on its batch, so a batch never mixes questions.
    vectors = await embedder.embed(list(steps_of))
    await job.write(
        lambda tx, _: set_embeddings(tx, embedder.name, list(steps_of.values()), vectors)
    )


def steps_by_text(question: Question, steps: Sequence[StoredStep]) -> dict[str, list[str]]:
    """Each text to embed, with the uids of the steps that get its vector."""
    steps_of = defaultdict(list)
    for step in steps:
        text = gist(step.position, question.text) if step.position else step.text
        steps_of[embedded_form(text)].append(step.uid)
    return steps_of
