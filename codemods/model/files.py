"""The kinds of file that hold source."""

PYTHON_ENDINGS = (".py", ".pyi", ".pyw", ".ipynb")
# A module of helpers has this in its first lines.
HELPER_MARK = b"Written by supervisor-migrate"
SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
