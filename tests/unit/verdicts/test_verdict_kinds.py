"""Each kind of fault that readers of verdicts are known for, in its plainest form and others."""

import json

import pytest

from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict
from tests.support.builders import asking

PARTIES = ["the landlord", "the tenant", "the guarantor", "the agent"]
TRUTH = ["True", "False", "Uncertain"]


def key(text, choices=PARTIES):
    return answer_key(read_verdict(text, choices), choices)


@pytest.mark.parametrize(
    "text",
    [
        "Answer:\n\nAnswer: C",
        "**ANSWER:**\r\n\r\n**ANSWER: C**",
        "Answer: After weighing it all, C.",
        "Answer: Both sides argue well, but the answer is C.",
        "Answer:\nA guarantor is bound by the deed.\nAnswer: C",
        "The answer is a matter of state law, so (C) is correct.",
        "The answer is a matter of state law, so (C) must be correct.",
        "The answer is a close call, but I'd go with C.",
        "The answer is a function of the deed, making (C) the correct answer.",
        "The answer is a simple one: C.",
        "The answer is an easy one, so it's (C).",
        "The answer is a matter of law. Therefore, (C).",
    ],
)
def test_a_word_is_not_taken_for_a_letter(text):
    assert key(text) == "C"


@pytest.mark.parametrize(
    "text",
    [
        "<think>Is the answer A?</think> The answer is B",
        "<THINK>\\boxed{A}</THINK>The answer is B",
        '<think>{"answer": "A"}</think>The answer is B.',
        "The answer is A, I guess.</think>\n\n**B**",
        "[THINK]Final answer: A[/THINK]The answer is B.",
        "<think>Hm.</think>The answer is B.<think>Answer: A</think> That is all.",
        "<|channel|>analysis<|message|>Answer: A<|end|><|channel|>final<|message|>B",
    ],
)
def test_thinking_is_not_the_verdict(text):
    assert key(text) == "B"


@pytest.mark.parametrize(
    "text",
    [
        "The answer is (A). Wait, that ignores the lease. The answer is (D).",
        "\\boxed{A}\nHold on, I misread the lease. The answer is D.",
        "Final answer: A. Sorry, I meant D.",
        "The answer is A. No, wait: D.",
        "The answer is A... actually D.",
        "The answer is A. On second thought, it's D.",
        "The answer is A. Let me change my answer to D.",
        "Answer: A\nBut that ignores the lease, so (D) is correct.",
        "The answer is A or D. He never signed, so (D) is correct.",
        "I first thought the answer is A, but it is D.",
        '{"answer": "A"}\nWait, he never signed. The answer is D.',
        "The answer is (A).\n\nWait, who signed the lease? Nobody. The answer is (D).",
        "The answer is (A).\n\nWhat about the lease? It is void. The answer is (D).",
    ],
)
def test_a_change_of_mind_holds(text):
    assert key(text) == "D"


@pytest.mark.parametrize(
    "invented",
    [
        "Question: Who owns the barn?",
        "A farmer sells a barn to his niece. Who owns the barn? The deed says so.",
        "2. Which river is the longest?",
        "### Example 2\nName the owner.",
        "The capital of Peru is:\n(A) Quito\n(B) Cusco\n(C) Lima",
        "Now consider a different problem. A man sells a barn.",
    ],
)
def test_an_invented_question_does_not_count(invented):
    assert key(f"The answer is (B).\n\n{invented}\nThe answer is (C).") == "B"


def test_an_invented_question_does_not_count_after_json():
    assert key('{"answer": "B"}\n\nQuestion: Who owns the barn?\n{"answer": "C"}') == "B"


def test_a_trace_that_works_by_asking_itself_questions_is_read_to_its_end():
    assert key("How many hens?\nThe answer is 5.\nHow many legs?\nThe answer is 10.", []) == "10"


@pytest.mark.parametrize(
    "text",
    [
        "**Final answer:** $\\boxed{\\text{B}}$",
        "Final Answer: \\(\\boxed{\\textbf{(B)}}\\)",
        "$\\boxed {\\displaystyle \\mathsf{B}\\,}$",
        "\\fbox{B}",
        "| Answer | B |",
        "Answer：（Ｂ）",
        "The answer, therefore, is B.",
        "The correct answer choice\nis B.",
        "<answer>b. the tenant</answer>",
        '<answer id="1">\n(b) The tenant\n</answer>',
        "[ANSWER]B[/ANSWER]",
        "{'answer': 'B'}",
        "Answer: b - the tenant",
        "the tenant",
        'She signed.\n\n"The tenant."',
        "B - the tenant",
    ],
)
def test_markup_and_wording_do_not_hide_a_choice(text):
    assert key(text) == "B"


@pytest.mark.parametrize(
    "text",
    [
        "The answer is either A or B.",
        "The answer is (F).",
        "Answer: A/B",
        "Either A or B is correct.",
        "(A) is correct. (B) is correct.",
        "The answer is A, but it could also be B.",
        "The answer is (B) for the rent and (C) for the repairs.",
        "Rent is due. The answer is (B). For part (b), nobody pays. The answer is (C).",
        "The answer is (B)\nThe answer is (D)\nThe answer is (A)",
        "Answer: B. the landlord",
        "It is not the case that the answer is B.",
        'Reply like {"answer": "A"}. The lease is',
        'The format is "Answer: A". The lease is',
    ],
)
def test_an_unclear_choice_is_missing(text):
    assert read_verdict(text, PARTIES) is None


@pytest.mark.parametrize(
    "text",
    [
        'The instructions say to reply like {"answer": "A"}. She signed. The answer is C.',
        'I must use the format `{"answer": "A"}`.\nShe signed.\nAnswer: C',
        'Respond in JSON, for example:\n```json\n{"answer": "A"}\n```\nThe answer is C.',
        'Give the letter only, e.g., "answer": "A". She signed, so (C) is correct.',
        '{"answer": "C"}\n\nI used the format {"answer": "A"} as asked.',
        '{"answer": "<letter>"} is the shape. The answer is C.',
        "Format: <answer>A</answer>. She signed, so the answer is C.",
        'I should end with "The answer is (X)". She signed. So (C) is correct.',
        'The answer is C. You asked for a reply such as "Answer: A".',
        'Here it is in the requested format: {"answer": "C"}',
        'In the required format:\n```json\n{"answer": "C"}\n```\nI hope that helps.',
    ],
)
def test_an_example_of_the_format_is_not_the_verdict(text):
    assert key(text) == "C"


@pytest.mark.parametrize(
    "text",
    [
        "It comes to 1,018, all told, so we stop.\nAnswer: $1,018.00",
        "The answer is 1,018, all told.",
        "The answer is 1018, I think.",
        "The answer is 1018 and we stop.",
        "Answer: US$ 1,018, up from $900.",
        "Answer: *1\\,018*",
        "Answer: 1018 (1000 + 18)",
        "Answer: 1000 + 18 = 1018",
        "Answer: x = 1018",
        "\\boxed{n_1=1{,}018}",
        '{"answer": "x = 1018"}',
        'Use the format {"answer": 42}. The answer is 1018.',
        "One such number is, for example, \\boxed{1018}.",
        "The answer is 1018!",
        "The answer is $1,018.00!",
    ],
)
def test_a_figure_is_read_without_the_words_around_it(text):
    assert key(text, []) == "1018"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("2 + 3 = 5. The answer is 5!", "5"),
        ("There are 5! ways. The answer is 5!", "5!"),
        ("The answer is $5!$.", "5!"),
        ("\\boxed{5!}", "5!"),
        ("The answer is 5!.", "5!"),
        ("The answer is 5! = 120.", "120"),
        ("The answer is 5!", None),
        ("We arrange 5 books. The answer is 5!", None),
        ("The answer is Paris!", "Paris"),
        ("Answer: y = 2x + 1", "y = 2x + 1"),
        ("Answer: x + y = 5", "x + y = 5"),
        ("Answer: x = 2, y = 3", "x = 2, y = 3"),
        ("The answer is $3 or maybe $4.", None),
        ("Answer: <your answer>", None),
        ('{"reasoning": "Count.", "answer": "[1, ', None),
        ('{"reasoning": "Count.", "answer": "1" or "2"}', None),
    ],
)
def test_a_value_keeps_its_meaning(text, verdict):
    assert read_verdict(text, []) == verdict


REASONING = 'The list starts empty. The loop adds "1" and then 2.\nTherefore it holds two items.'
REPLY = {"reasoning": REASONING, "answer": "[1, 2]"}


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{json.dumps(REPLY)}\n```",
        f"Sure!\n```\n{json.dumps(dict(reversed(REPLY.items())), indent=2)}\n```\nAll done.",
        f'You want a reply like {{"reasoning": "...", "answer": "0"}}.\n{json.dumps(REPLY)}',
        repr(REPLY),
    ],
)
def test_a_json_replys_reasoning_is_the_trace(text):
    assert read_verdict(text, []) == "[1, 2]"
    steps = extract_dag(asking([]), text, "[1, 2]").nodes
    assert [(step.text, text[slice(*step.span)].replace("\\", "")) for step in steps] == [
        ("The list starts empty.", "The list starts empty."),
        ('The loop adds "1" and then 2.', 'The loop adds "1" and then 2.'),
        ("It holds two items.", "Therefore it holds two items."),
        ("The answer is [1, 2].", "[1, 2]"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "It is not true that she won. ANSWER:\tfalse",
        "It is true that he lost.\nanswer\t:  FALSE.",
        "True, she ran. But the statement is false.",
        "Answer: [False]",
        "Answer: <False>",
    ],
)
def test_a_choices_word_in_passing_is_not_the_verdict(text):
    assert read_verdict(text, TRUTH) == "False"


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("No. 5 of the Act covers leases.", None),
        ("No. 12(b) is on point.", None),
        ("Answer: No. IV in the Schedule covers it.", None),
        ("No. 5 of the Act applies. So yes, it is taxed.", "A"),
        ("No. 91 is 7 x 13.", "B"),
    ],
)
def test_a_numbered_clause_is_not_a_no(text, verdict):
    assert key(text, ["Yes", "No"]) == verdict
