"""Turn a caller's arguments into what the ingest reads."""

from collections.abc import Mapping

from pydantic import ValidationError

from reasoning_consensus.errors import FieldError, InputError
from reasoning_consensus.formats.jsonl import Replacements, parse_line
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.records.dags import field_path
from reasoning_consensus.records.weightings import Rule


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
