"""One statement of either language, reduced to what a comment or a formatter cannot change."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

Kind = Literal["plain", "import", "function", "class", "test"]
"""A `function` or a `class` is the head of a definition. A `test` is that of an `if` or a loop."""

MAIN = "main"
"""Starts the block of each statement that runs only when its file is the script."""
TOOL_PREFIX = "tool:"
"""Starts the made-up variable of a tool that is written inside another statement."""

LARGE_NUMBER = 10
"""The scenarios go past any smaller limit on messages, calls or characters, so its effect shows."""

BUILDERS = {
    *("create_supervisor", "create_agent", "create_react_agent", "StateGraph", ".compile"),
    *("createSupervisor", "createAgent", "createReactAgent"),
}
MODEL_MAKER = re.compile(r"(Azure)?Chat[A-Z]\w+|init_?[cC]hat_?[mM]odel")
MUTATOR = re.compile(
    r"append|extend|insert|remove|pop|clear|update|setdefault|discard|sort|reverse"
    r"|push|unshift|shift|splice|delete|(add|set|register)(_\w+|[A-Z]\w*)?"
)
# An upgrade moves names between these packages' modules.
LANGCHAIN_MODULE = re.compile(r"@?lang(chain|graph)")


@dataclass(frozen=True, eq=False)
class Statement:
    """A simple statement, or the head of a compound one. Each is equal only to itself."""

    scope: str
    """The dotted name of the function or class that holds it. Empty at the top of a file."""
    form: str
    """A hash of its syntax and literals, without its names."""
    kind: Kind = "plain"
    names: tuple[str, ...] = ()
    """The variables and `.attributes` that it mentions, in order."""
    binds: tuple[str, ...] = ()
    """The names that it declares in its scope."""
    mutates: tuple[str, ...] = ()
    """The variables and `.attributes` whose values it alters."""
    block: str = ""
    """Stands for the conditions under which it runs. Empty if it runs whenever its scope does."""
    choices: tuple[str, ...] = ()
    """A hash of each condition in it, and of each read of the environment."""
    numbers: str = ""
    """A hash of the numbers in it, which may be limits that no scenario comes near."""
    reads_environment: bool = False
    # A baseline has none of the following.
    file: str = ""
    line: int = 0
    last_line: int = 0
    texts: tuple[str, ...] = ()
    """Its string literals, which may name tools, files and environment variables."""
    annotation_names: tuple[str, ...] = ()
    deciding_names: tuple[str, ...] = ()
    """The names within its choices and callbacks, of which a run may use only some."""
    callback_choices: tuple[str, ...] = ()
    """Those of its choices that are inside anonymous functions."""
    has_callback: bool = False
    has_large_number: bool = False
    has_large_number_in_callback: bool = False

    @property
    def builds_graph(self) -> bool:
        is_regular_expression = "re" in self.names
        mentions_builder = not BUILDERS.isdisjoint(self.names)
        return self.kind == "plain" and mentions_builder and not is_regular_expression

    @property
    def builds_model(self) -> bool:
        return any(MODEL_MAKER.fullmatch(name) for name in self.names)

    @property
    def is_under_main_guard(self) -> bool:
        return self.block.startswith(MAIN)

    @property
    def opens(self) -> str | None:
        """The scope of the function or class that it defines."""
        if self.kind not in ("function", "class"):
            return None
        return inner_scope(self.scope, self.binds[0])

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


def inner_scope(scope: str, name: str) -> str:
    return f"{scope}.{name}" if scope else name


def enclosing_scopes(scope: str) -> Iterator[str]:
    """Yield the scope itself, and then each one around it, up to the file's."""
    while scope:
        yield scope
        scope = scope.rpartition(".")[0]
    yield ""


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:8]


@dataclass(frozen=True)
class Position:
    """Where a reader of syntax is: in which scope, and under which conditions."""

    file: str
    scope: str = ""
    block: str = ""

    def inside(self, name: str) -> "Position":
        return Position(self.file, inner_scope(self.scope, name))

    def under(self, *condition: str) -> "Position":
        prefix = MAIN if self.block.startswith(MAIN) else ""
        return replace(self, block=prefix + digest(self.block, *condition))


@dataclass
class Draft:
    """Collects one statement as a reader walks its syntax."""

    tokens: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    binds: list[str] = field(default_factory=list)
    mutates: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    annotation_names: list[str] = field(default_factory=list)
    reads_environment: bool = False
    _numbers: list[float] = field(default_factory=list)
    _choices: list[str] = field(default_factory=list)
    _callback_choices: list[str] = field(default_factory=list)
    _deciding_names: list[str] = field(default_factory=list)
    _has_callback: bool = False
    _has_large_number_in_callback: bool = False
    _locals: list[str] = field(default_factory=list)

    def add_name(self, name: str) -> None:
        if name in self._locals:
            self.tokens.append(f"local {self._locals.index(name)}")
        else:
            self.tokens.append("attribute" if name.startswith(".") else "variable")
            self.names.append(name)

    def add_text(self, text: str) -> None:
        self.tokens.append(f"text {text}")
        self.texts.append(text)

    def add_number(self, number: float) -> None:
        self.tokens.append(f"number {number!r}")
        if number not in (0, 1):
            self._numbers.append(number)

    @contextmanager
    def choice(self) -> Iterator[None]:
        """Note that what is read meanwhile may go either way."""
        first_token, first_name = len(self.tokens), len(self.names)
        yield
        self._choices.append(digest(self.tokens[first_token:], self.names[first_name:]))
        self._deciding_names += self.names[first_name:]

    @contextmanager
    def callback(self) -> Iterator[None]:
        """Note that what is read meanwhile is an anonymous function, which may never be called."""
        first_choice, first_name = len(self._choices), len(self.names)
        numbers_before = len(self._numbers)
        yield
        self._has_callback = True
        self._has_large_number_in_callback |= _any_large(self._numbers[numbers_before:])
        self._callback_choices += self._choices[first_choice:]
        self._deciding_names += self.names[first_name:]

    @contextmanager
    def local_names(self, names: Sequence[str]) -> Iterator[None]:
        """Number these variables, which nothing outside the statement can see."""
        outer = self._locals
        self._locals = [*outer, *names]
        yield
        self._locals = outer

    def finish(self, position: Position, kind: Kind, line: int, last_line: int) -> Statement:
        return Statement(
            scope=position.scope,
            form=digest(self.tokens),
            kind=kind,
            names=tuple(self.names),
            binds=tuple(dict.fromkeys(self.binds)),
            mutates=tuple(dict.fromkeys(self.mutates)),
            block=position.block,
            choices=tuple(self._choices),
            numbers=digest(self._numbers) if self._numbers else "",
            file=position.file,
            line=line,
            last_line=last_line,
            texts=tuple(self.texts),
            annotation_names=tuple(self.annotation_names),
            deciding_names=tuple(self._deciding_names),
            callback_choices=tuple(self._callback_choices),
            has_callback=self._has_callback,
            has_large_number=_any_large(self._numbers),
            has_large_number_in_callback=self._has_large_number_in_callback,
            reads_environment=self.reads_environment,
        )


def _any_large(numbers: Sequence[float]) -> bool:
    return any(number >= LARGE_NUMBER for number in numbers)


def import_draft(module: str, original: str, local: str) -> Draft:
    """Make the draft for one imported name. `original` is empty for the module itself."""
    source = "langchain" if LANGCHAIN_MODULE.match(module) else module
    names = [original] if original else []
    return Draft(tokens=["import", source], names=names, binds=[local], texts=[module])
