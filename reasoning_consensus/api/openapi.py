"""What FastAPI cannot tell by itself: the schema of errors, and model-written examples."""

import json
from pathlib import Path
from typing import Any

from fastapi.openapi.models import Example

from reasoning_consensus.api.problems import Problem

# Real responses, by operation. tests/api/test_api_schema.py checks and records them.
RESPONSES = Path(__file__).with_name("responses.json")

QUESTION = {
    "id": "prime",
    "collection": "maths",
    "question": "Is 91 prime?",
    "choices": ["Yes", "No"],
}
TRACES = [
    {"model": "model-a", "text": "91 is 7 times 13. So it is not prime. The answer is (B)."},
    {"model": "model-b", "text": "91 is 7 times 13. The answer is (B)."},
]

SUBMISSIONS: dict[str, Example] = {
    "recorded": {"summary": "With recorded traces", "value": QUESTION | {"traces": TRACES}},
    "sampled": {"summary": "For the server's models to answer", "value": QUESTION},
}
NEW_TRACES = {"traces": [{"model": "model-c", "text": "91 is odd. The answer is (A)."}]}
OVERRIDES: dict[str, Example] = {
    "reject": {
        "summary": "Reject a claim",
        "value": {"action": "reject_claim", "claim": "k1", "reason": "Unchecked.", "revision": 1},
    },
    "review": {"summary": "Mark as reviewed", "value": {"action": "review"}},
    "undo": {"summary": "Undo", "value": {"action": "undo", "entry": 1, "reason": "Checked."}},
}
TEXTS: dict[str, Any] = {"texts": ["So $x^2 = 91$."]}
CYPHER = {
    "query": "MATCH (q:Question {collection: $collection}) RETURN q.id AS id, q.answer AS answer",
    "parameters": {"collection": "maths"},
}


def completed(document: dict[str, Any]) -> dict[str, Any]:
    """Changes it in place, since FastAPI keeps and serves that very dict."""
    examples = json.loads(RESPONSES.read_text(encoding="utf-8"))
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas = document["components"]["schemas"]
    schemas |= problem.pop("$defs") | {"Problem": problem | {"examples": [examples["problem"]]}}
    for path in document["paths"].values():
        for operation in path.values():
            success = operation["responses"][min(operation["responses"])]
            if example := examples.get(operation["operationId"]):
                success["content"]["application/json"]["example"] = example
    return document
