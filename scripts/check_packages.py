"""Test the facts in codemods/knowledge/packages against the real packages.

Usage: python -m scripts.check_packages [WORD]   (needs uv, npm and a package index)

With a word, only the claims whose requirements hold it are tried.
"""

import json
import subprocess
import sys
from dataclasses import dataclass

from codemods.knowledge.packages import npm, pypi, python_changes
from scripts.environments import judged, node_packages, run_node, run_python

NEW, OLD = "langchain>=1", "langchain<1"


@dataclass(frozen=True)
class Claim:
    """With these requirements, the code ends with this error, or runs if none is given."""

    requirements: list[str]
    code: str
    error: str = ""


def changed(before: list[str], after: list[str], code: str, error: str = "Assert") -> list[Claim]:
    """Claim that code runs on the packages from before a change, and fails on those after it."""
    return [Claim(before, code), Claim(after, code, error)]


def changed_in(package: str, release: object, code: str, *others: str) -> list[Claim]:
    """Claim that an assertion held until this release of a package."""
    return changed([f"{package}<{release}", *others], [f"{package}=={release}", *others], code)


ENTER_MCP_CLIENT = """
import asyncio
from langchain_mcp_adapters.client import MultiServerMCPClient
asyncio.run(MultiServerMCPClient({}).__aenter__())
"""
SEARCH = "from langchain_community.tools import DuckDuckGoSearchRun as Search; Search()"
STEP_LIMIT = f"""
from langgraph._internal._config import DEFAULT_RECURSION_LIMIT
assert DEFAULT_RECURSION_LIMIT == {pypi.OLD_STEP_LIMIT}
"""
TOOL_ERRORS_RETURN = """
from inspect import signature
from langgraph.prebuilt import ToolNode
assert signature(ToolNode.__init__).parameters["handle_tool_errors"].default is True
"""
HANDOFFS_ALIKE = """
from langgraph_supervisor.handoff import create_handoff_tool
assert create_handoff_tool(agent_name="poet").description == "Ask another agent for help."
"""
NEEDS_OLD_GRAPH = """
from importlib.metadata import version
assert version("langgraph").startswith("0.")
"""
OLD_METHODS = f"""
from langchain_core.retrievers import BaseRetriever
from langchain_openai import ChatOpenAI
names = {list(python_changes.REMOVED_METHODS)}
found = [name for name in names if hasattr(BaseRetriever, name) or hasattr(ChatOpenAI, name)]
assert found, "None is left"
sys.exit(found != names)
"""
OLD_SWITCHES = f"""
import langchain, langchain_core.globals as settings
for name in {python_changes.REMOVED_SWITCHES}:
    setattr(langchain, name, True)
    assert getattr(settings, "get_" + name)()
"""
OLD_DEFAULTS = (
    "from langchain_anthropic import ChatAnthropic\n"
    "assert ChatAnthropic(model='claude-sonnet-4-5', api_key='-').max_tokens == 1024",
    "from langchain_openai import ChatOpenAI\n"
    "assert ChatOpenAI(api_key='-').output_version == 'v0'",
    "from langchain_core.load import load\n"
    "assert load.__wrapped__.__kwdefaults__['secrets_from_env']",
    "from langgraph.cache.memory import InMemoryCache\n"
    "assert InMemoryCache().serde.pickle_fallback",
)
NEEDS_PYTHON = """
from importlib.metadata import metadata
assert ">={}" in metadata("langchain")["Requires-Python"]
"""
POETRY_LOCK = """
from poetry.console.commands.lock import LockCommand
from poetry.packages.locker import Locker
assert ("no-update" in [option.name for option in LockCommand.options]) == {}
assert Locker._VERSION == "{}"
"""
AT_FLOOR = f"langchain=={pypi.HELPER_FLOORS['langchain']}"
NEWEST = pypi.releases("newest")["langchain"].version
EARLY_STACK = [
    *("langchain==0.3.27", "langchain-core==0.3.74", "langgraph==0.6.6"),
    *("langgraph-checkpoint<3", "langchain-openai==0.3.28", "langchain-anthropic==0.3.18"),
]
NEW_STACK = [NEW, "langchain-openai", "langchain-anthropic"]
PYTHON_CLAIMS = [
    *(Claim([NEW, f"{i.package}=={i.floor}"], f"import {i.module}") for i in pypi.INTEGRATIONS),
    *(
        Claim([NEW, f"{i.package}<{i.floor}"], f"import {i.module}", "ModuleNotFoundError")
        for i in pypi.INTEGRATIONS
    ),
    Claim([NEW, "langfuse<3"], "import langfuse.callback", "ModuleNotFoundError"),
    Claim([OLD, "langfuse==3.8.0"], "import langfuse.langchain"),
    Claim([OLD, "langchain-mcp-adapters<0.1", "mcp<2"], ENTER_MCP_CLIENT),
    Claim([OLD, "langchain-mcp-adapters==0.1.0", "mcp<2"], ENTER_MCP_CLIENT, "NotImplementedError"),
    Claim([NEW, "langchain-mcp-adapters"], ENTER_MCP_CLIENT, "NotImplementedError"),
    Claim([NEW, "langchain-community>=0.4", "duckduckgo-search"], SEARCH, "ImportError"),
    Claim([NEW, "langchain-community>=0.4", "ddgs", "primp==0.15.0"], SEARCH),
    *(
        Claim([NEW, f"{name}=={floor}", "mcp<2"], f"import {name.replace('-', '_')}")
        for name, floor in pypi.FIRST_THAT_WORKS.items()
        if "checkpoint" not in name
    ),
    *changed_in("langgraph", pypi.STEP_LIMIT_GONE, STEP_LIMIT),
    *changed_in(pypi.PREBUILT, pypi.TOOL_ERRORS_RAISE, TOOL_ERRORS_RETURN, "langgraph<=1.0.2"),
    *changed_in(pypi.LIBRARY, pypi.LIBRARY_AS_KEPT, HANDOFFS_ALIKE),
    *changed_in(pypi.LIBRARY, pypi.LIBRARY_ADMITS_V1, NEEDS_OLD_GRAPH),
    *changed(EARLY_STACK, NEW_STACK, f"import sys{OLD_METHODS}", "None is left"),
    *changed(EARLY_STACK, NEW_STACK, OLD_SWITCHES),
    *(claim for code in OLD_DEFAULTS for claim in changed(EARLY_STACK, NEW_STACK, code)),
    *(
        claim
        for module in pypi.CAME_WITH_LANGCHAIN.values()
        for claim in changed(EARLY_STACK, NEW_STACK, f"import {module}", "ModuleNotFoundError")
    ),
    Claim([AT_FLOOR], NEEDS_PYTHON.format(pypi.PYTHON_FLOOR)),
    Claim([f"langchain=={NEWEST}"], NEEDS_PYTHON.format(pypi.PYTHON_FOR_NEWEST)),
    Claim([AT_FLOOR], "import langchain.agents"),
    Claim(["langchain==1.2.14", "langgraph<1.1.5"], "import langchain.agents", "ImportError"),
    *(
        Claim([NEW, f"{name}<={last}"], "", "No solution")
        for name, last in pypi.LAST_FOR_0_3.items()
    ),
    *(Claim([name], "import langchain_core", "ModuleNotFoundError") for name in pypi.INDEPENDENT),
    *(Claim([NEW, f"{name}=={v}"], "") for name, v in pypi.KNOWN_TO_ADMIT_V1.items()),
    Claim(["poetry<2"], POETRY_LOCK.format(True, "2.0")),
    Claim(["poetry>=2"], POETRY_LOCK.format(False, "2.1")),
]

OLD_SCRIPT_METHODS = f"""
import {{ BaseChatModel }} from "@langchain/core/language_models/chat_models";
import {{ BaseRetriever }} from "@langchain/core/retrievers";
const names = {json.dumps(list(npm.REMOVED_METHODS))};
const found = names.filter((n) => n in BaseChatModel.prototype || n in BaseRetriever.prototype);
if (!found.length) throw new Error("None is left");
process.exit(names.length - found.length);
"""
SUBGRAPH_TOKENS = """
import { FakeListChatModel } from "@langchain/core/utils/testing";
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
const around = (node) =>
  new StateGraph(MessagesAnnotation).addNode("n", node).addEdge("__start__", "n").compile();
const model = new FakeListChatModel({ responses: ["abc"] });
const inner = around(async (state) => ({ messages: [await model.invoke(state.messages)] }));
const texts = [];
const stream = await around(inner).stream({ messages: ["?"] }, { streamMode: "messages" });
for await (const [chunk] of stream) texts.push(chunk.content);
if (!texts.includes("a")) throw new Error("No tokens");
"""
AGENT_NAMES = """
import { createReactAgent } from "@langchain/langgraph/prebuilt";
process.exit(String(createReactAgent).includes("includeAgentName") ? 0 : 1);
"""
OLD_CORE, NEW_CORE = f"{npm.CORE}@0.3", f"{npm.CORE}@1"
OWN_TOKENS = npm.dotted(npm.STREAMS_OWN_TOKENS)
SCRIPT_CLAIMS = [
    *changed([OLD_CORE], [NEW_CORE], OLD_SCRIPT_METHODS, "None is left"),
    *changed(
        [NEW_CORE, f"{npm.GRAPH}@1.5"],
        [NEW_CORE, f"{npm.GRAPH}@{OWN_TOKENS}"],
        SUBGRAPH_TOKENS,
        "No tokens",
    ),
    Claim([OLD_CORE, f"{npm.GRAPH}@{npm.dotted(npm.HAS_AGENT_NAMES)}"], AGENT_NAMES),
]
GRAPH_AT_FLOOR = f"{npm.GRAPH}@{npm.dotted(npm.FLOORS[npm.GRAPH])}"
# A release, a package, and words in the range that the release gives it. None stands for no range.
SCRIPT_RANGES = [
    *((GRAPH_AT_FLOOR, name, npm.dotted(floor)) for name, floor in npm.SHARED_FLOORS.items()),
    (GRAPH_AT_FLOOR, "zod", npm.dotted(npm.ZOD_4)),
    *((name, "langchain", "<0.4") for name in npm.STUCK_BELOW_1),
    *((f"{name}@{npm.dotted(span[0])}", npm.CORE, "^0.3") for name, span in npm.NEED_0_3.items()),
    *((f"{name}@{npm.dotted(span[1])}", npm.CORE, "^1") for name, span in npm.NEED_0_3.items()),
    *((f"{name}@4.2.0", npm.CORE, ">=0.3") for name in sorted(npm.ADMIT_1)),
    *((name, npm.CORE, None) for name in sorted(npm.INDEPENDENT)),
]


def holds(claim: Claim, *, in_node: bool) -> bool:
    if in_node:
        with node_packages(claim.requirements) as folder:
            done = run_node(folder, claim.code)
    else:
        done = run_python(claim.requirements, claim.code)
    as_claimed = claim.error in done.stderr if claim.error else done.returncode == 0
    if not as_claimed:
        print(claim.code, done.stderr[-400:])
    return judged(as_claimed, f"{' '.join(claim.requirements)} -> {claim.error or 'runs'}")


def requires(release: str, package: str, words: str | None) -> bool:
    listing = json.loads(subprocess.check_output(["npm", "view", release, "--json"]))
    ranges = listing.get("dependencies", {}) | listing.get("peerDependencies", {})
    as_claimed = words in ranges.get(package, "") if words else package not in ranges
    return judged(as_claimed, f"{release} requires {package} {ranges.get(package)}")


def main(word: str = "") -> bool:
    verdicts = []
    for claims in (PYTHON_CLAIMS, SCRIPT_CLAIMS):
        for claim in claims:
            if word in " ".join(claim.requirements):
                verdicts.append(holds(claim, in_node=claims is SCRIPT_CLAIMS))
    verdicts += [requires(*row) for row in SCRIPT_RANGES if word in row[0]]
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
