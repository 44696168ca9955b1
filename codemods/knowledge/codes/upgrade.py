"""SM3xx and SM402: manifests, and what moving to LangChain 1.x changes."""

from codemods.model.findings import Code


def _package_json(*more: str) -> str:
    """Return the part of a TypeScript example that puts the project on 0.3."""
    entries = ['"@langchain/core": "^0.3.61"', '"@langchain/langgraph": "^0.3.5"', *more]
    return f'// package.json\n{{ "dependencies": {{ {", ".join(entries)} }} }}'


# Unless tools are forced, a project that 1.x would break keeps its versions instead.
_FORCED = "\n$ migrate apply --target tools"

PINS_LIFTED = Code(
    "SM301",
    "pins-lifted",
    "note",
    "These requirements are raised, because the migrated code needs LangChain 1.x.",
    "Install them and run your tests.",
    example="# requirements.txt\nlanggraph==0.4.8",
    typescript_example=_package_json(),
)
LOCK_STALE = Code(
    "SM302",
    "lock-stale",
    "note",
    "This lock file no longer matches its manifest. It is never edited.",
    "Refresh it with the tool that wrote it.",
    example="# uv.lock\nversion = 1",
    typescript_example="// pnpm-lock.yaml\nlockfileVersion: '9.0'",
)
HASHES_NEEDED = Code(
    "SM303",
    "hashes-needed",
    "note",
    "The new and the raised requirements have no hashes, so pip refuses this file for now.",
    "Generate the hashes again.",
    example="# requirements.txt\nlanggraph==0.4.8 --hash=sha256:273b16...",
    is_task=True,
)
LIBRARY_MENTIONED = Code(
    "SM304",
    "library-mentioned",
    "note",
    "This still names the library, in a place that is not edited.",
    "Remove it, and install LangChain 1.x in its place.",
    example="# Dockerfile\nRUN pip install langgraph-supervisor",
    is_task=True,
    typescript_example="// Dockerfile\nRUN npm install @langchain/langgraph-supervisor",
)
LIBRARY_KEPT = Code(
    "SM305",
    "library-kept",
    "note",
    "The library stays here, because the project still imports it.",
    "Migrate what is left, then run `migrate apply` again.",
    example="# presets.py\n"
    "from langgraph_supervisor import create_supervisor\n"
    "send(create_supervisor)",
    is_task=True,
    typescript_example="// presets.ts\n"
    'import { createSupervisor } from "@langchain/langgraph-supervisor";\n'
    "send(createSupervisor);",
)
MANIFEST_NOT_EDITED = Code(
    "SM306",
    "manifest-not-edited",
    "blocker",
    "The migrated code will not install from this file, and it cannot be edited.",
    "Change it by hand.",
    example='# setup.py\nsetup(install_requires=["langgraph<0.4"])' + _FORCED,
    typescript_example=_package_json('"@langchain/openai": "file:openai.tgz"') + _FORCED,
)
UNKNOWN_PIN = Code(
    "SM307",
    "unknown-pin",
    "note",
    "This package builds on LangChain, and is held at a release that may not admit 1.x.",
    "If the requirements don't resolve, raise it to a release that supports LangChain 1.x.",
    example="# requirements.txt\nlanggraph==0.4.8\nlangchain-acme==0.0.4" + _FORCED,
    is_task=True,
    typescript_example=_package_json('"acme-langchain": "0.0.4"') + _FORCED,
)
PYTHON_RAISED = Code(
    "SM308",
    "python-raised",
    "note",
    "LangChain 1.x needs Python 3.10, so the project now asks for that.",
    "Take older versions out of your images and your CI matrix.",
    example="# pyproject.toml\n"
    "[project]\n"
    'requires-python = ">=3.9"\n'
    'dependencies = ["langgraph-supervisor"]',
)
INTEGRATION_BREAKS = Code(
    "SM309",
    "integration-breaks",
    "blocker",
    "This code needs a release of another package that does not work on LangChain 1.x.",
    "Move to that package's newer interface first, then run `migrate apply` again.",
    example="from langfuse.callback import CallbackHandler\n"
    "# requirements.txt\n"
    "langgraph==0.4.8\n"
    "langfuse==2.60.5" + _FORCED,
    typescript_example=_package_json('"langfuse-langchain": "^3.37.2"') + _FORCED,
)
NO_NEW_HOME = Code(
    "SM310",
    "no-new-home",
    "blocker",
    "LangChain 1.x removed this name, and no package has it now.",
    "Replace it, or copy what you need of it into the project.",
    example="from langgraph.graph import Graph\npipeline = Graph()" + _FORCED,
    typescript_example="import { TavilySearchResults } "
    'from "@langchain/community/tools/tavily_search";\n'
    "send(new TavilySearchResults());\n" + _package_json() + _FORCED,
)
OLD_PATH_NOT_FOLLOWED = Code(
    "SM311",
    "old-path-not-followed",
    "note",
    "This may reach a path that LangChain 1.x removed, in a way that cannot be rewritten.",
    "Name the new path.",
    example='patch("langchain.text_splitter.CharacterTextSplitter")\n'
    "# requirements.txt\n"
    "langgraph==0.4.8",
    is_task=True,
    typescript_example="// draft.ts\n"
    'import { LLMChain } from "langchain/chains";\n'
    "const = ;\n" + _package_json(),
)
MODULE_RESOLUTION = Code(
    "SM312",
    "module-resolution",
    "note",
    "With this `moduleResolution`, TypeScript cannot find what the migrated code imports.",
    "Set it to `bundler`, `node16` or `nodenext`, with a `module` that suits it.",
    example='import { ToolNode } from "@langchain/langgraph/prebuilt";\n'
    "send(new ToolNode([]));\n"
    "// tsconfig.json\n"
    '{ "compilerOptions": { "moduleResolution": "node" } }',
    is_task=True,
)
TABLES_CHANGE = Code(
    "SM313",
    "tables-change",
    "note",
    "This saver or store is raised to a release that needs a change to its tables. On an existing "
    "database, every request fails until its `setup()` has run.",
    "Before you deploy, run `setup()` of the new release once on each database. The old app goes "
    "on working afterwards.",
    example="from langgraph.checkpoint.postgres import PostgresSaver\n"
    "saver = PostgresSaver(pool)\n"
    "# requirements.txt\n"
    "langgraph==0.4.8\n"
    "langgraph-api==0.2.0\n"
    "langgraph-checkpoint-postgres==2.0.9",
    is_task=True,
    typescript_example="const saver = PostgresSaver.fromConnString(url);\n"
    + _package_json('"@langchain/langgraph-checkpoint-postgres": "^0.0.5"'),
)
TOOL_ERRORS_KEPT = Code(
    "SM320",
    "tool-errors-kept",
    "note",
    "Before 1.0, an exception in a tool went back to the model. This file now asks for that.",
    "To let exceptions end the run, as 1.x does, remove `handle_tool_errors=True` or "
    "`ToolErrorsToModel()`.",
    example="node = ToolNode([search])\n# requirements.txt\nlanggraph==0.4.8",
)
TOOL_ERRORS_PROPAGATE = Code(
    "SM321",
    "tool-errors-propagate",
    "note",
    "Before 1.0, an exception in one of these tools went back to the model. Now it ends the run.",
    "To keep that, pass the tools as `ToolNode(tools, handle_tool_errors=True)`.",
    example="# report.py\n"
    "from langgraph.prebuilt import ToolNode\n"
    "node = ToolNode([search])\n"
    "# requirements.txt\n"
    "langgraph==0.4.8",
    is_task=True,
)
RECURSION_LIMIT = Code(
    "SM322",
    "recursion-limit",
    "note",
    "This graph was stopped after 25 steps by default. From langgraph 1.0.6, a loop in it runs for "
    "about 10,000.",
    "To keep the limit, add `.with_config(recursion_limit=25)`.",
    example="# report.py\n"
    "from langgraph.graph import StateGraph\n"
    "report = StateGraph(State).compile()\n"
    "# requirements.txt\n"
    "langgraph==0.4.8",
    is_task=True,
)
DEFAULT_CHANGED = Code(
    "SM323",
    "default-changed",
    "note",
    "This relies on a default that 1.x changed.",
    "Write the old value out to keep it. For a model, `apply` does that where it can.",
    example='model = ChatAnthropic(model="claude-sonnet-4-5")  # max_tokens was 1,024\n'
    "# requirements.txt\n"
    "langchain-anthropic==0.3.15",
    is_task=True,
    typescript_example='send(await app.stream(ask, { streamMode: "messages" }));\n'
    + _package_json()
    + _FORCED,
)
API_REMOVED = Code(
    "SM324",
    "api-removed",
    "note",
    "This looks like a method or an argument that 1.x removed.",
    "If it is LangChain's, use its successor.",
    example="langchain.debug = True\n# requirements.txt\nlanggraph==0.4.8",
    is_task=True,
    typescript_example="send(retriever.getRelevantDocuments(query));\n" + _package_json(),
)
REACT_WORKER_LEFT = Code(
    "SM330",
    "react-worker-left",
    "note",
    "This agent stays on `create_react_agent` (`createReactAgent`), which is deprecated "
    "and still works.",
    "Move it to `create_agent` (`createAgent`) by hand, and compare the two with `migrate check`.",
    example='poet = create_react_agent(model.bind_tools([search]), [search], name="poet")\n'
    "create_supervisor([poet], model=model)",
    is_task=True,
    typescript_example="const poet = createReactAgent({ llm: llm.bindTools([search]), "
    "tools: [search], "
    'name: "poet" });\n'
    "createSupervisor({ agents: [poet], llm });",
)
APOLOGY_DROPPED = Code(
    "SM331",
    "apology-dropped",
    "note",
    "Agents now use `create_agent`. At a recursion limit they raise, where they used to answer "
    "with an apology. This project sets no limit.",
    "If a caller sets one, keep the agents as they were: `--skip react-workers`.",
    example='poet = create_react_agent(model, [search], name="poet")\n'
    "create_supervisor([poet], model=model).compile().invoke(ask)",
)
DEPRECATED = Code(
    "SM332",
    "deprecated",
    "note",
    "LangGraph 1.x deprecates this. It still works, and its successor does not work the same way.",
    "Replace it by hand before LangGraph 2, and compare the two with `migrate check`.",
    example="from langgraph.errors import NodeInterrupt",
    is_task=True,
    typescript_example='import { ToolExecutor } from "@langchain/langgraph/prebuilt";',
)
VERSIONS_KEPT = Code(
    "SM402",
    "versions-kept",
    "note",
    "This would break on LangChain 1.x, or cannot be shown to work there. So the project keeps its "
    "versions, and its supervisors become graphs that run on them.",
    "Change this and run `migrate apply` again: it upgrades the project, and goes on to tools. If "
    "you know that it works on 1.x, run `migrate apply --target tools`.",
    example="# requirements.txt\nlanggraph==0.4.8\nlanggraph-codeact==0.1.3",
    is_task=True,
    typescript_example=_package_json('"mem0ai": "2.4.0"'),
)
