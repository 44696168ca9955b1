"""The small language into which each front end translates its own, for the flow analysis.

It keeps what moves values and what decides by them. `at` is the front end's own syntax node.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from codemods.model.findings import Location
from codemods.model.sites import LanguageName

# Names that no program can declare, which stand for the object in a method and for its bases.
THIS, SUPER = "<this>", "<super>"
# The name of a constructor, of a module's default export, and of a call that nothing is known of.
CONSTRUCTOR, DEFAULT, UNKNOWN = "__init__", "<default>", "<unknown>"
# Where a test runner keeps what it gives to tests, by name.
FIXTURES = "<fixtures>"
# The package that the helpers of an earlier run count as. They are no code of the app's.
HELPERS = "supervisor-migrate"
# The module of the functions that stand for syntax, such as `enter` for a `with` statement.
SYNTAX = "<syntax>"
Operator = Literal["and", "or", "not", "==", "in", "<", "+", "-", "+=", "text", "?"]
Scalar = str | int | bool | None


@dataclass(eq=False, slots=True)
class Node:
    at: Any


@dataclass(eq=False, slots=True)
class Name(Node):
    name: str


@dataclass(eq=False, slots=True)
class BuiltIn(Node):
    """A function of the language, which no declaration hides."""

    name: str
    module: str = SYNTAX


@dataclass(eq=False, slots=True)
class Constant(Node):
    value: Scalar


@dataclass(eq=False, slots=True)
class Import(Node):
    """A module: a key for `Program.file` if it is the project's own, or else a package's name."""

    module: str
    is_own: bool


@dataclass(eq=False, slots=True)
class Get(Node):
    """A read of an attribute or an item. The two are not told apart."""

    owner: Node
    key: Node


@dataclass(eq=False, slots=True)
class Slice(Node):
    owner: Node
    bounds: Sequence[Node | None]
    step: Node | None = None


@dataclass(eq=False, slots=True)
class Entry:
    """An item of a literal or a pattern, or an argument. Without a key, it goes by position."""

    value: Node
    key: Node | None = None
    spread: Literal["items", "fields"] | None = None


@dataclass(eq=False, slots=True)
class Call(Node):
    callee: Node
    arguments: Sequence[Entry]


@dataclass(eq=False, slots=True)
class Container(Node):
    """A list or a mapping. As the target of an assignment, a pattern that takes one apart."""

    entries: Sequence[Entry]
    is_mapping: bool = False


@dataclass(eq=False, slots=True)
class Operation(Node):
    """An operator and its operands.

    `text` makes a string, `<` is any ordering, `+=` any update in place, and `?` any other.
    """

    operator: Operator
    operands: Sequence[Node]


@dataclass(eq=False, slots=True)
class Assign(Node):
    target: Node
    value: Node


@dataclass(eq=False, slots=True)
class Block(Node):
    """Nodes that run in order, and declare `names`. Its value is that of the last."""

    body: Sequence[Node]
    names: Collection[str] = ()


@dataclass(eq=False, slots=True)
class Generator(Node):
    """A list of what the block yields."""

    body: Block


@dataclass(eq=False, slots=True)
class If(Node):
    """A choice between two branches. With `repeats`, it is a loop that has no items."""

    test: Node
    then: Sequence[Node]
    otherwise: Sequence[Node] = ()
    repeats: bool = False


@dataclass(eq=False, slots=True)
class Loop(Node):
    target: Node
    items: Node
    body: Sequence[Node]


@dataclass(eq=False, slots=True)
class Exit(Node):
    how: Literal["return", "yield", "break", "continue"]
    value: Node | None = None


@dataclass(eq=False, slots=True)
class Parameter:
    name: str
    target: Node
    default: Node | None = None
    annotation: Node | None = None
    spread: Literal["items", "fields"] | None = None


@dataclass(eq=False, slots=True)
class Function(Node):
    """A function. Its body is translated only if the analysis comes to it."""

    parameters: Sequence[Parameter]
    body: Callable[[], Block]
    decorators: Sequence[Node] = ()
    # In a mapping, it has that mapping as `THIS`.
    is_method: bool = False


@dataclass(eq=False, slots=True)
class Class(Node):
    """A class, with its members in the source's order. A field without a value has None."""

    bases: Sequence[Node]
    members: Sequence[tuple[str, Node | None]]


@dataclass(eq=False, slots=True)
class Supervisor(Node):
    """Makes a supervisor's builder. `arguments` name the library's options, in either spelling."""

    site: Location
    arguments: Sequence[Entry]
    # It makes the graph itself, and its arguments have the options of `compile` too.
    is_compiled: bool = False


class Locator(Protocol):
    """Says where a node's `at` is."""

    def locate(self, at: Any) -> Location: ...

    def span(self, at: Any) -> tuple[int, int]: ...

    def quote(self, at: Any) -> str: ...


@dataclass(eq=False)
class File:
    """One translated file. `stars` are the modules from which it takes every name."""

    source: Locator
    body: Block
    stars: Sequence[Import] = field(default_factory=list)


class Program(Protocol):
    """A project's files in one language. A file's key is its path."""

    language: LanguageName
    # The places of its supervisors.
    sites: list[Location]
    endings: tuple[str, ...]
    # Text by which a file loads modules that no import statement names.
    loaders: tuple[bytes, ...]

    @property
    def unreadable(self) -> Collection[str]:
        """The files that did not parse. The search for importers has tried all that seem to be."""

    def file(self, key: str) -> File | None:
        """Translate a file. Gives None for a folder, and for a file that cannot be read."""

    def submodule(self, key: str, name: str) -> str | None: ...

    def importers(self, key: str) -> Iterable[str]: ...


def call(at: Any, name: str, *arguments: Node) -> Call:
    """A call of a built-in function, for syntax that does what the function does."""
    return Call(at, BuiltIn(at, name), [Entry(argument) for argument in arguments])


def member(at: Any, owner: Node, name: str | int) -> Get:
    return Get(at, owner, Constant(at, name))


def last_name(node: Node) -> str:
    """The name in which an expression ends, such as `c` for `a.b.c`, or else the empty string."""
    match node:
        case Name(name=name) | BuiltIn(name=name) | Get(key=Constant(value=str(name))):
            return name
    return ""


def parts(node: Node) -> Iterator[Node]:
    """The nodes directly inside a node. A function and a class have none."""
    inside: Iterable[Node | Entry | None] = ()
    match node:
        case Get():
            inside = node.owner, node.key
        case Slice():
            inside = node.owner, *node.bounds, node.step
        case Call():
            inside = node.callee, *node.arguments
        case Supervisor(arguments=inside) | Container(entries=inside):
            pass
        case Operation(operands=inside) | Block(body=inside):
            pass
        case Assign():
            inside = node.target, node.value
        case Generator():
            inside = (node.body,)
        case If():
            inside = node.test, *node.then, *node.otherwise
        case Loop():
            inside = node.target, node.items, *node.body
        case Exit():
            inside = (node.value,)
    for part in inside:
        if isinstance(part, Entry):
            yield from filter(None, (part.key, part.value))
        elif part is not None:
            yield part


def walk(node: Node) -> Iterator[Node]:
    """The node and all that are inside it, in no particular order."""
    waiting = [node]
    while waiting:
        yield (current := waiting.pop())
        waiting += parts(current)
