"""Records that become a pandas DataFrame. pandas is optional, and is imported only for that."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from reasoning_consensus.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

_Record = TypeVar("_Record", bound=BaseModel)


class RecordList(list[_Record]):
    def __init__(self, records: Iterable[_Record], fields: Iterable[str] = ()) -> None:
        super().__init__(records)
        self._fields = [*fields]

    def to_pandas(self) -> "DataFrame":
        """A row for each record, and a column for each field."""
        return data_frame((record.model_dump() for record in self), self._fields)


class RecordStream(Iterator[_Record]):
    def __init__(self, records: Iterator[_Record], fields: Iterable[str]) -> None:
        self._records = records
        self._fields = [*fields]

    def __next__(self) -> _Record:
        return next(self._records)

    def to_pandas(self) -> "DataFrame":
        """A row for each record that is yet to be read, and a column for each field."""
        return data_frame((record.model_dump() for record in self), self._fields)


def data_frame(rows: Iterable[Mapping[str, object]], columns: Iterable[str] = ()) -> "DataFrame":
    """With its `columns` named, it has them even if there is no row."""
    try:
        from pandas import DataFrame
    except ModuleNotFoundError:
        raise InputError("to_pandas needs pandas. Install it with `pip install pandas`.") from None
    return DataFrame([*rows], columns=[*columns] or None)
