"""Leaderboards rank by mean cycles, and an environment may have a length of message."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_standings = sa.table(
    "standings",
    sa.column("id", sa.Text),
    sa.column("environment_id", sa.Text),
    sa.column("entry", sa.JSON),
)
_CYCLES = sa.text("""
    SELECT r.id, m.operation, m.statistic, m.value
    FROM runs r JOIN builds b ON b.id = r.build_id JOIN revisions v ON v.id = b.revision_id
        JOIN metrics m ON m.run_id = r.id
    WHERE r.environment_id = :environment AND r.scheme = :scheme AND r.owner = :owner
        AND r.implementation = :implementation AND v.source_hash = :source AND m.metric = 'cycles'
    ORDER BY r.id <> :run, r.started DESC""")

# `ranked` is the rule of core/ranking.py, and a test compares the two.
_VIEWS = {
    "public_environments": """
        SELECT id, target, basis, machine, counter,
            target || ', ' || basis || ': ' || machine
                || coalesce(', ' || message_bytes || '-byte messages', '')
                || ' (' || left(id, 6) || ')' AS label
        FROM environments
        WHERE EXISTS (SELECT 1 FROM runs WHERE environment_id = environments.id AND NOT private)""",
    "public_standings": """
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
            entry -> 'checks' -> 'taint' -> 'excludes' AS taint_excludes,
            regexp_replace(entry ->> 'built_with', '^.*; | [^ ]*$', '', 'g') AS hash_library
        FROM standings WHERE NOT private""",
}


def upgrade() -> None:
    op.add_column("environments", sa.Column("message_bytes", sa.Integer))
    connection = op.get_bind()
    for key, environment, entry in connection.execute(sa.select(_standings)).all():
        if (speed := entry["checks"].get("speed")) and speed.get("figures"):
            names = {name: entry[name] for name in ("owner", "implementation")}
            names |= {"scheme": entry["scheme"]["parameter_set"], "environment": environment}
            names |= {"source": entry["revision"]["source_hash"], "run": speed["run"]}
            summaries: dict[tuple[str, str], dict[str, float]] = {}
            for run, operation, statistic, value in connection.execute(_CYCLES, names):
                summaries.setdefault((run, operation), {})[statistic] = value
            figures, samples = speed["figures"], speed.setdefault("samples", {})
            # An operation's figures are those of the run that gave its median.
            for (_, operation), summary in reversed(summaries.items()):
                if figures.get(f"{operation}.cycles", -1) == summary.get("median"):
                    samples[operation] = int(summary.get("count", 0))
                    means = (name for name in summary if name.startswith("mean"))
                    figures |= {f"{operation}.cycles_{name}": summary[name] for name in means}
            connection.execute(_standings.update().where(_standings.c.id == key), {"entry": entry})
    if connection.dialect.name == "postgresql":
        for name, query in _VIEWS.items():
            connection.exec_driver_sql(
                f"CREATE OR REPLACE VIEW {name} WITH (security_barrier) AS {query}"
            )
