"""Recognises our helpers in a file of either language."""

from codemods.knowledge.helpers import WrittenHelpers
from codemods.model.files import PYTHON_ENDINGS, SCRIPT_ENDINGS
from codemods.model.tree import UnreadableFile


def helpers_in(path: str, data: bytes) -> WrittenHelpers:
    """Find the helpers in a file's content. One that cannot be parsed has none."""
    try:
        if path.endswith(PYTHON_ENDINGS):
            return _python_helpers(path, data)
        if path.endswith(SCRIPT_ENDINGS):
            return _typescript_helpers(path, data)
    except UnreadableFile:
        pass
    return WrittenHelpers()


# Each front end is imported only when a file needs it.


def _python_helpers(path: str, data: bytes) -> WrittenHelpers:
    from codemods.python.emit import written
    from codemods.python.source import Module

    return written.helpers_in(Module(path, data))


def _typescript_helpers(path: str, data: bytes) -> WrittenHelpers:
    from codemods.typescript.emit import written
    from codemods.typescript.syntax import Script

    return written.helpers_in(Script(path, data))
