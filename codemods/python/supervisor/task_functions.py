"""`--context task` as LangChain teaches it: a plain tool function for each worker."""

import ast
import re
import textwrap
from dataclasses import dataclass, field
from typing import Literal

from codemods.python.calls import SupervisorCall
from codemods.python.editing.file_editor import FileEditor
from codemods.python.editing.layout import Copied, Part, call
from codemods.python.scopes import LOOPS

RunStyle = Literal["sync", "async", "both"]
_ADVICE = "Give every fact: it sees nothing else."
_PLAIN_NAME = re.compile(r"[\w -]+")
_LOCAL_NAMES = ("request", "result", "config")


@dataclass
class TaskFunctions:
    """Writes the functions that are asked for. They go above the supervisor's statement."""

    editor: FileEditor
    supervisor: SupervisorCall
    near: ast.alias
    prefix: str
    full_history: bool
    run_style: RunStyle
    # On Python 3.10, an async function must hand the run's config on itself.
    passes_config: bool = False
    is_type_checked: bool = False
    definitions: list[str] = field(default_factory=list)
    _factory: str = ""

    def tool_for(self, agent: Part) -> Part:
        """Return the tool for a worker: its own function, or else a call of a factory."""
        name = self._settled_name(agent)
        tool = self.prefix + "_".join(name.lower().split())
        if not (_PLAIN_NAME.fullmatch(name) and _PLAIN_NAME.fullmatch(tool)):
            return call(self._factory or self._define_factory(), agent)
        assert isinstance(agent, Copied)
        function = self._variable(re.sub(r"\W|^(?=\d)", "_", tool))
        self.definitions += self._functions(
            function,
            ast.unparse(agent.node),
            tool_arguments="" if function == tool else f'"{tool}"',
            docstring=f"Ask agent '{name}' for help. {_ADVICE}",
        )
        return function

    def _settled_name(self, agent: Part) -> str:
        """Return the worker's name, if it is known and its variable never gets another value.

        A function reads that variable only when it is called.
        """
        module = self.editor.module
        variable = agent.node if isinstance(agent, Copied) else None
        if not isinstance(variable, ast.Name) or variable.id in _LOCAL_NAMES:
            return ""
        names = {worker.expression.node: worker.name for worker in self.supervisor.workers}
        if variable not in names:
            return ""
        is_in_loop = any(isinstance(outer, LOOPS) for outer in module.ancestors(variable))
        if is_in_loop or len(module.scopes.visible(variable.id, variable)) != 1:
            return ""
        return names[variable] or ""

    def _define_factory(self) -> str:
        self._factory = self._variable("task_tool")
        signature = "(agent)"
        if self.is_type_checked:
            anything = self._imported("typing", "Any")
            signature = f"(agent: {anything}) -> {anything}"
        prefix = repr(self.prefix).replace("'", '"')
        opening = (
            '"""Make a tool that gives `agent` a written request."""\n'
            f'name = {prefix} + "_".join(agent.name.lower().split())\n'
            f"about = f\"Ask agent '{{agent.name}}' for help. {_ADVICE}\""
        )
        functions = self._functions("ask", "agent", tool_arguments="name, description=about")
        body = textwrap.indent("\n\n".join([opening, *functions, "return ask"]), "    ")
        self.definitions.append(f"def {self._factory}{signature}:\n{body}")
        return self._factory

    def _functions(
        self, function: str, agent: str, tool_arguments: str, docstring: str = ""
    ) -> list[str]:
        """Write the tool's function, and an async twin if the app runs in both ways."""
        decorator = "@" + self._imported("langchain.tools", "tool")
        if tool_arguments:
            decorator += f"({tool_arguments})"
        first = self._function(function, agent, self.run_style == "async", docstring)
        if self.run_style != "both":
            return [f"{decorator}\n{first}"]

        is_in_factory = not docstring
        twin = f"{function}_async" if is_in_factory else self._variable(f"{function}_async")
        assignment = f"{function}.coroutine = {twin}"
        if self.is_type_checked:
            assignment += "  # type: ignore[attr-defined]"
        return [f"{decorator}\n{first}", self._function(twin, agent, is_async=True), assignment]

    def _function(self, name: str, agent: str, is_async: bool, docstring: str = "") -> str:
        parameters, arguments = "request: str", '{"messages": [("user", request)]}'
        if self.passes_config:
            config_type = self._imported("langchain_core.runnables", "RunnableConfig")
            parameters += f", config: {config_type}"
            arguments += ", config"
        keyword, run = ("async def", f"await {agent}.ainvoke")
        if not is_async:
            keyword, run = ("def", f"{agent}.invoke")

        lines = [f"{keyword} {name}({parameters}) -> str:"]
        if docstring:
            lines.append(f'    """{docstring}"""')
        lines += [f"    result = {run}({arguments})", f"    return {self._answer()}"]
        return "\n".join(lines)

    def _answer(self) -> str:
        if self.full_history:
            transcript = self._imported("langchain_core.messages", "get_buffer_string")
            return f'{transcript}(result["messages"][1:])'
        text = 'result["messages"][-1].text'
        return f"str({text})" if self.is_type_checked else text

    def _variable(self, name: str) -> str:
        return self.editor.names.variable(name, "supervisor", self.supervisor.node)

    def _imported(self, source: str, name: str) -> str:
        return self.editor.imported(source, name, self.near)
