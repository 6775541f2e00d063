"""From raw traces to stored claims: what two models did not both say is not counted for both."""

import pytest

from tests.support.builders import question

FENCE = "a wooden fence along the eastern edge of the garden"


def facts(store, *texts, **fields):
    traces = ({"model": f"m{n}", "text": f"{text}\nAnswer: Yes"} for n, text in enumerate(texts))
    store.ingest(question(*traces, **fields))
    return [claim for claim in store.show("q").claims if claim.type == "Fact"]


@pytest.mark.parametrize(
    ("one", "alike", "other"),
    [
        (
            "We have (a + b)^2 = a^2 + 2ab + b^2.",
            "We have $(a+b)^2 = a^2+2ab+b^2$.",
            "We have (a + b)^2 = a^2 + b^2.",
        ),
        (
            "The tenant has the right to sublet the flat.",
            "The tenant is entitled to sublet the flat.",
            "The tenant waived the right to sublet the flat.",
        ),
        (
            f"The licensee had already begun building {FENCE}.",
            f"The licensee had begun to build {FENCE}.",
            f"The licensee's building of {FENCE} was an act of bad faith.",
        ),
        (
            "Der Mieter hat die Miete für den Monat Mai gezahlt.",
            "Der Mieter hat die Miete für den Monat Mai gezahlt.",
            "Der Mieter hat die Miete für den Monat Mai nicht gezahlt.",
        ),
    ],
    ids=["formula", "idiom", "added claim", "German"],
)
def test_a_paraphrase_joins_a_claim_and_a_lookalike_does_not(store, one, alike, other):
    found = facts(store, one, alike, other)

    assert [sorted(claim.models) for claim in found] == [["m0", "m1"], ["m2"]]
