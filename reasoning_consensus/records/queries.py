"""What analysts ask of the whole store, and what comes back."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field, JsonValue

from reasoning_consensus.records.dags import StepType
from reasoning_consensus.records.tabular import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame


MAX_HITS = 100
MAX_SEARCH_TEXT = 10_000  # characters; an embedder reads only the first few hundred words

QUERIES_IN_FLIGHT = 8

DEFAULT_ROWS = 1_000

ExportFormat = Literal["jsonl", "graphml", "mermaid", "csv", "html"]


class Parameter(BaseModel):
    name: str
    description: str
    required: bool
    example: JsonValue  # also its default, unless it is required


class NamedQuery(BaseModel):
    """A query of the library."""

    name: str
    description: str
    parameters: list[Parameter]
    cypher: str


class Table(BaseModel):
    """A query's rows, as plain JSON."""

    columns: list[str]
    rows: list[dict[str, JsonValue]]
    truncated: bool  # the query has more rows than these

    def to_pandas(self) -> "DataFrame":
        return data_frame(self.rows, self.columns)


class Hit(BaseModel):
    """A claim that was found by its meaning."""

    id: str
    uid: str
    type: StepType
    text: str
    weight: float
    traces: int
    similarity: float  # the cosine between the search and `wording`
    wording: str  # the nearest of its steps' texts
    question_id: str
    question_uid: str
    collection: str


class ModelFigures(BaseModel):
    model: str
    questions: int
    traces: int
    traces_scored: int
    discarded: int
    accuracy: float | None = Field(description="Of its traces, where there is a gold answer.")
    agreement: float | None = Field(description="Of its scored traces, with the consensus.")
    lone_claims: int = Field(description="Claims that no other model makes.")


class BrowserLink(BaseModel):
    """All that it takes to look at the graph in Neo4j Browser."""

    url: str | None  # None if Browser's address is not known
    query: str
    username: str
    password_file: Path | None  # the local server's
    styled: bool  # Browser gets the style by itself
    style_file: Path
    favourites_file: Path
