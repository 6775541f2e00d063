"""Turn a request, which names claims by their ids, into an entry that names steps by their text."""

from collections.abc import Iterable
from typing import Any

from reasoning_consensus.errors import ConflictError, InputError, NotFoundError
from reasoning_consensus.records import audit
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.log import MAX_ENTRIES, Anchor, Entry, next_entry, undone
from reasoning_consensus.records.results import Claim, QuestionResult
from reasoning_consensus.scoring.overrides import Overruled, Place
from reasoning_consensus.scoring.reviews import result_hash


def find_claim(result: QuestionResult, id: str) -> Claim:
    for claim in result.claims:
        if claim.id == id:
            return claim
    raise NotFoundError(
        f"Revision {result.revision} of {result.id!r} has no claim {id!r}. "
        "`consensus audit explain` lists a question's claims."
    )


class Drafter:
    def __init__(self, evidence: Evidence, latest: QuestionResult) -> None:
        self._evidence, self._latest = evidence, latest
        self._overruled = Overruled(evidence)

    def entry(self, request: audit.Request, by: str) -> Entry:
        log = self._evidence.log
        if len(log) >= MAX_ENTRIES:
            raise InputError(
                f"The audit log of {self._latest.id!r} is full, at {MAX_ENTRIES:,} entries. "
                "To start a new one, ingest the question's traces under another id."
            )
        return next_entry(
            log,
            self._evidence.log_head,
            request.action,
            by=by,
            reason=request.reason,
            revision=self._latest.revision,
            question_hash=self._evidence.question.content_hash,
            **self._subject(request),
        )

    def _subject(self, request: audit.Request) -> dict[str, Any]:
        match request:
            case audit.RejectClaim():
                steps = self._steps(request.claim)
                if request.claim in self._overruled.rejected_claims:
                    raise ConflictError(f"The claim {request.claim!r} is already rejected.")
                return {"steps": [self._anchors(steps)]}
            case audit.RejectTrace():
                return {"trace": self._trace(request.trace)}
            case audit.Split():
                return {"steps": [self._anchors(part) for part in self._parts(request)]}
            case audit.Join():
                return {"steps": [self._anchors(part) for part in self._joined(request.claims)]}
            case audit.MarkReviewed():
                return {"result_hash": result_hash(self._latest, self._latest.votes)}
            case audit.Undo():
                return {"undoes": self._undoable(request.entry)}

    def _steps(self, id: str) -> list[Place]:
        if find_claim(self._latest, id).type == "Answer":
            below = {c for b in self._latest.bundles if b.target == id for c in b.premises}
            raise InputError(
                f"{id!r} is an answer, which has no steps of its own. "
                f"Name a claim below it, such as its Conclusion {min(below)!r}."
            )
        return self._overruled.scored_steps(id)

    def _anchors(self, places: Iterable[Place]) -> list[Anchor]:
        return [self._overruled.anchors[place] for place in places]

    def _trace(self, id: str) -> str:
        trace = next((trace for trace in self._evidence.traces if trace.id == id), None)
        if not trace:
            raise NotFoundError(
                f"Revision {self._latest.revision} of {self._latest.id!r} has no trace {id!r}. "
                "`consensus audit explain` lists a question's traces."
            )
        if reason := self._overruled.discard_reason(trace):
            raise ConflictError(f"The trace {id!r} is already out of the vote: {reason}.")
        return id

    def _parts(self, split: audit.Split) -> tuple[list[Place], list[Place]]:
        steps = set(self._steps(split.claim))
        leaving = {(ref.trace, ref.step) for ref in split.steps}
        if strangers := leaving - steps:
            trace, step = min(strangers)
            raise InputError(
                f"The claim {split.claim!r} has no step {step!r} of the trace {trace!r}. "
                "`consensus audit explain` lists a claim's steps."
            )
        if leaving == steps:
            raise InputError(f"That is every step of {split.claim!r}. Leave at least one in it.")
        return sorted(leaving), sorted(steps - leaving)

    def _joined(self, claims: list[str]) -> list[list[Place]]:
        groups = [self._steps(claim) for claim in dict.fromkeys(claims)]
        if len(groups) < 2:
            raise InputError("A join needs two different claims. Name another.")
        if len({self._overruled.answer_of(group[0]) for group in groups}) > 1:
            raise InputError(
                "A Conclusion can be joined only with other Conclusions of the same answer. "
                "Leave it out."
            )
        return groups

    def _undoable(self, number: int) -> int:
        entry = next((entry for entry in self._evidence.log if entry.number == number), None)
        if not entry:
            raise NotFoundError(
                f"The audit log of {self._latest.id!r} has no entry {number}. "
                "`consensus audit log` lists them."
            )
        if entry.action == "undo":
            raise InputError(f"Entry {number} is itself an undo. Make that override again instead.")
        if entry.action == "delete_trace":
            raise InputError(f"Entry {number} erased a trace for good. Ingest that trace again.")
        if number in undone(self._evidence.log):
            raise ConflictError(f"Entry {number} is already undone.")
        return number
