"""`--context task` as LangChain teaches it: a plain tool function for each worker."""

import ast
import re
from dataclasses import dataclass, field
from typing import Literal

from codemods.python.calls import SupervisorCall
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.layout import Copied, Part, call
from codemods.python.scopes import LOOPS

Style = Literal["sync", "async", "both"]
_ADVICE = "Give every fact: it sees nothing else."
_PLAIN_NAME = re.compile(r"[\w -]+")


@dataclass
class TaskFunctions:
    """Writes the functions that are asked for. They go above the supervisor's statement."""

    editor: FileEditor
    supervisor: SupervisorCall
    near: ast.alias
    prefix: str
    full_history: bool
    style: Style
    definitions: list[str] = field(default_factory=list)
    _factory: str = ""

    def tool_for(self, agent: Part) -> Part:
        names = {worker.expression.node: worker.name for worker in self.supervisor.workers}
        name = names.get(agent.node) if isinstance(agent, Copied) else None
        if not (isinstance(agent, Copied) and name and self._is_settled(agent.node)):
            return call(self._factory or self._define_factory(), agent)
        tool = self.prefix + "_".join(name.lower().split())
        if not (_PLAIN_NAME.fullmatch(name) and _PLAIN_NAME.fullmatch(tool)):
            return call(self._factory or self._define_factory(), agent)
        function = self._variable(re.sub(r"\W|^(?=\d)", "_", tool))
        about = f"Ask agent '{name}' for help. {_ADVICE}"
        label = "" if function == tool else f'"{tool}"'
        self.definitions += self._functions(function, ast.unparse(agent.node), label, about)
        return function

    def _is_settled(self, agent: ast.AST) -> bool:
        """A function reads a variable late, so it must never get another value."""
        module = self.editor.module
        if not isinstance(agent, ast.Name) or agent.id in ("request", "result"):
            return False
        bindings = module.scopes.visible(agent.id, agent)
        in_loop = any(isinstance(outer, LOOPS) for outer in module.ancestors(agent))
        return len(bindings) == 1 and not in_loop

    def _define_factory(self) -> str:
        self._factory = self._variable("task_tool")
        about = f"f\"Ask agent '{{agent.name}}' for help. {_ADVICE}\""
        functions = self._functions("ask", "agent", "name, description=about", "")
        body = [
            f'"""A tool that gives `agent` a written request."""\n'
            f'name = {self.prefix!r} + "_".join(agent.name.lower().split())\n'.replace("'", '"')
            + f"about = {about}",
            *functions,
            "return ask",
        ]
        lines = "\n\n".join(body).split("\n")
        indented = "\n".join(f"    {line}" if line else "" for line in lines)
        self.definitions.append(f"def {self._factory}(agent):\n{indented}")
        return self._factory

    def _functions(self, function: str, agent: str, label: str, about: str) -> list[str]:
        tool = self._imported("langchain.tools", "tool")
        answer = 'result["messages"][-1].text'
        if self.full_history:
            transcript = self._imported("langchain_core.messages", "get_buffer_string")
            answer = f'{transcript}(result["messages"][1:])'

        def define(name: str, is_async: bool, docstring: str = "") -> str:
            run = f"await {agent}.ainvoke" if is_async else f"{agent}.invoke"
            return (
                f"{'async ' * is_async}def {name}(request: str) -> str:\n"
                + (f'    """{docstring}"""\n' if docstring else "")
                + f'    result = {run}({{"messages": [("user", request)]}})\n'
                + f"    return {answer}"
            )

        decorator = f"@{tool}({label})" if label else f"@{tool}"
        functions = [f"{decorator}\n{define(function, self.style == 'async', about)}"]
        if self.style == "both":
            twin = f"{function}_async" if not about else self._variable(f"{function}_async")
            functions += [define(twin, True), f"{function}.coroutine = {twin}"]
        return functions

    def _variable(self, name: str) -> str:
        return self.editor.names.variable(name, "supervisor", self.supervisor.node)

    def _imported(self, source: str, name: str) -> str:
        return self.editor.imported(source, name, self.near)
