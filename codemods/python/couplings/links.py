"""Links between distant code: calls and definitions, classes and their uses, names and texts."""

import ast
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import chain

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.tree import UnreadableFile
from codemods.python.couplings.usage import call_of, last_name
from codemods.python.project import External, Origin, Project, Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.source import Module
from codemods.python.values import callees, keyword, possible_values

MAX_DEPTH = 4
MAX_TABLE_DEPTH = 5
MAX_NAMESAKES = 6
# Too common to say, by the name alone, which method is meant.
_COMMON_METHODS = {*dir(dict), *dir(list), *dir(set), *dir(str), "invoke", "ainvoke", "write"}
_COLLECTIONS = {"frozenset", "set", "list", "tuple", "sorted"}

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def parameters(function: Function) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args]


def decorators(function: ast.AST) -> set[str]:
    return {last_name(getattr(d, "func", d)) for d in getattr(function, "decorator_list", ())}


def is_method(function: Ref) -> bool:
    in_class = isinstance(function.module.parents[function.node], ast.ClassDef)
    return in_class and "staticmethod" not in decorators(function.node)


def passed_parameters(function: Ref) -> list[ast.arg]:
    """The positional parameters that a caller fills."""
    assert isinstance(function.node, FUNCTIONS)
    return parameters(function.node)[is_method(function) :]


class Links:
    """Answers are remembered, since every supervisor of a project asks much the same."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.uses = cache(self._uses)
        self.callees = cache(self._callees)
        self.functions = cache(self._functions)
        self.family = cache(self._family)
        self.sources = cache(self._sources)
        self.texts = cache(self._texts)
        self.paths_matching = cache(self._paths_matching)
        self._holding = cache(self._files_holding)

    def _files_holding(self, needle: str) -> dict[str, bytes]:
        tree, files = self.project.tree, {}
        for path in tree.containing([needle.encode()], PYTHON_ENDINGS):
            try:
                files[path] = tree.read(path)
            except UnreadableFile:
                continue
        return files

    def _paths_matching(self, needle: str, *patterns: str) -> list[str]:
        """The files that hold the needle and match every pattern."""
        tests = [re.compile(pattern.encode()) for pattern in patterns]
        files = self._holding(needle).items()
        return [path for path, data in files if all(test.search(data) for test in tests)]

    def modules_matching(self, needle: str, *patterns: str) -> list[Module]:
        paths = self.paths_matching(needle, *patterns)
        return [module for path in paths if (module := self.project.module(path))]

    def modules_with_any(self, signs: Mapping[str, str], *patterns: str) -> list[Module]:
        """`signs` has a pattern for each needle. One that starts with a literal is much faster."""
        found = (self.modules_matching(needle, sign, *patterns) for needle, sign in signs.items())
        return list(dict.fromkeys(chain.from_iterable(found)))

    def _uses(self, binder: Ref) -> list[Ref]:
        """What may read the name that this target, parameter or definition binds."""
        binding = binder.module.scopes.binding_at(binder.node)
        return self.project.references(binder.module, binding) if binding else []

    def is_external(self, ref: Ref) -> bool:
        """Whether the expression is, or is made by or taken from, something of a library."""
        origins = self.project.origins(ref.module, ref.node)
        for _ in range(MAX_DEPTH):
            origins = [deeper for origin in origins for deeper in self._owners(origin)]
        return all(isinstance(origin, External) for origin in origins)

    def _owners(self, origin: Origin) -> list[Origin]:
        if isinstance(origin, Ref) and isinstance(origin.node, ast.Call):
            return self.project.origins(origin.module, origin.node.func)
        if isinstance(origin, Ref) and isinstance(origin.node, ast.Attribute):
            return self.project.origins(origin.module, origin.node.value)
        return [origin]

    def _functions(self, ref: Ref, depth: int = 0) -> list[Ref]:
        """The project's functions that the expression may be, or be taken from a table of."""
        found = []
        for source in (source for source in self.sources(ref) if isinstance(source, Ref)):
            if isinstance(source.node, FUNCTIONS):
                found.append(source)
            elif depth < MAX_TABLE_DEPTH:
                for inner in _holders(source, inside_a_table=depth > 0):
                    found += self.functions(Ref(source.module, inner), depth + 1)
        return list(dict.fromkeys(found))

    def _callees(self, call: Ref) -> list[Ref]:
        """The project's functions and classes that a call may reach."""
        assert isinstance(call.node, ast.Call)
        module, function = call.module, call.node.func
        found = [
            callee
            for callee in callees(self.project, module, call.node)
            if isinstance(callee, Ref) and isinstance(callee.node, (*FUNCTIONS, ast.ClassDef))
        ]
        if found or self.is_external(Ref(module, function)):
            return found
        if not isinstance(function, ast.Attribute):
            if last_name(function) == "cls":
                return self.class_around(call)
            return self.functions(Ref(module, function))
        owner = function.value
        if last_name(owner.func if isinstance(owner, ast.Call) else owner) in ("self", "super"):
            classes = self.class_around(call)
        else:
            classes = self._classes_of(Ref(module, owner))
        methods = [method for found in classes for method in self.methods(found, function.attr)]
        return methods or self._namesakes(function.attr)

    def _classes_of(self, instance: Ref) -> list[Ref]:
        return [
            made
            for value in possible_values(self.project, instance.module, instance.node)
            if isinstance(value, Ref) and isinstance(value.node, ast.Call)
            for made in self.project.origins(value.module, value.node.func)
            if isinstance(made, Ref) and isinstance(made.node, ast.ClassDef)
        ]

    def _namesakes(self, name: str) -> list[Ref]:
        if name in _COMMON_METHODS:
            return []
        definition = f"def {name}("
        if len(self._holding(definition)) > MAX_NAMESAKES:
            return []
        return [
            Ref(module, binding.node)
            for module in self.modules_matching(definition)
            for binding in module.scopes.everywhere(name)
            if isinstance(binding.scope, ast.ClassDef) and isinstance(binding.node, FUNCTIONS)
        ]

    def class_around(self, ref: Ref) -> list[Ref]:
        above = ref.module.ancestors(ref.node)
        return [Ref(ref.module, node) for node in above if isinstance(node, ast.ClassDef)][:1]

    def _family(self, owner: Ref) -> list[Ref]:
        """A class, its ancestors and its descendants: all that may share an instance with it."""
        ancestors, descendants = [owner], [owner]
        for known in ancestors:
            assert isinstance(known.node, ast.ClassDef)
            for base in (b.value if isinstance(b, ast.Subscript) else b for b in known.node.bases):
                for origin in self.project.origins(known.module, base):
                    if isinstance(origin, Ref) and isinstance(origin.node, ast.ClassDef):
                        ancestors += [origin] * (origin not in ancestors)
        for known in descendants:
            for use in self.uses(known):
                child = Ref(use.module, use.module.parents[use.node])
                if isinstance(child.node, ast.ClassDef) and child not in descendants:
                    descendants.append(child)
        return [*descendants, *ancestors[1:]]

    def methods(self, owner: Ref, name: str | None = None) -> list[Ref]:
        return [
            Ref(relative.module, node)
            for relative in self.family(owner)
            for node in ast.iter_child_nodes(relative.node)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            if name in (None, node.name)
        ]

    def _sources(self, ref: Ref, depth: int = 0) -> list[Origin]:
        """Like `possible_values`, and on from a parameter to what its callers pass."""
        found: list[Origin] = []
        for value in possible_values(self.project, ref.module, ref.node):
            is_parameter = isinstance(value, Ref) and isinstance(value.node, ast.arg)
            passed = []
            if isinstance(value, Ref) and is_parameter and depth < MAX_DEPTH:
                passed = list(self._arguments(value))
            found += [s for argument in passed for s in self.sources(argument, depth + 1)]
            found += [] if passed else [value]
        return list(dict.fromkeys(found))

    def _arguments(self, parameter: Ref) -> Iterator[Ref]:
        module, name = parameter.module, parameter.node
        function = module.parents[module.parents[name]]
        assert isinstance(name, ast.arg) and isinstance(function, FUNCTIONS)
        signature, positions = function.args, passed_parameters(Ref(module, function))
        defaults = [
            *zip(reversed(parameters(function)), reversed(signature.defaults), strict=False),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ]
        yield from (Ref(module, value) for owner, value in defaults if owner is name and value)
        for use in self.mentions(Ref(module, function)):
            if call := call_of(use.module, use.node):
                by_position = dict(zip(positions, call.args, strict=False))
                if argument := by_position.get(name) or keyword(call, name.arg):
                    yield Ref(use.module, argument)

    def extra_keywords(self, parameter: Ref) -> dict[str, Ref]:
        """What callers pass by name to the function that has this `**parameter`."""
        module = parameter.module
        return {
            argument.arg: Ref(use.module, argument.value)
            for use in self.mentions(Ref(module, module.parents[module.parents[parameter.node]]))
            if (call := call_of(use.module, use.node))
            for argument in call.keywords
            if argument.arg
        }

    def grows(self, display: Ref) -> bool:
        """Whether a list is assigned to a name, and added to through it."""
        parent = display.module.parents[display.node]
        targets = getattr(parent, "targets", [getattr(parent, "target", parent)])
        return any(
            last_name(use.module.parents[use.node]) in ("append", "extend", "insert")
            for target in targets
            for use in self.uses(Ref(display.module, target))
        )

    def mentions(self, function: Ref) -> list[Ref]:
        module, name = function.module, getattr(function.node, "name", "")
        owner = module.parents[function.node]
        if not isinstance(owner, ast.ClassDef):
            return self.uses(function)
        if name == "__init__":
            return self.uses(Ref(module, owner))
        return [
            Ref(user, attribute)
            for user in (module, *self.project.importers(module.path))
            for attribute in user.nodes(ast.Attribute)
            if attribute.attr == name
        ]

    def _texts(self, ref: Ref, depth: int = 0) -> tuple[frozenset[str], bool]:
        """The texts that an expression may be or hold, and whether those are all."""
        texts: set[str] = set()
        complete = True
        for source in self.sources(ref):
            if not isinstance(source, Ref):
                known = isinstance(source, External) and source.name.endswith(("END", "START"))
                complete &= known
            elif isinstance(source.node, ast.Constant):
                texts |= {source.node.value} if isinstance(source.node.value, str) else set()
            elif depth < MAX_DEPTH and (parts := _text_parts(source)) is not None:
                for part in parts:
                    more, whole = self.texts(Ref(source.module, part), depth + 1)
                    texts, complete = texts | more, complete and whole
            else:
                complete = False
        return frozenset(texts), complete


def _holders(source: Ref, inside_a_table: bool) -> list[ast.expr]:
    """The expressions in which a function may stand, if `source` is to be that function."""
    node = source.node
    if isinstance(node, ast.Call):
        name = last_name(node.func)
        if isinstance(node.func, ast.Attribute) and name in ("get", "items", "values"):
            return [node.func.value, *node.args[1:]]
        return node.args[:1] if name in ("partial", "RunnableLambda", "enumerate") else []
    if isinstance(node, ast.Subscript):
        return [node.value]
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        binder = next(n for n in source.module.ancestors(node) if not isinstance(n, ast.Tuple))
        if isinstance(binder, ast.For | ast.comprehension):
            return [binder.iter]
        return [binder.value] if isinstance(binder, ast.Assign) else []
    if inside_a_table and isinstance(node, ast.Dict):
        return node.values
    return node.elts if inside_a_table and isinstance(node, ast.List | ast.Tuple) else []


def _text_parts(source: Ref) -> list[ast.expr] | None:
    node, parent = source.node, source.module.parents.get(source.node)
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return node.elts
    if isinstance(node, ast.Dict):
        return [key or value for key, value in zip(node.keys, node.values, strict=True)]
    if isinstance(node, ast.JoinedStr):
        return node.values
    if isinstance(node, ast.Starred | ast.FormattedValue):
        return [node.value]
    if isinstance(node, ast.BinOp):
        return [node.left, node.right]
    if isinstance(node, ast.Call) and last_name(node.func) in _COLLECTIONS:
        return node.args
    if isinstance(node, ast.Attribute) and node.attr == "value":
        return [node.value]
    if isinstance(parent, ast.For | ast.comprehension) and parent.target is node:
        return [parent.iter]
    return None
