"""The kinds of file that hold source."""

PYTHON_ENDINGS = (".py", ".pyi", ".pyw", ".ipynb")
# A module of helpers has one of these in its first lines. The second is the first release's.
HELPER_MARKS = (b"Written by supervisor-migrate", b"Runs agents under a supervising `create_agent`")
SCRIPT_ENDINGS = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
