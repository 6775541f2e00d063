"""Finding claims by meaning."""

import json
from itertools import product

import numpy as np
import pytest

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.recipes import DEFAULT_EMBEDDER
from reasoning_consensus.store import vectors
from tests.support.builders import question, stating

LATE = "The notice arrived too late."
STEPS = """
    MATCH (s:Step)-[:MEMBER_OF]->(c:Claim)
    RETURN s.text AS text, s.embedding_all_minilm_l6_v2 AS vector, c {.*} AS claim
"""


@pytest.fixture
def claims(store):
    """Copies of one sentence crowd the index, and the nearest of all belongs to no claim."""
    crowd = [stating(LATE) for _ in range(8)]
    rare = stating("The letter was delayed in the post.", "Ice floats on water.", answer="NO")
    unscored = stating("A late notice.", answer=None)
    store.ingest(
        question(*crowd, rare, unscored, id="lease", collection="law"),
        question(stating("Salt lowers the freezing point.", LATE), id="ice", collection="lab"),
    )


def test_filters_lose_no_hits(claims, db, cypher, monkeypatch):
    steps = cypher(STEPS)
    vector = np.array(next(s["vector"] for s in steps if s["text"] == LATE), dtype=np.float32)
    filters = list(product((None, "law"), (None, "Fact", "Planning"), (None, 0.5)))

    # Wide enough at once, after widening, and never.
    for limits, (collection, type, weight) in product([(1000,), (2, 1000), (2, 4)], filters):
        monkeypatch.setattr(vectors, "_LIMITS", limits)
        cosines = {
            claim["uid"]: max(vector @ s["vector"] for s in steps if s["claim"] == claim)
            for claim in (step["claim"] for step in steps)
            if collection in (None, claim["collection"])
            and type in (None, claim["type"])
            and claim["weight"] >= (weight or 0)
        }

        hits = vectors.search_claims(
            db, DEFAULT_EMBEDDER, vector, k=3, collection=collection, type=type, min_weight=weight
        )

        best = pytest.approx(sorted(cosines.values(), reverse=True)[:3], abs=1e-3)
        assert [hit.similarity for hit in hits] == best
        assert [cosines[hit.uid] for hit in hits] == best
        assert len({hit.uid for hit in hits}) == len(hits)

    with pytest.raises(InputError, match="Nothing in the store was embedded with other"):
        vectors.search_claims(db, "other", vector, k=3, collection=None, type=None, min_weight=None)


def test_the_command(claims, cli):
    [hit] = json.loads(cli("search 'A late notice.' -k 1 --collection law --json").out)
    shown = cli("search 'frozen water' --limit 1 --type fact --min-weight 0.5").prose

    assert (hit["text"], hit["wording"], hit["type"], hit["traces"]) == (LATE, LATE, "Fact", 8)
    assert (hit["question_id"], hit["collection"]) == ("lease", "law")
    assert 0.6 < hit["similarity"] < 1
    assert "Salt lowers the freezing point. ice in lab: Fact" in shown
    assert "No claim was found" in cli("search ice --type Planning").err
    for bad in ("-k 101", "--type Answer", "--min-weight nan", "--collection none"):
        assert cli(f"search ice {bad}").status == 2, bad
