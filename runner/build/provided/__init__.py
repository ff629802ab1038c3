"""What frameworks give their implementations, apart from the hash library itself."""

from pathlib import Path

from ...sources.tree import Tree

_XKCP_HEADERS = (
    *("KeccakHash.h", "KeccakSponge.h", "KeccakSpongeWidth1600.h", "SimpleFIPS202.h"),
    *("KeccakP-1600-SnP.h", "KeccakP-1600-times4-SnP.h", "SP800-185.h"),
)
_XKCP_FOLDERS = ("libkeccak.a.headers/", "libXKCP.a.headers/")
_XKCP = [
    *_XKCP_HEADERS,
    *(
        folder + name
        for folder in _XKCP_FOLDERS
        for name in (*_XKCP_HEADERS, "align.h", "brg_endian.h")
    ),
]

FILES = Tree(
    {
        **Tree.of_own_folder(Path(__file__).parent),
        **dict.fromkeys(_XKCP, b"#include <pqrig_xkcp.h>\n"),
    }
)
DSO_HANDLE, HAL, NGCC, OPENSSL_RANDOM = "dso_handle.c", "hal.c", "ngcc.c", "openssl_random.c"
HASH_ADAPTERS = {
    "fips202x4.c": r"pqrig_x4_\w+",
    "oqs_sha3.c": r"OQS_SHA3_\w+",
    "xkcp.c": r"Keccak(P1600\w+|_Hash\w+|Width1600_\w+)|c?SHAKE(128|256)|SHA3_\d+",
}
"""Other libraries' functions on top of pqrig's hash library, by the symbols that each defines."""
