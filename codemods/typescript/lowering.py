"""Translates TypeScript and JavaScript into the small language of the flow analysis."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from tree_sitter import Node

from codemods.model import ir
from codemods.typescript.links import loaded_module
from codemods.typescript.syntax import (
    CLASSES,
    FUNCTIONS,
    arguments,
    callee,
    entry_name,
    field,
    has_token,
    member_name,
    parts,
    string_value,
    text,
    unwrap,
)

_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_NAMES = {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"}
_OPERATORS: dict[str, ir.Operator] = {
    **dict.fromkeys(("==", "===", "!=", "!=="), "=="),
    **dict.fromkeys(("<", "<=", ">", ">="), "<"),
    **{"&&": "and", "||": "or", "??": "or", "in": "in", "+": "+", "-": "-"},
}
# The global objects that are modules in the table of summaries.
_NAMESPACES = {"Array", "JSON", "Object", "Promise", "console"}
_NO_CODE = {"interface_declaration", "type_alias_declaration", "ambient_declaration", "jsx_text"}
_NO_CODE |= {"function_signature", "empty_statement", "hash_bang_line", "jsx_closing_element"}


class Lowering:
    """Translates one block. `special` has the nodes that something else translates."""

    def __init__(
        self,
        imported: Callable[[Node, str], ir.Import],
        special: Mapping[Node, Callable[["Lowering"], ir.Node]],
        function: "Lowering | None" = None,
    ) -> None:
        self._imported, self._special = imported, special
        self._function = function or self
        self._names: set[str] = set()
        self.stars: list[ir.Import] = []

    def scope(self, at: Node, body: Iterable[ir.Node]) -> ir.Block:
        return ir.Block(at, list(body), self._names)

    def all(self, nodes: Iterable[Node | None]) -> list[ir.Node]:
        return [self.node(node) for node in nodes if node]

    def node(self, node: Node | None) -> ir.Node:
        if node is None or node.type in _NO_CODE:
            return ir.Constant(node, None)
        if node in self._special:
            return self._special[node](self)
        if (inner := unwrap(node)) is not node:
            return self.node(inner)
        is_statement = node.type.endswith(("_statement", "_declaration", "_block", "_clause"))
        if is_statement:
            return self._statement(node)
        return self._expression(node)

    def _optional(self, node: Node | None) -> ir.Node | None:
        """Translate a part that the code may leave out."""
        if node is None:
            return None
        return self.node(node)

    def entries(self, nodes: Iterable[Node]) -> list[ir.Entry]:
        return [self._item(node) for node in nodes]

    def _item(self, node: Node) -> ir.Entry:
        if node.type == "spread_element":
            return ir.Entry(self.node(parts(node)[0]), spread="items")
        return ir.Entry(self.node(node))

    def _inner(self) -> "Lowering":
        return Lowering(self._imported, self._special, self._function)

    def _branch(self, node: Node | None) -> list[ir.Node]:
        """Translate the body of a branch or a loop. A block that declares nothing is unwrapped."""
        if node is None:
            return []
        lowered = self.node(node)
        if isinstance(lowered, ir.Block) and not lowered.names:
            return list(lowered.body)
        return [lowered]

    def _declare(self, at: Node, name: str, value: ir.Node) -> ir.Node:
        self._names.add(name)
        return ir.Assign(at, ir.Name(at, name), value)

    def _statement(self, node: Node) -> ir.Node:
        body, name = field(node, "body"), text(field(node, "name"))
        match node.type:
            case "expression_statement" | "else_clause":
                return self.node(_first_part(node))
            case "lexical_declaration" | "variable_declaration":
                scope = self if node.type == "lexical_declaration" else self._function
                return ir.Block(node, [self._variable(part, scope) for part in parts(node)])
            case "statement_block":
                inner = self._inner()
                return inner.scope(node, inner.all(parts(node)))
            case "if_statement" | "while_statement" | "do_statement":
                then = self._branch(field(node, "consequence") or body)
                otherwise = self._branch(field(node, "alternative"))
                repeats = node.type != "if_statement"
                return ir.If(node, self.node(field(node, "condition")), then, otherwise, repeats)
            case "for_statement" if counter := _counter_from_the_end(node):
                return self._count_down(node, counter)
            case "for_in_statement":
                return self._for_each(node)
            case "switch_statement":
                return ir.Block(node, [self._case(field(node, "value"), c) for c in parts(body)])
            case "return_statement":
                return ir.Exit(node, "return", self._optional(_first_part(node)))
            case "break_statement":
                return ir.Exit(node, "break")
            case "continue_statement":
                return ir.Exit(node, "continue")
            case "throw_statement":
                return ir.call(node, ir.UNKNOWN, *self.all(parts(node)))
            case "import_statement":
                return self._import(node)
            case "export_statement":
                return self._export(node)
            case kind if kind in FUNCTIONS:
                return self._declare(node, name, self._function_of(node))
            case kind if kind in CLASSES:
                return self._declare(node, name, self._class(node))
            case "enum_declaration":
                members = [self._enum_member(member) for member in parts(body)]
                return self._declare(node, name, ir.Container(node, members, is_mapping=True))
            case "catch_clause":
                return self.node(body)
        # `for (;;)`, `try`, labels: any part may run, or not.
        inner = self._inner()
        always, repeats = ir.Constant(node, True), node.type == "for_statement"
        return inner.scope(node, [ir.If(node, always, inner.all(parts(node)), (), repeats)])

    def _enum_member(self, member: Node) -> ir.Entry:
        return ir.Entry(self.node(field(member, "value")), ir.Constant(member, entry_name(member)))

    def _for_each(self, loop: Node) -> ir.Node:
        """Translate `for (... of ...)` or `for (... in ...)`."""
        inner, items = self._inner(), self.node(field(loop, "right"))
        # With no `const`, `let` or `var`, the loop assigns to a variable from outside.
        declared_in = inner if field(loop, "kind") else None
        target = inner._target(field(loop, "left"), declared_in)
        body = inner._branch(field(loop, "body"))
        return inner.scope(loop, [ir.Loop(loop, target, items, body)])

    def _count_down(self, loop: Node, counter: Node) -> ir.Node:
        """Translate a loop over a list's positions from the end, as Python would write it."""
        inner, step = self._inner(), ir.Constant(loop, -1)
        positions = ir.call(loop, "range", self.node(field(counter, "value")), step, step)
        target = inner._target(field(counter, "name"), inner)
        body = inner._branch(field(loop, "body"))
        return inner.scope(loop, [ir.Loop(loop, target, positions, body)])

    def _variable(self, declarator: Node, scope: "Lowering") -> ir.Node:
        target = self._target(field(declarator, "name"), scope)
        return ir.Assign(declarator, target, self.node(field(declarator, "value")))

    def _case(self, subject: Node | None, case: Node) -> ir.Node:
        value = field(case, "value")
        test: ir.Node
        if value:
            test = ir.Operation(case, "==", self.all([subject, value]))
        else:  # `default:`
            test = ir.Constant(case, True)
        # A case may be entered from the one above, so its test alone never settles that it is not.
        test = ir.Operation(case, "and", [ir.Constant(case, True), test])
        return ir.If(case, test, self.all(case.children_by_field_name("body")))

    def _target(self, node: Node | None, scope: "Lowering | None") -> ir.Node:
        """Translate what is assigned to. Its names are declared in `scope`, if one is given."""
        if node is None:
            return ir.Constant(node, None)
        if node.type in _NAMES:
            if scope:
                scope._names.add(text(node))
            return ir.Name(node, text(node))
        if node.type in ("assignment_pattern", "object_assignment_pattern"):
            return ir.Assign(
                node, self._target(field(node, "left"), scope), self.node(field(node, "right"))
            )
        if node.type == "array_pattern":
            return ir.Container(node, self._positions(node, scope))
        if node.type != "object_pattern":
            return self.node(node)
        entries = [self._field_target(part, scope) for part in parts(node)]
        return ir.Container(node, entries, is_mapping=True)

    def _field_target(self, part: Node, scope: "Lowering | None") -> ir.Entry:
        """Translate one part of a pattern such as `{ a, b: c, ...rest }`."""
        if part.type == "rest_pattern":
            return ir.Entry(self._target(parts(part)[0], scope), spread="fields")
        return ir.Entry(self._target(field(part, "value") or part, scope), self._key(part))

    def _positions(self, pattern: Node, scope: "Lowering | None") -> list[ir.Entry]:
        """Translate the parts of `[a, , b]`. A hole has no node, so the commas are counted."""
        entries, position = [], 0
        for part in pattern.children:
            if part.type == ",":
                position += 1
            if part.type == "rest_pattern":
                entries.append(ir.Entry(self._target(parts(part)[0], scope), spread="items"))
            elif part.is_named and part.type != "comment":
                entries.append(ir.Entry(self._target(part, scope), ir.Constant(part, position)))
        return entries

    def _key(self, entry: Node) -> ir.Node:
        """Translate the key of an entry, which is a name or a `[computed]` one."""
        name = entry_name(entry)
        if name is not None:
            return ir.Constant(entry, name)
        computed = field(entry, "key") or field(entry, "name")
        return self.node(parts(computed)[0])

    def _import(self, node: Node) -> ir.Node:
        module = self._imported(node, string_value(field(node, "source")) or "")
        declared = []
        for clause in _parts_under(node, "import_clause"):
            if clause.type == "identifier":
                declared.append(
                    self._declare(clause, text(clause), ir.member(clause, module, ir.DEFAULT))
                )
            elif clause.type == "namespace_import":
                declared.append(self._declare(clause, text(parts(clause)[0]), module))
            else:
                declared += [self._renamed(specifier, module) for specifier in parts(clause)]
        return ir.Block(node, declared)

    def _renamed(self, specifier: Node, module: ir.Import | None) -> ir.Node:
        """Translate `name as alias` in an import or an export. With no module, `name` is local."""
        written = text(field(specifier, "name"))
        name = _exported_name(written)
        alias = _exported_name(text(field(specifier, "alias")) or written)
        if module:
            return self._declare(specifier, alias, ir.member(specifier, module, name))
        if alias == name:
            return ir.Constant(specifier, None)
        return self._declare(specifier, alias, ir.Name(specifier, name))

    def _export(self, node: Node) -> ir.Node:
        specifier = string_value(field(node, "source"))
        module = self._imported(node, specifier) if specifier else None
        clause = _export_clause(node)
        if clause and clause.type == "namespace_export" and module:
            return self._declare(clause, text(parts(clause)[0]), module)
        if clause:
            return ir.Block(node, [self._renamed(part, module) for part in parts(clause)])
        if module:
            self.stars.append(module)
        exported = self.node(field(node, "declaration") or field(node, "value"))
        if has_token(node, "default"):
            return self._declare(node, ir.DEFAULT, exported)
        return exported

    def _expression(self, node: Node) -> ir.Node:
        kind = node.type
        if kind in _CONSTANTS:
            return ir.Constant(node, _CONSTANTS[kind])
        if kind in _NAMES or kind == "type_identifier":
            return ir.Name(node, text(node))
        if (string := string_value(node)) is not None:
            return ir.Constant(node, string)
        match kind:
            case "number" if text(node).isdecimal():
                return ir.Constant(node, int(text(node)))
            case "number":  # Only a whole number can be a position.
                return ir.Constant(node, "")
            case "regex":
                return ir.Constant(node, text(field(node, "pattern")))
            case "this":
                return ir.Name(node, ir.THIS)
            case "super":
                return ir.Name(node, ir.SUPER)
            case "template_string":
                return self._template(node)
            case "member_expression" | "subscript_expression":
                return self._member(node)
            case "call_expression" | "new_expression":
                return self._call(node)
            case "await_expression" | "sequence_expression" | "jsx_expression" | "type_annotation":
                return ir.Block(node, self.all(parts(node)))
            case "instantiation_expression":  # `useStream<State>`
                return self.node(parts(node)[0])
            case "array":
                return ir.Container(node, self.entries(parts(node)))
            case "object":
                return ir.Container(
                    node, [self._property(part) for part in parts(node)], is_mapping=True
                )
            case "ternary_expression":
                test = self.node(field(node, "condition"))
                then = self.node(field(node, "consequence"))
                otherwise = self.node(field(node, "alternative"))
                return ir.If(node, test, [then], [otherwise])
            case "assignment_expression":
                return self._assignment(node)
            case "augmented_assignment_expression" | "update_expression":
                return self._update(node)
            case "binary_expression" | "unary_expression":
                return self._operation(node)
            case "yield_expression":
                value = self.node(_first_part(node))
                if has_token(node, "*"):
                    value = ir.call(node, "next", value)
                return ir.Exit(node, "yield", value)
            case _ if kind in FUNCTIONS:
                return self._function_of(node)
            case _ if kind in CLASSES:
                return self._class(node)
            case _ if kind.endswith("_type") or kind.startswith("type_"):
                return ir.Constant(node, None)
        return ir.call(node, ir.UNKNOWN, *self.all(parts(node)))

    def _template(self, node: Node) -> ir.Node:
        inserted = []
        for part in parts(node):
            if part.type == "template_substitution":
                inserted.append(self.node(parts(part)[0]))
        return ir.Operation(node, "text", inserted)

    def _update(self, node: Node) -> ir.Node:
        """Translate `x += y`, `x ??= y`, `x++` and the like into a plain assignment."""
        target = field(node, "left") or field(node, "argument")
        operands = self.all([target, field(node, "right")])
        sets_default = text(field(node, "operator")) in ("??=", "||=")
        operator: ir.Operator = "or" if sets_default else "+="
        return ir.Assign(node, self.node(target), ir.Operation(node, operator, operands))

    def _member(self, node: Node) -> ir.Node:
        owner, name = field(node, "object"), member_name(node)
        if name and owner and owner.type == "identifier" and text(owner) in _NAMESPACES:
            return ir.BuiltIn(node, name, module=text(owner))
        key = ir.Constant(node, name) if name is not None else self.node(field(node, "index"))
        return ir.Get(node, self.node(owner), key)

    def _call(self, node: Node) -> ir.Node:
        if (specifier := loaded_module(node)) is not None:
            return self._imported(node, specifier)
        given = field(node, "arguments")
        if given and given.type == "template_string":  # A tagged template.
            entries = self.entries([given])
        else:
            entries = self.entries(arguments(node))
        function = self.node(callee(node))
        if isinstance(function, ir.Name) and function.name == ir.SUPER:
            function = ir.member(node, function, ir.CONSTRUCTOR)
        return ir.Call(node, function, entries)

    def _property(self, node: Node) -> ir.Entry:
        if node.type == "spread_element":
            return ir.Entry(self.node(parts(node)[0]), spread="fields")
        return ir.Entry(self.node(field(node, "value") or node), self._key(node))

    def _assignment(self, node: Node) -> ir.Node:
        left, value = field(node, "left"), self.node(field(node, "right"))
        is_top_level = self._function is self
        if is_top_level and text(left) == "module.exports":
            return self._declare(node, ir.DEFAULT, value)
        if is_top_level and left and text(field(left, "object")) in ("exports", "module.exports"):
            return self._declare(node, member_name(left) or ir.UNKNOWN, value)
        return ir.Assign(node, self._target(left, None), value)

    def _operation(self, node: Node) -> ir.Node:
        operator = text(field(node, "operator"))
        operands = self.all(field(node, part) for part in ("left", "right", "argument"))
        match operator, operands:
            case "-", [ir.Constant(value=int(number))]:
                return ir.Constant(node, -number)
            case "!", _:
                return ir.Operation(node, "not", operands)
            case "typeof", _:
                return ir.call(node, "isinstance", *operands, ir.BuiltIn(node, "str"))
            case "instanceof", _:
                return ir.call(node, "isinstance", *operands)
        kind: ir.Operator = "?"
        if len(operands) == 2 or operator == "-":
            kind = _OPERATORS.get(operator, "?")
        result = ir.Operation(node, kind, operands)
        if operator.startswith("!="):
            return ir.Operation(node, "not", [result])
        return result

    def _function_of(self, node: Node) -> ir.Function:
        """Translate a function's signature. Its body waits until the analysis asks for it."""
        inner = Lowering(self._imported, self._special)
        listed = _written_parameters(node)
        parameters = [inner._parameter(part) for part in listed]

        def body() -> ir.Block:
            code = field(node, "body")
            if code is None or code.type != "statement_block":
                return inner.scope(node, [ir.Exit(node, "return", inner.node(code))])
            fields = []
            for written, parameter in zip(listed, parameters, strict=True):
                if _declares_field(written):
                    fields.append(_stored_in_this(written, parameter.name))
            return inner.scope(node, [*fields, *inner.all(parts(code))])

        decorators = [ir.Name(node, "property")] if has_token(node, "get") else []
        return ir.Function(node, parameters, body, decorators, node.type != "arrow_function")

    def _parameter(self, node: Node) -> ir.Parameter:
        pattern = field(node, "pattern") or field(node, "left") or node
        default, annotation = field(node, "value") or field(node, "right"), field(node, "type")
        is_rest = pattern.type == "rest_pattern"
        target = parts(pattern)[0] if is_rest else pattern
        spread: Literal["items"] | None = "items" if is_rest else None
        return ir.Parameter(
            text(pattern),
            self._target(target, self),
            self._optional(default),
            self._optional(annotation),
            spread,
        )

    def _class(self, node: Node) -> ir.Class:
        bases = []
        for clause in _parts_under(node, "class_heritage"):
            if clause.type != "implements_clause":
                bases.append(field(clause, "value") or clause)
        members: list[tuple[str, ir.Node | None]] = []
        for part in parts(field(node, "body")):
            name = entry_name(part) or text(field(part, "property")) or ir.UNKNOWN
            if part.type == "method_definition":
                if name == "constructor":
                    name = ir.CONSTRUCTOR
                members.append((name, self._function_of(part)))
            elif value := field(part, "value") or field(part, "body"):
                members.append((name, self.node(value)))
        return ir.Class(node, self.all(bases), members)


def _first_part(node: Node) -> Node | None:
    return next(iter(parts(node)), None)


def _parts_under(node: Node, kind: str) -> list[Node]:
    """List the parts of the node's children of one kind."""
    found: list[Node] = []
    for child in parts(node):
        if child.type == kind:
            found += parts(child)
    return found


def _export_clause(statement: Node) -> Node | None:
    """Find the `{ a, b }` or the `* as name` of an export."""
    for part in parts(statement):
        if part.type.endswith(("_clause", "_export")):
            return part
    return None


def _exported_name(written: str) -> str:
    return ir.DEFAULT if written == "default" else written


def _written_parameters(function: Node) -> list[Node]:
    """List a function's parameters, less `this: Type`, which takes no argument."""
    only = field(function, "parameter")
    listed = [only] if only else parts(field(function, "parameters"))
    return [part for part in listed if text(field(part, "pattern")) != "this"]


def _declares_field(parameter: Node) -> bool:
    """Tell whether a parameter is a field too, as in `constructor(private graph: Graph)`."""
    return has_token(parameter, "accessibility_modifier") or has_token(parameter, "readonly")


def _stored_in_this(at: Node, name: str) -> ir.Node:
    """Return `this.name = name`."""
    return ir.Assign(at, ir.member(at, ir.Name(at, ir.THIS), name), ir.Name(at, name))


def _counter_from_the_end(loop: Node) -> Node | None:
    """Find the declaration of `i` in `for (let i = items.length - 1; i >= 0; i--)`."""
    declared = parts(field(loop, "initializer"))
    if len(declared) != 1 or declared[0].type != "variable_declarator":
        return None
    counter = declared[0]
    name = text(field(counter, "name"))
    starts_at_end = _compact(field(counter, "value")).endswith(".length-1")
    stops_at_zero = _compact(field(loop, "condition")) == f"{name}>=0"
    steps_down = _compact(field(loop, "increment")) in (f"{name}--", f"--{name}", f"{name}-=1")
    if starts_at_end and stops_at_zero and steps_down:
        return counter
    return None


def _compact(clause: Node | None) -> str:
    """Return a loop's clause with no spaces and no closing semicolon."""
    return "".join(text(clause).split()).rstrip(";")
