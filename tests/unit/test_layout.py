"""A newcomer can tell files and types apart by name, and can read the page's scripts in order."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import reasoning_consensus

PACKAGE = Path(reasoning_consensus.__file__).parent


def repeated(names):
    return [name for name, times in Counter(names).items() if times > 1]


def test_no_two_modules_or_statements_share_a_name():
    assert repeated(file.name for file in PACKAGE.rglob("[a-z]*.py")) == []
    assert repeated(file.name for file in PACKAGE.glob("cypher/statements/*/*")) == []


def test_no_two_public_classes_share_a_name():
    nodes = (n for file in PACKAGE.rglob("*.py") for n in ast.parse(file.read_text()).body)

    assert repeated(n.name for n in nodes if isinstance(n, ast.ClassDef) and n.name[0] != "_") == []


def test_the_pages_scripts_import_each_other_without_a_cycle():
    imports = {
        file.name: re.findall(r'from "\./(.*)"', file.read_text())
        for file in PACKAGE.glob("api/page/*.js")
    }

    assert set(TopologicalSorter(imports).static_order()) == imports.keys()
