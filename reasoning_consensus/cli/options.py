"""Options that several commands share."""

from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Collection = Annotated[str | None, typer.Option(metavar="NAME", help="Only this collection.")]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Questions' ids or uids.")]
