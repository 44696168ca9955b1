"""Patching a module when the app imports it, so that the probe need not import it first."""

import sys
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Patch = Callable[[ModuleType], None]


class _PatchingLoader(SourceFileLoader):
    patch: Patch

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self.patch(module)


class _Finder(MetaPathFinder):
    def __init__(self) -> None:
        self.patches: dict[str, Patch] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.patches:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        loader = _PatchingLoader(name, spec.loader.path)
        loader.patch = self.patches[name]
        spec.loader = loader
        return spec


_finder = _Finder()


def after_import(name: str, patch: Patch) -> None:
    """Call `patch` on the module once it is imported, which may be now."""
    if name in sys.modules:
        patch(sys.modules[name])
        return
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    _finder.patches[name] = patch


class Overlay(MetaPathFinder):
    """Supplies one package from another environment. It goes last, so an installed one wins."""

    def __init__(self, package: str, folder: str) -> None:
        self.package, self.folder = package, folder

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folder]) if name == self.package else None
