"""A type-checked project's graph goes on taking any input, and any runnable as its model."""

import pytest

from tests.support import migrated

IMPORT = "from langgraph_supervisor import create_supervisor\n\n"
CALL = "create_supervisor([a], model=m)"
MYPY = {"mypy.ini": ""}


def written(code, others=MYPY, **options):
    return migrated({"app.py": IMPORT + code, **others}, **options)[1]["app.py"]


@pytest.mark.parametrize(
    ("code", "target", "declaration"),
    [
        (f"app = {CALL}.compile()\n", "tools", "app: CompiledStateGraph[Any, Any] = create_agent("),
        (f"w = {CALL}\napp = w.compile()\n", "tools", "\napp: CompiledStateGraph[Any, Any] = "),
        (f"w = {CALL}\n", "tools", "w: StateGraph[Any, Any] = create_agent("),
        (f"w = {CALL}\n", "graph", "w: StateGraph[Any, Any] = StateGraph("),
        (f"app = {CALL}.compile()\n", "graph", "builder: StateGraph[Any, Any] = StateGraph("),
        (f"app = None\napp = {CALL}.compile()\n", "tools", "\napp = create_agent("),
        (
            f"def f():\n    global app\n    app = {CALL}.compile()\n",
            "tools",
            " app = create_agent(",
        ),
    ],
)
def test_a_variable_is_declared_where_one_statement_gives_it_its_type(code, target, declaration):
    assert declaration in written(code, target=target)
    assert "Any" not in written(code, {}, target=target)


def test_a_declared_graph_goes_on_to_tools(undefined_names):
    files = migrated({"app.py": f"{IMPORT}app = {CALL}.compile()\n", **MYPY}, target="graph")[1]
    new = migrated(files, target="tools")[1]["app.py"]
    assert "\napp: CompiledStateGraph[Any, Any] = create_agent(" in new
    assert "builder" not in new and "import StateGraph" not in new
    assert undefined_names(new) == {"a", "m"}


@pytest.mark.parametrize(("hint", "is_cast"), [("Runnable", True), ("BaseChatModel", False)])
def test_a_model_of_a_wider_type_is_cast(hint, is_cast):
    new = written(f"def build(m: {hint}) -> object:\n    return {CALL}.compile()\n", {})
    assert ("model=cast(BaseChatModel, m)" in new) == is_cast
