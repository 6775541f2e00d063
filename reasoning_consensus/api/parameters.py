"""Parameters that several routes share."""

from datetime import date
from typing import Annotated, NamedTuple
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request

from reasoning_consensus.api.served import ServedStore
from reasoning_consensus.api.service import service_of
from reasoning_consensus.records.results import QuestionResult

QUESTION = "/questions/{id:path}"  # a slash in an id may come escaped or as it is

Collection = Annotated[str | None, Query(description="Only this collection.")]
Revision = Annotated[int | None, Query(ge=1, lt=2**31, description="An earlier result.")]


async def _store(request: Request) -> ServedStore:
    return service_of(request).store


async def _caller(request: Request) -> str | None:
    name: str | None = request.state.caller
    return name


Store = Annotated[ServedStore, Depends(_store)]
Caller = Annotated[str | None, Depends(_caller)]  # the key's name


class _Named(NamedTuple):
    store: ServedStore
    id: str
    collection: str | None

    def uid(self) -> str:
        return self.store.find(self.id, self.collection)


async def _named(
    store: Store,
    id: Annotated[str, Path(description="An id, percent-encoded, or a uid.", examples=["prime"])],
    collection: Annotated[
        str | None, Query(description="Needed if the id is in several collections.")
    ] = None,
) -> _Named:
    return _Named(store, unquote(id), collection)


Named = Annotated[_Named, Depends(_named)]


class _Version(NamedTuple):
    question: _Named
    revision: int | None
    as_of: str | date | None

    def read(self, review_below: float | None = None) -> QuestionResult:
        store, id, collection = self.question
        return store.show(
            id,
            collection=collection,
            revision=self.revision,
            as_of=self.as_of,
            review_below=review_below,
        )


async def _version(
    question: Named,
    revision: Revision = None,
    as_of: Annotated[
        str | None,
        Query(description="The result at this time, or at the end of this day in UTC; ISO 8601."),
    ] = None,
) -> _Version:
    return _Version(question, revision, as_of)


Version = Annotated[_Version, Depends(_version)]
