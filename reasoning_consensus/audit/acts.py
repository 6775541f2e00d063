"""An auditor's act: drafted as an entry of the log, previewed, and recorded only as it was shown.

A request names claims by their ids. Its entry names steps by their text, which outlasts them.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from reasoning_consensus.audit.history import behind, settled
from reasoning_consensus.audit.narrative import act_effect, answer_change, side_effects
from reasoning_consensus.errors import ConflictError, InputError, NotFoundError, OutcomeChangedError
from reasoning_consensus.ingest.stages.score import rescore, restate
from reasoning_consensus.records import audit_requests
from reasoning_consensus.records.audit_log import (
    MAX_ENTRIES,
    Anchor,
    Entry,
    is_about_review,
    next_entry,
    undone,
)
from reasoning_consensus.records.audit_requests import AuditRequest, Outcome
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.results import Claim, QuestionResult
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.overrides import (
    Overruled,
    Place,
    latest_review,
    result_hash,
    with_states,
)
from reasoning_consensus.store.audit_entries import append_entries
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import lock, present
from reasoning_consensus.store.revisions import read_revision, record_change
from reasoning_consensus.store.steps import with_sides
from reasoning_consensus.store.traces import read_evidence

_CAUSES = {
    "reject_claim": "claim rejected",
    "reject_trace": "trace rejected",
    "split": "claim split",
    "join": "claims joined",
    "dispute": "dispute added",
    "dismiss": "dispute dismissed",
    "review": "reviewed",
}
_STANDING = {"label", "share", "weight", "traces", "fallen", "barred"}  # of each answer


def preview(uid: str, request: AuditRequest, by: str, tx: Transaction) -> Outcome:
    return _as_shown(uid, request, by, tx).preview


def record(uid: str, request: AuditRequest, by: str, tx: Transaction) -> Outcome:
    state = present(lock(tx, uid), uid)
    draft = _as_shown(uid, request, by, tx)
    append_entries(tx, uid, [draft.entry])
    if draft.is_review:
        restate(tx, draft.evidence, draft.before)
    else:
        rescore(tx, draft.evidence, draft.before, draft.cause, pending=state.causes)
    after = read_revision(tx, uid, None)
    record_change(tx, uid, "reviewed" if draft.is_review else "overridden", draft.cause)
    entry = with_states(draft.evidence.log, after, after.votes)[-1]
    return _outcome(request, entry, draft.before, after, is_preview=False)


class _Draft:
    """An act on the revision `before`. `evidence` has its entry last in the log."""

    def __init__(
        self,
        tx: Transaction,
        evidence: Evidence,
        before: QuestionResult,
        request: AuditRequest,
        by: str,
    ) -> None:
        self._tx, self._request, self.before = tx, request, before
        self.entry = Drafter(evidence, before).entry(request, by)
        self.evidence = replace(evidence, log=(*evidence.log, self.entry))
        self.is_review = is_about_review(self.entry, evidence.log)
        self.cause = _CAUSES.get(self.entry.action) or f"entry {self.entry.undoes} undone"

    @cached_property
    def preview(self) -> Outcome:
        before = after = self.before
        if not self.is_review:
            own = {"status": before.status, "revision": before.revision + 1}
            unwritten = {"cause": self.cause, "revised_at": None, "software_version": None}
            result = derive(with_sides(self._tx, self.evidence))
            after = before.model_copy(update=dict(result) | own | unwritten)
        log = with_states(self.evidence.log, after, after.votes)
        after = after.model_copy(update={"review": latest_review(log)})
        return _outcome(self._request, log[-1], before, after, is_preview=True)

    def refusal(self, why: str) -> OutcomeChangedError:
        effect = answer_change(self.before, self.preview.after, is_preview=True)
        return OutcomeChangedError(
            f"{why} Nothing was recorded. At revision {self.before.revision}, {effect}. "
            "Look at the new preview, then confirm that.",
            self.preview,
        )


def _as_shown(uid: str, request: AuditRequest, by: str, tx: Transaction) -> _Draft:
    """The act on the latest revision, if that meets the request's `expect`, or else `revision`."""
    latest = read_revision(tx, uid, None)
    evidence = settled(present(read_evidence(tx, uid), uid), latest)
    if request.expect or request.revision in (None, latest.revision):
        draft = _Draft(tx, evidence, latest, request, by)
        if request.expect and request.expect != draft.preview.outcome_hash:
            raise draft.refusal("The outcome is no longer the one that was previewed.")
        return draft

    seen = read_revision(tx, uid, request.revision)
    if request.action == "review":
        raise ConflictError(
            f"{latest.id!r} has changed since revision {seen.revision}. "
            f"Review revision {latest.revision} instead."
        )
    change = _changed_claim(request, seen, latest)
    try:
        draft = _Draft(tx, evidence, latest, request, by)
    except InputError:
        if not change:
            raise
        raise ConflictError(
            f"{change} Nothing was recorded. Look at revision {latest.revision}, then decide again."
        ) from None
    if change or _gist_at(tx, evidence, seen, request, by) != _gist(latest, draft.preview.after):
        raise draft.refusal(
            change or f"The outcome is not what it was at revision {seen.revision}."
        )
    return draft


def _gist_at(
    tx: Transaction, evidence: Evidence, seen: QuestionResult, request: AuditRequest, by: str
) -> list[object] | None:
    """None if the act was not possible then, or if the evidence of then has been replaced."""
    with suppress(InputError):
        if earlier := behind(evidence, seen):
            return _gist(seen, _Draft(tx, earlier, seen, request, by).preview.after)
    return None


def _changed_claim(
    request: AuditRequest, seen: QuestionResult, latest: QuestionResult
) -> str | None:
    """How a claim that the request names differs between the two revisions, if one does."""
    match request:
        case audit_requests.RejectClaim() | audit_requests.Split():
            named = [request.claim]
        case audit_requests.Join() | audit_requests.MarkDispute():
            named = request.claims
        case _:
            return None
    claims, revision = {claim.id: claim for claim in latest.claims}, seen.revision
    for id in named:
        then, now = find_claim(seen, id), claims.get(id)
        if not now or now.steps_hash != then.steps_hash:
            return f"The claim {id!r} no longer has the steps that it had in revision {revision}."
        if now.rejected and not then.rejected:
            return f"The claim {id!r} is already rejected, and was not in revision {revision}."
    return None


def _gist(before: QuestionResult, after: QuestionResult) -> list[object]:
    """The answer before and after, and the claims that the act makes, unmakes or rejects."""
    old, new = (
        {(claim.id, claim.steps_hash or "", claim.rejected) for claim in result.claims}
        for result in (before, after)
    )
    return [
        before.answer,
        before.tied,
        after.answer,
        after.tied,
        sorted(old - new),
        sorted(new - old),
    ]


def _outcome(
    request: AuditRequest,
    entry: Entry,
    before: QuestionResult,
    after: QuestionResult,
    is_preview: bool,
) -> Outcome:
    """Its hash covers all that a preview shows, and not who acts, when or why."""
    lapses = before.review if before.review != after.review and entry.action != "review" else None
    shown = digest(
        before.uid,
        entry.model_dump(
            mode="json", include={"action", "steps", "trace", "undoes", "result_hash"}
        ),
        _gist(before, after),
        [
            [r.confidence, [a.model_dump(include=_STANDING) for a in r.answers]]
            for r in (before, after)
        ],
        lapses and lapses.entry,
        length=12,
    )
    return Outcome(
        effect=act_effect(before, after, is_preview),
        side_effects=[*side_effects(entry, before, after, is_preview)],
        request=request,
        entry=entry,
        preview=is_preview,
        before=before,
        after=after,
        outcome_hash=shown,
    )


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

    def entry(self, request: audit_requests.AuditRequest, by: str) -> Entry:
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

    def _subject(self, request: audit_requests.AuditRequest) -> dict[str, Any]:
        match request:
            case audit_requests.RejectClaim():
                steps = self._steps(request.claim)
                if request.claim in self._overruled.rejected_claims:
                    raise ConflictError(f"The claim {request.claim!r} is already rejected.")
                return {"steps": [self._anchors(steps)]}
            case audit_requests.RejectTrace():
                return {"trace": self._trace(request.trace)}
            case audit_requests.Split():
                return {"steps": [self._anchors(part) for part in self._parts(request)]}
            case audit_requests.Join():
                return {"steps": [self._anchors(part) for part in self._joined(request.claims)]}
            case audit_requests.MarkDispute():
                return {"steps": [self._anchors(part) for part in self._disputed(request)]}
            case audit_requests.MarkReviewed():
                return {"result_hash": result_hash(self._latest, self._latest.votes)}
            case audit_requests.Undo():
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

    def _parts(self, split: audit_requests.Split) -> tuple[list[Place], list[Place]]:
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

    def _disputed(self, mark: audit_requests.MarkDispute) -> list[list[Place]]:
        groups = [self._steps(claim) for claim in dict.fromkeys(mark.claims)]
        if len(groups) < 2:
            raise InputError("A dispute needs two different claims. Name another.")
        is_listed = any({*d.claims} == {*mark.claims} for d in self._latest.disputes)
        if is_listed and mark.action == "dispute":
            raise ConflictError("These two claims are already in dispute.")
        if not is_listed and mark.action == "dismiss":
            raise ConflictError("These two claims are not in dispute, so there is none to dismiss.")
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
