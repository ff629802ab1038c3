"""Extensions of x86-64, by their names in /proc/cpuinfo.

Code is compiled for the extensions that it requires, never for all that the host has. So a figure
labelled AVX2 holds no AVX-512 instruction, and Valgrind can run what it is given.
"""

import difflib
from collections.abc import Collection, Iterable

_COMPILER_SPELLING = {
    "abm": "lzcnt",
    "bmi1": "bmi",
    "pclmulqdq": "pclmul",
    "pni": "sse3",
    "rdrand": "rdrnd",
    "sha_ni": "sha",
    "sse4_1": "sse4.1",
    "sse4_2": "sse4.2",
}

AVX2 = ("avx2", "bmi1", "bmi2", "popcnt", "abm", "movbe", "aes", "pclmulqdq")
"""What AVX2 code takes for granted: Haswell, less FMA, which changes floating-point results."""
AVX512 = (*AVX2, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")
"""Likewise Skylake-SP."""

_BELOW_AVX2 = ("pni", "ssse3", "sse4_1", "sse4_2", "avx")
_OTHERS = (
    *("popcnt", "aes", "pclmulqdq", "f16c", "rdrand", "avx2", "bmi1", "bmi2", "abm", "movbe"),
    *("fma", "adx", "rdseed", "sha_ni", "gfni", "vaes", "vpclmulqdq"),
    *("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl", "avx512ifma", "avx512vbmi"),
    *("avx512_vbmi2", "avx512_vnni", "avx512_bitalg", "avx512_vpopcntdq"),
)


def beyond(features: Collection[str]) -> list[str]:
    """The extensions that code built for these might still turn out to require."""
    known = _OTHERS if "avx2" in features else (*_BELOW_AVX2, *_OTHERS)
    return [feature for feature in known if feature not in features]


def describe_lacking(features: Collection[str]) -> str:
    """A name that is not among these is more likely misspelt than new."""
    known, text = beyond(()), f"this processor lacks {', '.join(sorted(features))}"
    for name in sorted(set(features) - set(known)):
        if near := difflib.get_close_matches(name, known, 1):
            text += f"; did you mean {near[0]} for {name}?"
    return text


def enabling(features: Iterable[str]) -> list[str]:
    return [f"-m{_spelling(feature)}" for feature in features]


def enabled_by(flags: Collection[str]) -> list[str]:
    known = (*_BELOW_AVX2, *_OTHERS)
    return [each for each, flag in zip(known, enabling(known), strict=True) if flag in flags]


def disabling(feature: str) -> str:
    """This flag also turns off every extension that builds on the feature."""
    return f"-mno-{_spelling(feature)}"


def _spelling(feature: str) -> str:
    return _COMPILER_SPELLING.get(feature, feature).replace("_", "")
