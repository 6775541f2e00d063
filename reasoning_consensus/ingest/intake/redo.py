"""Take up a stored question again: `redo` with another extractor or judge, or `retry` as it is."""

from dataclasses import replace
from typing import NamedTuple

from reasoning_consensus.config import Settings
from reasoning_consensus.ingest.intake.plans import Plan, recipe_for
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.ingest.stages.merge import IDENTICAL
from reasoning_consensus.records.evidence import GIVEN, Trace
from reasoning_consensus.records.recipes import BUILTIN
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.judgements import count_unreadable, delete_unreadable
from reasoning_consensus.store.locking import lock
from reasoning_consensus.store.panels import read_standing
from reasoning_consensus.store.steps import SAME_ANSWER, clear_clusters, read_judges
from reasoning_consensus.store.traces import read_evidence


class Redo(NamedTuple):
    plan: Plan
    merges_afresh: bool


class RedoScope(NamedTuple):
    given: bool  # also the DAGs and clusters that came with the input
    failures: bool  # also what these same models had to discard, or left unreadable


def redo(models: Models, uid: str, scope: RedoScope, tx: Transaction) -> Plan | None:
    """None if the question has been deleted."""
    planned = plan_redo(models, uid, scope, tx) if lock(tx, uid) else None
    if not planned:
        return None
    if planned.merges_afresh:
        clear_clusters(tx, uid, scope.given and bool(models.settings.judge))
    if planned.merges_afresh and scope.failures and models.settings.judge:
        delete_unreadable(tx, uid, planned.plan.recipe.judge)
    planned.plan.apply(tx)
    return planned.plan


def plan_redo(models: Models, uid: str, scope: RedoScope, tx: Transaction) -> Redo | None:
    """It only reads."""
    standing, before = read_standing(tx, uid), read_evidence(tx, uid)
    if not (standing and before):
        return None
    recipe = recipe_for(models.settings, standing)
    extractor, judge = models.extractor_name(recipe), models.judge_name(recipe)

    def is_stale(trace: Trace) -> bool:
        if not (models.settings.extractor and trace.extraction and trace.verdict_key):
            return False
        if trace.extraction.extractor == GIVEN:
            return scope.given
        # A model that failed may since have been given a longer context; rules fail alike.
        retried = scope.failures and trace.extraction.error and recipe.extractor != BUILTIN
        return trace.extraction.extractor != extractor or bool(retried)

    stale = {trace.id for trace in before.traces if is_stale(trace)}
    traces = tuple(replace(t, extraction=None) if t.id in stale else t for t in before.traces)
    kept = {judge, IDENTICAL, SAME_ANSWER} | (set() if scope.given else {GIVEN})
    misjudged = bool(models.settings.judge) and bool(
        read_judges(tx, uid) - kept or (scope.failures and count_unreadable(tx, uid, recipe.judge))
    )
    causes = [f"extracted by {extractor}"] * bool(stale) + [f"judged by {judge}"] * misjudged
    # Steps that are left would otherwise keep clusters that lost steps had founded or bridged.
    loses_steps = any(trace.dag for trace in before.traces if trace.id in stale)
    plan = Plan(before, replace(before, traces=traces), recipe, standing, causes)
    return Redo(plan, merges_afresh=misjudged or loses_steps)


def retry(settings: Settings, payer: Payer | None, uid: str, tx: Transaction) -> Plan | None:
    """None if the question has been deleted. It keeps its panel."""
    if not lock(tx, uid):
        return None
    standing, before = read_standing(tx, uid), read_evidence(tx, uid)
    assert standing
    assert before
    recipe = recipe_for(settings, standing)
    missing = tuple(entry for entry in before.missing or () if entry.model not in recipe.panel)
    causes = ["missing samples changed"] * bool(before.traces and missing != before.missing)
    plan = Plan(before, replace(before, missing=missing), recipe, standing, causes)
    plan = plan.charged(payer, standing.recipe.budget)
    plan.apply(tx)
    return plan
