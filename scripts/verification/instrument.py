"""Rewrites programs so that they report to the probe.

A rule's example is varied after it is migrated, so the fix stays while the values change. That is
what happens where the checker infers the wrong class, or only a base class.
"""

import ast
from collections.abc import Iterator

from verification.shapes import is_capture

# The name under which runner.py gives a program its probe.
PROBE_NAME = "_probe"
# These mean something else inside a lambda.
UNMOVABLE = (ast.Await, ast.Yield, ast.YieldFrom, ast.NamedExpr)


def observed(program: str) -> str:
    """The program, made to describe the expression that it ends with."""
    tree = ast.parse(program)
    last = tree.body[-1]
    if isinstance(last, ast.Expr):
        last.value = probe_call("observe", [last.value])
    return ast.unparse(tree)


def varied(
    before: str, after: str, patterns: list[tuple[ast.AST, ast.AST]], keeps_literals: bool
) -> tuple[str, str] | None:
    """Both programs, made to try variants wherever the rule rewrote an expression with operands."""
    trees = ast.parse(before), ast.parse(after)
    # What a pattern spells out is a fact, and no input.
    spelled = {ast.dump(node) for pair in patterns for one in pair for node in ast.walk(one)}
    replacements: dict[ast.AST, ast.AST] = {}
    for old, new in sites(*trees, [old for old, _ in patterns]):
        carried = {ast.dump(node) for node in ast.walk(new)} - spelled
        operands = {
            ast.dump(operand): operand
            for operand in operands_of(old, carried)
            if not (keeps_literals and is_literal(operand))
        }
        if operands and not any(isinstance(node, UNMOVABLE) for node in ast.walk(old)):
            replacements |= {site: variation(site, operands) for site in (old, new)}
    if not replacements:
        return None
    old_text, new_text = (ast.unparse(Replace(replacements).visit(tree)) for tree in trees)
    return old_text, new_text


def sites(old: ast.AST, new: ast.AST, patterns: list[ast.AST]) -> list[tuple[ast.expr, ast.expr]]:
    """The innermost changed expressions that look like a pattern, each with what took its place."""
    if ast.dump(old) == ast.dump(new):
        return []
    if not isinstance(old, ast.expr) or not isinstance(new, ast.expr):
        return sites_inside(old, new, patterns)
    # A name is tried together with the call that is made of it.
    forms = [old, old.func] if isinstance(old, ast.Call) else [old]
    if len(forms) == 2 and any(resembles(forms[1], pattern) for pattern in patterns):
        return [(old, new)]
    if inner := sites_inside(old, new, patterns):
        return inner
    is_read = isinstance(getattr(old, "ctx", ast.Load()), ast.Load)
    return [(old, new)] if is_read and any(resembles(old, one) for one in patterns) else []


def sites_inside(
    old: ast.AST, new: ast.AST, patterns: list[ast.AST]
) -> list[tuple[ast.expr, ast.expr]]:
    old_parts, new_parts = parts_of(old), parts_of(new)
    if type(old) is not type(new) or len(old_parts) != len(new_parts):
        return []
    pairs = zip(old_parts, new_parts, strict=True)
    return [site for old_part, new_part in pairs for site in sites(old_part, new_part, patterns)]


def parts_of(node: ast.AST) -> list[ast.AST]:
    """A fix may add and drop imports, so those would put the rest out of step."""
    parts = ast.iter_child_nodes(node)
    return [part for part in parts if not isinstance(part, ast.Import | ast.ImportFrom)]


def resembles(code: ast.AST, pattern: ast.AST) -> bool:
    if isinstance(pattern, ast.Call):
        if not isinstance(code, ast.Call):
            return False
        if not is_capture(pattern.func):
            return resembles(code.func, pattern.func)
        return {one.arg for one in pattern.keywords} <= {one.arg for one in code.keywords}
    if isinstance(pattern, ast.Name | ast.Attribute):
        return last_name(code) == last_name(pattern)
    return type(code) is type(pattern)


def last_name(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", None)


def operands_of(node: ast.AST, carried: set[str]) -> Iterator[ast.expr]:
    """The largest parts that the new code has too. A method counts by its receiver."""
    for part in ast.iter_child_nodes(node):
        is_method = isinstance(part, ast.Attribute) and part is getattr(node, "func", None)
        is_value = isinstance(part, ast.expr) and not isinstance(part, ast.Starred | ast.Slice)
        if isinstance(part, ast.expr) and is_value and not is_method and ast.dump(part) in carried:
            yield part
        else:
            yield from operands_of(part, carried)


def is_literal(node: ast.expr) -> bool:
    return not isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript)


def variation(site: ast.expr, operands: dict[str, ast.expr]) -> ast.expr:
    """`_probe.vary(lambda _0: site, ("text", operand))`, with `_0` for the operand in the site."""
    names = {dump: f"_{number}" for number, dump in enumerate(operands)}
    function = ast.parse(f"lambda {', '.join(names.values())}: {ast.unparse(site)}", mode="eval")
    assert isinstance(function.body, ast.Lambda)
    parameters: dict[ast.AST, ast.AST] = {
        node: ast.Name(names[ast.dump(node)], ast.Load())
        for node in ast.walk(function.body.body)
        if ast.dump(node) in names
    }
    pairs: list[ast.expr] = [
        ast.Tuple([ast.Constant(ast.unparse(operand)), operand], ast.Load())
        for operand in operands.values()
    ]
    Replace(parameters).visit(function)
    return probe_call("vary", [function.body, *pairs])


def probe_call(method: str, arguments: list[ast.expr]) -> ast.expr:
    return ast.Call(
        ast.Attribute(ast.Name(PROBE_NAME, ast.Load()), method, ast.Load()), arguments, []
    )


class Replace(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.AST, ast.AST]) -> None:
        self.replacements = replacements

    def visit(self, node: ast.AST) -> ast.AST:
        return self.replacements.get(node) or self.generic_visit(node)
