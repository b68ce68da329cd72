"""A list of pieces pasted from a Python program. It is parsed, and never run."""

import re
import warnings
from collections.abc import Sequence
from typing import Any

from jigsaw_sat.errors import InvalidPuzzle
from jigsaw_sat.formats.wrapped import puzzle_in, refuse_too_many
from jigsaw_sat.model.puzzle import Puzzle
from jigsaw_sat.model.rules import Rules

_GAP = r"\s*+(?:#.*+\s*+)*+"
_ASSIGNED = rf"""^ *[\w.]+ *(?::[^=\n]+)?= *(?:[\w.]+\()?[\[({{]{_GAP}(?:[\[({{'"]|\w+[(:])"""
# A bare list with a tuple, a single quote, a comment or a last comma is not JSON.
_BARE = rf"""\A{_GAP}(?:[\[(](?={_GAP}[\[(])(?:[^"]|"[^"]*")*?(?:[('#]|,\s*\])|\{{\s*')"""


def recognises(lines: Sequence[str]) -> bool:
    start, end = ("\n".join(line[:500] for line in some) for some in (lines[:40], lines[-5:]))
    ends_with_comma = re.match(r"\s*\[\s*\[", start) and re.search(r",\s*\]\s*\Z", end)
    return bool(re.search(f"{_ASSIGNED}|{_BARE}", start, re.M) or ends_with_comma)


def read(lines: Sequence[str], rules: Rules) -> Puzzle:
    import ast
    import textwrap

    def value(node: ast.expr | None) -> Any:
        """A name or other expression stands for itself, so `RED` and `-RED` are labels."""
        match node:
            case ast.Constant():
                return node.value
            case ast.List() | ast.Tuple():
                return [value(item) for item in node.elts]
            case ast.Dict():
                return {
                    str(value(k)): value(v) for k, v in zip(node.keys, node.values, strict=True)
                }
            case ast.Call(args=[ast.List() | ast.Tuple() as only]):  # np.array([...])
                return value(only)
            case ast.Call():  # Piece(0, 1, 2, 0), or Piece(top=0, ...)
                return [*map(value, node.args)] or {
                    str(k.arg): value(k.value) for k in node.keywords
                }
            case ast.UnaryOp(op=ast.USub()):
                return f"-{value(node.operand)}".removeprefix("--")
            case ast.Name() if isinstance(found.get(node.id), str | int):
                return found[node.id]
        return node and ast.unparse(node)

    text = "\n".join(lines)
    refuse_too_many(text, "[(", r"[\[(][^][(),]*+(?:,[^][(),]*+){3}[])]")
    found: dict[str, Any] = {}
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(textwrap.dedent(text)).body
        for statement in statements:
            match statement:
                case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                    name = ast.unparse(target)
                    # A list that is assigned twice may be two puzzles.
                    is_again = isinstance(found.get(name), list)
                    found[name + f" on line {target.lineno}" * is_again] = value(statement.value)
                case ast.Expr(value=ast.List() | ast.Tuple() | ast.Dict()):
                    found[f"the list on line {statement.lineno}"] = value(statement.value)
    except (SyntaxError, ValueError, RecursionError) as error:
        cause = f"this is not valid Python ({getattr(error, 'msg', error)}): paste the whole list"
        raise InvalidPuzzle(cause, getattr(error, "lineno", None)) from None
    return puzzle_in(found, rules)
