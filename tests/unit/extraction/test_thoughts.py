"""The built-in extractor on the traces of reasoning models."""

import pytest

from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.records.dags import validate_dag
from tests.support.builders import asking

RIGHT = "36 = 2^2 * 3^2. So the number of divisors is 3 * 3 = 9."


def extract(thinking, reply="The answer is \\boxed{9}."):
    text = f"<think>\n{thinking}\n</think>\n{reply}"
    return validate_dag(extract_dag(asking(), text, "9"), text).nodes


def said(*arguments):
    return [step.text for step in extract(*arguments)[:-1]]


@pytest.mark.parametrize(
    "false_start",
    [
        "36 = 2^2 * 3. So the number of divisors is 3 * 2 = 6. Wait, 2^2 * 3 is 12, not 36. "
        "Let me redo this.",
        "36 = 2^2 * 3. So the number of divisors is 3 * 2 = 6. Hmm.",
        "Maybe 36 is prime. Then it has 2 divisors. Hmm, no.",
        "Perhaps 36 is a cube. So it has 4 divisors.",
        "Suppose 36 is prime.",
        "36 is prime. Wait, no, that's wrong.",
        "36 is prime. Scratch that.",
        "Let me double-check that. That seems right. I'm not sure. Good.",
    ],
)
def test_what_was_dropped_guessed_or_only_muttered_is_no_step(false_start):
    steps = extract(f"{false_start} {RIGHT}")

    assert [(step.text, step.support) for step in steps] == [
        ("36 = 2^2 * 3^2.", ()),
        ("The number of divisors is 3 * 3 = 9.", (("s1",),)),
        ("The answer is 9.", (("s2",),)),
    ]


def test_a_retraction_keeps_what_the_retracted_step_rested_on():
    assert said("91 is odd. So 91 is prime. Wait, no. 7 divides 91.") == [
        "91 is odd.",
        "7 divides 91.",
    ]


@pytest.mark.parametrize(
    "thinking",
    [
        "f(2) = 5. Wait. f(3) = 7.",
        "y = 2x + 1 + 3. Wait. y = 2x + 4.",
        "The first root is 5. The first root is 5. Hmm. The second root is 4.",
    ],
)
def test_a_second_thought_corrects_only_what_it_says_again(thinking):
    assert len(said(thinking)) == 2


def test_what_is_drawn_from_a_supposition_keeps_its_condition():
    assert said(
        "Suppose n is odd. Then n^2 is odd. So 4 does not divide n^2. But 4 divides it."
    ) == [
        "If n is odd, then n^2 is odd.",
        "If n is odd, then 4 does not divide n^2.",
        "4 divides it.",
    ]


def test_an_adopted_assumption_is_a_premise():
    assumption, result, _ = extract("Assume the gas is ideal. So the volume is 9 L.")

    assert result.support == ((assumption.id,),)


def test_a_check_that_only_repeats_adds_nothing():
    check = "Let me verify. Indeed, $36 = 2^{2} \\cdot 3^{2}$. "
    check += "So again, the number of divisors is 3*3 = 9."

    assert extract(f"{RIGHT} {check}")[:-1] == extract(RIGHT)[:-1]


def test_a_restated_task_supports_nothing():
    task, *steps = extract(f"The user asks how many divisors 36 has. {RIGHT}")

    assert task.type == "Planning"
    assert not any(task.id in bundle for step in steps for bundle in step.support)


def test_a_reply_that_argues_stands_for_its_thinking():
    reply = " ".join(f"Tank {n} holds {n} litres." for n in range(2, 7)) + " The answer is 9."

    assert said(RIGHT, reply) == [f"Tank {n} holds {n} litres." for n in range(2, 7)]
    assert said(RIGHT, "36 is a square. The answer is 9.")[0] == "36 = 2^2 * 3^2."


def test_a_step_rests_on_what_it_uses_and_not_on_all_that_is_unused():
    names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"]
    idle = [f"{name} lives in town number {70 + n}." for n, name in enumerate(names)]
    thinking = "\n\n".join(["The width is w = 17.", *idle, "The height is h = 23."])

    *steps, area, _ = extract(f"{thinking} So the area is w * h = 17 * 23 = 391.")

    assert area.support == ((steps[0].id, steps[-1].id),)


def test_a_line_of_working_is_a_step_apart_from_its_plan():
    plan, line, _ = extract("Subtract 10 from both sides:\n\n\\[\n5x = 45\n\\]")

    assert (plan.type, line.text) == ("Planning", "\\[ 5x = 45 \\]")


@pytest.mark.parametrize(
    ("written", "step"),
    [
        ("A root exists iff\n\n\\[ b^2 > 4ac \\]", "A root exists iff \\[ b^2 > 4ac \\]"),
        ("Let\n\n\\[ v = (1, 2) \\]\n\nbe a vertex.", "Let \\[ v = (1, 2) \\] be a vertex."),
        ("```\nif x:\n    y = 1. So\n```", "```\nif x:\n    y = 1. So\n```"),
        ("| n | **square** |\n|---|---:|\n| 3 | 9. It is odd |", "n: 3; square: 9. It is odd."),
    ],
)
def test_mathematics_code_and_rows_stay_whole(written, step):
    assert said(written) == [step]


def test_a_list_of_congruences_is_a_step_a_line():
    assert said("There are two:\n1. a ≡ 0 mod 7\n2. b ≡ 1 mod 7")[-2:] == [
        "a ≡ 0 mod 7.",
        "b ≡ 1 mod 7.",
    ]


@pytest.mark.parametrize(
    ("thinking", "steps"),
    [
        ("The area is 12. Wait, the area is 16. Let me correct that.", ["The area is 16."]),
        ("The sum is 12. Wait, no, that's right.", ["The sum is 12."]),
        ("The formula is R = V/I. Let me redo this.", ["The formula is R = V/I."]),
        ("Ann is Bo's parent. Wait, is Bo Ann's parent? Hmm, no.", ["Ann is Bo's parent."]),
        (
            "For n = 1, the sum is 3. Hmm. For n = 2, the sum is 7.",
            ["For n = 1, the sum is 3.", "For n = 2, the sum is 7."],
        ),
        (
            "The pair is (1, 12). The pair is (11, 2).",
            ["The pair is (1, 12).", "The pair is (11, 2)."],
        ),
        ("The text is 'a b'. The text is 'ab'.", ["The text is 'a b'.", "The text is 'ab'."]),
        ("Suppose Ann paid. The bank has no claim.", ["If Ann paid, then the bank has no claim."]),
        ("Suppose Ann paid.\n\nThen the bank lost.", ["If Ann paid, then the bank lost."]),
    ],
)
def test_what_the_trace_stands_by_stays_as_it_was_meant(thinking, steps):
    assert [step.text for step in extract(thinking)[:-1] if step.type != "Planning"] == steps


@pytest.mark.parametrize(
    "sentence",
    [
        "The deed is valid as long as it is in writing, and the buyer has notice.",
        "The buyer failed to show the roof was unsound and the seller was negligent.",
        "The driver is not liable because he was drunk, but because he was asleep.",
        "Bob is a tenant of the building. It has three floors.",
        "The attorney did not give any advice. It is not privileged.",
    ],
)
def test_no_claim_is_cut_out_of_its_scope_or_given_a_wrong_subject(sentence):
    assert " ".join(said(sentence)) == sentence


def rested_on(steps):
    by_id, found = {step.id: step for step in steps}, [steps[-1]]
    for step in found:
        found += (by_id[id] for bundle in step.support for id in bundle)
    return {step.text for step in found}


def test_the_conclusion_rests_on_the_working_and_not_only_on_its_echo():
    facts = ["Ada is older than Ben.", "Ben is older than Cyd."]
    asked = asking(text=f"We hear that {facts[0]} And {facts[1]} Is Ada older than Cyd?")
    idle = "\n\n".join(f"Hmm. The wording of clue {n} is plain." for n in range(1, 10))
    text = f"<think>{' '.join(facts)} The order is Ada, Ben, Cyd.\n\n{idle}</think> Answer: Yes"

    assert rested_on(extract_dag(asked, text, "Yes").nodes) >= set(facts)


def test_every_line_of_a_replys_working_leads_to_its_conclusion():
    working = [f"Tank {name} is open." for name in "ABCDE"] + ["The flow is 54 litres."]
    reply = "\n\n".join(working) + "\n\nSo the time is 486 / 54 = 9. The answer is 9."

    assert rested_on(extract(RIGHT, reply)) >= set(working)


@pytest.mark.parametrize(
    ("verdict", "reason", "conceded"),
    [
        ("I agree", "The air is dirty.", "Shops need vans."),
        ("I disagree", "Shops need vans.", "The air is dirty."),
    ],
)
def test_the_other_sides_arguments_support_nothing(verdict, reason, conceded):
    asked = asking(text="Do you agree or disagree? Cars should be banned.", open_ended=True)
    text = (
        "### Arguments for a ban\n\n**Help against smog**\n\nThe air is dirty.\n\n"
        "### Counterarguments\n\n"
        f"Shops need vans.\n\n### Conclusion\n\nOne side weighs more. {verdict}."
    )

    under = rested_on(extract_dag(asked, text, verdict).nodes)

    assert (reason in under, conceded in under) == (True, False)


def test_a_factorial_ends_no_sentence():
    assert said("C(12, 2) = 12! / (2! × 10!) = 66.") == ["C(12, 2) = 12! / (2! × 10!) = 66."]
