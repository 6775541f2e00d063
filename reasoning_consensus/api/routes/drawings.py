"""Draw a question's reasoning."""

from typing import Annotated, Literal

from fastapi import Query, Response

from reasoning_consensus.api.guards import Heavy, router
from reasoning_consensus.api.parameters import QUESTION, AtRevision, Named
from reasoning_consensus.audit.drawing import figures
from reasoning_consensus.audit.drawing.svg import draw
from reasoning_consensus.audit.history import read_moment
from reasoning_consensus.errors import InputError, NotFoundError
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.store.database import Transaction

_SVG = "image/svg+xml"
_STYLED = '<?xml-stylesheet href="/page/drawing.css"?>\n'

routes = router(Heavy, "Results")


@routes.get(
    QUESTION + "/drawing", response_class=Response, responses={200: {"content": {_SVG: {}}}}
)
def read_drawing(
    question: Named,
    view: Annotated[
        Literal["proof", "graph", "around", "trace"],
        Query(description="A proof, the whole graph, a claim's neighbours or a trace's own DAG."),
    ] = "proof",
    of: Annotated[
        str | None,
        Query(description="The claim's id, the trace's id or, for a proof, a rival's label."),
    ] = None,
    rank: Annotated[
        int | None, Query(ge=1, description="This top proof, and not the strongest.")
    ] = None,
    revision: AtRevision = None,
    unaltered: Annotated[bool, Query(description="The result without overrides.")] = False,
) -> Response:
    """The drawing that the audit page shows, as SVG. Its style sheet is `/page/drawing.css`."""
    store, id, collection = question
    if view in ("around", "trace") and of is None:
        raise InputError(f"The view {view} needs the id of a claim or a trace. Give it as `of`.")

    def result() -> QuestionResult:
        if unaltered:
            return store.audit.unaltered(id, collection=collection, revision=revision)
        return store.show(id, collection=collection, revision=revision)

    def own_dag(tx: Transaction, uid: str) -> figures.Figure:
        moment = read_moment(tx, uid, revision)
        for trace in moment.traces:
            if trace.id == of:
                return figures.own_dag(moment.result, trace)
        raise NotFoundError(f"There is no trace {str(of)[:200]!r}. /traces lists the question's.")

    match view:
        case "proof":
            figure = figures.proof(result(), of, rank)
        case "graph":
            figure = figures.whole_graph(result())
        case "around":
            figure = figures.around(result(), str(of))
        case "trace" if unaltered:
            raise InputError("Traces have no unaltered view. Leave `unaltered` out.")
        case "trace":
            figure = store.read(question.uid(), own_dag)
    return Response(_STYLED + str(draw(figure)), media_type=_SVG)
