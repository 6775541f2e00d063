"""How a question is to be worked on."""

from collections.abc import Container, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Annotated, Literal, get_args

from pydantic import Field

BUILTIN = "builtin"  # names the extractor and the judge that need no language model
DEFAULT_ENTAILMENT, NO_ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall", "none"
DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_TOP_K = 5
DEFAULT_MIN_TRACES = 3
MAX_TRACES = 1_000  # of one question

Stage = Literal["sample", "extract", "embed", "merge", "score"]
STAGE_ORDER: tuple[Stage, ...] = get_args(Stage)
Strategy = Literal["partition", "pairwise"]

Sample = tuple[str, int]  # its model, and its number among that model's
Samples = Annotated[int, Field(ge=1, le=MAX_TRACES)]
TopK = Annotated[int, Field(ge=1, le=50)]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Names the models that supply the evidence which a question still lacks."""

    extractor: str
    embedder: str
    judge: str
    min_similarity: float
    across_types: bool = True  # whether a Fact and a Reasoning step may be one claim
    strategy: Strategy = "partition"  # of an LLM judge
    panel: dict[str, int] = field(default_factory=dict)  # how many samples of each generator
    template: str | None = None
    seed: int = 0
    # If set, sampling stops once the answer is settled and this many traces are scored.
    min_traces: int | None = None
    # These come with a submission. Amounts are written as budgets are.
    budget: str | None = None  # for all that the question costs
    payer: str | None = None
    payer_limit: str | None = None


def owed(
    panel: Mapping[str, int], taken: Set[tuple[str, int | None]], given_up: Container[str] = ()
) -> dict[str, list[int]]:
    """The numbers of the samples that each model of the panel has yet to give.

    `taken` has the model and number of each sample that is stored, or was stored and deleted.
    Models are `given_up` once their samples have failed for good, or have been saved.
    """
    due = {
        name: [number for number in range(samples) if (name, number) not in taken]
        for name, samples in panel.items()
        if name not in given_up
    }
    return {name: numbers for name, numbers in due.items() if numbers}


def one_by_one(owed: Mapping[str, Sequence[int]]) -> list[Sample]:
    return [(model, number) for model, numbers in owed.items() for number in numbers]
