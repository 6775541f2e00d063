"""Questions whose steps have clusters, and a stand-in judge that answers from those labels."""

import json
import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reasoning_consensus.errors import FieldError, InputError
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.readers.known_formats import read_sources
from reasoning_consensus.ingest.intake.plans import check_size
from reasoning_consensus.llm.chat import Reply, Request, estimate_tokens, seed_for, with_value
from reasoning_consensus.merging.llm_judge import LlmJudge
from reasoning_consensus.merging.wordings import Item, compared_as, distinct_wordings
from reasoning_consensus.records.evidence import Comparison, Evidence, Judgement
from reasoning_consensus.records.questions import Question

LABELS = "labels"


@dataclass(frozen=True)
class Labelled:
    question: Question
    items: list[Item]  # as the merge stage would get them, and with no cluster
    labels: dict[str, str]  # each item's cluster in the file, by uid


def read_labelled(path: Path, across_types: bool) -> list[Labelled]:
    questions = []
    for line in read_sources([path]):
        try:
            questions.append(_labelled(parse_line(line, Replacements()), across_types))
        except FieldError as error:
            field = f", {error.field}" if error.field else ""
            raise InputError(f"{line.file}, line {line.number}{field}: {error}.") from None
    if not questions:
        raise InputError(f"{path} holds no questions. Write one on each line, as JSON.")
    return questions


def _labelled(evidence: Evidence, across_types: bool) -> Labelled:
    """As in a store, a trace with no verdict or no valid DAG takes no part."""
    check_size(evidence.traces)
    items, labels, types = [], {}, {}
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
            type = compared_as(step.type, across_types)
            items.append(Item(uid=uid, trace=trace.id, type=type, text=step.text, answer=answer))
            labels[uid], types[uid] = step.cluster, step.type
    if not items:
        reason = next((f" ({t.discard_reason})" for t in evidence.traces if t.discard_reason), "")
        raise FieldError(
            "traces",
            f"none has a verdict and a valid dag{reason}; give each a dag with clusters",
        )
    return Labelled(evidence.question, items, _bridged(items, labels, types))


def _bridged(
    items: Sequence[Item], labels: dict[str, str], types: Mapping[str, str]
) -> dict[str, str]:
    """Labels made by the paper's rule part a sentence as a Fact from that sentence as Reasoning.
    Where the two types are compared, such clusters are one."""
    for entry in distinct_wordings(items):
        first = entry.items[0].uid
        if same := {labels[item.uid] for item in entry.items if types[item.uid] != types[first]}:
            labels = {uid: labels[first] if c in same else c for uid, c in labels.items()}
    return labels


class LabelJudge:
    """For one question. A wording with several labels has the one that most of its steps have."""

    name = LABELS

    def __init__(self, labelled: Labelled, noise: float = 0, seed: int = 0) -> None:
        self.prompt_tokens = 0
        self._noise, self._seed = noise, seed
        self._claims = {}
        for entry in distinct_wordings(labelled.items):
            [(label, _)] = Counter(labelled.labels[i.uid] for i in entry.items).most_common(1)
            self._claims[entry.shown] = entry.kind, label

    async def verify(self, question: Question, comparison: Comparison) -> Judgement:
        async def ask(request: Request) -> Reply:
            self.prompt_tokens += estimate_tokens(request.prompt)
            chance = random.Random(seed_for(self._seed, request.seed))
            assert request.schema
            return with_value(
                Reply(text=json.dumps(self._answer(comparison, chance))),
                request.schema,
                request.optional,
            )

        return await LlmJudge(self.name, ask).verify(question, comparison)

    def _answer(self, comparison: Comparison, chance: random.Random) -> dict[str, object]:
        claims = [self._claims[step] for step in comparison.steps]
        if comparison.strategy == "pairwise":
            return {"same": (claims[0] == claims[1]) != (chance.random() < self._noise)}
        groups = defaultdict(list)
        parts = _misplaced([claims.index(claim) for claim in claims], self._noise, chance)
        for number, part in enumerate(parts, start=1):
            groups[part].append(number)
        return {"groups": [group for group in groups.values() if len(group) > 1]}


def _misplaced(parts: Sequence[int], noise: float, chance: random.Random) -> list[int]:
    """By chance a step joins any other part of the request, or stands alone if there is none."""
    return [
        chance.choice(sorted(set(parts) - {part}) or [len(parts) + position])
        if chance.random() < noise
        else part
        for position, part in enumerate(parts)
    ]
