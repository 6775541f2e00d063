"""Embeddings, and the search among them. Each embedding model has a property and an index.

Vectors live on steps, so a claim is as near to a text as its nearest step.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

import numpy as np
from neo4j.vector import Vector

from reasoning_consensus.cypher import statement
from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.llm.in_process.embedder import Vectors
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.queries import MAX_HITS, MAX_SEARCH_TEXT, Hit
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from reasoning_consensus.store.database import Database, Transaction, code_of

Neighbour = tuple[str, str, float]  # two texts and their cosine

MAX_NEIGHBOURS = 100  # distinct texts for each text, so that the cost of a merge stays linear
EXACT_ABOVE = 1_500  # steps under one filter; past it, the index starts to miss neighbours
_FIRST_LIMIT = 64
_DEFAULT_NAME = "embedding_all_minilm_l6_v2"

# Steps to take from the index. The first is far more than k, since copies of a sentence crowd a
# top k and the index misses more in a short one.
_LIMITS = (1_000, 8_000)
_LAST_TEXT = "\U0010ffff" * 501  # sorts after every name


def index_name(embedder: str) -> str:
    """Names both the property and its index."""
    if embedder == DEFAULT_EMBEDDER:
        return _DEFAULT_NAME
    slug = re.sub(r"[^a-z0-9]+", "_", embedder.lower().rpartition("/")[2])[:40]
    return f"embedding_{slug}_{digest(embedder, length=6)}"


def for_embedder(name: str, embedder: str) -> str:
    """Statements name the default model's index, since Cypher takes no parameter there."""
    return statement(name).replace(_DEFAULT_NAME, index_name(embedder))


def ensure_index(db: Database, embedder: str, dimensions: int) -> None:
    """Neo4j stores a vector of the wrong length with no error, and never finds it: check first."""
    create = for_embedder("create_vector_index", embedder)
    describe = for_embedder("describe_vector_index", embedder)
    db.change_schema([create], dimensions=dimensions)
    while (rows := db.read(lambda tx: tx.run_text(describe))) and rows[0]["state"] == "POPULATING":
        time.sleep(0.1)
    if [tuple(row) for row in rows] != [("ONLINE", dimensions)]:
        raise ServiceError(
            f"{embedder} makes vectors of {dimensions} numbers, which the index "
            f"{index_name(embedder)} cannot take. If the model has changed, give it a new name; "
            "if the index has failed, drop it."
        )


def set_embeddings(
    tx: Transaction, embedder: str, steps: Sequence[Sequence[str]], vectors: Vectors
) -> None:
    """Each row of `vectors` goes on all the steps in the same row of `steps`."""
    rows = [{"steps": s, "vector": Vector(v)} for s, v in zip(steps, vectors, strict=True)]
    tx.run_text(for_embedder("set_embeddings", embedder), rows=rows, embedder=embedder)


def neighbours(
    tx: Transaction,
    embedder: str,
    text_of: Mapping[str, str],
    probes: Sequence[str],
    min_similarity: float,
) -> list[Neighbour]:
    """The other texts near each probe's, among some of one question's steps.

    `text_of` maps the uids of those steps to their texts, and `probes` are some of the uids.
    """
    search = _compare_exactly if len(text_of) > EXACT_ABOVE else _search_index
    found = search(tx, embedder, text_of, probes, min_similarity)
    return _listed({text_of[probe]: near for probe, near in found.items()})


def exact_neighbours(
    texts: Sequence[str], vectors: Vectors, min_similarity: float
) -> list[Neighbour]:
    """What `neighbours` would find for each of these distinct texts, with no database."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return _listed(
        {text: _near(texts, units, row, min_similarity) for row, text in enumerate(texts)}
    )


def _listed(found: Mapping[str, Mapping[str, float]]) -> list[Neighbour]:
    # Rounding hides the last bits, which differ between machines and between the two searches.
    return [
        (probe, text, round(near[text], 4))
        for probe, near in found.items()
        for text in sorted(near, key=lambda text: (-near[text], text))[:MAX_NEIGHBOURS]
    ]


def _search_index(
    tx: Transaction,
    embedder: str,
    text_of: Mapping[str, str],
    probes: Sequence[str],
    min_similarity: float,
) -> dict[str, dict[str, float]]:
    """Copies of one sentence crowd a top k, so the limit widens for a probe that fills it."""
    search = for_embedder("find_candidates", embedder)
    found, limit = {}, _FIRST_LIMIT
    while probes:
        rows = tx.run_text(search, steps=probes, limit=limit, min_score=(1 + min_similarity) / 2)
        probes = []
        for probe, hits, scores in rows:
            found[probe] = {
                text_of[hit]: 2 * score - 1
                for hit, score in zip(hits, scores, strict=True)
                if hit in text_of and text_of[hit] != text_of[probe]
            }
            if len(hits) == limit and len(found[probe]) < MAX_NEIGHBOURS:
                probes.append(probe)
        limit *= 4
    return found


def _compare_exactly(
    tx: Transaction,
    embedder: str,
    text_of: Mapping[str, str],
    probes: Sequence[str],
    min_similarity: float,
) -> dict[str, dict[str, float]]:
    one_of_each = {text: uid for uid, text in text_of.items()}
    vector_of = dict(_read_vectors(tx, embedder, sorted(one_of_each.values())))
    texts = [text_of[uid] for uid in vector_of]
    row_of = {text: row for row, text in enumerate(texts)}
    matrix = np.array(list(vector_of.values()))
    return {
        probe: _near(texts, matrix, row_of[text_of[probe]], min_similarity)
        for probe in probes
        if text_of[probe] in row_of
    }


def _near(
    texts: Sequence[str], units: Vectors, row: int, min_similarity: float
) -> dict[str, float]:
    cosines = units @ units[row]
    cosines[row] = -1
    near = np.flatnonzero(cosines >= min_similarity)
    nearest = near[np.argsort(-cosines[near])[:MAX_NEIGHBOURS]]
    return {texts[i]: float(cosines[i]) for i in nearest}


def _read_vectors(tx: Transaction, embedder: str, uids: list[str]) -> Iterator[tuple[str, Vectors]]:
    """As unit vectors, and in pages: a list of Python floats is eight times an array's size."""
    read = for_embedder("read_embeddings", embedder)
    for start in range(0, len(uids), 1_000):
        for uid, values in tx.run_text(read, steps=uids[start : start + 1_000]):
            if values:
                vector = np.array(values, dtype=np.float32)
                yield uid, vector / np.linalg.norm(vector)


def search_claims(
    db: Database,
    embedder: str,
    vector: Vectors,
    *,
    k: int,
    collection: str | None,
    type: StepType | None,
    min_weight: float | None,
) -> list[Hit]:
    """The best `k` claims that pass the filters, best first; fewer only if no more pass."""
    parameters = {
        "vector": Vector(vector),
        "k": k,
        "min_weight": min_weight or 0.0,
        "type": type,
        "collection": collection,
        **_range("type", type),
        **_range("collection", collection),
    }

    def find(tx: Transaction) -> list[Hit]:
        for limit in _LIMITS:
            rows = tx.run_text(for_embedder("search_claims", embedder), limit=limit, **parameters)
            if len(rows) == k:
                break
        else:  # so few claims pass the filters that they are best compared one by one
            rows = tx.run_text(for_embedder("compare_claims", embedder), **parameters)
        return [Hit(**row) for row in rows]

    try:
        return db.read(find)
    except ServiceError as error:
        if code_of(error) != "Neo.ClientError.Schema.IndexNotFound":
            raise
        raise InputError(
            f"Nothing in the store was embedded with {embedder}. "
            "Set the embedder to the questions' own, or change theirs with `consensus reembed`."
        ) from None


def check_search(text: str, k: int, type: StepType | None, min_weight: float | None) -> None:
    """Before the text is embedded, which takes seconds the first time."""
    if not text.strip() or len(text) > MAX_SEARCH_TEXT:
        raise InputError(f"Give a text to search for, of up to {MAX_SEARCH_TEXT:,} characters.")
    if not 1 <= k <= MAX_HITS:
        raise InputError(f"A search returns from 1 to {MAX_HITS} hits, not {k}.")
    if type not in (None, *get_args(StepType)):
        raise InputError(f"A claim's type is one of {', '.join(get_args(StepType))}, not {type!r}.")
    if min_weight is not None and not 0 <= min_weight <= 1:
        raise InputError(f"The least weight must be a number from 0 to 1, not {min_weight}.")


def _range(name: str, value: str | None) -> dict[str, str]:
    first, last = ("", _LAST_TEXT) if value is None else (value, value)
    return {f"first_{name}": first, f"last_{name}": last}
