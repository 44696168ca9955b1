"""Rewrites the app's statements so that one which needs a service can be passed over."""

import ast

STUB = "__migrate_check_stub__"
OPTIONAL = "__migrate_check_optional__"
PASSES_OVER = "__migrate_check_passes_over__"
Function = ast.FunctionDef | ast.AsyncFunctionDef


def as_optional(statement: ast.stmt) -> ast.stmt:
    """Wrap a top-level call in a `with` block that is told which names it would have set."""
    if isinstance(statement, ast.If) and "__name__" not in ast.unparse(statement.test):
        for branch in (statement.body, statement.orelse):
            branch[:] = map(as_optional, branch)
    if not _calls(statement):
        return statement
    names = [target.id for target in _targets(statement) if isinstance(target, ast.Name)]
    block = statement_at(f"with {OPTIONAL}({names}): pass", statement)
    assert isinstance(block, ast.With | ast.Try)
    block.body = [statement]
    return block


def make_functions_lenient(node: ast.AST, function: Function | None = None) -> None:
    """Make calls inside functions optional too, except where the app has a `try` of its own."""
    function = node if isinstance(node, Function) else function
    for field in ("body", "orelse", "handlers", "cases"):
        block = getattr(node, field, [])
        if field == "body" and getattr(node, "handlers", None):
            continue
        for index, inner in enumerate(block):
            if function and _calls(inner):
                block[index] = _with_fallback(inner, function)
            else:
                make_functions_lenient(inner, function)


def statement_at(source: str, place: ast.stmt) -> ast.stmt:
    statement = ast.parse(source).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def _with_fallback(statement: ast.stmt, function: Function) -> ast.stmt:
    names = map(ast.unparse, _targets(statement))
    fallback = [f"{name} = {STUB}({name!r})" for name in names if "*" not in name]
    if isinstance(statement, ast.Return):
        fallback = [f"return {STUB}({function.name!r})"]
    lines = ["try: pass", "except Exception:", f" if not {PASSES_OVER}(): raise"]
    block = statement_at("\n".join([*lines, *(f" {line}" for line in fallback)]), statement)
    assert isinstance(block, ast.With | ast.Try)
    block.body = [statement]
    return block


def _calls(statement: ast.AST) -> bool:
    if isinstance(statement, ast.With):
        return ast.unparse(statement.items[0].context_expr).startswith("open(")
    is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr | ast.Return)
    return is_simple and any(isinstance(node, ast.Call) for node in ast.walk(statement))


def _targets(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.With):
        return [target for inner in statement.body for target in _targets(inner)]
    whole = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    return [part for target in whole if target for part in getattr(target, "elts", [target])]
