"""Preview an auditor's act, and record it only if it still does what the auditor was shown."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from reasoning_consensus.audit.entries import Drafter, find_claim
from reasoning_consensus.audit.settled import behind, settled
from reasoning_consensus.audit.wording import answer_change
from reasoning_consensus.errors import ConflictError, InputError, OutcomeChangedError
from reasoning_consensus.ingest.score import rescore, restate
from reasoning_consensus.records import audit
from reasoning_consensus.records.audit import Outcome, Request
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.log import Entry, is_about_review
from reasoning_consensus.records.results import Claim, QuestionResult
from reasoning_consensus.scoring.derive import derive
from reasoning_consensus.scoring.reviews import latest_review, with_states
from reasoning_consensus.store.catalog import present
from reasoning_consensus.store.changes import record_change
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.evidence import read_evidence
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.log import append_entries
from reasoning_consensus.store.revisions import read_revision
from reasoning_consensus.store.sides import with_sides

_CAUSES = {
    "reject_claim": "claim rejected",
    "reject_trace": "trace rejected",
    "split": "claim split",
    "join": "claims joined",
    "review": "reviewed",
}
_STANDING = {"label", "share", "weight", "traces", "fallen", "barred"}  # of each answer


def preview(uid: str, request: Request, by: str, tx: Transaction) -> Outcome:
    return _as_shown(uid, request, by, tx).preview


def record(uid: str, request: Request, by: str, tx: Transaction) -> Outcome:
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
        self, tx: Transaction, evidence: Evidence, before: QuestionResult, request: Request, by: str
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
        effect = answer_change(self.before, self.preview.after)
        return OutcomeChangedError(
            f"{why} Nothing was recorded. At revision {self.before.revision}, {effect}. "
            "Look at the new preview, then confirm that.",
            self.preview,
        )


def _as_shown(uid: str, request: Request, by: str, tx: Transaction) -> _Draft:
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
    tx: Transaction, evidence: Evidence, seen: QuestionResult, request: Request, by: str
) -> list[object] | None:
    """None if the act was not possible then, or if the evidence of then has been replaced."""
    with suppress(InputError):
        if earlier := behind(evidence, seen):
            return _gist(seen, _Draft(tx, earlier, seen, request, by).preview.after)
    return None


def _changed_claim(request: Request, seen: QuestionResult, latest: QuestionResult) -> str | None:
    """How a claim that the request names differs between the two revisions, if one does."""
    match request:
        case audit.RejectClaim() | audit.Split():
            named = [request.claim]
        case audit.Join():
            named = request.claims
        case _:
            return None
    claims, revision = {claim.id: claim for claim in latest.claims}, seen.revision
    for id in named:
        then, now = find_claim(seen, id), claims.get(id)
        if not (now and _same_steps(then, now)):
            return f"The claim {id!r} no longer has the steps that it had in revision {revision}."
        if now.rejected and not then.rejected:
            return f"The claim {id!r} is already rejected, and was not in revision {revision}."
    return None


def _same_steps(then: Claim, now: Claim) -> bool:
    if then.steps_hash and now.steps_hash:
        return then.steps_hash == now.steps_hash
    # A revision from before steps were hashed.
    return (then.type, then.text, then.models) == (now.type, now.text, now.models)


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
    request: Request, entry: Entry, before: QuestionResult, after: QuestionResult, is_preview: bool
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
        request=request,
        entry=entry,
        preview=is_preview,
        before=before,
        after=after,
        outcome_hash=shown,
    )
