"""The usual names of a table's columns. Letter case, spaces and punctuation do not count."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate

from reasoning_consensus.formats.lines import ReadOptions
from reasoning_consensus.records.evidence import OWN_ID

USUAL = {
    "id": "questionid qid problemid itemid exampleid docid taskid id",
    "collection": "collection",
    "question": "question questiontext prompt problem query input stem",
    "context": "context passage story narrative premises",
    "choices": "choices options answerchoices answeroptions",
    "gold": "gold goldanswer goldlabel correctanswer correctoption groundtruth target label "
    "answerkey expected expectedanswer referenceanswer trueanswer goldindex answerindex answeridx",
    "model": "model modelname modelid llm generator",
    "text": "text trace tracetext reasoning reasoningtrace response modelresponse completion "
    "output modeloutput generation cot chainofthought",
    "answer": "verdict prediction pred predicted predictedanswer modelanswer finalanswer "
    "extractedanswer",
    "open_ended": "openended",
    "dag": "dag",
    "traces": "traces",
}
GOLD_INDEX = ("goldindex", "answerindex", "answeridx")

# A finish reason stays metadata, of a row or of any trace, and has an effect too. It may stand in
# an object, or in a column that was flattened from one, such as `metadata.finish_reason`.
_HOLDER = r"\w*metadata|generationinfo"
_ENDING = re.compile(rf"(?:{_HOLDER}|response|(?:response)?choices0)?(?:finish|stop|done)reason")

_ASKING = {*USUAL["question"].split(), "conclusion"}  # FOLIO's
_KNOWN = {"answer", *_ASKING, *" ".join(USUAL.values()).split()}
_CHOICE = re.compile(r"(option|choice|answer|op|)([a-z]|\d{1,2})")

HEADER_ROWS = 30  # that are not blank, among which the header is looked for
_TITLE_CELLS = 2  # as in "Exported:", "2031-01-02"


def folded(name: object) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(name)).casefold())


def named(field: str, header: Iterable[str]) -> list[str]:
    """The columns with a usual name for `field`, the likeliest first."""
    names = USUAL[field].split()
    return sorted((c for c in header if folded(c) in names), key=lambda c: names.index(folded(c)))


def columns_called(name: str, header: Sequence[str]) -> list[str]:
    return [name] if name in header else [c for c in header if folded(c) == folded(name)]


def mapped_names(options: ReadOptions, header: Sequence[str]) -> dict[str, list[str]]:
    """Those that --map gives each field. An empty name says that no column holds that field."""
    mapped = {}
    for field, name in (options.get("columns") or {}).items():
        several = field in ("choices", "text") and name not in header
        mapped[field] = [each for each in (name.split(",") if several else [name]) if each.strip()]
    return mapped


def listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:20]) + ", …" * (len(names) > 20)


def tells_of_trace(name: str) -> bool:
    """It names a trace's own id, or how the reply ended."""
    return bool(OWN_ID.fullmatch(name)) or tells_of_ending(name)


def tells_of_ending(name: str) -> bool:
    return bool(_ENDING.fullmatch(folded(name)))


def holds_ending(name: str) -> bool:
    return bool(re.fullmatch(_HOLDER, folded(name)))


def choice_columns(header: Iterable[str]) -> list[str]:
    """Such as `A`, `B`, `C`, or `option_1`, `option_2`: a run of two or more, in their order."""
    runs: dict[tuple[str, bool], dict[int, str]] = {}
    for column in header:
        if (match := _CHOICE.fullmatch(folded(column))) and not match[0].isdigit():
            prefix, mark = match.groups()
            place = int(mark) if mark.isdigit() else ord(mark) - ord("a") + 1
            runs.setdefault((prefix, mark.isdigit()), {})[place] = column
    for run in runs.values():
        place, columns = 0 if 0 in run else 1, []
        while place in run:
            columns.append(run[place])
            place += 1
        if len(columns) > 1:
            return columns
    return []


def find_header(rows: Sequence[Sequence[object]], options: ReadOptions) -> tuple[int, int]:
    """How many usual or mapped names the likeliest header has, and which row it is.

    Only a title may stand above it, so a row of data that happens to say "question" is not it.
    """
    mapped = {field: _beginnings(name) for field, name in (options.get("columns") or {}).items()}
    asking = mapped.get("question") or _ASKING
    known, best, widest = _KNOWN.union(*mapped.values()), (0, 0), 0
    for index, row in enumerate(rows):
        names = [folded(str(cell)[:200]) for cell in row if not is_blank(cell)]
        score = len(known.intersection(names))
        below_title = widest < len(names) or widest <= min(_TITLE_CELLS, len(names))
        if below_title and score > best[0] and not asking.isdisjoint(names):
            best = score, index
        widest = max(widest, len(names))
    return best


def _beginnings(name: str) -> set[str]:
    """Folded. Where the name is a dotted path, one of them is its column."""
    return set(accumulate(map(folded, name.split(".")))) - {""}


def is_blank(cell: object) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())
