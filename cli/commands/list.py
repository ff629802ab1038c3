"""`pqrig list`."""

from typing import Annotated

from typer import Argument

from ...report import scheme_list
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
    found = resolve_all(subjects or list(families), only or [], None)
    schemes = scheme_list.describe((each.scheme, each.name) for each in found)
    if json:
        terminal.print_json(schemes=schemes)
    else:
        terminal.print_table(scheme_list.as_table(schemes))
