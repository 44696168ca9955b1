"""Stand-ins for the modules that the settings name."""

import importlib
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from .hooks import after_import
from .place import AppFolder


class Anything:
    """An empty stand-in that can be called, awaited, entered, indexed and subclassed."""

    def __init__(self, label: str = "stub", /, *args: Any, **kwargs: Any) -> None:
        self._label = label if isinstance(label, str) else "stub"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return Anything(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        decorating = len(args) == 1 and not kwargs and isinstance(args[0], FunctionType | type)
        return args[0] if decorating else Anything(self._label)

    def __await__(self) -> Generator[None, None, Any]:
        yield from ()
        return self

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *error: object) -> None:
        return None

    async def __aenter__(self) -> Any:
        return self

    async def __aexit__(self, *error: object) -> None:
        return None

    def __getitem__(self, key: object) -> Any:
        return self

    def __setitem__(self, key: object, value: object) -> None:
        return None

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __len__(self) -> int:
        return 0

    def __bool__(self) -> bool:
        return True

    def __add__(self, other: Any) -> Any:
        return other

    __radd__ = __or__ = __ror__ = __add__

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return (Anything,)

    def __repr__(self) -> str:
        return self._label


def stub_for(name: str) -> Any:
    """Make a stand-in for a value of the app's own. That of a prompt has to be text."""
    return name if re.search("prompt|instruction", name, re.IGNORECASE) else Anything(name)


class _StubModule(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Anything(name)


class _StubFinder(MetaPathFinder, Loader):
    def __init__(self, modules: Sequence[str]) -> None:
        self.prefixes = tuple(f"{module}." for module in modules)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        stubbed = f"{name}.".startswith(self.prefixes)
        return ModuleSpec(name, self, is_package=True) if stubbed else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StubModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        module.__path__ = [f"<stub of {module.__name__}>"]


class _MissingParents(_StubFinder):
    """Goes last: `google.colab` can be stubbed whether or not there is a `google`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        needed = any(prefix.startswith(f"{name}.") for prefix in self.prefixes)
        return ModuleSpec(name, self, is_package=True) if needed else None


def install_stubs(names: Sequence[str], app: AppFolder) -> None:
    """Replace each `module`, with its submodules, and each `module:attribute`."""
    modules = [name for name in names if ":" not in name]
    attributes: dict[str, list[str]] = {}
    for module, _, attribute in (name.partition(":") for name in names if ":" in name):
        attributes.setdefault(module, []).append(attribute)
    for module, paths in attributes.items():
        after_import(module, partial(_replace, paths, app))
    finder = _StubFinder(modules)
    for loaded in [name for name in sys.modules if f"{name}.".startswith(finder.prefixes)]:
        del sys.modules[loaded]
    sys.meta_path.insert(0, finder)
    sys.meta_path.append(_MissingParents(modules))
    importlib.invalidate_caches()


def _replace(paths: Sequence[str], app: AppFolder, module: ModuleType) -> None:
    for path in paths:
        *parents, name = path.split(".")
        owner: Any = module
        for parent in parents:
            owner = getattr(owner, parent)
        code = getattr(getattr(owner, name, None), "__code__", None)
        if code is None or not app.holds(code.co_filename) or code.co_name != name:
            setattr(owner, name, Anything(name))  # The app's own functions are emptied instead.
