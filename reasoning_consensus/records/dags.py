"""One trace's reasoning as an AND/OR graph of steps, and what makes such a graph valid."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, ValidationError

StepType = Literal["Planning", "Fact", "Reasoning", "Conclusion"]
Name = Annotated[str, Field(min_length=1, max_length=500)]

Bundles = Annotated[tuple[tuple[str, ...], ...], BeforeValidator(lambda given: given or ())]

MAX_STEPS = 10_000


class InvalidDag(ValueError):
    """The message is stored as the reason why the trace was discarded."""


class Step(BaseModel):
    """`support` and `defeats` list bundles: any one is enough, and each needs all its members."""

    model_config = ConfigDict(frozen=True, extra="allow", coerce_numbers_to_str=True)

    id: Name
    type: StepType
    text: str
    span: tuple[NonNegativeInt, NonNegativeInt] | None = None  # characters, end excluded
    support: Bundles = ()
    defeats: Bundles = ()
    cluster: Name | None = None


class Dag(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    nodes: tuple[Step, ...] = Field(max_length=MAX_STEPS)

    @property
    def conclusion(self) -> Step:
        """A valid DAG has exactly one."""
        return next(step for step in self.nodes if step.type == "Conclusion")


def validate_dag(dag: object, trace_text: str) -> Dag:
    """Return `dag`, a Dag or its JSON value, if it is valid for that trace. Never repairs."""
    try:
        parsed = Dag.model_validate(dag)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].replace("valid tuple", "list").replace("Tuple", "List")
        raise InvalidDag(f"{field_path(('dag', *first['loc']))}: {message}") from None

    ids = Counter(step.id for step in parsed.nodes)
    for step in parsed.nodes:
        if fault := _fault(step, ids, len(trace_text)):
            raise InvalidDag(f"step {step.id!r} {fault}")

    conclusions = sum(step.type == "Conclusion" for step in parsed.nodes)
    if conclusions != 1:
        raise InvalidDag(f"a DAG needs exactly one Conclusion, and this has {conclusions}")

    try:
        TopologicalSorter({step.id: _premises(step) for step in parsed.nodes}).prepare()
    except CycleError as error:
        raise InvalidDag(f"step {error.args[1][0]!r} is on a cycle") from None
    return parsed


def field_path(location: tuple[int | str, ...]) -> str:
    """Spell a pydantic error's location as in `traces[2].model`."""
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in location).lstrip(".")


def _premises(step: Step) -> list[str]:
    return [member for bundle in step.support + step.defeats for member in bundle]


def _fault(step: Step, ids: Counter[str], text_length: int) -> str | None:
    if ids[step.id] > 1:
        return "shares its id with another step"
    if not step.text.strip():
        return "has no text"
    if step.span and not step.span[0] <= step.span[1] <= text_length:
        return f"has the span {list(step.span)}, outside a trace of {text_length} characters"
    if unknown := [member for member in _premises(step) if member not in ids]:
        return f"names the premise {unknown[0]!r}, which does not exist"
    if step.type == "Reasoning" and not (step.support and all(step.support)):
        return "is a Reasoning step without support"
    if not all(step.defeats):
        return "is defeated by an empty bundle"
    return None
