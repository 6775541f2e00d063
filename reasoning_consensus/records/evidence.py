"""What is known of a question: everything that its result is derived from."""

from dataclasses import dataclass, field

from pydantic import JsonValue

from reasoning_consensus.records.dags import Dag, InvalidDag, validate_dag
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Weighting

GIVEN = "given"  # stands for the extractor or the judge where the input supplied the work

Metadata = dict[str, JsonValue]


@dataclass(frozen=True, kw_only=True)
class Extraction:
    """A valid DAG, or the reason why there is none."""

    extractor: str
    dag: Dag | None = None
    error: str | None = None
    invalid_dag: JsonValue = None  # kept as it came, so that its owner can mend it

    @classmethod
    def checked(cls, extractor: str, dag: JsonValue, trace_text: str) -> "Extraction":
        try:
            return cls(extractor=extractor, dag=validate_dag(dag, trace_text))
        except InvalidDag as error:
            return cls(extractor=extractor, error=f"invalid DAG: {error}", invalid_dag=dag)

    def dag_json(self) -> JsonValue:
        return self.dag.model_dump(mode="json") if self.dag else self.invalid_dag


@dataclass(frozen=True, kw_only=True)
class Trace:
    id: str
    model: str
    text: str
    verdict: str | None  # as written
    verdict_key: str | None
    verdict_given: bool = True  # False where it was read from the text
    extraction: Extraction | None = None
    metadata: Metadata = field(default_factory=dict)

    @property
    def dag(self) -> Dag | None:
        return self.extraction.dag if self.extraction else None

    @property
    def discard_reason(self) -> str | None:
        """Why this trace takes no part in scoring."""
        if self.verdict_key is None:
            unknown = self.verdict and self.verdict.strip()
            return "the verdict is none of the choices" if unknown else "no verdict"
        return self.extraction.error if self.extraction else None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """In a submission, None means "not stated": what is stored stays."""

    question: Question
    traces: tuple[Trace, ...] = ()
    gold: str | None = None
    gold_key: str | None = None
    weighting: Weighting | None = None
    top_k: int | None = None
    metadata: Metadata = field(default_factory=dict)
