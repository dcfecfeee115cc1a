"""Places in a lemma's source at which Python would quietly lose an assertion."""

import ast
import linecache
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

Span = tuple[int | None, ...]  # the first and last line, and the first and last column

_COMPREHENSIONS = (ast.ListComp, ast.GeneratorExp)


class Marks(NamedTuple):
    tested_calls: set[Span]  # whose result is taken for a bool, alone or within a list
    tested_names: set[tuple[int, str]]  # the line of a result, and a variable that it so takes
    stored_generators: set[tuple[int, str]]  # each line of one, and a variable of the loop round it


def marks_in(file: str) -> Marks:
    linecache.checkcache(file)
    return _marks("".join(linecache.getlines(file)))


@lru_cache(maxsize=16)
def _marks(source: str) -> Marks:
    marks = Marks(set(), set(), set())
    with suppress(SyntaxError):  # code may be compiled from a file of another kind
        for node in ast.walk(ast.parse(source)):
            marks.tested_calls.update(
                (part.lineno, part.end_lineno, part.col_offset, part.end_col_offset)
                for each in _tested(node)
                for part in _contents(each)
                if isinstance(part, ast.Call) and not any(map(_is_mapped, part.args))
            )
            marks.tested_names.update(_tested_in_result(node))
            marks.stored_generators.update(_stored(node))
    return marks


def _is_mapped(argument: ast.expr) -> bool:
    """What `map` calls seems to return to the call that reads the map, but is not its result."""
    return isinstance(argument, ast.Call) and ast.unparse(argument.func).endswith("map")


def _tested(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BoolOp(ast.Or(), [_, ast.Constant() | ast.List([] | [ast.Constant()])]):
            return []  # what stands in for an empty list
        case ast.BoolOp(values=values):
            return values[:-1]
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.UnaryOp(ast.Not(), test):
            return [test]
        case ast.Call(ast.Name("all" | "any"), [ast.GeneratorExp() as several]):
            return [node, several]  # what it yields is seen at the call that runs it
        case ast.Call(ast.Name("all" | "any"), [several]):
            return [several]
    return []


def _tested_in_result(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Elsewhere, a test of a variable may well ask whether the list is empty."""
    match node:
        case (
            ast.Return(ast.BoolOp() | ast.Call() as result)
            | ast.Yield(ast.BoolOp() | ast.Call() as result)
            | ast.Assign(_, ast.BoolOp(ast.And()) as result)
        ):
            parts = (part for each in _tested(result) for part in _contents(each))
            yield from ((node.lineno, part.id) for part in parts if isinstance(part, ast.Name))


def _contents(node: ast.expr) -> Iterator[ast.expr]:
    if isinstance(node, _COMPREHENSIONS):
        yield from _contents(node.elt)
    elif isinstance(node, ast.List | ast.Tuple):
        yield from (part for each in node.elts for part in _contents(each))
    else:
        yield node


def _stored(loop: ast.AST) -> Iterator[tuple[int, str]]:
    if isinstance(loop, ast.ListComp):
        entries, names = [loop.elt], _assigned(each.target for each in loop.generators)
    elif isinstance(loop, ast.For | ast.While):
        within = list(ast.walk(loop))
        entries = [each for node in within for each in _appended(node)]
        own = (node.target for node in within if isinstance(node, ast.comprehension))
        names = _assigned([loop]) - _assigned(own)
    else:
        return
    for entry in entries:
        if isinstance(entry, ast.GeneratorExp):
            yield from ((entry.lineno, name) for name in names)


def _assigned(trees: Iterable[ast.AST]) -> set[str]:
    nodes = (node for tree in trees for node in ast.walk(tree))
    return {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}


def _appended(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(ast.Attribute(attr="append"), entries):
            return entries
    return []
