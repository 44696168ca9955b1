"""Parsing with the standard `ast`, which is quick, and knows only this interpreter's syntax."""

import ast
import warnings

from codemods.model.tree import UnreadableFile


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


def parse_any_version(code: str) -> tuple[str, ast.Module]:
    """`code` with any syntax that is newer than this interpreter masked in place, and its tree."""
    try:
        return code, parse(code)
    except UnreadableFile as error:
        if not isinstance(error.__cause__, SyntaxError):
            raise
        from codemods.python.newer_syntax import masked  # LibCST takes 0.25 s to import.

        older = masked(code)
        if older is None:
            raise
        return older, parse(older)
