"""Which releases of npm packages work beside LangChain 1.x.

scripts/check_packages.py proves these facts, but for those that name a script of their own.
"""

Version = tuple[int, ...]

CORE, GRAPH = "@langchain/core", "@langchain/langgraph"
FIRST_STABLE = (1, 0, 0)
# The lowest releases that the written code runs on, as scripts/typescript_floors.py shows.
FLOORS: dict[str, Version] = {
    "langchain": (1, 6, 5),
    CORE: (1, 4, 0),
    GRAPH: (1, 7, 0),
    "zod": (3, 25, 76),
}
# The lowest zod 4 that LangGraph's floor admits.
ZOD_4 = (4, 2, 0)
# A release that has every name which moved to the package: see scripts/generate_script_moves.py.
HOME_FLOORS: dict[str, Version] = {"@langchain/classic": (1, 0, 5)}
# What LangGraph's floor needs. A lower release would be installed beside that, with other types.
SHARED_FLOORS: dict[str, Version] = {"@langchain/langgraph-checkpoint": (1, 2, 2)}

# In a package that keeps its versions, the graph's helpers import these and run on this LangGraph
# or a later one. scripts/typescript_floors.py shows that too.
RANGES_IF_HELD = {"uuid": "^11.0.0", "zod": "^3.23.8"}
GRAPH_FLOOR_IF_HELD = (0, 2, 55)
# From this release of LangGraph, createReactAgent is known to take `includeAgentName`.
HAS_AGENT_NAMES = (0, 3, 0)
# From this release of LangGraph, a stream of tokens leaves out those of subgraphs unless asked.
STREAMS_OWN_TOKENS = (1, 6, 0)

# No release of these installs beside LangChain 1.x. Each has a successor.
STUCK_BELOW_1 = {"langfuse-langchain": "@langfuse/langchain"}
# The releases of these, from the first one given to below the second, need @langchain/core 0.3.
NEED_0_3 = {"mem0ai": ((2, 1, 18), (2, 4, 1))}
# These have LangChain in their names, and admit @langchain/core 1.x.
ADMIT_1 = {"@langfuse/langchain"}
# Packages of the scope that do not build on @langchain/core.
INDEPENDENT = {"@langchain/protocol", "@langchain/scripts"}
# Methods that @langchain/core 1.x removed, with their successors.
REMOVED_METHODS = {
    "getRelevantDocuments": ("invoke",),
    "predictMessages": ("invoke",),
    "predict": ("invoke",),
    "call": ("invoke",),
    "bind": ("withConfig", "bindTools"),
}


def floor_of(package: str) -> Version:
    """Return the lowest release of a LangChain package that an upgraded project may have."""
    return (FLOORS | HOME_FLOORS | SHARED_FLOORS).get(package, FIRST_STABLE)


def dotted(version: Version) -> str:
    return ".".join(map(str, version))
