"""What the sources themselves give away. pqrig.toml overrides all of it."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

from ....core.catalog import Architecture
from ....core.manifest import Kind
from ..reader import included_names
from ..tree import ASSEMBLY_SUFFIXES, Tree
from ..x86_features import AVX2, AVX512

SEMANTIC_FLAGS = ("-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off")
"""Taken from a Makefile, since they change what the code means."""

PORTABLE_NAMES = ("clean", "ref", "opt", "opt-ct", "mem_opt", "portable")

_TEST_FOLDER = re.compile(r"(^|/)(tests?|bench\w*|kats?|examples?)/", re.I)
_TEST_HELPER = re.compile(r"(^|/)(cpucycles|speed_print)\.c$")
_MAIN_OR_GENERATOR = re.compile(rb"(main|randombytes)\s*\([^;{}()]*\)\s*(?:/[/*].*\s*)?\{")
_AFTER_NAME = r"\w*+\)?\s*+\([^;{}]{0,2000}+\{"
_THUMB = re.compile(rb"\.thumb|\.syntax\s+unified|\.cpu\s+cortex-m")
_X86 = re.compile(rb"%[re][a-d]x|%r[sd]i|%[xy]mm\d|\.intel_syntax")
_AARCH64 = re.compile(rb"\bv\d+\.(16b|8h|4s|2d)\b|\b(ldp|stp)\s+x\d", re.I)
_INTRINSICS = re.compile(rb"^#\s*include\s*<(imm|x86|emm|wmm|smm|tmm)intrin\.h>", re.M)
_VECTORS = re.compile(rb"intrin\.h|_mm256_|%ymm")
_CONDITIONAL = re.compile(rb"^\s*#\s*(if|ifdef)\b.*?^\s*#\s*endif", re.M | re.S)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Processor:
    architecture: Architecture | None = None
    requires: tuple[str, ...] = ()
    unsupported: str | None = None


ARM_APPLICATION = Processor(unsupported="it is written for an Arm application processor")


def processor(name: str, tree: Tree, units: Sequence[str]) -> Processor:
    """By the folder's name, or else by its assembly and its intrinsics."""
    words = set(re.split(r"[^a-z0-9]+", name.lower()))
    assembly = b"\n".join(tree[unit] for unit in units if unit.endswith(ASSEMBLY_SUFFIXES))
    if name in PORTABLE_NAMES and not assembly:
        return Processor()
    if words & {"aarch64", "arm64", "neon"} or _AARCH64.search(assembly):
        return ARM_APPLICATION
    if any(re.fullmatch(r"(cortex)?m4\w*", word) for word in words) or _THUMB.search(assembly):
        return Processor("m4")
    if any(word.startswith("avx512") for word in words):
        return Processor("x86", AVX512)
    if any(word.startswith("avx2") for word in words):
        return Processor("x86", AVX2)
    # A fast path under #if is an offer, and no requirement.
    texts = [unconditional(text) for text in tree.values() if _VECTORS.search(text)]
    if _X86.search(assembly) or any(_INTRINSICS.search(text) for text in texts):
        is_wide = b"%ymm" in assembly or any(b"_mm256_" in t or b"%ymm" in t for t in texts)
        return Processor("x86", AVX2 if is_wide else ())
    return Processor()


def unconditional(source: bytes) -> bytes:
    return _CONDITIONAL.sub(b"", source)


def is_of_tests(path: str) -> bool:
    return bool(_TEST_FOLDER.search(path) or _TEST_HELPER.search(path))


def kind(api_text: str, tree: Tree) -> Kind:
    if re.search(r"CIPHERTEXTBYTES|crypto_kem_", api_text):
        return "kem"
    if "crypto_sign" in api_text:
        return "signature"
    return "kem" if any(b"crypto_kem_dec" in text for text in tree.values()) else "signature"


def has_main_or_generator(source: bytes) -> bool:
    if b"main" not in source and b"randombytes" not in source:  # far quicker than the search
        return False
    return any(
        found[1] != b"main" or not re.match(rb"\w", source[found.start() - 1 : found.start()])
        for found in _MAIN_OR_GENERATOR.finditer(source)
    )


def defines(source: bytes, function: str) -> bool:
    """Going by the text alone, so it may be mistaken either way. `function` is a pattern."""
    return bool(_definition(function).search(source))


@cache
def _definition(function: str) -> re.Pattern[bytes]:
    return re.compile(f"{function}{_AFTER_NAME}".encode())


def units(tree: Tree) -> tuple[str, ...]:
    """Every source that is neither a part of another nor a part of the tests."""
    parts = {
        name
        for path, content in tree.items()
        if not (_TEST_FOLDER.search(path) or has_main_or_generator(content))
        for name in included_names(content)
    }
    kept: list[str] = []
    for unit in tree.units:
        if PurePosixPath(unit).name in parts:
            logger.debug("%s is not compiled alone, since another file includes it", unit)
        elif is_of_tests(unit):
            logger.debug("%s is left out, since its path marks it as part of the tests", unit)
        else:
            kept.append(unit)
    return tuple(kept)


def doubtful_units(tree: Tree) -> frozenset[str]:
    return frozenset(unit for unit in tree.units if has_main_or_generator(tree[unit]))


def api_headers(api_text: str, tree: Tree) -> tuple[str, ...]:
    """api.h, and the header with the prototypes where api.h has only the sizes."""
    entry_point = r"crypto_(sign|kem)_(keypair|open)"
    if re.search(entry_point, api_text):
        return ("api.h",)
    headers = [path for path in tree if path.endswith(".h") and not _TEST_FOLDER.search(path)]
    declaring = [h for h in headers if re.search(rf"int\s+{entry_point}\s*\(".encode(), tree[h])]
    return "api.h", *declaring[:1]


def template(api_text: str) -> str | None:
    """A generator's api.h has a placeholder where a size should be."""
    found = re.search(r"define\s+CRYPTO_SECRETKEYBYTES\s+(zzz\w+|@\w+@|\{\{.*\}\})", api_text)
    return found and (
        f"its api.h is a template, with placeholders such as {found[1][:40]}: run the repository's "
        "generator, and give pqrig the package that it makes"
    )
