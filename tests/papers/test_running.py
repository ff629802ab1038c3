"""`pqrig reproduce` with real compilers: what it runs, the authors' code, and bundles."""

import json
import zipfile

import pytest
import toy
from driver import pqrig
from papers.support import SIMULATOR, cells_of, described, one_table

pytestmark = pytest.mark.ci

COLUMNS = '{ operation = "sign", samples = 3 }, { metric = "signature" }'
ON_THE_M4 = one_table('{ folder = "toy" }', COLUMNS, f'every.target = "{SIMULATOR}"')
SIGN = "1", "toy", "sign"


@pytest.fixture
def table(tmp_path):
    toy.signature(tmp_path / "toy")
    return described(tmp_path, ON_THE_M4)


def test_it_says_what_it_will_run_and_runs_only_what_is_missing(table, tmp_path):
    assert pqrig("reproduce", table, "--no-run").status == 4
    plan = pqrig("reproduce", table, "--dry-run").out
    assert f"on {SIMULATOR}: speed of sign (3 samples)" in plan and ": size" in plan
    first = pqrig("reproduce", table, "--json")
    assert first.status == 0 and first.err.startswith(plan)
    assert cells_of(first)["1", "toy", "signature"]["ours"]["value"] == 48
    second = pqrig("reproduce", table, "--json")
    assert (second.err, second.out) == ("", first.out)

    more = described(tmp_path, ON_THE_M4.replace('"sign",', '["sign", "verify"],'))
    assert pqrig("reproduce", more, "--dry-run").out.count("\n") == 2
    assert "speed of verify (3" in pqrig("reproduce", more, "--dry-run").out
    assert "speed of sign, verify (4" in pqrig("reproduce", more, "--dry-run", "--samples", 4).out
    assert pqrig("reproduce", more, "--dry-run", "--again").out.count("\n") > 2

    with (tmp_path / "toy" / "sign.c").open("a") as source:
        source.write("/* edited */\n")
    assert cells_of(pqrig("table", more, "--json"))[SIGN]["ours"]["absent"] == "not run"


def test_timings_on_the_host_are_interleaved_and_one_that_fails_drops_out(tmp_path):
    toy.signature(tmp_path / "good")
    toy.signature(tmp_path / "bad", files={"broken.c": "not C"})
    columns = """{ operation = "sign", samples = 12 }, { operation = "verify", samples = 2 },
        { operation = "verify", samples = 2, against.operation = "sign", label = "ratio" }"""
    path = described(tmp_path, one_table('{ folder = ["bad", "good"] }', columns))
    result = pqrig("reproduce", path, "--json")
    cells = cells_of(result)
    assert (result.status, cells["1", "bad", "sign"]["ours"]["absent"]) == (1, "failed")
    assert cells["1", "good", "ratio"]["ours"]["value"] > 0
    assert cells["1", "good", "ratio"]["notes"] == []
    (run,) = (run for run in result.runs if run.passed)
    assert [run.figure(name, "cycles", "count") for name in ("sign", "verify")] == [12, 2]
    assert run.provenance.conditions["sitting"]


def test_the_authors_code_is_judged_and_decides_the_exit_status(table, tmp_path):
    cycles = cells_of(pqrig("reproduce", table, "--json"))[SIGN]["ours"]["value"]
    (label,) = (s["name"] for s in pqrig("list", tmp_path / "toy", "--json").document["schemes"])

    def judged(factor, machine="STM32F4DISCOVERY", name=label):
        rule = f"""[[rules]]
            names = "{name}"
            authors = "*"
            target = "{SIMULATOR}"
            machine = "{machine}"
            tolerance = 3
            samples = 30"""
        figures = f"set,operation,metric,value\nToy,sign,cycles,{round(cycles * factor)}\n"
        path = described(
            tmp_path, one_table('{ set = "Toy" }', '{ operation = "sign" }', rule), figures
        )
        result = pqrig("reproduce", path, "--authors", tmp_path / "toy", "--json")
        return result.status, result.out and cells_of(result)["1", "Toy", "sign"]["authors"][
            "verdict"
        ]

    assert judged(1.02) == (0, "reproduced")
    assert judged(1.04) == (1, "differs")
    assert judged(1, machine="another board") == (4, "compared")
    assert judged(1, name="another scheme") == (2, "")


def test_a_scheme_that_is_not_shipped_is_measured_in_a_checkout(tmp_path):
    folder = toy.signature(tmp_path / "checkout" / "crypto_sign" / "falcon-512" / "clean")
    arguments = "reproduce", "compressed-verification", "sizes", "--json"
    place = "sizes", "Falcon-512", "signature"
    assert cells_of(pqrig(*arguments, "--no-run"))[place]["ours"]["absent"] == "no code"
    assert pqrig("run", folder, "--target", "x86", "--jobs", "size").status == 0
    result = pqrig(*arguments, "--no-run", "--checkout", tmp_path / "checkout")
    ours = cells_of(result)[place]["ours"]
    assert (ours["value"], ours["verdict"], result.status) == (48, "differs", 1)


def rewritten(bundle, change):
    with zipfile.ZipFile(bundle) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files["bundle.json"])
    change(manifest)
    with zipfile.ZipFile(path := bundle.with_name("changed.zip"), "w") as archive:
        for name, content in (files | {"bundle.json": json.dumps(manifest)}).items():
            archive.writestr(name, content)
    return path


def test_a_bundle_is_remade_elsewhere_from_its_own_sources(
    table, tmp_path, monkeypatch, build_cache
):
    bundle = tmp_path / "table.zip"
    made = pqrig("reproduce", table, "--seed", 7, "--bundle", bundle, "--json")
    (tmp_path / "toy").rename(tmp_path / "gone")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "cache").symlink_to(build_cache)
    monkeypatch.setenv("PQRIG_HOME", str(elsewhere))

    with zipfile.ZipFile(bundle) as archive:
        assert archive.read("description.toml") == table.read_bytes()
        assert b"\\toprule" in archive.read("tables.tex")
        assert pqrig("import", archive.extract("runs.jsonl", tmp_path)).status == 0
    assert pqrig("reproduce", bundle, "--no-run").status == 4  # its own runs prove nothing

    remade = pqrig("reproduce", bundle, "--json")
    cell = cells_of(remade)[SIGN]
    assert cell["published"] == cell["ours"]["value"] == cells_of(made)[SIGN]["ours"]["value"]
    assert (remade.status, cell["ours"]["verdict"]) == (0, "reproduced")
    assert {run.provenance.seed for run in remade.runs} == {7}
    assert not {run.id for run in remade.runs} & {run.id for run in made.runs}

    def flatter(manifest):
        manifest["filled"]["tables"][0]["rows"][0]["cells"][0]["ours"]["value"] *= 0.98

    result = pqrig("reproduce", rewritten(bundle, flatter))
    assert result.status == 1 and "DIFFERS" in result.out

    def reach_outside(manifest):
        manifest["description"]["tables"][0]["rows"][0]["folder"] = str(tmp_path / "gone")

    for change, message in (
        (reach_outside, "is not here"),
        (lambda manifest: manifest["code"][0].update(name="../x"), "code.0.name"),
        (lambda manifest: manifest["filled"].update(tables=[]), "do not fit"),
        (lambda manifest: manifest.update(format=3), "newer pqrig"),
    ):
        result = pqrig("reproduce", rewritten(bundle, change))
        assert result.status == 2 and message in result.err
    bundle.write_bytes(bundle.read_bytes()[:-30])
    assert "is damaged" in pqrig("reproduce", bundle).err


def test_a_bundle_of_stored_results_says_which_sources_it_lacks(table, tmp_path):
    pqrig("reproduce", table)
    without = pqrig("table", "--bundle", tmp_path / "without.zip")
    assert "It lacks the sources of" in without.err
    assert pqrig("reproduce", tmp_path / "without.zip").status == 4
    whole = pqrig("table", "--bundle", tmp_path / "with.zip", "--checkout", tmp_path / "toy")
    assert "lacks" not in whole.err
    result = pqrig("reproduce", tmp_path / "with.zip")
    assert result.status == 0 and "1 reproduced; 2 matching in size" in result.out
