"""Reads the statements of a Python file."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from equivalence.changes.statements import (
    MAIN,
    MUTATOR,
    Draft,
    Kind,
    Position,
    Statement,
    import_draft,
)
from equivalence.redaction import SECRET_NAME

Function = ast.FunctionDef | ast.AsyncFunctionDef
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
NO_EFFECT = {"type_comment", "type_params", "kind", "ctx"}
ENVIRONMENT = {"environ", "getenv", "dotenv_values", "load_dotenv"}
# LangChain fills in such a parameter, so its type does not check what a model passes.
INJECTED = ("Injected", "Runtime")


def python_statements(file: str, source: str | bytes) -> list[Statement]:
    """List a file's statements in order. Raises SyntaxError or ValueError if it does not parse."""
    outline = _Outline()
    outline.read_block(ast.parse(source).body, Position(file))
    return outline.statements


class _Outline:
    """Splits compound statements into their heads and what they hold."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._classes: set[str] = set()
        self._outer_names: set[tuple[str, str]] = set()

    def read_block(self, body: list[ast.stmt], position: Position) -> None:
        for node in body:
            self._read(node, position)
            if _may_leave_early(node):
                position = position.under("after an early exit")

    def _read(self, node: ast.stmt, position: Position) -> None:
        if isinstance(node, Function):
            self._function(node, position)
        elif isinstance(node, ast.ClassDef):
            self._class(node, position)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            self._imports(node, position)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            self._outer_names.update((position.scope, name) for name in node.names)
        elif isinstance(node, ast.If | ast.While):
            self._branches(node, position)
        elif isinstance(node, ast.For | ast.AsyncFor):
            self._add(_draft(["for", node.target, node.iter]), position, "plain", node, node.iter)
            self.read_block(node.body, position)
            self.read_block(node.orelse, position.under("else"))
        elif isinstance(node, ast.With | ast.AsyncWith):
            last = node.items[-1].context_expr
            self._add(_draft(["with", *node.items]), position, "plain", node, last)
            self.read_block(node.body, position)
        elif isinstance(node, ast.Match):
            self._match(node, position)
        elif hasattr(node, "handlers"):
            self._try(node, position)
        elif not _does_nothing(node):
            self._simple(node, position)

    def _function(self, node: Function, position: Position) -> None:
        head = _draft([type(node).__name__, node.decorator_list])
        head.binds = [node.name]
        self._add(head, position, "function", node, node)
        parameters = _draft([node.args])
        self._add(parameters, position.inside(node.name), "plain", node, node.args)
        self.read_block(node.body, position.inside(node.name))

    def _class(self, node: ast.ClassDef, position: Position) -> None:
        head = _draft(["class", node.decorator_list, node.bases, node.keywords])
        head.binds = [node.name]
        self._add(head, position, "class", node, node)
        self._classes.add(position.inside(node.name).scope)
        self.read_block(node.body, position.inside(node.name))

    def _imports(self, node: ast.Import | ast.ImportFrom, position: Position) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                draft = import_draft(alias.name, "", alias.asname or alias.name.partition(".")[0])
            else:
                draft = import_draft(node.module or "", alias.name, alias.asname or alias.name)
            self._add(draft, position, "import", node, node)

    def _branches(self, node: ast.If | ast.While, position: Position) -> None:
        if _is_main_guard(node.test):
            self.read_block(node.body, replace(position, block=MAIN))
            self.read_block(node.orelse, position)
            return
        form = self._test([type(node).__name__, node.test], position, node, node.test)
        self.read_block(node.body, position.under(form, "true"))
        self.read_block(node.orelse, position.under(form, "false"))

    def _match(self, node: ast.Match, position: Position) -> None:
        for case in node.cases:
            parts = ["case", node.subject, case.pattern, case.guard]
            form = self._test(parts, position, case.pattern, case.pattern)
            self.read_block(case.body, position.under(form))

    def _try(self, node: ast.stmt, position: Position) -> None:
        fields = dict(ast.iter_fields(node))
        self.read_block([*fields["body"], *fields["orelse"]], position)
        for handler in fields["handlers"]:
            form = self._test(["except", handler.type], position, handler, handler.type or node)
            self.read_block(handler.body, position.under(form))
        self.read_block(fields["finalbody"], position)

    def _test(self, parts: list[object], position: Position, first: ast.AST, last: ast.AST) -> str:
        draft = Draft()
        with draft.choice():
            _Expressions(draft).read(parts)
        self._add(draft, position, "test", first, last)
        return self.statements[-1].form

    def _simple(self, node: ast.stmt, position: Position) -> None:
        is_field = position.scope in self._classes and isinstance(node, ast.AnnAssign)
        draft = _draft([node])
        if is_field:  # Pydantic and LangGraph act on a field's type.
            _Expressions(draft).read(getattr(node, "annotation", None))
        self._add(draft, position, "plain", node, node)

    def _add(
        self, draft: Draft, position: Position, kind: Kind, first: ast.AST, last: ast.AST
    ) -> None:
        outer = [name for name in draft.binds if (position.scope, name) in self._outer_names]
        draft.mutates += outer
        draft.binds = [name for name in draft.binds if name not in outer]
        line = getattr(first, "lineno", 0)
        is_head = kind in ("function", "class")
        last_line = line if is_head else getattr(last, "end_lineno", line)
        self.statements.append(draft.finish(position, kind, line, last_line))


def _draft(parts: list[object]) -> Draft:
    draft = Draft()
    _Expressions(draft).read(parts)
    return draft


class _Expressions:
    """Writes syntax into a draft."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._is_nested = False

    def read(self, node: object) -> None:
        draft = self._draft
        if isinstance(node, list):
            for item in node:
                self.read(item)
            draft.tokens.append("end")
        elif not isinstance(node, ast.AST):
            draft.tokens.append(ascii(node))
        elif _reads_environment(node):
            draft.reads_environment = True
            with draft.choice():
                self._node(node)
        elif _is_choice(node):
            with draft.choice():
                self._node(node)
        elif isinstance(node, ast.Lambda):
            with draft.callback():
                self._with_own_variables(node)
        elif isinstance(node, Comprehension):
            self._with_own_variables(node)
        else:
            self._node(node)

    def _with_own_variables(self, node: ast.expr) -> None:
        was_nested, self._is_nested = self._is_nested, True
        with self._draft.local_names(list(_bound_in(node))):
            self._node(node)
        self._is_nested = was_nested

    def _node(self, node: ast.AST) -> None:
        draft = self._draft
        draft.mutates += _mutated_by(node)
        if isinstance(node, ast.Name):
            self._variable(node.id, binds=isinstance(node.ctx, ast.Store))
        elif isinstance(node, ast.arg):
            self._variable(node.arg, binds=True)
            self._annotation(node.annotation)
        elif isinstance(node, ast.Attribute):
            self.read(node.value)
            draft.add_name(f".{node.attr}")
        elif isinstance(node, ast.Constant):
            self._constant(node.value)
        elif isinstance(node, ast.AnnAssign):
            self.read(ast.Assign([node.target], node.value or ast.Constant(...)))
            self._annotation(node.annotation)
        elif _names_a_secret(node):
            # Another key is no other behaviour, and a baseline must not help to guess it.
            self.read([value for name, value in ast.iter_fields(node) if name != "value"])
        else:
            draft.tokens.append(type(node).__name__)
            for name, value in ast.iter_fields(node):
                if name not in NO_EFFECT and value is not None and value != []:
                    draft.tokens.append(name)
                    self.read(value)

    def _variable(self, name: str, *, binds: bool) -> None:
        self._draft.add_name(name)
        if binds and not self._is_nested:
            self._draft.binds.append(name)

    def _constant(self, value: object) -> None:
        if isinstance(value, str):
            self._draft.add_text(value)
        elif isinstance(value, int | float) and not isinstance(value, bool):
            self._draft.add_number(value)
        else:
            self._draft.tokens.append(ascii(value))

    def _annotation(self, annotation: ast.expr | None) -> None:
        """Read what a type hint can do at run time: name a schema, or call a validator."""
        parts = list(ast.walk(annotation)) if annotation else []
        names = [part.id for part in parts if isinstance(part, ast.Name)]
        if any(word in name for name in names for word in INJECTED):
            return
        self._draft.annotation_names += names
        if any(isinstance(part, ast.Call) for part in parts):
            self.read(annotation)


def _does_nothing(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Pass)


def _is_main_guard(test: ast.expr) -> bool:
    return ast.unparse(test) in ("__name__ == '__main__'", "'__main__' == __name__")


def _may_leave_early(node: ast.stmt) -> bool:
    if not isinstance(node, ast.If | ast.Match | ast.For | ast.While):
        return False
    return any(isinstance(inner, ast.Return | ast.Continue) for inner in ast.walk(node))


def _is_choice(node: ast.AST) -> bool:
    if isinstance(node, ast.BoolOp):
        return isinstance(node.op, ast.And)  # `or` mostly gives a default.
    if isinstance(node, ast.comprehension):
        return bool(node.ifs)
    return isinstance(node, ast.IfExp | ast.Compare | ast.Assert)


def _reads_environment(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        source = node.func
    elif isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load):
        source = node.value
    else:
        return False
    while isinstance(source, ast.Attribute) and source.attr not in ENVIRONMENT:
        source = source.value
    return _last_name(source) in ENVIRONMENT


def _names_a_secret(node: ast.AST) -> bool:
    """Whether this gives a literal text to a variable or a keyword with a secret's name."""
    if isinstance(node, ast.Assign):
        name = _last_name(node.targets[0])
    elif isinstance(node, ast.keyword):
        name = node.arg or ""
    else:
        return False
    is_text = isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    return is_text and bool(SECRET_NAME.search(name))


def _mutated_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return _holder(node.func.value) if MUTATOR.fullmatch(node.func.attr) else []
    is_written = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    if isinstance(node, ast.Attribute) and is_written:
        is_own_field = _last_name(node.value) in ("self", "cls")
        return [f".{node.attr}"] if is_own_field else [f".{node.attr}", *_holder(node.value)]
    if isinstance(node, ast.Subscript) and is_written:
        return _holder(node.value)
    return []


def _holder(node: ast.expr) -> list[str]:
    """Name the variable or the attribute that holds the value of this expression."""
    while isinstance(node, ast.Subscript):
        node = node.value
    if isinstance(node, ast.Attribute):
        return [f".{node.attr}"]
    return [node.id] if isinstance(node, ast.Name) else []


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _bound_in(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        if isinstance(inner, ast.arg):
            yield inner.arg
        elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
            yield inner.id
