import io
import os
import stat
import tarfile
import zipfile

import pytest
import toy
from driver import pqrig, run_json
from hypothesis import given
from hypothesis import strategies as st
from pqrig.core.errors import InputError
from pqrig.runner.sources import archive, reader
from pqrig.runner.sources.makefile import read_makefile
from pqrig.runner.sources.subjects import resolve_all

FILES = toy.signature_files()


class Link(str):
    pass


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK if isinstance(content, Link) else 0o644) << 16
            file.writestr(entry, content)
    return path


def write_tar(path, files):
    with tarfile.open(path, "w:gz") as file:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, str(content)
            else:
                entry.size = len(content.encode())
            file.addfile(entry, io.BytesIO(content.encode()))
    return path


@pytest.fixture(params=[("a.zip", write_zip), ("a.tar.gz", write_tar)], ids=["zip", "tar"])
def pack(request, tmp_path):
    name, write = request.param
    return lambda files: write(tmp_path / name, files)


def source_hash(subject):
    (implementation,) = resolve_all([str(subject)], [], None)
    return implementation.code.digest


def refusal(subject):
    with pytest.raises(InputError) as error:
        resolve_all([str(subject)], [], None)
    return str(error.value)


def test_an_archive_as_a_mac_or_windows_makes_it_is_the_same_source(tmp_path, pack):
    files = {f"Mon schéma (v2)/{n}": "\ufeff" + t.replace("\n", "\r\n") for n, t in FILES.items()}
    files |= {"__MACOSX/Mon schéma (v2)/api.h": "\0", "Mon schéma (v2)/._sign.c": "\0"}
    assert source_hash(pack(files)) == source_hash(toy.write(tmp_path / "clean", FILES))


def test_an_archive_runs_with_odd_file_names_and_links(pack):
    files = {
        "api.h": FILES["api.h"],
        "-é $(x) @y.c": Link("store/text"),
        "store/text": FILES["sign.c"],
    }
    run = run_json(pack(files), "size").run
    assert (run.implementation, run.passed) == ("a", True)


def test_backslashes_in_a_zip_are_folders(tmp_path):
    path = write_zip(tmp_path / "a.zip", {f"toy\\{name}": text for name, text in FILES.items()})
    assert source_hash(path) == source_hash(toy.write(tmp_path / "clean", FILES))


@pytest.mark.parametrize(
    "members",
    [
        {"../escaped.c": ""},
        {"toy/../../escaped.c": ""},
        {"{outside}/escaped.c": ""},
        {"secret.h": Link("{outside}/secret.h")},
        {"secret.h": Link("../../secret.h")},
        {"here": Link("."), "secret.h": Link("here/here/../../secret.h")},
        {"out": Link("{outside}"), "out/escaped.c": ""},
        {"out": Link("{outside}"), "out/escaped.c": Link("x")},
    ],
    ids=range(8),
)
def test_nothing_in_an_archive_leads_outside(tmp_path, pack, members):
    outside = toy.write(tmp_path / "outside", {"secret.h": ""})
    members = {
        name.format(outside=outside): type(content)(content.format(outside=outside))
        for name, content in members.items()
    }
    assert refusal(pack(FILES | members))
    assert list(outside.iterdir()) == [outside / "secret.h"]


def test_a_link_in_a_folder_may_not_lead_outside(tmp_path):
    toy.write(tmp_path, {"secret.h": "", "crypto_sign/toy/ref/api.h": ""})
    for folder in (toy.signature(tmp_path / "bare"), tmp_path / "crypto_sign/toy/ref"):
        (folder / "secret.h").symlink_to(tmp_path / "secret.h")
        assert "secret.h leads outside the tree" in refusal(folder)


def test_loops_and_pipes_in_a_folder_do_not_hang(tmp_path):
    expected = source_hash(toy.signature(tmp_path))
    (tmp_path / "again").symlink_to(".")
    (tmp_path / "self.h").symlink_to("self.h")
    os.mkfifo(tmp_path / "pipe.c")
    assert source_hash(tmp_path) == expected


@pytest.mark.parametrize(
    ("module", "limit", "value", "words"),
    [
        (archive, "MAX_ARCHIVE_BYTES", 100, "larger than the limit"),
        (archive, "MAX_UNPACKED_BYTES", 1000, "unpacks to more than the limit"),
        (archive, "MAX_ENTRIES", 1, "more than the limit of 1 files"),
        (reader, "MAX_ENTRIES", 1, "more than the limit of 1 files"),
        (reader, "MAX_SOURCE_FILES", 1, "more than the limit of 1 sources"),
        (reader, "MAX_SOURCE_BYTES", 1000, "more than the limit of 0 MiB of source"),
    ],
)
def test_limits(pack, monkeypatch, module, limit, value, words):
    monkeypatch.setattr(module, limit, value)
    assert words in refusal(pack(FILES))


@pytest.mark.parametrize(
    ("kind", "words"),
    [(tarfile.REGTYPE, "limit of 4,096 MiB"), (tarfile.XHDTYPE, "a header in it")],
)
def test_a_huge_claim_is_refused_before_it_is_read(tmp_path, kind, words):
    entry = tarfile.TarInfo("big.c")
    entry.size, entry.type = 5 << 30, kind
    (tmp_path / "a.tar").write_bytes(entry.tobuf(tarfile.USTAR_FORMAT))
    assert words in refusal(tmp_path / "a.tar")


def test_damaged_archives_and_other_files(tmp_path, pack):
    path = pack(FILES)
    whole = path.read_bytes()
    for damaged in (whole[:300], whole[:200] + bytes(40) + whole[240:], b"", b"just text"):
        path.write_bytes(damaged)
        result = pqrig("run", path)
        assert (result.status, result.err.count("\n")) == (2, 1), result.err


MAKE_WORDS = ["CFLAGS", "A", "=", "+=", "$(A)", "$(CFLAGS)", "-DX", "-D", " ", "\n", "\t", "ifeq"]


@given(
    st.lists(st.sampled_from([*MAKE_WORDS, "endif", "-fplugin=x", "-mavx2", ";rm"]), max_size=40)
)
def test_a_makefile_yields_only_plain_defines_and_safe_flags(words):
    found = read_makefile("".join(words))
    assert all(define.partition("=")[0].isidentifier() for define in found.defines)
    assert all(flag.startswith("-mavx2") and ";" not in flag for flag in found.flags)
