"""SUPERCOP: any folder with an api.h under crypto_sign/<primitive>."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from ....core.manifest import Kind
from ....core.vectors.supercop import CHECKSUM_LOOPS
from ..description import Implementation
from ..reader import SourceReader, included_names
from ..tree import Tree
from .bare import API_FOLDERS, BareLayout, with_defines
from .guesses import unconditional

_FRAMEWORK = "supercop"
"""The folder, among the sources, of the headers that SUPERCOP would supply."""
_HEADERS = Tree.of_own_folder(Path(__file__).parent / "supercop_headers")
_STAND_INS = {"rng.h": "randombytes.h"} | {
    f"crypto_{primitive}.h": "primitives.h"
    for primitive in ("hash_sha256", "hash_sha384", "hash_sha512", "verify_16", "verify_32")
}
_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
_NAMESPACES = {
    "NAMESPACE(name)": "_##name",
    "NAMESPACETOP": "",
    "SHARED_NAMESPACE(name)": "__##name",
}
_BUFFER_ALIGNMENT = 64


def is_supercop(reader: SourceReader, folder: Path, operation: Path | None) -> bool:
    """By its checkout, or by its including a header that only SUPERCOP generates."""
    if operation and ((operation / "try.c").exists() or (operation.parent / "do-part").exists()):
        return True
    if operation and (operation.parent / "mk").is_dir():  # pqm4, whose folders may serve both
        return False
    files = reader.entries(folder)[1]
    generated = {f"{name}.h" for name in API_FOLDERS} - set(files)
    sources = (reader.read(folder / name) or b"" for name in files if name.endswith(".c"))
    return any(generated.intersection(included_names(unconditional(s))) for s in sources)


@dataclass(frozen=True)
class SupercopLayout(BareLayout):
    NAME: ClassVar = "SUPERCOP"

    operation: Path | None
    """The folder crypto_sign or crypto_kem, if it lies in one."""

    @property
    def _parts(self) -> tuple[str, ...]:
        return self.folder.relative_to(self.operation).parts if self.operation else ()

    @property
    def name(self) -> str:
        return "/".join(self._parts[1:]) or super().name

    @property
    def scheme_name(self) -> str:
        return self._parts[0] if self._parts else super().scheme_name

    @property
    def kind(self) -> Kind:
        return API_FOLDERS[self.operation.name] if self.operation else super().kind

    def units(self) -> tuple[str, ...]:
        return tuple(unit for unit in self.tree.units if "/" not in unit) or super().units()

    def defines(self) -> tuple[str, ...]:
        return self.overrides.defines or ()

    def reference(self) -> BareLayout | None:
        """SUPERCOP's checksums hold all implementations of a primitive to the same outputs."""
        if not self.operation or self.name == "ref":
            return None
        ref = self.operation / self.scheme_name / "ref"
        return replace(self, folder=ref) if (ref / "api.h").is_file() else None

    def describe(self) -> Implementation:
        # The namespace is the API's own prefix, since some code names its entry points through it.
        prefix = "crypto_kem" if self.kind == "kem" else "crypto_sign"
        namespaces = (
            f"{underscore}CRYPTO_{macro}={underscore}{prefix}{suffix}"
            for underscore in ("", "_")
            for macro, suffix in _NAMESPACES.items()
        )
        guess = with_defines(super().describe(), "SUPERCOP", *namespaces)
        framework = Tree((f"{_FRAMEWORK}/{name}", text) for name, text in self._framework().items())
        code = replace(
            guess.code,
            tree=Tree({**framework, **guess.code.tree}),
            units=(*guess.code.units, *framework.units),
            include=(".", _FRAMEWORK),
            flags=("-fwrapv",),
        )
        api = replace(
            guess.api, headers=(f"{prefix}.h",), namespace="", alignment=_BUFFER_ALIGNMENT
        )
        claims = {"goal-constbranch", "goal-constindex"} <= {*self.reader.entries(self.folder)[1]}
        guess = replace(guess, code=code, api=api, constant_time=claims or None)
        guess = replace(guess, checksums=self._checksums())
        if not (abis := self.reader.text(self.folder / "architectures").split()):
            return guess
        if "amd64" not in abis:
            return replace(guess, unsupported=f"it is written for {', '.join(abis)}")
        return replace(guess, architecture="x86")

    def _checksums(self) -> dict[str, str]:
        if not self.operation:
            return {}
        primitive = self.operation / self.scheme_name
        texts = {
            name: self.reader.text(primitive / name).strip().lower() for name in CHECKSUM_LOOPS
        }
        return {name: text for name, text in texts.items() if text}

    def _framework(self) -> dict[str, bytes]:
        """What it includes of SUPERCOP's headers. The checkout has the constant-time integers."""
        wanted = {name for text in self.tree.values() for name in included_names(text)}
        wanted |= {f"{name}.h" for name in API_FOLDERS}
        files = {name: _HEADERS[name] for name in _HEADERS if name in wanted}
        files |= {name: _HEADERS[ours] for name, ours in _STAND_INS.items() if name in wanted}
        checkout = self.operation.parent if self.operation else None
        for integer in (name for name in _INTEGERS if f"crypto_{name}.h" in wanted):
            header, blocker = f"crypto_{integer}.h", f"{integer}_optblocker.c"
            files[header] = f"#include <stdint.h>\ntypedef {integer}_t crypto_{integer};\n".encode()
            if checkout:
                files |= self.reader.sources(checkout / "cryptoint", [header, blocker])
        if checkout:
            shared = sorted(wanted - {*files, "crypto_declassify.h"})
            files |= self.reader.sources(checkout / "include", shared)
        return files
