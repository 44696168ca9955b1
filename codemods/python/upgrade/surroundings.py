"""What a search of a project's bytes says about code that could tell two agents apart."""

import posixpath
import re
from functools import cached_property

from codemods.model.files import PYTHON_ENDINGS
from codemods.model.tree import folders_above
from codemods.python.project import Project
from codemods.python.upgrade.app_files import contents

_NEEDLES = ([b'agent"', b"agent'", b"agent\\"], [b"langgraph", b"langchain"])
# Followed by a colon, it is a key that is written, or a notebook's output.
_NODE_NAME = re.compile(rb"""["']agent\\?["'](?!:(?![ \t]*(?:\r?\n|\\n|#)))""")
_SEES_NODES = re.compile(rb"stream(?!lit)|langgraph_node|get_state|as_node|goto|\.nodes\b")
_OBJECTIONS = {
    re.compile(rb"return_direct\s*(?::\s*bool\s*)?=(?!\s*False)"): (
        "has a `return_direct` tool, and `create_agent` goes on if another is called with it"
    ),
    re.compile(
        rb"langgraph\.checkpoint\.(?!memory|base|serde)|langgraph_checkpoint_[a-z]|\(Base"
        rb"CheckpointSaver"
    ): ("stores threads, and one may be paused at the node `agent`, which would be named `model`"),
    re.compile(rb"""["'][\w.]*create_react_agent\\?["']\s*[,)]"""): (
        "may patch `create_react_agent`"
    ),
}


def files_to_search(project: Project) -> list[str]:
    found = (project.tree.containing(needles, PYTHON_ENDINGS) for needles in _NEEDLES)
    return sorted({path for paths in found for path in paths})


class Surroundings:
    """`paths` are one project's share of `files_to_search`."""

    def __init__(self, project: Project, paths: list[str]) -> None:
        self._tree = project.tree
        self._files = {path: contents(project, path) for path in paths}

    @cached_property
    def has_tool_nodes(self) -> bool:
        return any(b"ToolNode(" in data for data in self._files.values())

    @cached_property
    def has_own_retriever(self) -> bool:
        return any(re.search(rb"def a?get_relevant_documents", d) for d in self._files.values())

    def why_workers_stay(self, path: str) -> str:
        for folder in folders_above(path):
            if self._tree.exists(settings := posixpath.join(folder, "langgraph.json")):
                return f"{settings} serves it to clients that may know its node `agent` by name"
        return self._objection

    @cached_property
    def _objection(self) -> str:
        for path, data in self._files.items():
            if _NODE_NAME.search(data) and _SEES_NODES.search(data):
                return f"{path} may know its node `agent`, which would be named `model`"
            for pattern, objection in _OBJECTIONS.items():
                if pattern.search(data):
                    return f"{path} {objection}"
        return ""
