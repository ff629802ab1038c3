"""Probes on a made-up sysfs. OpenOCD is never told `init` for one, so it looks for none."""

import os
import random
import tempfile
import tomllib
from pathlib import Path

import pytest
import toy
from driver import check_of, pqrig
from hil.support import started
from pqrig.runner.firmware import board
from pqrig.runner.hil import openocd, usb
from pqrig.runner.hil.lab import board_statuses
from pqrig.runner.hil.lock import ProbeLock
from pqrig.runner.hil.openocd import LabFault
from pqrig.runner.hil.probe import UsbProbe

V2, V2_1, J_LINK, KEYBOARD = "0483:3748", "0483:374b", "1366:1015", "0483:5750"
TEXT, BINARY = "066DFF485550755187121723", "57FF72067265575742132067"
"""The second is the example in OpenOCD's stlink_usb.c."""
NOBODY = 65534


def binary(digits):
    """What Linux makes of an old ST-LINK/V2's descriptor, which has a byte for each character."""
    return bytes.fromhex(digits).decode("latin-1").partition("\0")[0]


@pytest.fixture
def plug(monkeypatch):
    """Attaches a device, and returns its node."""
    with tempfile.TemporaryDirectory() as name:
        (root := Path(name)).chmod(0o755)
        monkeypatch.setattr(usb, "DEVICES", root / "devices")
        monkeypatch.setattr(usb, "NODES", root / "nodes")

        def attach(port, ids, serial):
            number = len([*usb.DEVICES.glob("*/devnum")]) + 2
            vendor, product = ids.split(":")
            files = {"idVendor": vendor, "idProduct": product, "busnum": 1, "devnum": number}
            (usb.DEVICES / f"{port}:1.0").mkdir(parents=True)  # an interface
            (usb.DEVICES / port).mkdir()
            for file, content in (files | ({"serial": serial} if serial else {})).items():
                (usb.DEVICES / port / file).write_bytes(f"{content}\n".encode())
            (node := usb.NODES / "001" / f"{number:03}").parent.mkdir(parents=True, exist_ok=True)
            node.touch()
            return node

        yield attach


def list_board(home, kind, serial):
    (home / "lab.toml").write_text("[boards.board1]\n" + toy.toml(kind=kind, serial=serial))


@pytest.mark.parametrize(
    ("ids", "shown", "listed"),
    [
        (V2_1, TEXT, TEXT),
        (V2, binary(BINARY), BINARY),
        (V2, binary("20FF0D0A7265575742130D0A"), "20FF0D0A7265575742130D0A"),
        (V2, binary("57FF72067265005742132067"), "57FF7206726500??????????"),
        (V2, None, "00??????????????????????"),
        (V2, "00000000001A", "00000000001A"),
        (J_LINK, "000683123456", "683123456"),
        (J_LINK, "470683123456", "683123456"),
        (J_LINK, "001050212345", "1050212345"),
    ],
)
def test_the_serial_is_listed_as_openocd_matches_it(plug, ids, shown, listed):
    plug("1-1", ids, shown)
    assert [device.serial for device in usb.attached()] == [listed]


def test_any_binary_serial_finds_its_probe_and_no_other():
    rng = random.Random(1)
    for _ in range(2000):
        raw = bytes(rng.choices(b"\0\n\r *?[07Aaz\x80\xff", k=12))
        device = usb.Device(usb.Make.ST_LINK, binary(raw.hex()), "1-1", Path())
        assert device.spelling(raw.hex()) in (raw.hex().upper(), device.shown)
        assert device.spelling((bytes([raw[0] ^ 4]) + raw[1:]).hex()) is None


def test_the_entries_that_are_offered_make_a_lab_file(plug, home):
    assert "No ST-LINK or J-Link is attached" in pqrig("boards").out
    plug("1-1", V2_1, TEXT)
    node = plug("1-2", V2, binary(BINARY))
    plug("1-3", KEYBOARD, "1234")
    plug("1-4.2", J_LINK, "000683123456")
    list_board(home, "nucleo-l4r5zi", TEXT.lower())

    document = pqrig("boards", "--json").document
    listed = {"name": "board1", "target": "nucleo-l4r5zi", "serial": TEXT.lower()}
    assert document["boards"] == [listed | {"out_of_service": None}]
    assert [probe["board"] for probe in document["probes"]] == ["board1", None, None]
    old = document["probes"][1]
    assert tomllib.loads(old.pop("entry"))["boards"]["board2"]["serial"] == BINARY
    assert (old.pop("problem"), old.pop("board")) == (None, None)
    assert old == {"make": "ST-LINK", "serial": BINARY, "port": "1-2", "device": str(node)}

    with (home / "lab.toml").open("a") as lab:
        lab.write(pqrig("boards").out.partition("`pqrig boards check`:")[2])
    assert [(status.name, status.target, status.serial) for status in board_statuses()[1:]] == [
        ("board2", "nucleo-l4r5zi", BINARY),
        ("board3", "nrf52840-dk", "683123456"),
    ]
    listing = pqrig("boards").out
    assert (listing.count("in service"), "[boards." in listing) == (3, False)
    assert str(home / "lab.toml") in listing


@pytest.mark.parametrize(
    ("kind", "serial", "choice", "driver"),
    [
        ("nucleo-l4r5zi", TEXT.lower(), f'serial "{TEXT}"', "st-link dapdirect_swd stm32l4x.cpu"),
        ("stm32f4discovery", BINARY, f'serial "{BINARY}"', "st-link dapdirect_swd stm32f4x.cpu"),
        ("nrf52840-dk", "0683123456", 'usb location "1-4.2"', "jlink swd nrf52.cpu"),
    ],
)
def test_openocd_takes_the_configuration_of_a_real_board(plug, kind, serial, choice, driver):
    """A J-Link gets no serial, with which OpenOCD would search the network if USB failed."""
    plug("1-1", V2_1, TEXT)
    plug("1-2", V2, binary(BINARY))
    plug("1-4.2", J_LINK, "000683123456")
    probe = UsbProbe(board.load(kind), serial, 1800)
    assert [line for line in probe.setup() if line.startswith("adapter")] == [f"adapter {choice}"]
    with started(probe.setup()) as process:
        script = "concat [adapter name] [transport select] [target current]"
        assert process.ask("tell", script) == driver
        assert process.ask("tell", "[target current] cget -type") == "cortex_m"
        assert process.ask("tune", f"{probe.tuning}; adapter speed").split()[2] == "1800"


def test_a_probe_of_another_make_is_left_to_openocd(plug):
    kind = board.load("nrf52840-dk")
    debug = kind.debug.model_copy(update={"interface": "interface/cmsis-dap.cfg"})
    probe = UsbProbe(kind.model_copy(update={"debug": debug}), "e66", 1800)
    assert 'adapter serial "e66"' in probe.setup()


def test_a_missing_probe_is_named_and_openocd_is_not_started(plug, home, tmp_path, monkeypatch):
    monkeypatch.setattr(openocd, "start", lambda *_: pytest.fail("OpenOCD was started"))
    monkeypatch.setattr("pqrig.runner.hil.connection._RETRY_SECONDS", 0)
    serial = str(6 * 10**8 + os.getpid())  # locks hold for the whole machine
    missing = f"no J-Link with the serial {serial} is attached; USB has "
    list_board(home, "nrf52840-dk", int(serial))
    assert f"{missing}no ST-LINK and no J-Link" in " ".join(pqrig("boards").out.split())

    plug("1-1", V2, binary(BINARY))
    plug("1-2", J_LINK, "000000000007")
    missing += f"ST-LINK {BINARY}, J-Link 7"
    check = check_of(toy.signature(tmp_path), "speed", target="nrf52840-dk")
    assert (check.status, missing in check.detail) == ("error", True), check.detail
    result = pqrig("boards", "check")
    assert (result.status, missing in result.out) == (3, True)


def test_a_probe_that_cannot_be_opened(plug):
    (node := plug("1-1", V2_1, TEXT)).chmod(0o444)
    account = os.geteuid()
    os.seteuid(account or NOBODY)  # root may open anything
    try:
        with pytest.raises(LabFault) as raised:
            usb.find(usb.Make.ST_LINK, TEXT)
    finally:
        os.seteuid(account)
    assert f"{TEXT} is attached, but this account may not open {node}" in str(raised.value)
    assert "mode 444" in str(raised.value)

    node.unlink()
    with pytest.raises(LabFault, match="No such file or directory; a container needs"):
        usb.find(usb.Make.ST_LINK, TEXT)
    assert "cannot be opened" in pqrig("boards", "--json").document["probes"][0]["problem"]


def test_probes_that_look_alike(plug):
    cut = ["57FF72067265005742132067", "57FF720672650057421320FF"]
    for number, shown in enumerate([TEXT, TEXT, *map(binary, cut)], 1):
        plug(f"1-{number}", V2, shown)
    with pytest.raises(LabFault, match="USB ports 1-1 and 1-2 share the serial"):
        usb.find(usb.Make.ST_LINK, TEXT)
    for serial in cut:  # OpenOCD reads what Linux does not show
        probe = UsbProbe(board.load("stm32f4discovery"), serial.lower(), 1800)
        assert f'adapter serial "{serial}"' in probe.setup()
    assert "shows the missing digits" in pqrig("boards").out


@pytest.mark.parametrize(
    "spellings",
    [
        ["{}", "000{}", "0000000{}", "470{}"],
        ["066DFF485550755{}", "066dff485550755{}"],
        ["AB0{}", "ab0{}", "414230{hexadecimal}"],
    ],
)
def test_one_probe_takes_one_lock_however_its_serial_is_spelt(spellings):
    number = 10**8 + os.getpid()  # locks hold for the whole machine
    first, *others = (s.format(number, hexadecimal=str(number).encode().hex()) for s in spellings)
    lock, another = ProbeLock.acquire(first), ProbeLock.acquire(spellings[0].format(number + 10**8))
    assert [ProbeLock.acquire(other) for other in others] == [None] * len(others)
    lock.close()
    another.close()
    ProbeLock.acquire(others[0]).close()
