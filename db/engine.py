"""Connecting to SQLite or PostgreSQL, and bringing the schema up to date."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError

from ..core.errors import InputError, RigError
from .sql import serialise

_MIGRATIONS = Path(__file__).parent / "migrations"
_BUSY_SECONDS = 60
_NO_HANGING = {"connect_timeout": "10", "keepalives_idle": "20", "tcp_user_timeout": "60000"}
"""A server that vanishes from the network must give an error."""


def embedded_url(folder: Path) -> URL:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RigError(f"cannot make the folder {folder} for the store: {error.strerror}") from None
    return URL.create("sqlite", database=str(folder / "results.sqlite"))


def postgresql_url(given: str) -> URL:
    try:
        url = make_url(given)
    except (ArgumentError, ValueError):
        url = None
    if not url or url.drivername.partition("+")[0] not in ("postgresql", "postgres"):
        raise InputError("the database URL must look like postgresql://user:password@host/name")
    return url.set(drivername="postgresql+psycopg", query=_NO_HANGING | dict(url.query))


def connect(url: URL) -> Engine:
    if url.get_backend_name() != "sqlite":
        # A long run outlasts many a server's idle connection.
        return create_engine(url, pool_pre_ping=True)
    engine = create_engine(url, connect_args={"timeout": _BUSY_SECONDS})
    event.listen(engine, "connect", _prepare_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # the driver would leave DDL outside the transaction
    connection.execute("PRAGMA foreign_keys = ON")


def _begin_sqlite(connection: Connection) -> None:
    # Taking the write lock first makes a second writer wait, where upgrading to it would fail.
    reading = connection.get_execution_options().get("read_only")
    connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")


def _revisions(engine: Engine) -> tuple[str | None, str]:
    """The store's, and the newest. The name of a migration's file begins with its revision."""
    newest = max(path.name.partition("_")[0] for path in _MIGRATIONS.glob("versions/*.py"))
    with engine.connect() as connection:
        if not inspect(connection.execution_options(read_only=True)).has_table("alembic_version"):
            return None, newest
        return connection.scalar(text("SELECT version_num FROM alembic_version")), newest


def require_current(engine: Engine) -> None:
    found, wanted = _revisions(engine)
    if found != wanted:
        raise RigError(
            f"the store has schema {found}, and this pqrig needs {wanted}: "
            "run the same version here as on the server, and `pqrig migrate` there"
        )


def migrate(engine: Engine) -> None:
    """All or nothing, and one process at a time."""
    found, wanted = _revisions(engine)
    if found == wanted:
        return
    from .upgrade import upgrade

    with engine.begin() as connection:
        serialise(connection, "migration")
        upgrade(connection)
