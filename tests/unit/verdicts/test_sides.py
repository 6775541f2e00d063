import pytest

from reasoning_consensus.verdicts.sides import motion, read_side, side_of

BAN = "Cars should be banned from the old town"
ASKED = f"Do you agree or disagree? {BAN}."


@pytest.mark.parametrize(
    "question",
    [
        ASKED,
        f"{BAN}. Do you agree?",
        f"{BAN}. Agree or disagree? Explain why.",
        f'Do you agree or disagree with the following statement? "{BAN}"\nWeigh both sides.',
        f"{BAN}. Do you agree or disagree with this opinion? Please explain your answer.",
        f"Do you agree that {BAN}?",
    ],
)
def test_the_motion_is_found_on_either_side_of_the_asking(question):
    assert motion(question) == BAN


@pytest.mark.parametrize(
    ("position", "side"),
    [
        ("Agree", "agree"),
        ("Yes, for the sake of the air", "agree"),
        ("On balance, I lean towards **agreeing** with the statement", "agree"),
        ("I support banning cars from the old town, but not at night", "agree"),
        ("I believe that cars should be banned from the old town", "agree"),
        ("I do not agree", "disagree"),
        ("I strongly disagree with banning cars from the old town", "disagree"),
        ("I oppose a ban on cars in the old town", "disagree"),
        ("I agree that cars should not be banned from the old town", "disagree"),
        ("Cars should not be banned from the old town, but slowed", "disagree"),
        ("Cars should be allowed in the old town", "disagree"),
        ("I agree that cars pollute, but cars should not be banned from the old town", "disagree"),
        ("While I agree that cars pollute the old town, I disagree with the statement", "disagree"),
        ("I no longer agree", "disagree"),
        ("I don't think I agree", None),
        ("I support keeping cars in the old town", None),
        ("We should reject the ban on cars in the old town", None),
        (f'The statement "{BAN}" is a complex issue', None),
        ("I neither agree nor disagree", None),
        ("I agree that the air is dirty", None),
        ("Critics say that cars should be banned from the old town", None),
        ("Banning cars from the old town is costly", None),
        ("The speed limit should be lowered", None),
    ],
)
def test_a_position_takes_a_side_only_if_it_plainly_does(position, side):
    assert side_of(position, ASKED) == side


def test_other_questions_have_no_sides():
    assert side_of("I agree", "What should the town do about cars?") is None


def test_the_side_is_read_from_the_reply_and_not_from_its_thinking_or_its_asides():
    text = (
        "<think>I agree, at first sight.</think>\n**Position:** I disagree with the statement.\n\n"
        "I agree that the air is dirty.\n\nWhat I support:\n- a speed limit"
    )

    assert read_side(text, ASKED) == "I disagree with the statement"


def test_the_headings_of_two_lists_declare_nothing():
    text = f"**Agree:** less smog.\n**Disagree:** jobs are lost.\n\nOn balance, {BAN.lower()}."

    assert side_of(read_side(text, ASKED), ASKED) == "agree"
