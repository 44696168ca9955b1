"""Test what the upgrade says of other packages, against those packages.

Usage: python -m scripts.check_integrations   (needs `uv` on PATH, and a package index)
"""

import subprocess
import sys
import tempfile

from codemods.python.upgrade.integrations import INTEGRATIONS

NEW, OLD = "langchain>=1", "langchain<1"
ENTER_MCP_CLIENT = """
import asyncio
from langchain_mcp_adapters.client import MultiServerMCPClient
asyncio.run(MultiServerMCPClient({}).__aenter__())
"""
SEARCH = "from langchain_community.tools import DuckDuckGoSearchRun as Search; Search()"
# The requirements, the code, and the error that it ends with, if any.
CLAIMS = [
    *(([NEW, f"{i.package}=={i.floor}"], f"import {i.module}", "") for i in INTEGRATIONS),
    *(([NEW, f"{i.package}<{i.floor}"], f"import {i.module}", "ModuleNot") for i in INTEGRATIONS),
    ([NEW, "langfuse<3"], "import langfuse.callback", "ModuleNotFoundError"),
    ([OLD, "langfuse==3.8.0"], "import langfuse.langchain", ""),
    ([OLD, "langchain-mcp-adapters<0.1", "mcp<2"], ENTER_MCP_CLIENT, ""),
    ([OLD, "langchain-mcp-adapters==0.1.0", "mcp<2"], ENTER_MCP_CLIENT, "NotImplementedError"),
    ([NEW, "langchain-mcp-adapters"], ENTER_MCP_CLIENT, "NotImplementedError"),
    ([NEW, "langchain-community>=0.4", "duckduckgo-search"], SEARCH, "ImportError"),
    ([NEW, "langchain-community>=0.4", "ddgs", "primp==0.15.0"], SEARCH, ""),
]


def holds(requirements: list[str], code: str, error: str) -> bool:
    packages = [f"--with={requirement}" for requirement in requirements]
    command = ["uv", "run", "-q", "--isolated", "--no-project", *packages, "python", "-c", code]
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    as_claimed = error in done.stderr if error else done.returncode == 0
    print("ok   " if as_claimed else "WRONG", *requirements, "->", error or "runs", flush=True)
    return as_claimed


if __name__ == "__main__":
    sys.exit([holds(*claim) for claim in CLAIMS].count(False) > 0)
