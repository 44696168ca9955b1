"""What a search of a project's bytes finds that could tell two kinds of agent apart."""

import re
from functools import cached_property

from codemods.model.findings import Location
from codemods.python.project import Project
from codemods.python.upgrade.app_files import contents

_AGENT = rb"""\\?["']agent\\?["']"""
# As a key that is read, in a comparison, or as the place to pause or go to.
NODE_NAME = re.compile(
    rb"(?:[\w)\]]\[|\.get\(|[=!]= ?|\bcase |(?:as_node|goto) ?= ?"
    rb"|(?:\bin |interrupt_\w+ ?= ?)[(\[{][^\n]{0,80}?)"
    + _AGENT
    + rb"|%b (?:(?:not )?in |[=!]=)" % _AGENT
)
SEES_NODES = re.compile(
    rb"stream(?!lit)|langgraph_node|get_state|as_node|goto|interrupt_|\.nodes\b"
)
INNER_NODES = re.compile(rb"subgraphs ?= ?True|langgraph_node|astream_events")
PATCHED = re.compile(rb"""["'][\w.]*create_react_agent\\?["']\s*[,)]""")
RETURN_DIRECT = re.compile(rb"return_direct\s*(?::\s*bool\s*)?=(?!\s*False)")
TOOL_NODE = re.compile(rb"ToolNode\(")
OWN_RETRIEVER = re.compile(rb"def a?get_relevant_documents")
BOUND_MODEL = re.compile(
    rb"\.(?:bind|bind_tools|with_config|with_fallbacks|with_retry|configurable_\w+)\("
    rb"|configurable_fields|def bind_tools\((?![^)]*(?:\*\*|tool_choice))"
)
CALLABLE_PROMPT = re.compile(
    rb"PromptTemplate|hub\.pull|pull_prompt|RunnableLambda|lambda state\b"
    rb"|def \w*prompt\w*\(\s*(?:self,\s*)?state\b"
)


class Surroundings:
    """Each search reads these files once."""

    def __init__(self, project: Project, paths: list[str]) -> None:
        self._project, self._paths = project, paths
        self._found: dict[re.Pattern[bytes], Location | None] = {}

    def find(self, pattern: re.Pattern[bytes]) -> Location | None:
        if pattern not in self._found:
            self._found[pattern] = self._first(pattern, self._paths)
        return self._found[pattern]

    @cached_property
    def reader_of_agent_node(self) -> Location | None:
        paths = [path for path in self._paths if SEES_NODES.search(contents(self._project, path))]
        return self._first(NODE_NAME, paths)

    def _first(self, pattern: re.Pattern[bytes], paths: list[str]) -> Location | None:
        for path in paths:
            data = contents(self._project, path)
            if found := pattern.search(data):
                return Location(path, data.count(b"\n", 0, found.start()) + 1)
        return None
