"""What analysts find in the graph."""

from pathlib import Path

import pytest

import reasoning_consensus
from reasoning_consensus import NotFoundError
from tests.support.builders import demo_lines, question, stating, trace, worked_example

MASSES = Path(reasoning_consensus.__file__).parent / "cypher/library/attestation_masses.cypher"

CYCLIC = question(
    *[trace("X", "f; a < f; b < a; x < b", "big")] * 2,
    trace("X", "g; b < g; a < b ! g; x < a", "small"),
    trace("Y", "b; f ! b; y < f", "small"),
    trace(None, "f; z < f"),
    id="cyclic",
    gold="X",
)


@pytest.mark.parametrize("priors", [None, {"big": 2.5, "small": 0.3, "example-small": 0.1}])
def test_cypher_computes_the_same_masses_as_python(store, cypher, priors):
    store.ingest(CYCLIC, worked_example(), *demo_lines(), priors=priors)

    for summary in store.list():
        rows = cypher(MASSES.read_text(), id=summary.id)
        assert {row["claim"]: (row["mass"], row["defeat_mass"]) for row in rows} == {
            claim.id: pytest.approx((claim.mass, claim.defeat_mass), abs=1e-12)
            for claim in store.show(summary.id).claims
        }


def test_the_answer_and_its_proofs_are_stored_beside_the_majority(store, cypher):
    store.ingest(worked_example(gold="yes"), priors={"other": 7})

    assert cypher(
        """MATCH (q:Question)-[:HAS_ANSWER]->(a:Claim:Answer)-[:HAS_PROOF]->(p {kind: 'strongest'})
        MATCH (p)-[:USES]->(:Bundle)-[:SUPPORTS]->(c:Claim)
        WITH q, a, c ORDER BY a.rank, c.id
        RETURN q.answer AS won, q.majority AS majority, a.outcome AS outcome,
               collect(c.id) AS ids"""
    ) == [
        {"won": "NO", "majority": "YES", "outcome": "wrong", "ids": ["answer:NO", "g", "no"]},
        {
            "won": "NO",
            "majority": "YES",
            "outcome": "right",
            "ids": ["answer:YES", "f", "g", "r", "yes"],
        },
    ]


def test_the_obvious_queries_give_the_right_numbers(store, cypher):
    store.ingest(CYCLIC)

    assert cypher(
        """MATCH (p:Claim)-[:PREMISE_OF]->(b:Bundle)-[:DROPPED]->(c)
        RETURN p.id AS premise, b.kind AS kind, c.id AS target ORDER BY target"""
    ) == [
        {"premise": "b", "kind": "support", "target": "a"},
        {"premise": "b", "kind": "defeat", "target": "f"},
    ]
    assert cypher("MATCH (c:Claim)-[:PREMISE_OF|SUPPORTS|DEFEATS]->+(c) RETURN c") == []
    assert cypher("MATCH (t:Trace) RETURN t.outcome AS is, count(*) AS n ORDER BY is") == [
        {"is": "no verdict", "n": 1},
        {"is": "right", "n": 3},
        {"is": "wrong", "n": 1},
    ]


def test_each_traces_own_dag_can_be_walked(store, cypher):
    store.ingest(worked_example())

    assert cypher(
        """MATCH (:Model {name: 'other'})<-[:BY]-()-[:HAS_STEP]->(s:Step:Conclusion)<-[r]-(p:Step)
        RETURN p.id AS premise, type(r) AS link ORDER BY premise"""
    ) == [{"premise": "d", "link": "STEP_DEFEATS"}, {"premise": "g", "link": "STEP_SUPPORTS"}]


def test_every_merge_records_its_similarity_and_judge(store, cypher):
    signed, reworded = (
        "The landlord signed the lease on Monday.",
        "On Monday the landlord signed the lease.",
    )
    store.ingest(question(stating(signed)), worked_example(id="given"))
    store.ingest(question(stating(signed, model="n"), stating(reworded)))

    first, identical, same = cypher(
        """MATCH (:Question {id: 'q'})-[:HAS_CLAIM]->(:Fact)<-[m:MEMBER_OF]-(:Step)
        MATCH (matched:Step {uid: m.matched})
        RETURN m.verdict AS verdict, m.judge AS judge, m.similarity AS cosine, matched.text AS text
        ORDER BY verdict"""
    )
    assert [m["verdict"] for m in (first, identical, same)] == ["first", "identical", "same"]
    assert (identical["judge"], identical["cosine"]) == ("identical text", 1)
    assert (same["judge"], same["text"]) == ("rules-3", signed)
    assert 0.9 < same["cosine"] < 1
    assert cypher(
        """MATCH (:Question {id: 'given'})-[:HAS_CLAIM]->()<-[m:MEMBER_OF]-()
        RETURN DISTINCT m.judge AS judge, m.similarity AS cosine"""
    ) == [{"judge": "given", "cosine": 1}]


def test_deletion_erases_everything_and_spares_other_questions(store, cypher):
    labels = "MATCH (n:!ConsensusChange) RETURN labels(n)[0] AS label, count(*) AS n ORDER BY label"
    store.ingest(worked_example())
    alone = cypher(labels)
    store.ingest(CYCLIC)
    store.ingest(CYCLIC | {"traces": [trace("X", "x", "big", text="f; a < f; b < a; x < b")]})

    with pytest.raises(NotFoundError):
        store.delete("q", "mistyped")
    assert store.delete("cyclic") == 1
    assert cypher(labels) == alone

    store.delete("q")
    assert cypher(labels) == [{"label": "ConsensusSchema", "n": 1}]


def test_other_data_in_the_database_is_left_alone(store, cypher):
    cypher(
        """CREATE (:Trace:Theirs {text: 't'})-[:ABOUT]->
                  (:Question:Theirs {id: 'q', uid: 'u', collection: 'default', status: 'failed'})
                  -[:HAS_CLAIM]->(:Claim:Theirs), (:Model:Theirs {name: 'big'})"""
    )
    theirs = "MATCH (n:Theirs) RETURN n, COUNT { (n)--() } AS degree ORDER BY elementId(n)"
    before = cypher(theirs)

    store.ingest(worked_example())
    assert (store.show("q").answer, len(list(store.export()))) == ("YES", 1)
    assert (store.status().questions, store.status().failures) == (1, [])
    assert store.delete(collection="default") == 1

    assert cypher(theirs) == before


def test_text_stays_text(store, cypher):
    text = "'}) DETACH DELETE q // `x` $uid \x00 \\"
    line = question(stating(text, model=text, answer=text), id=text, collection=text)

    store.ingest(line)

    assert store.show(text, collection=text).answer == text
    assert cypher("MATCH (c:Claim:Fact) RETURN c.text AS text") == [{"text": text}]
