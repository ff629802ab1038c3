"""Finding the implementations under a folder."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from ...core.errors import InputError
from ...core.source_options import BuildSystem, SourceOptions
from ...core.text import excerpt
from . import bundled, completion, digests, overrides, system_libraries
from .description import Implementation
from .layouts import family, guesses, nist, project
from .layouts.bare import API_FOLDERS, BareLayout, api_header
from .layouts.recognise import recognise
from .projects.declarations import KEY_GENERATION
from .projects.files import read_project
from .projects.offers import defines_key_generation
from .projects.project import (
    NAMES,
    NotForThisFolder,
    Surveyed,
    meta_files,
    project_root,
    systems_of,
)
from .projects.survey import Surveyor
from .reader import ReadLog, SourceReader
from .tree import UNIT_SUFFIXES

Filter = Callable[..., bool]
"""Whether any of an implementation's labels is wanted."""

_KEY_GENERATION = re.compile(KEY_GENERATION.encode())

logger = logging.getLogger(__name__)


class NothingFound(InputError):
    pass


@dataclass(frozen=True)
class Reading:
    """How to read a subject."""

    options: SourceOptions = field(default_factory=SourceOptions)
    surveyor: Surveyor | None = None
    """Without one, nothing is run: `log` then tells whether something should have been."""
    log: ReadLog | None = None
    unpacked_limit: int | None = None
    description_file: str = overrides.FILE
    """Where the description among the options came from."""

    def arguments(self) -> list[str]:
        has_description = self.options.description is not None
        return ["--description", self.description_file] * has_description + self.options.arguments()


@dataclass(frozen=True)
class _Candidate:
    """Only those that pass the filter are read."""

    label: str
    path: str
    describe: Callable[[], Implementation]
    aliases: tuple[str, ...] = ()
    """If a build system gave it: its label less the options, and that of its folder."""


def discover(
    top: Path, boundary: Path | None, wanted: Filter, scheme: str | None, reading: Reading
) -> Iterator[tuple[str | None, Implementation]]:
    """Each with the label that picks it out, if there are several.

    A folder may draw on the checkout around it, though never on anything above `boundary`.
    """
    search = _Search(top, boundary, scheme, reading)
    candidates = list(search.candidates())
    if not candidates and not (reading.log and reading.log.needs_survey):
        raise NothingFound(
            "\n".join([f"found no implementation in {top}", *search.failures.values(), _WANTED])
        )
    uses = Counter(candidate.label.casefold() for candidate in candidates)
    for candidate in candidates:
        is_ambiguous = uses[candidate.label.casefold()] > 1
        labels = [candidate.label, *([candidate.path] if is_ambiguous else [])]
        aliases = [alias for alias in candidate.aliases if alias.casefold() not in uses]
        if not (wanted(*labels) or any(map(wanted, aliases))):
            continue
        implementation = candidate.describe()
        if len(candidates) == 1 and implementation.unsupported:
            raise InputError(f"{top}: {implementation.unsupported}")
        if reading.log:
            reading.log.labels.append(candidate.label)
        yield labels[-1] if len(candidates) > 1 else None, implementation


_WANTED = (
    "pqrig looks, at any depth, for a build system whose libraries have functions named like "
    "crypto_sign_keypair, crypto_sign and crypto_sign_open, and for a folder with an api.h, a "
    f"{overrides.FILE} or a {bundled.MANIFEST}. For any other interface, `pqrig init` writes a "
    f"{overrides.FILE} in which to name the `headers`, the `sizes` and the `calls`."
)


class _Search:
    def __init__(
        self, top: Path, boundary: Path | None, scheme: str | None, reading: Reading
    ) -> None:
        self._top, self._boundary, self._scheme, self._reading = top, boundary, scheme, reading
        self._reader = SourceReader((boundary or top,), reading.log)
        self._given = overrides.Given.of(reading.options, reading.description_file)
        self._read = lru_cache(2)(read_project)
        self._chooses_build = bool(reading.options.build or reading.options.build_option)
        self._deferred: set[Path] = set()
        self.failures: dict[Path, str] = {}
        """By folder, why its build system gave nothing."""

    def candidates(self) -> Iterator[_Candidate]:
        top = self._top
        if not self._boundary and family.lists(top.parent, top.name):
            yield from self._of_family(top.parent, top.name)
            return
        taken: set[Path] = set()
        """Folders that a project above them stands for."""
        within: set[Path] = set()
        """Those whose build files are some other folder's business."""
        headers_alone: list[_Candidate] = []
        """Most likely the include folders of what has been found."""
        count = 0
        for folder, names in self._folders.items():
            found: list[_Candidate] = []
            if folder in taken or folder.parent in taken:
                taken.add(folder)
            elif bundled.MANIFEST in names:
                logger.debug("%s is a family, since it has a %s", folder, bundled.MANIFEST)
                found += self._of_family(folder, None)
            elif self._is_marked(folder):
                layout = replace(recognise(self._reader, folder, self._boundary), given=self._given)
                (headers_alone if self._lacks_code(layout) else found).extend(
                    self._of_layout(layout)
                )
                within.add(folder)
                taken |= {(folder / name).parent for name in layout.headers if "/" in name}
                is_built = folder in self._deferred or any(each.aliases for each in found)
                if is_built and not api_header(names):
                    taken.add(folder)
            elif not self._is_whole_project(folder) and (
                folder in self._collections or folder.parent in within
            ):
                within.add(folder)
            elif self._is_project(folder):
                found += self._of_layout(BareLayout(self._reader, folder, given=self._given))
                (taken if found or folder in self._deferred else within).add(folder)
            count += len(found)
            yield from found
        if not count and headers_alone:
            yield from headers_alone
        elif not (count or self._root in within or (self.failures and self._chooses_build)):
            yield from self._of_layout(BareLayout(self._reader, self._root, given=self._given))

    @cached_property
    def _folders(self) -> dict[Path, list[str]]:
        """With the names of their files, each folder before those in it."""
        found: dict[Path, list[str]] = {}
        for folder, folders, names in self._reader.walk(self._top):
            found[folder] = names
            if bundled.MANIFEST in names:
                folders.clear()
            # SUPERCOP's other operations (crypto_hash and so on) have an api.h too.
            if any(name in API_FOLDERS for name in folders):
                folders[:] = [f for f in folders if f in API_FOLDERS or not f.startswith("crypto_")]
        return found

    @cached_property
    def _root(self) -> Path:
        """The subject, less the folder that wraps an archive's content."""
        folders, names = self._reader.entries(self._top)
        is_wrapped = self._boundary and len(folders) == 1 and not names
        return self._top / folders[0] if is_wrapped else self._top

    @cached_property
    def _collections(self) -> set[Path]:
        """Folders that hold a framework's implementations, or ones with their own description."""
        members = (
            folder
            for folder, names in self._folders.items()
            if folder.name in API_FOLDERS
            or nist.PART.fullmatch(folder.name)
            or bundled.MANIFEST in names
            or (overrides.FILE in names and api_header(names))
        )
        above = {parent for folder in members for parent in folder.parents}
        return {f for f in above if self._folders.get(f)}

    def _is_marked(self, folder: Path) -> bool:
        names = self._folders[folder]
        if api_header(names) or (folder == self._root and self._given.description.marks_folder):
            return True
        return (
            overrides.FILE in names and overrides.read_overrides(self._reader, folder).marks_folder
        )

    def _is_project(self, folder: Path) -> bool:
        is_of_tests = guesses.is_of_tests(f"{folder.relative_to(self._top)}/")
        return not is_of_tests and bool(self._systems_of(folder))

    def _is_whole_project(self, folder: Path) -> bool:
        """One of those with which a submission package builds all of its sets."""
        is_free = self._is_package and folder not in self._above_code
        return is_free and not {"cmake", "meson"}.isdisjoint(self._systems_of(folder))

    def _systems_of(self, folder: Path) -> list[BuildSystem]:
        found = systems_of(self._reader, folder, self._folders[folder])
        wants_meta = folder == self._root and self._reading.options.build == "meta"
        return [*found, "meta"] if wants_meta else found

    def _lacks_code(self, layout: BareLayout) -> bool:
        if (
            layout.is_of_collection
            or layout.overrides.marks_folder
            or self._systems_of(layout.folder)
        ):
            return False
        return not layout.units() and not any(map(defines_key_generation, layout.tree.values()))

    @cached_property
    def _is_package(self) -> bool:
        return any(nist.PART.fullmatch(folder.name) for folder in self._folders)

    @cached_property
    def _above_code(self) -> set[Path]:
        """Folders under which an api.h lies beside sources."""
        return {
            parent
            for folder, names in self._folders.items()
            if api_header(names) and any(name.endswith(UNIT_SUFFIXES) for name in names)
            for parent in folder.parents
        }

    def _of_family(self, folder: Path, only: str | None) -> Iterator[_Candidate]:
        reader = SourceReader((self._boundary or folder,), self._reading.log)
        for member in family.describe(reader, folder, only):
            member = completion.with_options(self._placed(member, folder), self._reading.options)
            bind = partial(completion.bind_bundled, member, [member.scheme.name], self._scheme)
            yield _Candidate(member.label, f"{folder.name}/{member.label}", bind)

    def _of_layout(self, folder_layout: BareLayout) -> Iterator[_Candidate]:
        path = f"./{folder_layout.folder.relative_to(self._top).as_posix()}"
        sets = list(folder_layout.overrides.sets) or [None]
        try:
            layouts = [
                m for name in sets for m in self._members(replace(folder_layout, chosen_set=name))
            ]
        except NotForThisFolder as error:
            if folder_layout.folder == self._root or not self._chooses_build:
                raise
            logger.debug("%s", error)
            self.failures[folder_layout.folder] = str(error)
            return
        for number, layout in enumerate(layouts, 1):
            is_surveyed = isinstance(layout, project.ProjectLayout)
            yield _Candidate(
                layout.label,
                f"{path}#{number}" if layouts[1:] else path,
                partial(self._describe, layout),
                (re.sub(r"\+[^/]*$", "", layout.label), folder_layout.label) if is_surveyed else (),
            )

    def _members(self, layout: BareLayout) -> Sequence[BareLayout]:
        """What its build system offers, or else the folder itself if that has an interface."""
        for system in self._systems(layout):
            if not self._reading.surveyor:
                self._defer(layout, system)
                continue
            logger.debug("asking what %s offers, by the layout %s", layout.folder, NAMES[system])
            surveyed = Surveyed(layout, system, self._top, self._reading.surveyor, self._read)
            if members := project.members(surveyed, self._listed, self._answer_files):
                return members
            if complaint := "\n".join([surveyed.host.complaint, *surveyed.host.unread[:1]]).strip():
                said = f"{NAMES[system]}: {excerpt(complaint, 6)}"
                missing = system_libraries.describe_missing(complaint)
                self.failures.setdefault(layout.folder, f"{said}\n{missing}" if missing else said)
        failures = map(self.failures.get, (layout.folder, *layout.folder.parents))
        layout = replace(layout, survey_failure=next(filter(None, failures), ""))
        return [layout] if layout.headers or layout.overrides.marks_folder else []

    def _systems(self, layout: BareLayout) -> list[BuildSystem]:
        """Those to ask, in turn. The last may be none, which still needs the preprocessor."""
        settings, names = layout.overrides, layout.reader.entries(layout.folder)[1]
        found = systems_of(layout.reader, layout.folder, names)
        if settings.build not in (None, "none", "meta", *found):
            raise NotForThisFolder(
                f"{layout.folder} has no build file of {NAMES[settings.build or 'none']}"
            )
        if settings.build:
            found = [settings.build]
        elif layout.is_of_collection or settings.sources is not None:
            found = []
        if settings.build_options and not {*found} - {"none", "meta", "cargo"}:
            raise NotForThisFolder(f"{layout.folder} has no build system that takes options")
        found: list[BuildSystem] = [system for system in found if system != "none"]
        if layout.is_of_collection or settings.marks_folder or _has_nists_names(layout):
            return found
        may_be_guessed = layout.headers or not found
        has_code = may_be_guessed and any(map(_KEY_GENERATION.search, layout.tree.values()))
        return [*found, "none"] if has_code else found

    def _defer(self, layout: BareLayout, system: BuildSystem) -> None:
        """Reads all that a survey would, so that it can be sent to where one is made."""
        if log := self._reading.log:
            log.needs_survey = True
            self._deferred.add(layout.folder)
            log.files.update(filter(self._reader.contains, self._named(overrides.FILE.__eq__)))
            self._read(layout.reader, project_root(layout, system, self._top))
            log.files.update(self._lists, meta_files(layout), self._answer_files)

    def _named(self, is_wanted: Callable[[str], object]) -> list[Path]:
        return [f / name for f, names in self._folders.items() for name in names if is_wanted(name)]

    @cached_property
    def _lists(self) -> list[Path]:
        return list(filter(self._reader.contains, self._named(digests.is_list)))

    @cached_property
    def _listed(self) -> list[digests.Listed]:
        return digests.read_lists(self._reader, self._lists)

    @cached_property
    def _answer_files(self) -> list[Path]:
        return list(
            filter(self._reader.contains, self._named(lambda n: n.lower().endswith(".rsp")))
        )

    def _describe(self, layout: BareLayout) -> Implementation:
        listed = [] if layout.is_of_collection else self._listed
        found = self._placed(completion.complete(layout, listed, self._scheme), layout.folder)
        if found.reference or not (sibling := layout.reference()):
            return found
        members = self._members(sibling)
        same = [each for each in members if each.scheme_name == layout.scheme_name] or members[:1]
        return completion.with_sibling(found, completion.complete(same[0], listed, "none"))

    def _placed(self, implementation: Implementation, folder: Path) -> Implementation:
        inside = folder.relative_to(self._top) if folder.is_relative_to(self._top) else Path()
        return replace(implementation, path=inside.as_posix())


def _has_nists_names(layout: BareLayout) -> bool:
    """Or else only the preprocessor can tell what its functions are called."""
    if not layout.headers:
        return False
    name = re.compile(rf"\b{layout.namespace}crypto_(sign|kem)".encode())
    return layout.headers == ("api.h",) and any(map(name.search, layout.tree.values()))
