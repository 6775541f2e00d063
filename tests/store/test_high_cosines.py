"""An embedder under which all sentences look alike, as under e5, merges as the default does."""

import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Dense

from reasoning_consensus import Consensus
from reasoning_consensus.ingest import roster
from reasoning_consensus.ingest.stages import merge
from reasoning_consensus.llm.in_process.cosines import CosineScale
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from reasoning_consensus.store.vectors import index_name
from tests.support.builders import question, stating

SIGNED = "The landlord signed the lease on Monday.", "On Monday the landlord signed the lease."
LINE = question(stating(SIGNED[0], "Ice floats."), stating(SIGNED[1], "Owls hunt mice."))
RECORDED = """
    MATCH (s:Step)-[m:MEMBER_OF {verdict: 'same'}]->(), (matched:Step {uid: m.matched})
    RETURN m.similarity AS recorded, 2 * vector.similarity.cosine(s[$key], matched[$key]) - 1 AS own
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The default model, with one direction added to all its vectors."""
    path = str(tmp_path_factory.mktemp("models") / "high")
    shift = Dense(
        384,
        384,
        activation_function=torch.nn.Identity(),
        init_weight=torch.eye(384),
        init_bias=torch.full([384], 0.085),
    )
    model = SentenceTransformer(DEFAULT_EMBEDDER)
    model.append(shift)
    model.save(path, create_model_card=False)
    return path


@pytest.fixture
def candidates(folder, cypher, monkeypatch):
    """Those of each merge, with that embedder."""
    seen, merge_steps = [], merge.merge_steps
    monkeypatch.setenv("CONSENSUS_EMBEDDER", folder)
    monkeypatch.setattr(merge, "merge_steps", lambda *of: seen.extend(of[2]) or merge_steps(*of))
    yield seen
    cypher(f"DROP INDEX {index_name(folder)} IF EXISTS")


def test_only_a_high_model_is_rescaled(folder):
    assert roster.Embedder(DEFAULT_EMBEDDER).scale == CosineScale(0)
    assert roster.Embedder(folder).scale.floor == pytest.approx(0.75, abs=0.03)


def test_unrelated_steps_are_no_candidates_and_its_own_cosine_is_recorded(
    folder, candidates, cypher
):
    with Consensus() as store:
        store.ingest(LINE)

    [row] = cypher(RECORDED, key=index_name(folder))
    assert {pair.left for pair in candidates} == set(SIGNED)
    assert row["recorded"] == pytest.approx(row["own"], abs=1e-4)
    assert candidates[0].similarity < row["own"] - 0.005


def test_a_threshold_that_was_chosen_for_it_is_its_own_cosine(candidates, monkeypatch):
    monkeypatch.setenv("CONSENSUS_MIN_SIMILARITY", "0.6")
    with Consensus() as store:
        store.ingest(LINE)

    assert len(candidates) == 4 * 3
