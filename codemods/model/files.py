"""The kinds of file that hold source."""

from codemods.model.tree import SourceTree, UnreadableFile

PYTHON_ENDINGS = (".py", ".pyi", ".pyw", ".ipynb")
SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
# A file that matters has one of these. The plainest Python helpers do not name LangGraph.
SIGNS_OF_AGENTS = (b"langgraph", b"subagent_tool")
# The second is the first release's, in Python.
_HELPER_MARKS = (
    b"Written by supervisor-migrate",
    b"Runs agents under a supervising `create_agent`",
)


def holds_helpers(tree: SourceTree, path: str) -> bool:
    """Whether an earlier run wrote the file."""
    start = bytes_of(tree, path)[:400]
    return any(mark in start for mark in _HELPER_MARKS)


def bytes_of(tree: SourceTree, path: str) -> bytes:
    """Read a file. One that cannot be read gives no bytes."""
    try:
        return tree.read(path)
    except UnreadableFile:
        return b""
