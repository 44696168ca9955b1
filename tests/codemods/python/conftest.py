import ast
import builtins

import pytest

from codemods.python.source import Module


@pytest.fixture
def undefined_names():
    """The names that a source reads and never binds."""

    def find(source):
        module = Module("file.py", source.encode())
        names = {name.id for name in module.nodes(ast.Name) if module.scopes.unbound(name.id)}
        return names - set(dir(builtins))

    return find
