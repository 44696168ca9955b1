"""The formatter's command among the next steps."""

import pytest

from codemods.model.tree import MemoryTree
from migrate.reports.formatters import formatter_commands

CHANGED = ["api/my app.py", "api/notes.ipynb", "web/team.ts", "requirements.txt"]


@pytest.mark.parametrize(
    ("settings", "commands"),
    [
        ({"pyproject.toml": "[project]\n", "package.json": "{}"}, []),
        ({"pyproject.toml": "[tool.ruff.lint]\n"}, ["ruff format 'api/my app.py' api/notes.ipynb"]),
        ({"api/pyproject.toml": "[tool.black]\n"}, ["(cd api && black 'my app.py')"]),
        ({".pre-commit-config.yaml": "- id: black\n"}, ["black 'api/my app.py'"]),
        ({".prettierrc": "{}"}, ["npx prettier --write web/team.ts"]),
        (
            {".prettierrc": "{}", "web/biome.json": "{}"},
            ["(cd web && npx @biomejs/biome format --write team.ts)"],
        ),
    ],
)
def test_each_file_goes_to_its_nearest_formatter(settings, commands):
    tree = MemoryTree({path: text.encode() for path, text in settings.items()})
    assert list(formatter_commands(tree, CHANGED)) == commands
