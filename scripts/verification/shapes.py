"""A rule's patterns as Python syntax, and whether the rule does more than rename."""

import ast
import re
from typing import Any

CAPTURE = "_capture_"


def parse_pattern(text: str) -> ast.AST:
    try:
        statement = ast.parse(re.sub(r"\$(?=\w)", CAPTURE, text.strip())).body[0]
    except SyntaxError as error:
        raise ValueError(f"`{text}` is not Python") from error
    return statement.value if isinstance(statement, ast.Expr) else statement


def patterns_of(table: dict[str, Any]) -> list[tuple[ast.AST, ast.AST]]:
    """Each old form with its new one. A keyword is put in a call of any function."""
    if "replace" in table:
        return [(parse_pattern(table["match"]), parse_pattern(table["replace"]))]
    changes = table.get("arguments", {}).items()
    call = "$callee(*$arguments, {})"
    return [
        (parse_pattern(call.format(old)), parse_pattern(call.format(new))) for old, new in changes
    ]


def is_capture(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id.startswith(CAPTURE)


def is_plain_rename(old: ast.AST, new: ast.AST) -> bool:
    """Whether only names and strings change, or nothing passes through the rule at all."""
    has_input = any(is_capture(node) for node in ast.walk(old))
    return not has_input or skeleton(old) == skeleton(new)


def skeleton(node: ast.AST) -> object:
    """The syntax without the names of objects, members and keywords, or the text of strings."""
    if isinstance(node, ast.Name):
        return node.id if is_capture(node) else "name"
    if isinstance(node, ast.Constant):
        return "string" if isinstance(node.value, str) else repr(node.value)
    if isinstance(node, ast.Attribute):
        if isinstance(node.value, ast.Attribute) or skeleton(node.value) == "name":
            return skeleton(node.value)
    return type(node), [skeleton(child) for child in ast.iter_child_nodes(node)]
