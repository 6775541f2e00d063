"""The OpenAPI document is true: of generated requests, of its examples and of the docs."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from reasoning_consensus.api import openapi
from reasoning_consensus.ingest.work import heartbeat
from tests.support.builders import worked_example
from tests.support.serving import path, serving, settled

SETTINGS = """
[[operations]]
include-operation-id-regex = "^(?!delete_question)"
[operations.parameters]
"query.wait" = 0.01
"path.id" = { dictionary = "ids", probability = 0.7 }
[dictionaries.ids]
values = ["q"]
"""


def test_schemathesis_finds_no_server_error_and_no_response_outside_the_schema(store, tmp_path):
    store.ingest(worked_example())
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    with serving(work=False) as api:
        run = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{api.base_url}/openapi.json", "--seed=1", "--generation-database=none"),
                f"--checks={checks},response_schema_conformance,response_headers_conformance",
                f"--phases={os.environ.get('FUZZ_PHASES', 'examples,fuzzing')}",
                f"--max-examples={os.environ.get('FUZZ_EXAMPLES', 15)}",
                "--suppress-health-check=all",
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        operations = sum(map(len, api.get("/openapi.json").json()["paths"].values()))

    assert run.returncode == 0, run.stdout + run.stderr
    assert f"Tested: {operations}" in run.stdout


@pytest.fixture
def responses(cypher, monkeypatch):
    """What the OpenAPI page's own example requests give."""
    monkeypatch.setenv("CONSENSUS_API_KEYS", "example:write:" + "k" * 16)
    monkeypatch.setattr(heartbeat, "LIFE_SECONDS", 3600)  # or rates would come and go with time
    monkeypatch.setattr(heartbeat.socket, "gethostname", lambda: "server")
    with serving() as api:
        api.headers["Authorization"] = "Bearer " + "k" * 16

        def get(url):
            return api.get(url).json()

        submitted = api.post("/v1/questions", json=openapi.SUBMISSIONS["recorded"]["value"])
        found = {"submit_question": submitted.json(), "read_question": settled(api, submitted)}
        for operation, part in {
            "read_consensus": "/consensus",
            "read_proofs": "/proofs",
            "read_graph": "/graph",
            "read_narrative": "/narrative",
            "read_claim": "/claims/answer:B",
            "list_traces": "/traces?limit=1",
            "list_revisions": "/revisions",
        }.items():
            found[operation] = get(path("prime", part))
        review = openapi.OVERRIDES["review"]["value"]
        found |= {
            "list_questions": get("/v1/questions"),
            "list_changes": get("/v1/changes"),
            "list_models": get("/v1/models"),
            "list_queries": get("/v1/queries")[:1],
            "read_status": get("/v1/status"),
            "search": get("/v1/search?q=factors of 91&k=1"),
            "run_query": api.post("/v1/queries/model_figures").json(),
            "run_cypher": api.post("/v1/cypher", json=openapi.CYPHER).json(),
            "preview_override": api.post(path("prime", "/overrides/preview"), json=review).json(),
            "override": api.post(path("prime", "/overrides"), json=review).json(),
            "read_log": get(path("prime", "/log")),
            "read_unaltered": get(path("prime", "/unaltered")),
            "add_traces": api.post(path("prime", "/traces"), json=openapi.NEW_TRACES).json(),
            "retry": api.post("/v1/retry", json={}).json(),
            "read_caller": get("/v1/caller"),
            "typeset_formulas": api.post("/v1/formulas", json=openapi.TEXTS).json(),
            "liveness": get("/healthz"),
            "readiness": get("/readyz"),
            "problem": get(path("composite")),
        }
        api.delete(path("prime", "?reviewed=true"))
        found["list_deletions"] = get("/v1/deletions?id=prime")
        if os.environ.get("RECORD_RESPONSES"):
            lines = (f"{json.dumps(name)}: {json.dumps(found[name])}" for name in sorted(found))
            openapi.RESPONSES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        yield found, get("/openapi.json")


def shape(value):
    if isinstance(value, dict):
        return {key: shape(part) for key, part in value.items()}
    return [shape(part) for part in value[:1]] if isinstance(value, list) else None


def test_each_response_has_an_example_that_is_up_to_date(responses):
    found, document = responses
    recorded = json.loads(openapi.RESPONSES.read_text())

    assert shape(recorded) == shape(found), "Run this test with RECORD_RESPONSES=1."
    assert found["run_cypher"]["rows"] == [{"id": "prime", "answer": "B"}]
    for operation in (o for methods in document["paths"].values() for o in methods.values()):
        success = operation["responses"][min(operation["responses"])]
        if content := success.get("content", {}).get("application/json"):
            schema = content["schema"] | {"components": document["components"]}
            jsonschema_rs.validate(schema, content["example"])
    assert "HTTPValidationError" not in document["components"]["schemas"]

    listed = re.findall(
        r"^\| `([A-Z]+) (\S+)`", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.M
    )
    paths = document["paths"]
    assert set(listed) == {(method.upper(), url) for url in paths for method in paths[url]}
