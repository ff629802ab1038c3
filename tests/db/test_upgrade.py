"""A store of the first release opens whole.

store_0003.jsonl has every row that commit 4edfb62 wrote for three runs and a private submission,
and under "loaded" the runs as it read them back.
"""

import json
from contextlib import closing
from datetime import datetime
from pathlib import Path

from alembic import command
from pqrig.core.results import FullRun
from pqrig.core.service.access import OPERATOR
from pqrig.db import catalogue, submissions, tables
from pqrig.db.engine import _config, connect
from pqrig.db.store import Store
from sqlalchemy import LargeBinary, select, text

LINES = list(map(json.loads, Path(__file__).with_name("store_0003.jsonl").read_text().splitlines()))


def rows_of(table):
    def decoded(column, value):
        if value and isinstance(column.type, tables.Moment):
            return datetime.fromisoformat(value)
        return bytes.fromhex(value) if value and isinstance(column.type, LargeBinary) else value

    written = (row for name, row in LINES if name == table.name)
    return [{name: decoded(table.c[name], value) for name, value in row.items()} for row in written]


def test_every_row_survives_and_other_versions_lose_their_rank(url):
    config, engine = _config(), connect(url)
    with engine.begin() as old:
        config.attributes["connection"] = old
        command.upgrade(config, "0003")
        for table in tables.metadata.sorted_tables:
            for row in rows_of(table):
                old.execute(table.insert(), row)
    engine.dispose()

    with closing(Store(url)) as store, store.reading() as connection:
        loaded = [FullRun.model_validate(run).joined() for name, run in LINES if name == "loaded"]
        assert store.latest(9) == loaded and len(loaded) == 4
        for table in tables.metadata.sorted_tables:
            found = [dict(row) for row in connection.execute(select(table)).mappings()]
            for row in found:
                row.get("entry", {}).pop("other_version", None)
            assert all(row in found for row in rows_of(table)) and len(found) == len(rows_of(table))
        assert len(submissions.archives(connection, loaded[0].provenance.submission)) == 1
        standings = catalogue.standings(connection, OPERATOR, None)
        assert {each.implementation: each.obstacle for each in standings} == {
            "later": "it is of another version of toy",
            "mended": None,
            "mine": None,
        }
        if not store.is_embedded:
            ranked = connection.execute(text("SELECT implementation, ranked FROM public_standings"))
            assert dict(ranked.all()) == {"later": False, "mended": True}
