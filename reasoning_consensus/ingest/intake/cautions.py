"""What was stored as it came, though its sender has probably made a mistake."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches

from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.tables.column_names import named
from reasoning_consensus.ingest.intake.plans import Plan
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.store.database import Database
from reasoning_consensus.text.latex import swallowed_commands

_NAMED = 5  # commands, in one warning
_ALIKE = 0.85  # of two names, by difflib's ratio


class Cautions:
    """A run warns once of each kind, at the first place."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._questions = Counter[str]()
        self._models: set[str] = set()

    def add(self, line: Line, submitted: Evidence, plan: Plan) -> None:
        self._models |= {trace.model for trace in submitted.traces} | plan.recipe.panel.keys()
        found = {
            "latex": _unescaped_latex(line, submitted),
            "unread": _unread_trace(submitted),
            "misnamed": _misnamed_field(submitted),
            "calibration": _left_calibration(plan),
        }
        for kind, message in found.items():
            if message:
                self._first.setdefault(kind, f"{line.place}: {message}")
                self._questions[kind] += 1

    def warnings(self, db: Database) -> list[str]:
        counted = [
            self._first[kind] + (f" There are {lines:,} such questions." if lines > 1 else "")
            for kind, lines in self._questions.items()
        ]
        return [*counted, *self._models_alike(db)]

    def _models_alike(self, db: Database) -> Iterator[str]:
        spellings = defaultdict(list)
        for name in sorted(self._models.union(row["name"] for row in db.fetch("model_names"))):
            spellings[name.casefold()].append(name)
        for names in spellings.values():
            if len(names) > 1 and self._models.intersection(names):
                yield (
                    f"The model names {' and '.join(map(repr, names))} differ only in case, and "
                    "count as different models. If they are one, spell it one way."
                )


def _unescaped_latex(line: Line, submitted: Evidence) -> str | None:
    """The line has the answers as they were written."""
    question, given = submitted.question, line.fields.get("traces")
    texts = [question.text, question.context, *question.choices, line.fields.get("gold")]
    texts += (trace.text for trace in submitted.traces)
    if isinstance(given, list):
        texts += (trace.get("answer") for trace in given if isinstance(trace, dict))
    commands = dict.fromkeys(
        found for text in texts if isinstance(text, str) for found in swallowed_commands(text)
    )
    if not commands:
        return None
    listed = ", ".join(command[:20] for command in list(commands)[:_NAMED])
    return (
        f"control characters stand where LaTeX had {listed}. "
        "In JSON and Python, write each backslash twice."
    )


def _misnamed_field(submitted: Evidence) -> str | None:
    """One that the models would not be shown."""
    question, metadata = submitted.question, submitted.metadata
    for field, given in (("choices", question.choices), ("context", question.context)):
        alike = named(field, metadata) or get_close_matches(field, metadata, cutoff=_ALIKE)
        if alike and not (given or submitted.traces):
            return f"{alike[0]!r} is kept as metadata, which no model sees. Did you mean `{field}`?"
    return None


def _left_calibration(plan: Plan) -> str | None:
    if not plan.left_calibration:
        return None
    return (
        f"{plan.after.question.collection!r} keeps its own weighting for new questions. To copy "
        "the export's calibration too, ingest it into a new collection."
    )


def _unread_trace(submitted: Evidence) -> str | None:
    """Beside traces, a lone `model` or `text` is ordinary metadata."""
    text, model = (named(field, submitted.metadata) for field in ("text", "model"))
    if submitted.weighting or not (text or model):
        return None
    if text and model:
        fix = "To make them one, put them in `traces`, as `model` and `text`."
        return f"{model[0]!r} and {text[0]!r} are kept as metadata, and are no trace. {fix}"
    if submitted.traces_given:
        return None
    lacking = "model" if text else "text"
    fix = f"To make it one, add a `{lacking}`" + ", or give --trace-model NAME" * bool(text)
    return f"{(text or model)[0]!r} is kept as metadata, and is no trace. {fix}."
