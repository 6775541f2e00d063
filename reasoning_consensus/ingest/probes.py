"""What `doctor` asks a model in each role: that stage's own request, about a tiny question."""

from reasoning_consensus.config.models import DEFAULT_MAX_TOKENS
from reasoning_consensus.extraction.llm_extractor import extraction_requests
from reasoning_consensus.llm.checks import Probes
from reasoning_consensus.llm.sampling import sample_request
from reasoning_consensus.merging.llm_judge import judge_request
from reasoning_consensus.records.evidence import Comparison, Shown
from reasoning_consensus.records.questions import Question

QUESTION = Question(id="probe", collection="doctor", text="Is 14 even?", choices=("Yes", "No"))
_TRACE = "Two divides 14. So 14 is even."
_STEPS = tuple(Shown("Fact", text) for text in ("Two divides 14.", "14 is 2 times 7.", "7 is odd."))

_JUDGING = [
    judge_request(QUESTION, Comparison("partition", _STEPS)),
    judge_request(QUESTION, Comparison("pairwise", _STEPS[:2])),
]

PROBES: Probes = {
    "generator": [sample_request(QUESTION, f"{QUESTION.text}\nA. Yes\nB. No", 0, constrain=True)],
    "extractor": extraction_requests(QUESTION, _TRACE, "Yes", DEFAULT_MAX_TOKENS),
    "judge": _JUDGING,
    "quality judge": _JUDGING[:1],  # its own schemas are likewise numbers in a bounded list
}
