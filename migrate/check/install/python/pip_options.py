"""The indexes that pip is told to use: by options, by its configuration, or in a Dockerfile."""

import configparser
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from platformdirs import site_config_dir, user_config_path

from codemods.python.upgrade.manifests.text import searchable
from migrate.check.install.python.demands import Index, Search, UnusableSource, with_variables

CONFIG_NAME = "pip.ini" if os.name == "nt" else "pip.conf"
# The second name of each pair is uv's.
_KEYS = {
    **dict.fromkeys(("-i", "--index-url", "--default-index"), "index-url"),
    **dict.fromkeys(("--extra-index-url", "--index"), "extra-index-url"),
    **dict.fromkeys(("-f", "--find-links"), "find-links"),
}
_OPTION = re.compile(
    r"""(?<![^\s"'])(?:(?P<off>--no-index)\b"""
    r"""|(?P<flag>-[if]\s*|--[a-z-]+[\s=]+)\\?["']?(?P<value>[^\s"'\\-][^\s"'\\]*))"""
)
_CONTINUATION = re.compile(r"\\\r?\n")
_INSTALLS_THE_PROJECT = re.compile(r"pip3? install\b.*?\s(?:-r|--requirement|\.)[^&;\n]*")
_SETTING_IN_DOCKERFILE = re.compile(
    r"""(?:\b(?:PIP|UV)_|pip3? config set \w+\.)"""
    r"""((?:extra[-_])?index[-_]url|find[-_]links)[= ]+["']?([^\s"']+)""",
    re.IGNORECASE,
)
_TRUE = ("1", "true", "yes", "on")


def search_in_options(text: str, file: Path) -> Search:
    """Read pip's options in a command, or on a line of a requirements file."""
    settings: dict[str, str] = {}
    for option in _OPTION.finditer(text):
        if option["off"]:
            settings["no-index"] = "true"
        elif key := _KEYS.get(option["flag"].strip().rstrip("=")):
            settings[key] = f"{settings.get(key, '')} {option['value']}"
    return _search(settings, file)


def search_in_dockerfile(file: Path) -> Search:
    """Read what an image's build tells pip when it installs the project's requirements."""
    lines = _CONTINUATION.sub(" ", searchable(file.read_bytes())).splitlines()
    text = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    settings = {_key(name): value for name, value in _SETTING_IN_DOCKERFILE.findall(text)}
    search = _search(settings, file)
    for command in _INSTALLS_THE_PROJECT.findall(text):
        search = search_in_options(command, file).over(search)
    # Such a folder is made while the image is built, from the indexes that remain.
    indexes = [index for index in search.indexes if "://" in index.url or Path(index.url).exists()]
    return Search(indexes, search.default, search.no_index and indexes == search.indexes)


def configured_search(project_files: Iterable[Path]) -> Search:
    """Read pip's configuration files and variables, and then the project's own such files.

    The places and their order are those of `pip config debug`.
    """
    settings: dict[str, str] = {}
    for file in _config_files():
        settings |= _read_config(file)
    for name, value in os.environ.items():
        if name.startswith("PIP_"):
            settings[_key(name.removeprefix("PIP_"))] = value
    search = _search(settings, Path.cwd() / "pip's configuration")
    for file in project_files:
        search = _search(_read_config(file), file).over(search)
    return search


def _config_files() -> list[Path]:
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return []
    folders = [*map(Path, site_config_dir("pip", False, multipath=True).split(os.pathsep))]
    folders.append(Path("/etc"))
    if not named:
        folders += [Path.home() / ".pip", Path.home() / ".config/pip"]
        folders.append(user_config_path("pip", False, roaming=True))
    if active := os.environ.get("VIRTUAL_ENV"):
        folders.append(Path(active))
    files = [folder / CONFIG_NAME for folder in folders]
    return [*files, Path(named)] if named else files


def _read_config(file: Path) -> dict[str, str]:
    parser = configparser.RawConfigParser()
    try:
        parser.read(file, "utf-8-sig")
    except (configparser.Error, UnicodeError):
        raise UnusableSource(str(file), "is no configuration that pip can read") from None
    sections = filter(parser.has_section, ("global", "install"))
    return {_key(name): value for section in sections for name, value in parser.items(section)}


def _key(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _search(settings: Mapping[str, str], file: Path) -> Search:
    def addresses(key: str) -> list[str]:
        return [_address(word, file) for word in settings.get(key, "").split()]

    indexes = [Index(url, is_flat=True) for url in addresses("find-links")]
    indexes += map(Index, addresses("extra-index-url"))
    defaults = addresses("index-url")
    default = Index(defaults[-1]) if defaults else None
    return Search(indexes, default, settings.get("no-index", "").lower() in _TRUE)


def _address(word: str, file: Path) -> str:
    address = with_variables(word, file.name)
    if "://" in address or address.startswith("file:"):
        return address
    return str(file.parent / os.path.expanduser(address))
