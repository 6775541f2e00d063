"""Read one question's consensus, and what it rests on."""

from functools import partial
from typing import Annotated
from urllib.parse import unquote

from fastapi import Path, Query, Response

from reasoning_consensus.api.etags import NOT_MODIFIED, IfNoneMatch, tagged
from reasoning_consensus.api.paging import NUMBER, Cursor, Limit, Page, page_of, place_of
from reasoning_consensus.api.parameters import QUESTION, Named, Revision, Version
from reasoning_consensus.api.routing import Read, router
from reasoning_consensus.api.views import Graph, Proofs
from reasoning_consensus.audit.history import traces_at
from reasoning_consensus.records.audit import Explanation
from reasoning_consensus.records.changes import RevisionSummary
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.sources import StoredTrace
from reasoning_consensus.store import history
from reasoning_consensus.store.revisions import latest_json

routes = router(Read, "Results")


@routes.get(QUESTION + "/claims/{claim:path}")
def read_claim(
    question: Named,
    claim: Annotated[str, Path(description="Its id in the latest result, percent-encoded.")],
) -> Explanation:
    """The arithmetic of a claim's weight, and its source steps: who said it, in which words,
    where in the trace, and why they were merged."""
    store, id, collection = question
    return store.audit.explain(id, unquote(claim), collection=collection)


@routes.get(QUESTION + "/consensus", response_model=QuestionResult, responses=NOT_MODIFIED)
def read_consensus(
    version: Version,
    review_below: Annotated[
        float | None, Query(ge=0, le=1, description="The confidence that sets `needs_review`.")
    ] = None,
    if_none_match: IfNoneMatch = None,
) -> Response:
    """One whole revision of the result. Before the first, `revision` is 0 and `answer` null."""
    (store, id, collection), revision, as_of = version
    is_latest = revision is None and as_of is None
    stored = latest_json(store.db, id, collection, review_below) if is_latest else None
    return tagged(stored or version.read(review_below), if_none_match)


@routes.get(QUESTION + "/proofs", response_model=Proofs, responses=NOT_MODIFIED)
def read_proofs(
    version: Version,
    answer: Annotated[str | None, Query(description="A rival answer's label.")] = None,
    if_none_match: IfNoneMatch = None,
) -> Response:
    """The strongest proof and the top proofs of the consensus, or of another answer."""
    return tagged(Proofs.of(version.read(), answer), if_none_match)


@routes.get(QUESTION + "/graph", response_model=Graph, responses=NOT_MODIFIED)
def read_graph(version: Version, if_none_match: IfNoneMatch = None) -> Response:
    """All the claims and bundles that the traces were merged into."""
    result = version.read()
    graph = Graph(revision=result.revision, claims=result.claims, bundles=result.bundles)
    return tagged(graph, if_none_match)


@routes.get(QUESTION + "/traces")
def list_traces(
    question: Named, revision: Revision = None, cursor: Cursor = None, limit: Limit = 50
) -> Page[StoredTrace]:
    """The traces in the order given, each with its own DAG and the claim of each step."""
    after = place_of(cursor, NUMBER, -1)
    read = partial(traces_at, revision=revision, after=after, limit=limit + 1)
    found = question.store.read(question.uid(), read)
    return page_of(found, limit, lambda trace: trace.position)


@routes.get(QUESTION + "/revisions")
def list_revisions(
    question: Named, cursor: Cursor = None, limit: Limit = 50
) -> Page[RevisionSummary]:
    """Every result that the question has had, the first first."""
    after = place_of(cursor, NUMBER, 0)
    found = history.list_revisions(question.store.db, question.uid(), after, limit + 1)
    return page_of(found, limit, lambda revision: revision.revision)
