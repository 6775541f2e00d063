"""What generators are asked, and how their replies become traces."""

import pytest

from reasoning_consensus import Consensus, InputError
from reasoning_consensus.llm.chat import Reply
from reasoning_consensus.llm.sampling import (
    TEMPLATES,
    read_sample,
    render,
    sample_request,
    usual_template,
)
from reasoning_consensus.records.questions import Question
from tests.players import repairs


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


def test_users_override_templates_and_are_told_of_mistakes(cypher, llm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "consensus.toml").write_text(
        "[templates]\nstatute = 'Use \\boxed{x}. {question} {choices}'"
    )
    llm.script = lambda _: "No idea."
    models = {"generators": ["m"], "endpoint": llm.url, "samples": 1}

    with Consensus(**models, template="statute") as store:
        report = store.ingest(repairs(), repairs("r") | {"context": "The lease."})
    with (
        Consensus(**models, template="poem") as store,
        pytest.raises(InputError, match="narrative"),
    ):
        store.ingest(repairs())

    [seen] = llm.seen
    assert seen.prompt.startswith("Use \\boxed{x}. Who pays for repair q? A. Landlord\nB. Tenant")
    assert "would hide the context" in report.bad_lines[0].message
    assert cypher("MATCH (t:Trace) RETURN t.prompt AS p")[0]["p"].startswith("statute (")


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


@pytest.mark.parametrize(("choices", "fault"), [(["Yes", " Yes"], "twice"), (["Yes", ""], "blank")])
def test_choices_that_would_spoil_the_vote_are_refused_unpaid(store, choices, fault):
    with pytest.raises(InputError, match=fault):
        store.ask("Is it so?", choices=choices)
