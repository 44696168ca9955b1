"""One import graph for both languages."""

import pytest

from codemods.imports import ImportGraph
from codemods.model.tree import MemoryTree

FILES = {
    "main.py": b"import json\ndef run():\n    from shop.teams import desk\n",
    "src/shop/__init__.py": b"",
    "src/shop/teams/__init__.py": b"",
    "src/shop/teams/desk.py": b"from ..tools import look\n",
    "src/shop/tools.py": b"def look(:\n",
    "web/tsconfig.json": b'{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}',
    "web/page.tsx": b'import { app } from "@/team";\nimport "react";\n',
    "web/lib/team.ts": b"export const app = 1;\n",
}
GRAPH = ImportGraph(MemoryTree(FILES))


@pytest.mark.parametrize(
    ("path", "imported"),
    [
        (
            "main.py",
            ["src/shop/__init__.py", "src/shop/teams/__init__.py", "src/shop/teams/desk.py"],
        ),
        ("src/shop/teams/desk.py", ["src/shop/__init__.py", "src/shop/tools.py"]),
        ("src/shop/tools.py", []),
        ("web/page.tsx", ["web/lib/team.ts"]),
        ("web/tsconfig.json", []),
    ],
)
def test_a_file_imports_modules_and_the_packages_above_them(path, imported):
    assert GRAPH.imports(path) == imported


def test_importers_are_found_through_source_folders_and_aliases():
    assert GRAPH.importers("src/shop/teams/desk.py") == ["main.py"]
    assert GRAPH.importers("web/lib/team.ts") == ["web/page.tsx"]
