"""Standings say whether they are of another version of their scheme; commits get an index."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_NOTED = """
    SELECT r.environment_id, r.owner, r.scheme, r.implementation, v.source_hash, c.findings
    FROM checks c JOIN runs r ON r.id = c.run_id
        JOIN builds b ON b.id = r.build_id JOIN revisions v ON v.id = b.revision_id
    WHERE c.job = 'kat' AND c.status = 'pass' AND CAST(c.findings AS text) LIKE '%"version"%'"""

# `ranked` is the rule of core/ranking.py, and a test holds the two together.
_VIEW = """
    CREATE OR REPLACE VIEW public_standings WITH (security_barrier) AS
    SELECT id, environment_id AS environment, owner,
        entry -> 'scheme' ->> 'parameter_set' AS scheme,
        entry -> 'scheme' ->> 'standing' AS standing,
        (entry -> 'scheme' ->> 'level')::integer AS level,
        entry ->> 'implementation' AS implementation,
        entry ->> 'build' AS build,
        entry -> 'checks' -> 'taint' ->> 'status' AS taint,
        entry -> 'checks' -> 'dudect' ->> 'status' AS dudect,
        (entry ->> 'other_version')::boolean IS NOT TRUE
            AND (SELECT bool_and(value ->> 'status' <> 'fail')
                AND bool_or(key IN ('test', 'kat') AND value ->> 'status' = 'pass')
                FROM json_each(entry -> 'checks')) AS ranked
    FROM standings WHERE NOT private"""


def upgrade() -> None:
    op.create_index("ix_revisions_commit", "revisions", ["commit"])
    connection = op.get_bind()
    _mark_other_versions(connection)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(_VIEW)


def _mark_other_versions(connection: sa.Connection) -> None:
    sources = {
        tuple(source)
        for *source, findings in connection.execute(sa.text(_NOTED).columns(findings=sa.JSON))
        if any(finding["kind"] == "version" for finding in findings)
    }
    keys = sa.column("id", sa.Text), sa.column("environment_id", sa.Text)
    standings = sa.table("standings", *keys, sa.column("entry", sa.JSON))
    for key, environment, entry in connection.execute(sa.select(standings)).all():
        names = entry["owner"], entry["scheme"]["parameter_set"], entry["implementation"]
        if (environment, *names, entry["revision"]["source_hash"]) in sources:
            marked = standings.update().values(entry=entry | {"other_version": True})
            connection.execute(marked.where(standings.c.id == key))
