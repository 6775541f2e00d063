"""The stages, in order. Each is an async function of one question.

A question is at the first stage whose evidence it lacks, so any stage may be cut off at any moment,
or run twice, and the result is the same. A new stage therefore also needs its name in `Stage`
(records/recipes.py), and the evidence that it supplies in cypher/statements/work/advance.cypher.
"""

from collections.abc import Awaitable, Callable

from reasoning_consensus.ingest.stages.embed import embed
from reasoning_consensus.ingest.stages.extract import extract
from reasoning_consensus.ingest.stages.job import Job
from reasoning_consensus.ingest.stages.merge import merge
from reasoning_consensus.ingest.stages.sample import sample
from reasoning_consensus.ingest.stages.score import score
from reasoning_consensus.records.recipes import Stage

STAGES: dict[Stage, Callable[[Job], Awaitable[None]]] = {
    "sample": sample,  # traces from each model of the panel, where the input gave none
    "extract": extract,  # a DAG for each trace with a verdict, or the reason for none
    "embed": embed,  # a vector for each step
    "merge": merge,  # a cluster for each step, and the steps that contradict each other
    "score": score,  # claims, weights, answers and proofs, as a new revision
}
