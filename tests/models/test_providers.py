"""Each block of settings in docs/providers.md, against an imitation of its provider."""

import asyncio
import re
import tomllib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from reasoning_consensus import Consensus
from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import Model
from reasoning_consensus.ingest.probes import PROBES
from reasoning_consensus.llm.checks import check_models
from tests.support.imitations import IMITATIONS, PROMPT, THOUGHT, WRITTEN
from tests.support.players import repairs

PAGE = (Path(__file__).parents[2] / "docs/providers.md").read_text()
BLOCKS = dict(re.findall(r"^### (\S+)\n[^#]*?```toml\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))


@pytest.fixture(params=IMITATIONS)
def provider(request):
    return request.param


@pytest.fixture
def roles(provider, llm, monkeypatch):
    """The provider's block in all three roles, with loopback for its host."""
    [table] = tomllib.loads(BLOCKS[provider])["generators"]
    address = urlsplit(Model(**table).endpoint)
    table["endpoint"] = address._replace(scheme="http", netloc=urlsplit(llm.url).netloc).geturl()
    if "api_key_env" in table:
        monkeypatch.setenv(table["api_key_env"], "a-key-for-tests")
    IMITATIONS[provider].install(llm, table["model"])
    return {"generators": [table | {"samples": 3}], "extractor": table, "judge": table}


def refused(caplog):
    """Each part, as often as it was said to be refused."""
    said = re.findall(r" refused (`.*?`) \(", caplog.text)
    return sorted(re.findall(r"`(\w+)`", " ".join(said)))


@pytest.mark.parametrize("only", [None, "generators", "extractor", "judge"])
def test_doctor_finds_no_fault(roles, only):
    settings = Settings(**({only: roles[only]} if only else roles))

    checks = asyncio.run(check_models(settings, PROBES))

    found = {(c.name, c.status) for c in checks if c.subject != "In this process"}
    assert {("model", "ok"), ("context", "ok")} <= found
    assert {status for _, status in found} == {"ok"}


def test_a_first_run_works_with_no_doctor_before_it(provider, roles, llm, cypher, caplog):
    with Consensus(**roles) as store:
        report = store.ingest(repairs("a"), repairs("b"))
        result = store.show("a")

    assert (report.done, report.partial, report.discarded) == (2, 0, {})
    assert (result.answer, result.traces_scored, report.unreadable_verdicts) == ("A", 3, 0)
    assert {cost.stage for cost in report.costs} == {"sample", "extract", "merge"}
    for cost in report.costs:
        assert cost.prompt_tokens == cost.requests * PROMPT
        assert cost.completion_tokens == cost.requests * (WRITTEN + THOUGHT)
    assert refused(caplog) == sorted(IMITATIONS[provider].refused)
    assert all(seen.body.keys() & {"max_tokens", "max_completion_tokens"} for seen in llm.seen)


@pytest.mark.parametrize(
    ("pasted", "deployment"),
    [
        ("https://r.openai.azure.com", "m"),
        ("https://r.openai.azure.com/openai/", "m"),
        ("https://r.openai.azure.com/openai/v1/", "m"),
        ("https://r.openai.azure.com/openai/v1/chat/completions?api-version=preview", "m"),
        ("https://r.openai.azure.com/openai/deployments/d", "d"),
        (
            "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=2024-10-21",
            "d",
        ),
        (
            "https://r.cognitiveservices.azure.com/openai/responses?api-version=2025-04-01-preview",
            "m",
        ),
        (
            "https://r.services.ai.azure.com/models/chat/completions?api-version=2024-05-01-preview",
            "m",
        ),
        ("https://r.services.ai.azure.com/api/projects/p", "m"),
    ],
)
def test_azures_addresses_are_taken_as_pasted(pasted, deployment):
    model = Model(model="m", endpoint=pasted)

    assert model.endpoint == f"https://{urlsplit(pasted).netloc}/openai/v1"
    assert (model.served_name, model.label) == (deployment, "m")
    assert Model(**model.model_dump()) == model


def test_an_older_azure_address_reaches_its_deployment(llm):
    IMITATIONS["Azure"].install(llm, "m")

    def model_check(deployment):
        path = f"/openai/deployments/{deployment}/chat/completions?api-version=2024-10-21"
        settings = Settings(judge={"model": "m", "endpoint": llm.url.replace("/v1", path)})
        return next(c for c in asyncio.run(check_models(settings, PROBES)) if c.name == "model")

    assert model_check("my-deployment").status == "ok"
    assert model_check("typo").fix.startswith("Set `deployment`")


def test_another_servers_path_is_left_alone():
    url = "http://127.0.0.1:1/openai/deployments/d"

    assert (Model(model="m", endpoint=url).endpoint, Model(model="m", endpoint=url).deployment) == (
        url,
        None,
    )


@pytest.mark.parametrize(
    "query", ["api-key=s3cret", "api-version=2024-10-21&api-key=s3cret", "api-version=s3cret"]
)
def test_a_key_in_an_address_is_still_refused(query):
    with pytest.raises(ValueError, match="holds a login or a query"):
        Model(model="m", endpoint=f"https://r.openai.azure.com/openai/v1?{query}")
