"""The surroundings of a probe: a scrubbed environment, and no network where that can be had."""

import functools
import os
import re
import shutil
import site
import subprocess
from collections.abc import Iterable
from pathlib import Path

from equivalence.probes.python.environment import ADDRESS, SECRET, dummy_value
from equivalence.probes.python.guard import ENV_TEMPLATES

INHERITED = (
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT"),
)
PROVIDERS = (
    "ANTHROPIC BRAVE_SEARCH CEREBRAS COHERE DASHSCOPE DEEPSEEK EXA FIRECRAWL FIREWORKS"
    " GEMINI GOOGLE GROQ MISTRAL NVIDIA OPENAI OPENROUTER PINECONE PPLX SERPAPI SERPER TAVILY"
    " TOGETHER UPSTAGE XAI ZHIPUAI"
)
DUMMIES = {
    **{f"{provider}_API_KEY": "dummy" for provider in PROVIDERS.split()},
    "AZURE_OPENAI_ENDPOINT": "http://localhost.invalid",
    "OPENAI_API_VERSION": "2024-10-21",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "HF_TOKEN": "dummy",
    "HF_HUB_OFFLINE": "1",
}
TRACING_OFF = dict.fromkeys(
    ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"), "false"
)
# With this key, apps turn to Azure and demand more. Python's Azure models take OpenAI's key too.
AZURE_KEY = "AZURE_OPENAI_API_KEY"
NOT_MADE_UP = ("LANGCHAIN_", "LANGSMITH_", "PYTHON", "NODE_", "LD_")
ASSIGNMENT = re.compile(r"^(?:export +)?([A-Za-z_]\w*) *= *(.*?)(?: +#.*)?\s*$", re.MULTILINE)


def environment(
    folder: Path, scratch: Path, given: dict[str, str], required: Iterable[str]
) -> dict[str, str]:
    """Make the app's environment. Of the user's values, it has only those `given` in settings."""
    return {
        **{name: dummy_value(name) for name in required if not name.startswith(NOT_MADE_UP)},
        **_from_templates(folder),
        **DUMMIES,
        **{name: os.environ[name] for name in INHERITED if name in os.environ},
        **dict.fromkeys(("HOME", "USERPROFILE"), str(scratch)),
        **for_any_probe(scratch),
        **given,
        **TRACING_OFF,
    }


def for_any_probe(scratch: Path) -> dict[str, str]:
    return {
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch)),
        "PYTHONUSERBASE": site.getuserbase(),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        **TRACING_OFF,
    }


@functools.cache
def without_network() -> tuple[str, ...]:
    """Find the prefix that runs a command in an empty network namespace, if there is one."""
    unshare = shutil.which("unshare")
    if unshare is None:
        return ()
    for prefix in ((unshare, "--net"), (unshare, "--net", "--map-root-user")):
        if subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode == 0:
            return prefix
    return ()


def _from_templates(folder: Path) -> dict[str, str]:
    """Read the variables of .env.example and the like, which settings classes insist on."""
    values = {}
    for name in ENV_TEMPLATES:
        for file in sorted([*folder.glob(name), *folder.glob(f"*/{name}")]):
            text = file.read_text("utf-8", "replace") if file.is_file() else ""
            for variable, value in ASSIGNMENT.findall(text.replace("\0", "")):
                given = value.strip("\"'")
                if variable.split("_")[-1] == "PORT" and given and not given.isdigit():
                    given = dummy_value(variable)  # A placeholder.
                needed = given or SECRET.search(variable) or ADDRESS.search(variable)
                if needed and not variable.startswith((*NOT_MADE_UP, AZURE_KEY)):
                    values[variable] = given or dummy_value(variable)
    return values
