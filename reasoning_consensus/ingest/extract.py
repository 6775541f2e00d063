"""The extract stage: a DAG for each trace with a verdict, or the reason why there is none."""

from dataclasses import replace

from reasoning_consensus.ingest.arrivals import store_arrivals
from reasoning_consensus.ingest.checks import check_size
from reasoning_consensus.ingest.extractor import Extractor
from reasoning_consensus.ingest.job import Job
from reasoning_consensus.records.dags import InvalidDag
from reasoning_consensus.records.evidence import Extraction, Trace
from reasoning_consensus.records.questions import Question
from reasoning_consensus.store.evidence import add_extractions, read_evidence


async def extract(job: Job) -> None:
    evidence = await job.read(lambda tx: read_evidence(tx, job.uid))
    if not evidence:
        return
    extractor = job.models.extractor(job.recipe.extractor, job.ask)
    known = {trace.id: trace for trace in evidence.traces}

    async def store(traces: list[Trace]) -> None:
        known.update({trace.id: trace for trace in traces})
        check_size(list(known.values()))
        await job.write(lambda tx, _: add_extractions(tx, job.uid, traces))

    calls = [
        _extracted(extractor, evidence.question, trace, trace.verdict)
        for trace in evidence.traces
        if trace.verdict and trace.verdict_key and not trace.extraction
    ]
    await (store_arrivals(calls, store) if calls else store([]))


async def _extracted(extractor: Extractor, question: Question, trace: Trace, verdict: str) -> Trace:
    try:
        dag = await extractor.extract(question, trace.text, verdict)
    except InvalidDag as error:
        extraction = Extraction(extractor=extractor.name, error=f"not extracted: {error}")
    else:
        extraction = Extraction.checked(extractor.name, dag.model_dump(mode="json"), trace.text)
    return replace(trace, extraction=extraction)
