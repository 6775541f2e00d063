import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.records.dags import MAX_STEPS, InvalidDag, validate_dag
from tests.support.builders import asking

CHOICES = ("The tenant wins", "The landlord wins")
PIECES = [
    *["the rent is due", "The roof leaked", "x = 2 + 3", "Option A is wrong", "Let's check it"],
    *["Therefore, ", "Although ", "Since ", "However, ", "This is because ", "One might argue "],
    *[" because ", ", so ", ", but ", ", ", "; ", ". ", ". ", ":", "?", "\n", "\r\n", "\n- "],
    *["The answer is B", "Answer: ", "<answer>", "</think>", "\nQ: ", "**", "$", "`", "(", ")"],
    *[
        "Maybe ",
        "Suppose ",
        "Then ",
        "Wait, ",
        "Wait, no. ",
        ", which is ",
        " and ",
        "it is due",
        "|",
    ],
    *['{"reasoning": "', '", "answer": "B"}', "\\n", "\\", '"', "。", "\ue000"],
]
traces = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


def chain(length):
    return " ".join(f"So tank {number} is full." for number in range(length))


@settings(derandomize=True, database=None, deadline=None, max_examples=600)
@given(traces, st.sampled_from([CHOICES, ()]))
def test_any_text_gives_a_valid_dag(text, choices):
    steps = validate_dag(extract_dag(asking(choices), text, "B"), text).nodes
    assert [step.id for step in steps] == [f"s{n}" for n in range(1, len(steps) + 1)]
    assert all(text[slice(*step.span)].strip() for step in steps[:-1])


def test_a_long_chain_is_linked_end_to_end():
    steps = extract_dag(asking(CHOICES), chain(2_000), "B").nodes
    assert [step.support[0][-1] for step in steps[1:]] == [f"s{n}" for n in range(1, 2_001)]


def test_a_trace_with_too_many_steps_is_refused_with_the_reason():
    with pytest.raises(InvalidDag, match="more than 10,000 steps"):
        extract_dag(asking(CHOICES), chain(MAX_STEPS), "B")


@pytest.mark.parametrize(
    "unit",
    [" ", "\n", "*", "(", "[", "$", '"', ".", "a", "1", "so, ", "it is, so ", "\\[", "- a\n"],
)
def test_a_long_run_of_one_piece_gives_a_valid_dag(unit):
    text = "Since x = " + unit * (20_000 // len(unit)) + " ends."

    assert validate_dag(extract_dag(asking(CHOICES), text, "B"), text).conclusion.text
