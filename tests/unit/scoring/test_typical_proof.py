"""The proof that is shown first, and how it is folded."""

import pytest

from reasoning_consensus.audit.brief import brief
from reasoning_consensus.text.meaning.workings import has_slip
from tests.support.builders import derived, question, trace


def worded(answer, steps, model, **texts):
    line = trace(answer, steps, model)
    for node in line["dag"]["nodes"]:
        node["text"] = texts.get(node["id"], node["text"])
    return line


def lines(result):
    return [line.text for line in brief(result).proofs[result.answer].lines]


def test_the_reasoned_argument_is_shown_though_an_aside_weighs_more():
    dates = {"a": "Cover began in 2024.", "b": "Cover ended in 2026."}
    paraphrase = {"c": "In 2024 the cover began.", "d": "In 2026 the cover ended."}
    result = derived(
        question(
            worded("No", "a; b < a; no < b", "m1", **dates),
            worded("No", "c; d < c; no < d", "m2", **paraphrase),
            worded("No", "e; no < e", "m3", e="Boilers are appliances."),
        )
    )

    assert result.consensus.strongest_proof.claims == ["answer:No", "no", "e"]
    assert lines(result) in ([*dates.values()], [*paraphrase.values()])
    assert not result.consensus.proof.stitched


def test_every_proof_is_in_the_words_of_a_trace_that_makes_it():
    others = [worded("Y", "f; y < f", f"m{n}", f="Rent was due.") for n in range(2)]
    own = [worded("X", "f; x < f", "own", f="The rent fell due.")] * 3
    result = derived(question(*others, *others, *own))

    [_, answer] = result.answers
    assert next(claim.text for claim in result.claims if claim.id == "f") == "Rent was due."
    for _, _, proof in answer.proofs:
        assert (proof.model, result.claims_as_in(proof)["f"].text) == ("own", "The rent fell due.")


def test_a_choice_reworded_is_no_premise_for_that_choice():
    choices = ["The tenant must repair the leaking roof", "The landlord pays"]
    circular = [worded("A", "f; a < f", f"m{n}", f=f"{choices[0]}.") for n in range(2)]
    reasoned = worded("A", "g; a < g", "m3", g="Clause 4 makes upkeep a duty.")

    assert lines(derived(question(*circular, reasoned, choices=choices))) == [
        "Clause 4 makes upkeep a duty."
    ]
    [only] = brief(derived(question(*circular, choices=choices))).proofs.values()
    assert (only.lines, only.remark) == ([], "Its traces only reword the choice.")


def test_a_long_derivation_folds_into_ten_lines_and_loses_no_step():
    chain = "; ".join(["s0", *(f"s{n + 1} < s{n}" for n in range(60))])

    outline = brief(derived(question(trace("X", chain)))).proofs["X"]

    opened = [id for line in outline.lines for id in (*line.folded, line.claim)]
    assert len(outline.lines) == 10
    assert [*opened, *outline.folded] == [f"s{n}" for n in range(60)]


def test_a_proof_goes_round_a_bundle_that_closed_a_cycle():
    result = derived(question(trace("X", "f; g < f; x < g"), trace("X", "g; f < g; x < f")))

    dropped = {bundle.id for bundle in result.bundles if bundle.dropped}
    assert dropped
    assert dropped.isdisjoint(result.consensus.proof.bundles)


def test_a_trace_that_only_shares_the_winners_steps_has_no_departure():
    result = derived(question(*[trace("X", "f; x < f")] * 2, trace("Y", "f; y < f", "odd")))

    [departure] = result.departures
    assert (departure.model, departure.span, departure.claim) == ("odd", None, None)
    [rival] = brief(result).rivals
    assert rival.partings[0].sentence == "No step was found at which odd goes wrong."


@pytest.mark.parametrize(
    ("text", "is_wrong"),
    [
        ("The boxes hold 12 * 7 = 74 pens.", True),
        ("$1,200 \\times 3 = 3,500$", True),
        ("So x = (2 + 3) * 4 = 24.", True),
        ("The boxes hold 12 * 7 = 84 pens.", False),
        ("The share is 1 / 3 = 0.33.", False),
        ("The share is 1 / 4 = 25%.", False),
        ("The total is 2 * 500,000 = 1 million.", False),
        ("The share is 3/4 = 75 percent.", False),
        ("It costs 12 * 1000 = 12 000 euros.", False),
        ("So 3 plus 4 * 2 = 11.", False),
        ("2x + 3 * 4 = 20", False),
        ("We get 3 + 4 = 2 + 5.", False),
        ("So 5 + 4 = 2 mod 7.", False),
        ("The time is 1 / 0 = 5.", False),
    ],
)
def test_only_a_sum_that_stands_alone_can_be_a_slip(text, is_wrong):
    assert has_slip(text) == is_wrong
