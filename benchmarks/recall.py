"""The part of the merge candidates by exact cosine that the vector index finds."""

from contextlib import closing
from functools import partial

import numpy as np

from benchmarks.report import Tally
from reasoning_consensus import Consensus
from reasoning_consensus.config import load_settings
from reasoning_consensus.store.database import Database
from reasoning_consensus.store.vectors import exact_neighbours, index_name, neighbours


def candidate_recall(store: Consensus, questions: int) -> float:
    """Over that many questions, spread evenly through the store."""
    settings, tally = load_settings(home=store.db_status().home), Tally()
    uids, threshold = [found.uid for found in store.list()], settings.threshold(None)
    steps = f"""MATCH (:Question {{uid: $uid}})<-[:ABOUT]-()-[:HAS_STEP]->(s)
        RETURN s.uid AS uid, s.text AS text, s.{index_name(settings.embedder)}"""
    search = partial(neighbours, embedder=settings.embedder, min_similarity=threshold)
    with closing(Database(settings)) as db:
        for uid in uids[:: max(1, len(uids) // questions)]:
            rows = [tuple(row.values()) for row in store.query(steps, {"uid": uid}).rows]
            text_of = {step: text for step, text, _ in rows}
            probes, texts, vectors = zip(*{row[1]: row for row in rows}.values(), strict=True)
            found = db.read(partial(search, text_of=text_of, probes=probes))
            exact = exact_neighbours(texts, np.array(vectors, dtype=np.float32), threshold)
            tally.add({near[:2] for near in found}, {near[:2] for near in exact})
    return tally.scores()["recall"]
