"""Reading the graphs of langgraph.json."""

import json

import pytest

from codemods.model.served import served_graphs
from codemods.model.tree import MemoryTree

FILES = ("api/src/shop/team.py", "api/src/shop/__init__.py", "api/team.ts", "old/shop/team.py")


def served(settings):
    return served_graphs(MemoryTree({**dict.fromkeys(FILES, b""), "api/langgraph.json": settings}))


@pytest.mark.parametrize(
    ("entry", "path", "variable"),
    [
        ("./src/shop/team.py:app", "api/src/shop/team.py", "app"),
        ({"path": "../old/shop/team.py:make"}, "old/shop/team.py", "make"),
        ("shop.team:app", "api/src/shop/team.py", "app"),
        ("shop:app", "api/src/shop/__init__.py", "app"),
        ("./team.ts", "api/team.ts", "default"),
    ],
)
def test_an_entry_leads_to_its_file(entry, path, variable):
    (graph,) = served(json.dumps({"graphs": {"desk": entry}}, indent=2).encode("utf-8-sig"))
    assert (graph.id, graph.path, graph.variable) == ("desk", path, variable)
    assert str(graph.location) == "api/langgraph.json:3"


@pytest.mark.parametrize(
    "settings",
    [b'{"graphs": ', b'["graphs"]', b'{"graphs": [1]}', b'{"graphs": {"a": 1, "b": "gone.py:b"}}'],
)
def test_settings_that_no_server_could_use_serve_nothing(settings):
    assert served(settings) == ()
