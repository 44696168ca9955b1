"""Workers as plain tool functions that take a written request, with no helper module."""

import re

from codemods.typescript.supervisor.option_code import OptionCode
from codemods.typescript.supervisor.workers import LocalWorker

DESCRIPTION = "Ask another agent for help."
REQUEST = "What to do, with every fact that it needs."


class TaskTools:
    """`named` workers each get a constant. Any others are mapped to tools in the call."""

    def __init__(
        self, options: OptionCode, full_history: bool, named: list[LocalWorker] | None
    ) -> None:
        self._options, self._full_history = options, full_history
        self._quoted = options.style.quoted
        self.named = {worker.variable: worker for worker in named or []}
        self._constants: dict[str, str] = {}
        self.definitions: list[str] = []

    def constant_for(self, variable: str) -> str:
        if variable not in self._constants:
            worker, options = self.named[variable], self._options
            words = re.split(r"[\s_-]+", worker.name)
            wanted = "ask" + "".join(word[:1].upper() + word[1:] for word in words)
            constant = self._constants[variable] = options.file.imports.local_name(
                options.near, wanted
            )
            name = self._quoted("transfer_to_" + "_".join(worker.name.lower().split()))
            code = self._tool(variable, name, is_described=worker.is_described)
            self.definitions.append(f"const {constant} = {code}{options.style.semicolon}")
        return self._constants[variable]

    def function(self, agent: str) -> tuple[str, str]:
        """The parameter and the body of a function from a worker to its tool."""
        options, parameter = self._options, agent
        if options.call.expr.source.typed:
            runnable = options.imported("@langchain/core/runnables", "Runnable", is_type=True)
            parameter = f"{agent}: {runnable} & {options.settings(**{'description?': 'string'})}"
        name = (
            f"`transfer_to_${{{agent}.name}}`.toLowerCase().replace(/\\s+/g, {self._quoted('_')})"
        )
        return parameter, self._tool(agent, name, is_described=True)

    def _tool(self, agent: str, name: str, *, is_described: bool) -> str:
        options, quoted = self._options, self._quoted
        end, comma = options.style.semicolon, "," * options.layout.trailing_comma
        # These must not hide the worker's own constant.
        request, config, result = (
            f"{word}_" if agent.split(".")[0] == word else word
            for word in ("request", "config", "result")
        )
        answer = f"{result}.messages[{result}.messages.length - 1]?.text"
        if self._full_history:
            transcript = options.imported("@langchain/core/messages", "getBufferString")
            answer = f"{transcript}({result}.messages.slice(1))"
        asked = options.settings(role=quoted("user"), content=request)
        given = options.settings(messages=f"[{asked}]")
        zod = options.imported("zod", "z")
        fields = options.settings(request=f"{zod}.string().describe({quoted(REQUEST)})")
        lines = [
            f"\tasync ({options.settings(request=request)}, {config}) => {{",
            f"\t\tconst {result} = await {agent}.invoke({given}, {config}){end}",
            f"\t\treturn {answer}{end}",
            "\t},",
            "\t{",
            f"\t\tname: {name},",
            f"\t\tdescription: {f'{agent}.description ?? ' * is_described}{quoted(DESCRIPTION)},",
            f"\t\tschema: {zod}.object({fields.replace(chr(10), chr(10) + 2 * chr(9))}){comma}",
            f"\t}}{comma}",
        ]
        body = "\n".join(lines).replace("\t", options.layout.indent)
        return f"{options.imported('@langchain/core/tools', 'tool')}(\n{body}\n)"
