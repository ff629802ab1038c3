import sqlite3
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
import toy
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from driver import pqrig, run_json
from pqrig.core.errors import InputError, RigError
from pqrig.core.results import Series
from pqrig.core.service.access import ANYONE
from pqrig.db import runs, tables
from pqrig.db.engine import connect, embedded_url
from pqrig.db.store import Store
from pqrig.db.upgrade import configuration
from procrastinate.schema import SchemaManager
from sqlalchemy import MetaData, func, select


@pytest.fixture
def run(tmp_path, home):
    """A real run, with a failure, a location, figures, samples and a log."""
    top = '#warning "\'; DROP TABLE runs; -- é"'
    folder = toy.signature(tmp_path / "toy", top=top, verify="if (!mlen) abort();")
    result = run_json(folder, "test,speed,size", "--samples", "3", "--seed", str(2**63 - 1))
    stored = Store(embedded_url(home)).load(result.run.id)
    assert stored.model_dump() == result.run.model_dump()
    return stored


def count(store, table):
    with store.engine.connect() as connection:
        return connection.scalar(select(func.count()).select_from(table))


def test_the_migrations_make_the_declared_schema(url):
    with Store(url).engine.connect() as connection:
        options = {"include_name": lambda name, *_: "procrastinate" not in (name or "")}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []


def test_procrastinate_has_the_schema_that_our_migrations_made():
    """If it has a later one, add a migration that applies its new files."""
    latest = max(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
    assert latest.name == "03.04.00_50_post_add_retry_failed_job_procedure.sql"


def test_runs_of_the_first_schema_survive(url, run, home):
    config, engine = configuration(), connect(url)
    with engine.begin() as old, connect(embedded_url(home)).connect() as new:
        config.attributes["connection"] = old
        command.upgrade(config, "0001")
        (first := MetaData()).reflect(old)
        for table in first.sorted_tables:
            if table.name in tables.metadata.tables:
                columns = (tables.metadata.tables[table.name].c[c.name] for c in table.c)
                old.execute(table.insert(), new.execute(select(*columns)).mappings().all())
    store = Store(url)
    assert store.load(run.id) == run
    with store.reading() as connection:
        wanted = runs.Filter(scheme=run.scheme, owner="local", target="x86", passed=False)
        assert runs.find(connection, ANYONE, wanted, 5) == [run.id]


def test_a_run_comes_back_whole(url, run):
    long = Series(operation="sign", metric="cycles", unit="cycles", values=(0, 2**32 + 1, 2**62))
    run = run.model_copy(update={"samples": (*run.samples, long)})
    Store(url).save(run)
    assert Store(url).load(run.id[:6].upper()) == run
    assert "DROP TABLE" in run.log


def test_runs_share_what_they_belong_to_and_are_saved_once(url, run):
    store = Store(url)
    for name in ("aa1", "aa2", "aa2"):
        store.save(run.model_copy(update={"id": name}))
    counts = [count(store, t) for t in (tables.runs, tables.builds, tables.environments)]
    assert (counts, count(store, tables.checks)) == ([2, 1, 1], 2 * len(run.checks))
    with pytest.raises(InputError, match="several runs"):
        store.load("aa")
    with pytest.raises(InputError, match="no run"):
        store.load("%")


def test_an_interrupted_save_leaves_nothing(url, run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    store = Store(url)
    monkeypatch.setattr("pqrig.db.runs.struct.pack", interrupt)
    with pytest.raises(KeyboardInterrupt):
        store.save(run)
    monkeypatch.undo()
    assert {count(store, table) for table in tables.metadata.sorted_tables} == {0}


def open_and_save(url, run, writer):
    store = Store(url)
    for number in range(5):
        store.save(run.model_copy(update={"id": f"{writer}{number}"}))


@pytest.mark.ci
def test_several_processes_can_create_and_fill_one_store(url, run):
    with ProcessPoolExecutor(4, get_context("fork")) as pool:
        list(pool.map(open_and_save, [url] * 4, [run] * 4, "abcd"))
    stored = Store(url).latest(100)
    assert [each.metrics for each in stored] == [run.metrics] * 20


def test_the_command_line_uses_postgresql_when_told_to(tmp_path, postgresql, monkeypatch):
    monkeypatch.setenv("PQRIG_DATABASE_URL", postgresql)
    run = run_json(toy.signature(tmp_path), "size").run
    assert pqrig("show", run.id, "--json").run == run
    monkeypatch.delenv("PQRIG_DATABASE_URL")
    assert pqrig("show", run.id).status == 2


def test_an_unreachable_server_is_named_without_its_password(tmp_path, monkeypatch):
    monkeypatch.setenv("PQRIG_DATABASE_URL", f"postgresql://me:hunter2@/x?host={tmp_path}")
    result = pqrig("show")
    assert (result.status, "hunter2" in result.err) == (3, False)
    monkeypatch.setenv("PQRIG_DATABASE_URL", "mysql://me:hunter2@x/y")
    assert pqrig("show").status == 2


def test_a_newer_or_damaged_store_is_left_alone(tmp_path):
    Store(embedded_url(tmp_path)).close()
    with sqlite3.connect(tmp_path / "results.sqlite") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(RigError, match="newer pqrig"):
        Store(embedded_url(tmp_path))
    (tmp_path / "results.sqlite").write_text("my notes " * 100)
    with pytest.raises(RigError, match="not a database"):
        Store(embedded_url(tmp_path))
    assert (tmp_path / "results.sqlite").read_text() == "my notes " * 100
