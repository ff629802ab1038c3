"""The parsers behind a survey, on made-up input."""

import shlex
import subprocess

import pytest
import toy
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.errors import InputError
from pqrig.core.vectors.framing import FRAMINGS, reframed, split
from pqrig.runner.sources import prebuilt
from pqrig.runner.sources.overrides import matching
from pqrig.runner.sources.projects.declarations import TranslationUnit
from pqrig.runner.sources.reader import SourceReader
from pqrig.runner.survey import commands

NAMES = st.text("abc -_'", min_size=1, max_size=5).map(lambda text: f"x{text}x")
WORDS = [
    "cc",
    "ar",
    "cd",
    "-c",
    "-o",
    "-D",
    "-I",
    "-l",
    "a.c",
    "a.o",
    "x.a",
    "*.o",
    "..",
    "&&",
    "'",
    "\n",
    "\\\n",
]


@given(NAMES, NAMES, NAMES)
def test_a_compilers_command_is_read_as_a_shell_would(folder, source, value):
    words = ["ccache", "gcc", f"-DA={value}", "-D", "B", "-UB", "-I..", "-I/usr/x", "-O2", "-c"]
    text = (
        f"cd {shlex.quote(folder)} && {shlex.join([*words, f'{source}.c'])}; ar rcs ../libx.a *.o"
    )
    (product,) = commands.products(text, "/root", ".", [])
    (unit,) = product.units
    assert (product.name, unit.path) == ("x", f"{folder}/{source}.c")
    assert (unit.options.defines, unit.options.include) == ((f"A={value}",), (".",))


@given(st.lists(st.sampled_from(WORDS)))
def test_no_command_leads_outside_the_tree(words):
    for product in commands.products(" ".join(words), "/root/tree", ".", ["a.c"]):
        for unit in product.units:
            assert not any(
                path.startswith(("/", "../")) for path in (unit.path, *unit.options.include)
            )


PIECES = [
    "int ",
    "static ",
    "a_keypair",
    "a_sign",
    "(",
    ")",
    "uint8_t *pk",
    "uint8_t *sk",
    ",",
    "{",
    "}",
    ";",
    "[",
]


@given(st.lists(st.sampled_from([*PIECES, '\n# 1 "src/a.h" 1\n', "\n#define A A\n"])))
def test_a_key_generator_alone_is_no_interface(pieces):
    unit = TranslationUnit('# 1 "src/a.c" 1\n' + "".join(pieces), "src", "a.c")
    assert list(unit.families(defined_only=False)) == []


@given(st.binary(min_size=41, max_size=60), st.binary(max_size=20), st.sampled_from(FRAMINGS))
def test_each_framing_is_undone(body, message, framing):
    signature, message = b"\x39" + body, b"message" + message
    assert split(reframed(framing(signature, message), message), 99) == (signature, message)


@pytest.mark.parametrize(
    ("pattern", "matched"),
    [
        ("*.c", "a.c"),
        ("src", "src/b.c src/x/c.c"),
        ("src/*.c", "src/b.c"),
        ("./**/?.c", "a.c src/b.c src/x/c.c"),
    ],
)
def test_a_wildcard_stays_within_one_name(pattern, matched):
    assert matching(["a.c", "src/b.c", "src/x/c.c"], [pattern]) == matched.split()


def test_sources_are_read_in_linear_time(tmp_path):
    """Each source once looked at every other file, to see whether it included that."""
    looks = []

    class Name(str):
        def rpartition(self, separator):
            looks.append(self)
            return super().rpartition(separator)

    toy.write(tmp_path, {f"{n}.c": f'#include "{n}.txt"' for n in range(50)} | {"7.txt": ""})
    paths = [Name(f"{n}.{suffix}") for n in range(50) for suffix in ("c", "txt")]
    assert len(SourceReader((tmp_path,)).sources(tmp_path, paths)) == 51
    assert len(looks) <= len(paths)


def test_an_archive_is_read_as_ar_wrote_it(tmp_path):
    contents = {"a.o": b"\x7fELF1", f"{'long' * 9}.o": b"\x7fELF22", "notes": b"text"}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    subprocess.run(["ar", "rcS", "x.a", *contents], cwd=tmp_path, check=True)
    data = (tmp_path / "x.a").read_bytes()
    objects = {f"x.a({name})": content for name, content in contents.items() if name != "notes"}
    assert dict(prebuilt.members("x.a", data)) == objects
    with pytest.raises(InputError, match="cut short"):
        list(prebuilt.members("x.a", data[:-2]))
