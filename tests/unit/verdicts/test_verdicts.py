import pytest

from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict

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
        ("**Answer:** ✅ **B**", "B"),
        ("### Final Answer\n> **B. the tenant**", "B"),
        ("**B. The tenant**\n\nShe signed the deed.", "B"),
        ("Thus **B (the tenant)** is the best answer.", "B"),
        ("My answer: __B__", "B"),
        ("Answer: [[B]]", "B"),
        ("The answer is, I believe, (C).", "C"),
        ("<|begin_of_thought|>\\boxed{A}<|end_of_thought|>The answer is B.", "B"),
        ("The answer is (A). Wait, that ignores the lease. It should be (D).", "D"),
        ("The answer is A... no wait, D.", "D"),
        ("The answer is (A). Wait, no, D.", "D"),
        ("The answer is (A). Wait, could it be (D)? No, it could not.", "A"),
        ("The answer is (A). Wait, I forgot the deed. It still holds.", "A"),
        ("If we follow the lease, the answer is B.", "B"),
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


@pytest.mark.parametrize("verdict", ["The answer is B.", "**Answer: B**", "\\boxed{B}"])
@pytest.mark.parametrize(
    "remark",
    [
        "Note: if the lease were oral, the answer would be A.",
        "Had the lease been oral, the answer would be A.",
        "The answer would be A if the lease were oral.",
        "Under the old rule, the answer would be A.",
        "Many students think the answer is A, but that ignores the deed.",
        "A common mistake is to think the answer is A.",
        "She actually signed. Under the old rule, the answer would be A.",
        "The next best option is C.",
        "The second best choice is C.",
    ],
)
def test_a_remark_on_another_choice_is_no_verdict(verdict, remark):
    assert read_verdict(f"{verdict}\n\n{remark}", PARTIES) == "B"


@pytest.mark.parametrize("verdict", ["The answer is 42.", "**Answer:** 42", "\\boxed{42}"])
@pytest.mark.parametrize(
    "remark",
    [
        "The answer is reasonable since it is below 50.",
        "Six sevens make 42, so the answer is correct.",
        "This answer is consistent with the estimate above.",
        "The answer is less than 50, as expected.",
        "Confidence in answer: high",
    ],
)
def test_a_remark_on_a_value_is_no_verdict(verdict, remark):
    assert read_verdict(f"{verdict}\n\n{remark}", []) == "42"


@pytest.mark.parametrize(
    "text",
    [
        "Answer: A\n\nHe never signed. Therefore, the answer is B.",
        "Answer: A\n\nWait, he never signed. That way the answer would be B.",
        "Answer: A\n\nHe never signed. Corrected answer: B",
        "Initial answer: A\n\nQ: Did he sign? No.\nFinal answer: B",
        "Answer: A\n\nLet me verify.\nQ: Did he sign? No.\nQ: Did she? Yes.\nFinal answer: B",
    ],
)
def test_a_revision_overrules_a_declared_answer(text):
    assert read_verdict(text, PARTIES) == "B"


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("**Yes.** 97 has no divisor below 10.", "A"),
        ("No, 91 is not prime.", "B"),
        ("91 is 7 x 13. So, **no**, it is not.", "B"),
        ("**Short answer:** No.\n\n**Long answer:** Yes, in a few states.", "B"),
        ("No one knows.", None),
        ("Yes and no.", None),
        ("Yes, I can help with that. 91 is 7 x 13.", None),
        ("Yes, it looks prime. Wait, 7 x 13 is 91.", None),
        ("Does 3 divide it?\n\nNo, 3 does not. Nor does 5, and 7", None),
    ],
)
def test_reads_a_plain_yes_or_no(text, key):
    assert answer_key(read_verdict(text, ["Yes", "No"]), ["Yes", "No"]) == key


@pytest.mark.parametrize(
    "run_on",
    [
        "\n\nQuestion: Who owns the barn?\nThe deed says so. The answer is (C).",
        "\n\nQ: Who owns the barn?\nA: The answer is (C).",
        " Question 2: Who owns the barn? The answer is (C).",
        "\n\nWho owns the barn?\n(A) Ann\n(B) Bo\n(C) Cy\nThe answer is (C).",
        "<|im_end|>The answer is (C).",
        " Who owns the barn? The answer is (C).",
        "\n\nA farmer sells a barn. Is the sale valid?\nThe answer is (C).",
        "\n\n**Question**\nName the owner. The answer is (C).",
        "\n\n### Instruction:\nName the owner.\n### Response:\nThe answer is (C).",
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
        "The answer is:\n(a) the rent,\n(b) the repairs.",
        "Answer:\nA\nB",
        *(f"Answer: {both}" for both in ("A; B", "A | B", "(A)(B)", "A as well as B")),
        "The answer is (A). Wait, that ignores the lease.",
        "The answer is (A). Wait, she signed. Option D fits best.",
        "The answer is (B), but the correct answer is (D) if we count the deed.",
        "The answer is (A). On reflection, the answer is either B or C.",
        "The answer is not B.",
        "The answer is B or maybe C.",
        "The answer is (B) for the rent, or (C) for the repairs.",
        "The answer is (A). Wait, the answer is not (A).",
        "The answer is a hard one to give.",
        "The tenant paid late and the landlord",
        "(A) fails.\n(B) fails too.",
        "**A. The landlord**\nHe never signed.\n**B. The tenant**\nShe",
        "The answer is \\boxed{A} or \\boxed{B}.",
        "The answer is A. Wait, that's wrong. The landlord never",
        "<think>So the answer is A. But wait, the deed was",
        "If the lease is oral, the answer is A. If it is written, the answer is B.",
        "Answer: A\n\nIn most states the answer is B.",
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


def test_a_letter_in_a_choices_text_is_no_second_choice():
    assert read_verdict("The answer is (C) B", ["group O", "group A", "group B"]) == "C"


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
        ("The answer is $\\boxed{\\frac{1}{2}}$.", "0.5"),
        ("So we get \\boxed{12} in all.", "12"),
        ("The answer is **-3.5** because the signs differ.", "-3.5"),
        ("The answer is 'a. B'. That is all.", "'a. B'"),
        ("Answer:\n\nAnswer: Lisbon.", "lisbon"),
        ("Six and six.\n#### 12", "12"),
        ("42", "42"),
        ("Answer: $\\$1,018.00$", "1018"),
        ("The answer is $1,018 in total.", "1018"),
        ("The answer is (approximately) 12.", "12"),
        ("The answer is 12, rounded to the nearest metre.", "12"),
        ("**Answer: 42** (six sevens)", "42"),
        ("**Answer:** Ann earns **$18** a day.", "18"),
        ("<|begin_of_box|>42<|end_of_box|>", "42"),
        ("Answer: Lisbon\n\nThe answer is well known.", "lisbon"),
        ("The answer is reasonable.", None),
        ("Answer: 42\nWait, let me check. The answer is even.", None),
        ("Answer: > 5", ">5"),
        ("Answer: Less than **5** days.", "less than 5 days"),
        ("The answer is (x+1)**n", answer_key("(x + 1)^n", [])),
        ("To find the answer: add them up.", None),
        ("The answer is either 3 or 4.", None),
        ("The answer is not easy to find.", None),
    ],
)
def test_reads_a_free_form_value(text, key):
    assert answer_key(read_verdict(text, []), []) == key
