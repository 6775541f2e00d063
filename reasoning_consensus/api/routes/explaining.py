"""A result in words and in drawings, as the audit page shows it."""

from typing import Annotated

from fastapi import Query, Response
from pydantic import BaseModel, ConfigDict, Field

from reasoning_consensus.api.guards import Heavy, router
from reasoning_consensus.api.openapi import TEXTS
from reasoning_consensus.api.parameters import QUESTION, AtRevision, Named
from reasoning_consensus.audit.auditor import View
from reasoning_consensus.audit.drawing.figures import ProofKind
from reasoning_consensus.audit.maths.typesetting import MOST, Formula, formulas
from reasoning_consensus.audit.narrative import Narrative
from reasoning_consensus.errors import FieldError

_SVG = "image/svg+xml"
_STYLED = '<?xml-stylesheet href="/page/drawing.css"?>\n'

_Unaltered = Annotated[bool, Query(description="The result without overrides.")]

routes = router(Heavy, "Results")


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [TEXTS]})

    texts: list[str] = Field(description=f"Up to {MOST:,} characters in all.")


@routes.get(QUESTION + "/narrative")
def read_narrative(
    question: Named, revision: AtRevision = None, unaltered: _Unaltered = False
) -> Narrative:
    """The sentences that explain a result, as `show`, the report and the audit page give them."""
    store, id, collection = question
    return store.audit.narrative(id, collection=collection, revision=revision, unaltered=unaltered)


@routes.get(
    QUESTION + "/drawing", response_class=Response, responses={200: {"content": {_SVG: {}}}}
)
def read_drawing(
    question: Named,
    view: Annotated[
        View,
        Query(description="A proof, the whole graph, a claim's neighbours or a trace's own DAG."),
    ] = "proof",
    of: Annotated[
        str | None,
        Query(description="The claim's id, the trace's id or, for a proof, a rival's label."),
    ] = None,
    kind: Annotated[ProofKind, Query(description="Which proof of the answer.")] = "typical",
    rank: Annotated[
        int | None, Query(ge=1, description="This top proof, whatever the `kind`.")
    ] = None,
    revision: AtRevision = None,
    unaltered: _Unaltered = False,
) -> Response:
    """The drawing that the audit page shows, as SVG. Its style sheet is `/page/drawing.css`."""
    store, id, collection = question
    svg = store.audit.drawing(
        id,
        view,
        of,
        collection=collection,
        kind=kind,
        rank=rank,
        revision=revision,
        unaltered=unaltered,
    )
    return Response(_STYLED + svg, media_type=_SVG)


@routes.post("/formulas")
def typeset_formulas(body: Texts) -> list[list[Formula]]:
    """For each text, the LaTeX in it that can be typeset, as the audit page shows it."""
    if sum(map(len, body.texts)) > MOST:
        raise FieldError("texts", f"have over {MOST:,} characters in all; send fewer at a time")
    return [formulas(text) for text in body.texts]
