"""A model that is only partly cached loads as itself, or not at all."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.ingest import roster
from reasoning_consensus.llm.in_process.embedder import Embedder
from reasoning_consensus.llm.in_process.entailment import Entailer
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER, DEFAULT_ENTAILMENT

LONG = "The tenant paid the rent late. " * 60 + "Penguins cannot fly. " * 30


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Gives a model's snapshot in a cache of the test's own, with the hub out of reach."""

    def copy(name):
        whole = Path(huggingface_hub.try_to_load_from_cache(name, "config.json")).parent
        repository = tmp_path / whole.parents[1].name
        snapshot = repository / "snapshots" / whole.name
        shutil.copytree(whole, snapshot, copy_function=lambda file, to: Path(to).symlink_to(file))
        (repository / "refs").mkdir()
        (repository / "refs" / "main").write_text(whole.name)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        return snapshot

    return copy


@pytest.fixture
def expected():
    return roster.Embedder(DEFAULT_EMBEDDER).embed_one(LONG)


@pytest.mark.parametrize("name", [DEFAULT_EMBEDDER, "all-MiniLM-L6-v2"])
def test_a_whole_cache_needs_no_hub(expected, cached, name):
    cached(DEFAULT_EMBEDDER)

    np.testing.assert_allclose(Embedder(name).embed_one(LONG), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        (DEFAULT_EMBEDDER, ["modules.json"]),
        ("all-MiniLM-L6-v2", ["modules.json"]),
        (DEFAULT_EMBEDDER, ["sentence_bert_config.json"]),
        (DEFAULT_EMBEDDER, ["config_sentence_transformers.json"]),
        (DEFAULT_EMBEDDER, ["1_Pooling/config.json"]),
        (DEFAULT_EMBEDDER, ["tokenizer.json", "vocab.txt"]),
    ],
)
@pytest.mark.usefixtures("expected")
def test_a_part_is_refused_while_the_hub_is_out_of_reach(cached, name, lost):
    snapshot = cached(DEFAULT_EMBEDDER)
    for file in lost:
        (snapshot / file).unlink()

    with pytest.raises(ServiceError, match="Cannot load the embedding model"):
        Embedder(name)


def test_what_is_missing_is_fetched_from_the_cached_commit(expected, cached, monkeypatch):
    snapshot, asked = cached(DEFAULT_EMBEDDER), []
    aside = (snapshot / "modules.json").rename(snapshot / "aside")
    (snapshot / "config_sentence_transformers.json").unlink()

    def download(_, file, revision, cache_dir):
        asked.append((file, revision))
        if file != "modules.json":
            absent = OSError("not found")
            absent.response = SimpleNamespace(status_code=404)
            raise absent
        aside.rename(snapshot / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)

    np.testing.assert_allclose(Embedder(DEFAULT_EMBEDDER).embed_one(LONG), expected, atol=1e-5)
    assert asked[0] == ("modules.json", snapshot.name)


def test_the_entailment_model_does_not_load_without_its_vocabulary(cached):
    roster.Entailer(DEFAULT_ENTAILMENT)
    snapshot = cached(DEFAULT_ENTAILMENT)
    for file in ("tokenizer.json", "spm.model"):
        (snapshot / file).unlink(missing_ok=True)

    with pytest.raises(ServiceError, match="Cannot load the entailment model"):
        Entailer(DEFAULT_ENTAILMENT)
