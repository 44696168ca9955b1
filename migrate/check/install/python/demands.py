"""What a project asks to have installed, and from where, whichever tool it is written for."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from packaging.utils import canonicalize_name, canonicalize_version

from migrate.errors import UserError

PUBLIC_HOSTS = ("pypi.org", "pypi.python.org")
PUBLIC_INDEX = f"https://{PUBLIC_HOSTS[0]}/simple"
_VARIABLE = re.compile(r"\$\{(\w+)\}|\$([A-Z_][A-Z0-9_]*)")

Release = tuple[str, str]
"""A package's name and version, both in their normal form."""


class UnusableSource(UserError):
    """The project names a place for its packages that cannot be used."""

    def __init__(self, file: str, cause: str) -> None:
        super().__init__(
            f"--install: {file} {cause}. Nothing was installed, since a package of the same name "
            "from elsewhere may be a stranger's. Mend that, or make the environments yourself "
            "and leave --install out."
        )


@dataclass(frozen=True)
class Index:
    """A place that offers packages. A flat one is a folder or a page of files."""

    url: str
    name: str = ""
    is_flat: bool = False

    @property
    def is_public(self) -> bool:
        """Whether this is PyPI, or what stands in for it on this machine."""
        stand_in = os.environ.get("UV_DEFAULT_INDEX", "")
        return urlsplit(self.url).hostname in PUBLIC_HOSTS or self.url == stand_in


@dataclass(frozen=True)
class Requirement:
    """One package. `text` is a line of a requirements file, with its extras and its marker."""

    # Empty for a path or a URL that does not say which package it holds.
    name: str
    text: str
    # The one index that may supply it, if the project says so.
    index: Index | None = None
    # It names a path, a URL or a repository, and so needs no index.
    is_direct: bool = False
    # The manifest's [tool.uv.sources] says where it comes from, and uv reads that itself.
    has_uv_source: bool = False
    # No manifest lists it: it is a well-known package that the app imports.
    is_unchosen: bool = False

    @property
    def has_own_source(self) -> bool:
        return self.is_direct or self.has_uv_source or self.index is not None


@dataclass
class Search:
    """Where to look for a package that has no source of its own."""

    # In order, and before the default. The first that has a name supplies it.
    indexes: list[Index] = field(default_factory=list)
    # What takes the place of the public index.
    default: Index | None = None
    # Only the flat indexes count.
    no_index: bool = False

    def over(self, weaker: "Search") -> "Search":
        """These settings laid over others, as a command's options are over pip's configuration."""
        return Search(
            list(dict.fromkeys([*self.indexes, *weaker.indexes])),
            self.default or weaker.default,
            self.no_index or weaker.no_index,
        )


@dataclass
class Demands:
    """All that one manifest asks for."""

    # The main list, which is installed.
    main: list[Requirement] = field(default_factory=list)
    # Those of extras and groups, which are installed only where the app imports them.
    optional: list[Requirement] = field(default_factory=list)
    search: Search = field(default_factory=Search)
    # The SHA-256 digests that the files of a release may have.
    hashes: dict[Release, set[str]] = field(default_factory=dict)
    # uv is given the manifest itself, and `main` serves only where that does not resolve.
    uv_reads_it: bool = False
    # pip would install it, so pip's configuration applies.
    is_for_pip: bool = False


def release(name: str, version: str) -> Release:
    return canonicalize_name(name), canonicalize_version(version)


def with_variables(text: str, file: str) -> str:
    """Fill in the environment variables of an address, as pip, PDM and Pipenv do."""

    def value(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name not in os.environ:
            raise UnusableSource(
                file, f"has a source that needs the variable {name}, which is unset"
            )
        return os.environ[name]

    return _VARIABLE.sub(value, text)
