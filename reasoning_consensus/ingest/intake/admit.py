"""Take a submitted question into the store. Only what is new or different changes anything."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import ConflictError, FieldError, NotFoundError
from reasoning_consensus.formats.file_format import FIELD
from reasoning_consensus.formats.unfinished import beside_repeat, is_finished
from reasoning_consensus.ingest.intake.comparison import for_another_verdict, settle
from reasoning_consensus.ingest.intake.duplicates import identified
from reasoning_consensus.ingest.intake.plans import (
    Plan,
    check_choices,
    check_clusters,
    check_size,
    joined,
    panel_for,
    recipe_for,
)
from reasoning_consensus.llm.sampling import render
from reasoning_consensus.records.audit_log import Entry
from reasoning_consensus.records.evidence import Evidence, Extraction, Missing, Trace
from reasoning_consensus.records.findings import Findings
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import DEFAULT_TOP_K
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.records.weightings import DEFAULT_RULE, SIMPLE, Calibration, Weighting
from reasoning_consensus.scoring.settling import by_trust, samples_saved
from reasoning_consensus.store.calibrations import (
    has_other_questions,
    lock_calibration,
    read_calibration,
    read_in_force,
    set_calibration,
)
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.panels import Standing, read_standing
from reasoning_consensus.store.runners import WORKERS, Attendant, sign
from reasoning_consensus.store.traces import open_question, read_evidence
from reasoning_consensus.verdicts.values import value_of


class IdTaken(FieldError, ConflictError):
    """Another question is stored under this id."""


class LogsDiverged(FieldError, ConflictError):
    """Auditors have worked on the same question here and where the line comes from."""


def admit(
    db: Database,
    submitted: Evidence,
    settings: Settings,
    attendant: Attendant = WORKERS,
    *,
    must_exist: bool = False,
    payer: Payer | None = None,
    budget: str | None = None,
) -> Plan:
    """Durable on return. Raises InputError, and stores nothing, if it contradicts the store."""
    question = submitted.question

    def write(tx: Transaction) -> Plan:
        if must_exist and not lock(tx, question.uid):
            raise NotFoundError(f"The question {question.id!r} has just been deleted.")
        open_question(tx, question)
        plan = plan_admission(submitted, settings, attendant, tx)
        kept = plan.standing.recipe.budget if must_exist and plan.standing else None
        plan = plan.charged(payer, budget or kept)
        plan.apply(tx)
        if plan.has_work:
            sign(tx, question.uid, attendant)
        if submitted.calibration and not take_over(tx, question, submitted.calibration):
            return replace(plan, left_calibration=True)
        return plan

    return db.write(write)


def plan_admission(
    submitted: Evidence, settings: Settings, attendant: Attendant, tx: Transaction
) -> Plan:
    """It only reads."""
    question = submitted.question
    standing = read_standing(tx, question.uid)
    stored = (standing and read_evidence(tx, question.uid)) or Evidence(question=question)
    if stored.question.content_hash != question.content_hash:
        raise IdTaken(
            "id",
            f"{question.id!r} is already stored in {question.collection!r} with another question, "
            "context or choices; give this one another id or collection, or delete that one",
        )

    submitted = identified(stored, submitted)
    usual = stored.weighting or read_in_force(tx, question.collection) or SIMPLE.under(DEFAULT_RULE)
    merged, recipe = _merged(*settle(stored, submitted), usual), recipe_for(settings, standing)
    if panel := panel_for(settings, stored, submitted):
        check_choices(question.choices)
        template = settings.template or recipe.template
        if template:
            render(template, settings.templates, question)
        min_traces = settings.min_traces if settings.until_settled else None
        if standing and _keeps_panel(standing, attendant):
            if recipe.panel:  # whoever asked for more samples gets them
                min_traces = min_traces and recipe.min_traces and max(min_traces, recipe.min_traces)
            panel = joined(panel, recipe.panel)
        if min_traces:
            panel = by_trust(panel, merged.weighting or SIMPLE)
        recipe = replace(
            recipe, panel=panel, template=template, seed=settings.seed, min_traces=min_traces
        )
        merged = replace(merged, missing=(), saved={})  # asking again retries what failed
        if not (owed := Plan(stored, merged, recipe, standing, []).owed):
            merged = replace(merged, saved=stored.saved or {})  # a smaller panel lifts no stop
        elif min_traces and stored.traces:
            merged = replace(merged, saved=samples_saved(merged, owed, min_traces))
    elif submitted.traces and list(recipe.panel) == [settings.local.label]:
        recipe = replace(recipe, panel={})  # real traces have come, so the stand-in stops

    plan = Plan(stored, merged, recipe, standing, _causes(stored, merged))
    if plan.changes_store:
        check_size(merged.traces, sum(map(len, plan.owed.values())))
        check_clusters(merged)
    return plan


def _keeps_panel(standing: Standing, attendant: Attendant) -> bool:
    """Whether a pending panel stays beside a new one. The question's own record decides.

    Samples that somebody has in hand stay, and submissions add up in the queue. Otherwise the new
    panel takes the old one's place, which is how a mistyped name is mended.
    """
    return standing.status == "pending" and (
        standing.in_hand or (standing.queued and attendant == WORKERS)
    )


def _merged(stored: Evidence, submitted: Evidence, usual: Weighting) -> Evidence:
    traces = {trace.id: trace for trace in stored.traces}
    for trace in submitted.traces:
        old = traces.get(trace.id)
        traces[trace.id] = _updated(old, trace, stored.question.choices) if old else trace
    entries = _new_entries(stored, submitted)
    metadata = replace(stored, traces=tuple(traces.values())).metadata_without(stored.traces)
    return Evidence(
        question=stored.question,
        traces=tuple(traces.values()),
        findings=_findings(stored, submitted, traces),
        missing=_missing(stored, submitted),
        saved=_saved(stored, submitted),
        gold=submitted.gold or stored.gold,
        gold_key=(submitted if submitted.gold not in (None, stored.gold) else stored).gold_key,
        weighting=(submitted.weighting or usual).under(submitted.rule or usual.rule),
        top_k=submitted.top_k or stored.top_k or DEFAULT_TOP_K,
        log=stored.log + entries,
        log_head=submitted.log_head if entries else stored.log_head,
        metadata=metadata | submitted.metadata,
    )


def _findings(
    stored: Evidence, submitted: Evidence, traces: Mapping[str, Trace]
) -> Findings | None:
    """The stored ones last while any stored step does. An export's come with its new steps."""
    kept = [t for t in stored.traces if t.dag and traces[t.id].extraction == t.extraction]
    if len(kept) == sum(bool(trace.dag) for trace in traces.values()) and stored.traces:
        return stored.findings
    if not kept:
        return submitted.findings
    if stored.findings and (new := submitted.findings):
        return stored.findings.joined(new.contradictions, new.sources)
    return stored.findings


def _new_entries(stored: Evidence, submitted: Evidence) -> tuple[Entry, ...]:
    """One of the two audit logs must continue the other."""
    for ours, theirs in zip(stored.log, submitted.log, strict=False):
        if ours.hash != theirs.hash:
            raise LogsDiverged(
                FIELD,
                f"differs from the stored question's from entry {ours.number} on, and two chains "
                "cannot be merged; ingest the line into another collection to keep both",
            )
    return submitted.log[len(stored.log) :]


def _missing(stored: Evidence, submitted: Evidence) -> tuple[Missing, ...]:
    """For each model, the word of whichever has more of its traces. The line wins a tie."""
    old, new = (Counter(trace.model for trace in e.traces) for e in (stored, submitted))
    entries = {e.model: e for e in stored.missing or () if old[e.model] >= new[e.model]}
    entries |= {e.model: e for e in submitted.missing or () if new[e.model] >= old[e.model]}
    return tuple(entries[model] for model in sorted(entries))


def _saved(stored: Evidence, submitted: Evidence) -> Mapping[str, int]:
    """The word of whichever has more samples. The store wins a tie."""
    old, new = (sum(bool(trace.sampling) for trace in e.traces) for e in (stored, submitted))
    return (submitted if new > old else stored).saved or {}


def _updated(old: Trace, new: Trace, choices: Sequence[str]) -> Trace:
    """A verdict or a DAG that is given corrects the stored one, and so does a finished retry."""
    if new.ending and is_finished(old.metadata):
        return old
    trace = replace(old, metadata=beside_repeat(old.metadata, new.metadata) | new.metadata)
    if new.verdict_given or (old.ending and is_finished(new.metadata)):
        # The stored key of the same verdict was settled among the question's others.
        key = (new.verdict == old.verdict and old.verdict_key) or new.verdict_key
        trace = replace(trace, verdict=new.verdict, verdict_key=key, ending=new.ending)
    if _adds_to(old.extraction, new.extraction):
        return replace(trace, extraction=new.extraction)
    if old.extraction and not _same_answer(old, trace, choices):
        return replace(trace, extraction=for_another_verdict(old.extraction, old.verdict_key))
    return trace


def _same_answer(old: Trace, new: Trace, choices: Sequence[str]) -> bool:
    """5 mW and 5 MW have one key until they meet."""
    if choices or old.verdict == new.verdict or not (old.verdict and new.verdict):
        return old.verdict_key == new.verdict_key
    return old.verdict_key == new.verdict_key and value_of(old.verdict) == value_of(new.verdict)


def _adds_to(old: Extraction | None, new: Extraction | None) -> bool:
    """The stored DAG over again, with or without the clusters that it has got, adds nothing."""
    if not (old and new):
        return new is not None
    if not (old.dag and new.dag):
        return (old.error, old.dag_json()) != (new.error, new.dag_json())
    clusters = {step.id: step.cluster for step in old.dag.nodes}
    return old.dag.nodes != tuple(
        step.model_copy(update={"cluster": step.cluster or clusters.get(step.id)})
        for step in new.dag.nodes
    )


def _gold(evidence: Evidence) -> object:
    is_value = evidence.gold_key and evidence.gold and not evidence.question.choices
    return value_of(evidence.gold or "") if is_value else evidence.gold_key


def _causes(old: Evidence, new: Evidence) -> list[str]:
    added = len(new.traces) - len(old.traces)
    changed = sum(a != b for a, b in zip(old.traces, new.traces, strict=False))
    happened = {
        f"{added} trace{'s' * (added != 1)} added": added,
        f"{changed} trace{'s' * (changed != 1)} corrected": changed,
        "comparison changed": old.traces and old.question != new.question,
        "missing samples changed": old.traces and old.missing != new.missing,
        "stopped early" if new.saved else "early stop lifted": old.traces
        and old.saved != new.saved,
        "weighting changed": old.traces and old.weighting != new.weighting,
        "top_k changed": old.traces and old.top_k != new.top_k,
        "gold answer changed": old.traces and _gold(old) != _gold(new),
        "audit log imported": len(new.log) - len(old.log),
    }
    return [cause for cause, did in happened.items() if did]


def take_over(tx: Transaction, question: Question, carried: Calibration) -> bool:
    """Say whether the question's collection then has the calibration that its export carries.

    Only a copy takes it: a question that joins another collection changes nothing for the rest.
    """
    collection = question.collection
    if read_calibration(tx, collection, in_brief=True) == carried:
        return True
    own = lock_calibration(tx, collection)
    if own == Calibration():
        is_copy = not has_other_questions(tx, collection, question.uid)
    else:
        is_copy = own.in_brief == carried.in_brief or carried.follows(own)
    if is_copy:
        set_calibration(tx, collection, carried)
    return is_copy
