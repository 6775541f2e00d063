"""What a drawing holds, and that no text or size can break one."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from reasoning_consensus.audit import wording
from reasoning_consensus.audit.drawing import figures, layout
from reasoning_consensus.audit.drawing.printing import on_paper
from reasoning_consensus.audit.drawing.svg import draw
from reasoning_consensus.errors import NotFoundError, ServiceError
from reasoning_consensus.records.questions import Passage
from reasoning_consensus.records.results import Dispute
from tests.support.builders import derived, question, trace, worked_example

RESULT = derived(worked_example())


def parts(figure, kind):
    root = ElementTree.fromstring(draw(figure))
    return [part for part in root if kind in part.get("class").split()]


def names(figure):
    return {unquote(box.get("data-claim")): box.get("aria-label") for box in parts(figure, "box")}


def pills(figure):
    return sorted(pill.find("{*}text").text for pill in parts(figure, "pill"))


def bounds(shape):
    x, y = map(float, shape.get("transform").removeprefix("translate(").rstrip(")").split())
    frame = shape.findall("{*}rect")[1 if "box" in shape.get("class") else 0]
    return x, y, x + float(frame.get("width")), y + float(frame.get("height"))


def test_a_proof_runs_from_its_facts_down_to_its_answer(capfd):
    proof = figures.proof(RESULT)

    assert list(names(proof))[2:] == ["r", "yes", "answer:YES"]
    assert names(proof)["yes"] == (
        "Conclusion: Claim yes. (weight 0.281 · 3 of 4 traces, decisive, OR 1 other way)"
    )
    assert names(proof)["answer:YES"].startswith("Consensus · share 87%: YES")
    assert pills(proof) == ["2 traces", "3 traces", "AND · 2 traces"]
    assert capfd.readouterr() == ("", "")


def test_the_other_views_hold_what_they_name():
    assert names(figures.proof(RESULT, rank=2)).keys() == {"f", "s", "yes", "answer:YES"}
    rival = figures.proof(RESULT, "NO")
    assert names(rival).keys() == {"g", "d", "no", "answer:NO"}
    assert "UNLESS · 1 trace" in pills(rival)

    around = names(figures.around(RESULT, "yes"))
    assert around.keys() == {"r", "s", "yes", "answer:YES"}
    assert "reasons not drawn" in around["r"]

    whole = figures.whole_graph(RESULT)
    assert names(whole).keys() == {claim.id for claim in RESULT.claims}
    assert pills(whole).count("OR") == 1
    assert len([p for p in parts(whole, "pill") if "winning" in p.get("class")]) == 4
    boxes = map(bounds, parts(whole, "box") + parts(whole, "pill"))
    for a, b in itertools.combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_the_typical_proof_is_drawn_unless_another_is_asked_for_or_it_has_none():
    reasoned = trace("X", "f; g < f; x < g")
    result = derived(question(reasoned, reasoned, trace("X", "h; x < h"), trace("X", "h; x < h")))
    [answer] = result.answers
    answer.proof, answer.strongest_proof = sorted(answer.top_proofs, key=lambda p: -len(p.claims))

    def drawn(**which):
        figure = figures.proof(result, **which)
        return figure.title, {box.id for box in figure.boxes} - {"x", "answer:X"}

    assert drawn() == ("The typical proof of X", {"f", "g"})
    assert {j.target for j in figures.whole_graph(result).joints if j.winning} >= {"g", "x"}
    assert drawn(kind="strongest") == ("The strongest proof of X", {"h"})
    answer.proof = None
    assert drawn() == ("The strongest proof of X", {"h"})


def test_each_proof_is_drawn_in_the_words_of_its_own_traces():
    winner, rival = trace("X", "f; x < f"), trace("Y", "f; y < f")
    rival["dag"]["nodes"][0]["text"] = "As the rival puts it."
    result = derived(question(winner, winner, rival))

    def wording_of_f(label, **which):
        return next(b.text for b in figures.proof(result, label, **which).boxes if b.id == "f")

    for which in ({}, {"kind": "strongest"}, {"rank": 1}):
        assert wording_of_f("X", **which) == "Claim f."
        assert wording_of_f("Y", **which) == "As the rival puts it."


def test_the_sides_of_an_unsettled_dispute_and_a_fact_against_its_source_are_marked():
    result = RESULT.model_copy(deep=True)
    result.disputes = [
        Dispute(claims=claims, answers=[{}, {}], strength=1, by="judge", settled=settled)
        for claims, settled in [(["f", "d"], False), (["r", "s"], True)]
    ]
    denied = Passage(part="context", span=(0, 1), text="x", match="paraphrased")
    next(claim for claim in result.claims if claim.id == "g").contradicts = [denied]

    boxes = figures.whole_graph(result).boxes

    assert {box.id for box in boxes if "disputed" in box.tags} == {"f", "d"}
    contrary = {box.id: box.heading for box in boxes if "contrary" in box.styles}
    assert contrary == {"g": "Fact · against the context"}


@pytest.mark.parametrize(
    ("view", "message"),
    [
        (lambda: figures.proof(RESULT, "MAYBE"), "gives the answer 'MAYBE'"),
        (lambda: figures.proof(RESULT, rank=3), "has 2 top proofs"),
        (lambda: figures.around(RESULT, "x"), "has no claim 'x'"),
    ],
)
def test_what_is_not_there_is_named(view, message):
    with pytest.raises(NotFoundError, match=message):
        view()


def test_a_cycle_and_a_claim_that_is_also_stated_outright_are_drawn():
    result = derived(question(trace("X", "f; g < f; x < g"), trace("X", "g; f < g; x < f")))

    drawn = pills(figures.whole_graph(result))

    assert {"1 trace · circular", "stated outright · 1 trace", "OR"} <= set(drawn)


def test_a_fact_says_where_it_comes_from_and_a_choice_is_no_source():
    def passage(part):
        return Passage(part=part, span=(0, 1), text="x", match="quoted")

    def drawn(passages):
        result = RESULT.model_copy(deep=True)
        next(claim for claim in result.claims if claim.id == "f").passages = passages
        box = next(box for box in figures.proof(result).boxes if box.id == "f")
        return box.heading, "unsourced" in box.styles

    assert drawn([passage("choice"), passage("context")]) == ("Fact · from the context", False)
    assert drawn([passage("choice")]) == ("Fact · found only in a choice", True)
    assert drawn([]) == ("Fact · not found in the question", True)
    assert drawn(None) == ("Fact", False)


def test_text_and_ids_stay_literal():
    text, id = '<b>\\N \\l & "]]> {{ 1 }} </svg>', 'a"\t<%41>'
    line = trace("X", "f; x < f", model="<i>m</i>")
    line["dag"]["nodes"][0] |= {"text": text + "\x1b\u202e\uffff", "cluster": id}
    figure = figures.proof(derived(question(line)))

    assert text + "\\x1b\\u202e\\uffff" in names(figure)[id]
    assert parts(figure, "pill")[0].find("{*}title").text == "<i>m</i>"


def test_threads_can_draw_at_once():
    def chain(length):
        steps = ["s0", *(f"s{n + 1} < s{n}" for n in range(length))]
        return len(names(figures.proof(derived(question(trace("X", ";".join(steps)))))))

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(chain, [1, 2, 3])) == [3, 4, 5]


def test_a_layout_that_is_too_large_too_slow_or_broken_says_what_to_do(monkeypatch):
    with pytest.raises(layout.TooLargeError, match=r"3,001 shapes.*Draw a proof"):
        layout.lay_out([(1, 1)] * 3001, [])
    with pytest.raises(ServiceError, match="Graphviz could not lay this out"):
        layout.lay_out([(1, 1)], [layout.Arrow(0, 0, "[")])
    monkeypatch.setattr(layout, "SECONDS", 0.001)
    with pytest.raises(layout.TooLargeError, match=r"takes over 0\.001 s"):
        layout.lay_out([(1, 2)], [])


def test_numbers_are_written_for_people():
    weights = [0, 1, 100, 5 / 16, 1e-5, 6.254e-9]
    assert " ".join(map(wording.figure, weights)) == "0 1 100 0.313 0.00001 6.25×10⁻⁹"
    shares = [0, 0.001, 0.125, 0.999, 1]
    assert " ".join(map(wording.percent, shares)) == "0% <1% 13% >99% 100%"


def test_a_box_writes_its_formulas_and_spaces_in_plain_signs():
    line = trace("'a  b'", "f; x < f")
    line["dag"]["nodes"][0]["text"] = r"So $x^2 \le \frac{1}{2}$."

    drawn = names(figures.proof(derived(question(line))))

    assert "So x² ≤ 1/2." in drawn["f"]
    assert "'a␣␣b'" in drawn["answer:'a  b'"]


def fan(facts):
    ids = [f"f{n}" for n in range(facts)]
    return "; ".join([*ids, f"x < {'+'.join(ids)}"])


@pytest.mark.parametrize(
    ("steps", "pages"),
    [(fan(6), 1), ("; ".join(["s0", *(f"s{n + 1} < s{n}" for n in range(11))]), 3)],
    ids=["wide", "tall"],
)
def test_a_drawing_for_paper_is_narrowed_and_cut_between_its_boxes(steps, pages):
    figure = figures.proof(derived(question(trace("X", steps))))

    strips, is_printable = on_paper(figure)

    assert (len(strips), is_printable) == (pages, True)
    drawn = []
    for strip in map(ElementTree.fromstring, strips):
        _, top, width, height = map(float, strip.get("viewBox").split())
        assert min(672 / width, 850 / height) >= 0.72
        boxes = [part for part in strip if "box" in part.get("class").split()]
        assert all(top <= bounds(box)[1] < bounds(box)[3] <= top + height for box in boxes)
        drawn += boxes
    assert len(drawn) == len(figure.boxes)


def test_a_drawing_that_no_page_can_hold_is_not_printable():
    assert not on_paper(figures.proof(derived(question(trace("X", fan(40)))))).is_printable
