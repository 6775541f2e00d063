"""What is known of a question: everything that its result is derived from."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from reasoning_consensus.records.audit_log import Entry, Side
from reasoning_consensus.records.dags import Dag, InvalidDag, Name, StepType, validate_dag
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.findings import Findings
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import MAX_TRACES, Strategy
from reasoning_consensus.records.weightings import Calibration, Rule, Weighting

GIVEN = "given"  # stands for the extractor or the judge where the input supplied the work
NO_VERDICT = "no verdict"
NOT_EXTRACTED = "not extracted"  # the extractor's reason follows
POSITION = "position"  # stands for the answer of any Conclusion of an open-ended question
REJECTED = "rejected by an auditor"

OWN_ID = re.compile(r"id|(?i:trace[ _-]?id)")  # in a table, `id` is the question's

Metadata = dict[str, JsonValue]
_Setting = Annotated[int, Field(ge=-(2**63), lt=2**63)] | float | Name | None


class Shown(NamedTuple):
    type: StepType
    text: str


class Comparison(NamedTuple):
    strategy: Strategy  # "pairwise" shows two steps, and asks for a yes or a no
    steps: tuple[Shown, ...]


class Judgement(NamedTuple):
    parts: tuple[int, ...] | None  # for each step shown, a number that equal steps share
    error: str | None = None  # why the reply was unreadable; it then merges nothing
    contradictions: tuple[tuple[int, int], ...] = ()  # places among the steps shown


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


class Sampling(BaseModel):
    """How a trace was sampled here. A setting that was not sent is None."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sample: int = Field(ge=0, lt=MAX_TRACES)  # its number among its model's
    seed: int | None = Field(None, ge=0, lt=2**63)
    temperature: float | None = None
    prompt: str = Field(max_length=1_000)  # the template's name, and a hash of the whole prompt
    cut_off: bool = False
    weak: bool = False  # by the small model that runs when no other is configured
    max_tokens: _Setting = None
    top_p: _Setting = None
    top_k: _Setting = None
    min_p: _Setting = None
    repetition_penalty: _Setting = None
    presence_penalty: _Setting = None
    frequency_penalty: _Setting = None
    reasoning_effort: _Setting = None

    @classmethod
    def settings_in(cls, request: Mapping[str, object]) -> dict[str, Any]:
        """Those of a request's fields that are recorded. Any other might hold a secret."""
        names = cls.model_fields.keys() - {"sample", "prompt", "cut_off", "weak"}
        return {n: request[n] for n in names if isinstance(request.get(n), int | float | str)}


class Missing(BaseModel):
    """Samples of one model that failed for good, so that the result is partial."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: Name
    samples: int = Field(ge=1, lt=2**31)
    reason: str = Field(max_length=10_000)


def trace_id(question: Question, model: str, text: str, copy: int) -> str:
    """`copy` numbers equal samples, which are separate votes."""
    return "t" + digest(question.content_hash, model, text, copy, length=16)


def own_id(fields: Mapping[str, object]) -> str | None:
    """The id that a trace's sender gave it, which tells it from equal ones. It stays metadata."""
    for name, value in fields.items():
        if OWN_ID.fullmatch(name) and value not in (None, ""):
            return str(int(value) if isinstance(value, float) and value.is_integer() else value)
    return None


@dataclass(frozen=True, kw_only=True)
class Trace:
    id: str
    model: str
    text: str
    verdict: str | None  # as written
    verdict_key: str | None
    verdict_given: bool = True  # False where it was read from the text
    ending: CutOff | None = None  # only of a reply that was thereby left without a verdict
    sampling: Sampling | None = None
    extraction: Extraction | None = None
    sides: tuple[Side, ...] = ()  # of its steps, in splits and joins that do not name them
    metadata: Metadata = field(default_factory=dict)

    @property
    def dag(self) -> Dag | None:
        return self.extraction.dag if self.extraction else None

    @cached_property
    def own_id(self) -> str | None:
        return own_id(self.metadata)

    @property
    def cut_off(self) -> CutOff | None:
        """No verdict may be read from such a trace. A sample with no `ending` met the limit."""
        return self.ending or (CutOff.LIMIT if self.sampling and self.sampling.cut_off else None)

    @property
    def discard_reason(self) -> str | None:
        """Why this trace takes no part in scoring."""
        if self.verdict_key is None:
            if self.cut_off:
                return self.cut_off.value
            unknown = self.verdict and self.verdict.strip()
            return "the verdict is none of the choices" if unknown else NO_VERDICT
        return self.extraction.error if self.extraction else None


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """In a submission, None means "not stated": what is stored stays."""

    question: Question
    traces: tuple[Trace, ...] = ()
    findings: Findings | None = None  # None until its steps have been examined
    missing: tuple[Missing, ...] | None = None
    saved: Mapping[str, int] | None = None  # each model's samples that a settled answer spared
    gold: str | None = None
    gold_key: str | None = None
    weighting: Weighting | None = None
    rule: Rule | None = None  # a submission's; once stored, it is part of the weighting
    calibration: Calibration | None = None  # its collection's, on its way through an export
    top_k: int | None = None
    traces_given: bool = True  # False for a line that does not even have an empty list
    exported: bool = False  # its traces come from an export, whose result they must give again
    log: tuple[Entry, ...] = ()
    log_head: str | None = None  # the hash of its last entry
    metadata: Metadata = field(default_factory=dict)

    def metadata_without(self, gone: Sequence[Trace]) -> Metadata:
        """A table's column belongs to its traces and to their question. What only traces that are
        no longer among `traces` brought goes with them."""
        return {
            name: value
            for name, value in self.metadata.items()
            if _holds(self.traces, name, value) or not _holds(gone, name, value)
        }

    def outcome(self, key: str | None) -> str | None:
        """How the answer with this key fares against the gold one, if there is one."""
        if key is None:
            return "no verdict"
        return self.gold_key and ("right" if key == self.gold_key else "wrong")


def _holds(traces: Sequence[Trace], name: str, value: JsonValue) -> bool:
    return any(value == trace.text or (name, value) in trace.metadata.items() for trace in traces)
