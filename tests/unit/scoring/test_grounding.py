"""Where a fact comes from. A false tie is worse than a missed one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.grounding import score_file
from reasoning_consensus.records.questions import Question
from reasoning_consensus.scoring.grounding import Passages, passages
from tests.support.builders import derived, question, trace, write_lines

LEASE = [
    "Mr. Okoro leased a shop from Dunmore Co. for $1,200 a month.",
    "On 4 May the landlord received the notice.",
    "The tenant sued the landlord, and the agent paid the fee.",
    "The surveyor inspected the roof and signed the report.",
    "She later lost the keys.",
    "The builder agreed to paint the hall and mend the gate.",
    "A neighbour testified that the porter broke the window.",
    "If the rent is late and the shop is closed, the lease ends.",
    "The insurer did not renew the policy.",
    "The owner's brother sold the van.",
    "Clause 3 provides that the deposit is refundable.",
    "The bank refused the loan because the accounts were incomplete.",
    "Tenants who sublet owe a penalty.",
    "The parcel is either in the depot or on the lorry.",
    "The auditor blamed the clerk and left the firm.",
    "The lodger may not keep pets without consent.",
    "Copper conducts heat; glass resists acid.",
    "Glass conducts light; copper resists rust.",
]
CHOICES = ("Yes, because the notice was posted in time.", "No, because the guarantor was released.")
PREMISES = "All otters swim.\nIf an animal swims, then it is wet.\nPip is an otter.\nPip has a den."


def asking(context=None, text="Who wins?", choices=()):
    return Passages(Question(id="q", collection="c", text=text, context=context, choices=choices))


@pytest.fixture(scope="module")
def lease():
    return asking(" ".join(LEASE), "Did the lease end in June?", CHOICES)


@pytest.mark.parametrize(
    ("fact", "sentence", "match"),
    [
        ("Mr. Okoro leased a shop from Dunmore Co. for $1,200 a month.", 0, "quoted"),
        ("the landlord received the notice", 1, "quoted"),
        ("The notice was received by the landlord on 4 May.", 1, "paraphrased"),
        ("According to the passage, the agent paid the fee.", 2, "quoted"),
        ("The surveyor signed the report.", 3, "paraphrased"),
        ("The surveyor lost the keys.", 4, "paraphrased"),
        ("A neighbour testified that the porter broke the window.", 6, "quoted"),
        ("The lease ends if the rent is late and the shop is closed.", 7, "paraphrased"),
        ("The insurer didn't renew the policy.", 8, "paraphrased"),
        ("The deposit is refundable.", 10, "quoted"),
        ("The accounts were incomplete.", 11, "quoted"),
    ],
)
def test_a_fact_is_tied_to_the_sentence_that_it_restates(lease, fact, sentence, match):
    [passage] = lease.find(fact)

    assert (passage.part, passage.text, passage.match) == ("context", LEASE[sentence], match)
    assert " ".join(LEASE)[slice(*passage.span)] == passage.text


@pytest.mark.parametrize(
    "fact",
    [
        "The landlord did not receive the notice.",
        "The insurer renewed the policy.",
        "The accounts were complete.",
        "On 5 May the landlord received the notice.",
        "Mr. Okoro leased a shop from Dunmore Co. for $2,100 a month.",
        "Dunmore Co. leased a shop from Mr. Okoro.",
        "The landlord sued the tenant.",
        "The tenant paid the fee.",
        "The landlord paid the fee.",
        "The agent paid the deposit.",
        "The agent must pay the fee.",
        "The agent negligently paid the fee.",
        "The clerk left the firm.",
        "The landlord lost the keys.",
        "The builder mended the gate.",
        "The porter broke the window.",
        "The rent is late.",
        "The lease ends.",
        "If the rent is late, the lease ends.",
        "If the lease ends, the rent is late and the shop is closed.",
        "The owner sold the van.",
        "The accounts were incomplete because the bank refused the loan.",
        "Tenants owe a penalty.",
        "The parcel is in the depot.",
        "A landlord who has received a notice must return the deposit.",
        "The agent paid the fee, and the guarantor fled.",
        "The accounts were incomplete because the accounts were incomplete.",
        "The lodger may not keep pets.",
        "Copper conducts heat, while glass resists rust.",
        "The lease ended in June.",
        "We do not know whether the agent paid the fee.",
        "",
    ],
)
def test_a_fact_that_says_something_else_is_the_models_alone(lease, fact):
    assert lease.find(fact) == []


@pytest.mark.parametrize("joint", [", and the", ". The", "; the"])
def test_a_fact_may_join_two_sentences(lease, joint):
    found = lease.find(f"The agent paid the fee{joint} bank refused the loan.")

    assert [passage.text for passage in found] == [LEASE[2], LEASE[11]]


def test_a_fact_that_repeats_a_choice_is_not_passed_off_as_given(lease):
    [passage] = lease.find("The guarantor was released.")

    assert (passage.part, passage.choice, passage.text) == ("choice", "B", CHOICES[1])
    assert lease.find("The guarantor was not released.") == []
    mixed = lease.find("The agent paid the fee, and the guarantor was released.")
    assert [passage.part for passage in mixed] == ["choice", "context"]


def test_what_is_given_comes_before_a_choice():
    [passage] = asking("The fee was paid by Ann.", choices=("Ann paid the fee.", "No")).find(
        "Ann paid the fee."
    )

    assert passage.part == "context"


def test_a_question_gives_its_story_and_suppositions_but_not_what_it_asks():
    story = asking(text="A cart weighs 3 kg. If the slope is steep, will the cart roll down?")

    assert [p.span for p in story.find("The cart weighs 3 kg.")] == [(0, 19)]
    assert [p.text for p in story.find("The slope is steep.")] == ["the slope is steep"]
    assert story.find("The cart will roll down.") == []
    assert asking(PREMISES, "Pip is wet.").find("Pip is wet.") == []


@pytest.mark.parametrize(
    ("fact", "ties"),
    [
        ("Premise 2 says that any animal that swims is wet.", [(1, "cited")]),
        ("From the second premise, we know that if an animal swims, it is wet.", [(1, "cited")]),
        ("Pip is an otter (premise 3).", [(2, "quoted")]),
        ("By premises 3 and 4, Pip is an otter and has a den.", [(2, "quoted"), (3, "quoted")]),
        ("Premise 1 says that any animal that swims is wet.", [(1, "paraphrased")]),
        ("Premise 3 says that Pip is a seal.", []),
        ("Premise 2 says that if an animal is wet, it swims.", []),
    ],
)
def test_a_citation_holds_only_where_the_content_agrees(fact, ties):
    found, lines = asking(PREMISES).find(fact), PREMISES.splitlines()

    assert [(lines.index(passage.text), passage.match) for passage in found] == ties


def test_numbered_and_wrapped_lines():
    context = "7. The seller must deliver the goods\r\nbefore winter.\r\n8. The buyer pays."
    [passage] = asking(context).find("Per rule 7, the seller shall deliver goods before winter.")

    assert (passage.match, passage.span) == ("cited", (3, 52))


@pytest.mark.parametrize(
    ("context", "quotation", "opposite"),
    [
        (
            "Es regnet. Der Mieter hat nicht gezahlt.",
            "der Mieter hat nicht gezahlt",
            "Der Mieter hat gezahlt.",
        ),
        ("天在下雨。租客没有付房租。", "租客没有付房租。", "租客付房租。"),
        (
            "Идёт дождь. Арендатор не внёс плату.",
            "Арендатор не внёс плату.",
            "Арендатор внёс плату.",
        ),
    ],
)
def test_other_languages_are_tied_by_quotation_alone(context, quotation, opposite):
    [passage] = asking(context).find(quotation)

    assert (passage.match, passage.span[1]) == ("quoted", len(context))
    assert passage.span[0] > 0
    assert asking(context).find(opposite) == []


@pytest.mark.parametrize(
    ("context", "fact"),
    [
        ("The tenant waived the right to sublet.", "The tenant has the right to sublet."),
        ("The lender's lien on the ship was extinguished.", "The lender has a lien on the ship."),
        ("The tenant probably paid the rent.", "The tenant paid the rent."),
        ("The buyer paid before the seller left.", "The seller left before the buyer paid."),
        ("The buyer paid before the seller left.", "The buyer paid after the seller left."),
        ("The area is (a + b) * c.", "The area is a + b * c."),
        ("The output is 5 mW.", "The output is 5 MW."),
        ("The value of s[1] is 5.", "The value of s[2] is 5."),
        ("The mother is Bb.", "The mother is bb."),
        ("The lease is short. Der Mieter hat nicht gezahlt.", "Der Mieter hat gezahlt."),
        ("The lease is short. Le locataire paie rarement.", "Le locataire paie."),
    ],
)
def test_a_fact_in_a_sentences_words_may_still_say_something_else(context, fact):
    assert asking(context).find(fact) == []
    assert asking(context).find(context)


def test_a_claims_source_is_that_of_the_wording_shown():
    given = "The refund is reduced by the wear that is attributable to the buyer."
    shown = "The refund is reduced by the wear that is attributable to the courier."

    def source(*texts):
        traces = [trace("YES", "f; yes < f", text=text) for text in texts]
        for entry in traces:
            entry["dag"]["nodes"][0]["text"] = entry["text"]
        result = derived(question(*traces, context=given))
        [claim] = (claim for claim in result.claims if claim.type == "Fact")
        return claim.text, [passage.match for passage in claim.passages]

    assert source(given, shown, shown) == (shown, [])
    assert source(given, given, shown) == (given, ["quoted"])


def test_a_long_context_costs_a_fact_few_comparisons(monkeypatch):
    compared, restates = [], passages.restates
    monkeypatch.setattr(passages, "restates", lambda *a: compared.append(a) or restates(*a))
    ledger = asking(" ".join(f"The clerk paid invoice {n} on time." for n in range(2_000)))

    [passage] = ledger.find("Invoice 1999 was paid by the clerk.")
    assert passage.text == "The clerk paid invoice 1999 on time."
    assert ledger.find("The clerk never paid an invoice.") == []
    assert len(compared) <= 8


PIECES = st.lists(
    st.sampled_from(
        [*" ".join(LEASE[:5]).split(), *'.,;?\n"(', "if", "not", "premise 1", "。", "İ"]
    ),
    max_size=20,
).map(" ".join)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(PIECES, PIECES, st.integers(0, 40))
def test_any_passage_is_a_span_of_its_part(context, text, start):
    parts = {"context": context, "question": text}

    passages = asking(context, text)
    for passage in passages.find(context[start:]) + passages.find(text):
        assert parts[passage.part][slice(*passage.span)] == passage.text != ""


def test_the_benchmark_counts_right_wrong_and_missed_ties(tmp_path):
    labels = {"Pip is an otter.": ["an otter"], "Pip has a den.": [], "Pip has a home.": ["a den"]}
    lines = (
        {"question": "Wet?", "context": PREMISES, "fact": f, "sources": s}
        for f, s in labels.items()
    )

    row = score_file(write_lines(tmp_path / "facts.jsonl", *lines))

    assert (row["facts"], row["precision"], row["recall"]) == (3, 0.5, 0.5)


@pytest.mark.parametrize(
    ("before", "fact", "tied"),
    [
        ("The tenant posted a notice.", "The landlord received the notice on 4 May.", True),
        ("The tenant posted a notice.", "The landlord received the tenant on 4 May.", False),
        ("She put a notice in the box.", "The landlord received the notice on 4 May.", False),
    ],
)
def test_an_object_pronoun_stands_for_the_one_thing_before_it(before, fact, tied):
    context = f"{before} The landlord received it on 4 May, and did not reply."
    passages = Passages(Question(id="q", collection="c", text="Is it so?", context=context))

    assert bool(passages.find(fact)) == tied
