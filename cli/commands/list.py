"""`pqrig list`."""

from typing import Annotated, Any

from typer import Argument

from ...runner.sources import bundled
from ...runner.sources.subjects import resolve_all
from .. import options, terminal


def command(
    subjects: Annotated[
        list[str] | None,
        Argument(metavar="[SUBJECT]...", help="Folders or names. [default: what is bundled]"),
    ] = None,
    only: options.Only = None,
    json: options.Json = False,
) -> None:

    families = dict.fromkeys(each.scheme.family for each in bundled.implementations())
    schemes: dict[str, dict[str, Any]] = {}
    for each in resolve_all(subjects or list(families), only or [], None):
        scheme, values = each.scheme, each.scheme.interface.values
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
        schemes.setdefault(scheme.name, described)["implementations"].append(each.name)
    if json:
        terminal.print_json(schemes=list(schemes.values()))
        return
    labels = list(dict.fromkeys(label for row in schemes.values() for label in row["sizes"]))
    headings = ["level", *(label.replace("_", " ") for label in labels)]
    table = terminal.table(["scheme", "implementations", "standing"], headings)
    for row in schemes.values():
        sizes = (f"{row['sizes'][label]:,}" if label in row["sizes"] else "" for label in labels)
        names = ", ".join(row["implementations"])
        cells = row["name"], names, row["standing"] or "", row["level"] or "", *sizes
        table.add_row(*map(terminal.text, cells))
    terminal.out.print(table)
