"""Codes: SM1xx sites, SM2xx couplings, SM3xx upgrades, SM4xx JavaScript, SM5xx files."""

from codemods.knowledge.codes import couplings, files, sites, typescript, upgrade
from codemods.model.findings import Code

ALL_CODES = sorted(
    (
        value
        for module in (sites, couplings, upgrade, typescript, files)
        for value in vars(module).values()
        if isinstance(value, Code)
    ),
    key=lambda code: code.id,
)
