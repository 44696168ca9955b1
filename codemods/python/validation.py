"""The last look at a rewritten file, before it goes into the plan."""

from codemods.model.tree import UnreadableFile
from codemods.python.documents import Document, ScriptDocument
from codemods.python.notebooks import NotebookDocument
from codemods.python.source import Module


def validated(before: Module, after: bytes) -> bytes:
    """Return the edited file, or raise `UnreadableFile` if a part no longer parses."""
    document: Document = (NotebookDocument if before.is_notebook else ScriptDocument)(after)
    document.parsed()
    if _skipped_cells(document) > _skipped_cells(before.document):
        raise UnreadableFile("a cell would no longer parse")
    return after


def _skipped_cells(document: Document) -> int:
    return len(document.skipped) if isinstance(document, NotebookDocument) else 0
