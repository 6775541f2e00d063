"""Ask across questions."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Body, Path, Query, Response
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from reasoning_consensus.api.guards import Heavy, router
from reasoning_consensus.api.openapi import CYPHER
from reasoning_consensus.api.parameters import QUESTION, AtRevision, InCollection, Named, Store
from reasoning_consensus.cypher.query_library import named_query
from reasoning_consensus.formats.exporters import MEDIA_TYPES, SUFFIXES
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.queries import (
    DEFAULT_ROWS,
    MAX_HITS,
    MAX_SEARCH_TEXT,
    ExportFormat,
    Hit,
    ModelFigures,
    NamedQuery,
    Table,
)
from reasoning_consensus.records.status import StoreStatus

MAX_ROWS = 10_000

routes = router(Heavy, "Analysis")


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    parameters: dict[str, JsonValue] | None = None
    max_rows: int = Field(DEFAULT_ROWS, ge=1, le=MAX_ROWS)


class CypherRequest(Arguments):
    query: str


@routes.get("/search")
def search(
    store: Store,
    q: Annotated[str, Query(min_length=1, max_length=MAX_SEARCH_TEXT, examples=["late notice"])],
    k: Annotated[int, Query(ge=1, le=MAX_HITS)] = 10,
    collection: InCollection = None,
    type: StepType | None = None,
    min_weight: Annotated[float | None, Query(ge=0, le=1)] = None,
) -> Sequence[Hit]:
    """The k claims nearest in meaning to `q`, among those that pass the filters."""
    return store.search(q, k=k, collection=collection, type=type, min_weight=min_weight)


@routes.get("/queries")
def list_queries(store: Store) -> Sequence[NamedQuery]:
    """The library of named queries, with their parameters and their Cypher."""
    return store.queries()


@routes.post("/queries/{name}")
def run_query(
    store: Store,
    name: Annotated[str, Path(examples=["model_figures"])],
    arguments: Annotated[Arguments | None, Body(examples=[{"parameters": {}}])] = None,
) -> Table:
    """Run a query of the library. A key that may only read is enough."""
    given = arguments or Arguments(max_rows=DEFAULT_ROWS)
    return store.query(named_query(name).name, given.parameters, max_rows=given.max_rows)


@routes.post("/cypher")
def run_cypher(store: Store, request: Annotated[CypherRequest, Body(examples=[CYPHER])]) -> Table:
    """Run Cypher that only reads. `truncated` says whether it had more than `max_rows` rows."""
    return store.query(request.query, request.parameters, max_rows=request.max_rows)


@routes.get("/models")
def list_models(store: Store, collection: InCollection = None) -> Sequence[ModelFigures]:
    """Each model's figures, the most accurate first."""
    return store.models(collection=collection)


@routes.get("/status")
def read_status(store: Store) -> StoreStatus:
    """What is done, pending and failed, what it has cost, and the work's rate and time left."""
    return store.status()


@routes.get(
    QUESTION + "/export",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def export_question(
    question: Named, format: ExportFormat = "jsonl", revision: AtRevision = None
) -> Response:
    """One question as a file. The report, `html`, can be of an earlier revision."""
    store, id, collection = question
    uid = store.state(id, collection=collection).uid
    name = f"{uid}-revision-{revision}" if revision else uid
    return Response(
        "".join(store.export_as(format, uid, revision=revision)),
        media_type=MEDIA_TYPES[format],
        headers={"Content-Disposition": f'attachment; filename="{name}{SUFFIXES[format]}"'},
    )
