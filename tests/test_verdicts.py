import time

import pytest

from reasoning_consensus.formats.answers import answer_key
from reasoning_consensus.formats.verdicts import read_verdict

PARTIES = ["the landlord", "the tenant", "the guarantor", "A court must decide"]
TRUTH = ["True", "False", "Uncertain"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Answer:\n\nAnswer: C", "C"),
        ("<think>Is the answer A?</think> The answer is B", "B"),
        ("<think>The answer is A.</think>\n\nB", "B"),
        ("The answer is (A). Wait, that ignores the lease. The answer is (D).", "D"),
        ("The answer is a matter of state law, so (C) is correct.", "C"),
        ("**Final answer:** $\\boxed{\\text{B}}$", "B"),
        ("## Answer\n\n**C**", "C"),
        ("<answer>b. the tenant</answer>", "B"),
        ("<answer>The answer is C</answer> Some say the answer is A.", "C"),
        ("The correct option is D because nobody else can.", "D"),
        ("The answer is A because rent was due.", "A"),
        ("The answer is B, and C is a distraction.", "B"),
        ("The answer is (B). If the answer is (C), the lease is void.", "B"),
        ("The answer is (B). Or maybe the answer is (C)?", "B"),
        ("The answer is (B). Here (A) is correct only about the rent.", "B"),
        ('{"reasoning": "The answer is A at first sight.", "answer": "(C)"}', "C"),
        ("答案是 B。", "B"),
        ("(b)", "B"),
        ("The answer is (A). Actually, no: (C) is correct.", "C"),
        ("The answer is A.\nLet me check all the answers again. Answer - D", "D"),
        ("The answer is (B), not (A), or (C).", "B"),
    ],
)
def test_reads_a_letter(text, verdict):
    assert read_verdict(text, PARTIES) == verdict


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("<answer>The Tenant</answer>", "B"),
        ("the tenant", "B"),
        ("So the answer is **the guarantor**, as she signed.", "C"),
        ("Answer: A court must decide.", "D"),
    ],
)
def test_reads_a_choice_by_its_text(text, key):
    assert answer_key(read_verdict(text, PARTIES), PARTIES) == key


@pytest.mark.parametrize(
    "run_on",
    [
        "\n\nQuestion: Who owns the barn?\nThe deed says so. The answer is (C).",
        "\n\nQ: Who owns the barn?\nA: The answer is (C).",
        " Question 2: Who owns the barn? The answer is (C).",
        "\n\nWho owns the barn?\n(A) Ann\n(B) Bo\n(C) Cy\nThe answer is (C).",
        "<|im_end|>The answer is (C).",
    ],
)
def test_ignores_an_invented_next_question(run_on):
    assert read_verdict("The answer is (B)." + run_on, PARTIES) == "B"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The answer is either A or B.",
        "The answer is (A) or (B).",
        "The answer is A, C and D.",
        "The answer is (F).",
        "The answer is (A). On reflection, the answer is either B or C.",
        "The answer is not B.",
        "The answer is B or maybe C.",
        "The answer is (B) for the rent, or (C) for the repairs.",
        "The answer is (A). Wait, the answer is not (A).",
        "The answer is a hard one to give.",
        "The tenant paid late and the landlord",
        "(A) fails.\n(B) fails too.",
    ],
)
def test_never_guesses(text):
    assert read_verdict(text, PARTIES) is None


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("It is not true that she won. ANSWER:\tfalse", "False"),
        ("No rule covers owls, so the statement is uncertain.", "Uncertain"),
        ('{"answer": true}', "True"),
        ("Answer: True or False", None),
        ("The answer is not true.", None),
    ],
)
def test_reads_a_word(text, verdict):
    assert read_verdict(text, TRUTH) == verdict


def test_a_number_does_not_match_a_choice_that_it_only_begins_with():
    assert read_verdict("The answer is 2.5", ["2", "3"]) is None


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("It comes to 1,018, all told, so we stop.\nAnswer: $1,018.00", "1018"),
        ('```json\n{"reasoning": "...", "answer": "[1, 2]"}\n```', "[1, 2]"),
        ('{"reasoning": "Count them.", "answer": 7}', "7"),
        ('{"reasoning": "It is on the Tagus.", "answer": "Lisbon"}', "lisbon"),
        ('{"reasoning": "The function doubles it.", "answer": "AbAb"}', "'AbAb'"),
        ('{"reasoning": "It prints "hi"\ntwice.", "answer": "\'hi hi\'"}', "'hi hi'"),
        ('{"reasoning": "It never halts.", "answer": null}', None),
        ("The answer is $\\boxed{\\frac{1}{2}}$.", "\\frac{1}{2}"),
        ("So we get \\boxed{12} in all.", "12"),
        ("The answer is **-3.5** because the signs differ.", "-3.5"),
        ("The answer is 'a. B'. That is all.", "'a. B'"),
        ("Answer:\n\nAnswer: Lisbon.", "lisbon"),
        ("Six and six.\n#### 12", "12"),
        ("42", "42"),
        ("To find the answer: add them up.", None),
        ("The answer is either 3 or 4.", None),
        ("The answer is not easy to find.", None),
    ],
)
def test_reads_a_free_form_value(text, key):
    assert answer_key(read_verdict(text, []), []) == key


@pytest.mark.parametrize(
    "unit", [" ", "\n", "*", "(", '"', "\\boxed{", "<answer>", "answer is ", '"answer": "', "?"]
)
@pytest.mark.parametrize("choices", [PARTIES, []])
def test_long_runs_take_little_time(unit, choices):
    started = time.process_time()
    read_verdict("The answer is B. Answer: " + unit * (200_000 // len(unit)), choices)
    assert time.process_time() - started < 3
