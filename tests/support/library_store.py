"""A store small enough to work out by hand, with every case that could spoil a count."""

from tests.support.builders import question, trace, worked_example

WRITING, REWORDED = "A lease must be in writing.", "The lease must be in writing."

MISLED = [
    trace("N", "m; e; n < m+e", "other"),
    trace("M", "m; k < m; z < k", "big"),
    trace("M", "m; k < m; z < k", "small"),
]

MAIN = [
    worked_example(id="worked", gold="YES"),
    # B weighs 0.064 and A, with more votes, 0.0144. The last two traces are discarded.
    question(
        *[trace("B", "p; b < p", "big")] * 2,
        trace("A", "u; u2 < u; a < u2", "other"),
        trace("A", "v; v2 < v; a < v2", "other"),
        trace("A", "w; w2 < w; a < w2", "small"),
        trace(None, "p; z < p", "small"),
        trace("B", "b < b", "other"),
        id="upset",
        gold="B",
    ),
    question(trace("X", "f; x < f", "big"), trace("Y", "g; y < g", "small"), id="tie"),
    # M weighs 8/27 and N 1/27.
    question(*MISLED, id="misled", gold="N"),
    # X weighs 8/27 and Y 3/27. The defeat of b closes a cycle, and is dropped.
    question(
        trace("X", "f; j < f; b ! j; x < j", "big"),
        trace("X", "b; j < b; c < j; x < c", "small"),
        trace("Y", "b; y < b", "other"),
        id="stitched",
        gold="X",
    ),
    question(trace(None, "f; z < f", "mute"), id="void", gold="Y"),
    question(id="empty", gold="Y"),
]

SIDE = [
    # An id that MAIN has too. B weighs 0.008, and A and C, which tie on votes, 0.0064 each.
    question(
        trace("B", "p; b < p"),
        *[trace("A", f"{x}; {x}2 < {x}; a < {x}2") for x in "st"],
        *[trace("C", f"{x}; {x}2 < {x}; c < {x}2") for x in "uv"],
        id="worked",
        gold="A",
    ),
    question(trace("X", "f; x < f"), trace("X", "g; x < g"), id="pair"),
    question(trace("X", "f; x < f"), trace("X", "x"), id="bare"),
]

# An auditor rejects f in each: Y then wins the first, and the second has no answer left.
AUDITED = [
    question(*[trace("X", "f; x < f")] * 2, trace("Y", "g; y < g"), id="overruled", gold="X"),
    question(trace("X", "f; x < f"), id="barred", open_ended=False),
    question(trace("X", "f; x < f"), id="deleted"),
]


def saying(*facts, answer="YES", conclusion="That settles it."):
    """A trace whose clusters are given: equal facts are one claim, named by its first word."""
    nodes = [
        {"id": f"f{i}", "type": "Fact", "text": fact, "cluster": fact.split()[0]}
        for i, fact in enumerate(facts)
    ]
    last = {"id": "c", "type": "Conclusion", "text": conclusion, "cluster": "c"}
    nodes.append(last | {"support": [["f0"]]})
    return {"model": "m", "text": "...", "answer": answer, "dag": {"nodes": nodes}}


LEASES = [
    # More copies of one sentence than the first search returns.
    question(*[saying(*[WRITING] * 35, "Rent is due monthly.")] * 3, id="crowded", gold="YES"),
    question(saying(WRITING), id="repeated"),
    question(saying(REWORDED), id="reworded", gold="NO"),
    question(saying("Cats purr.", conclusion=WRITING), saying(WRITING, answer=None), id="aside"),
]


def waiver(id, verb):
    """Two traces of big deny what one of small says."""
    denial = {"model": "big", "text": f"The seller did not {verb} the deadline. Answer: No"}
    claim = {"model": "small", "text": f"The seller did {verb} the deadline. Answer: Yes"}
    return question(denial, denial, claim, id=id, choices=["Yes", "No"], gold="No")


DISPUTED = [waiver("one", "waive"), waiver("two", "waive"), waiver("three", "print")]


def fill(store, cypher):
    # Another product's nodes, under our labels: all that they lack is a judge.
    store.ingest(*MAIN[:5], LEASES[1], collection="theirs")
    cypher(
        """MATCH (q:Question {collection: 'theirs'}) REMOVE q.judge
        SET q.collection = CASE q.id WHEN 'repeated' THEN 'leases' ELSE 'main' END"""
    )
    store.ingest(question(MISLED[0], id="misled", gold="N"), collection="main", rule="paper")
    for name, lines in {"main": MAIN, "side": SIDE, "leases": LEASES, "audited": AUDITED}.items():
        store.ingest(*lines, collection=name, rule="paper")
    store.ingest(*DISPUTED, collection="disputed")
    for line in AUDITED:
        store.audit.override(line["id"], {"action": "reject_claim", "claim": "f", "reason": "No."})
    store.audit.override("overruled", {"action": "review"})
    store.delete("deleted")
    store.demo()
