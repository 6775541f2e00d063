"""Find claims by meaning. Vectors live on steps, so a claim is as near as its nearest step."""

from typing import get_args

from neo4j.vector import Vector

from reasoning_consensus.errors import InputError, ServiceError
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.queries import Hit
from reasoning_consensus.store.database import Database, Transaction, code_of
from reasoning_consensus.store.vectors import Vectors, for_embedder

MAX_HITS = 100
MAX_TEXT = 10_000  # characters; an embedder reads only the first few hundred words

# Steps to take from the index. The first is far more than k, since copies of a sentence crowd a
# top k and the index misses more in a short one.
_LIMITS = (1_000, 8_000)
_LAST_TEXT = "\U0010ffff" * 501  # sorts after every name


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
    if not text.strip() or len(text) > MAX_TEXT:
        raise InputError(f"Give a text to search for, of up to {MAX_TEXT:,} characters.")
    if not 1 <= k <= MAX_HITS:
        raise InputError(f"A search returns from 1 to {MAX_HITS} hits, not {k}.")
    if type not in (None, *get_args(StepType)):
        raise InputError(f"A claim's type is one of {', '.join(get_args(StepType))}, not {type!r}.")
    if min_weight is not None and not 0 <= min_weight <= 1:
        raise InputError(f"The least weight must be a number from 0 to 1, not {min_weight}.")


def _range(name: str, value: str | None) -> dict[str, str]:
    first, last = ("", _LAST_TEXT) if value is None else (value, value)
    return {f"first_{name}": first, f"last_{name}": last}
