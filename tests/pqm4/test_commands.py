"""Importing pqm4's figures, and writing stored results in its layouts."""

from contextlib import closing

import pytest
import toy
from benchmarks_csv import CSV, imported
from driver import pqrig, run_json
from pages import HOSTILE, SIMULATOR
from pqrig.cli.commands.table import in_pqm4_layout
from pqrig.core.errors import InputError
from pqrig.core.results import Check, Finding, Metric
from pqrig.db.engine import embedded_url, postgresql_url
from pqrig.db.store import Store
from pqrig.report.pqm4 import reading
from service.support import made_up_run


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "benchmarks.csv").write_text(CSV)
    return path


def stored(url):
    with closing(Store(url)) as store:
        return store.latest(100)


def timed(label, mean, operations=("keygen", "sign", "verify"), **more):
    figures = {"mean": mean, "min": 1, "max": 999, "count": 5}
    metrics = tuple(
        Metric(operation=o, metric="cycles", statistic=s, value=v, unit="cycles", basis="measured")
        for o in operations
        for s, v in figures.items()
    )
    return made_up_run(label, **more).model_copy(update={"metrics": metrics})


def speeds(*runs):
    rows = in_pqm4_layout(runs, "pqm4-csv").partition("Memory")[0].splitlines()[5:]
    return [row.replace(" (5 executions)", "").replace(",1,999", "") for row in rows]


def test_imported_figures_are_published_ones_and_are_added_once(file, home, tmp_path):
    assert "figures of 2 implementations; 0 were" in pqrig("import", file).out
    (again := tmp_path / "saved.txt").write_bytes(CSV.replace(",", "\t").encode("utf-16"))
    assert "figures of 0 implementations; 2 were" in pqrig("import", again).out
    runs = stored(embedded_url(home))
    hawk = next(run for run in runs if run.scheme == "hawk-512")
    assert len(runs) == 2 and not hawk.checks and not hawk.passed
    assert {hawk.provenance.environment.basis, *(m.basis for m in hawk.metrics)} == {"published"}
    assert hawk.provenance.conditions["origin"] == "benchmarks.csv"
    assert "broken" in hawk.provenance.scheme.standing
    cycles = [hawk.figure("sign", "cycles", each) for each in ("mean", "median", "count")]
    assert cycles == [2000004, None, 100]


def test_they_survive_export_and_import(file, home, tmp_path, postgresql, monkeypatch):
    pqrig("import", file, "--origin", "our 2024 paper", "--board", "L4R5", "--compiler", "gcc 11")
    before = stored(embedded_url(home))
    source = before[0].provenance
    assert (source.environment.machine, source.build.label) == ("L4R5", "gcc 11")
    assert pqrig("export", export := tmp_path / "all.jsonl").status == 0
    monkeypatch.setenv("PQRIG_DATABASE_URL", postgresql)
    assert "is an export" in pqrig("import", export, "--board", "x").err
    assert pqrig("import", export).out == "Imported 2 runs; 0 were here already.\n"
    assert stored(postgresql_url(postgresql)) == before
    assert in_pqm4_layout(stored(postgresql_url(postgresql)), "pqm4-csv") == CSV


def test_a_refused_file_adds_nothing(file, home):
    file.write_text(CSV.replace("100200,0,0,100200", "1.002E+05,0,0,100200"))
    result = pqrig("import", file)
    assert (result.status, "line 28, .text [bytes]" in result.err) == (2, True)
    assert pqrig("import", file, "--decimal", "dot").status == 2
    assert not stored(embedded_url(home))


def test_markdown_has_pqm4s_cells(home):
    lines = in_pqm4_layout(imported(Store(embedded_url(home))), "pqm4-md").splitlines()
    assert lines[:2] == ["# Speed Evaluation", "## Key Encapsulation Schemes"]
    assert lines[2].startswith("| scheme | implementation | key generation [cycles] | encap")
    assert lines[3].startswith("| ------ | -------------- | ----------------------- | -----")
    assert "| some_kem (10 executions) | clean | AVG: 500 <br /> MIN: 400 <br /> MAX:" in lines[4]
    assert "| hawk512 | ref | 50.1% | 70.2% | 8.3% |" in lines
    assert lines[-1] == "| hawk512 | ref | 100,200 | 0 | 0 | 100,200 |"


def test_environments_are_never_mixed(home):
    store = Store(embedded_url(home))
    first, second = imported(store), imported(store, CSV.replace("14001", "14002"))
    ours = timed("toy/a", 5), timed("toy/b", 5, environment=SIMULATOR)
    for runs in (first + second, [*first, ours[0]], ours):
        with pytest.raises(InputError, match="from 2 environments"):
            in_pqm4_layout(runs, "pqm4-csv")


def test_rows_are_of_the_latest_source_that_failed_nothing(capsys):
    other = Finding(kind="version", message="", severity="note")
    kat = Check(job="kat", status="pass", detail="", findings=[other])
    assert speeds(
        timed("haetae-120/ref", 7),
        timed("haetae-120/ref", 8.9, revision={"source_hash": "b"}),
        timed("haetae-120/ref", 9, revision={"source_hash": "c"}, statuses={"regression": "pass"}),
        timed("haetae-120/later", 2).model_copy(update={"checks": (kat,)}),
        timed("toy/wrong", 3, statuses={"kat": "fail"}),
        timed("toy/wrong", 3),
        timed("toy/m4", 4, ["verify"], owner="ada"),
        timed("toy/m4", 5, owner="bob"),
        timed("toy/m4", 6, ["sign"], owner="bob"),
    ) == [
        "haetae2,later-other-version,2,2,2",
        "haetae2,ref,8,8,8",
        "toy,m4-ada,,,,,,,4",
        "toy,m4-bob,5,5,5",
    ]
    said = capsys.readouterr().err
    assert "measured, target x86" in said and "toy/wrong is left out: it failed kat" in said
    assert "toy/m4 has blank cells for keygen, sign" in said


def test_names_stay_text():
    run = timed(f"{HOSTILE}/a,b", 5)
    assert speeds(run)[0].startswith("\"'=<img") and ',"a,b",5' in speeds(run)[0]
    assert r"\<img" in in_pqm4_layout([run], "pqm4-md") and r"\|" in in_pqm4_layout(
        [run], "pqm4-md"
    )


def test_jobs_that_ran_apart_make_one_row(tmp_path, capsys):
    folder = toy.signature(tmp_path / "toy")
    speed, rest = (run_json(folder, jobs, "--samples", 4).run for jobs in ("speed", "stack,size"))
    (entry,) = reading.read(in_pqm4_layout([speed, rest], "pqm4-csv").encode(), "ours")
    assert entry.samples == 4
    assert entry.figures["sign", "cycles", "mean"] == int(speed.figure("sign", "cycles", "mean"))
    assert entry.figures["verify", "stack", "max"] == rest.figure("verify", "stack", "max")
    assert entry.figures[None, "code", "total"] == rest.figure(None, "code", "total")
    assert "has no row for hashing" in capsys.readouterr().err
