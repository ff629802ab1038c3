"""Grafana ranks code of a known scheme only on its known answers, on every target."""

from alembic import op

revision = "0006"
down_revision = "0005"

# `ranked` is the rule of core/ranking.py, and a test compares the two.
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
                AND bool_or(value ->> 'status' = 'pass' AND (
                    key = 'kat' OR key = 'test' AND entry -> 'scheme' ->> 'standing' IS NULL))
                FROM json_each(entry -> 'checks'))
            AND (owner, entry -> 'revision' ->> 'source_hash') NOT IN (
                SELECT owner, entry -> 'revision' ->> 'source_hash' FROM standings
                WHERE NOT private AND (entry ->> 'wrong_answers')::boolean) AS ranked,
        entry -> 'checks' -> 'taint' -> 'excludes' AS taint_excludes
    FROM standings WHERE NOT private"""


def upgrade() -> None:
    if (connection := op.get_bind()).dialect.name == "postgresql":
        connection.exec_driver_sql(_VIEW)
