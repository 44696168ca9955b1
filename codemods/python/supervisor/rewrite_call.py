"""Replaces one call of `create_supervisor` in its file."""

import ast
from dataclasses import dataclass, replace

from codemods.knowledge.codes.couplings import INNER_NODE
from codemods.knowledge.codes.sites import UNUSUAL_STATE
from codemods.model.sites import Site
from codemods.model.tree import UnreadableFile
from codemods.python.calls import SupervisorCall
from codemods.python.editing import statements
from codemods.python.editing.layout import Copied, Group, Item, Part, printed
from codemods.python.editing.style import comments_in
from codemods.python.editor import ModuleEditor
from codemods.python.project import Project
from codemods.python.supervisor.arguments import (
    Argument,
    Arguments,
    copied,
    read_arguments,
    read_call,
)
from codemods.python.supervisor.compiling import Compile, absorbable_compile
from codemods.python.supervisor.evaluation import (
    Purity,
    can_hoist_from,
    is_faithful,
    purity,
    repeated_unknown_names,
)
from codemods.python.supervisor.library import OPTIONS
from codemods.python.supervisor.new_call import Library, NewCall
from codemods.python.supervisor.traits import Traits
from codemods.python.syntax import parse


@dataclass
class CallRewriter:
    project: Project
    editor: ModuleEditor
    call: SupervisorCall
    site: Site
    traits: Traits
    near: ast.alias
    as_tasks: bool
    held_below_v1: bool

    def rewrite(self) -> bool:
        """Returns whether the options could be translated now, and not only at run time."""
        editor, node = self.editor, self.call.node
        look, written = read_call(editor, node)
        arguments = read_arguments(self.project, editor, self.call, written)
        hoisted = (
            None
            if arguments is None or _is_ambiguous(arguments, self.site)
            else self._to_hoist(arguments)
        )
        editor.release(node.func)
        if arguments is None or hoisted is None:
            look.items = [Item([copied(editor, w, w.node)], w.above, w.beside) for w in written]
            self._write(self._translated_at_run_time(look), None, [])
            return False
        names = Library(lambda name: editor.helper(name, self.near), self._create_agent)
        hoisted = self._with_repeated(hoisted, arguments)
        lines = [self._hoist(argument) for argument in hoisted]
        source = Arguments(editor, arguments)
        group = self._build(source, names)
        group = replace(look, opening=group.opening, items=group.items)
        group.before_closing = [*source.orphaned_comments(), *look.before_closing]
        as_tools = self.site.target == "tools"
        absorbed = absorbable_compile(self.project, self.call) if as_tools else None
        if absorbed:
            self._absorb(absorbed.call, group)
        self._write([group, ".builder"] if as_tools and not absorbed else [group], absorbed, lines)
        return True

    def _create_agent(self) -> str:
        return self.editor.imported("langchain.agents", "create_agent", self.near)

    def _build(self, arguments: Arguments, names: Library) -> Group:
        used = {node.id for node in ast.walk(self.call.node) if isinstance(node, ast.Name)}
        variable = next(name for name in ("agent", "worker", "each_agent") if name not in used)
        new = NewCall(arguments, self.traits, names, self.editor.style, self.as_tasks, variable)
        if self.site.target == "tools":
            return new.as_tools()
        return new.as_graph(any(c.code in (INNER_NODE, UNUSUAL_STATE) for c in self.site.couplings))

    def _to_hoist(self, arguments: list[Argument]) -> list[Argument] | None:
        """The fewest leading arguments to evaluate into variables first. None if none will do."""
        module = self.editor.module
        varying = [argument for argument in arguments if purity(module, argument.value.node)]
        # `:=` may not stand in a comprehension, so it goes first.
        assigning = [
            a for a in varying if any(isinstance(n, ast.NamedExpr) for n in ast.walk(a.value.node))
        ]
        least = varying.index(assigning[-1]) + 1 if assigning else 0
        most = len(varying) if can_hoist_from(module, self.call.node) else 0
        choices = [[argument] for argument in varying[:most] if not least]
        for chosen in [
            varying[:least],
            *choices,
            *(varying[:n] for n in range(least + 1, most + 1)),
        ]:
            if len(chosen) > most:
                break
            trial = [_as_variable(a, a.name) if a in chosen else a for a in arguments]
            draft = self._build(Arguments(self.editor, trial), Library(str, lambda: ""))
            parts: list[Part] = [*(argument.value for argument in chosen), draft]
            if is_faithful(module, parts, [argument.value.node for argument in arguments]):
                return chosen
        return None

    def _with_repeated(self, hoisted: list[Argument], arguments: list[Argument]) -> list[Argument]:
        """Adds what could stand twice, but should not."""
        module = self.editor.module
        if not can_hoist_from(module, self.call.node):
            return hoisted
        draft = self._build(Arguments(self.editor, arguments), Library(str, lambda: ""))
        unknown = repeated_unknown_names(module, [draft])

        def is_worker_list(argument: Argument) -> bool:
            # A graph names its workers twice, and two copies of a list would drift apart.
            is_list = isinstance(argument.value.node, ast.List | ast.Tuple)
            return is_list and argument.name == "agents" and self.site.target == "graph"

        more = (a for a in arguments if is_worker_list(a) or a.value.node in unknown)
        return [*hoisted, *(argument for argument in more if argument not in hoisted)]

    def _hoist(self, argument: Argument) -> str:
        """The statement that evaluates the argument, which from now on is its variable."""
        editor, value = self.editor, argument.value
        indent = editor.module.indent_at(
            editor.module.start(editor.module.statement(self.call.node))
        )
        parts: list[Part] = [value] if _stands_alone(value.text) else ["(", value, ")"]
        if (
            "\n" in value.text
            or len(f"{indent}{argument.name} = {value.text}") > editor.style.width
        ):
            elements = Arguments(editor, [argument]).elements(argument.name)
            parts = [elements] if elements else parts
        code = printed(parts, editor.style, indent, editor.style.width)
        unused = argument.name not in OPTIONS
        variable = "" if unused else editor.names.choose(value.node, argument.name, "supervisor")
        argument.value, argument.is_hoisted = _as_variable(argument, variable).value, True
        if unused:
            return code if purity(editor.module, value.node) is Purity.ACTS else ""
        return f"{variable} = {code}"

    def _absorb(self, compile_call: ast.Call, group: Group) -> None:
        look, written = read_call(self.editor, compile_call)
        for entry in written:
            value = copied(self.editor, entry, entry.node)
            if not isinstance(entry.node, ast.keyword):
                group.items.append(Item(["checkpointer=", value], entry.above, entry.beside))
            elif entry.node.arg != "name":
                group.items.append(Item([value], entry.above, entry.beside))
            else:
                group.before_closing += filter(None, [*entry.above, entry.beside.strip()])
        group.before_closing += filter(None, [look.beside_opening.strip(), *look.before_closing])

    def _translated_at_run_time(self, options: Group) -> list[Part]:
        editor = self.editor
        if self.held_below_v1:
            options.items.append(Item(["tool_errors_to_model=True"]))
        if self.site.target == "graph":
            return [
                replace(options, opening=f"{editor.helper('supervisor_graph_from', self.near)}(")
            ]
        if self.as_tasks:
            options.items.append(Item([f"wrap={editor.helper('task_tool', self.near)}"]))
        opening = f"{editor.helper('supervisor_arguments', self.near)}("
        inner = replace(options, opening=opening, item_indent=None, closing_indent=None)
        return [Group(f"{self._create_agent()}(", [Item(["**", inner])], ")"), ".builder"]

    def _write(self, parts: list[Part], absorbed: Compile | None, hoisted: list[str]) -> None:
        editor, module = self.editor, self.editor.module
        start, end = (
            module.start(self.call.node),
            module.end(absorbed.call if absorbed else self.call.node),
        )
        if absorbed and absorbed.statements:
            first, second = absorbed.statements
            start = module.start(first)
            parts = [module.text[module.start(second) : module.start(absorbed.call)], *parts]
        for part in parts:
            if isinstance(part, Group):
                part.before_closing += comments_in(module.source(self.call.node.func))
        code = printed(
            parts, editor.style, module.indent_at(start), start - module.line_start(start)
        )
        if lines := [line for line in hoisted if line]:
            editor.add(statements.inserted_before(module, module.statement(self.call.node), lines))
        editor.replace(start, end, code)


def _as_variable(argument: Argument, variable: str) -> Argument:
    return replace(argument, value=Copied(ast.Name(variable), variable), is_hoisted=True)


def _stands_alone(code: str) -> bool:
    """Whether the expression can stand on its own, outside the brackets of the call."""
    try:
        parse(f"_ = {code}")
    except UnreadableFile:
        return False
    return True


def _is_ambiguous(arguments: list[Argument], site: Site) -> bool:
    """Whether one option falls back on another if it turns out to be None."""
    given = {a.name: a for a in arguments if not (a.literal and a.literal.value is None)}
    back = given.get("add_handoff_back_messages")
    if site.target == "graph" and back and not back.literal:
        return True
    return {"config_schema", "context_schema"} <= given.keys()
