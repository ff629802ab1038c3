"""Division instructions on x86, whose time varies and which Memcheck does not report.

The scan reads the linked image, so it cannot tell whether a division's operands are secret.
"""

import re
from collections import deque
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import takewhile

from ..build import binutils
from ..build.glue import RANDOM_FUNCTIONS
from ..build.image import Image
from ..build.sandbox import Sandbox
from ..harness.target import Leak

_FUNCTION = re.compile(r"[0-9a-f]+ <(.+)>:")
_INSTRUCTION = re.compile(r"\s*([0-9a-f]+):\t(?:(?:notrack|bnd) )?(\S+)\s*(.*)")
_DIVISION = re.compile(r"i?div[bwlq]?|v?(div|sqrt)[sp][sd]|fi?div\w*|fsqrt|fprem1?")
_REFERENCE = re.compile(r"<([^>+]+)")
_HARNESS = re.compile(rf"pqrig_(?!operation_)|({'|'.join(RANDOM_FUNCTIONS)})$")


@dataclass
class _Function:
    divisions: list[int] = field(default_factory=list[int])
    references: dict[str, int] = field(default_factory=dict[str, int])
    """The symbols that it names, each with the address of an instruction that does."""
    indirect_call: int | None = None
    """Through it, any function of the implementation may be reached."""


@lru_cache(maxsize=1)
def _functions(sandbox: Sandbox, image: Image) -> dict[str, _Function]:
    """Static functions of one name are taken together, which can only add to what is reported."""
    arguments = ["-d", "--no-show-raw-insn", binutils.PROGRAM]
    functions: dict[str, _Function] = {}
    current, is_stub = _Function(), False
    for row in binutils.ask(sandbox, image, "objdump", arguments).splitlines():
        # A stub leads into the C library, though its code names `_init`, which calls indirectly.
        if (instruction := _INSTRUCTION.fullmatch(row)) and not is_stub:
            address, mnemonic, operands = int(instruction[1], 16), instruction[2], instruction[3]
            if _DIVISION.fullmatch(mnemonic):
                current.divisions.append(address)
            is_indirect = mnemonic.startswith(("call", "jmp")) and operands.startswith("*")
            if is_indirect and "@" not in operands:
                current.indirect_call = address
            for name in _REFERENCE.findall(operands):
                current.references.setdefault(name, address)
        elif heading := _FUNCTION.fullmatch(row):
            current = functions.setdefault(heading[1], _Function())
            is_stub = "plt" in re.split(r"[@.-]", heading[1])
    return functions


def reachable_divisions(sandbox: Sandbox, image: Image, operation: str) -> list[Leak]:
    functions = _functions(sandbox, image)
    # Functions lie in the order of the link, where the implementation and its libraries lead.
    anywhere = list(takewhile(lambda name: not name.startswith("pqrig_operation_"), functions))
    entry = f"pqrig_operation_{operation}"
    paths: dict[str, tuple[int, ...]] = {entry: ()}
    pending = deque([entry])
    leaks: list[Leak] = []
    while pending:
        name = pending.popleft()
        function, path = functions[name], paths[name]
        leaks += (Leak("division", (at, *path), proven=False) for at in function.divisions)
        callees = dict.fromkeys(anywhere, function.indirect_call) if function.indirect_call else {}
        for callee, address in (callees | function.references).items():
            if callee in functions and callee not in paths and not _HARNESS.match(callee):
                paths[callee] = (address, *path)
                pending.append(callee)
    return leaks
