"""What `reproduce` and `table` share: their formats, and where their output goes."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from typer import Option

from ..core.errors import InputError
from ..core.results import BUNDLED_OWNER
from ..core.text import counted
from ..db.store import Store
from ..papers import bundle
from ..papers.cells import Filled
from ..papers.output import formats
from ..papers.paper import Paper
from ..papers.sources import Checkout
from ..report.table import abridge
from ..report.writers.latex import Style
from . import files, options, terminal

FORMATS = ("text", "markdown", "latex", "csv")
_BY_SUFFIX = {"txt": "text", "md": "markdown", "tex": "latex", "csv": "csv", "json": "json"}

File = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write here. Its suffix can choose the format."),
]
BundleFile = Annotated[
    Path | None,
    Option(
        "--bundle", metavar="FILE.zip", help="Also write what others need to reproduce the tables."
    ),
]


@dataclass(frozen=True, kw_only=True)
class Latex:
    """The options of that format."""

    label: Annotated[
        str, Option(metavar="KEY", help="LaTeX: the label. Each of several tables adds its name.")
    ] = ""
    caption: Annotated[str, Option(metavar="TEXT", help="LaTeX: the caption.")] = ""
    tabular: Annotated[
        bool, Option("--tabular", help="LaTeX: only the tabular, with its notes as comments.")
    ] = False
    raw: Annotated[
        list[str] | None,
        Option(
            metavar="WORDS=LATEX", help="LaTeX: write this as it is for those words; may repeat."
        ),
    ] = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w:./+-]*", self.label, re.A):
            raise InputError("--label may have letters, digits and any of _ : . / + -")
        if not all(re.match(r"\s*[^=\s][^=]*=", each) for each in self.raw or ()):
            raise InputError(r"--raw takes words and their LaTeX, as in 'HAWK=HAWK~\cite{hawk}'")

    @property
    def style(self) -> Style:
        raw = (each.partition("=") for each in self.raw or ())
        return Style(self.label, self.tabular, raw={w.strip(): latex for w, _, latex in raw})


takes_latex = options.takes_fields("latex", Latex)


@dataclass(frozen=True)
class Output:
    format: str
    file: Path | None
    bundle: Path | None
    latex: Latex

    @classmethod
    def chosen(
        cls,
        format: str | None,
        json: bool,
        file: Path | None,
        bundle: Path | None,
        latex: Latex,
        more_formats: Sequence[str] = (),
    ) -> Self:
        """Checks the options, before anything is run."""
        name = _BY_SUFFIX.get((format or "").lower(), (format or "").lower())
        if name not in ("", "json", *FORMATS, *more_formats):
            known = ", ".join([*FORMATS, *more_formats])
            raise InputError(f"unknown format {format}; there are: {known}")
        if json and name not in ("", "json"):
            raise InputError("give --json or --format, not both")
        files.require_writable(file, bundle)
        if bundle and (bundle.suffix != ".zip" or bundle == file):
            raise InputError("--bundle needs a name of its own that ends in .zip")
        by_suffix = _BY_SUFFIX.get(file.suffix[1:].lower()) if file else None
        if latex != Latex() and (json or (name or by_suffix) != "latex"):
            raise InputError("--label, --caption, --tabular and --raw need --format latex")
        return cls("json" if json else name or by_suffix or "text", file, bundle, latex)

    def show(self, filled: Filled) -> None:
        if self.format == "json":
            self.write(terminal.as_json(**filled.model_dump(mode="json")))
        elif self.format == "text" and not self.file:
            self.write(formats.as_text(filled, terminal.out.width))
        elif self.format == "latex":
            style = self.latex.style
            self.write(text := formats.as_latex_tables(filled, style, self.latex.caption))
            for words in (words for words, latex in style.raw.items() if latex not in text):
                terminal.note(f"--raw changed nothing for {words}, which no table has.")
        else:
            self.write(formats.WRITERS[self.format](filled))

    def write(self, text: str) -> None:
        if self.file:
            files.save(self.file, text.encode())
        else:
            sys.stdout.write(text)

    def keep_bundle(
        self, store: Store, paper: Paper, filled: Filled, checkouts: Sequence[Checkout]
    ) -> None:
        if not self.bundle:
            return
        runs = [store.load(run.id) for run in filled.runs]
        files.save(self.bundle, bundle.packed(paper, filled, runs, checkouts))
        terminal.note(f"Wrote {self.bundle}; `pqrig reproduce {self.bundle}` reproduces it.")
        sources = {each.code.digest for checkout in checkouts for each in checkout.used.values()}
        if lacking := {
            f"{run.scheme}/{run.implementation}": None
            for run in runs
            if run.provenance.owner != BUNDLED_OWNER
            and run.provenance.revision.source_hash not in {*sources, ""}  # none, if imported
        }:
            names = abridge(list(lacking), 5)
            terminal.note(f"It lacks the sources of {names}; --checkout FOLDER adds them.")


def note_unplaced(paper: Paper, filled: Filled) -> None:
    """A mistyped word would otherwise drop a published figure in silence."""
    shown = frozenset(cell.figure for cell in filled.cells)
    if unplaced := [figure for figure in paper.figures if figure not in shown]:
        words = ", ".join(f"{name} {word}" for name, word in unplaced[0].words.items() if word)
        terminal.note(
            f"No cell shows {counted(len(unplaced), 'published figure')}; one has {words}."
        )
