"""The extract stage: a DAG for each trace with a verdict, or the reason why there is none."""

import asyncio
from dataclasses import replace

from reasoning_consensus.ingest.checks import check_size
from reasoning_consensus.ingest.extractor import Extractor
from reasoning_consensus.ingest.job import Job
from reasoning_consensus.records.dags import InvalidDag
from reasoning_consensus.records.evidence import Extraction, Trace
from reasoning_consensus.records.questions import Question
from reasoning_consensus.store.evidence import add_extractions, read_evidence


async def extract(job: Job) -> None:
    evidence = await asyncio.to_thread(job.db.read, lambda tx: read_evidence(tx, job.uid))
    if not evidence:
        return
    extractor = job.models.extractor(job.recipe.extractor)
    tasks = [
        asyncio.create_task(_extracted(extractor, evidence.question, trace, trace.verdict))
        for trace in evidence.traces
        if trace.verdict and trace.verdict_key and not trace.extraction
    ]
    if not tasks:
        await _store(job, [])

    # Replies are stored as they arrive, and one that fails loses none of the others.
    known, waiting = {trace.id: trace for trace in evidence.traces}, set(tasks)
    try:
        while waiting:
            arrived, waiting = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if traces := [task.result() for task in arrived if not task.exception()]:
                known |= {trace.id: trace for trace in traces}
                check_size(list(known.values()))
                await _store(job, traces)
    finally:
        for task in waiting:
            task.cancel()
    await asyncio.gather(*tasks)


async def _extracted(extractor: Extractor, question: Question, trace: Trace, verdict: str) -> Trace:
    try:
        dag = await extractor.extract(question, trace.text, verdict)
    except InvalidDag as error:
        extraction = Extraction(extractor=extractor.name, error=f"not extracted: {error}")
    else:
        extraction = Extraction.checked(extractor.name, dag.model_dump(mode="json"), trace.text)
    return replace(trace, extraction=extraction)


async def _store(job: Job, traces: list[Trace]) -> None:
    await job.write(lambda tx, _: add_extractions(tx, job.uid, traces))
