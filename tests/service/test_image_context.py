"""What .dockerignore lets into the image's build. It needs no Docker engine."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def admitted():
    """The file keeps to a form in which a path is in the context exactly if it is listed."""
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    first, *exceptions, last = (line for line in lines if not line.startswith("#"))
    assert (first, last) == ("*", "**/__pycache__")
    assert [line for line in exceptions if not re.fullmatch(r"![\w./-]+", line)] == []
    return {line[1:] for line in exceptions}


def needed():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["setuptools"]["package-dir"].values()
    dockerfile = (ROOT / "ci" / "docker" / "Dockerfile").read_text()
    named = re.findall(r"(?:^COPY |/tmp/source/)(\w\S*)", dockerfile, re.M)
    return {*packages, *named, "pyproject.toml", project["project"]["readme"], "LICENSE"}


def test_the_context_holds_what_the_build_needs_and_nothing_else():
    assert admitted() == needed()
    assert [path for path in needed() if not (ROOT / path).exists()] == []
