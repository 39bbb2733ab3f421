"""A database's rows as lines of JSON, in a form that any later version and either engine reads."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby, islice
from typing import IO, Any

from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from speech.errors import InputError

Migrations = list[tuple[str, str]]
# A loose file may have become a recording since, which the sweep would then delete.
_LEFT_OUT = {"jobs.LooseFile", "community.HeldFile"}
# Phones and releases hold these ids, some given out after the backup. None may mean a new row.
_KNOWN_OUTSIDE = {"Recording", "Segment", "Prompt", "Spoken", "Transcript", "Certificate"}
_GAP = 1_000_000
_BATCH, _BATCH_OF_BLOBS = 2000, 20


def migrations() -> Migrations:
    return sorted(MigrationExecutor(connection).loader.graph.leaf_nodes())


def _tables(state: Migrations) -> dict[str, Any]:
    """Return the models as those migrations leave them."""
    registry = MigrationExecutor(connection).loader.project_state(state).apps
    return {model._meta.label: model for model in registry.get_models(include_auto_created=True)}


def _batch_size(model: Any) -> int:
    has_blobs = any(isinstance(field, models.BinaryField) for field in model._meta.concrete_fields)
    return _BATCH_OF_BLOBS if has_blobs and model.__name__ != "Outline" else _BATCH


@contextmanager
def snapshot() -> Iterator[None]:
    """Read one instant of a live database, and make no writer wait."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _plain(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def write(file: IO[str]) -> None:
    encode = json.JSONEncoder(default=_plain, ensure_ascii=False).encode
    for label, model in _tables(migrations()).items():
        if label not in _LEFT_OUT:
            names = [field.attname for field in model._meta.concrete_fields]
            rows = model._base_manager.order_by("pk").values_list(*names)
            file.write(encode({"table": label, "columns": names}) + "\n")
            file.writelines(encode(row) + "\n" for row in rows.iterator(_batch_size(model)))


def require_known(state: Migrations) -> None:
    if not set(state) <= MigrationExecutor(connection).loader.graph.nodes.keys():
        raise InputError("this backup is from a later Rimay: upgrade first")


def require_empty() -> None:
    """A site that has only been started has nothing to lose."""
    present = connection.introspection.table_names()
    for table in ("community_account", "recordings_recording", "recordings_prompt"):
        if table in present:
            with connection.cursor() as cursor:
                if cursor.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone():
                    raise InputError("this site has data: restore into an empty database")


def _drop_tables() -> None:
    cascade = "" if connection.vendor == "sqlite" else " CASCADE"
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.partition("_")[0] in {*(app for app, _name in migrations()), "django"}:
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")


def _insert(model: Any, names: list[str], rows: Iterator[list[Any]]) -> None:
    fields = [model._meta.get_field(name) for name in names]
    columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    marks = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {connection.ops.quote_name(model._meta.db_table)} ({columns})"
    own = transaction.get_connection()
    with own.cursor() as cursor:
        while batch := list(islice(rows, _batch_size(model))):
            values = [
                [f.get_db_prep_save(f.to_python(v), own) for f, v in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(f"{insert} VALUES ({marks})", values)


def _continue_ids(model: Any) -> None:
    if isinstance(model._meta.pk, models.AutoField):
        last = model._base_manager.aggregate(last=models.Max("pk", default=0))["last"]
        last, table = last + _GAP * (model.__name__ in _KNOWN_OUTSIDE), model._meta.db_table
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
                cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
            elif last:
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [table, last])


def load(file: IO[str], state: Migrations) -> None:
    """Make the tables as they were at the backup, and fill all of them or none."""
    require_empty()
    _drop_tables()
    MigrationExecutor(connection).migrate(state)
    tables = _tables(state)
    with transaction.atomic():
        for is_heading, lines in groupby(map(json.loads, file), lambda e: isinstance(e, dict)):
            if is_heading:
                *_empty, heading = lines
            else:
                _insert(tables[heading["table"]], heading["columns"], lines)
        for model in tables.values():
            _continue_ids(model)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE" if connection.vendor == "postgresql" else "SELECT 1")
