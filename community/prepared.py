"""Querysets that are compiled once. Django takes ten times as long to build one as SQL to run it.

A decorated function builds a queryset. Its positional arguments are the values, which it sees only
as placeholders: rows, numbers, text, UUIDs, lists of these, or an actor. Its keyword arguments
choose the query's form. It must take nothing else that changes, so it uses `Now()` for the time.
"""

import dataclasses
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import count
from typing import Any
from uuid import UUID

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import Expression, IntegerField, Model, QuerySet
from django.db.models.sql import UpdateQuery
from django.http import Http404

Change = tuple[QuerySet[Any], dict[str, Any]]
_LARGEST = 2**63 - 1


class _Place(Expression):
    def __init__(self, number: int) -> None:
        super().__init__(IntegerField())
        self.number = number

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def id_of(value: Any) -> Any:
    return value.pk if isinstance(value, Model) else value


def _form(value: Any, values: list[Any]) -> Any:
    """Move an argument's values to the list, and return what is left of it."""
    if isinstance(value, list | tuple | set):
        return (list, *(_form(each, values) for each in value))
    if dataclasses.is_dataclass(value):
        return (type(value), *(_form(each, values) for each in vars(value).values()))
    if type(value) is int:
        # SQLite raises an error past 64 bits, and no row has so large an id.
        value = max(-_LARGEST, min(value, _LARGEST))
    values.append(value.hex if isinstance(value, UUID) else id_of(value))
    return None


@lru_cache(maxsize=1024)
def _compiled(build: Callable[..., Any], form: Any, **options: Any) -> _Statement | None:
    numbers = count()

    def stand_in(form: Any) -> Any:
        if form is None:
            return _Place(next(numbers))
        parts = [stand_in(each) for each in form[1:]]
        return parts if form[0] is list else form[0](*parts)

    built = build(*stand_in(form), **options)
    if isinstance(built, tuple):
        (query := built[0].query.chain(UpdateQuery)).add_update_values(built[1])
    else:
        query = built.query
    try:
        return _Statement(query)
    except EmptyResultSet:
        return None


class _Statement:
    def __init__(self, query: Any) -> None:
        self.compiler = query.get_compiler(connection.alias)
        self.sql, self.parameters = self.compiler.as_sql()
        self.selected = self.compiler.select or []
        self.converters = self.compiler.get_converters([each[0] for each in self.selected])

    def values(self, cursor: Any) -> Iterator[list[Any]]:
        return self.compiler.apply_converters(cursor.fetchall(), self.converters)  # type: ignore[no-any-return]

    def rows(self, cursor: Any) -> Iterator[Model]:
        query, own = self.compiler.query, self.compiler.klass_info["select_fields"]
        names = [self.selected[at][0].target.attname for at in own]
        for values in self.values(cursor):
            row = query.model.from_db(connection.alias, names, values[: len(own)])
            vars(row).update(zip(query.annotation_select, values[len(own) :], strict=True))
            yield row


def _prepared(
    build: Callable[..., Any], read: Callable[[_Statement, Any], Any], empty: type
) -> Any:
    def call(*arguments: Any, **options: Any) -> Any:
        values: list[Any] = []
        if (statement := _compiled(build, _form(arguments, values), **options)) is None:
            return empty()
        filled = [values[e.number] if type(e) is _Place else e for e in statement.parameters]
        with connection.cursor() as cursor:
            cursor.execute(statement.sql, filled)
            return read(statement, cursor)

    return call


def first_or_404[M: Model](found: list[M]) -> M:
    if not found:
        raise Http404
    return found[0]


def rows[**P, M: Model](build: Callable[P, QuerySet[M]]) -> Callable[P, list[M]]:
    """For rows and their annotations, with no `select_related`."""
    call: Callable[P, list[M]] = _prepared(build, lambda of, cursor: [*of.rows(cursor)], list)
    return call


def column[**P](build: Callable[P, QuerySet[Any, Any]]) -> Callable[P, list[Any]]:
    call: Callable[P, list[Any]] = _prepared(
        build, lambda of, cursor: [e for (e,) in of.values(cursor)], list
    )
    return call


def update[**P](build: Callable[P, Change]) -> Callable[P, int]:
    """For a queryset with no joins and its new values. It returns how many rows matched."""
    call: Callable[P, int] = _prepared(build, lambda _of, cursor: cursor.rowcount, int)
    return call
