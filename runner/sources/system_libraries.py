"""The libraries of the host that schemes commonly rest on."""

import re
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class SystemLibrary:
    name: str
    linked_as: str
    package: str
    """Debian's."""
    symbols: str
    headers: str


OPENSSL = SystemLibrary(
    "OpenSSL",
    "crypto",
    "libssl-dev",
    r"(EVP|OPENSSL|OSSL|RAND|BN|ERR|AES|HMAC|CRYPTO)_\w+|SHA\d+(_(Init|Update|Final))?|HMAC",
    r"openssl/\w+\.h",
)
GMP = SystemLibrary("GMP", "gmp", "libgmp-dev", r"__gmp\w+", r"gmp(xx)?\.h")
CXX = SystemLibrary(
    "the C++ library",
    "stdc++",
    "g++, or libstdc++-arm-none-eabi-newlib for the Cortex-M4",
    r"_Z\w+|__cxa_(?!atexit)\w+|__gxx_\w+",
    r"c(stdint|stddef|string|stdlib|assert)|array|vector|algorithm|memory|span|string|type_traits",
)
LIBRARIES = (OPENSSL, GMP, CXX)


def defining(symbols: Iterable[str]) -> list[SystemLibrary]:
    names = list(symbols)
    return [each for each in LIBRARIES if any(re.fullmatch(each.symbols, name) for name in names)]


def missing_in(log: str) -> SystemLibrary | None:
    """The one whose header or archive a compiler's log says that it could not find."""
    for each in LIBRARIES:
        header = rf"error: '?({each.headers})(: No such file|' file not found)"
        if re.search(rf"{header}|cannot find -l(:lib)?{re.escape(each.linked_as)}\b", log):
            return each
    return CXX if "cc1plus" in log and "cannot execute" in log else None


def describe_missing(log: str) -> str | None:
    library = missing_in(log)
    return (
        library
        and f"it needs {library.name}, which is not installed (apt install {library.package})"
    )
