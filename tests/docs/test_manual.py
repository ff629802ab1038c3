"""The manual's commands work, and its links lead somewhere."""

import contextlib
import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from driver import PROGRAM, pqrig
from pqrig.cli.main import COMMANDS, load_command

from docs import manual

# A test that ran the tests would never end. And beside other tests, the timing test may rightly
# find the machine too noisy to decide.
STAND_INS = f"""
make() {{ [[ $1 = test* ]] && set -- -n "$1"; command make -C {manual.ROOT} "$@"; }}
pqrig() {{ command pqrig "$@" || {{ s=$?; [[ $s = 4 && $* = *dudect* ]] || return $s; }}; }}
"""

each_page = pytest.mark.parametrize("page", manual.PAGES, ids=manual.name)


def unknown_words(arguments):
    """Those of them that should name a command or one of its options, and do not."""
    if not arguments or arguments[0].startswith("-"):
        return [word for word in arguments if word not in ("--help", "--version")]
    name, *arguments = arguments
    if name not in COMMANDS:
        return [name]
    command = load_command(name)
    while arguments and not arguments[0].startswith("-") and hasattr(command, "commands"):
        word, *arguments = arguments
        if not (command := command.commands.get(word)):
            return [word]
    known = {"--help", *(o for p in command.params for o in (*p.opts, *p.secondary_opts))}
    options = (word.partition("=")[0] for word in arguments if word.startswith("--"))
    return [option for option in options if option not in known]


def test_a_mistyped_command_or_option_would_show():
    assert unknown_words(["token", "create", "ada", "--role", "admin"]) == []
    assert unknown_words(["token", "make"]) == ["make"]
    assert unknown_words(["run", "x", "--job", "kat"]) == ["--job"]


@each_page
def test_commands_and_options_exist(page):
    assert [word for each in manual.invocations(page) for word in unknown_words(each)] == []


@each_page
def test_every_block_says_whether_it_can_be_run(page):
    assert [text for language, text in manual.blocks(page) if not language] == []


@each_page
def test_links_lead_somewhere(page):
    for link in manual.links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in manual.anchors(target), link


def test_the_readme_lists_every_page():
    listed = {(manual.ROOT / link).resolve() for link in manual.links(manual.PAGES[0])}
    assert [page for page in manual.PAGES[1:] if not {page, page.parent} & listed] == []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.ci
@pytest.mark.parametrize("page", [*filter(manual.script, manual.PAGES)], ids=manual.name)
def test_commands_work_as_written(page, tmp_path):
    """But that the server takes a free port, and `make` runs in the checkout."""
    assert pqrig("new", tmp_path / "mine", "--from", "ml-dsa-44/ref").status == 0
    port = free_port()
    script = manual.script(page).replace(":8000", f":{port}")
    script = script.replace("pqrig serve", f"pqrig serve --port {port}")
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    log = tmp_path / "log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-euxo", "pipefail", "-c", STAND_INS + script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        assert shell.wait(timeout=3600) == 0, log.read_text()[-4000:]
    finally:
        with contextlib.suppress(ProcessLookupError):  # whatever it left in the background
            os.killpg(shell.pid, signal.SIGTERM)
