"""Where a value goes when it is the argument of a call."""

import ast
from dataclasses import replace

from codemods.python.couplings.flow import Facts, Flow, elements
from codemods.python.couplings.links import passed_parameters
from codemods.python.couplings.shapes import Kind, Step, Value
from codemods.python.couplings.usage import last_name
from codemods.python.project import Ref
from codemods.python.scopes import FUNCTIONS
from codemods.python.values import keyword

MAX_CALLS = 3

_GIVE_IT_BACK = {
    *("list", "tuple", "set", "frozenset", "dict", "str", "reversed", "sorted", "iter", "aiter"),
    *("filter", "cast", "copy", "deepcopy", "deque", "islice", "chain", "tqdm", "getattr", "get"),
    *("run", "run_until_complete", "wait_for", "create_task", "ensure_future", "shield"),
    *("closing", "aclosing", "sync_to_async", "async_to_sync", "make_async", "partial", "join"),
    *("convert_to_messages", "convert_to_openai_messages", "trim_messages", "filter_messages"),
    *("add_messages", "jsonable_encoder", "dumps", "loads", "compile", "Command"),
    *("messages_to_dict", "message_to_dict", "dumpd", "vars", "asdict", "merge_message_runs"),
    *("model_validate", "parse_obj", "as_completed"),
}
_GIVE_AN_ELEMENT = {"next", "anext", "max", "min", "enter_context", "enter_async_context"}
_ADD_AN_ELEMENT = {"append", "appendleft", "add", "insert", "put", "put_nowait"}
# These call the function that they are given, with the arguments that follow it.
CALLERS = {"to_thread", "run_in_executor", "run_in_threadpool", "run_sync", "submit", "Depends"}
_CALL_LATER = {*CALLERS, "partial", "add_task"}
_ONLY_LOOK = {"isinstance", "hasattr", "len", "type", "bool", "id", "repr", "callable", "print"}
_FOLLOWED = {*_GIVE_IT_BACK, *_GIVE_AN_ELEMENT, *_ADD_AN_ELEMENT, *_CALL_LATER, *_ONLY_LOOK}
_FOLLOWED |= {"enumerate", "zip", "gather", "extend", "update", "setdefault", "setattr", "map"}
# A library that is given one of these most likely gives back a wrapper of it.
_WRAPPED = (Kind.BUILDER, Kind.GRAPH, Kind.JUMP, Kind.BOUND_WORKER, Kind.RAN)


class Passing:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._links = flow, flow.links

    def leaves_the_project(self, call: Ref) -> bool:
        assert isinstance(call.node, ast.Call)
        return last_name(call.node.func) not in _FOLLOWED and not self._links.callees(call)

    def onward(self, argument: Ref, call: ast.Call, value: Value) -> Facts:
        site = Ref(argument.module, call)
        if last_name(call.func) in _ONLY_LOOK:
            if last_name(call.func) == "type" and value.is_a(Kind.MESSAGE):
                yield site, value.to(Kind.ROLE)
            return
        callees = self._links.callees(site)
        for callee in callees:
            if isinstance(callee.node, ast.ClassDef):
                yield from self._construct(callee, argument, call, value)
            else:
                entered = replace(value, calls=(*value.calls, site)[-MAX_CALLS:])
                yield from self._enter(callee, argument, call, entered)
        if not callees:
            yield from self._to_library(argument, call, value)
            yield from self._to_callback(argument, call, value)

    def _enter(
        self, function: Ref, argument: Ref, call: ast.Call, value: Value, skipped: int = 0
    ) -> Facts:
        assert isinstance(function.node, FUNCTIONS)
        signature, positions = function.node.args, passed_parameters(function)
        named = {parameter.arg: parameter for parameter in (*positions, *signature.kwonlyargs)}
        parent = argument.module.parents[argument.node]
        given: list[tuple[ast.arg | None, Value]]
        if isinstance(parent, ast.keyword):
            pairs = [(parent.arg, value)] if parent.arg else value.opened()
            given = [
                (named[key], part) if key in named else (signature.kwarg, part.inside(key))
                for key, part in pairs
                if isinstance(key, str)
            ]
        elif isinstance(argument.node, ast.Starred):
            given = [(parameter, part) for parameter in positions for part in elements(value)]
            given.append((signature.vararg, value))
        else:
            index = [*map(id, call.args)].index(id(argument.node)) - skipped
            fits = index < len(positions)
            given = [
                (positions[index], value) if fits else (signature.vararg, value.inside(Step.ANY))
            ]
        for parameter, part in given:
            if parameter:
                yield from self._flow.bind(Ref(function.module, parameter), part)

    def _construct(self, made: Ref, argument: Ref, call: ast.Call, value: Value) -> Facts:
        initializers = self._links.methods(made, "__init__")
        for initializer in initializers:
            yield from self._enter(initializer, argument, call, value)
        if initializers:
            return
        # A dataclass, a model or a typed dictionary.
        parent = argument.module.parents[argument.node]
        fields = [
            last_name(statement.target)
            for statement in ast.iter_child_nodes(made.node)
            if isinstance(statement, ast.AnnAssign)
        ]
        by_position = dict(zip(map(id, call.args), fields, strict=False))
        field = (
            parent.arg if isinstance(parent, ast.keyword) else by_position.get(id(argument.node))
        )
        instance = value.inside(field) if field else value
        yield Ref(argument.module, call), instance
        yield from self._flow.to_methods(made, instance)

    def _to_library(self, argument: Ref, call: ast.Call, value: Value) -> Facts:
        module, name = argument.module, last_name(call.func)
        site, parent = Ref(module, call), module.parents[argument.node]
        owner = Ref(module, call.func.value) if isinstance(call.func, ast.Attribute) else None
        field = parent.arg if isinstance(parent, ast.keyword) else None
        if name in CALLERS:
            for result in (part for step, part in value.opened() if step is Step.CALL):
                yield site, result
                yield from self._flow.annotated(site, result)
        elif name == "map":
            yield from ((site, v.inside(Step.ANY)) for s, v in value.opened() if s is Step.CALL)
        elif name == "reversed" and value.kind in (Kind.MESSAGES, Kind.MESSAGE):
            yield site, replace(value, backwards=not value.backwards)
        elif name in _GIVE_AN_ELEMENT:
            yield from ((site, element) for element in elements(value))
        elif name in ("enumerate", "zip"):
            index = 1 if name == "enumerate" or argument.node in call.args[1:] else 0
            yield from ((site, element.inside(Step.ANY, index)) for element in elements(value))
        elif name == "gather":
            yield site, value if isinstance(argument.node, ast.Starred) else value.inside(Step.ANY)
        elif owner and (name in _ADD_AN_ELEMENT or (name == "set" and len(call.args) == 1)):
            yield from self._flow.store(owner, value.inside(Step.ANY))
        elif owner and name in ("extend", "update"):
            yield from self._flow.store(owner, value.inside(field) if field else value)
        elif name in ("set", "setdefault", "setattr") and argument.node in call.args[1:][-1:]:
            holder = Ref(module, call.args[0]) if name == "setattr" else owner or site
            yield from self._flow.store(
                holder, value.inside(self._flow.key(Ref(module, call.args[-2])))
            )
        elif field and name in ("dict", "SimpleNamespace"):
            yield site, value.inside(field)
        elif name in ("get", "getattr") and argument.node is call.args[0] if call.args else False:
            return
        elif name in _GIVE_IT_BACK:
            keys = [part.inside(Step.ANY) for step, part in value.opened() if step is Step.KEY]
            lists = name in ("list", "tuple", "set", "sorted", "iter")
            yield site, keys[0] if keys and lists else value
        elif value.kind in _WRAPPED:
            yield site, value

    def _to_callback(self, argument: Ref, call: ast.Call, value: Value) -> Facts:
        module, name = argument.module, last_name(call.func)
        if name in ("map", "filter", "sorted", "max", "min", "groupby") and call.args:
            callback = call.args[0] if name in ("map", "filter") else keyword(call, "key")
            for function in self._links.functions(Ref(module, callback)) if callback else ():
                for first in passed_parameters(function)[:1]:
                    for element in elements(value):
                        yield from self._flow.bind(Ref(function.module, first), element)
        elif name in _CALL_LATER:
            index = 1 if name == "run_in_executor" else 0
            if argument.node in call.args[: index + 1] or len(call.args) <= index:
                return
            for function in self._links.functions(Ref(module, call.args[index])):
                yield from self._enter(function, argument, call, value, skipped=index + 1)
        elif (target := keyword(call, "target")) and argument.node is keyword(call, "args"):
            for function in self._links.functions(Ref(module, target)):
                for index, parameter in enumerate(passed_parameters(function)):
                    for part in (v for step, v in value.opened() if step in (index, Step.ANY)):
                        yield from self._flow.bind(Ref(function.module, parameter), part)
