"""The lab file, and the record of boards that are out of service."""

import pytest
from pqrig.core.errors import InputError
from pqrig.runner.hil.lab import ServiceRecord, board_statuses

LAB = """
[boards.left]
kind = "NUCLEO-L4R5ZI"
serial = "066DFF485550755187121723"

[boards.spare]
kind = "stm32f4discovery"
serial = 683123456
emulate = "stm32f4discovery"
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_boards_are_listed_with_their_targets(home, encoding):
    assert board_statuses() == []
    (home / "lab.toml").write_text(LAB, encoding, newline="\r\n")
    assert [(s.name, s.target, s.serial, s.in_service) for s in board_statuses()] == [
        ("left", "nucleo-l4r5zi", "066DFF485550755187121723", True),
        ("spare", "virtual:stm32f4discovery", "683123456", True),
    ]


def test_a_board_out_of_service_has_its_reason(home):
    (home / "lab.toml").write_text(LAB)
    ServiceRecord("683123456").take_out("it does\nnot answer", "the log")
    left, spare = board_statuses()
    assert left.in_service
    assert spare.out_of_service.startswith("it does not answer (20")
    ServiceRecord("683123456").put_back()
    assert board_statuses()[1].in_service


@pytest.mark.parametrize("recorded", ["683123456", "000683123456"])
@pytest.mark.parametrize("listed", ["683123456", '"0683123456"'])
def test_a_record_holds_however_the_serial_is_spelt(home, recorded, listed):
    (home / "lab.toml").write_text(LAB.replace("683123456", listed))
    (folder := home / "out-of-service").mkdir()
    for serial in (recorded, "066DFF485550755187121723"):
        (folder / f"{serial}.log").write_text("no answer (2026-01-01 00:00 UTC)\n\n> init\n")
    assert {s.out_of_service for s in board_statuses()} == {"no answer (2026-01-01 00:00 UTC)"}
    ServiceRecord(board_statuses()[1].serial).put_back()
    assert [status.in_service for status in board_statuses()] == [False, True]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("NUCLEO-L4R5ZI", "uno", "boards.left.kind: unknown board uno; there are: "),
        ("683123456", '"066dff485550755187121723"', "left and spare have the same serial"),
        ('"066DFF485550755187121723"', '"000683123456"', "left and spare have the same serial"),
        ("683123456", '"1; exec true"', "boards.spare.serial"),
        ("683123456", '"../../x"', "boards.spare.serial"),
        ("serial = 683123456", "", "boards.spare.serial: Field required"),
        ("emulate", "emulates", "unknown key"),
        ("[boards.left]", "[boards.left", "not valid TOML"),
    ],
)
def test_a_bad_lab_file_is_refused_with_the_cause(home, old, new, words):
    (home / "lab.toml").write_text(LAB.replace(old, new))
    with pytest.raises(InputError, match=words):
        board_statuses()


def test_a_lab_file_that_is_named_must_exist(tmp_path, monkeypatch):
    monkeypatch.setenv("PQRIG_LAB", str(tmp_path / "mine.toml"))
    with pytest.raises(InputError, match="cannot read the lab file"):
        board_statuses()
    (tmp_path / "mine.toml").write_text(LAB)
    assert len(board_statuses()) == 2
