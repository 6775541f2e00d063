"""The templates that stored questions are sampled with."""

import pytest

from reasoning_consensus import Consensus, InputError
from tests.support.players import repairs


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


@pytest.mark.parametrize(("choices", "fault"), [(["Yes", " Yes"], "twice"), (["Yes", ""], "blank")])
def test_choices_that_would_spoil_the_vote_are_refused_unpaid(store, choices, fault):
    with pytest.raises(InputError, match=fault):
        store.ask("Is it so?", choices=choices)
