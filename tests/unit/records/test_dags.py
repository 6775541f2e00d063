import re

import pytest

from reasoning_consensus.records.dags import MAX_STEPS, InvalidDag, validate_dag

FACT = {"id": "f", "type": "Fact", "text": "It rained."}
END = {"id": "c", "type": "Conclusion", "text": "Yes.", "support": [["f"]]}


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ([FACT | {"type": "Hunch"}, END], "dag.nodes[0].type: Input should be 'Planning'"),
        ([FACT, FACT, END], "'f' shares its id"),
        ([END], "names the premise 'f', which does not exist"),
        ([FACT | {"defeats": [["c"]]}, END], "is on a cycle"),
        ([FACT], "exactly one Conclusion, and this has 0"),
        ([FACT, END, END | {"id": "d"}], "exactly one Conclusion, and this has 2"),
        ([FACT | {"type": "Reasoning"}, END], "'f' is a Reasoning step without support"),
        ([FACT | {"type": "Reasoning", "support": [[]]}, END], "without support"),
        ([FACT, END | {"defeats": [[]]}], "defeated by an empty bundle"),
        ([FACT, END | {"support": ["f"]}], "dag.nodes[1].support[0]: Input should be a list"),
        ([FACT | {"span": [0, 11]}, END], "outside a trace of 10 characters"),
        ([FACT | {"text": " "}, END], "'f' has no text"),
        ([FACT] * (MAX_STEPS + 1), "at most 10000"),
    ],
)
def test_an_invalid_dag_is_refused_with_its_reason(nodes, reason):
    with pytest.raises(InvalidDag, match=re.escape(reason)):
        validate_dag({"nodes": nodes}, "It rained.")


def test_facts_plans_and_a_bare_verdict_may_stand_alone():
    nodes = [FACT, FACT | {"id": 7, "type": "Planning"}, END | {"support": None}]

    assert [step.id for step in validate_dag({"nodes": nodes}, "").nodes] == ["f", "7", "c"]
