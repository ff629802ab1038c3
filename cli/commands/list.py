"""`pqrig list`."""

from typing import Annotated, Any

from typer import Argument

from ...core.manifest import Scheme
from ...report.table import Table
from ...runner.sources import bundled
from ...runner.sources.subjects import resolve_all
from .. import options, terminal


def command(
    subjects: Annotated[
        list[str] | None,
        Argument(metavar="[SUBJECT]...", help="Folders or names. [default: the bundled schemes]"),
    ] = None,
    only: options.Only = None,
    json: options.Json = False,
) -> None:
    families = dict.fromkeys(each.scheme.family for each in bundled.implementations())
    schemes: dict[str, dict[str, Any]] = {}
    for each in resolve_all(subjects or list(families), only or [], None):
        scheme = schemes.setdefault(each.scheme.name, _describe(each.scheme))
        scheme["implementations"].append(each.name)
    if json:
        terminal.print_json(schemes=list(schemes.values()))
        return
    labels = list(dict.fromkeys(label for each in schemes.values() for label in each["sizes"]))
    rows = [
        (name, ", ".join(each["implementations"]), each["standing"], each["level"], *sizes)
        for name, each in schemes.items()
        for sizes in [map(each["sizes"].get, labels)]
    ]
    figures = ["level", *(label.replace("_", " ") for label in labels)]
    terminal.print_table(Table.of(["scheme", "implementations", "status"], figures, rows))


def _describe(scheme: Scheme) -> dict[str, Any]:
    """The public JSON of a parameter set."""
    values = scheme.interface.values
    return {
        "name": scheme.name,
        "family": scheme.family,
        "version": scheme.version,
        "kind": scheme.interface.kind,
        "level": scheme.parameters.level,
        "standing": scheme.standing,
        "sizes": {values[n].label or n: size for n, size in scheme.parameters.sizes.items()},
        "implementations": [],
    }
