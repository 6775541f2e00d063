"""The tools across questions. Their docstrings and descriptions are written for the agent."""

from itertools import accumulate
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from reasoning_consensus.api.agents.calls import ToolCall
from reasoning_consensus.api.agents.quoting import Excerpt, Quoting, as_text, clipped_cell
from reasoning_consensus.api.service import HEAVY
from reasoning_consensus.cypher.query_library import named_query
from reasoning_consensus.errors import OversizedError
from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.queries import MAX_SEARCH_TEXT, Hit, NamedQuery, Table

MOST_HITS, MOST_ROWS = 20, 200
MOST_CHARACTERS = 20_000  # of all rows, as JSON: about 6,000 tokens

# docs/graph.md without its picture, links and examples. tests/api/test_agents.py records it.
SCHEMA = Path(__file__).with_name("graph_schema.md")


class NoArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class SearchArguments(NoArguments):
    text: str = Field(min_length=1, max_length=MAX_SEARCH_TEXT, description="A claim, or a topic.")
    k: int = Field(10, ge=1, le=MOST_HITS, description="How many claims to give.")
    collection: str | None = None
    type: StepType | None = None
    min_weight: float | None = Field(None, ge=0, le=1)


class QueryArguments(NoArguments):
    query: str = Field(description="The name of a query of the library, or read-only Cypher.")
    parameters: dict[str, JsonValue] = Field({}, description="By name, without the `$`.")
    max_rows: int = Field(25, ge=1, le=MOST_ROWS)


class LibraryArguments(NoArguments):
    name: str | None = Field(None, description="Only this query, with its Cypher.")


class FoundClaim(BaseModel):
    text: Excerpt
    type: StepType
    similarity: float = Field(description="The cosine between the search and its nearest wording.")
    weight: float = Field(description="From 0 to 1. Compare it only within a question.")
    traces: int
    claim: Excerpt
    question_id: Excerpt
    collection: Excerpt
    question_uid: str = Field(description="The id for `show`.")


class FoundClaims(Quoting):
    data: list[FoundClaim] = Field(description="The nearest first.")


class QueryRows(Quoting):
    truncated: bool = Field(description="The query has more rows than these.")
    next: str | None = Field(None, description="If so, how to get the rest.")
    data: list[dict[str, JsonValue]] = Field(description="The rows.")


class LibraryEntry(BaseModel):
    name: str
    description: str
    parameters: dict[str, str]
    cypher: str | None = None


class QueryLibrary(BaseModel):
    queries: list[LibraryEntry]


class GraphSchema(BaseModel):
    markdown: str


async def search(call: ToolCall, wanted: SearchArguments) -> FoundClaims:
    """Find the stored claims that are nearest in meaning to a text, across questions. The nearest
    may still be unrelated, so mind the similarity."""
    hits = await call.run(HEAVY, lambda: call.store.search(**wanted.model_dump()))
    return FoundClaims(data=[*map(_found, hits)])


async def query(call: ToolCall, asked: QueryArguments) -> QueryRows:
    """Run a query of the library, which `queries` lists, or Cypher that only reads. Read `schema`
    before you write Cypher. Long texts and lists are cut, and say so: `substring` and slices
    reach the rest."""
    name, parameters, most = asked.query, asked.parameters, asked.max_rows
    return await call.run(HEAVY, lambda: _rows(call.store.query(name, parameters, max_rows=most)))


async def queries(call: ToolCall, wanted: LibraryArguments) -> QueryLibrary:
    """The library of ready-made queries for `query`, with their parameters."""
    if wanted.name is None:
        return QueryLibrary(queries=[_entry(named) for named in call.store.queries()])
    named = named_query(wanted.name)
    return QueryLibrary(queries=[_entry(named, named.cypher)])


async def schema(call: ToolCall, _: NoArguments) -> GraphSchema:
    """The graph's labels, relationships and properties, what they mean, and how to count right."""
    return GraphSchema(markdown=SCHEMA.read_text(encoding="utf-8"))


def _found(hit: Hit) -> FoundClaim:
    figures = {"similarity": round(hit.similarity, 3), "weight": round(hit.weight, 3)}
    return FoundClaim.model_validate(hit.model_dump() | figures | {"claim": hit.id})


def _rows(table: Table) -> QueryRows:
    rows = [{name: clipped_cell(cell) for name, cell in row.items()} for row in table.rows]
    fitting = sum(size <= MOST_CHARACTERS for size in accumulate(len(as_text(r)) for r in rows))
    if rows and not fitting:
        raise OversizedError(
            f"The first row alone has more than {MOST_CHARACTERS:,} characters. "
            "Return only the properties that you need, and collect less into one row."
        )
    advice = None
    if fitting < len(rows):
        advice = f"No more fit in {MOST_CHARACTERS:,} characters. Return less of each, or use SKIP."
    elif table.truncated:
        advice = f"Raise max_rows, up to {MOST_ROWS}, or narrow the query, or use SKIP."
    return QueryRows(truncated=bool(advice), next=advice, data=rows[:fitting])


def _entry(named: NamedQuery, cypher: str | None = None) -> LibraryEntry:
    parameters = {p.name: "required: " * p.required + p.description for p in named.parameters}
    return LibraryEntry(
        name=named.name, description=named.description, parameters=parameters, cypher=cypher
    )
