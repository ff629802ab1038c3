"""Parameter sets with their sizes and implementations, for `pqrig list`."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..core.manifest import Scheme
from .table import Table


def describe(implementations: Iterable[tuple[Scheme, str]]) -> list[dict[str, Any]]:
    """The public JSON of each set, from the scheme and the name of each implementation."""
    schemes: dict[str, dict[str, Any]] = {}
    for scheme, implementation in implementations:
        values = scheme.interface.values
        described = {
            "name": scheme.name,
            "family": scheme.family,
            "version": scheme.version,
            "kind": scheme.interface.kind,
            "level": scheme.parameters.level,
            "standing": scheme.standing,
            "sizes": {values[n].label or n: size for n, size in scheme.parameters.sizes.items()},
            "implementations": list[str](),
        }
        schemes.setdefault(scheme.name, described)["implementations"].append(implementation)
    return list(schemes.values())


def as_table(schemes: Sequence[dict[str, Any]]) -> Table:
    labels = list(dict.fromkeys(label for each in schemes for label in each["sizes"]))
    rows = [
        (each["name"], ", ".join(each["implementations"]), each["standing"], each["level"], *sizes)
        for each in schemes
        for sizes in [map(each["sizes"].get, labels)]
    ]
    figures = ["level", *(label.replace("_", " ") for label in labels)]
    return Table.of(["scheme", "implementations", "status"], figures, rows)
