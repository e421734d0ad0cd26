"""The one shape of a listing."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, Self, TypeVar
from uuid import UUID

from pydantic import BaseModel

T = TypeVar("T")
Row = TypeVar("Row")

Cursor = UUID | int | str


class Results(BaseModel, Generic[T]):
    results: list[T]


class Page(Results[T], Generic[T]):
    next_cursor: Cursor | None

    @classmethod
    def of(
        cls,
        rows: Iterable[Row],
        limit: int,
        cursor: Callable[[Row], Any],
        show: Callable[[list[Row]], Iterable[T]],
    ) -> Self:
        """Takes up to `limit + 1` rows, of which the last only tells that there are more.

        A cursor is unique and in the rows' order, so that no row is skipped or seen twice.
        """
        found = list(rows)
        next_cursor = cursor(found[limit - 1]) if len(found) > limit else None
        return cls(results=list(show(found[:limit])), next_cursor=next_cursor)
