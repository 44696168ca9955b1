"""pip's requirements files."""

import posixpath
import re
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from packaging.utils import canonicalize_name

from codemods.knowledge.packages.pypi import is_family
from codemods.model.findings import Location
from codemods.python.documents import LINE_END, Splice, spliced
from codemods.python.upgrade.manifests.mentions import in_line
from codemods.python.upgrade.manifests.model import (
    Declaration,
    Edits,
    Manifest,
    declared,
    respecified,
    sorted_place,
)
from codemods.python.upgrade.manifests.text import ManifestText

_NAME = re.compile(r"(?:requirements?|constraints|reqs)[^/]*\.(?:txt|in|pip)$", re.IGNORECASE)
_IN_FOLDER = re.compile(r"(?:^|/)requirements/[^/]*\.(?:txt|in|pip)$")
# One logical line: a backslash continues it, but not in a comment.
_LINE = re.compile(
    r"(?P<indent>[^\S\r\n]*)(?P<body>(?:\\(?:\r\n|\r|\n)|[^\r\n#]|(?<=\S)#)*)"
    r"(?P<comment>[^\r\n]*)(?:\r\n|\r|\n|\Z)"
)
_CONTINUATION = re.compile(r"\\(?:\r\n|\r|\n)")
_OPTIONS = re.compile(r"\s--?[a-z]")
_INCLUDE = re.compile(r"""(-r|-c|--requirement|--constraint)[\s=]*["']?(.+?)["']?""")
# In the name of a repository or an archive.
_AFTER_NAME = re.compile(r"(?:-py)?(?:\.git|-\d.*)?$")
# pip-compile says below each entry what asked for it.
_VIA = re.compile(r"[ \t]+# via.*\n(?:[ \t]+#   .*\n)*")


def is_requirements_file(path: str) -> bool:
    return bool(_NAME.search(path) or _IN_FOLDER.search(path))


def _named_by_url(line: str) -> str | None:
    """Return the package that a bare URL stands for. Without `egg=`, it must be LangChain's."""
    address, _, fragment = next(
        (w for w in line.split() if "://" in w or "egg=" in w), ""
    ).partition("#")
    options = dict(parse_qsl(fragment))
    repository = address.partition("://")[2].partition("/")[2].partition("@")[0]
    for step in reversed(f"{repository}/{options.get('subdirectory', '')}".split("/")):
        name = canonicalize_name(_AFTER_NAME.sub("", step))
        if "egg" not in options and is_family(name) and name != "langchain-ai":
            return name
    return options.get("egg")


@dataclass(frozen=True)
class _Entry:
    """One logical line, and the requirement in it."""

    line: re.Match[str]
    requirement: str

    def rewritten(self, requirement: str) -> Splice:
        """Replace the line's requirement, and drop its options: hashes belong to one release."""
        start = self.line.start("body")
        return Splice(start, start + len(self.line["body"].rstrip()), requirement)


class RequirementsFile(Manifest):
    """A requirements or constraints file, edited line by line."""

    def __init__(self, path: str, data: bytes, *, is_constraints: bool = False) -> None:
        super().__init__(path)
        self._file = ManifestText(data)
        self._entries: dict[Declaration, _Entry] = {}
        number = 1
        for line in _LINE.finditer(self._file.text):
            self._read(line, Location(path, number), is_constraints)
            number += len(LINE_END.findall(line[0]))
        self.declarations = list(self._entries)

    def _read(self, line: re.Match[str], location: Location, is_constraints: bool) -> None:
        body = _CONTINUATION.sub("", line["body"]).strip()
        if include := _INCLUDE.fullmatch(body):
            target = posixpath.join(posixpath.dirname(self.path), include[2].replace("\\", "/"))
            self.includes[posixpath.normpath(target)] = include[1] in ("-c", "--constraint")
            return
        self.has_hashes |= "--hash" in body
        requirement = _OPTIONS.split(body)[0].strip()
        declaration = declared(requirement, location) if requirement else None
        if not declaration and (name := _named_by_url(body)):
            declaration = declared(f"{name} @ file:", location)
        if declaration:
            declaration = replace(declaration, is_constraint=is_constraints)
            self._entries[declaration] = _Entry(line, requirement)
        elif "=" in requirement and not requirement.startswith("-"):  # as `conda list -e` writes
            self.uneditable += in_line(requirement, location)

    def edited(self, edits: Edits) -> bytes:
        splices, dropped = [], set(edits.dropped)
        for anchor, entry in self._entries.items():
            for name, specifier in sorted(edits.added.get(anchor, {}).items()):
                place = sorted_place(name, self.declarations)
                if anchor in dropped and place in (None, anchor):
                    dropped.remove(anchor)
                    splices.append(entry.rewritten(name + specifier))
                else:
                    splices.append(self._inserted(name + specifier, place, anchor))
            if anchor in dropped:
                splices.append(Splice(entry.line.start(), self._end(entry), ""))
            elif anchor in edits.lifted:
                splices.append(
                    entry.rewritten(respecified(entry.requirement, edits.lifted[anchor]))
                )
        return self._file.encoded(spliced(self._file.text, splices))

    def _inserted(self, requirement: str, before: Declaration | None, after: Declaration) -> Splice:
        entry, newline = self._entries[before or after], self._file.newline
        offset = entry.line.start() if before else self._end(entry)
        text = entry.line["indent"] + requirement
        has_line_end = before or entry.line[0].endswith(("\n", "\r"))
        return Splice(offset, offset, text + newline if has_line_end else newline + text)

    def _end(self, entry: _Entry) -> int:
        via = _VIA.match(self._file.text, entry.line.end())
        return (via or entry.line).end()
