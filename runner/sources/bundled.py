"""The schemes and the hash library that ship with pqrig."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, reduce
from pathlib import Path

from ... import schemes
from ...core.catalog import Architecture
from ...core.manifest import Manifest, Scheme
from ...core.model import read_toml
from ...core.operations import Interface, Operation, Value
from ...core.results import BUNDLED_OWNER
from ...core.secrecy import Waivers
from ...core.text import folded
from .description import Api, Code, HashLibrary, Implementation
from .tree import Tree

ROOT = Path(schemes.__file__).parent
MANIFEST = "scheme.toml"


def describe(
    manifest: Manifest, read_folder: Callable[[str], Tree], owner: str
) -> Iterator[Implementation]:
    """Every implementation of every set."""
    trees = {
        name: reduce(Tree.overlaid, map(read_folder, manifest.lineage(name)))
        for name in manifest.implementations
    }

    def one(parameter_set: str, name: str, reference: Implementation | None) -> Implementation:
        folder, scheme = manifest.implementations[name], manifest.scheme(parameter_set)
        return Implementation(
            scheme=scheme,
            name=name,
            owner=owner,
            arguments=(f"{parameter_set}/{name}",),
            code=Code(trees[name], trees[name].units, defines=scheme.parameters.defines),
            api=Api(operations=folder.operations or manifest.offers),
            architecture=folder.architecture,
            requires=folder.requires,
            reference=reference,
            constant_time=folder.constant_time,
            waivers=Waivers() + folder,
            stack_mib=folder.stack_mib or Implementation.stack_mib,
            large=folder.large,
            if_room=folder.if_room,
            caveat=folder.caveat,
        )

    for parameter_set in manifest.sets:
        reference = one(parameter_set, manifest.reference, None)
        for name, folder in manifest.implementations.items():
            if name == manifest.reference:
                yield reference
            elif folder.sets is None or parameter_set in folder.sets:
                yield one(parameter_set, name, reference)


def _family(folder: Path) -> Iterator[Implementation]:
    manifest = read_toml(Manifest, (folder / MANIFEST).read_bytes(), f"{folder.name}/{MANIFEST}")
    return describe(manifest, lambda name: Tree.of_own_folder(folder / name), BUNDLED_OWNER)


@cache
def implementations() -> tuple[Implementation, ...]:
    families = sorted(path.parent for path in ROOT.glob(f"*/{MANIFEST}"))
    return tuple(each for folder in families for each in _family(folder))


def of_set(name: str) -> list[Implementation]:
    """The implementations of the parameter set with this name or alias."""
    return [
        each
        for each in implementations()
        if folded(name) in map(folded, (each.scheme.name, *each.scheme.parameters.aliases))
    ]


def matching(subject: str) -> list[Implementation]:
    """Those named by `family`, `set`, `family/implementation` or `set/implementation`."""
    scheme, _, name = subject.partition("/")
    found = of_set(scheme) or [
        each for each in implementations() if folded(each.scheme.family) == folded(scheme)
    ]
    return [each for each in found if not name or folded(each.name) == folded(name)]


@cache
def hash_library(architecture: Architecture, avx2: bool) -> HashLibrary:
    variant = "m4" if architecture == "m4" else "avx2" if avx2 else "ref"
    tree = Tree.of_own_folder(ROOT / "common" / "ref")
    tree = tree.overlaid(Tree.of_own_folder(ROOT / "common" / variant))
    return HashLibrary(f"pqrig {variant}", Code(tree, tree.units))


def own_program(
    sources: Tree, values: Mapping[str, Value], operations: Mapping[str, Operation]
) -> Implementation:
    """Code that tests the rig itself. `sources` has an api.h."""
    interface = Interface(
        kind="signature", values=values, operations=operations, kat_operations=(), kat_fields=()
    )
    scheme = Scheme(name="self-test", family="self-test", interface=interface)
    api = Api(operations=tuple(operations))
    return Implementation(scheme, "ref", BUNDLED_OWNER, (), Code(sources, sources.units), api)
