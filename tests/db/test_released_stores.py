"""What a released version stored opens whole.

Each folder in `released` is named after a schema, and holds what the release with that schema made
(0004: commit b472c99). Never write them again: add a folder for a new schema. For each database:

  *.sql.xz           a dump, after local runs, a comparison, an import, and submissions that were
                     public, private, gated, broken, cancelled and still queued
  *.export.jsonl.gz  what `pqrig export` wrote of it
  *.answers.json.xz  its tokens, and what the API of that release answered to each reader
"""

import gzip
import json
import lzma
import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest
from driver import pqrig
from fastapi.testclient import TestClient
from pqrig.api.app import create_app
from pqrig.core.service.policy import Policy
from pqrig.db.engine import embedded_url, postgresql_url
from pqrig.db.store import Store
from service.support import Caller, Processes

RELEASES = sorted(Path(__file__).with_name("released").iterdir())
DATABASES = ("sqlite", "postgresql")
REWORDED = ("unranked", "activity")
"""Sentences that are made when they are asked for. Only whether there is one must stay."""

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def assert_contains(now, then, place="it"):
    """A later version may add keys, and nothing else."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{place} has lost {key}"
            if key in REWORDED:
                assert bool(now[key]) == bool(value), f"{place}.{key}"
            else:
                assert_contains(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_contains(*pair, f"{place}[{index}]")
    else:
        assert now == then, place


def exported_runs(path):
    lines = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    return {line["run"]["id"]: line for line in lines if "run" in line}


def assert_exports(original, folder):
    assert pqrig("export", folder / "again.jsonl.gz").status == 0
    then, now = exported_runs(original), exported_runs(folder / "again.jsonl.gz")
    assert now.keys() == then.keys() and any(run["profiles"] for run in then.values())
    assert_contains(now, then)


@dataclass
class Restored:
    url: object
    database: str | None
    export: Path
    record: dict


@pytest.fixture(params=DATABASES)
def restored(request, release, home, monkeypatch):
    kind, database = request.param, None
    dump = lzma.decompress((release / f"{kind}.sql.xz").read_bytes()).decode()
    if kind == "sqlite":
        url = embedded_url(home)
        with closing(sqlite3.connect(url.database)) as connection:
            connection.executescript(dump)
    else:
        url = postgresql_url(database := request.getfixturevalue("postgresql"))
        with psycopg.connect(database) as connection:
            connection.execute(re.sub(r"^\\(un)?restrict .*", "", dump, flags=re.M))
        monkeypatch.setenv("PQRIG_DATABASE_URL", database)
    record = json.loads(lzma.decompress((release / f"{kind}.answers.json.xz").read_bytes()))
    return Restored(url, database, release / f"{kind}.export.jsonl.gz", record)


@each_release
def test_every_run_sample_token_and_submission_of_a_store_opens(restored, tmp_path):
    assert_exports(restored.export, tmp_path)
    assert_contains(pqrig("token", "list", "--json").document, restored.record["token_list"])
    tokens = restored.record["tokens"]
    with closing(Store(restored.url)) as store:
        http = TestClient(create_app(store, Policy()))
        for reader, answers in restored.record["answers"].items():
            for path, then in answers.items():
                response = Caller(http, tokens.get(reader)).request("GET", path)
                now = response.text if isinstance(then, str) else response.json()
                assert_contains(now, then, f"{path} for {reader}")
        statuses = {name: Caller(http, tokens[name]).get("/runs").status_code for name in tokens}
        assert statuses == {"ops": 200, "ada": 200, "bob": 200, "gone": 401}
        rows = Caller(http).json("/leaderboard", target="x86", statistic="mean")["rows"]
        for row in (each for each in rows if "speed" in each["standing"]["checks"]):
            run = store.load(row["standing"]["checks"]["speed"]["run"])
            assert row["value"] == run.figure("sign", "cycles", "mean")
        assert any(row["value"] for row in rows)
        references = [each["reference"] for each in Caller(http).json("/schemes")["schemes"]]
        assert restored.record["reference"] in references


@pytest.mark.ci
@each_release
def test_its_queued_submission_is_run_and_a_finished_one_runs_again(restored, tmp_path):
    tokens = restored.record["tokens"]
    with Processes(tmp_path, restored.database) as processes:
        processes.serve()
        if restored.database:
            processes.runner(pqrig("token", "create", "new", "--role", "runner").out.strip(), "new")
        ada, bob = (Caller(processes.http, tokens[name]) for name in ("ada", "bob"))
        again = ada.post(f"/submissions/{restored.record['reference']}/rerun").json()
        assert bob.ended({"id": restored.record["queued"]})["exit_status"] == 0
        assert ada.ended(again)["exit_status"] == 0


@each_release
@pytest.mark.parametrize("origin", DATABASES)
def test_an_export_imports_whole(release, origin, url, tmp_path, monkeypatch):
    if url.get_backend_name() != "sqlite":
        monkeypatch.setenv("PQRIG_DATABASE_URL", url.render_as_string())
    export = release / f"{origin}.export.jsonl.gz"
    assert pqrig("import", export).status == 0
    assert_exports(export, tmp_path)


@each_release
def test_a_bundle_is_remade(release):
    result = pqrig("reproduce", release / "bundle.zip")
    assert result.status in (0, 1) and re.search(r"toy\s.*\b48\s+48\s+=", result.out), result


def test_a_lost_key_or_a_changed_value_would_show():
    assert_contains({"runs": [{"seed": 1, "new": 2}]}, {"runs": [{"seed": 1}]})
    for now in ({"runs": [{}]}, {"runs": []}, {"runs": [{"seed": 2}]}):
        with pytest.raises(AssertionError):
            assert_contains(now, {"runs": [{"seed": 1}]})
