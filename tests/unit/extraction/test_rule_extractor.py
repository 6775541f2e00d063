import asyncio
import json

import pytest

from reasoning_consensus.extraction.rules.rule_extractor import RuleExtractor
from reasoning_consensus.records.dags import InvalidDag, validate_dag
from reasoning_consensus.records.questions import Question

RULINGS = (
    "The tenant wins, because the roof leaked.",
    "The landlord wins, because notice was late.",
    "Neither party wins.",
)
TRUTH = ("True", "False", "Uncertain")


def extract(text, verdict="B", choices=RULINGS):
    question = Question(id="q", collection="c", text="Who wins?", choices=choices)
    return validate_dag(asyncio.run(RuleExtractor().extract(question, text, verdict)), text).nodes


def claims(text, *arguments):
    return [step.text for step in extract(text, *arguments)[:-1]]


def outline(text, *arguments):
    """Each step's type and the numbers of its premises, as in "Fact, Reasoning 1"."""
    return ", ".join(
        " ".join([step.type, *(member[1:] for bundle in step.support for member in bundle)])
        for step in extract(text, *arguments)
    )


def source(text, step):
    return text[slice(*step.span)]


def test_a_trace_becomes_typed_and_linked_steps():
    text = (
        "Let's work through this carefully. We need to decide who bears the repair.\r\n"
        "1. **The lease** requires notice within 30 days.\r\n"
        "2. The tenant gave notice on day 41.\r\n"
        "Therefore, the notice was late. The answer is (B)."
    )
    steps = extract(text)
    assert [(s.id, s.type, s.text, s.support) for s in steps] == [
        ("s1", "Planning", "We need to decide who bears the repair.", ()),
        ("s2", "Fact", "The lease requires notice within 30 days.", ()),
        ("s3", "Fact", "The tenant gave notice on day 41.", ()),
        ("s4", "Reasoning", "The notice was late.", (("s2", "s3"),)),
        ("s5", "Conclusion", "The answer is (B).", (("s4",),)),
    ]
    assert source(text, steps[2]) == "The tenant gave notice on day 41."
    assert source(text, steps[4]) == "The answer is (B)."
    assert all(step.cluster is None for step in steps)


@pytest.mark.parametrize(
    ("verdicts", "choices", "wording"),
    [
        (["A", "true", "True"], TRUTH, "The answer is True."),
        (["B", "(b)", RULINGS[1]], RULINGS, "The answer is (B)."),
        (["$1,018", "$1,018.", " $1,018。"], (), "The answer is $1,018."),
    ],
)
def test_equal_verdicts_get_one_wording(verdicts, choices, wording):
    assert {extract("It adds up.", verdict, choices)[-1].text for verdict in verdicts} == {wording}


@pytest.mark.parametrize(
    "text",
    [
        "B",
        "The answer is (B).",
        "Sure! Let me think step-by-step.\n\n**Final answer:** $\\boxed{B}$\n\nI hope this helps!",
        "<reasoning></reasoning><answer>b. the landlord</answer>",
        "Answer:\n\n(B) The landlord wins, because notice was late.",
        "The answer is B. The landlord wins, because notice was late.",
        "The answer is (B) The landlord wins, because notice was late.",
        "I will consult a textbook for guidance. So (B) is correct. Final Answer: The answer is B.",
        '```json\n{"answer": "B"}\n```',
    ],
)
def test_a_bare_verdict_is_one_conclusion_without_support(text):
    [conclusion] = extract(text)
    assert (conclusion.type, conclusion.support) == ("Conclusion", ())
    assert "b" in source(text, conclusion).lower()


@pytest.mark.parametrize("text", ["The roof leaked.", "The roof leaked. The answer is (A)."])
def test_a_verdict_that_the_text_never_gives_has_no_span(text):
    assert extract(text)[-1].span is None


def test_restatements_of_the_verdict_make_no_chain():
    text = (
        "Owls fly. Pip is an owl, so the statement is true. Thus the answer is true.\nANSWER: True"
    )
    assert outline(text, "True", TRUTH) == "Fact, Fact, Conclusion 1 2"
    assert source(text, extract(text, "True", TRUTH)[-1]) == "the statement is true."


def test_a_verdict_that_names_no_choice_is_refused():
    with pytest.raises(InvalidDag, match="names no answer"):
        extract("The answer is F.", "F")


@pytest.mark.parametrize(
    ("written", "claim"),
    [
        ("From premise 3, we know that no owl is a fish.", "No owl is a fish."),
        ("Step 2: However, the deed may *not* be valid", "The deed may not be valid."),
        ("- The notice is therefore void.", "The notice is void."),
        ("We know that Pip flies and that Tam swims.", "Pip flies and Tam swims."),
        ("So that clause is void.", "That clause is void."),
        ("Thus, pH is 2 * 3 * 4.", "pH is 2 * 3 * 4."),
        ("Plugging in, we get $v = 3.5$.", "$v = 3.5$."),
        ("<think>The call `f('a  *b*')` fails.</think>", "The call `f('a  *b*')` fails."),
    ],
)
def test_a_step_reads_as_a_claim(written, claim):
    assert claims(written) == [claim]


@pytest.mark.parametrize(
    "sentence",
    [
        "Smith v. Jones, 12 F. Supp. 2d 34, reads 26 U.S.C. § 151(b) narrowly.",
        "Dr. J. Okafor paid $3.50, i.e. half, under Fed. R. Evid. 803.",
        'The sign read "Stop. Private land" in red.',
        "The mass is $m = 2. \\text{ So } kg$ here.",
        "So that rent is paid on time, the lease sets a fine.",
        "So long as rent is paid, the lease stands.",
        "But for the leak, the floor would be sound.",
        "If the roof leaked, the tenant was excused, so the claim fails.",
        "The tenant argues that the lease is void because the roof leaked.",
        "The lease is not void merely because the roof leaked.",
        "The lease failed because of the leak.",
        "The tenant has lived there since the flood ended.",
        "It is clear that Ann, as the heir of the owner, takes the barn.",
        "We do not know that the roof leaked.",
        "It is not true that the rent is due because the roof leaked.",
    ],
)
def test_a_sentence_stays_whole_where_a_cut_would_change_it(sentence):
    assert claims(sentence) == [sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "The claim is barred because the notice was late.",
        "Since the notice was late, the claim is barred.",
        "The notice was late, so the claim is barred.",
    ],
)
def test_a_reason_is_split_from_what_follows_from_it(sentence):
    assert claims(sentence) == ["The notice was late.", "The claim is barred."]
    assert outline(sentence) == "Fact, Reasoning 1, Conclusion 2"


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("Ann paid the rent and mended the roof.", "Ann paid the rent. Ann mended the roof."),
        ("Ann is a minor and cannot sue.", "Ann is a minor. Ann cannot sue."),
        ("Ann is a clerk and the deed is void.", "Ann is a clerk. The deed is void."),
        ("Ann, who signed the deed, is bound.", "Ann signed the deed. Ann is bound."),
        ("Lipase is an enzyme that digests fat.", "Lipase is an enzyme. Lipase digests fat."),
        ("Ann took the car, which is theft.", "Ann took the car. This is theft."),
        ("Ann took the car, making her liable.", "Ann took the car. This makes her liable."),
        ("Ann lost the case because she was late.", "Ann lost the case. She was late."),
        ("A lien is a right. It binds the heir.", "A lien is a right. A lien binds the heir."),
    ],
)
def test_each_claim_of_a_sentence_is_a_step(sentence, said):
    assert " ".join(claims(sentence)) == said


@pytest.mark.parametrize(
    "text",
    [
        "Ann did not sign the deed and mailed the copy.",
        "Ann must sign the deed and deliver the keys.",
        "Ann signed and delivered the deed.",
        "Ann knew that the deed was forged and was void.",
        "No tenant paid the rent and mended the roof.",
        "Ann either paid the rent or left the flat and sold the car.",
        "Ann bought the car. It was red.",
        "The lease is a deed. It is clear that Ann signed.",
    ],
)
def test_no_subject_is_guessed(text):
    assert " ".join(claims(text)) == text


def test_a_supposed_case_stays_a_condition():
    assert claims("If Pip is a fish, Tam is too. In this case, Pip swims.")[1].startswith("In this")
    assert claims("A lease needs a term. In this case, none is set.")[1] == "None is set."


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("It boils at 373 K. Water then expands.", 2),
        ("The lease ended\nin May. rent was due.", 2),
        ("租约已到期。房客没有付款。", 2),
        ("Срок истёк. Аренда не уплачена.", 2),
        ("The force is:\n\n\\[\nF = ma\n\\]\n\nwhere $m$ is the mass.", 1),
        ("A deed needs:\n- a seal\n- delivery\nThis one has no seal.", 2),
        ("## Background\n**Key terms**\nThe lease ended.", 1),
        ("(A) The tenant wins, because the roof leaked.\nThe lease ended.", 1),
    ],
)
def test_sentences_are_counted_as_a_reader_would(text, count):
    assert len(claims(text)) == count


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "The claim is barred. This is because the notice came late.",
            "Reasoning 2, Fact, Conclusion 1",
        ),
        (
            "Deeds need seals. The barn is red. This colour is rare. The deed is unsealed.",
            "Fact, Fact, Reasoning 2, Fact, Conclusion 1 3 4",
        ),
        (
            "Deeds need seals. The deed is unsealed. The court should void the sale.",
            "Fact, Fact, Reasoning 1 2, Conclusion 3",
        ),
        (
            "The cart is blue.\nThe mass is 4 kg.\nF = 4 * 2.5\nF = 10 N\nIt rolls.",
            "Fact, Fact, Reasoning 2, Reasoning 3, Fact, Conclusion 1 4 5",
        ),
        (
            "Notice was due. Option A is wrong because the roof was sound. So the claim fails.",
            "Fact, Fact, Reasoning 2, Reasoning 1, Conclusion 3 4",
        ),
        (
            "Deeds need seals. Since the deed has no seal, it cannot bind. The barn is red.",
            "Fact, Fact, Reasoning 1 2, Fact, Conclusion 3 4",
        ),
    ],
)
def test_premises_are_chosen_by_wording(text, expected):
    assert outline(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Although the roof leaked for weeks, the rent is due.",
        "One might argue that the roof leaked. However, the rent is due.",
    ],
)
def test_an_overruled_objection_defeats_and_does_not_support(text):
    objection, claim, conclusion = extract(text)
    assert "roof leaked" in objection.text
    assert (claim.text, claim.defeats) == ("The rent is due.", ((objection.id,),))
    assert conclusion.support == ((claim.id,),)


@pytest.mark.parametrize(
    "filler",
    [
        "*This is not legal advice. Consult an attorney.*",
        "We compute.",
        "I am fairly sure of this one.",
        "Let's consider each possibility.",
        "Would you like me to draft a letter?",
    ],
)
def test_filler_is_no_step(filler):
    assert claims(f"The rent is due. The answer is B.\n\n{filler}") == ["The rent is due."]


def test_an_opening_no_keeps_its_reason():
    assert outline("No, the lease was never signed.", "No", ("Yes", "No")) == "Fact, Conclusion 1"


def test_a_plain_contrast_is_no_defeat():
    steps = extract("Leases are binding. However, this one has expired.")
    assert not any(step.defeats for step in steps)


def test_a_loop_gives_each_step_once():
    text = "The rent is due. So the tenant must pay. " * 500 + "The rent is due. So the ten"
    assert claims(text) == ["The rent is due.", "The tenant must pay."]


def test_an_invented_next_question_is_left_out():
    text = "The rent is due. The answer is (B).\n\nQ: Who owns it?\nAnn does. The answer is (B)."
    fact, conclusion = extract(text)
    assert (fact.text, conclusion.span) == ("The rent is due.", (17, 35))


@pytest.mark.parametrize("fence", ["{}", "Here it is:\n```json\n{}\n```"])
def test_a_json_reply_gives_steps_with_spans_into_the_raw_text(fence):
    reasoning = 'The key is "é".\nSo the list has two items.'
    text = fence.format(json.dumps({"reasoning": reasoning, "answer": "[1, 2]"}))
    steps = extract(text, "[1, 2]", ())
    assert [(step.text, source(text, step)) for step in steps] == [
        ('The key is "é".', 'The key is \\"\\u00e9\\".'),
        ("The list has two items.", "So the list has two items."),
        ("The answer is [1, 2].", "[1, 2]"),
    ]


def test_a_json_reply_may_list_its_steps():
    text = json.dumps({"steps": ["The rent is due", "So the tenant pays"], "answer": "B"})
    assert claims(text) == ["The rent is due.", "The tenant pays."]
