"""Reads the statements of a TypeScript or JavaScript file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from equivalence.changes.statements import (
    MAIN,
    MUTATOR,
    TOOL_PREFIX,
    Draft,
    Kind,
    Position,
    Statement,
    import_draft,
)
from equivalence.redaction import SECRET_NAME

ANONYMOUS = {"arrow_function", "function_expression", "generator_function"}
DECLARED = {"function_declaration", "generator_function_declaration", "method_definition"}
CLASSES = {"class_declaration", "abstract_class_declaration"}
VARIABLES = {"lexical_declaration", "variable_declaration"}
PATTERN_NAMES = {"identifier", "shorthand_property_identifier_pattern"}
NO_EFFECT = {
    *("comment", "hash_bang_line", "empty_statement", "accessibility_modifier"),
    *("type_annotation", "type_arguments", "type_parameters", "type_predicate_annotation"),
    *("interface_declaration", "type_alias_declaration", "ambient_declaration"),
    *("function_signature", "method_signature", "abstract_method_signature", "index_signature"),
    *("implements_clause", "override_modifier", "asserts_annotation"),
}
# Each of these means what its first part means.
TRANSPARENT = {
    *("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"),
    *("expression_statement", "else_clause"),
}
PUNCTUATION = {";", ",", "(", ")", "{", "}", "?", "const", "let", "var", "readonly"}
BRANCHING = {"ternary_expression", "if_statement", "switch_statement", "catch_clause"}
DECIDING_OPERATORS = {"&&", "==", "===", "!=", "!==", "<", "<=", ">", ">=", "in", "instanceof"}
ENVIRONMENT = re.compile(r"(process|Bun|Deno|import\.meta)\.env")
LOADS_DOTENV = re.compile(r"""["']dotenv/config["']|dotenv\.config\(""")
MAIN_GUARD = re.compile(r"require\.main\b|import\.meta\.main\b|argv\[1\]")
ESCAPED_QUOTE = re.compile(r"""\\(["'`])""")


def script_statements(file: str, source: bytes) -> list[Statement]:
    """List a file's statements in order. Raises SyntaxError if it does not parse."""
    has_markup = not file.endswith((".ts", ".mts", ".cts"))
    root = _parser(has_markup).parse(source.replace(b"\r\n", b"\n")).root_node
    if root.has_error:
        raise SyntaxError(f"{file} does not parse")
    outline = _Outline()
    outline.read_block(root, Position(file))
    return outline.statements


@cache
def _parser(has_markup: bool) -> Parser:
    if has_markup:
        return Parser(Language(tree_sitter_typescript.language_tsx()))
    return Parser(Language(tree_sitter_typescript.language_typescript()))


class _Outline:
    """Splits compound statements into their heads and what they hold."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []

    def read_block(self, block: Node | None, position: Position) -> None:
        for node in _statements_in(block):
            self._read(node, position)
            if node.type in ("if_statement", "switch_statement") and _may_leave_early(node):
                position = position.under("after an early exit")

    def _read(self, node: Node, position: Position) -> None:
        field = node.child_by_field_name
        if node.type == "export_statement":
            self._export(node, position)
        elif node.type == "import_statement":
            self._imports(node, position)
        elif node.type in DECLARED:
            self._function(_text(field("name")), node, position)
        elif node.type in CLASSES:
            self._class(node, position)
        elif node.type in VARIABLES:
            for declarator in _parts(node):
                self._variable(declarator, position)
        elif node.type == "public_field_definition":
            self._variable(node, position)
        elif node.type in ("if_statement", "while_statement", "do_statement"):
            self._branches(node, position)
        elif node.type in ("for_statement", "for_in_statement"):
            self._loop(node, position)
        elif node.type == "try_statement":
            self._try(node, position)
        elif node.type == "statement_block":
            self.read_block(node, position)
        elif node.type not in NO_EFFECT:
            self._add([node], position, "plain", _declared_by(field("name")))

    def _export(self, node: Node, position: Position) -> None:
        if declaration := node.child_by_field_name("declaration"):
            self._read(declaration, position)
        elif value := node.child_by_field_name("value"):
            self._definition("default", value, position)
        else:
            self._imports(node, position)

    def _imports(self, node: Node, position: Position) -> None:
        """Read an `import`, or an `export` that lists names."""
        source = node.child_by_field_name("source")
        if _text(source)[1:-1] == "dotenv/config":
            self._add([source], position, "plain")
        for original, local in _imported_names(node):
            if source or original != local:
                draft = import_draft(_text(source)[1:-1], original, local)
                self.statements.append(draft.finish(position, "import", *_lines([node])))

    def _function(self, name: str, node: Node, position: Position) -> None:
        body, inside = node.child_by_field_name("body"), position.inside(name)
        modifiers = [one for one in node.children if one.type in ("async", "*", "decorator")]
        decorators = list(_decorators_before(node))
        self._add([*decorators, *modifiers], position, "function", [name], first=node)
        parameters = _parameters(node)
        self._add(parameters, inside, "plain", _declared_by(*parameters), first=node)
        if body and body.type != "statement_block":
            self._add([body], inside, "plain", opening=("return_statement", "return"))
        else:
            self.read_block(body, inside)

    def _class(self, node: Node, position: Position) -> None:
        name, body = _text(node.child_by_field_name("name")), node.child_by_field_name("body")
        head = [one for one in _parts(node) if one.type in ("class_heritage", "decorator")]
        self._add(head, position, "class", [name], first=node)
        for member in _parts(body):
            if member.type != "decorator":
                self._read(member, position.inside(name))

    def _variable(self, node: Node, position: Position) -> None:
        target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if value and value.type in ANONYMOUS:
            self._function(_text(target), value, position)
        elif target and target.type.endswith("identifier"):
            self._add([node], position, "plain", [_text(target)])
        else:
            self._add([node], position, "plain", _declared_by(target))

    def _definition(self, name: str, value: Node, position: Position) -> None:
        if value.type in ANONYMOUS:
            self._function(name, value, position)
        else:
            self._add([value], position, "plain", [name])

    def _branches(self, node: Node, position: Position) -> None:
        field = node.child_by_field_name
        condition, body = field("condition"), field("consequence") or field("body")
        if MAIN_GUARD.search(_text(condition)):
            self.read_block(body, replace(position, block=MAIN))
            self.read_block(field("alternative"), position)
            return
        form = self._add([condition], position, "test", opening=[node.type]).form
        self.read_block(body, position.under(form, "true"))
        self.read_block(field("alternative"), position.under(form, "false"))

    def _loop(self, node: Node, position: Position) -> None:
        body = node.child_by_field_name("body")
        head = [one for one in node.children if one != body]
        self._add(head, position, "plain", list(_locals_of(node, without=body)))
        self.read_block(body, position)

    def _try(self, node: Node, position: Position) -> None:
        field = node.child_by_field_name
        self.read_block(field("body"), position)
        if handler := field("handler"):
            caught = _declared_by(handler.child_by_field_name("parameter"))
            form = self._add([], position, "test", caught, first=handler, opening=["catch"]).form
            self.read_block(handler.child_by_field_name("body"), position.under(form))
        if finalizer := field("finalizer"):
            self.read_block(finalizer.child_by_field_name("body"), position)

    def _add(
        self,
        nodes: Sequence[Node | None],
        position: Position,
        kind: Kind,
        binds: Sequence[str] = (),
        *,
        first: Node | None = None,
        opening: Sequence[str] = (),
    ) -> Statement:
        present = [node for node in nodes if node]
        draft = Draft(tokens=list(opening), binds=list(binds))
        reader = _Expressions(draft, lambda name, tool: self._tool(name, tool, position))
        if kind == "test":
            with draft.choice():
                reader.read_all(present)
        else:
            reader.read_all(present)
        line, last_line = _lines([first] if first else present)
        statement = draft.finish(position, kind, line, line if first else last_line)
        self.statements.append(statement)
        return statement

    def _tool(self, name: str, call: Node, position: Position) -> None:
        """Give a tool a statement of its own, even where it is written inside another."""
        draft = Draft(binds=[name])
        _Expressions(draft, None).read(call)
        self.statements.append(draft.finish(position, "plain", *_lines([call])))


class _Expressions:
    """Writes syntax into a draft."""

    def __init__(self, draft: Draft, on_tool: Callable[[str, Node], None] | None) -> None:
        self._draft, self._on_tool = draft, on_tool

    def read_all(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.read(node)

    def read(self, node: Node) -> None:
        draft = self._draft
        if node.type in NO_EFFECT or node.type in PUNCTUATION:
            return
        if node.type in TRANSPARENT:
            self.read_all(_parts(node)[:1])
        elif node.type == "statement_block" and len(_parts(node)) == 1:
            self.read_all(_parts(node))
        elif self._on_tool and (name := _tool_defined_by(node)):
            self._on_tool(name, node)
            draft.add_name(name)
        elif _reads_environment(node):
            draft.reads_environment = True
            with draft.choice():
                self._node(node)
        elif _is_choice(node):
            with draft.choice():
                self._node(node)
        elif node.type in ANONYMOUS or node.type in DECLARED:
            self._callback(node)
        else:
            self._node(node)

    def _callback(self, node: Node) -> None:
        draft, body = self._draft, node.child_by_field_name("body")
        # A tool that is made in here may use this function's variables, so it is not taken out.
        on_tool, self._on_tool = self._on_tool, None
        with draft.callback(), draft.local_names(list(_locals_of(node))):
            draft.tokens.append("function")
            self.read_all([one for one in node.children if one.type in ("async", "*")])
            self.read_all([one for one in [node.child_by_field_name("name")] if one])
            self.read_all(_parameters(node))
            draft.tokens.append("body")
            self.read_all([_returned_by(body)] if body else [])
        self._on_tool = on_tool

    def _node(self, node: Node) -> None:
        draft, text = self._draft, _text(node)
        draft.mutates += _mutated_by(node)
        if node.type in ("identifier", "type_identifier"):
            draft.add_name(text)
        elif node.type.startswith("shorthand_property_identifier"):
            self._entry(text)
            draft.add_name(text)
        elif node.type in ("pair", "pair_pattern"):
            self._pair(node)
        elif node.type in ("property_identifier", "private_property_identifier"):
            draft.add_name(f".{text}")
        elif node.type == "string":
            draft.add_text(ESCAPED_QUOTE.sub(r"\1", text[1:-1]))
        elif node.type == "string_fragment":
            draft.add_text(text)
        elif node.type == "number":
            draft.add_number(_number(text))
        elif node.type in ("required_parameter", "optional_parameter"):
            self.read_all(_parts(node))
        elif _names_a_secret(node):
            self.read_all(_parts(node)[:1])
        elif not node.children:
            draft.tokens.append(" ".join(text.split()))
        else:
            draft.tokens.append(node.type)
            self.read_all(node.children)
            if node.type != "return_statement":
                draft.tokens.append("end")

    def _pair(self, node: Node) -> None:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if key and key.type == "computed_property_name":
            self.read(key)
        else:
            self._entry(_text(key).strip("\"'"))
        if value and not _names_a_secret(node):
            self.read(value)

    def _entry(self, key: str) -> None:
        self._draft.tokens.append(f"key {key}")


def _text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _parts(node: Node | None) -> list[Node]:
    return [one for one in node.named_children if one.type not in NO_EFFECT] if node else []


def _lines(nodes: Sequence[Node]) -> tuple[int, int]:
    return nodes[0].start_point[0] + 1, nodes[-1].end_point[0] + 1


def _descendants(node: Node, without: Node | None = None) -> Iterator[Node]:
    for child in node.named_children:
        if child != without:
            yield child
            yield from _descendants(child)


def _statements_in(block: Node | None) -> list[Node]:
    """List what a block holds. Braces round a single statement make no difference."""
    if block is None:
        return []
    if block.type in ("program", "statement_block", "else_clause"):
        return _parts(block)
    return [block]


def _returned_by(body: Node) -> Node:
    """Find the expression of a body that only returns, so that it reads as a bare one does."""
    statements = _statements_in(body)
    if len(statements) == 1 and statements[0].type == "return_statement":
        return next(iter(_parts(statements[0])), body)
    return body


def _may_leave_early(node: Node) -> bool:
    return any(one.type in ("return_statement", "continue_statement") for one in _descendants(node))


def _parameters(function: Node) -> list[Node]:
    if single := function.child_by_field_name("parameter"):
        return [single]
    return _parts(function.child_by_field_name("parameters"))


def _decorators_before(method: Node) -> Iterator[Node]:
    sibling = method.prev_named_sibling
    while sibling and sibling.type == "decorator":
        yield sibling
        sibling = sibling.prev_named_sibling


def _declared_by(*patterns: Node | None) -> list[str]:
    names = []
    for pattern in filter(None, patterns):
        if pattern.type in PATTERN_NAMES:
            names.append(_text(pattern))
        elif inner := pattern.child_by_field_name("pattern") or pattern.child_by_field_name("left"):
            names += _declared_by(inner)
        elif pattern.type.endswith("pattern"):
            names += _declared_by(*_parts(pattern))
    return names


def _locals_of(node: Node, without: Node | None = None) -> Iterator[str]:
    for inner in (node, *_descendants(node, without)):
        yield from _declared_by(*_parameters(inner))
        if inner.type in ("variable_declarator", "function_declaration"):
            yield from _declared_by(inner.child_by_field_name("name"))
        elif inner.type == "for_in_statement":
            yield from _declared_by(inner.child_by_field_name("left"))


def _imported_names(node: Node) -> Iterator[tuple[str, str]]:
    """Yield each original name with its local one. A whole module has no original name."""
    for inner in _descendants(node):
        if inner.type in ("import_specifier", "export_specifier"):
            name, alias = inner.child_by_field_name("name"), inner.child_by_field_name("alias")
            yield _text(name), _text(alias or name)
        elif inner.type == "identifier" and inner.parent:
            if inner.parent.type == "import_clause":
                yield "default", _text(inner)
            elif inner.parent.type in ("namespace_import", "namespace_export"):
                yield "", _text(inner)


def _tool_defined_by(node: Node) -> str:
    """Name the tool that a call such as `tool(run, { name: "reset", description })` makes."""
    if node.type not in ("call_expression", "new_expression"):
        return ""
    callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    if not re.fullmatch(r"tool|Dynamic\w*Tool", _text(callee)):
        return ""
    for argument in _parts(node.child_by_field_name("arguments")):
        for pair in _parts(argument) if argument.type == "object" else ():
            value = pair.child_by_field_name("value")
            is_name = _text(pair.child_by_field_name("key")).strip("\"'") == "name"
            if is_name and value and value.type == "string":
                return TOOL_PREFIX + re.sub(r"[\s.]", "_", _text(value)[1:-1])
    return ""


def _reads_environment(node: Node) -> bool:
    if node.type in ("string", "call_expression"):
        return bool(LOADS_DOTENV.match(_text(node)))
    if node.type not in ("member_expression", "subscript_expression", "variable_declarator"):
        return False
    source = node.child_by_field_name("object") or node.child_by_field_name("value")
    return bool(ENVIRONMENT.fullmatch(_text(source)))


def _is_choice(node: Node) -> bool:
    if node.type == "binary_expression":
        return _text(node.child_by_field_name("operator")) in DECIDING_OPERATORS
    return node.type in BRANCHING


def _names_a_secret(node: Node) -> bool:
    """Whether this gives a literal text to a variable or a key with a secret's name."""
    value = node.child_by_field_name("value")
    name = node.child_by_field_name("name") or node.child_by_field_name("key")
    return bool(value and value.type == "string" and SECRET_NAME.search(_text(name).strip("\"'")))


def _mutated_by(node: Node) -> list[str]:
    if node.type in ("assignment_expression", "augmented_assignment_expression"):
        target = node.child_by_field_name("left")
        owner = target.child_by_field_name("object") if target else None
        return [*_holder(target), *_holder(owner)]
    callee = node.child_by_field_name("function") if node.type == "call_expression" else None
    if callee and MUTATOR.fullmatch(_text(callee.child_by_field_name("property"))):
        return _holder(callee.child_by_field_name("object"))
    return []


def _holder(node: Node | None) -> list[str]:
    """Name the variable or the property that holds the value of this expression."""
    while node and node.type == "subscript_expression":
        node = node.child_by_field_name("object")
    if node and node.type == "member_expression":
        return [f".{_text(node.child_by_field_name('property'))}"]
    return [_text(node)] if node and node.type == "identifier" else []


def _number(text: str) -> float:
    digits = text.replace("_", "").removesuffix("n")
    try:
        return int(digits, 0)
    except ValueError:
        number = float(digits)
        return int(number) if number.is_integer() else number
