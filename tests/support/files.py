"""Short ways to write input files, and to read them with no database."""

import csv
from pathlib import Path

import openpyxl

from reasoning_consensus.errors import FieldError
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.readers.known_formats import read_sources


def write_csv(path, *rows, **dialect):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def write_workbook(path, formats=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
    book.save(path)
    return path


def outcomes(*paths, seed=0, **options):
    """Each question's evidence or, for a bad one, its place and fault."""
    found = []
    for line in read_sources(paths, options, seed):
        try:
            found.append(parse_line(line, Replacements()))
        except FieldError as error:
            found.append(f"{line.unit} {line.number}, {error.field}: {error}")
    return found


def votes(evidence):
    return [(trace.model, trace.verdict_key) for trace in evidence.traces]
