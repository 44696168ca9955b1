"""Finds the app's packages where the guessed import paths alone would not."""

import linecache
import os
import re
import sys
from collections.abc import Sequence
from functools import cached_property
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from .place import AppFolder


class ByFullName(MetaPathFinder):
    """A finder that keeps `utils.py` in one guessed folder from hiding another's `utils/`."""

    def __init__(self, app: AppFolder) -> None:
        self._app = app

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        folders = [] if path else filter(self._app.holds, sys.path)
        homes = [folder for folder in folders if os.path.isdir(os.path.join(folder, name))]
        if not homes:
            return None
        file, line = self._app.caller()
        statement = linecache.getline(os.path.join(self._app.path, file), line)
        inner = re.search(rf"(?:from|import) {re.escape(name)}\.(\w+)", statement)
        usual = PathFinder.find_spec(name)
        if not inner or not usual or usual.submodule_search_locations is not None:
            return None
        packages = (os.path.join(home, name) for home in homes)
        meant = next((one for one in packages if PathFinder.find_spec(inner[1], [one])), None)
        if meant is None:
            return None
        if os.path.isfile(os.path.join(meant, "__init__.py")):
            return PathFinder.find_spec(name, [os.path.dirname(meant)])
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [meant]
        return spec


class SiblingProjects(MetaPathFinder):
    """Goes last: a package of another project in the repository, which is not installed."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _homes(self) -> list[Path]:
        manifests = (m for n in (1, 2, 3) for m in self._root.glob("*/" * n + "pyproject.toml"))
        return [home for one in sorted(manifests) for home in (one.parent / "src", one.parent)]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        homes = [] if path else [h for h in self._homes if (h / name / "__init__.py").is_file()]
        return PathFinder.find_spec(name, [str(homes[0])]) if len(homes) == 1 else None
