"""Where Python takes a value: through names, containers, functions, classes and imports."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from codemods.python.couplings.guards import cannot_return
from codemods.python.couplings.links import (
    Links,
    decorators,
    is_method,
    parameters,
    passed_parameters,
)
from codemods.python.couplings.shapes import Key, Kind, Step, Value
from codemods.python.couplings.usage import Access, access, call_of, last_name, literal_key
from codemods.python.project import LocalModule, Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.values import constant_text

Fact = tuple[Ref, Value]
Facts = Iterator[Fact]

# Where web frameworks keep things between requests. Every mention is taken for the same object.
_SHARED_STORES = {"state", "session_state", "user_session", "extensions", "config", "g"}
_SAME_VALUE = (ast.Await, ast.BoolOp, ast.Starred)
_SAME_AFTER_METHOD = {"copy", "result", "model_dump", "dict", "__aiter__", "__iter__"}
_TEXT_METHODS = {
    *("lower", "upper", "casefold", "title", "capitalize", "strip", "lstrip", "rstrip"),
    *("replace", "split", "rsplit", "partition", "rpartition", "removeprefix", "removesuffix"),
}
TEXTS = (Kind.NODE, Kind.RUN_NAME, Kind.AUTHOR, Kind.ROLE, Kind.CONTENT, Kind.WORDING)


def elements(value: Value) -> list[Value]:
    """What iterating may give."""
    parts = value.opened()
    keys = [part for step, part in parts if step is Step.KEY]
    return keys or [part for step, part in parts if step is Step.ANY or isinstance(step, int)]


class Flow:
    """Each method gives the expressions that hold the value next. Arguments are in `Passing`."""

    def __init__(self, links: Links) -> None:
        self.links = links

    def onward(self, ref: Ref, value: Value) -> Facts:
        module, node = ref.module, ref.node
        parent = module.parents[node]
        here = Ref(module, parent)
        if found := access(ref):
            yield from self._read(ref, found, value)
        elif isinstance(parent, ast.Call) and parent.func is node:
            yield from ((here, part) for step, part in value.opened() if step is Step.CALL)
            if value.is_a(Kind.CONTENT):
                yield here, value
        elif (
            isinstance(parent, _SAME_VALUE)
            or (isinstance(parent, ast.IfExp) and node is not parent.test)
            or (isinstance(parent, ast.BinOp) and not value.is_a(*TEXTS))
        ):
            yield here, value
        elif isinstance(parent, ast.Assign):
            for target in parent.targets:
                yield from self.assign(Ref(module, target), value)
        elif isinstance(parent, ast.AnnAssign | ast.AugAssign | ast.NamedExpr):
            if node is parent.value:
                yield from self.assign(Ref(module, parent.target), value)
            if isinstance(parent, ast.NamedExpr):
                yield here, value
        elif isinstance(parent, ast.For | ast.AsyncFor | ast.comprehension):
            for element in elements(value) if node is parent.iter else ():
                yield from self.assign(Ref(module, parent.target), element)
        elif isinstance(parent, ast.withitem) and parent.optional_vars:
            # A generator under `contextmanager` gives what it yields.
            for entered in (value, *(elements(value) if value.path else ())):
                yield from self.assign(Ref(module, parent.optional_vars), entered)
        elif isinstance(parent, ast.Return | ast.YieldFrom | ast.Lambda):
            yield from self.returned(ref, value)
        elif isinstance(parent, ast.Yield):
            yield from self.returned(ref, value.inside(Step.ANY))
        elif isinstance(parent, ast.arguments):
            yield from self._default(ref, parent, value)
        else:
            yield from ((here, whole) for whole in self._collected(ref, parent, value))

    def key(self, ref: Ref) -> Key:
        key = literal_key(ref.node)
        if key is None and isinstance(ref.node, ast.Name | ast.Attribute):
            key = constant_text(self.links.project, ref.module, ref.node)
        return Step.ANY if key is None else key

    def _read(self, ref: Ref, found: Access, value: Value) -> Facts:
        module, parts = ref.module, value.opened()
        result = Ref(module, found.result)
        if found.attribute:
            yield from ((result, part) for step, part in parts if step == found.attribute)
            if call := call_of(module, found.result):
                yield from ((Ref(module, call), v) for v in _after_method(found.attribute, value))
        elif isinstance(found.key, ast.Slice):
            yield result, _sliced(found.key, value)
        elif value.is_a(*TEXTS):
            yield result, value
        else:
            key = self.key(Ref(module, found.key)) if found.key else Step.ANY
            for step, part in parts:
                # An unknown key may be any that the project chose, but hardly a library's field.
                anything = (key is Step.ANY or key == -1) and bool(value.path)
                if step == key or step is Step.ANY or (anything and not isinstance(step, Step)):
                    yield result, part
            if value.path[:1] == ("get",) and isinstance(found.result, ast.Call):
                yield result, replace(value, path=value.path[2:])

    def _collected(self, ref: Ref, parent: ast.AST, value: Value) -> Iterator[Value]:
        node = ref.node
        if isinstance(parent, ast.List | ast.Set | ast.Tuple):
            if isinstance(node, ast.Starred):
                yield from (element.inside(Step.ANY) for element in elements(value))
            elif isinstance(parent, ast.Tuple) and isinstance(node, ast.expr):
                yield value.inside(parent.elts.index(node))
            else:
                yield value.inside(Step.ANY)
        elif isinstance(parent, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            yield value.inside(Step.ANY)
        elif isinstance(parent, ast.DictComp):
            yield value.inside(Step.KEY if node is parent.key else Step.ANY)
        elif isinstance(parent, ast.Dict):
            if node in parent.keys:
                yield value.inside(Step.KEY)
            elif isinstance(node, ast.expr):
                key = parent.keys[parent.values.index(node)]
                yield value.inside(self.key(Ref(ref.module, key))) if key else value

    def _default(self, ref: Ref, signature: ast.arguments, value: Value) -> Facts:
        positional = [*signature.posonlyargs, *signature.args]
        for parameter, default in (
            *zip(reversed(positional), reversed(signature.defaults), strict=False),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ):
            if default is ref.node:
                yield from self.bind(Ref(ref.module, parameter), value)

    def assign(self, target: Ref, value: Value) -> Facts:
        module, node = target.module, target.node
        if isinstance(node, ast.Name):
            yield from self.bind(target, value)
        elif isinstance(node, ast.Attribute):
            yield from self.store(Ref(module, node.value), value.inside(node.attr))
        elif isinstance(node, ast.Subscript):
            key = self.key(Ref(module, node.slice))
            yield from self.store(Ref(module, node.value), value.inside(key))
        elif isinstance(node, ast.Tuple | ast.List):
            if value.is_a(Kind.UPDATE) and len(node.elts) > 1:
                return  # An update has one key, so this is the branch for another stream mode.
            starred = any(isinstance(part, ast.Starred) for part in node.elts)
            for index, part in enumerate(node.elts):
                if isinstance(part, ast.Starred):
                    yield from self.assign(Ref(module, part.value), value)
                    continue
                inner = [v for step, v in value.opened() if step in (index, Step.ANY, Step.KEY)]
                for element in (
                    [value] if value.is_a(*TEXTS) else elements(value) if starred else inner
                ):
                    yield from self.assign(Ref(module, part), element)

    def bind(self, binder: Ref, value: Value) -> Facts:
        """A target, a parameter or a definition gives the value a name."""
        binding = binder.module.scopes.binding_at(binder.node)
        if binding and isinstance(binding.scope, ast.ClassDef):
            yield from self.member(Ref(binder.module, binding.scope), value.inside(binding.name))
        if binding and binding.scope is binder.module.tree:
            value = replace(value, calls=())
        for use in self.links.uses(binder):
            yield use, value
        # `x += ...` reads the name too, though Python does not list it as a use.
        for other in binder.module.scopes.bound_in(binding.scope, binding.name) if binding else ():
            if isinstance(binder.module.parents[other.node], ast.AugAssign):
                yield from ((use, value) for use in self.links.uses(Ref(binder.module, other.node)))

    def store(self, holder: Ref, value: Value) -> Facts:
        """The object that `holder` stands for is changed, and is now `value`."""
        module, node = holder.module, holder.node
        value = replace(value, calls=())
        if last_name(node) in _SHARED_STORES and value.path and isinstance(value.path[0], str):
            yield from self._shared_store(holder, value.path[0], value)
        if isinstance(node, ast.Attribute | ast.Subscript):
            yield from self.assign(holder, value)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            # `builder.add_node(...).add_node(...)`, or `groups.setdefault(...).append(...)`.
            chained = value if node.func.attr.startswith("add_") else value.inside(Step.ANY)
            yield from self.store(Ref(module, node.func.value), chained)
        if not isinstance(node, ast.Name | ast.Attribute):
            return
        for origin in self.links.project.origins(module, node):
            if isinstance(origin, LocalModule):
                yield from self._to_global(origin, value)
            if not isinstance(origin, Ref) or origin.node is node:
                continue
            if isinstance(origin.node, ast.ClassDef):
                yield from self.member(origin, value)
            elif isinstance(origin.node, ast.arg) and origin.node.arg in ("self", "cls"):
                for owner in self.links.class_around(origin):
                    yield from self.member(owner, value)
            elif origin.module.scopes.binding_at(origin.node):
                yield from self.bind(origin, value)
                for given in self.links.sources(origin) if isinstance(origin.node, ast.arg) else ():
                    yield from (
                        [(given, value)] if isinstance(given, Ref) and given != origin else []
                    )
            else:
                yield origin, value

    def _to_global(self, owner: LocalModule, value: Value) -> Facts:
        """For `module.name = ...`."""
        path = self.links.project.import_paths.file(owner.stem)
        if module := self.links.project.module(path) if path else None:
            for name, part in value.opened():
                for binding in module.scopes.bound_in(module.tree, str(name)):
                    yield from self.bind(Ref(module, binding.node), part)

    def _shared_store(self, holder: Ref, key: str, value: Value) -> Facts:
        name = last_name(holder.node)
        if isinstance(holder.node, ast.Name) and not self.links.is_external(holder):
            return
        if isinstance(holder.node, ast.Attribute) and last_name(holder.node.value) == "self":
            return
        for module in self.links.modules_matching(key, rf"\b{name}\b"):
            mentions: list[ast.Attribute | ast.Name] = [*module.nodes(ast.Attribute)]
            mentions += module.nodes(ast.Name) if isinstance(holder.node, ast.Name) else []
            for mention in mentions:
                if last_name(mention) == name and access(Ref(module, mention)):
                    yield Ref(module, mention), value

    def member(self, owner: Ref, value: Value) -> Facts:
        """The instances of a class are `value`."""
        value = replace(value, calls=())
        yield from self.to_methods(owner, value)
        for relative in self.links.family(owner):
            for use in self.links.uses(relative):
                yield use, value
                yield use, value.inside(Step.CALL)
                yield from self.annotated(use, value)

    def to_methods(self, owner: Ref, value: Value) -> Facts:
        for method in self.links.methods(owner):
            assert isinstance(method.node, FUNCTIONS)
            for first in parameters(method.node)[:1] if is_method(method) else ():
                yield from self.bind(Ref(method.module, first), value)
                if "classmethod" in decorators(method.node):
                    yield from self.bind(Ref(method.module, first), value.inside(Step.CALL))

    def annotated(self, ref: Ref, value: Value) -> Facts:
        """The parameter in whose annotation the expression stands is `value`."""
        for above in ref.module.ancestors(ref.node):
            if isinstance(above, ast.arg):
                yield from self.bind(Ref(ref.module, above), value)
            elif isinstance(above, ast.Assign) and isinstance(above.value, ast.Subscript):
                # An alias, such as `Graph = Annotated[Pregel, Depends(make)]`.
                is_alias = last_name(above.value.value) == "Annotated"
                for use in self.links.uses(Ref(ref.module, above.targets[0])) if is_alias else ():
                    yield from self.annotated(use, value)
            if isinstance(above, ast.arg | ast.stmt):
                return

    def returned(self, ref: Ref, value: Value) -> Facts:
        """The function around `ref` gives the value."""
        module = ref.module
        node = next((n for n in module.ancestors(ref.node) if isinstance(n, FUNCTIONS)), None)
        if node is None:
            return
        function = Ref(module, node)
        if value.calls and function in self.links.callees(value.calls[-1]):
            yield value.calls[-1], replace(value, calls=value.calls[:-1])
        elif isinstance(node, ast.Lambda):
            yield function, value.inside(Step.CALL)
        elif node.name == "__call__":
            for owner in self.links.class_around(function):
                yield from self.member(owner, value.inside(Step.CALL))
        elif decorators(node) & {"property", "cached_property"}:
            yield from self.bind(function, value)
        elif "fixture" in decorators(node):
            yield from self._fixture(node.name, value)
        else:
            yield from self._to_decorators(function, value.inside(Step.CALL))
            for use, given in self.bind(function, value.inside(Step.CALL)):
                if is_method(function) or not cannot_return(ref, function, use):
                    yield use, given

    def _to_decorators(self, function: Ref, value: Value) -> Facts:
        """A decorator of the project's may put the function in a registry."""
        for decorator in getattr(function.node, "decorator_list", ()):
            for taker in self.links.functions(Ref(function.module, decorator)):
                for first in passed_parameters(taker)[:1]:
                    yield from self.bind(Ref(taker.module, first), value)

    def _fixture(self, name: str, value: Value) -> Facts:
        for module in self.links.modules_matching(name, r"def test"):
            for parameter in module.nodes(ast.arg):
                if parameter.arg == name:
                    for given in (value, *(elements(value) if value.path else ())):
                        yield from self.bind(Ref(module, parameter), given)


def _sliced(key: ast.Slice, value: Value) -> Value:
    if not value.is_a(Kind.MESSAGES):
        return value
    if key.step and literal_key(key.step) == -1:
        return replace(value, backwards=not value.backwards)
    cut = literal_key(bound) if (bound := key.lower if value.backwards else key.upper) else None
    return replace(value, without_answer=True) if cut == (1 if value.backwards else -1) else value


def _after_method(name: str, value: Value) -> Iterator[Value]:
    if name in _SAME_AFTER_METHOD or (name in _TEXT_METHODS and value.is_a(*TEXTS)):
        yield value
    elif name in ("__next__", "__anext__"):
        yield from elements(value)
    elif name in ("keys", "values", "items", "popitem"):
        for step, part in value.opened():
            is_key = step is Step.KEY
            if step is Step.CALL or (isinstance(step, str) and not value.path):
                continue
            if name == "items":
                yield part.inside(Step.ANY, int(not is_key))
            elif name == "popitem":
                yield part.inside(int(not is_key))
            elif is_key == (name == "keys"):
                yield part.inside(Step.ANY)
