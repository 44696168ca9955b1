"""Translates TypeScript and JavaScript into the small language of the flow analysis."""

from collections.abc import Callable, Iterable, Mapping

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
        return self._statement(node) if is_statement else self._expression(node)

    def entries(self, nodes: Iterable[Node]) -> list[ir.Entry]:
        return [
            ir.Entry(self.node(parts(node)[0]), spread="items")
            if node.type == "spread_element"
            else ir.Entry(self.node(node))
            for node in nodes
        ]

    def _inner(self) -> "Lowering":
        return Lowering(self._imported, self._special, self._function)

    def _branch(self, node: Node | None) -> list[ir.Node]:
        lowered = self.all([node])
        is_plain = lowered and isinstance(lowered[0], ir.Block) and not lowered[0].names
        return list(getattr(lowered[0], "body", ())) if is_plain else lowered

    def _declare(self, at: Node, name: str, value: ir.Node) -> ir.Node:
        self._names.add(name)
        return ir.Assign(at, ir.Name(at, name), value)

    def _statement(self, node: Node) -> ir.Node:
        body, name = field(node, "body"), text(field(node, "name"))
        match node.type:
            case "expression_statement" | "else_clause":
                return self.node(next(iter(parts(node)), None))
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
                inner, items = self._inner(), self.node(field(node, "right"))
                target = inner._target(field(node, "left"), inner if field(node, "kind") else None)
                return inner.scope(node, [ir.Loop(node, target, items, inner._branch(body))])
            case "switch_statement":
                return ir.Block(node, [self._case(field(node, "value"), c) for c in parts(body)])
            case "return_statement":
                return ir.Exit(node, "return", self.node(parts(node)[0]) if parts(node) else None)
            case "break_statement" | "continue_statement":
                return ir.Exit(node, "continue" if node.type == "continue_statement" else "break")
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
                members = [
                    ir.Entry(self.node(field(m, "value")), ir.Constant(m, entry_name(m)))
                    for m in parts(body)
                ]
                return self._declare(node, name, ir.Container(node, members, is_mapping=True))
            case "catch_clause":
                return self.node(body)
        # `for (;;)`, `try`, labels: any part may run, or not.
        inner = self._inner()
        always, repeats = ir.Constant(node, True), node.type == "for_statement"
        return inner.scope(node, [ir.If(node, always, inner.all(parts(node)), (), repeats)])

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
        test: ir.Node = (
            ir.Operation(case, "==", self.all([subject, value]))
            if value
            else ir.Constant(case, True)
        )
        # A case may be entered from the one above, so its test alone never settles that it is not.
        test = ir.Operation(case, "and", [ir.Constant(case, True), test])
        return ir.If(case, test, self.all(case.children_by_field_name("body")))

    def _target(self, node: Node | None, scope: "Lowering | None") -> ir.Node:
        """Translate what is assigned to. `scope` is where its names are declared, if they are."""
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
        entries = [
            ir.Entry(self._target(parts(part)[0], scope), spread="fields")
            if part.type == "rest_pattern"
            else ir.Entry(self._target(field(part, "value") or part, scope), self._key(part))
            for part in parts(node)
        ]
        return ir.Container(node, entries, is_mapping=True)

    def _positions(self, pattern: Node, scope: "Lowering | None") -> list[ir.Entry]:
        """Translate an array pattern. A hole has no node, so the commas are counted."""
        entries, position = [], 0
        for part in pattern.children:
            position += part.type == ","
            if part.type == "rest_pattern":
                entries.append(ir.Entry(self._target(parts(part)[0], scope), spread="items"))
            elif part.is_named and part.type != "comment":
                entries.append(ir.Entry(self._target(part, scope), ir.Constant(part, position)))
        return entries

    def _key(self, entry: Node) -> ir.Node:
        name, key = entry_name(entry), field(entry, "key") or field(entry, "name")
        return ir.Constant(entry, name) if name is not None else self.node(parts(key)[0])

    def _import(self, node: Node) -> ir.Node:
        module = self._imported(node, string_value(field(node, "source")) or "")
        declared = []
        for clause in (
            part for whole in parts(node) if whole.type == "import_clause" for part in parts(whole)
        ):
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
        name, alias = (text(field(specifier, part)) for part in ("name", "alias"))
        name, alias = (ir.DEFAULT if word == "default" else word for word in (name, alias or name))
        if module:
            return self._declare(specifier, alias, ir.member(specifier, module, name))
        return (
            ir.Constant(specifier, None)
            if alias == name
            else self._declare(specifier, alias, ir.Name(specifier, name))
        )

    def _export(self, node: Node) -> ir.Node:
        specifier = string_value(field(node, "source"))
        module = self._imported(node, specifier) if specifier else None
        clause = next(
            (part for part in parts(node) if part.type.endswith(("_clause", "_export"))), None
        )
        if clause and clause.type == "namespace_export" and module:
            return self._declare(clause, text(parts(clause)[0]), module)
        if clause:
            return ir.Block(node, [self._renamed(part, module) for part in parts(clause)])
        if module:
            self.stars.append(module)
        exported = self.node(field(node, "declaration") or field(node, "value"))
        return self._declare(node, ir.DEFAULT, exported) if has_token(node, "default") else exported

    def _expression(self, node: Node) -> ir.Node:
        kind = node.type
        if kind in _CONSTANTS:
            return ir.Constant(node, _CONSTANTS[kind])
        if kind in _NAMES or kind == "type_identifier":
            return ir.Name(node, text(node))
        if (string := string_value(node)) is not None:
            return ir.Constant(node, string)
        match kind:
            case "number":
                return ir.Constant(node, int(text(node)) if text(node).isdecimal() else "")
            case "regex":
                return ir.Constant(node, text(field(node, "pattern")))
            case "this" | "super":
                return ir.Name(node, ir.THIS if kind == "this" else ir.SUPER)
            case "template_string":
                inserted = (part for part in parts(node) if part.type == "template_substitution")
                return ir.Operation(node, "text", self.all(parts(part)[0] for part in inserted))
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
                test, *branches = (
                    self.node(field(node, f)) for f in ("condition", "consequence", "alternative")
                )
                return ir.If(node, test, branches[:1], branches[1:])
            case "assignment_expression":
                return self._assignment(node)
            case "augmented_assignment_expression" | "update_expression":
                target = field(node, "left") or field(node, "argument")
                # In a block, so that `i += 1` is not taken for the neighbour of `i`.
                operands = [self.node(target), ir.Block(node, self.all([field(node, "right")]))]
                is_default = text(field(node, "operator")) in ("??=", "||=")
                return ir.Assign(
                    node,
                    self.node(target),
                    ir.Operation(node, "or" if is_default else "+", operands),
                )
            case "binary_expression" | "unary_expression":
                return self._operation(node)
            case "yield_expression":
                value = self.node(next(iter(parts(node)), None))
                return ir.Exit(
                    node, "yield", ir.call(node, "next", value) if has_token(node, "*") else value
                )
            case _ if kind in FUNCTIONS:
                return self._function_of(node)
            case _ if kind in CLASSES:
                return self._class(node)
            case _ if kind.endswith("_type") or kind.startswith("type_"):
                return ir.Constant(node, None)
        return ir.call(node, ir.UNKNOWN, *self.all(parts(node)))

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
        is_tagged = given is not None and given.type == "template_string"
        entries = self.entries([given] if given and is_tagged else arguments(node))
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
        result = ir.Operation(
            node, _OPERATORS.get(operator, "?") if len(operands) == 2 else "?", operands
        )
        return ir.Operation(node, "not", [result]) if operator.startswith("!=") else result

    def _function_of(self, node: Node) -> ir.Function:
        inner = Lowering(self._imported, self._special)
        only = field(node, "parameter")
        listed = [only] if only else parts(field(node, "parameters"))
        listed = [part for part in listed if text(field(part, "pattern")) != "this"]
        parameters = [inner._parameter(part) for part in listed]

        def body() -> ir.Block:
            code = field(node, "body")
            if code is None or code.type != "statement_block":
                return inner.scope(node, [ir.Exit(node, "return", inner.node(code))])
            # `constructor(private graph: Graph)` declares a field too.
            fields = [
                ir.Assign(
                    part, ir.member(part, ir.Name(part, ir.THIS), p.name), ir.Name(part, p.name)
                )
                for part, p in zip(listed, parameters, strict=True)
                if has_token(part, "accessibility_modifier") or has_token(part, "readonly")
            ]
            return inner.scope(node, [*fields, *inner.all(parts(code))])

        decorators = [ir.Name(node, "property")] if has_token(node, "get") else []
        return ir.Function(node, parameters, body, decorators, node.type != "arrow_function")

    def _parameter(self, node: Node) -> ir.Parameter:
        pattern = field(node, "pattern") or field(node, "left") or node
        default, annotation = field(node, "value") or field(node, "right"), field(node, "type")
        is_rest = pattern.type == "rest_pattern"
        return ir.Parameter(
            text(pattern),
            self._target(parts(pattern)[0] if is_rest else pattern, self),
            self.node(default) if default else None,
            self.node(annotation) if annotation else None,
            "items" if is_rest else None,
        )

    def _class(self, node: Node) -> ir.Class:
        heritage = [
            part for whole in parts(node) if whole.type == "class_heritage" for part in parts(whole)
        ]
        bases = [
            field(part, "value") or part for part in heritage if part.type != "implements_clause"
        ]
        members: list[tuple[str, ir.Node | None]] = []
        for part in parts(field(node, "body")):
            name = entry_name(part) or text(field(part, "property")) or ir.UNKNOWN
            if part.type == "method_definition":
                members.append(
                    (ir.CONSTRUCTOR if name == "constructor" else name, self._function_of(part))
                )
            elif value := field(part, "value") or field(part, "body"):
                members.append((name, self.node(value)))
        return ir.Class(node, self.all(bases), members)


def _counter_from_the_end(loop: Node) -> Node | None:
    """The declaration of `i` in `for (let i = items.length - 1; i >= 0; i--)`."""
    match parts(field(loop, "initializer")):
        case [counter] if counter.type == "variable_declarator":
            name = text(field(counter, "name"))
            clauses = (field(loop, "condition"), field(loop, "increment"), field(counter, "value"))
            test, step, start = ("".join(text(clause).split()).rstrip(";") for clause in clauses)
            goes_to_zero = test == f"{name}>=0" and step in (f"{name}--", f"--{name}", f"{name}-=1")
            if goes_to_zero and start.endswith(".length-1"):
                return counter
    return None
