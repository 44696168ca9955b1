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
