"""What a cell means, however a spreadsheet or a data frame has spelled it."""

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Sequence
from contextlib import suppress

from reasoning_consensus.formats.readers.tables.column_names import is_blank
from reasoning_consensus.formats.readers.tables.grids import Doubtful
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.text import numerals
from reasoning_consensus.text.latex import restore_commands
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.values import value_of

_WHOLE = re.compile(r"(-?\d+)\.0+", re.ASCII)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{0,16}[1-9]|\.0|(\.\d+)?[eE][-+]\d\d?)?", re.ASCII)
_QUOTED = r"""(?:'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+")"""
_QUOTED_LIST = re.compile(rf"[\[(](?:\s*+{_QUOTED}\s*+,?)++\s*+[\])]")  # NumPy writes no commas
_MARKED = re.compile(r"\(?([A-Z])[).:]\s+(.+)", re.DOTALL)
_MISSING = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL")  # as R and others write a blank
_ERROR = re.compile(r"#(?:DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|#+)")  # Excel's, saved as text
_SIGNED_FIGURE = re.compile(rf"([-−]?)({numerals.FIGURE.pattern})(E[-+]\d+| ?%)?")
_BRACKETED = re.compile(r"\([$€£]?\d+(?:,\d{3})*(?:\.\d+)?\)")


class BadCell(ValueError):
    """The message gives the cause, then the fix."""


def text(cell: object) -> str:
    """Spaces around it are kept."""
    if isinstance(cell, Doubtful):
        raise BadCell(cell.why)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else str(cell)


def prose(cell: object) -> str:
    """A list, such as of premises, has an item on each line."""
    parts = cell if isinstance(cell, list) else [cell]
    if any(isinstance(part, dict | list) for part in parts):
        raise BadCell("holds objects where text should be; name a column of text with --map")
    return "\n".join(text(part).strip() for part in parts)


def identifier(cell: object) -> str:
    """1, 1.0 and "1" are one id."""
    written = unicodedata.normalize("NFC", text(cell).strip())
    return whole[1] if (whole := _WHOLE.fullmatch(written)) else written


def structure(cell: object) -> object:
    try:
        return json.loads(text(cell)) if isinstance(cell, str | Doubtful) else cell
    except (json.JSONDecodeError, RecursionError):
        raise BadCell("is not JSON; write it as in the file format") from None


def metadata(cell: object, typed: bool) -> object:
    """Text becomes a number or a boolean only where no digit is lost: `007` stays."""
    if isinstance(cell, Doubtful):
        return cell.text
    if typed or not isinstance(cell, str):
        return cell
    written = cell.strip()
    if _NUMBER.fullmatch(written) or written.lower() in ("true", "false"):
        return json.loads(written.lower())
    return written


def choices(cells: Sequence[object]) -> list[str]:
    """From a cell for each choice, or from one that lists them."""
    listed = [text(item).strip() for item in (cells if len(cells) > 1 else _listed(cells[0]))]
    while listed and not listed[-1]:
        listed.pop()
    if "" in listed:
        raise BadCell("has a blank before another choice, whose letter is then in doubt; fill it")
    # Excel writes True as TRUE.
    recased = [choice.title() if choice in ("TRUE", "FALSE") else choice for choice in listed]
    return recased if len(set(recased)) == len(set(listed)) else listed


def answer(cell: object, options: Sequence[str]) -> str:
    """`2.0` names the choice `2`. Empty where there is none."""
    written = (text(cell) if options else restore_commands(text(cell))).strip()
    if options and answer_key(written, options):
        return written
    if written in _MISSING:
        return ""
    if _ERROR.fullmatch(written):
        raise BadCell(f"holds the error {written}; mend the cell")
    if not options and _BRACKETED.fullmatch(written):
        raise BadCell(f"is {written}, which may be negative; write it with a minus, or no brackets")
    alike = [o for o in options if written and value_of(o).exact == value_of(written).exact]
    return alike[0] if len(alike) == 1 else written


def with_point(cell: object) -> object:
    """`1.234,5` is `1234.5`. Whatever is no such number stays."""
    found = isinstance(cell, str) and _SIGNED_FIGURE.fullmatch(cell.strip())
    if found and (figure := numerals.with_point(found[2], ",")):
        return f"{found[1]}{figure}{found[3] or ''}"
    return cell


def _listed(cell: object) -> Sequence[object]:
    if is_blank(cell):
        return []
    if not isinstance(cell, list | dict):
        cell = _parsed(text(cell).strip())
    if isinstance(cell, dict) and isinstance(cell.get("text"), list):  # Hugging Face's ARC
        cell = cell["text"]
    elif isinstance(cell, dict):
        by_letter = {str(key).upper(): choice for key, choice in cell.items()}
        if by_letter.keys() == (letters := lettered(list(cell))).keys():
            cell = [by_letter[letter] for letter in letters]
    if not isinstance(cell, list) or any(isinstance(item, dict) for item in cell):
        raise BadCell('is no list of choices; write it as ["one", "two"] or as one|two')
    return cell


def _parsed(written: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(written)
    if _QUOTED_LIST.fullmatch(written):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return [ast.literal_eval(quoted) for quoted in re.findall(_QUOTED, written)]
    if written.startswith(("['", '["', "{")):
        return None
    for separator in "\n|;":
        if separator in written:
            return _unmarked([part.strip() for part in written.split(separator)])
    return None


def _unmarked(parts: list[str]) -> list[str]:
    """`A. yes` and `B. no` are `yes` and `no`."""
    marked = [match for part in parts if (match := _MARKED.fullmatch(part))]
    in_order = [match[1] for match in marked] == list(lettered(parts))
    return [match[2] for match in marked] if in_order else parts
