"""Write the docs' references for the commands and for Python, from the code itself."""

import inspect
import re
from enum import EnumType
from pathlib import Path
from typing import get_args

import typer

from reasoning_consensus import Consensus
from reasoning_consensus.audit.auditor import Auditor
from reasoning_consensus.cli import application

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- The rest is written by `python -m tools.references`. -->\n"
_MODELS = "Models"  # the panel of the flags that many commands share


def commands():
    found = dict(_commands("consensus", typer.main.get_command(application(None))))
    shared = {p.name: p for c in found.values() for p in c.params if _chooses_model(p)}
    yield "## Flags that choose models"
    yield _table(shared.values())
    for name, command in found.items():
        arguments = [_name(p) for p in command.params if p.param_type_name == "argument"]
        yield f"## {name}"
        yield f"`{' '.join([name, *arguments])}`"
        yield inspect.cleandoc(command.help)
        if own := [p for p in command.params if not _chooses_model(p)]:
            yield _table(own)
        if flags := [f"`{p.opts[0]}`" for p in command.params if _chooses_model(p)]:
            yield f"It [chooses models](#flags-that-choose-models) with {', '.join(flags)}."


def python():
    for name, owner in (("Consensus", Consensus), ("Consensus.audit", Auditor)):
        yield f"## {name}"
        if owner is Consensus:
            yield f"`Consensus{_signature(owner.__init__)}`"
            yield inspect.getdoc(owner)
        for method, member in vars(owner).items():
            if not method.startswith("_"):
                yield f"### {method}"
                if inspect.isfunction(member):
                    yield f"`{method}{_signature(member)}`"
                yield inspect.getdoc(member)


def page(name, parts):
    """What stands above the mark is kept."""
    head = (DOCS / name).read_text(encoding="utf-8").partition(MARK)[0]
    return head + MARK + "".join(f"\n{part}\n" for part in parts())


PAGES = {"commands.md": commands, "python.md": python}


def _commands(name, command):
    if not hasattr(command, "commands"):
        yield name, command
        return
    for word, below in command.commands.items():
        yield from _commands(f"{name} {word}", below)


def _chooses_model(parameter):
    return getattr(parameter, "rich_help_panel", None) == _MODELS


def _name(parameter):
    if parameter.param_type_name == "argument":
        name = parameter.metavar or parameter.name.upper() + "..." * (parameter.nargs != 1)
        return name if parameter.required or name.startswith("[") else f"[{name}]"
    kind = parameter.type_descriptor.annotation
    value = parameter.metavar or "|".join(kind if isinstance(kind, EnumType) else get_args(kind))
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return f"{flags} {value}".strip()


def _table(parameters):
    rows = ["| argument or flag | meaning |", "| --- | --- |"]
    for p in parameters:
        is_told = p.default is not None and not isinstance(p.default, bool)
        default = f" The default is `{p.default}`." if is_told else ""
        required = " Required." if p.required and p.param_type_name == "option" else ""
        cells = (f"`{_name(p)}`", f"{p.help}{default}{required}")
        rows.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(rows)


def _signature(function):
    """With the defaults and the kind of result, and without the other types."""
    signature = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in signature.parameters.values()][1:]
    written = str(signature.replace(parameters=bare)).removesuffix(" -> None")
    return re.sub(r"\b(?:[a-z_]+\.)+", "", written)


if __name__ == "__main__":
    for name, parts in PAGES.items():
        (DOCS / name).write_text(page(name, parts), encoding="utf-8")
