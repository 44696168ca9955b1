"""SM2xx: code that depends on workers being nodes. Each remedy is the way to `tools`."""

from codemods.model.findings import Code

STREAM_BY_NODE = Code(
    "SM201",
    "stream-by-node",
    "note",
    "This reads a stream by node name or namespace.",
    "As tools, updates come from the nodes `model` and `tools`. Tell workers apart by the name of "
    "the tool message.",
)
MESSAGE_AUTHOR = Code(
    "SM202",
    "message-author",
    "note",
    "This finds a worker's messages by their author.",
    "As tools, a worker's answer is a tool message named `transfer_to_<worker>`. Read that.",
)
HANDOFF_WORDING = Code(
    "SM203",
    "handoff-wording",
    "note",
    "This depends on the wording or the metadata of handoff messages.",
    "As tools, there are no handoff messages: a `transfer_to_<worker>` result holds the answer.",
)
MESSAGE_OFFSET = Code(
    "SM204",
    "message-offset",
    "note",
    "This reads a message at a fixed offset.",
    "Read the last message, or search for the tool message that you need.",
)
INTERRUPT_AT_NODE = Code(
    "SM205",
    "interrupt-at-node",
    "note",
    "This pauses before or after a node.",
    "Use `HumanInTheLoopMiddleware` on the worker's tool, or call `interrupt()` inside the worker.",
)
SUBGRAPH_STATE = Code(
    "SM206",
    "subgraph-state",
    "note",
    "This inspects the state or the nodes of the graph by its old shape.",
    "Put what the caller needs into the value passed to `interrupt()`, or into a state key.",
)
UPDATE_AS_NODE = Code(
    "SM207",
    "update-as-node",
    "note",
    "This updates or resumes the graph as a named node.",
    "Update the state without naming a node, or name `model` or `tools`.",
)
BUILDER_EXTENDED = Code(
    "SM208",
    "builder-extended",
    "note",
    "This adds to the supervisor's builder.",
    "Compile the supervisor, and add it as one node of an outer graph that has the other nodes.",
)
WORKER_JUMPS = Code(
    "SM209",
    "worker-jumps",
    "note",
    "A worker sends a command to the supervisor's graph.",
    "Have the worker answer, and let the supervisor call the next one.",
)
WORKER_MEMORY = Code(
    "SM210",
    "worker-memory",
    "note",
    "A worker keeps checkpoints of its own under its node's name.",
    "Keep what the worker must remember in the conversation, a shared state key or a store.",
)
HAND_WRITTEN_HANDOFF = Code(
    "SM211",
    "hand-written-handoff",
    "note",
    "A hand-written tool jumps to a node of the supervisor's graph.",
    "Have the tool invoke the worker and return its answer.",
)
INNER_NODE = Code(
    "SM212",
    "inner-node",
    "note",
    "This reads a stream by the name of a node inside the supervisor, such as `agent`.",
    "`create_agent` calls that node `model`. Accept that name too, or test the message's type.",
)
WORKER_MESSAGES = Code(
    "SM213",
    "worker-messages",
    "note",
    "This collects the workers' own messages or tool calls from the history.",
    "As tools, a worker adds one tool message. Read that, have the worker write what you need to "
    "a state key, or stream with `subgraphs=True`.",
)
GRAPH_NAME = Code(
    "SM214",
    "graph-name",
    "note",
    "This relies on the default name of the graph, `LangGraph`.",
    "Give the graph a name in `compile(name=...)`, and use that name here.",
)
OUTPUT_CHANGES = Code(
    "SM220",
    "output-changes",
    "note",
    "This passes on whatever arrives. It keeps working, and what arrives changes: the nodes are "
    "`model` and `tools`, and a worker's answer is a tool message.",
    "If people or other programs read this output, look at it once, or use `--target graph`.",
)
OUTSIDE_READERS = Code(
    "SM221",
    "outside-readers",
    "note",
    "The graph goes to a server or a library, so some of its readers may be outside the project.",
    "If a client reads node names, handoff messages or the workers' own messages, use "
    "`--target graph`.",
)
READER_REWRITTEN = Code(
    "SM222",
    "reader-rewritten",
    "note",
    "This reads the answer from the last update, which now comes from `model`. The key is changed.",
    'To read the answer without naming a node, stream with `stream_mode="values"`.',
)

# With these, the app would not run as tools, or would skip an approval: forcing leaves the site.
STRUCTURAL = frozenset(
    {INTERRUPT_AT_NODE, BUILDER_EXTENDED, WORKER_JUMPS, WORKER_MEMORY, HAND_WRITTEN_HANDOFF}
)
