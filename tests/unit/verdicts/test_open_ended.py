"""Questions with no fixed answers: finding them, reading positions, and clustering those."""

import pytest

from reasoning_consensus.merging.positions import opposed, read_stance, sameness
from reasoning_consensus.verdicts.open_ended import is_evidently_open, with_position
from tests.support.builders import parsed

ASKED = "What should the council do about congestion?"
CHARGE = "Introduce a congestion charge"
NO_CHARGE = "The council should not introduce a congestion charge"
TEXTS = [
    ("a", "Road space is free. Therefore, the council should introduce a congestion charge."),
    ("b", "Road space is free. So I recommend introducing a congestion charge."),
    ("c", f"A price lowers demand.\n\n**Answer:** {CHARGE}."),
    ("a", "Buses carry more people. In conclusion, the council should expand the bus network."),
    ("b", "Buses carry more people. The best option is to invest in the bus network."),
    ("c", f"A charge hits the poor. {NO_CHARGE}."),
    ("d", "Traffic is complex. I cannot say."),
]


def line(*texts, question=ASKED, **fields):
    """A text is a trace's, with or without its model."""
    pairs = [("m", text) if isinstance(text, str) else text for text in texts or TEXTS]
    traces = [{"model": model, "text": text} for model, text in pairs]
    return {"id": "q", "question": question, "traces": traces, **fields}


@pytest.mark.parametrize(
    ("question", "texts", "is_open"),
    [
        (ASKED, [text for _, text in TEXTS], True),
        ("Why did it close?", ["Costs rose. High rent drove the bakery out."], True),
        ("Cats or dogs?", ["They purr. So cats make better pets.", "Thus dogs win hearts."], True),
        ("Name the cause.", ["Answer: Zoning rules limit the supply of new homes."], True),
        ("Should it pay?", ["Answer: No, because the notice came far too late."], False),
        ("Which drug should be given?", ["Answer: Intravenous ceftriaxone"], False),
        ("How many are left?", ["So she has five apples left.", "So she has five left."], False),
        ("The capital?", ["So the capital is Canberra."] * 2 + ["Answer: Canberra"], False),
        ("What should f(1) return?", ["Answer: 'the quick brown fox is over there'"], False),
    ],
)
def test_prose_conclusions_make_a_question_open(question, texts, is_open):
    assert is_evidently_open(parsed(line(*texts, question=question))) == is_open


@pytest.mark.parametrize("fields", [{"gold": "Tolls"}, {"choices": ["Charge", "Buses"]}])
def test_a_sign_of_one_right_value_keeps_it_closed(fields):
    assert not is_evidently_open(parsed(line(**fields)))


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("Answer: Build lanes, but only downtown.", "Build lanes, but only downtown"),
        ("It is cheap. Therefore, build more lanes.", "Build more lanes"),
        ("It should build lanes. They are cheap.", "It should build lanes"),
        ("It should build lanes.\n\nThey are cheap.", "It should build lanes"),
        ("<think>It should wait.</think>Lanes solve congestion.", "Lanes solve congestion"),
        ("It should build lanes. But that might fail.", None),
        ("It should build lanes. I am not sure.", None),
        ("Some say that it should build lanes.", None),
        ("Lanes are cheap. So the council should", None),
    ],
)
def test_a_position_is_read_from_the_trace(text, position):
    assert with_position(parsed(line(text)).traces[0], ASKED).verdict == position


@pytest.mark.parametrize(
    ("left", "right", "are_opposed"),
    [
        (CHARGE, NO_CHARGE, True),
        (CHARGE, "A congestion charge would be a mistake", True),
        ("Raise parking fees", "Cut parking fees", True),
        ("Introduce a ban on lorries", "Lift the ban on lorries", True),
        ("Fund buses rather than roads", "Fund roads rather than buses", True),
        ("Tolls harm local shops", "Tolls benefit local shops", True),
        ("Yes, it is a matter for voters", "No, it is a matter for voters", True),
        ("Outsource parking enforcement", "Insource parking enforcement", False),
        ("Expand the bus network", "Expand the tram network", False),
        (CHARGE, f"{CHARGE} for lorries", False),
        ("Charge drivers £5 a day", "Charge drivers £15 a day", False),
    ],
)
def test_no_cosine_joins_positions_that_differ(left, right, are_opposed):
    a, b = read_stance(left, ASKED), read_stance(right, ASKED)

    assert (sameness(a, b, 1.0, frozenset()), opposed(a, b)) == (0, are_opposed)
