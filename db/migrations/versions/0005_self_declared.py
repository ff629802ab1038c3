"""A check says in a column whether it is self-declared, and a task's timeout may be unset."""

import json
import zlib
from contextlib import suppress

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_MARK = "; self-declared: "
"""How job taint said so in its detail."""
_UNSET_TIMEOUT = 60
_MAX_DELIVERY_BYTES = 256 << 20

# Each gains its last column, by which Grafana can tell whether a source has failed.
_VIEWS = {
    "public_runs": """
        SELECT r.id, r.started, r.environment_id AS environment, r.target, r.scheme,
            r.implementation, r.owner, r.seed, r.passed, v.branch, v.commit, v.source_hash,
            concat_ws(' ', regexp_replace(b.compiler, '.*/', ''), b.flags ->> 0) AS build,
            EXISTS (SELECT 1 FROM checks WHERE run_id = r.id AND job = 'regression') AS proposal,
            b.compiler_version || '; ' || b.hash_library AS built_with
        FROM runs r JOIN builds b ON b.id = r.build_id JOIN revisions v ON v.id = b.revision_id
        WHERE NOT r.private""",
    "public_checks": """
        SELECT run_id AS run, job, status, self_declared
        FROM checks JOIN runs ON id = run_id WHERE NOT private""",
}

_tasks = sa.table(
    "tasks",
    sa.column("id", sa.Text),
    sa.column("assignment", sa.JSON),
    sa.column("delivery", sa.LargeBinary),
)


def upgrade() -> None:
    column = sa.Column("self_declared", sa.Boolean, nullable=False, server_default=sa.false())
    op.add_column("checks", column)
    op.execute(
        f"UPDATE checks SET self_declared = true WHERE job = 'taint' AND detail LIKE '%{_MARK}%'"
    )
    connection = op.get_bind()
    _unset_timeouts(connection)
    _mark_deliveries(connection)
    if connection.dialect.name == "postgresql":
        for name, query in _VIEWS.items():
            op.execute(f"CREATE OR REPLACE VIEW {name} WITH (security_barrier) AS {query}")


def _unset_timeouts(connection: sa.Connection) -> None:
    """`submissions.order` is public, and stays as it was sent."""
    for key, assignment in connection.execute(sa.select(_tasks.c.id, _tasks.c.assignment)).all():
        if assignment["order"]["timeout"] == _UNSET_TIMEOUT:
            assignment["order"]["timeout"] = None
            connection.execute(
                _tasks.update().where(_tasks.c.id == key), {"assignment": assignment}
            )


def _mark_deliveries(connection: sa.Connection) -> None:
    """Runs that were delivered, and not yet stored. The service deals with a damaged delivery."""
    query = sa.select(_tasks.c.id, _tasks.c.delivery).where(_tasks.c.delivery.is_not(None))
    for key, packed in connection.execute(query).all():
        with suppress(zlib.error, ValueError, LookupError, TypeError, RecursionError):
            delivery = json.loads(zlib.decompressobj().decompress(packed, _MAX_DELIVERY_BYTES))
            for check in (check for each in delivery["runs"] for check in each["run"]["checks"]):
                check["self_declared"] = check["job"] == "taint" and _MARK in check["detail"]
            marked = zlib.compress(json.dumps(delivery).encode(), 1)
            connection.execute(_tasks.update().where(_tasks.c.id == key), {"delivery": marked})
