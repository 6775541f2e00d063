"""The extract stage: a DAG for each trace with a verdict, or the reason why there is none."""

from collections.abc import Iterable
from dataclasses import replace

from reasoning_consensus.extraction import Extractor
from reasoning_consensus.ingest.intake.plans import check_size
from reasoning_consensus.ingest.stages.job import Job, store_arrivals
from reasoning_consensus.ingest.stages.sample import update_owed
from reasoning_consensus.records.dags import InvalidDag
from reasoning_consensus.records.evidence import NOT_EXTRACTED, Extraction, Trace
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import BUILTIN
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import Locked
from reasoning_consensus.store.traces import add_extractions, earlier_extractions, read_evidence


async def extract(job: Job) -> None:
    evidence = await job.read(lambda tx: read_evidence(tx, job.uid))
    if not evidence:
        return
    extractor = job.models.extractor(job.recipe.extractor, job.ask)
    known = {trace.id: trace for trace in evidence.traces}
    is_paid, earlier = job.recipe.extractor != BUILTIN, {}
    if is_paid:
        earlier = await job.read(lambda tx: earlier_extractions(tx, job.uid, extractor.name))

    async def store(traces: list[Trace]) -> None:
        known.update({trace.id: trace for trace in traces})
        check_size(list(known.values()))

        def write(tx: Transaction, state: Locked) -> None:
            add_extractions(tx, job.uid, traces)
            if evidence.saved and "traces sampled" in state.causes and _lost_votes(known.values()):
                update_owed(tx, job.uid)  # the answer may no longer be settled

        await job.write(write)

    async def call(trace: Trace, verdict: str) -> Trace:
        if trace.id in earlier:
            return replace(trace, extraction=earlier[trace.id])
        extraction = await _extraction(extractor, evidence.question, trace, verdict)
        if is_paid:
            job.note_reply(job.models.served("extract", job.recipe.extractor), extraction.error)
        return replace(trace, extraction=extraction)

    calls = [
        call(trace, trace.verdict)
        for trace in evidence.traces
        if trace.verdict and trace.verdict_key and not trace.extraction
    ]
    await (store_arrivals(calls, store) if calls else store([]))


def _lost_votes(traces: Iterable[Trace]) -> bool:
    """Known only once all are extracted, so that their order of arrival does not matter."""
    voting = [trace for trace in traces if trace.verdict_key]
    return all(trace.extraction for trace in voting) and not all(trace.dag for trace in voting)


async def _extraction(
    extractor: Extractor, question: Question, trace: Trace, verdict: str
) -> Extraction:
    try:
        dag = await extractor.extract(question, trace.text, verdict)
    except InvalidDag as error:
        return Extraction(extractor=extractor.name, error=f"{NOT_EXTRACTED}: {error}")
    return Extraction.checked(extractor.name, dag.model_dump(mode="json"), trace.text)
