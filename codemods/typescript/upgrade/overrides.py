"""Reads the keys of npm's and pnpm's `overrides`, and of Yarn's `resolutions`."""

import re

from codemods.knowledge.packages import npm
from codemods.typescript.upgrade import versions

# The last package of `a/b`, `**/b` or `a>b`, with the range after it that the override is for.
_TARGET = re.compile(r"(?:^|[>/])((?:@[\w.-]+/)?[\w.-]+)(?:@(?:npm:)?((?:[^>/]|(?<=[@ |])>)*))?$")


def overridden(key: str) -> str:
    """Return the package whose version an override sets.

    Return nothing if the override is only for releases below the package's floor, such as
    `zod@<3.22.3`: after the upgrade it no longer applies.
    """
    target = _TARGET.search(key)
    if not target:
        return ""
    package, selector = target.groups("")
    return "" if versions.stays_below(selector, npm.floor_of(package)) else package
