"""Every kind of finding, from the rules and from the front ends."""

import sys

from codemods.knowledge.codes import files, sites, typescript, upgrade
from codemods.model.findings import Code
from codemods.rules.order import RULES

_HOMES = (sites, upgrade, typescript, files, *(sys.modules[r.judge.__module__] for r in RULES))
ALL_CODES = sorted(
    {value for home in _HOMES for value in vars(home).values() if isinstance(value, Code)},
    key=lambda code: code.id,
)
