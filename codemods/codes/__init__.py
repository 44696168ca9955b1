"""Finding codes: SM1xx sites, SM2xx couplings, SM3xx the 1.x upgrade, SM4xx JavaScript alone."""

from codemods.codes import couplings, sites, typescript, upgrade
from codemods.findings import Code

ALL_CODES = sorted(
    (
        value
        for module in (sites, couplings, upgrade, typescript)
        for value in vars(module).values()
        if isinstance(value, Code)
    ),
    key=lambda code: code.id,
)
