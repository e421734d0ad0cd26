from typing import Generic, Self, TypeVar

from django.conf import settings
from rest_framework.request import Request

from accounts.base.paging import Page, Results

T = TypeVar("T")


class LinkedPage(Results[T], Generic[T]):
    """A page as REST gives it, with the URL of the next in place of a cursor."""

    next: str | None

    @classmethod
    def of(cls, page: Page[T], request: Request) -> Self:
        parameters = request.query_params.copy()
        parameters["cursor"] = str(page.next_cursor)
        url = f"{settings.PUBLIC_URL}{request.path}?{parameters.urlencode()}"
        return cls(results=page.results, next=None if page.next_cursor is None else url)
