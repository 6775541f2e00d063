"""Change the embedder of stored questions. Each has its old vectors or its new ones, never a mix.

Clusters are evidence and stay, so no result changes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from anyio.from_thread import BlockingPortal, start_blocking_portal

from reasoning_consensus.config import Settings
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.stages.embed import steps_by_text
from reasoning_consensus.llm.in_process.embedder import Vectors
from reasoning_consensus.records.recipes import BUILTIN
from reasoning_consensus.records.reports import Progress, Reembedded
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.panels import read_standing, set_recipe
from reasoning_consensus.store.steps import Steps, read_steps
from reasoning_consensus.store.vectors import index_name, set_embeddings
from reasoning_consensus.store.work import advance

_Outcome = Literal["embedded", "skipped", "busy"]


def reembed(models: Models, uids: Sequence[str], progress: Progress | None) -> Reembedded:
    counts: Counter[str] = Counter()
    with start_blocking_portal() as portal:
        for done, uid in enumerate(uids, start=1):
            counts[_question(models.link.db, models, portal, uid)] += 1
            if progress:
                progress("embed", done, len(uids))
    return Reembedded(embedder=models.settings.embedder, **counts)


def _question(db: Database, models: Models, portal: BlockingPortal, uid: str) -> _Outcome:
    settings = models.settings
    while not (outcome := db.read(partial(_obstacle, uid, settings.embedder))):
        if stored := read_steps(db, uid):
            steps_of = steps_by_text(stored.question, stored.steps)
            vectors = portal.call(models.embedder(settings.embedder).result().embed, [*steps_of])
            if outcome := db.write(partial(_swap, settings, stored, [*steps_of.values()], vectors)):
                break
    return outcome


def _obstacle(uid: str, embedder: str, tx: Transaction) -> _Outcome | None:
    """A runner with the lease has read the old recipe, and would search the old index."""
    rows = tx.run("embedding_state", uid=uid, embedder=embedder, vector=index_name(embedder))
    if not rows or rows[0]["is_done"]:
        return "skipped"
    return "busy" if rows[0]["is_leased"] else None


def _swap(
    settings: Settings, stored: Steps, steps: list[list[str]], vectors: Vectors, tx: Transaction
) -> _Outcome | None:
    """None if the question has changed since it was read."""
    uid, embedder = stored.question.uid, settings.embedder
    state, standing = lock(tx, uid), read_standing(tx, uid)
    if not (state and standing) or state.version != stored.version:
        return None
    if obstacle := _obstacle(uid, embedder, tx):
        return obstacle
    if (old := standing.recipe).embedder != embedder:
        threshold = settings.threshold(None if old.judge == BUILTIN else old.strategy)
        set_recipe(tx, uid, replace(old, embedder=embedder, min_similarity=threshold))
    tx.run("clear_embeddings", uid=uid)
    set_embeddings(tx, embedder, steps, vectors)
    if state.stage == "embed":
        advance(tx, uid)
    return "embedded"
