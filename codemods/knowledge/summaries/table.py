"""The table of summaries, keyed by language, module and name."""

from functools import cache

from codemods.knowledge.summaries import common, python, typescript
from codemods.knowledge.summaries.terms import Summary
from codemods.model.sites import LanguageName

_ROWS = {"python": python.ROWS, "typescript": typescript.ROWS}


class Summaries:
    """The part of the table that is about one language."""

    def __init__(self, language: LanguageName) -> None:
        self._modules: dict[str, dict[str, Summary]] = {}
        for module, rows in (*common.ROWS.items(), *_ROWS[language].items()):
            by_name = self._modules.setdefault(module, {})
            for names, summary in rows.items():
                by_name.update(dict.fromkeys(names.split(), summary))

    def knows(self, module: str) -> bool:
        """Whether any of the module's names has a row."""
        return module in self._modules

    def find(self, module: str, name: str) -> Summary | None:
        """What a call does, or None if it is unknown code."""
        rows = self._modules.get(module)
        return rows.get(name) if rows else None


@cache
def summaries_for(language: LanguageName) -> Summaries:
    return Summaries(language)
