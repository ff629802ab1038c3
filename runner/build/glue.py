"""The generated C that joins an implementation to the harness.

Calls go through the implementation's own headers, since its names may be macros and its lengths
of either type.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from ...core.operations import Operation
from ...core.secrecy import Declassification
from ..sources.description import Api
from .elf import DataSection
from .image import OWN_OPERATIONS

SIZES_SECTION = ".pqrig_sizes"
RANDOM_FUNCTIONS = ("randombytes", "PQCLEAN_randombytes")
ALLOCATORS = ("malloc", "calloc", "realloc", "free", "memalign", "aligned_alloc", "posix_memalign")


_TOKEN = re.compile(r"(?P<address>&?)len\((?P<measured>\w+)\)|(?P<name>[A-Za-z_]\w*)")
_POINTER_AND_LENGTH = r"\s*\([^(),]*\*[^(),]*,([^(),]*)\)\s*;"
_WIDEST_ALIGNMENT = 64


def _preamble(api: Api) -> str:
    headers = ("stddef.h", "stdint.h")
    return "".join(
        [*(f"#include <{name}>\n" for name in headers)]
        + [f'#include "{name}"\n' for name in api.headers]
    )


def _translate(expression: str, api: Api, buffers: Sequence[str] = ()) -> str:
    def translate(token: re.Match[str]) -> str:
        if token["measured"] in buffers:
            length = f"pqrig_buffers[{buffers.index(token['measured'])}].length"
            return f"(void *)&{length}" if token["address"] else length
        if token["name"] in buffers:
            return f"pqrig_buffers[{buffers.index(token['name'])}].data"
        is_public = token[0].startswith(("crypto_", "CRYPTO_"))
        return api.namespace + token[0] if is_public else token[0]

    return _TOKEN.sub(translate, expression)


def operation_source(api: Api, name: str, row: Operation, call: str) -> str:
    return (
        f'{_preamble(api)}#include "pqrig_mailbox.h"\n'
        f"int pqrig_operation_{name}(struct pqrig_buffer *pqrig_buffers) {{\n"
        f"    return {_translate(call, api, row.buffers)};\n"
        "}\n"
    )


def sizes_source(api: Api, expressions: Iterable[str]) -> str:
    sizes = ", ".join(f"({_translate(expression, api)})" for expression in expressions)
    return (
        f'{_preamble(api)}__attribute__((section("{SIZES_SECTION}")))\n'
        f"const int64_t pqrig_sizes[] = {{{sizes}}};\n"
    )


def random_length_type(function: str, preprocessed: str) -> str:
    """The type of its length, from the declaration that a caller sees."""
    declaration = re.search(rf"\b{function}{_POINTER_AND_LENGTH}", preprocessed)
    parameter = declaration[1] if declaration else "size_t"
    if re.search(r"long\s+long|64", parameter):
        return "uint64_t"
    return "size_t" if re.search(r"size_t|long", parameter) else "uint32_t"


def misaligning_source(sections: Iterable[DataSection]) -> str:
    """Assembly to link first, with --sort-section=name, keeping the symbol pqrig_padding.

    Each piece of padding then comes right before the section of its name.
    """
    source, labels = "", list[str]()
    for section in {each.name: each for each in reversed([*sections])}.values():
        if section.alignment < _WIDEST_ALIGNMENT:
            labels.append(f"padding{len(labels)}")
            source += f".section {section.name}\n.balign {_WIDEST_ALIGNMENT}\n"
            source += f"{labels[-1]}: .space {section.alignment}\n"
    pointers = "".join(f".dc.a {label}\n" for label in labels)
    return f"{source}.section .data.pqrig_padding\n.globl pqrig_padding\npqrig_padding:\n{pointers}"


def declassifying_source(entries: Sequence[Declassification]) -> str:
    """Wrappers for the linker's --wrap, on the pattern of PQRIG_WRAP_HASH."""
    words = "abcdefghijklmnop"
    source = '#include "harness.h"\n'
    for name in dict.fromkeys(entry.function for entry in entries):
        steps = {"entry": "", "return": ""}
        for entry in (entry for entry in entries if entry.function == name):
            if entry.argument is None:
                steps["return"] += "crypto_declassify(&result, sizeof result); "
            else:
                start = f"(char *){words[entry.argument]} + {entry.offset}"
                steps[entry.when] += f"crypto_declassify({start}, {entry.length}); "
        source += (
            f"uintptr_t __real_{name}(PQRIG_WORDS);\n"
            f"uintptr_t __wrap_{name}(PQRIG_WORDS) {{\n"
            f"    {steps['entry']}uintptr_t result = __real_{name}({', '.join(words)});\n"
            f"    {steps['return']}return result;\n"
            "}\n"
        )
    return source


def table_source(
    operations: Sequence[str], generators: Mapping[str, str], hash_functions: Sequence[str] | None
) -> str:
    """`generators` are the names of randombytes, each with the type of its length.
    `hash_functions` are those to meter; None in the flavours that have no meter."""
    entries = [f"pqrig_operation_{name}" for name in operations]
    own = [f"pqrig_{name}" for name in OWN_OPERATIONS]
    if hash_functions is None:
        own[1] = "NULL"
    lines = ['#include "harness.h"', f"pqrig_operation {', '.join(entries)};"]
    lines.append(f"pqrig_operation *const pqrig_operations[] = {{{', '.join(own + entries)}}};")
    lines += [
        f"int {name}(uint8_t *out, {length_type} length) {{\n"
        "    pqrig_random(out, (size_t)length);\n    return 0;\n}"
        for name, length_type in generators.items()
    ]
    lines += [f"PQRIG_WRAP_HASH({name})" for name in hash_functions or ()]
    return "\n".join(lines) + "\n"
