"""--verbose shows each command, and the reason for each choice."""

import toy
from driver import pqrig, spawned
from pqrig.cli.main import COMMANDS


def test_it_shows_the_commands_and_the_choices(tmp_path):
    files = {"tests/main.c": "", "demo.c": "int main(void) { return 0; }", "toy.rsp": toy.rsp(1)}
    for name in ("ref", "fast"):
        toy.signature(tmp_path / "crypto_sign/toy" / name, files=files, top=f"// {tmp_path}")
    (tmp_path / "crypto_sign/try.c").touch()
    arguments = ("run", tmp_path / "crypto_sign/toy/fast", "--target", "x86", "--jobs", "build")
    said = spawned(*arguments, "--verbose").err
    for expected in (
        "has the layout SUPERCOP, since",
        "pqrig.toml sets operations",
        "toy/fast has the known answers toy.rsp",
        "the reference of toy/fast is its portable sibling, toy/ref",
        "demo.c is left out, since it has a main",
        "the hash library is pqrig ref, since",
        "-dumpmachine",
        "-c src/sign.c -o out/product",
    ):
        assert expected in said, said
    assert "since" not in pqrig(*arguments).err


def test_every_command_takes_it():
    commands = [[name] for name in COMMANDS] + [["boards", "check"], ["token", "list"]]
    assert [words for words in commands if "--verbose" not in pqrig(*words, "--help").out] == []
