"""Runs uv for one side: it chooses a file for each package, and then installs those very files.

The choice is a pylock.toml, with each file's address and hash. So the install cannot take a
package from another index than the one that the project named.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import tomlkit
from uv import find_uv_bin

from migrate.check.install.programs import Tell, run_installer
from migrate.check.install.python.demands import Index, Requirement, UnusableSource
from migrate.check.install.python.hashes import Package, keep_verified_files
from migrate.check.install.python.project import PythonProject
from migrate.check.install.python.toml_manifests import read_table
from migrate.check.install.python.uv_settings import UvSearch, index_table, uv_name

GROUP = "supervisor-migrate"
# A list that was frozen on Windows has these with no marker, and elsewhere they do not install.
WINDOWS_ONLY = ("pypiwin32", "python-magic-bin", "pywin32", "pywinpty", "windows-curses")
_LOCAL_PATH = re.compile(r"(?:[^@]*@\s*)?(file:\S+)|((?:[./~]|\w:[/\\])[^\s\[;]*)")


class Uv:
    """uv, set up for one project and one virtual environment."""

    def __init__(self, project: PythonProject, venv: Path, tell: Tell) -> None:
        self._project, self._demands = project, project.demands
        self._venv, self._tell = venv, tell
        # Beside the scratch copy, which does not last: an index's address may hold a password.
        self._files = project.folder.with_name(f".{project.folder.name}-uv")
        self._files.mkdir(exist_ok=True)
        everything = [*self._demands.main, *self._demands.optional]
        self._explicit = list(dict.fromkeys(one.index for one in everything if one.index))
        search = UvSearch(self._demands.search)
        search.write(project.uv_settings, self._explicit, self._files / "uv.toml")
        self._variables = {**search.variables(), "UV_PROJECT_ENVIRONMENT": str(venv)}
        for requirement in self._demands.main:
            self._refuse_missing_path(requirement)

    def sync(self) -> None:
        """Install from the project's uv.lock, which is refreshed in the copy where it must be."""
        self._run("sync", "--no-install-local")

    def resolve(
        self,
        requirements: Sequence[Requirement],
        constraints: Iterable[str],
        preferred: Mapping[str, str],
        *,
        whole_manifest: bool,
    ) -> list[Package]:
        """Choose the files for the requirements, with the manifest's own if it is taken whole."""
        reads_manifest = whole_manifest and self._demands.uv_reads_it
        wanted = [*self._from_manifest(whole_manifest, reads_manifest), *requirements]
        direct = [one.text for one in wanted if one.is_direct]
        sources = [self._write("direct.in", direct)]
        if reads_manifest:
            sources.insert(0, self._project.folder / self._project.manifest)
        # As a constraint, an address holds for a package only if something else needs it.
        addresses = [one.text for one in self._demands.optional if one.is_direct and one.name]
        limits = self._write("constraints.txt", [*constraints, *addresses])
        foreign = self._write("excludes.txt", () if os.name == "nt" else WINDOWS_ONLY)
        # uv keeps the versions that it finds in its output file, as a lock command does.
        lock = self._write_lock({"name": n, "version": v} for n, v in preferred.items())
        # Nobody chose a package that only an import names, so none of its code may run here.
        unchosen = [f"--only-binary={one.name}" for one in requirements if one.is_unchosen]
        with self._group_of([one for one in wanted if not one.is_direct]) as group:
            options = "--group", group, "-c", limits, "--excludes", foreign, "-o", lock, "--quiet"
            self._run_pip("compile", *sources, *options, *unchosen)
        return list(read_table(lock).get("packages", ()))

    def install(self, packages: Iterable[Package]) -> None:
        """Install what `resolve` chose. The project's own packages run from the side's copy."""
        outside = [package for package in packages if not self._is_own(package)]
        for package in outside:
            keep_verified_files(package, self._demands.hashes, self._project.manifest)
        if outside:
            self._run_pip("install", "-r", self._write_lock(outside))

    def _from_manifest(self, is_whole: bool, reads_manifest: bool) -> list[Requirement]:
        """List what uv must be told of the manifest.

        A package with a source of its own is always named. Left out, it might be needed by
        another, and be taken from the public index.
        """
        named = []
        for requirement in self._demands.main:
            if reads_manifest and requirement.is_direct and not self._is_pyproject:
                continue  # The same path, with and without -e, would be two packages.
            if requirement.has_own_source or (is_whole and not reads_manifest):
                named.append(requirement)
        for requirement in self._demands.optional:
            if requirement.index or requirement.has_uv_source:
                named.append(requirement)
        return named

    @property
    def _is_pyproject(self) -> bool:
        return self._project.manifest.endswith("pyproject.toml")

    @contextmanager
    def _group_of(self, requirements: Sequence[Requirement]) -> Iterator[str]:
        """Make the requirements a dependency group, the one form that can name an index.

        It stands in the copy's own pyproject.toml for a while, so that uv applies its sources.
        """
        file = self._files / "group/pyproject.toml"
        if self._is_pyproject and self._demands.uv_reads_it:
            file = self._project.folder / self._project.manifest
        file.parent.mkdir(exist_ok=True)
        before = file.read_bytes() if file.exists() else b""
        document = read_table(file)
        document.setdefault("dependency-groups", {})[GROUP] = [one.text for one in requirements]
        for requirement in requirements:
            if requirement.index:
                _tie(document, requirement.name, requirement.index)
        try:
            file.write_text(tomlkit.dumps(document), "utf-8")
            yield f"{file}:{GROUP}"
        finally:
            file.write_bytes(before)

    def _refuse_missing_path(self, requirement: Requirement) -> None:
        found = requirement.is_direct and _LOCAL_PATH.match(requirement.text)
        if not found:
            return
        path = url2pathname(urlsplit(found[1]).path) if found[1] else found[2]
        if not (self._project.working_folder / os.path.expanduser(path)).exists():
            cause = f"takes a package from {path}, which is not in the folder that is checked"
            raise UnusableSource(self._project.manifest, cause)

    def _is_own(self, package: Package) -> bool:
        if "directory" not in package:
            return False
        path: Path = self._files / package["directory"]["path"]
        return path.resolve().is_relative_to(self._project.folder)

    def _write_lock(self, packages: Iterable[Package]) -> Path:
        document = {"lock-version": "1.0", "created-by": GROUP, "packages": list(packages)}
        return self._write("pylock.toml", [tomlkit.dumps(document)])

    def _write(self, name: str, lines: Iterable[str]) -> Path:
        path = self._files / name
        path.write_text("\n".join(lines), "utf-8")
        return path

    def _run_pip(self, name: str, *arguments: str | Path) -> None:
        # `--project` adds our settings to the user's. A named file replaces all others.
        flag = "--config-file" if os.environ.get("UV_CONFIG_FILE") else "--project"
        place = self._files / "uv.toml" if flag == "--config-file" else self._files
        self._run(f"pip {name}", *arguments, flag, place)

    def _run(self, name: str, *arguments: str | Path) -> None:
        command = [find_uv_bin(), *name.split(), *map(str, arguments), "--python", str(self._venv)]
        folder = self._project.working_folder
        run_installer(f"uv {name}", command, folder, self._tell, self._variables)


def _tie(document: Package, name: str, index: Index) -> None:
    """Say in a pyproject.toml that only this index may supply the package."""
    uv = document.setdefault("tool", {}).setdefault("uv", {})
    uv.setdefault("sources", {})[name] = {"index": uv_name(index)}
    indexes = uv.setdefault("index", [])
    if all(known.get("name") != uv_name(index) for known in indexes):
        indexes.append({**index_table(index), "explicit": True})
