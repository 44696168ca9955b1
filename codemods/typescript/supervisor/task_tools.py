"""Writes workers as plain tool functions that take a request, and need no helper module."""

import re

from codemods.typescript.supervisor.option_code import OptionCode
from codemods.typescript.supervisor.workers import LocalWorker

DESCRIPTION = "Ask another agent for help."
REQUEST = "What to do, with every fact that it needs."


class TaskTools:
    """Writes the tools of `--context task`.

    Each of the `named` workers gets a constant. Any others are mapped to tools in the call.
    """

    def __init__(
        self, options: OptionCode, full_history: bool, named: list[LocalWorker] | None
    ) -> None:
        self._options, self._full_history = options, full_history
        self._quoted = options.style.quoted
        self.named = {worker.variable: worker for worker in named or []}
        self._constants: dict[str, str] = {}
        self.definitions: list[str] = []

    def constant_for(self, variable: str) -> str:
        """Name the constant that holds a worker's tool, and define it the first time."""
        if variable in self._constants:
            return self._constants[variable]
        worker, options = self.named[variable], self._options
        words = re.split(r"[\s_-]+", worker.name)
        wanted = "ask" + "".join(word[:1].upper() + word[1:] for word in words)
        constant = options.file.imports.local_name(options.near, wanted)
        name = self._quoted("transfer_to_" + "_".join(worker.name.lower().split()))
        code = self._tool(variable, name, is_described=worker.is_described)
        self.definitions.append(f"const {constant} = {code}{options.style.semicolon}")
        self._constants[variable] = constant
        return constant

    def function(self, agent: str) -> tuple[str, str]:
        """Write the parameter and the body of a function from a worker to its tool."""
        options, parameter = self._options, agent
        if options.call.expr.source.typed:
            runnable = options.imported("@langchain/core/runnables", "Runnable", is_type=True)
            parameter = f"{agent}: {runnable} & {options.settings(**{'description?': 'string'})}"
        name = (
            f"`transfer_to_${{{agent}.name}}`.toLowerCase().replace(/\\s+/g, {self._quoted('_')})"
        )
        return parameter, self._tool(agent, name, is_described=True)

    def _tool(self, agent: str, name: str, *, is_described: bool) -> str:
        options = self._options
        comma = "," if options.layout.trailing_comma else ""
        given = f"\n{self._action(agent)},\n{self._fields(agent, name, is_described, comma)}{comma}"
        return f"{options.imported('@langchain/core/tools', 'tool')}({options.indented(given)}\n)"

    def _action(self, agent: str) -> str:
        """Write the function that asks the worker, and returns its answer."""
        options, end = self._options, self._options.style.semicolon
        request, config, result = (_beside(agent, name) for name in ("request", "config", "result"))
        if self._full_history:
            transcript = options.imported("@langchain/core/messages", "getBufferString")
            answer = f"{transcript}({result}.messages.slice(1))"
        else:
            answer = f"{result}.messages[{result}.messages.length - 1]?.text"
        message = options.settings(role=self._quoted("user"), content=request)
        state = options.settings(messages=f"[{message}]")
        body = options.indented(
            f"\nconst {result} = await {agent}.invoke({state}, {config}){end}\nreturn {answer}{end}"
        )
        return f"async ({options.settings(request=request)}, {config}) => {{{body}\n}}"

    def _fields(self, agent: str, name: str, is_described: bool, comma: str) -> str:
        """Write the tool's name, description and schema."""
        options, zod = self._options, self._options.imported("zod", "z")
        description = self._quoted(DESCRIPTION)
        if is_described:
            description = f"{agent}.description ?? {description}"
        shape = options.settings(request=f"{zod}.string().describe({self._quoted(REQUEST)})")
        fields = f"\nname: {name},\ndescription: {description},\nschema: {zod}.object({shape})"
        return f"{{{options.indented(fields)}{comma}\n}}"


def _beside(agent: str, name: str) -> str:
    """Choose a local name that does not hide the worker's own constant."""
    return f"{name}_" if agent.partition(".")[0] == name else name
