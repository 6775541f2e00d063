import pytest

from reasoning_consensus.verdicts.keys import answer_key


@pytest.mark.parametrize(
    ("verdict", "choices", "key"),
    [
        ("B", ["the landlord", "the tenant"], "B"),
        ("(b)", ["the landlord", "the tenant"], "B"),
        (" The  Tenant.", ["the landlord", "the tenant"], "B"),
        ("**Option B**", ["the landlord", "the tenant"], "B"),
        ("B) The tenant", ["the landlord", "the tenant"], "B"),
        ("B) The landlord", ["the landlord", "the tenant"], None),
        ("C", ["the landlord", "the tenant"], None),
        ("A", ["B", "A"], "A"),  # a letter comes before a text
        ("Dd", ["DD", "Dd", "dd"], "B"),
        ("dD", ["DD", "Dd", "dd"], None),
        ("27", [str(n) for n in range(30)], "AB"),
        ("  ", [], None),
    ],
)
def test_a_choice_is_found_by_letter_then_text(verdict, choices, key):
    assert answer_key(verdict, choices) == key


@pytest.mark.parametrize(
    "spellings",
    [
        ["1000", "1,000", "$1000.00", "+1000", "1.00E+03", "1\u00a0000"],
        ["0.5", ".50", "5e-01"],
        ["0", "-0.0"],
        ["-5", "−5"],
        [r"\frac{1}{2}", r"\dfrac{1}{2}"],
        ["New York", "new  york."],
        ["[1, 'a']", '[1,"a"]'],
        ["{'a': 1, 'b': {2, 3}}", "{'b': {3, 2}, 'a': 1}"],
    ],
)
def test_spellings_of_one_value_share_a_key(spellings):
    assert len({answer_key(spelling, []) for spelling in spellings}) == 1


def test_different_values_keep_different_keys():
    values = ["1", "-1", "10", "'1'", "[1]", "(1,)", "'a b'", "'a  b'", "'A b'", "[" * 5000, "'\\d"]

    assert len({answer_key(value, []) for value in values}) == len(values)
