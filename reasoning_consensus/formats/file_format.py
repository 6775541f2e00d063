"""Read the file format: JSON Lines, a question a line. docs/importing.md describes it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

import pydantic_core
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationError,
    model_validator,
)

from reasoning_consensus.errors import FieldError, InputError
from reasoning_consensus.formats.damage import as_shown, whole_value
from reasoning_consensus.formats.gold import how_to_settle, two_readings
from reasoning_consensus.formats.lines import TOO_DEEP, Line
from reasoning_consensus.formats.unfinished import breaks_off, stated_cut_off
from reasoning_consensus.records.audit_log import MAX_ENTRIES, Entry, Side, chain_fault
from reasoning_consensus.records.dags import Name, field_path
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.evidence import (
    GIVEN,
    Evidence,
    Extraction,
    Missing,
    Sampling,
    Trace,
    trace_id,
)
from reasoning_consensus.records.findings import Findings
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import MAX_TRACES, Samples, TopK
from reasoning_consensus.records.weightings import Calibration, Rule, Weighting
from reasoning_consensus.text.latex import restore_commands
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict

FIELD = "audit_log"
_FORMAT = "consensus-audit-1"

DEFAULT_COLLECTION = "default"
MAX_TEXT = 1_000_000  # characters, about five times a 30,000-word trace
MAX_CHOICES = 100
MAX_CHARACTERS = 10_000_000  # of all a question's traces; twenty of 30,000 words have 4,000,000

_Text = Annotated[str, Field(max_length=MAX_TEXT)]
_Label = Annotated[Name, BeforeValidator(lambda v: v.strip() if isinstance(v, str) else v)]


class LogField(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["consensus-audit-1"]
    head: str  # the last entry's hash
    # A trace's deletion is logged even in a log that is full.
    entries: Annotated[tuple[Entry, ...], Field(min_length=1, max_length=MAX_ENTRIES + MAX_TRACES)]
    displaced: JsonValue = None  # the line's own field of this name

    def fault(self, question_hash: str) -> str | None:
        if broken := chain_fault(self.entries, self.head):
            return broken
        undoable: set[int | None] = set()
        for entry in self.entries:
            if entry.question_hash != question_hash or entry.action == "delete":
                return f"entry {entry.number} is about another question, context or choices"
            if entry.undoes not in (undoable if entry.action == "undo" else {None}):
                return f"entry {entry.number} undoes what it cannot"
            if entry.action not in ("undo", "delete_trace"):
                undoable.add(entry.number)
        return None

    def imported(self) -> tuple[Entry, ...]:
        """Scoring works the states out again. It cannot see that a review has once lapsed."""

        def state(entry: Entry) -> str:
            lapsed = (entry.action, entry.state) == ("review", "out of date")
            return entry.state if lapsed else "recorded"

        return tuple(
            e.model_copy(update={"imported": True, "state": state(e)}) for e in self.entries
        )


def is_log(value: object) -> bool:
    """Anything else of this name is the line's own, and is kept like any unknown field."""
    return isinstance(value, dict) and str(value.get("format")).startswith(_FORMAT[:-1])


def log_field(evidence: Evidence) -> dict[str, Any]:
    if not evidence.log:
        return {}
    entries = [
        entry.model_dump(mode="json", exclude={"imported", *(() if entry.amends else ["amends"])})
        for entry in evidence.log
    ]
    own = {"displaced": evidence.metadata[FIELD]} if FIELD in evidence.metadata else {}
    return {FIELD: {"format": _FORMAT, "head": evidence.log_head, "entries": entries, **own}}


def too_many(limit: int, unit: str) -> str:
    return f"a question may have {limit:,} {unit} in all; give it fewer traces"


def _spelled(value: object) -> object:
    """`true`, `42` and `[1, 2]` are answers too."""
    if isinstance(value, bool):
        return str(value)
    return repr(value) if isinstance(value, list | dict) else value


_Value = Annotated[_Text, BeforeValidator(_spelled)]


class TraceFields(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    model: _Label
    text: _Text
    answer: _Value | None = None
    dag: JsonValue = None
    # An export adds these.
    sampling: Sampling | None = None
    trace_hash: Name | None = None
    extractor: Name | None = None
    discarded: _Text | None = None
    audit_sides: tuple[Side, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _with_text(cls, given: object) -> object:
        """A reply that was cut off before its first word has null for a text."""
        if isinstance(given, dict) and given.get("text") is None and stated_cut_off(given):
            return given | {"text": ""}
        return given


class LineFields(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)

    question: _Text
    id: Name | None = None
    collection: _Label | None = None
    context: _Text | None = None
    choices: Annotated[list[_Value], Field(max_length=MAX_CHOICES)] | None = None
    open_ended: bool | None = None
    gold: _Value | None = None
    traces: Annotated[list[TraceFields], Field(max_length=MAX_TRACES)] | None = None
    weighting: Weighting | None = None
    collection_calibration: Calibration | None = None  # an export's
    consensus_findings: Findings | None = None  # an export's
    top_k: TopK | None = None
    missing_samples: Annotated[tuple[Missing, ...], Field(max_length=MAX_TRACES)] | None = None
    saved_samples: Annotated[dict[Name, Samples], Field(max_length=MAX_TRACES)] | None = None
    result: object = None  # an export's; always derived again


class _Logged(BaseModel):
    audit_log: LogField


class Replacements(BaseModel):
    """Fields given for a whole run, in place of each line's own."""

    collection: _Label | None = None
    weighting: Weighting | None = None
    top_k: TopK | None = None
    rule: Rule | None = None


def question_line(
    question: str,
    choices: Sequence[str],
    context: str | None,
    id: str | None,
    open_ended: bool | None,
) -> dict[str, object]:
    """The line of a question that is asked directly."""
    asked = {"question": question, "choices": choices, "context": context}
    return {**asked, "id": id, "open_ended": open_ended}


def parse_line(line: Line, replacements: Replacements) -> Evidence:
    """Raises FieldError."""
    if line.fault:
        raise FieldError(line.fault.field, line.fault.message)
    try:
        content = _load(line.fields)
        if isinstance(content, dict):
            content |= replacements.model_dump(
                exclude_none=True, exclude_unset=True, exclude={"rule"}
            )
        fields = LineFields.model_validate(content)
        metadata = dict(fields.model_extra or {})
        log = _Logged.model_validate(metadata).audit_log if is_log(metadata.get(FIELD)) else None
    except ValidationError as error:
        first = error.errors()[0]
        message = "is missing; add it" if first["type"] == "missing" else first["msg"]
        if first["type"] == "model_type":
            message = "should be a JSON object, {...}"
        raise FieldError(field_path(first["loc"]) or None, message) from None
    if not fields.question.strip():
        raise FieldError("question", "is blank; write the question here")
    if sum(len(trace.text) for trace in fields.traces or ()) > MAX_CHARACTERS:
        # Before any verdict is read, which takes seconds at this size.
        raise FieldError("traces", too_many(MAX_CHARACTERS, "characters"))

    context, choices = fields.context or None, tuple(fields.choices or ())
    question = Question(
        id=fields.id or Question.hash_content(fields.question, context, choices),
        collection=fields.collection or DEFAULT_COLLECTION,
        text=fields.question,
        context=context,
        choices=choices,
        open_ended=fields.open_ended,
    )
    if question.open_ended and choices:
        raise FieldError("choices", "an open-ended question has none; leave them out")
    if fields.gold and not (choices or _is_export(fields)):
        fields.gold = restore_commands(fields.gold)
    gold_key = answer_key(fields.gold, choices)
    if fields.gold and fields.gold.strip() and gold_key is None:
        raise FieldError(
            "gold", f"{fields.gold[:80]!r} is none of the choices; give a choice's letter or text"
        )
    # An export's gold answer means what it meant in its store.
    if fields.gold and not _is_export(fields) and (doubt := two_readings(fields.gold, choices)):
        raise FieldError("gold", how_to_settle(fields.gold, doubt, choices))
    if log:
        if fault := log.fault(question.content_hash):
            raise FieldError(FIELD, f"does not verify: {fault}; export the question again")
        del metadata[FIELD]
        metadata |= {FIELD: log.displaced} if "displaced" in log.model_fields_set else {}
    exported = any(trace.trace_hash for trace in fields.traces or ())
    deleted = sum(entry.action == "delete_trace" for entry in log.entries) if log else 0
    return Evidence(
        question=question,
        traces=_traces(question, fields.traces or [], deleted),
        traces_given=fields.traces is not None,
        exported=exported,
        findings=fields.consensus_findings or (Findings() if exported else None),
        missing=fields.missing_samples,
        saved=fields.saved_samples,
        gold=fields.gold if gold_key else None,
        gold_key=gold_key,
        weighting=fields.weighting,
        rule=replacements.rule or _stated_rule(fields),
        calibration=fields.collection_calibration,
        top_k=fields.top_k,
        log=log.imported() if log else (),
        log_head=log.head if log else None,
        metadata=metadata,
    )


def _is_export(fields: LineFields) -> bool:
    has_result = isinstance(fields.result, dict) and "traces_scored" in fields.result
    return has_result or any(trace.trace_hash for trace in fields.traces or ())


def _stated_rule(fields: LineFields) -> Rule | None:
    is_stated = fields.weighting and "rule" in fields.weighting.model_fields_set
    return fields.weighting.rule if fields.weighting and is_stated else None


def _load(content: Mapping[str, object]) -> object:
    """Down to strict JSON. Python's tools write a missing value as NaN, which means null."""
    try:
        return pydantic_core.from_json(
            pydantic_core.to_json(whole_value(content), inf_nan_mode="null")
        )
    except (ValueError, RecursionError) as error:
        if re.search("recursion|depth exceeded", str(error)):
            raise FieldError(None, TOO_DEEP) from None
        raise FieldError(None, f"is not JSON ({error}); give only JSON's values") from None


def _traces(question: Question, given: list[TraceFields], deleted: int) -> tuple[Trace, ...]:
    """Equal samples are separate votes, so they are numbered, in an order that listing cannot
    change. One that comes from an export keeps its number, though `deleted` ones leave gaps."""
    copies = defaultdict(list)
    for index, fields in enumerate(given):
        copies[fields.model, fields.text].append(index)

    ids = {}
    for sample, indexes in copies.items():
        free = [trace_id(question, *sample, copy) for copy in range(len(indexes) + deleted)]
        indexes.sort(key=lambda i: (given[i].trace_hash not in free, given[i].model_dump_json()))
        for index in indexes:
            own = given[index].trace_hash
            ids[index] = free.pop(free.index(own) if own and own in free else 0)
    return tuple(_trace(ids[index], question, fields) for index, fields in enumerate(given))


def _trace(id: str, question: Question, fields: TraceFields) -> Trace:
    verdict_given, verdict = "answer" in fields.model_fields_set, fields.answer
    if not verdict_given:
        meant = restore_commands(as_shown(fields.text))
        verdict = read_verdict(meant, question.choices, question.text)
    elif verdict and not (question.choices or fields.trace_hash):
        verdict = restore_commands(verdict)
    if ending := _ending(fields, verdict, question):
        verdict, verdict_given = None, True
    extraction = None
    if fields.dag is not None:
        extraction = Extraction.checked(fields.extractor or GIVEN, fields.dag, fields.text)
    elif fields.extractor and fields.discarded:
        extraction = Extraction(extractor=fields.extractor, error=fields.discarded)
    return Trace(
        id=id,
        model=fields.model,
        text=fields.text,
        verdict=verdict,
        verdict_key=answer_key(verdict, question.choices),
        verdict_given=verdict_given,
        ending=ending,
        sampling=fields.sampling,
        extraction=extraction,
        sides=fields.audit_sides,
        metadata=fields.model_extra or {},
    )


def _ending(fields: TraceFields, verdict: str | None, question: Question) -> CutOff | None:
    """What left the trace without a verdict. An export has settled that already."""
    if fields.trace_hash:
        return None if verdict else next((c for c in CutOff if c == fields.discarded), None)
    cut_off = stated_cut_off(fields.model_extra or {})
    if cut_off and cut_off.may_follow_verdict and verdict:
        is_whole = fields.answer or not breaks_off(fields.text, question.choices, question.text)
        return None if is_whole else cut_off
    return cut_off


def replacements_from(
    collection: str | None,
    priors: Mapping[str, float] | None = None,
    top_k: int | None = None,
    rule: Rule | None = None,
) -> Replacements:
    weighting = None
    if priors is not None:
        weighting = {"name": "priors" if priors else "simple", "priors": dict(priors)}
    try:
        return Replacements.model_validate(
            {"collection": collection, "weighting": weighting, "top_k": top_k, "rule": rule}
        )
    except ValidationError as error:
        first = error.errors()[0]
        field = field_path(first["loc"]).removeprefix("weighting.")
        raise InputError(f"{field}: {first['msg']}.") from None


def uid_of(line: Mapping[str, object], collection: str | None) -> str:
    try:
        return parse_line(Line("", 1, line), replacements_from(collection)).question.uid
    except FieldError as error:
        raise InputError(f"{error.field or 'The question'}: {error}.") from None
