from reasoning_consensus.audit.prose import in_prose
from reasoning_consensus.records.results import Dispute
from tests.support.builders import question, shown, worked_example


def test_prose_has_the_answer_its_argument_and_the_main_dispute():
    result = shown(worked_example())
    result.disputes = [
        Dispute(claims=["r", "d"], answers=[{"YES": 2}, {"NO": 1}], strength=1, by="m")
    ]

    answer, argument, dispute, last = in_prose(result).split("\n\n")

    assert (answer.partition(".")[0], last) == ("The answer is YES", "Answer: YES")
    assert argument.endswith("Claim f. Claim g. Therefore, Claim r.")
    assert dispute.startswith("Other traces answer NO, with ")
    assert dispute.endswith('is "Claim r." (2 traces, YES) against "Claim d." (1 trace, NO).')


def test_prose_says_why_there_is_no_answer():
    result = shown(question({"model": "m", "text": "Hm."}))

    assert (
        in_prose(result)
        == "The models reached no answer. No trace could be scored. 1 trace: no verdict."
    )
