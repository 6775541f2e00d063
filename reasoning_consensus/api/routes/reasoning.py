"""Read one question's consensus, whole or in parts, and what it rests on."""

from typing import Annotated, Self
from urllib.parse import unquote

from fastapi import Path, Query, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from reasoning_consensus.api.guards import Read, router
from reasoning_consensus.api.parameters import (
    NOT_MODIFIED,
    QUESTION,
    AtRevision,
    Cursor,
    IfNoneMatch,
    Named,
    PageLimit,
    Room,
    Version,
    Wait,
    tagged,
)
from reasoning_consensus.errors import NotFoundError
from reasoning_consensus.records.audit_requests import Explanation
from reasoning_consensus.records.paging import Page
from reasoning_consensus.records.results import (
    Bundle,
    Claim,
    Proof,
    QuestionResult,
    Result,
    StoredTrace,
)
from reasoning_consensus.records.status import RevisionSummary

routes = router(Read, "Results")


class Graph(BaseModel):
    """The merged graph: claims, joined by the bundles that support or defeat them."""

    revision: int
    claims: list[Claim]
    bundles: list[Bundle]


class Argument(BaseModel):
    """A proof with its claims and bundles written out, from the answer down."""

    score: float
    traces: int
    stitched: bool
    trace_id: str | None
    model: str | None
    claims: list[Claim]
    bundles: list[Bundle]


class Proofs(BaseModel):
    revision: int
    answer: str | None
    proof: Argument | None
    strongest_proof: Argument | None
    top_proofs: list[Argument]
    top_proofs_exact: bool

    @classmethod
    def of(cls, result: Result, label: str | None) -> Self:
        """Those of the consensus, unless another answer is named."""
        answers = {answer.label: answer for answer in result.answers}
        if label is not None and label not in answers:
            raise NotFoundError(
                f"No scored trace answers {label[:80]!r}. Give a `label` of the result's `answers`."
            )
        wanted = result.answer if label is None else label
        answer = None if wanted is None else answers[wanted]
        bundles = {bundle.id: bundle for bundle in result.bundles}

        def written_out(proof: Proof) -> Argument:
            claims = result.claims_as_in(proof)
            return Argument(
                **proof.model_dump(include={"score", "traces", "stitched", "trace_id", "model"}),
                claims=[claims[id] for id in proof.claims],
                bundles=[bundles[id] for id in proof.bundles],
            )

        return cls(
            revision=result.revision,
            answer=wanted,
            proof=written_out(answer.shown_proof) if answer else None,
            strongest_proof=written_out(answer.strongest_proof) if answer else None,
            top_proofs=[written_out(proof) for proof in answer.top_proofs] if answer else [],
            top_proofs_exact=answer.top_proofs_exact if answer else True,
        )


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
async def read_consensus(
    version: Version,
    room: Room,
    wait: Wait = None,
    review_below: Annotated[
        float | None, Query(ge=0, le=1, description="The confidence that sets `needs_review`.")
    ] = None,
    if_none_match: IfNoneMatch = None,
) -> Response:
    """One whole revision of the result. Before the first, `revision` is 0 and `answer` null."""
    (store, id, collection), revision, as_of = version

    def read() -> Response:
        if revision is None and as_of is None:
            latest = store.show_json(id, collection=collection, review_below=review_below)
            return tagged(latest, if_none_match)
        return tagged(version.read(review_below), if_none_match)

    if wait is None:
        return await run_in_threadpool(read)
    await version.question.awaited(room, wait)
    return await room.call(read)


@routes.get(QUESTION + "/proofs", response_model=Proofs, responses=NOT_MODIFIED)
def read_proofs(
    version: Version,
    answer: Annotated[str | None, Query(description="A rival answer's label.")] = None,
    if_none_match: IfNoneMatch = None,
) -> Response:
    """The typical, the strongest and the top proofs of the consensus, or of another answer."""
    return tagged(Proofs.of(version.read(), answer), if_none_match)


@routes.get(QUESTION + "/graph", response_model=Graph, responses=NOT_MODIFIED)
def read_graph(version: Version, if_none_match: IfNoneMatch = None) -> Response:
    """All the claims and bundles that the traces were merged into."""
    result = version.read()
    graph = Graph(revision=result.revision, claims=result.claims, bundles=result.bundles)
    return tagged(graph, if_none_match)


@routes.get(QUESTION + "/traces")
def list_traces(
    question: Named, revision: AtRevision = None, cursor: Cursor = None, limit: PageLimit = 50
) -> Page[StoredTrace]:
    """The traces in the order given, each with its own DAG and the claim of each step."""
    store, id, collection = question
    return store.traces(id, collection=collection, revision=revision, cursor=cursor, limit=limit)


@routes.get(QUESTION + "/revisions")
def list_revisions(
    question: Named, cursor: Cursor = None, limit: PageLimit = 50
) -> Page[RevisionSummary]:
    """Every result that the question has had, the first first."""
    store, id, collection = question
    return store.revisions(id, collection=collection, cursor=cursor, limit=limit)
