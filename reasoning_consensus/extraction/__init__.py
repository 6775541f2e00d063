"""Turn one trace into a DAG of steps: by rules (`rules/`), or with an LLM (`llm_extractor.py`)."""

from typing import Protocol

from reasoning_consensus.records.dags import Dag
from reasoning_consensus.records.questions import Question


class Extractor(Protocol):
    name: str  # stored with each extraction; it changes whenever the output would

    async def extract(self, question: Question, text: str, verdict: str) -> Dag:
        """The DAG of one trace, concluding `verdict`. The caller validates it.

        Raises InvalidDag, with the reason, for a trace that cannot be extracted.
        """
        ...
