"""The mutants of a C source: each comparison, bound and check, wrong in one small way."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import tree_sitter_c
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_c.language()))
_ORDERINGS = ("<", "<=", ">", ">=")
_NEUTRAL = {"||": "0", "&&": "1"}
_PRAGMA_MACRO = re.compile(rb"^ +[A-Z_]+(?=\n +for )", re.MULTILINE)
"""The parser would take the loop behind it for a declaration."""

_Change = tuple[Node, str]
"""An expression, and what takes its place."""


@dataclass(frozen=True)
class Mutant:
    name: str
    """It has no line number, so that edits elsewhere leave it alone."""
    file: str
    source: bytes


def mutants(
    file: str, source: bytes, functions: Collection[str], bounds: Collection[str]
) -> Iterator[Mutant]:
    """`bounds` are expressions that limit something without standing in a comparison."""
    seen, missing = Counter[str](), set(functions)
    plain = _PRAGMA_MACRO.sub(lambda found: b" " * len(found[0]), source)
    for definition in _descendants(_PARSER.parse(plain).root_node):
        if definition.type != "function_definition":
            continue
        names = (n for n in _descendants(_part(definition, "declarator")) if n.type == "identifier")
        if (function := _text(next(names))) not in functions:
            continue
        missing.discard(function)
        for node in _descendants(_part(definition, "body")):
            for old, new in _changes(node, bounds):
                name = f"{function}: {_text(old)} -> {new}"
                if node.type == "for_statement":
                    name += f" in the loop while {_text(_part(node, 'condition'))}"
                seen[name] += 1
                mutated = source[: old.start_byte] + new.encode() + source[old.end_byte :]
                yield Mutant(f"{name} #{seen[name]}".removesuffix(" #1"), file, mutated)
    if missing:
        raise ValueError(f"{file} has no function {min(missing)}")


def _changes(node: Node, bounds: Collection[str]) -> Iterator[_Change]:
    operator = node.child_by_field_name("operator")
    symbol = _text(operator) if operator else ""
    if _text(node) in bounds and node.is_named:
        yield from ((node, f"({_text(node)} {sign} 1)") for sign in "+-")
    if node.type == "if_statement":
        yield _part(node, "condition"), "(0)"
    elif node.type == "for_statement":
        yield from _shorter_loops(node)
    elif symbol in _NEUTRAL:
        sides = (_part(node, side) for side in ("left", "right"))
        yield from ((side, _NEUTRAL[symbol]) for side in sides if not _has_operator(side, symbol))
    elif symbol in _ORDERINGS and not (node.parent and node.parent.type == "for_statement"):
        yield from (_moved(node, step) for step in (1, -1))
    elif symbol in ("|=", "&=") and _part(node, "left").type == "identifier":
        yield node, f"{_text(_part(node, 'left'))} = {_text(_part(node, 'right'))}"
    elif node.type == "call_expression" and _text(_part(node, "function")) == "memcmp":
        length = _part(node, "arguments").named_children[-1]
        yield length, f"{_text(length)} - 1"


def _shorter_loops(loop: Node) -> Iterator[_Change]:
    """A longer loop runs out of bounds, which is too easy to find."""
    condition, update = (loop.child_by_field_name(name) for name in ("condition", "update"))
    if not (condition and update and _has_operator(condition, "<", "<=")):
        return
    stride = update.child_by_field_name("right") if _has_operator(update, "+=") else None
    step = f"({_text(stride)})" if stride else "1"
    yield _part(condition, "left"), f"{_text(_part(condition, 'left'))} + {step}"
    start = loop.child_by_field_name("initializer")
    for each in _descendants(start) if start else ():
        if each.type == "init_declarator" and (value := _part(each, "value")):
            yield value, f"{_text(value)} + {step}"
            return


def _moved(comparison: Node, step: int) -> _Change:
    """Its right side moves by one. Where that is a matter of strictness, it says so."""
    left, symbol, right = (_text(_part(comparison, each)) for each in ("left", "operator", "right"))
    toggled = {("<", 1): "<=", ("<=", -1): "<", (">", -1): ">=", (">=", 1): ">"}.get((symbol, step))
    if toggled:
        return comparison, f"{left} {toggled} {right}"
    if step > 0:
        return comparison, f"{left} {symbol} ({right}) + 1"
    return comparison, f"({left}) + 1 {symbol} {right}"


def _descendants(node: Node) -> Iterator[Node]:
    """Itself first. Assertions state what holds, and check no input."""
    if node.type == "call_expression" and "assert" in _text(_part(node, "function")).lower():
        return
    yield node
    for child in node.children:
        yield from _descendants(child)


def _has_operator(node: Node, *symbols: str) -> bool:
    operator = node.child_by_field_name("operator")
    return operator is not None and _text(operator) in symbols


def _part(node: Node, field: str) -> Node:
    part = node.child_by_field_name(field)
    assert part, f"{_text(node)} has no {field}"
    return part


def _text(node: Node) -> str:
    return " ".join((node.text or b"").decode().split())
