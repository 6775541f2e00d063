"""A submission is a line of the file format, which may also set terms for its work.

A setting that it names is honoured or refused. It never passes for metadata while models are paid.
"""

from collections.abc import Mapping
from typing import NamedTuple

from pydantic import ValidationError

from reasoning_consensus.config import Settings
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.config.models import Generator
from reasoning_consensus.errors import FieldError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import Origin
from reasoning_consensus.formats.readers.known_formats import Input
from reasoning_consensus.records.costs import Budget
from reasoning_consensus.records.terms import Terms

# What a sender may take for a setting, though only the server's owner can set it.
_NOT_OFFERED = {
    *ModelOptions.__annotations__,
    *Generator.model_fields.keys() - {"name"},
    *("models", "top_p", "embedder", "min_similarity", "priors", "rule", "wait"),
} - Terms.model_fields.keys()

_AS_METADATA = "to keep a field of that name, put it under `metadata`"


class Submission(NamedTuple):
    line: Line
    settings: Settings
    budget: str | None


def read_submission(sent: Mapping[str, object], settings: Settings) -> Submission:
    """Raises FieldError. An export sets no terms, whatever its metadata is called."""
    if "result" in sent and sent.get("traces"):
        return Submission(_line(sent), settings, None)
    try:
        terms = Terms.model_validate(sent)
    except ValidationError as error:
        first = error.errors()[0]
        message = first["msg"].removeprefix("Value error, ")
        raise FieldError(str(first["loc"][0]), f"{message}; {_AS_METADATA}") from None

    stated = {name for name, value in sent.items() if value is not None}
    line = _line({name: value for name, value in sent.items() if name not in Terms.model_fields})
    if line.fault or line.fields.get("traces"):  # then a temperature or a seed tells of those
        for name in sorted(stated & {"samples", "until_settled"}):
            raise FieldError(name, f"nothing is sampled where traces are given; {_AS_METADATA}")
    else:
        for name in sorted(stated & _NOT_OFFERED):
            offered = ", ".join(Terms.model_fields)
            raise FieldError(name, f"a submission can set only {offered}; {_AS_METADATA}")
    if terms.until_settled and sent.get("open_ended") is True:
        raise FieldError("until_settled", "no count of votes settles an open-ended question")
    if terms.budget and (fault := settings.unpriced(Budget.read(terms.budget))):
        raise FieldError("budget", f"{fault}; give it in tokens")

    return Submission(line, _under(terms, settings), str(terms.budget) if terms.budget else None)


def _line(fields: Mapping[str, object]) -> Line:
    """A row with a model and its reply becomes a question with one trace."""
    [line] = Input([Line("<request>", 1, fields)], Origin("<request>"))
    return line


def _under(terms: Terms, settings: Settings) -> Settings:
    changes: dict[str, object] = {}
    if terms.until_settled is not None:
        changes["until_settled"] = terms.until_settled
    if terms.samples:
        panel = settings.generators or [settings.local]
        if terms.samples > (most := max(model.samples for model in panel)):
            raise FieldError("samples", f"can only lower the server's {most}; give at most that")
        fewer = [m.model_copy(update={"samples": min(m.samples, terms.samples)}) for m in panel]
        changes |= {"generators": tuple(fewer)} if settings.generators else {"local": fewer[0]}
    return settings.model_copy(update=changes)
