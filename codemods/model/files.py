"""The kinds of file that hold source."""

PYTHON_ENDINGS = (".py", ".pyi", ".pyw", ".ipynb")
SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
