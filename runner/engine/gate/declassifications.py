"""Uses of a declassification, or of a function with a waiver, that a base does not have."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from ....core.catalog import Architecture, FindingKind
from ....core.results import Location
from ....core.text import decode, excerpt
from ...sources.description import Implementation
from .objection import Objection

_PRIMITIVES = ("crypto_declassify", "VALGRIND_MAKE_MEM_DEFINED", "VALGRIND_SET_VBITS")
_NO_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|#[ \t]*include[^\n]*|("(?:\\.|[^"\\\n])*")', re.S)
_MACRO = re.compile(r"#[ \t]*define[ \t]+(\w+)((?:\\\n|[^\n])*)")
_DEFINITION = re.compile(r"\b(\w++)\s*+\([^(){};]*+\)\s*+\{")
_SHORT_FUNCTION = re.compile(r"\b(\w++)\s*+\(([^(){};]*+)\)\s*+\{((?:[^{};]*+;){1,3}+)\s*+\}")


def added(base: Implementation, new: Implementation, cpu: Architecture) -> Iterator[Objection]:
    """They are told apart by their text, so that one may move."""
    before, after = _sources(base, cpu), _sources(new, cpu)
    known = Counter(text for text, _ in _uses(base, before))
    for text, place in _uses(new, after):
        known[text] -= 1
        if known[text] < 0:
            message = f"the base lacks this declassification: {excerpt(text, 1)}"
            message += f"\n  {place.file}:{place.line}"
            yield Objection("waivers", FindingKind.WAIVER, message, location=place)
    for symbol in dict.fromkeys(each.function for each in base.waivers.accepted):
        for name in _with_callers(symbol, before):
            if _mentions(name, after.values()) > _mentions(name, before.values()):
                message = f"the waiver for {symbol} would cover a new call of {name}"
                yield Objection("waivers", FindingKind.WAIVER, message)


def _mentions(function: str, sources: Iterable[str]) -> int:
    call = re.compile(rf"\b{re.escape(function)}\s*\(")
    return sum(len(call.findall(text)) for text in sources if function in text)


def _with_callers(symbol: str, sources: Mapping[str, str]) -> list[str]:
    """Its name in the source, which may lack a prefix, and its direct callers below the API."""
    words = symbol.split("_")
    endings = ("_".join(words[at:]) for at in range(len(words)))
    if not (name := next((each for each in endings if _mentions(each, sources.values())), None)):
        return []
    bodies = (body for text in sources.values() for body in text.split("\n}"))
    heads = (_DEFINITION.search(body) for body in bodies if _mentions(name, [body]))
    callers = (head[1] for head in heads if head and "crypto_" not in head[1])
    return list(dict.fromkeys([name, *callers]))


def _sources(code: Implementation, cpu: Architecture) -> dict[str, str]:
    files = dict(code.code.tree)
    if library := code.own_hash.get(cpu):
        files |= {f"common/{path}": content for path, content in library.code.tree.items()}
    texts = {path: decode(content) for path, content in files.items() if b"\0" not in content}
    return {path: _NO_CODE.sub(_blanked, text) for path, text in texts.items()}


def _uses(code: Implementation, sources: Mapping[str, str]) -> Iterator[tuple[str, Location]]:
    names = _declassifiers(sources, {*_PRIMITIVES, *(w.function for w in code.waivers.declassify)})
    use = re.compile(rf"{_any_of(names)}(?:\s*\([^;{{}}#]{{0,200}})?")
    for path, text in sources.items():
        line, at = 1, 0
        for found in use.finditer(text):
            line, at = line + text.count("\n", at, found.start()), found.start()
            place = Location(function=re.split(r"\W", found[0])[0], file=path, line=line)
            yield re.sub(r"\s*(\W)\s*", r"\1", found[0]), place


def _blanked(found: re.Match[str]) -> str:
    """Strings stay, and so do the numbers of the lines."""
    return found[1] or " " + "\n" * found[0].count("\n")


def _any_of(names: set[str]) -> str:
    return rf"\b(?:{'|'.join(sorted(names))})\w*"


def _declassifiers(sources: Mapping[str, str], names: set[str]) -> set[str]:
    """With the macros that call one, and the short functions that hand one a parameter."""
    fresh = names
    while fresh:
        mention, wrappers = re.compile(_any_of(fresh)), set[str]()
        for text in filter(mention.search, sources.values()):
            wrappers.update(name for name, body in _MACRO.findall(text) if mention.search(body))
            for name, parameters, body in _SHORT_FUNCTION.findall(text):
                call = re.search(rf"{mention.pattern}\s*\(([^;]*)", body)
                passed = set(re.findall(r"\w+", call[1])) if call else set[str]()
                if passed & set(re.findall(r"(\w+)\s*(?:\[[^]]*\]\s*)?(?:,|$)", parameters)):
                    wrappers.add(name)
        fresh = wrappers - names
        names = names | fresh
    return names
