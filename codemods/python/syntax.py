"""Parsing with the standard `ast`, which is quick, and knows only this interpreter's syntax."""

import ast
import warnings
from functools import lru_cache

from codemods.tree import UnreadableFile


@lru_cache(maxsize=1)  # `readable_code` tries the text that its caller parses next.
def parse(code: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Invalid escapes are the owner's business.
            return ast.parse(code)
    except SyntaxError as error:
        raise UnreadableFile(f"invalid syntax ({error.msg})", error.lineno or 1) from error
    except (RecursionError, MemoryError) as error:
        raise UnreadableFile("it is nested too deeply") from error
    except ValueError as error:
        raise UnreadableFile(str(error)) from error


def readable_code(code: str) -> str:
    """`code`, with any syntax that is newer than this interpreter masked in place."""
    try:
        parse(code)
    except UnreadableFile as error:
        if not isinstance(error.__cause__, SyntaxError):
            raise
        from codemods.python.newer_syntax import masked  # LibCST takes 0.25 s to import.

        older = masked(code)
        if older is None:
            raise
        parse(older)
        return older
    return code
