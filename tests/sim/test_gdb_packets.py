"""The framing of gdb's remote protocol."""

from hypothesis import given
from hypothesis import strategies as st
from pqrig.runner.sim.gdb_packets import LONGEST, Event, Parser, framed

STREAMS = st.lists(st.sampled_from(b"$#}*+-\x0300am\xff"), max_size=40).map(bytes) | st.binary()


def parsed(*pieces):
    parser = Parser()
    return [item for piece in pieces for item in parser.feed(piece)]


def test_the_wire_format():
    assert (framed(b"OK"), framed(b"}")) == (b"$OK#9a", b"$}]#da")
    assert parsed(b"+$g#67\x03-$g#68$OK#9A") == [
        *(b"g", Event.INTERRUPT, Event.REFUSAL, Event.DAMAGED, b"OK")
    ]


@given(st.lists(STREAMS), st.integers(1, 9))
def test_packets_come_back_however_they_are_cut(payloads, step):
    stream = b"+".join(map(framed, payloads))
    assert parsed(*(stream[at : at + step] for at in range(0, len(stream), step))) == payloads


@given(STREAMS, STREAMS)
def test_a_packet_survives_whatever_precedes_it(noise, payload):
    assert parsed(noise, framed(payload))[-1] == payload


@given(STREAMS, st.integers(0), st.integers(1, 255))
def test_a_changed_byte_never_gives_another_payload_of_its_length(payload, at, change):
    packet = bytearray(framed(payload.hex().encode()))
    packet[at % len(packet)] ^= change
    taken = [each for each in parsed(packet) if isinstance(each, bytes)]
    assert all(each == payload.hex().encode() or len(each) < 2 * len(payload) for each in taken)


def test_the_longest_packet():
    assert parsed(framed(b"a" * LONGEST)) == [b"a" * LONGEST]
    assert parsed(framed(b"a" * (LONGEST + 1)), b"$g#67") == [Event.DAMAGED, b"g"]
