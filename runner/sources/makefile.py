"""The flags that a Makefile would pass, found by reading it, for where it cannot be run."""

import re
from dataclasses import dataclass

from ...core.source_options import is_permitted

_ASSIGNMENT = re.compile(r"(?:[^=\t]*:\s+)?(?:(?:override|export)\s+)?(\w+)\s*([+?:]*)=(.*)")
_REFERENCE = re.compile(r"\$[({](\w+)[)}]")
_DEFINE = re.compile(r"(?<!\S)-D\s*([A-Za-z_]\w*(?:=[\w.+-]*)?)(?!\S)")
_MAX_EXPANSION = 1 << 16


@dataclass(frozen=True)
class MakeFlags:
    defines: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()


def read_makefile(text: str) -> MakeFlags:
    """From CFLAGS, CPPFLAGS and the rule for objects."""
    variables, object_rules, _ = _parse(text)
    common = _expand("$(CFLAGS) $(CPPFLAGS)", variables)
    # Rules that disagree build several parameter sets, and nothing says which one is meant.
    by_rule = {tuple(_DEFINE.findall(_expand(rule, variables))) for rule in object_rules}
    defines = [*_DEFINE.findall(common), *(by_rule.pop() if len(by_rule) == 1 else ())]
    flags = filter(is_permitted, common.split())
    return MakeFlags(tuple(dict.fromkeys(defines)), tuple(dict.fromkeys(flags)))


def variable_words(text: str, name: str) -> list[str]:
    return _expand(f"$({name})", _parse(text)[0]).split()


def linked_words(text: str) -> list[str]:
    """The first command that makes a program, which is usually that of the default target."""
    variables, _, link_rules = _parse(text)
    return _expand(link_rules[0], variables).split() if link_rules else []


def _parse(text: str) -> tuple[dict[str, str], list[str], list[str]]:
    """Variables, and the commands that compile C and that link, less whatever is conditional."""
    variables: dict[str, str] = {}
    object_rules: list[str] = []
    link_rules: list[str] = []
    depth, in_object_rule = 0, False
    for raw in text.replace("\\\n", " ").split("\n"):
        line = raw.partition("#")[0]
        if re.match(r"\s*(ifn?eq|ifn?def|define)\b", line):
            depth += 1
        elif re.match(r"\s*ende?i?f\b", line):
            depth = max(depth - 1, 0)
        elif depth or not line.strip():
            continue
        elif line.startswith("\t"):
            if " -c" in line and in_object_rule:
                object_rules.append(line)
            elif " -c" not in line and " -o" in line:
                link_rules.append(line)
        elif assignment := _ASSIGNMENT.fullmatch(line.strip()):
            name, operator, value = assignment.groups()
            if operator == "+":
                variables[name] = f"{variables.get(name, '')} {value.strip()}"[:_MAX_EXPANSION]
            elif operator != "?" or name not in variables:
                variables[name] = value.strip()
        else:
            in_object_rule = bool(re.search(r"%\.o\s*:.*%\.c", line))
    return variables, object_rules, link_rules


def _expand(text: str, variables: dict[str, str]) -> str:
    for _ in range(8):  # deep enough for real files, and an end to circular ones
        pieces = _REFERENCE.split(text)[:256]
        pieces[1::2] = (variables.get(name, "")[:_MAX_EXPANSION] for name in pieces[1::2])
        text = "".join(pieces)[:_MAX_EXPANSION]
    return text
