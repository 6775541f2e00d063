"""The paper's preset through the whole pipeline, on the stand-in for vLLM."""

import asyncio
from types import SimpleNamespace

import pytest

from reasoning_consensus import Consensus
from reasoning_consensus.config import load_settings
from reasoning_consensus.ingest import roster
from reasoning_consensus.llm.in_process import embedder, entailment
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from tests.support.fake_vllm import FakeVllm
from tests.support.players import repairs

SETTINGS = """
    MATCH (t:Trace)
    RETURN DISTINCT t {.temperature, .top_p, .top_k, .min_p, .repetition_penalty} AS used
"""


@pytest.fixture
def vllm(cypher, tmp_path, monkeypatch):
    fake = FakeVllm(tmp_path, "tests.support.players.play")
    monkeypatch.setenv("CONSENSUS_VLLM", str(fake.path))
    monkeypatch.setenv("CONSENSUS_EMBEDDER", DEFAULT_EMBEDDER)  # the preset's is a large download
    return fake


def test_the_presets_models_sample_alike_and_their_traces_say_how(vllm, cypher):
    with Consensus(preset="paper", samples=1) as store:
        assert store.ingest(repairs()).traces_added == 4

    plain = {"top_p": 1, "top_k": 0, "min_p": 0, "repetition_penalty": 1}
    assert cypher(SETTINGS) == [{"used": plain | {"temperature": 0.6}}]
    lines = [" ".join(start["argv"]) for start in vllm.starts()]
    assert ["--generation-config vllm" in line for line in lines] == [True] * 5


def test_the_embedder_and_the_entailment_model_know_what_vllm_leaves(db, monkeypatch):
    shares = []
    for module in (embedder, entailment):
        monkeypatch.setattr(
            module, "device_for", lambda _, __, share: shares.append(share) or "cpu"
        )
    monkeypatch.setattr(roster, "Embedder", embedder.Embedder)
    monkeypatch.setattr(roster, "Entailer", entailment.Entailer)
    greedy = {"model": "m", "managed": True, "vllm_args": ["--gpu-memory-utilization", "0.75"]}

    link = SimpleNamespace(settings=load_settings(quality_judge=greedy), db=db)
    models = roster.Models(link)
    models.embedder(DEFAULT_EMBEDDER).result()
    asyncio.run(models.infer([("It rains.", "It is dry.")]))

    assert shares == [0.25, 0.25]
