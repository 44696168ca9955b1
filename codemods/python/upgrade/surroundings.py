"""Searches the bytes of some files for what could tell two kinds of agent apart."""

import posixpath
import re

from codemods.model.findings import Location
from codemods.python.import_paths import module_stem
from codemods.python.project import PythonCodebase
from codemods.python.upgrade.app_files import contents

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


def patch_of_react_agent(path: str) -> re.Pattern[bytes]:
    """Return the pattern of a mock's target that replaces `create_react_agent` in this file."""
    name = re.escape(posixpath.basename(module_stem(path)))
    target = rf"(?:[\w.]*\b(?:{name}|prebuilt|chat_agent_executor)\.)?create_react_agent"
    return re.compile(rf"""["']{target}\\?["']\s*[,)]""".encode(errors="replace"))


class Surroundings:
    """Some files, and the results of the searches in them so far."""

    def __init__(self, project: PythonCodebase, paths: list[str]) -> None:
        self._project, self._paths = project, paths
        self._found: dict[re.Pattern[bytes], Location | None] = {}

    def find(self, pattern: re.Pattern[bytes]) -> Location | None:
        """Return the first place that matches."""
        if pattern not in self._found:
            self._found[pattern] = self._first(pattern)
        return self._found[pattern]

    def _first(self, pattern: re.Pattern[bytes]) -> Location | None:
        for path in self._paths:
            data = contents(self._project, path)
            if found := pattern.search(data):
                return Location(path, data.count(b"\n", 0, found.start()) + 1)
        return None
