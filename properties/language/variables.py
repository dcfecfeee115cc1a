"""What a statement calls the variables that it binds, so that a failing place can be named."""

import ast
import linecache
from collections.abc import Callable
from functools import lru_cache
from inspect import Parameter, signature
from types import CodeType
from typing import Any


def variable_names(body: Callable[..., Any], count: int) -> list[str]:
    """The body's parameters or, for `lambda *at`, the domains as written: `run.h` gives `h`."""
    try:
        parameters = signature(body).parameters
    except ValueError:  # a built-in, such as `bool`
        return [""] * count
    names = [
        name
        for name, parameter in parameters.items()
        if parameter.kind in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    ]
    written = _domain_names(body.__code__, count) if hasattr(body, "__code__") else ()
    return [*names, *written[len(names) :], *[""] * count][:count]


@lru_cache(maxsize=256)
def _domain_names(body: CodeType, count: int) -> tuple[str, ...]:
    if not body.co_varnames[body.co_argcount :]:
        return ()
    for node in ast.walk(ast.parse("".join(linecache.getlines(body.co_filename)))):
        match node:
            case ast.Call(args=[*domains, ast.Lambda(lineno=body.co_firstlineno)]):
                if len(domains) == count:
                    return tuple(map(_last_name, domains))
    return ()


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Call(func=function, args=[]):
            return _last_name(function)
    return ""
