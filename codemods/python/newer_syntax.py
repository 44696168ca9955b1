"""Masks syntax up to Python 3.14 with older syntax of the same size.

LibCST only finds the places. It never prints a file, because it does not keep every byte.
"""

import re
from itertools import accumulate

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from codemods.model.tree import UnreadableFile
from codemods.python.syntax import parse

# LibCST's parser recurses natively, and deep brackets would crash the process.
MAX_NESTING = 200


def masked(code: str) -> str | None:
    """Mask the syntax that this interpreter lacks. None if `code` is not valid in any version."""
    brackets = re.findall(r"[()\[\]{}]", code)
    if max(accumulate(1 if b in "([{" else -1 for b in brackets), default=0) > MAX_NESTING:
        return None
    masker = _Masker(code)
    try:
        module = cst.parse_module(code.replace("\f", " "))
        MetadataWrapper(module, unsafe_skip_copy=True).visit(masker)
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError):
        return None
    return "".join(masker.characters)


class _Masker(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, code: str) -> None:
        self.code = code
        self.characters = list(code)
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", code))]

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        place = self.get_metadata(PositionProvider, node)
        return (
            self.line_starts[place.start.line - 1] + place.start.column,
            self.line_starts[place.end.line - 1] + place.end.column,
        )

    def blank(self, start: int, end: int) -> None:
        self.characters[start:end] = re.sub(r"[^\n]", " ", self.code[start:end])

    def empty_brackets(self, parameters: cst.TypeParameters) -> tuple[int, int]:
        opening, closing = self.span(parameters.lbracket)[0], self.span(parameters.rbracket)[1] - 1
        opening = self.code.index("[", opening)
        self.blank(opening + 1, closing)
        return opening, closing

    def drop_type_parameters(self, node: cst.FunctionDef | cst.ClassDef) -> None:
        if node.type_parameters is None:
            return
        # The argument list opens where the brackets did, so they may span lines.
        opening, closing = self.empty_brackets(node.type_parameters)
        self.characters[opening] = "("
        if arguments := re.compile(r"\]\s*\(").match(self.code, closing):
            self.blank(*arguments.span())
        else:
            self.characters[closing] = ")"

    def leave_FunctionDef(self, original_node: cst.FunctionDef) -> None:
        self.drop_type_parameters(original_node)

    def leave_ClassDef(self, original_node: cst.ClassDef) -> None:
        self.drop_type_parameters(original_node)

    def leave_TypeAlias(self, original_node: cst.TypeAlias) -> None:
        start = self.span(original_node)[0]
        self.characters[start : start + len("type")] = "0;  "
        if original_node.type_parameters:
            opening, _ = self.empty_brackets(original_node.type_parameters)
            self.characters[self.span(original_node.type_parameters.params[0])[0]] = "0"
            self.characters[opening] = "["

    def visit_ExceptHandler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> None:
        if isinstance(node.type, cst.Tuple) and not node.type.lpar:
            for element in node.type.elements:
                if isinstance(element.comma, cst.Comma):
                    last = element is node.type.elements[-1]
                    comma = self.code.index(",", self.span(element.value)[1])
                    self.characters[comma] = " " if last else "|"

    def visit_ExceptStarHandler(self, node: cst.ExceptStarHandler) -> None:
        self.characters[self.code.index("*", self.span(node)[0])] = " "
        self.visit_ExceptHandler(node)

    def visit_Index(self, node: cst.Index) -> None:
        if node.star:
            self.characters[self.code.rindex("*", 0, self.span(node.value)[0])] = " "

    def visit_Annotation(self, node: cst.Annotation) -> None:
        if isinstance(node.annotation, cst.StarredElement):
            start = self.span(node.annotation.value)[0]
            self.characters[self.code.rindex("*", 0, start)] = " "

    def mask_string(self, node: cst.BaseExpression) -> bool:
        """Turn a string that `ast` refuses into a set of the expressions inside it."""
        start, end = self.span(node)
        try:
            parse(f"({self.code[start:end]})")
        except UnreadableFile:
            self.blank(start, end)
            self.characters[start], self.characters[end - 1] = "{", "}"
            for expression in _interpolated(node):
                first, last = self.span(expression)
                self.characters[first : last + 1] = self.code[first:last] + ","
                expression.visit(self)
        return False

    def visit_ConcatenatedString(self, node: cst.ConcatenatedString) -> bool:
        return self.mask_string(node)

    def visit_FormattedString(self, node: cst.FormattedString) -> bool:
        return self.mask_string(node)

    def visit_TemplatedString(self, node: cst.TemplatedString) -> bool:
        return self.mask_string(node)


def _interpolated(node: cst.CSTNode) -> list[cst.BaseExpression]:
    if isinstance(node, cst.FormattedStringExpression | cst.TemplatedStringExpression):
        return [node.expression]
    return [expression for child in node.children for expression in _interpolated(child)]
