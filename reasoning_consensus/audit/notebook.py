"""A result's first screen as a notebook's output: HTML with no script and nothing fetched."""

from contextlib import suppress

from markupsafe import Markup

from reasoning_consensus.audit.drawing import figures
from reasoning_consensus.audit.drawing.layout import TooLargeError
from reasoning_consensus.audit.drawing.printing import MOST_BOXES, on_paper
from reasoning_consensus.audit.narrative import narrate
from reasoning_consensus.audit.templates import TEMPLATES
from reasoning_consensus.records.results import QuestionResult


def first_screen(result: QuestionResult) -> str:
    return TEMPLATES.get_template("notebook.html").render(
        result=result, told=narrate(result), drawing=_drawing(result)
    )


def _drawing(result: QuestionResult) -> list[Markup]:
    """Of the proof, if it is small enough to be laid out at once, and legible at a page's width."""
    if result.consensus and len((figure := figures.proof(result)).boxes) <= MOST_BOXES:
        with suppress(TooLargeError):
            sheets = on_paper(figure)
            return sheets.strips if sheets.is_printable else []
    return []
