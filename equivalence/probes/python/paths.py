"""Makes one of the app's files importable as its owner would run it."""

import ast
import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from .finders import ByFullName, SiblingProjects
from .place import AppFolder, is_inside, is_installed

PROJECT_FILES = ("langgraph.json", "pyproject.toml", "requirements.txt", "setup.py")


class ImportPaths:
    """Sets `sys.path` and the working folder for each entry point in turn."""

    def __init__(self, app: AppFolder, origin: str | None) -> None:
        self._app, self._root = app, Path(app.path)
        self._origin = os.path.realpath(origin) if origin else None
        self._added: list[str] = []
        self._redirect_editable_installs()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), ByFullName(app))
        sys.meta_path.append(SiblingProjects(self._root))
        # These are namespace packages, which a folder of the same name in the app would join.
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] == "langgraph" and hasattr(module, "__path__"):
                module.__path__ = list(module.__path__)

    def enter(self, file: Path, tree: ast.Module) -> str:
        """Prepare to run the file, and return its name as a module."""
        base = self._import_base(file, tree)
        above = [folder for folder in file.parents if is_inside(str(folder), self._app.path)]
        outside = [folder for folder in above if is_inside(str(base), str(folder))]
        sources = [folder / "src" for folder in outside if (folder / "src").is_dir()]
        self._use([base, *outside, *sources], last=above)
        projects = [f for f in above if any((f / name).exists() for name in PROJECT_FILES)]
        os.chdir(file.parent if file.suffix == ".ipynb" else (projects or [self._root])[0])
        parts = file.relative_to(base).with_suffix("").parts
        return ".".join(parts[:-1] if parts[-1] == "__init__" and parts[:-1] else parts)

    def find_module(self, name: str) -> Path | None:
        for base in (self._root, self._root / "src", *map(Path, sys.path)):
            path = base.joinpath(*name.split("."))
            for file in (path.with_suffix(".py"), path / "__init__.py"):
                if file.is_file() and self._app.holds(str(file)):
                    return file
        return None

    def forget_app(self) -> None:
        """Have the app's modules run again when they are next imported."""
        scopes = [(n, getattr(module, "__dict__", {})) for n, module in list(sys.modules.items())]
        # All are read first: a namespace package cannot tell its folders once its parent is gone.
        places = {name: [scope.get("__file__"), *_folders(scope)] for name, scope in scopes}
        for name, own in places.items():
            if any(isinstance(place, str) and self._app.holds(place) for place in own):
                del sys.modules[name]

    def loaded_from_origin(self) -> str | None:
        """Find a module that came from the user's real folder, and so is the same on both sides."""
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and self._in_origin(file):
                return file
        return None

    def _import_base(self, file: Path, tree: ast.Module) -> Path:
        base = file.parent
        if file.suffix == ".ipynb":
            return base
        dots = max((n.level for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)), default=0)
        while base != self._root.parent and (
            dots > 0 or (base != self._root and (base / "__init__.py").exists())
        ):
            base, dots = base.parent, dots - 1
        return base

    def _use(self, first: list[Path], last: list[Path]) -> None:
        """Put folders on `sys.path`. A package's go last, so its `mcp/` hides no installed one."""
        wanted = list(dict.fromkeys(map(str, [*first, *last])))
        if self._added and set(wanted) != set(self._added):
            self._forget_shadowed(wanted)
        others, count = [path for path in sys.path if path not in self._added], len(set(first))
        sys.path[:] = [*wanted[:count], *others, *wanted[count:]]
        self._added = wanted

    def _forget_shadowed(self, folders: list[str]) -> None:
        """Unload another project's modules of the same names, such as `tools` or `agent`."""
        modules = [(n, getattr(m, "__dict__", {})) for n, m in sys.modules.items() if "." not in n]
        stale = set()
        for name, attributes in modules:
            file = attributes.get("__file__")
            if isinstance(file, str) and self._app.holds(file):
                homes = (Path(folder, name) for folder in folders)
                files = (f for h in homes for f in (h / "__init__.py", Path(f"{h}.py")))
                if next((str(f) for f in files if f.is_file()), None) != file:
                    stale.add(name)
            elif file is None and any(map(self._app.holds, _folders(attributes))):
                stale.add(name)
        for name in [name for name in sys.modules if name.partition(".")[0] in stale]:
            del sys.modules[name]

    def _redirect_editable_installs(self) -> None:
        sys.path[:] = [self._redirected(path) for path in sys.path]
        for name, module in list(sys.modules.items()):
            if name.startswith("__editable__"):
                mapping = getattr(module, "MAPPING", {})
                mapping.update({key: self._redirected(path) for key, path in mapping.items()})

    def _redirected(self, path: str) -> str:
        real = os.path.realpath(path)
        if self._origin and self._in_origin(real):
            return os.path.normpath(self._root / os.path.relpath(real, self._origin))
        return path

    def _in_origin(self, path: str) -> bool:
        if not self._origin or not is_inside(path, self._origin):
            return False
        return not is_inside(path, self._app.path) and not is_installed(path)


def _folders(module: dict[str, Any]) -> list[str]:
    try:
        return list(module.get("__path__", ()))
    except (KeyError, TypeError):  # A namespace package without its parent, or no package at all.
        return []
