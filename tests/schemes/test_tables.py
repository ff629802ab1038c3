"""The committed constant tables are what their generators write."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def generate(*arguments):
    command = [sys.executable, "-m", "tools.tables", *map(str, arguments)]
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)


def test_tables_are_current():
    result = generate("--check")
    assert result.returncode == 0, f"run python -m tools.tables\n{result.stdout}{result.stderr}"


@pytest.mark.ci
def test_check_names_a_changed_and_a_missing_table_and_repairs_neither(tmp_path):
    assert generate("--schemes", tmp_path).returncode == 0
    changed = tmp_path / "qtesla/ref/gauss_table.c"
    changed.write_text(changed.read_text().replace("100790826", "100790827"))
    missing = tmp_path / "common/ref/keccak_constants.c"
    missing.unlink()

    result = generate("--check", "--schemes", tmp_path)

    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "common/ref/keccak_constants.c is stale",
        "qtesla/ref/gauss_table.c is stale",
    ]
    assert "100790827" in changed.read_text()
    assert not missing.exists()
