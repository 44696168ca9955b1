"""Parsed script files, and the questions that every rule asks of a syntax tree."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any, TypeVar, cast

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from codemods.model.findings import Location
from codemods.model.tree import UnreadableFile

T = TypeVar("T")

TYPED_ENDINGS = (".ts", ".tsx", ".mts", ".cts")
MAX_BYTES = 5_000_000
WORD_BYTE = re.compile(rb"[\w$]")
FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)
CLASSES = frozenset({"class", "class_declaration", "abstract_class_declaration"})
# Syntax around an expression that does not change its value.
WRAPPERS = frozenset(
    {
        "as_expression",
        "instantiation_expression",
        "non_null_expression",
        "parenthesized_expression",
        "satisfies_expression",
        "type_assertion",
    }
)
# Valid TypeScript that the grammar rejects. The group is read as blanks, or as the given word.
GRAMMAR_GAPS = (
    (re.compile(rb"\bexport\s+(type)\s*\*"), b""),
    (re.compile(rb"""\btypeof\s+(import\s*\(\s*["'][^"'\n]*["']\s*\))"""), b"_"),
    (re.compile(rb"""[<:|&,]\s*(import\(["'][^"'\n]*["']\))\.(?!then\b)\w"""), b"_"),
    (re.compile(rb"[<,]\s*((?:in\s+)?out|in)\s+[A-Z]\w*\s*(?:[,>=]|extends\b)"), b""),
    (re.compile(rb"\bexport\s[^;\n]*\bfrom\s*\S+\s+((?:with|assert)\s*\{[^}\n]*\})"), b""),
)


class Source:
    """One file. Offsets in `root` are offsets in `data`."""

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            raise UnreadableFile(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        if b"\0" in data[:4]:
            raise UnreadableFile("it is not UTF-8")
        self.path = path
        self.data = data
        self._derived: dict[object, Any] = {}
        self.typed = path.endswith(TYPED_ENDINGS)
        parser = _parser("tsx" if path.endswith(".tsx") else "ts" if self.typed else "js")
        self.root = parser.parse(data).root_node
        if self.root.has_error and self.typed:
            self.root = parser.parse(_without_grammar_gaps(data)).root_node

    def derived(self, analyse: Callable[["Source"], T]) -> T:
        """The result of an analysis of this file, made once."""
        if analyse not in self._derived:
            self._derived[analyse] = analyse(self)
        return cast(T, self._derived[analyse])

    @cached_property
    def error_line(self) -> int | None:
        """Where the first syntax error is. The rest of the tree can still be read."""
        if not self.root.has_error:
            return None
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return node.start_point[0] + 1

    def location(self, node: Node) -> Location:
        before = self.data[self.line_start(node.start_byte) : node.start_byte]
        return Location(self.path, node.start_point[0] + 1, len(decode(before)) + 1)

    def line_start(self, offset: int) -> int:
        start = self.data.rfind(b"\n", 0, offset) + 1
        return min(3, offset) if start == 0 and self.data.startswith(b"\xef\xbb\xbf") else start

    def line_end(self, offset: int) -> int:
        """The offset just past the line's end."""
        return self.data.find(b"\n", offset) + 1 or len(self.data)

    def indent_at(self, offset: int) -> str:
        line = self.data[self.line_start(offset) : self.line_end(offset)]
        return decode(line[: len(line) - len(line.lstrip(b" \t"))])

    def starts_line(self, node: Node) -> bool:
        return not self.data[self.line_start(node.start_byte) : node.start_byte].strip()

    def slice(self, start: int, end: int) -> str:
        return decode(self.data[start:end])

    def words(self, word: str, within: Node | None = None) -> Iterator[Node]:
        """The smallest node at each place where the word stands: far quicker than a walk."""
        wanted, within = encode(word), within or self.root
        # With the word first, the search skips ahead to it.
        pattern = re.compile(re.escape(wanted) + rb"(?![\w$])")
        for match in pattern.finditer(self.data, within.start_byte, within.end_byte):
            is_part = match.start() and WORD_BYTE.match(self.data, match.start() - 1)
            if not is_part and (node := self.root.descendant_for_byte_range(*match.span())):
                yield node


@cache
def _parser(dialect: str) -> Parser:
    grammars = {
        "js": tree_sitter_javascript.language,
        "ts": tree_sitter_typescript.language_typescript,
        "tsx": tree_sitter_typescript.language_tsx,
    }
    return Parser(Language(grammars[dialect]()))


def _without_grammar_gaps(data: bytes) -> bytes:
    masked = bytearray(data)
    for pattern, word in GRAMMAR_GAPS:
        for match in pattern.finditer(data):
            masked[match.start(1) : match.end(1)] = word.ljust(len(match[1]), word or b" ")
    return bytes(masked)


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode(code: str) -> bytes:
    return code.encode("utf-8", "surrogateescape")


def text(node: Node | None) -> str:
    return decode(node.text or b"") if node else ""


def brief(node: Node, limit: int = 70) -> str:
    """The node's code on one short line, for a report."""
    code = " ".join((node.text or b"").decode("utf-8", "replace").split())
    return code if len(code) <= limit else f"{code[: limit - 3]}..."


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def has_token(node: Node, token: str) -> bool:
    return any(child.type == token for child in node.children)


def walk(node: Node, skip: frozenset[str] = frozenset()) -> Iterator[Node]:
    """The node and its named descendants in order, without entering those of a type in `skip`."""
    stack = [node]
    while stack:
        current = stack.pop()
        yield current
        if current is node or current.type not in skip:
            stack += reversed(current.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield parent
        node = parent


def enclosing(node: Node, types: frozenset[str]) -> Node | None:
    return next((parent for parent in ancestors(node) if parent.type in types), None)


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def statement_of(node: Node) -> Node:
    """The statement or class member, in a block, that holds the node."""
    blocks = ("program", "statement_block", "class_body", "switch_case", "switch_default")
    while node.parent and (node.parent.type not in blocks or node == field(node.parent, "value")):
        node = node.parent
    return node


def unwrap(node: Node) -> Node:
    """The expression inside parentheses and type assertions."""
    while node.type in WRAPPERS and (inner := parts(node)):
        node = inner[-1] if node.type == "type_assertion" else inner[0]
    return node


def outermost(node: Node) -> Node:
    """The expression with the parentheses and type assertions around it."""
    while node.parent and node.parent.type in WRAPPERS and unwrap(node.parent) == unwrap(node):
        node = node.parent
    return node


def string_value(node: Node | None) -> str | None:
    """The value of a string without substitutions."""
    if node is None:
        return None
    node = unwrap(node)
    if node.type not in ("string", "template_string"):
        return None
    if any(child.type == "template_substitution" for child in node.children):
        return None
    escapes = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
    return re.sub(r"\\(.)", lambda m: escapes.get(m[1], m[1]), text(node)[1:-1], flags=re.S)


def key_name(key: Node | None) -> str | None:
    """The name that a property key stands for, unless only a run would tell."""
    if key is None:
        return None
    if key.type == "computed_property_name":
        return string_value(parts(key)[0])
    return string_value(key) if key.type == "string" else text(key)


def entry_name(entry: Node) -> str | None:
    """The key of an entry in an object literal or pattern; None for a spread."""
    if entry.type.startswith("shorthand_property_identifier"):
        return text(entry)
    if entry.type == "object_assignment_pattern":
        return text(field(entry, "left"))
    return key_name(field(entry, "key") or field(entry, "name"))


def entry_value(entry: Node) -> Node:
    """A shorthand property and a method are their own values."""
    return field(entry, "value") or entry


def member_name(node: Node) -> str | None:
    """`b` for `a.b` and `a["b"]`."""
    if node.type == "member_expression":
        return text(field(node, "property"))
    return string_value(field(node, "index")) if node.type == "subscript_expression" else None


def callee(call: Node) -> Node | None:
    function = field(call, "function") or field(call, "constructor")
    # The TypeScript grammar reads `await f<T>()` as `(await f)<T>()`.
    if function and function.type == "await_expression":
        function = parts(function)[0]
    return unwrap(function) if function else None


def arguments(call: Node) -> list[Node]:
    given = field(call, "arguments")
    return parts(given) if given and given.type == "arguments" else []


def call_of(function: Node) -> Node | None:
    """The call or `new` expression of which the node is the callee."""
    parent = outermost(function).parent
    if parent and parent.type == "await_expression":
        parent = parent.parent
    if parent and parent.type in ("call_expression", "new_expression"):
        return parent if callee(parent) == unwrap(function) else None
    return None


def member_of(node: Node) -> Node | None:
    """The member access of which the node is the object."""
    node = outermost(node)
    parent = node.parent
    accesses = ("member_expression", "subscript_expression")
    return (
        parent if parent and parent.type in accesses and field(parent, "object") == node else None
    )


def method_call(node: Node, name: str) -> Node | None:
    """The call `node.name(...)`."""
    member = member_of(node)
    return call_of(member) if member and member_name(member) == name else None


def returned(function: Node) -> list[Node]:
    """The expressions that a function returns."""
    body = field(function, "body")
    if body is None or body.type != "statement_block":
        return [body] if body else []
    returns = (node for node in walk(body, FUNCTIONS) if node.type == "return_statement")
    return [value for statement in returns for value in parts(statement)]


def parameters(function: Node) -> list[Node]:
    """The pattern of each parameter, without its type."""
    if only := field(function, "parameter"):
        return [only]
    patterns = [field(node, "pattern") or node for node in parts(field(function, "parameters"))]
    return [pattern for pattern in patterns if pattern.type != "this"]
