import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = [folder.parent.name for folder in ROOT.glob("*/__init__.py")]


@pytest.mark.ci
def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__py*"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    expected = {
        f"pqrig/{path.relative_to(source)}"
        for package in PACKAGES
        for path in (source / package).rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        assert expected <= set(wheel.namelist())
        wheel.extractall(site)

    # -S keeps the editable install out of sight.
    paths = [str(site), *(path for path in sys.path if path.endswith("site-packages"))]
    program = "from pqrig.cli.main import main; main()"
    command = [sys.executable, "-S", "-c", program, "run", "qtesla-p-I/ref", "--jobs", "kat"]
    command += ["--target", "x86"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    output = subprocess.check_output(
        [*command, "--cases", "1"], cwd=site, env=environment, text=True
    )
    assert "1 of 100 cases (official)" in output
