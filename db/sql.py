"""The few things that SQLite and PostgreSQL spell differently, and paging."""

import hashlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

from sqlalchemy import Column, Connection, Select, Table, func, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite

Row = dict[str, Any]
Query = TypeVar("Query", bound=Select[*tuple[Any, ...]])


def is_postgresql(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def now(connection: Connection) -> datetime:
    """By the database's clock, since those of runners may be off."""
    if not is_postgresql(connection):
        return datetime.now(UTC)
    return connection.execute(select(func.clock_timestamp())).scalar_one().astimezone(UTC)


def role(connection: Connection) -> str:
    if not is_postgresql(connection):
        return ""
    return connection.execute(select(func.current_user())).scalar_one()


def serialise(connection: Connection, topic: str, shared: bool = False) -> None:
    """Waits for other transactions on this topic, unless both share it. SQLite has one writer."""
    if is_postgresql(connection):
        key = int.from_bytes(hashlib.sha256(topic.encode()).digest()[:8], "big", signed=True)
        take = func.pg_advisory_xact_lock_shared if shared else func.pg_advisory_xact_lock
        connection.execute(select(take(key)))


def insert_new(connection: Connection, table: Table, row: Row) -> bool:
    dialect = postgresql if is_postgresql(connection) else sqlite
    statement = dialect.insert(table).on_conflict_do_nothing().returning(table.c.id)
    return connection.execute(statement, row).first() is not None


def key_of(identity: Mapping[str, Any]) -> str:
    # Leaving out what is unset keeps the keys as they are when a column is added.
    known = {name: value for name, value in identity.items() if value is not None}
    return hashlib.sha256(json.dumps(known, sort_keys=True).encode()).hexdigest()[:32]


def without(row: Mapping[Any, Any], *names: str) -> Row:
    return {name: value for name, value in row.items() if name not in names}


def newest_first(query: Query, moment: Column[datetime], after: str | None) -> Query:
    """From the row that follows the one with the id `after`, so that new rows shift no page."""
    key = moment.table.c.id
    if after:
        last = moment.table.alias()
        its_moment = select(last.c[moment.name]).where(last.c.id == after).scalar_subquery()
        query = query.where(moment <= its_moment, tuple_(moment, key) < tuple_(its_moment, after))
    return query.order_by(moment.desc(), key.desc())
