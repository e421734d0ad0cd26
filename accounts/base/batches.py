"""Work through any number of rows while holding only their ids, at eight bytes each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet
from numpy.typing import NDArray

Ids = NDArray[np.int64]


def ids_of(rows: QuerySet[Any]) -> Ids:
    """In the rows' order. They are streamed, since `iterator` would fetch them all first."""
    try:
        query, parameters = rows.values_list("pk").query.sql_with_params()
    except EmptyResultSet:
        return np.empty(0, np.int64)
    with connection.wrap_database_errors, connection.cursor() as cursor:
        return np.fromiter((one for (one,) in cursor.stream(query, parameters)), np.int64)


def in_batches(ids: Ids, size: int) -> Iterator[list[int]]:
    return (ids[start : start + size].tolist() for start in range(0, len(ids), size))
