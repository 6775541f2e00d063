"""Count what a dry run reads."""

from collections import Counter
from collections.abc import Iterable, Sequence

from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.ingest.intake import IdTaken
from reasoning_consensus.ingest.plans import Plan
from reasoning_consensus.ingest.templates import usual_template
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.reading import FileRead, Understood


class Survey:
    def __init__(self) -> None:
        self._read = Understood()
        self._contents: dict[str, str] = {}  # each question's hash, by uid
        self._with_gold: set[str] = set()
        self._traces: set[int] = set()  # hashes, since a line may repeat an earlier one's traces

    def add(self, submitted: Evidence, plan: Plan) -> None:
        """Nothing is stored, so this is where an id that two lines claim comes to light."""
        question, read = submitted.question, self._read
        if plan.owed and question.uid not in self._contents:
            read.templates[plan.recipe.template or usual_template(question)] += 1
        if self._contents.setdefault(question.uid, question.content_hash) != question.content_hash:
            raise IdTaken(
                "id",
                f"{question.id!r} is also the id of an earlier line, with another question, "
                "context or choices; give this one another id or collection",
            )
        if submitted.gold_key:
            self._with_gold.add(question.uid)
        copies = Counter[tuple[str, str, str | None]]()
        for trace in submitted.traces:
            copies[sample := (trace.model, trace.text, trace.own_id)] += 1
            if (key := hash((question.uid, sample, copies[sample]))) not in self._traces:
                self._traces.add(key)
                read.models[trace.model] += 1
                if trace.verdict_key is None:
                    read.verdicts_not_found[trace.model] += 1

    def understood(self, files: Sequence[File], metadata: Iterable[str]) -> Understood:
        read = self._read
        read.files = [
            FileRead(file=file.name, format=file.format, columns=file.columns, notes=file.notes)
            for file in files
        ]
        read.questions, read.with_gold = len(self._contents), len(self._with_gold)
        read.traces, read.metadata = len(self._traces), sorted(metadata)
        return read
