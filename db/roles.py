"""What a runner, and Grafana, may do in PostgreSQL.

A runner may take a queued task, read that task's archives while it holds it, and leave its progress
and its delivery in that task's row. The service stores the results. It can read no token and no
run. Grafana may read the views of public results, and nothing else.
"""

from typing import LiteralString, cast

import psycopg
from psycopg import sql
from sqlalchemy import Connection, inspect, text

from ..core.errors import InputError
from .sql import is_postgresql

_PREFIX = "pqrig_runner_"

_GRANTS = """
GRANT SELECT ON alembic_version, tasks, uploads TO {group};
GRANT UPDATE (state, attempts, runner, role, seen, started, progress, activity, log, delivery)
    ON tasks TO {group};
GRANT SELECT, INSERT, UPDATE, DELETE ON runners TO {group};
GRANT SELECT, DELETE, UPDATE (status, attempts, abort_requested, worker_id)
    ON procrastinate_jobs TO {group};
GRANT SELECT, INSERT, UPDATE, DELETE ON procrastinate_workers TO {group};
GRANT INSERT ON procrastinate_events TO {group};
GRANT USAGE ON SEQUENCE procrastinate_events_id_seq TO {group};
GRANT SELECT (job_id), UPDATE (job_id) ON procrastinate_periodic_defers TO {group};
"""
# The tables' owner is exempt from these.
_POLICIES: tuple[tuple[str, str, LiteralString], ...] = (
    ("tasks", "visible", "FOR SELECT USING (state = 'queued' OR role = current_user)"),
    (
        "tasks",
        "workable",
        """FOR UPDATE USING (state = 'queued' OR (state = 'running' AND role = current_user))
        WITH CHECK (state IN ('running', 'delivered') AND role = current_user)""",
    ),
    (
        "uploads",
        "held",
        """FOR SELECT USING (EXISTS (SELECT 1 FROM tasks WHERE state = 'running'
            AND role = current_user AND uploads.id IN (code, base, reference)))""",
    ),
    ("runners", "visible", "FOR SELECT USING (true)"),
    ("runners", "own", "USING (role = current_user)"),
)


def create(connection: Connection, key: str, password: str) -> str:
    """Returns the URL that logs in as the new role."""
    if not is_postgresql(connection):
        raise InputError("only PostgreSQL has roles for runners; set PQRIG_DATABASE_URL")
    name = _PREFIX + key
    if not _exists(connection, _group(connection)):
        _execute(connection, "CREATE ROLE {group}")
    grant(connection)
    _execute(
        connection,
        # A frozen runner must not keep its locks.
        """CREATE ROLE {role} LOGIN PASSWORD {verifier} CONNECTION LIMIT 16 IN ROLE {group};
        ALTER ROLE {role} SET idle_in_transaction_session_timeout = '10s';
        GRANT {role} TO current_user""",
        role=sql.Identifier(name),
        verifier=_verifier(connection, name, password),
    )
    url = connection.engine.url.set(drivername="postgresql", username=name, password=password)
    return url.render_as_string(hide_password=False)


def create_reader(connection: Connection, password: str) -> str:
    """Makes Grafana's role, or brings its password and rights up to date. Returns its name."""
    if not is_postgresql(connection):
        raise InputError("only PostgreSQL has a role for Grafana; set PQRIG_DATABASE_URL")
    name = f"{_driver(connection).info.dbname[:48]}_reader"
    if not _exists(connection, name):
        _execute(connection, "CREATE ROLE {role}", role=sql.Identifier(name))
    views = [view for view in inspect(connection).get_view_names() if view.startswith("public_")]
    _execute(
        connection,
        """ALTER ROLE {role} LOGIN PASSWORD {verifier} CONNECTION LIMIT 16;
        ALTER ROLE {role} SET default_transaction_read_only = on;
        ALTER ROLE {role} SET statement_timeout = '30s';
        GRANT SELECT ON {views} TO {role}""",
        role=sql.Identifier(name),
        verifier=_verifier(connection, name, password),
        views=sql.SQL(", ").join(map(sql.Identifier, views)),
    )
    return name


def grant(connection: Connection) -> None:
    """Brings the runners' rights up to date, if there are any runners."""
    if not (is_postgresql(connection) and _exists(connection, _group(connection))):
        return
    for table, policy, rule in _POLICIES:
        _execute(
            connection,
            "ALTER TABLE {table} ENABLE ROW LEVEL SECURITY;"
            "DROP POLICY IF EXISTS {policy} ON {table}; CREATE POLICY {policy} ON {table} " + rule,
            table=sql.Identifier(table),
            policy=sql.Identifier(policy),
        )
    _execute(connection, _GRANTS)


def drop(connection: Connection, key: str) -> None:
    """Its open sessions end too."""
    if _exists(connection, name := _PREFIX + key):
        _execute(
            connection,
            """ALTER ROLE {role} NOLOGIN;
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = {name};
            DROP OWNED BY {role}; DROP ROLE {role}""",
            role=sql.Identifier(name),
            name=sql.Literal(name),
        )


def is_confined(connection: Connection) -> bool:
    return not connection.scalar(text("SELECT has_table_privilege('tokens', 'SELECT')"))


def _verifier(connection: Connection, role: str, password: str) -> sql.Literal:
    """Hashed here, so that the password cannot reach the server's log."""
    encrypt = _driver(connection).pgconn.encrypt_password
    return sql.Literal(encrypt(password.encode(), role.encode(), b"scram-sha-256").decode())


def _group(connection: Connection) -> str:
    """Roles belong to the server, which may hold several stores."""
    return f"{_driver(connection).info.dbname[:48]}_runners"


def _exists(connection: Connection, role: str) -> bool:
    query = text("SELECT 1 FROM pg_roles WHERE rolname = :role")
    return bool(connection.scalar(query, {"role": role}))


def _driver(connection: Connection) -> psycopg.Connection:
    return cast("psycopg.Connection", connection.connection.driver_connection)


def _execute(connection: Connection, statement: LiteralString, **parts: sql.Composable) -> None:
    composed = sql.SQL(statement).format(group=sql.Identifier(_group(connection)), **parts)
    connection.exec_driver_sql(composed.as_string(_driver(connection)).replace("%", "%%"))
