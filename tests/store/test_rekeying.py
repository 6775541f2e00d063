"""The keys of free-form answers in a store, as traces come and go."""

import subprocess
import sys

import pytest

from tests.support.builders import question


def saying(answer, model):
    return {"model": model, "text": f"The meter was read twice. The answer is {answer}."}


def votes(store, collection="default"):
    return {answer.key: answer.traces for answer in store.show("q", collection=collection).answers}


def outcomes(cypher):
    return [row["outcome"] for row in cypher("MATCH (q:Question) RETURN q.outcome AS outcome")]


def conclusions(store):
    return sorted(c.traces for c in store.show("q").claims if c.type == "Conclusion")


def test_equal_answers_outvote_a_minority_and_share_one_conclusion(store, cypher):
    answers = [r"\frac{3}{4}", "3/4", "0.75", "1/2", "1/2"]

    store.ingest(question(*(saying(a, f"m{n}") for n, a in enumerate(answers)), gold="75%"))

    assert votes(store) == {"0.75": 3, "0.5": 2}
    assert conclusions(store) == [2, 3]
    assert outcomes(cypher) == ["right"]


@pytest.mark.parametrize("order", ["abc", "cab", "bca"])
def test_a_late_trace_parts_answers_whatever_the_order(store, order):
    answers = {"a": "5", "b": "5 mW", "c": "5 MW"}

    for model in order:
        store.ingest(question(saying(answers[model], model), gold="5 mW"))

    assert votes(store) == {"5": 1, "5 mW": 1, "5 MW": 1}
    assert conclusions(store) == [1, 1, 1]
    assert store.check().findings == []


def test_deleting_the_rival_unit_joins_the_answers_again(store):
    store.ingest(question(saying("5", "a"), saying("5 mW", "b"), saying("5 MW", "c")))

    store.delete_trace("q", next(store.export())["traces"][2]["trace_hash"])

    assert (votes(store), conclusions(store)) == ({"5": 2}, [2])
    assert store.check().findings == []


def test_settled_keys_survive_a_second_ingest_and_an_export(store, cypher):
    line = question(*({**saying(a, a), "answer": a} for a in ("$5", "€5", "5 dollars")), gold="€5")
    store.ingest(line)

    assert store.ingest(line).skipped == store.ingest(*store.export()).skipped == 1
    store.ingest(*store.export(), collection="copy")

    assert votes(store) == votes(store, collection="copy") == {"5 $": 2, "5 €": 1}
    assert outcomes(cypher) == ["wrong", "wrong"]


def test_a_corrected_unit_is_a_new_verdict(store):
    first, second = ({"model": m, "text": f"So says {m}.", "answer": "5 mW"} for m in "ab")
    store.ingest(question(first, second))

    store.ingest(question(second | {"answer": "5 MW"}))

    assert votes(store) == {"5 mW": 1, "5 MW": 1}


def test_show_loads_no_library_of_mathematics(store):
    store.ingest(question(saying(r"2\sqrt{2}", "a"), saying(r"\sqrt{8}", "b"), gold="2^(3/2)"))
    program = (
        "import sys, reasoning_consensus as rc\n"
        "with rc.Consensus() as store: result = store.show('q')\n"
        "print(len(result.answers), 'sympy' in sys.modules)"
    )

    shown = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert shown.stdout.split() == ["1", "False"]
