"""Parsed script files, and the questions that every rule asks of a syntax tree."""

import re
from codecs import BOM_UTF8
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


class Script:
    """A parsed script file. The offsets of the nodes under `root` are offsets in `data`."""

    def __init__(self, path: str, data: bytes) -> None:
        if len(data) > MAX_BYTES:
            raise UnreadableFile(f"it is larger than {MAX_BYTES // 1_000_000} MB")
        if b"\0" in data[:4]:
            raise UnreadableFile("it is not UTF-8")
        self.path = path
        self.data = data
        self._derived: dict[object, Any] = {}
        self.typed = path.endswith(TYPED_ENDINGS)
        parser = _parser(_dialect_of(path))
        self.root = parser.parse(data).root_node
        if self.root.has_error and self.typed:
            self.root = parser.parse(_without_grammar_gaps(data)).root_node

    def derived(self, analyse: Callable[["Script"], T]) -> T:
        """Run an analysis of this file the first time that it is asked for, and keep its result."""
        if analyse not in self._derived:
            self._derived[analyse] = analyse(self)
        return cast(T, self._derived[analyse])

    @cached_property
    def error_line(self) -> int | None:
        """The line of the first syntax error, if there is one. The rest can still be read."""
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
        """Find where the offset's line begins, after any byte order mark."""
        start = self.data.rfind(b"\n", 0, offset) + 1
        if start == 0 and self.data.startswith(BOM_UTF8):
            return min(len(BOM_UTF8), offset)
        return start

    def line_end(self, offset: int) -> int:
        """Find the offset just past the end of the offset's line."""
        return self.data.find(b"\n", offset) + 1 or len(self.data)

    def indent_at(self, offset: int) -> str:
        line = self.data[self.line_start(offset) : self.line_end(offset)]
        return decode(line[: len(line) - len(line.lstrip(b" \t"))])

    def starts_line(self, node: Node) -> bool:
        """Tell whether only blanks stand before the node on its line."""
        return not self.data[self.line_start(node.start_byte) : node.start_byte].strip()

    def slice(self, start: int, end: int) -> str:
        return decode(self.data[start:end])

    def words(self, word: str, within: Node | None = None) -> Iterator[Node]:
        """Yield the smallest node at each place where the word stands.

        This searches the bytes, which is far quicker than a walk of the tree.
        """
        within = within or self.root
        # A pattern that begins with the word lets the search skip ahead to it.
        pattern = re.compile(re.escape(encode(word)) + rb"(?![\w$])")
        for match in pattern.finditer(self.data, within.start_byte, within.end_byte):
            ends_longer_word = match.start() and WORD_BYTE.match(self.data, match.start() - 1)
            if not ends_longer_word and (
                node := self.root.descendant_for_byte_range(*match.span())
            ):
                yield node


def _dialect_of(path: str) -> str:
    if path.endswith(".tsx"):
        return "tsx"
    return "ts" if path.endswith(TYPED_ENDINGS) else "js"


@cache
def _parser(dialect: str) -> Parser:
    grammars = {
        "js": tree_sitter_javascript.language,
        "ts": tree_sitter_typescript.language_typescript,
        "tsx": tree_sitter_typescript.language_tsx,
    }
    return Parser(Language(grammars[dialect]()))


def _without_grammar_gaps(data: bytes) -> bytes:
    """Mask the syntax that the grammar rejects, without moving any offset."""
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
    """Quote a node's code on one short line, for a report."""
    code = " ".join((node.text or b"").decode("utf-8", "replace").split())
    return code if len(code) <= limit else f"{code[: limit - 3]}..."


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None) -> list[Node]:
    """List a node's named children, without its comments."""
    return [child for child in node.named_children if child.type != "comment"] if node else []


def has_token(node: Node, token: str) -> bool:
    """Tell whether a keyword or sign, such as `type`, is one of the node's own children."""
    return any(child.type == token for child in node.children)


def walk(node: Node, skip: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Yield the node and its named descendants in order, without entering types in `skip`."""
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
    """Find the statement or class member that holds the node."""
    blocks = ("program", "statement_block", "class_body", "switch_case", "switch_default")
    while node.parent and (node.parent.type not in blocks or node == field(node.parent, "value")):
        node = node.parent
    return node


def unwrap(node: Node) -> Node:
    """Take the parentheses and type assertions off an expression."""
    while node.type in WRAPPERS and (inner := parts(node)):
        node = inner[-1] if node.type == "type_assertion" else inner[0]
    return node


def outermost(node: Node) -> Node:
    """Widen an expression to the parentheses and type assertions around it."""
    while node.parent and node.parent.type in WRAPPERS and unwrap(node.parent) == unwrap(node):
        node = node.parent
    return node


def string_value(node: Node | None) -> str | None:
    """Read the value of a string literal, or of a template without substitutions."""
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
    """Read the name that a property key stands for. None if only a run would tell."""
    if key is None:
        return None
    if key.type == "computed_property_name":
        return string_value(parts(key)[0])
    return string_value(key) if key.type == "string" else text(key)


def entry_name(entry: Node) -> str | None:
    """Read the key of an entry in an object literal or pattern. A spread has none."""
    if entry.type.startswith("shorthand_property_identifier"):
        return text(entry)
    if entry.type == "object_assignment_pattern":
        return text(field(entry, "left"))
    return key_name(field(entry, "key") or field(entry, "name"))


def entry_value(entry: Node) -> Node:
    """Find an entry's value. A shorthand property and a method are their own values."""
    return field(entry, "value") or entry


def member_name(node: Node) -> str | None:
    """Read the name that a member access picks: `b` for `a.b` and for `a["b"]`."""
    if node.type == "member_expression":
        return text(field(node, "property"))
    if node.type == "subscript_expression":
        return string_value(field(node, "index"))
    return None


def callee(call: Node) -> Node | None:
    """Find what a call or a `new` expression calls."""
    function = field(call, "function") or field(call, "constructor")
    # The TypeScript grammar reads `await f<T>()` as `(await f)<T>()`.
    if function and function.type == "await_expression":
        function = parts(function)[0]
    return unwrap(function) if function else None


def arguments(call: Node) -> list[Node]:
    given = field(call, "arguments")
    return parts(given) if given and given.type == "arguments" else []


def call_of(function: Node) -> Node | None:
    """Find the call or `new` expression that calls this node, if it is called."""
    parent = outermost(function).parent
    if parent and parent.type == "await_expression":
        parent = parent.parent
    if parent and parent.type in ("call_expression", "new_expression"):
        return parent if callee(parent) == unwrap(function) else None
    return None


def member_of(node: Node) -> Node | None:
    """Find the member access `node.x` or `node[x]`, if the node is used that way."""
    node = outermost(node)
    access = node.parent
    if access is None or access.type not in ("member_expression", "subscript_expression"):
        return None
    return access if field(access, "object") == node else None


def method_call(node: Node, name: str) -> Node | None:
    """Find the call `node.name(...)`, if the node is used that way."""
    member = member_of(node)
    return call_of(member) if member and member_name(member) == name else None


def returned(function: Node) -> list[Node]:
    """List the expressions that a function returns."""
    body = field(function, "body")
    if body is None:
        return []
    if body.type != "statement_block":
        return [body]
    values = []
    for node in walk(body, FUNCTIONS):
        if node.type == "return_statement":
            values += parts(node)
    return values


def parameters(function: Node) -> list[Node]:
    """List the pattern of each of a function's parameters, without its type."""
    if only := field(function, "parameter"):
        return [only]
    patterns = [field(node, "pattern") or node for node in parts(field(function, "parameters"))]
    return [pattern for pattern in patterns if pattern.type != "this"]
