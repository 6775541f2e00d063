"""What generators are asked, and how their replies become traces."""

import pytest

from reasoning_consensus.llm.chat import Reply
from reasoning_consensus.llm.sampling import (
    TEMPLATES,
    read_sample,
    render,
    sample_request,
    usual_template,
)
from reasoning_consensus.records.questions import Question


def asked(context=None, choices=()):
    return Question(
        id="q", collection="c", text="Is {context} so?", context=context, choices=choices
    )


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_shows_all_of_a_question_and_no_empty_heading(name):
    full = render(name, {}, asked("Gifts are \\1 exempt.", ("Yes", "No")))
    bare = render(name, {}, asked())

    assert (
        full.index("Gifts are \\1 exempt.") < full.index("Is {context} so?") < full.index("B. No")
    )
    assert "Is {context} so?" in bare.splitlines()[0]
    assert "Choices" not in bare


@pytest.mark.parametrize(
    ("question", "name"),
    [
        (asked(), "free-form"),
        (asked("All men die.", ("True", "False", "Uncertain")), "entailment"),
        (asked("A story.", ("True", "False")), "multiple-choice"),
    ],
)
def test_the_usual_template_follows_from_the_choices(question, name):
    assert usual_template(question) == name


def test_thoughts_are_the_trace_but_give_no_verdict():
    question = asked(choices=("Yes", "No"))

    written = read_sample(question, Reply(thoughts="The answer is (A).", text="Answer: B"))

    assert written == ("<think>\nThe answer is (A).\n</think>\n\nAnswer: B", "B", None)
    assert read_sample(question, Reply(thoughts="The answer is (A).", text="")).verdict is None


def test_a_constrained_reply_must_name_a_choice_and_is_stored_as_prose():
    question = asked(choices=("Yes", "No"))
    reply = Reply(text="{...}", value={"reasoning": "It is not.", "answer": "B"})

    schema = sample_request(question, "task", 0, constrain=True).schema

    assert list(schema["properties"]) == ["reasoning", "answer"]
    assert schema["properties"]["answer"]["enum"] == ["A", "B"]
    assert read_sample(question, reply) == ("It is not.\n\nAnswer: B", "B", None)


@pytest.mark.parametrize("answer", ["42", "**42**", r"$\boxed{42}$"])
def test_a_constrained_value_is_read_like_any_other(answer):
    reply = Reply(text="{...}", value={"reasoning": "The answer is 41.", "answer": answer})

    assert read_sample(asked(), reply).verdict == "42"
