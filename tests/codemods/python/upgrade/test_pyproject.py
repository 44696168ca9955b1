import pytest

from codemods.python.upgrade.manifests.poetry import from_poetry
from codemods.python.upgrade.targets import floors_for
from tests.codemods.python.upgrade.apps import APP, LANGCHAIN, NEWEST, migrate

FLOORS = floors_for(["langchain"])
LANGGRAPH = f"langgraph>={FLOORS['langgraph']}"

PAIRS = {
    "comments and quotes stay": (
        """\
[project]
dependencies = [
  # agents
  'langgraph_supervisor>=0.0.29',  # the team
  'langgraph<1',  # graphs

  'rich',
]
""",
        f"""\
[project]
dependencies = [
  # agents
  '{LANGCHAIN}',  # the team
  '{LANGGRAPH},<2',  # graphs

  'rich',
]
""",
    ),
    "a sorted list stays sorted": (
        '[project]\ndependencies = [\n    "httpx",\n'
        '    "langgraph",\n    "langgraph-supervisor",\n]\n',
        f'[project]\ndependencies = [\n    "httpx",\n    "{LANGCHAIN}",\n    "langgraph",\n]\n',
    ),
    "one line": (
        '[project]\ndependencies = ["langchain", "langgraph-supervisor"]\n',
        f'[project]\ndependencies = ["{LANGCHAIN}"]\n',
    ),
    "the comments around a dropped entry stay": (
        f'[project]\ndependencies = [\n  "{LANGCHAIN}",  # a\n  # b\n  "langgraph-supervisor",\n'
        '  # c\n  "rich",\n]\n',
        f'[project]\ndependencies = [\n  "{LANGCHAIN}",  # a\n  # b\n  # c\n  "rich",\n]\n',
    ),
    "each extra and group gets what it needs, and Python stays": (
        '[project]\nrequires-python = ">=3.8"\n'
        '[project.optional-dependencies]\nteam = ["langgraph-supervisor"]\n'
        '[dependency-groups]\ndev = [{include-group = "x"}, "langgraph-supervisor"]\n',
        '[project]\nrequires-python = ">=3.8"\n'
        f'[project.optional-dependencies]\nteam = ["{LANGCHAIN}"]\n'
        f'[dependency-groups]\ndev = [{{include-group = "x"}}, "{LANGCHAIN}"]\n',
    ),
    "a group relies on the main list": (
        '[project]\ndependencies = ["langgraph-supervisor"]\n'
        '[dependency-groups]\ndev = ["langgraph-supervisor", "pytest"]\n',
        f'[project]\ndependencies = ["{LANGCHAIN}"]\n[dependency-groups]\ndev = ["pytest"]\n',
    ),
    "a uv source goes with its package": (
        '[project]\ndependencies = ["langgraph-supervisor"]\n'
        '[tool.uv.sources]\nlanggraph-supervisor = { path = "x" }\nother = { path = "y" }\n',
        f'[project]\ndependencies = ["{LANGCHAIN}"]\n[tool.uv.sources]\nother = {{ path = "y" }}\n',
    ),
    "Poetry": (
        """\
[tool.poetry.dependencies]
python = "^3.9"
langgraph = { version = "~0.6.6", extras = ["x"] }  # graphs
langgraph_supervisor = "^0.0.29"

[tool.poetry.group.dev.dependencies]
langchain-core = "^0.3"
""",
        f"""\
[tool.poetry.dependencies]
python = "^3.10"
langgraph = {{ version = "{LANGGRAPH[9:]},<2", extras = ["x"] }}  # graphs
langchain = "^{FLOORS["langchain"]}"

[tool.poetry.group.dev.dependencies]
langchain-core = "^{FLOORS["langchain-core"]}"
""",
    ),
    "exact versions in Poetry": (
        '[tool.poetry.dependencies]\nlanggraph = "0.6.6"\nlanggraph-supervisor = "0.0.29"\n',
        f'[tool.poetry.dependencies]\nlanggraph = "{NEWEST["langgraph"][11:]}"\n'
        f'langchain = "{NEWEST["langchain"][11:]}"\n',
    ),
    "an override of PDM": (
        '[project]\ndependencies = ["langgraph-supervisor"]\n'
        '[tool.pdm.resolution.overrides]\nlanggraph = "0.6.6"\n',
        f'[project]\ndependencies = ["{LANGCHAIN}"]\n'
        f'[tool.pdm.resolution.overrides]\nlanggraph = "{NEWEST["langgraph"][11:]}"\n',
    ),
    "pixi": (
        '[tool.pixi.dependencies]\nlanggraph = "0.6.*"\n'
        '[tool.pixi.pypi-dependencies]\nlanggraph-supervisor = "*"\n',
        f'[tool.pixi.dependencies]\nlanggraph = "{LANGGRAPH[9:]},<2"\n'
        f'[tool.pixi.pypi-dependencies]\nlangchain = "{LANGCHAIN[9:]}"\n',
    ),
    "a Poetry extra": (
        '[tool.poetry.dependencies]\nlanggraph-supervisor = {version = "*", optional = true}\n'
        '[tool.poetry.extras]\nteam = ["langgraph-supervisor"]\n',
        f'[tool.poetry.dependencies]\nlangchain = {{version = "^{FLOORS["langchain"]}", '
        'optional = true}\n[tool.poetry.extras]\nteam = ["langchain"]\n',
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("before", "after"), PAIRS.values(), ids=PAIRS)
def test_edit(before, after, newline):
    result = migrate({"main.py": APP, "pyproject.toml": before.replace("\n", newline)})
    assert result["pyproject.toml"] == after.replace("\n", newline)


def with_python(versions):
    text = f'[project]\nrequires-python = "{versions}"\ndependencies = ["langgraph-supervisor"]\n'
    return migrate({"main.py": APP, "pyproject.toml": text})


def test_python_is_raised():
    result = with_python(">=3.9,<3.13")
    assert '">=3.10,<3.13"' in result["pyproject.toml"]
    assert result.places("SM308") == ["pyproject.toml:2"]


def test_a_project_that_cannot_have_python_3_10_is_blocked():
    assert with_python("==3.9.*").places("SM306") == ["pyproject.toml:2"]


def test_broken_toml_is_a_blocker_that_names_the_line():
    text = '[project]\ndependencies = ["langgraph-supervisor"]\nname = = 1\n'
    result = migrate({"main.py": APP, "pyproject.toml": text})
    assert result.places("SM306") == ["pyproject.toml:3"]
    assert result["pyproject.toml"] == text


@pytest.mark.parametrize(
    "text",
    ["project = 1\n# python", "[project]\ndependencies = 1", "[tool.poetry]\ndependencies = [1]"],
)
def test_values_of_the_wrong_type_are_passed_over(text):
    assert migrate({"main.py": APP, "pyproject.toml": text})["pyproject.toml"] == text


@pytest.mark.parametrize(
    ("constraint", "inside", "outside"),
    [
        ("^0.3.2", "0.3.9", "0.4"),
        ("^0.0.29", "0.0.29", "0.0.30"),
        ("^1.2", "1.9", "2"),
        ("~1.2.3", "1.2.9", "1.3"),
        ("0.3.1", "0.3.1", "0.3.2"),
        ("0.3.*", "0.3.5", "0.4"),
        (">= 0.3 < 0.5", "0.4", "0.5"),
        ("^0.3 || ^1.0", "1.5", "2"),
    ],
)
def test_poetry_constraints(constraint, inside, outside):
    assert inside in from_poetry(constraint)
    assert outside not in from_poetry(constraint)
