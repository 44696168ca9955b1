"""Write the table of JavaScript imports that LangChain 1.x moved or removed.

Usage: python scripts/generate_script_moves.py   (needs npm; it unpacks, and runs nothing)

It compares the type declarations of the last releases before 1.0 with those of 1.x. A new home
must have the name at the floor that `apply` writes as well.
"""

import json
import posixpath
import subprocess
import tarfile
import tempfile
from pathlib import Path

from codemods.knowledge.packages.npm import dotted, floor_of
from codemods.typescript.links import WHOLE, exports, links
from codemods.typescript.packages import package_name
from codemods.typescript.syntax import Script

TABLE = Path(__file__).parents[1] / "codemods/knowledge/packages/script_moves.json"
CLASSIC = "@langchain/classic"
OLD = {
    "langchain": "0.3.37",
    "@langchain/community": "0.3.59",
    "@langchain/core": "0.3.80",
    "@langchain/langgraph": "0.4.10",
    "@langchain/langgraph-checkpoint": "0.1.1",
    "@langchain/textsplitters": "0.1.0",
}
NEW = {
    "langchain": "1.6.7",
    CLASSIC: "1.0.50",
    "@langchain/community": "1.1.29",
    "@langchain/core": "1.5.1",
    "@langchain/langgraph": "1.7.5",
    "@langchain/langgraph-checkpoint": "1.2.3",
    "@langchain/textsplitters": "1.0.1",
}

# For each exported name, where it is really from: another package's specifier and its name there.
Names = dict[str, tuple[str, str] | None]


class Release:
    """The declarations of a set of packages that go together."""

    def __init__(self, versions: dict[str, str]) -> None:
        self.files: dict[str, bytes] = {}
        self.entries: dict[str, str] = {}
        self._names: dict[str, Names] = {}
        for package, version in versions.items():
            self._unpack(package, version)

    def _unpack(self, package: str, version: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            command = ["npm", "pack", "--silent", "--ignore-scripts", f"{package}@{version}"]
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(folder).iterdir())) as archive:
                for member in archive:
                    wanted = member.name.endswith((".d.ts", "package.json"))
                    if wanted and (file := archive.extractfile(member)):
                        self.files[package + member.name.removeprefix("package")] = file.read()
        for subpath, entry in json.loads(self.files[f"{package}/package.json"])["exports"].items():
            if isinstance(entry, dict):
                built = entry["import"] if isinstance(entry["import"], str) else None
                path = posixpath.join(package, built or entry["import"]["default"])
                self.entries[package + subpath[1:]] = declaration_of(path)

    def names(self, specifier: str) -> Names:
        return self._names_in(self.entries[specifier]) if specifier in self.entries else {}

    def _names_in(self, path: str) -> Names:
        if path in self._names or path not in self.files:
            return self._names.get(path, {})
        source = Script(path, self.files[path])
        names = self._names[path] = dict.fromkeys(exports(source))
        for link in (link for link in links(source) if link.exported_as):
            if link.module.startswith("."):
                beside = posixpath.join(posixpath.dirname(path), link.module)
                theirs = self._names_in(declaration_of(beside))
            else:
                theirs = {name: (link.module, name) for name in self.names(link.module)}
            if link.exported_as == WHOLE:
                names.update(theirs)
            elif link.exported_as:
                names[link.exported_as] = theirs.get(link.name)
        return names


def declaration_of(path: str) -> str:
    return posixpath.normpath(path).removesuffix(".js") + ".d.ts"


def new_home(specifier: str, name: str, old: Release, new: Release) -> str | None:
    """Find the module that has a name now. Prefer its real home to @langchain/classic."""
    real = old.names(specifier)[name]
    if real and real[1] == name and name in new.names(real[0]):
        return real[0]
    package = package_name(specifier)
    subpath = specifier.removeprefix(package)
    if package in ("langchain", "@langchain/community") and name in new.names(CLASSIC + subpath):
        return CLASSIC + subpath
    return None


def main() -> None:
    old, new = Release(OLD), Release(NEW)
    floor = Release({package: dotted(floor_of(package)) for package in NEW})
    modules: dict[str, dict[str, list[str]]] = {}
    for specifier in sorted(old.entries):
        for name in sorted(old.names(specifier).keys() - new.names(specifier).keys()):
            home = new_home(specifier, name, old, new) or ""
            if home and name not in floor.names(home):
                raise SystemExit(f"{home} lacks {name} at its floor: raise that in versions.py")
            modules.setdefault(specifier, {}).setdefault(home, []).append(name)
    removed = sorted(old.entries.keys() - new.entries.keys())
    rows = [f"  {json.dumps(key)}: {json.dumps(homes)}" for key, homes in modules.items()]
    head = {"old": OLD, "new": NEW, "removed": removed}
    lines = [f' "{key}": {json.dumps(value)},' for key, value in head.items()]
    TABLE.write_text("\n".join(["{", *lines, ' "moves": {', ",\n".join(rows), " }", "}", ""]))


if __name__ == "__main__":
    main()
