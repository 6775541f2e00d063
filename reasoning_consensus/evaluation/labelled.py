"""Read questions whose steps have clusters, and take the clusters off the steps."""

from dataclasses import dataclass
from pathlib import Path

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.jsonl import FieldError, Replacements, parse_line
from reasoning_consensus.formats.sources import read_sources
from reasoning_consensus.ingest.checks import check_size
from reasoning_consensus.merging.wordings import Item
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.questions import Question


@dataclass(frozen=True)
class Labelled:
    question: Question
    items: list[Item]  # as the merge stage would get them, and with no cluster
    labels: dict[str, str]  # each item's cluster in the file, by uid


def read_labelled(path: Path) -> list[Labelled]:
    questions = []
    for line in read_sources([path]):
        try:
            questions.append(_labelled(parse_line(line, Replacements())))
        except FieldError as error:
            field = f", {error.field}" if error.field else ""
            raise InputError(f"{line.file}, line {line.number}{field}: {error}.") from None
    if not questions:
        raise InputError(f"{path} holds no questions. Write one on each line, as JSON.")
    return questions


def _labelled(evidence: Evidence) -> Labelled:
    """As in a store, a trace with no verdict or no valid DAG takes no part."""
    check_size(evidence.traces)
    items, labels = [], {}
    for number, trace in sorted(enumerate(evidence.traces), key=lambda entry: entry[1].id):
        for step in trace.dag.nodes if trace.dag and trace.verdict_key else ():
            if not step.cluster:
                raise FieldError(
                    f"traces[{number}].dag",
                    f"step {step.id!r} has no cluster; give one to every step, the same for "
                    "steps that assert the same thing",
                )
            uid = f"{trace.id}/{step.id}"
            answer = trace.verdict_key if step.type == "Conclusion" else None
            items.append(
                Item(uid=uid, trace=trace.id, type=step.type, text=step.text, answer=answer)
            )
            labels[uid] = step.cluster
    if not items:
        reason = next((f" ({t.discard_reason})" for t in evidence.traces if t.discard_reason), "")
        raise FieldError(
            "traces",
            f"none has a verdict and a valid dag{reason}; give each a dag with clusters",
        )
    return Labelled(evidence.question, items, labels)
