"""Finding signatures and KEMs in preprocessed C, by the names of functions and parameters."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from ....core.manifest import Kind
from ....core.presets import PRESETS
from ..description import Api
from ..tree import COMPILED_SUFFIXES, HEADER_SUFFIXES

KEY_GENERATION = r"[Kk]ey_?(?:[Pp]air|[Gg]en)"

_CONTEXT = r"(?:_ctx|_with_ctx_str)?"
_VERBS: dict[Kind, re.Pattern[str]] = {
    "signature": re.compile(rf"(|sign|signature|open|sign_open|verify){_CONTEXT}", re.I),
    "kem": re.compile(r"enc|encaps|encapsulate|dec|decaps|decapsulate", re.I),
}
_PARAMETERS = {
    "pk": r"pk|pub(lic)?_?key|vk",
    "sk": r"sk|(secret|priv(ate)?)_?key",
    "sm": r"sm|signed_?(message|msg)",
    "m": r"m|msg|message",
    "sig": r"sig|signature|sn",
    "ctx": r"ctx|ctx_str|context",
    "ct": r"ct|c|cipher_?text",
    "ss": r"ss|k|key|shared_?secret",
}
_LENGTH = re.compile(r"len|size|_sz|bytes", re.I)
_NOT_A_MESSAGE = re.compile(r"extmu|indcpa", re.I)
"""Functions with the usual parameters that take only a digest, or a message of one length."""

_SIZES: dict[Kind, dict[str, str]] = {
    "signature": {"CRYPTO_BYTES": r"BYTES|(length_)?sig(nature)?_?(BYTES|SIZE)?|get_sn_len_bytes"},
    "kem": {
        "CRYPTO_BYTES": r"(SS)?BYTES|(length_)?shared_?secret_?(BYTES|SIZE)?|get_ss_len_bytes",
        "CRYPTO_CIPHERTEXTBYTES": r"(length_)?cipher_?text_?(BYTES|SIZE)?|get_ct_len_bytes",
    },
}
_SECRET_KEY_SIZE = r"(length_)?(secret|private)_?key_?(BYTES|SIZE)?|SK_?BYTES|get_sk_len_bytes"
_PUBLIC_KEY_SIZE = re.compile(
    r"(length_public_key|public_?key_?(BYTES|SIZE)|PK_?BYTES|get_pk_len_bytes)$", re.I
)
_ALGORITHM_NAME = ("CRYPTO_ALGNAME", "ALGNAME", "ALGORITHM_INSTANCE")

_NAME_FOLLOWS = "pqrig_algorithm_name"
PROBE = f"{_NAME_FOLLOWS} CRYPTO_ALGNAME\n".encode()
"""Preprocessed after a file, it spells out the name which that gives its scheme."""
_STRINGS = re.compile(r'[\s(]*(\s*"[^"]*")+[\s)]*')
_MARKER = re.compile(r'^# \d+ "(?:\./)*(.*)"([ \d]*)\n', re.M)
_MACRO = re.compile(r"^#(define|undef) (\w+)(\(?)(.*)\n", re.M)
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
_BOUND = re.compile(r"\[[^\[\];]*\]")
_FUNCTION = re.compile(r"(\w+)\s*\(([^(){};]*)\)\s*(?:noexcept\s*)?([{;])")
_NO_TYPE = {"static", "return", "else", "do"}
_PARAMETER = re.compile(r"\s*+(\w[\w\s:*]*)\b(\w+)\s*(\[.*\])?\s*", re.S)
_AS_STATUS = {"void": "({}, 0)", "bool": "!{}", "_Bool": "!{}"}
_OUTPUT_LENGTH = re.compile(r".*&len\((sig\w*)\).*")
_CALLED_KEYGEN = re.compile(rf"\b(?=\w++\s*+\()(\w*{KEY_GENERATION}\w*)")
_FEW_SIZES = 8
_LONGEST_SPECIFIERS = 300
_LONGEST_WRAPPER = 5000
_LONGEST_EXPANSION = 2000


@dataclass(frozen=True)
class Family:
    """The functions of one parameter set."""

    keygen: str
    kind: Kind
    api: Api
    """Its sizes are empty if nothing here gives them."""
    algorithm_name: str
    is_nists: bool
    """Callers know its functions by NIST's names."""
    size_values: tuple[str, ...]
    """Its sizes with their macros expanded, to tell one parameter set from another."""


@dataclass(frozen=True)
class _Function:
    result: str
    name: str
    parameters: str
    is_defined: bool
    is_in_header: bool
    callees: frozenset[str]

    @property
    def prototype(self) -> str:
        return " ".join(f"{self.result} {self.name}({self.parameters});".split())


class TranslationUnit:
    def __init__(self, text: str, root: str, path: str) -> None:
        """`text` is from `cc -E -dD` on a file of the tree in the folder `root`, and PROBE."""
        self._algorithm_name = text.rpartition(_NAME_FOLLOWS)[2]
        self._functions: dict[str, _Function] = {}
        self._macros: dict[str, str] = {}
        """Those that the headers leave defined."""
        by_depth: dict[int, dict[str, None]] = {}
        own: list[str] = []
        included: list[str] = []
        depth, is_header = 0, path.endswith(HEADER_SUFFIXES)
        _, *pieces = _MARKER.split(text)
        for file, flags, lines in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            depth += (" 1" in flags) - (" 2" in flags)
            if file == f"{root}/{path}":
                depth = int(is_header)
            is_included = depth > 0 and not file.endswith(COMPILED_SUFFIXES)
            if is_included and " 1" in flags and file.startswith(f"{root}/"):
                header = posixpath.normpath(file.removeprefix(f"{root}/"))
                by_depth.setdefault(depth, {})[header] = None
            (included if is_included or file == "<command-line>" else own).append(lines)
        # A unit may include nothing but other sources.
        self._headers = tuple(by_depth[min(by_depth)]) if by_depth else ()
        for directive, name, has_parameters, body in _MACRO.findall("".join(included)):
            if directive == "undef" or has_parameters:
                self._macros.pop(name, None)
            else:
                self._macros[name] = body.strip()
        in_headers, in_unit = (_MACRO.sub("", "".join(each)) for each in (included, own))
        keygens = _CALLED_KEYGEN.findall(in_headers if is_header else in_unit)
        for stem in dict.fromkeys(
            re.split(KEY_GENERATION, name)[0].rstrip("_") for name in keygens
        ):
            self._add_functions(in_headers, stem, is_header=True)
            self._add_functions(in_unit, stem, is_header=False)

    def _add_functions(self, text: str, stem: str, is_header: bool) -> None:
        """Those whose names begin with `stem`."""
        for mention in re.finditer(rf"{stem}(?<!\w{stem})\w*+\s*\(", text):
            at = mention.start()
            before = re.split(r"[;{}]", text[max(at - _LONGEST_SPECIFIERS, 0) : at])[-1]
            specifiers = _ATTRIBUTE.sub(" ", before).replace('"C"', "").split()
            if not all(map(str.isidentifier, specifiers or [""])) or _NO_TYPE & {*specifiers}:
                continue
            after = _BOUND.sub("[]", _ATTRIBUTE.sub(" ", text[at : at + _LONGEST_WRAPPER]))
            if not (found := _FUNCTION.match(after)):
                continue
            name, parameters, is_defined = found[1], found[2], found[3] == "{"
            earlier = self._functions.get(name)
            if is_defined or not (earlier and earlier.is_defined):
                is_declared = is_header or bool(earlier and earlier.is_in_header)
                callees = _CALLED_KEYGEN.findall(_body(after[found.end() :])) if is_defined else ()
                self._functions[name] = _Function(
                    specifiers[-1], name, parameters, is_defined, is_declared, frozenset(callees)
                )

    def called_by(self, function: str) -> frozenset[str]:
        """The key generators that a key generator calls."""
        return self._functions[function].callees

    def families(self, defined_only: bool) -> Iterator[Family]:
        for name, function in self._functions.items():
            parts = re.fullmatch(rf"(\w*?){KEY_GENERATION}(\w*)", name)
            is_wanted = function.is_defined or not defined_only
            if parts and is_wanted and not _NOT_A_MESSAGE.search(name):
                yield from self._family(function, parts[1], parts[2])

    def _family(self, keygen: _Function, prefix: str, suffix: str) -> Iterator[Family]:
        stem = prefix.rstrip("_")
        siblings = {
            name.removeprefix(stem).removesuffix(suffix).lstrip("_"): function
            for name, function in self._functions.items()
            if name.startswith(stem) and name.endswith(suffix)
        }
        for kind, verbs in _VERBS.items():
            used = [keygen, *(f for verb, f in siblings.items() if verbs.fullmatch(verb))]
            bound = [(op, call, f) for f in used for op, call in _calls(f, kind)]
            # The plain function serves the empty context, where there is one.
            bound.sort(key=lambda each: ", 0, 0" not in each[1])
            calls = {operation: call for operation, call, _ in bound}
            offered = {operation.replace("_detached", "") for operation in calls}
            if offered >= {*PRESETS[kind].kat_operations}:
                yield self._described(keygen, prefix, kind, calls, [f for _, _, f in bound])

    def _described(
        self,
        keygen: _Function,
        prefix: str,
        kind: Kind,
        calls: dict[str, str],
        used: list[_Function],
    ) -> Family:
        owner = re.sub(r"crypto_(sign|kem)_$", "", prefix)
        sizes = self._sizes(owner, kind)
        nists = [f"crypto_{word}_keypair" for word in ("sign", "kem")]
        names = (
            f"{start}{name}" for start in (owner, owner.upper(), "") for name in _ALGORITHM_NAME
        )
        texts = filter(_STRINGS.fullmatch, (self._algorithm_name, *map(self._expanded, names)))
        strings = (re.findall(r'"([^"]*)"', text) for text in texts)
        is_nists = keygen.name.endswith(tuple(nists)) or keygen.name in map(self._expanded, nists)
        if not is_nists:  # other interfaces often take the buffer's size in the same place
            calls = {
                op: _OUTPUT_LENGTH.sub(r"(len(\1) = size(\1), \g<0>)", c) for op, c in calls.items()
            }
        return Family(
            keygen.name,
            kind,
            Api(
                headers=self._headers,
                declarations=" ".join({f.prototype: 0 for f in used if not f.is_in_header}),
                calls=calls,
                sizes=sizes,
            ),
            algorithm_name=next(("".join(each) for each in strings if each), "")[:100],
            is_nists=is_nists,
            size_values=tuple(map(self._expanded, sizes.values())),
        )

    def _sizes(self, owner: str, kind: Kind) -> Mapping[str, str]:
        """Those whose names begin as the functions' do, or else the only others that fit."""
        starts, own = self._public_key_sizes, (owner.casefold(), f"{owner}crypto_".casefold())
        for chosen in (
            [start for start in starts if start.casefold() in own],
            [start for start in starts if start == "CRYPTO_"],
            [start for start in starts if start.endswith("CRYPTO_")],
            starts if len(starts) <= _FEW_SIZES else (),
        ):
            complete = [sizes for start in chosen if (sizes := self._sizes_named(start, kind))]
            if len(complete) == 1:
                return complete[0]
        return {}

    def _sizes_named(self, start: str, kind: Kind) -> dict[str, str]:
        """Empty unless there is one of each."""
        patterns = {"CRYPTO_SECRETKEYBYTES": _SECRET_KEY_SIZE, **_SIZES[kind]}
        found = {
            macro: expression
            for name, expression in self._constants.items()
            if name.startswith(start)
            for macro, pattern in patterns.items()
            if re.fullmatch(pattern, name.removeprefix(start), re.I)
        }
        sizes = {"CRYPTO_PUBLICKEYBYTES": self._public_key_sizes[start], **found}
        return sizes if found.keys() == patterns.keys() else {}

    @cached_property
    def _public_key_sizes(self) -> dict[str, str]:
        """By how their names begin."""
        return {
            name[: found.start()]: expression
            for name, expression in self._constants.items()
            if name.lower().endswith(("key", "bytes", "size"))
            if (found := _PUBLIC_KEY_SIZE.search(name))
        }

    @cached_property
    def _constants(self) -> dict[str, str]:
        """Macros, and functions that tell a size, each with the expression that gives it."""
        macros = {name: name for name, body in self._macros.items() if body}
        return macros | {
            name: f"{name}()" for name in self._functions if name.endswith("_len_bytes")
        }

    def _expanded(self, text: str) -> str:
        for _ in range(8):  # deep enough for real headers, and an end to circular ones
            words = re.split(r'("[^"]*"|\w+)', text[:_LONGEST_EXPANSION])
            text = "".join(self._macros.get(word, word)[:_LONGEST_EXPANSION] for word in words)
        return text[:_LONGEST_EXPANSION]


def _body(text: str) -> str:
    """`text` begins just after a function's opening brace."""
    depth = 1
    for brace in re.finditer("[{}]", text):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return text[: brace.start()]
    return text


def _calls(function: _Function, kind: Kind) -> Iterator[tuple[str, str]]:
    """The operations that a function can serve, each with its call."""
    if function.result in ("size_t", "ssize_t") or not (arguments := _arguments(function)):
        return
    given = {each for each in arguments if each.isidentifier()}
    for operation, row in PRESETS[kind].operations.items():
        values = {row.recovers.get(name, name).removesuffix("_ctx"): name for name in row.buffers}
        if given - {"ctx"} == values.keys() - {"ctx"} and given >= values.keys():
            call = f"{function.name}({', '.join(_renamed(each, values) for each in arguments)})"
            yield operation, _AS_STATUS.get(function.result, "{}").format(call)


def _renamed(argument: str, values: Mapping[str, str]) -> str:
    """A context that the operation lacks is the empty one."""
    role = re.findall(r"\w+", argument)[-1]
    return re.sub(rf"\b{role}\b", values[role], argument) if role in values else "0"


def _arguments(function: _Function) -> list[str]:
    """In the operation table's notation.

    Empty unless every parameter is a buffer of a known name, or the length of the one before it.
    """
    arguments: list[str] = []
    for text in function.parameters.split(","):
        if not (parameter := _PARAMETER.fullmatch(text)):
            return []
        name, is_pointer = parameter[2], "*" in parameter[1] or bool(parameter[3])
        role = next((r for r, names in _PARAMETERS.items() if re.fullmatch(names, name, re.I)), "")
        if role and is_pointer:
            arguments.append(role)
        elif _LENGTH.search(name) and arguments and arguments[-1].isidentifier():
            arguments.append(f"{'&' * is_pointer}len({arguments[-1]})")
        else:
            return []
    return arguments
