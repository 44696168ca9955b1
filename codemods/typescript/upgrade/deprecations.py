"""The rule `deprecations`: rewrite what LangGraph 1.x deprecates, and name what must stay."""

from collections.abc import Iterator

from codemods.knowledge.codes.upgrade import DEPRECATED
from codemods.knowledge.packages import npm
from codemods.knowledge.packages.deprecations import (
    SCRIPT_ENTRY,
    SCRIPT_FINISH,
    SCRIPT_NAMES_THAT_STAY,
)
from codemods.model.findings import Finding
from codemods.typescript.editing.editor import Editor
from codemods.typescript.links import links
from codemods.typescript.packages import package_name
from codemods.typescript.syntax import Script, arguments, call_of, field

DEPRECATED_WORDS = (*SCRIPT_NAMES_THAT_STAY, SCRIPT_ENTRY, SCRIPT_FINISH)


def deprecated_imports(source: Script) -> Iterator[Finding]:
    """Yield a finding for each deprecated name that a file imports from LangGraph."""
    for link in source.derived(links):
        reason = SCRIPT_NAMES_THAT_STAY.get(link.name)
        if reason and package_name(link.module) == npm.GRAPH:
            message = f"LangGraph 1.x deprecates `{link.name}`. It stays, since {reason}."
            yield DEPRECATED.at(source.location(link.node), message)


def write_edges(editor: Editor) -> None:
    """Turn `setEntryPoint(a)` and `setFinishPoint(b)` into the edges that they add."""
    source, quoted = editor.source, editor.style.quoted
    # Webpack and others have such methods too.
    if not any(source.words("StateGraph")):
        return
    for method in (SCRIPT_ENTRY, SCRIPT_FINISH):
        for word in source.words(method):
            member = word.parent
            call = call_of(member) if member and field(member, "property") == word else None
            if not call or len(arguments(call)) != 1:
                continue
            (node,) = arguments(call)
            editor.replace(word, "addEdge")
            if method == SCRIPT_ENTRY:
                editor.splice(node.start_byte, node.start_byte, f"{quoted('__start__')}, ")
            else:
                editor.splice(node.end_byte, node.end_byte, f", {quoted('__end__')}")
