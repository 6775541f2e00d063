"""Pages of a list, and the opaque cursors between them.

A cursor names the last item's place in an order, so writes between two pages never repeat or skip
what was there all along.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Generic, TypeVar

import pydantic_core
from pydantic import BaseModel, Field, TypeAdapter

from reasoning_consensus.errors import InputError
from reasoning_consensus.records.tabular import data_frame

if TYPE_CHECKING:
    from pandas import DataFrame

NUMBER: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=0, lt=2**63, strict=True)])


_T = TypeVar("_T")


class Page(BaseModel, Generic[_T]):
    items: list[_T]
    next_cursor: str | None = Field(description="Null on the last page.")

    def to_pandas(self) -> "DataFrame":
        """This page's items, with a column for each field."""
        return data_frame(self.model_dump()["items"])


def cursor_at(place: object) -> str:
    return urlsafe_b64encode(pydantic_core.to_json(place)).decode().rstrip("=")


def place_of(cursor: str | None, shape: TypeAdapter[_T], start: _T) -> _T:
    try:
        return shape.validate_json(urlsafe_b64decode(cursor + "==")) if cursor else start
    except ValueError:
        raise InputError(
            "That is no cursor of this list. Send a `next_cursor` as it came, or none."
        ) from None


def page_of(found: Sequence[_T], limit: int, place: Callable[[_T], object]) -> Page[_T]:
    """`found` was read with a limit of one more, which tells whether there is another page."""
    more = len(found) > limit
    cursor = cursor_at(place(found[limit - 1])) if more else None
    return Page(items=list(found[:limit]), next_cursor=cursor)
