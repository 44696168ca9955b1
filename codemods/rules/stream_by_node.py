"""Readers of a stream's node names and steps. `by_agent` keeps both, where it can wrap the call."""

from codemods.knowledge import shapes
from codemods.model.facts import Fact, Kind, Stream, Team, Use, View
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM201",
    "stream-by-node",
    "note",
    "This reads a stream by node name, namespace or step.",
    "Read the `updates` or `values` of the supervisor's own graph, which `by_agent` can wrap, or "
    "tell agents apart by the names of their messages.",
)
REWRITTEN = Code(
    "SM222",
    "reader-rewritten",
    "note",
    "This stream is read by node or by step, so `by_agent` now goes around its graph.",
    "Once the reader knows the steps of `create_agent`, `model` and `tools`, run `migrate apply "
    "--keep off`.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    value, stream = fact.value, fact.value.stream
    if stream is None or stream.mode == "checkpoints":
        return None
    if fact.is_about(Kind.RUN_NAME):
        return _judge_name_of_event(fact, team)
    if fact.is_about(Kind.RUN):
        return Verdict(Need.GRAPH, "reads the subgraphs or the steps of a run")
    if fact.is_about(Kind.EVENT_TYPE):
        return Verdict(Need.GRAPH, "follows the start or the end of nodes")
    if value.newest and stream.mode in ("updates", "values"):
        # A notice that only the stream has would put a running count out of step.
        is_out_of_step = team.hands_back and stream in team.counted_streams
        need = Need.GRAPH if is_out_of_step else _need_for_names(stream, team)
        return Verdict(need, "reads the last message of each step", team.hands_back)
    if value.is_in_an_update or fact.is_about(Kind.NODE, Kind.UPDATE, Kind.STEPS):
        return Verdict(_need_for_names(stream, team), "reads a stream by node")
    if stream.mode == "messages" and not stream.is_deep and value.view is View.CALLER:
        # As tools, the supervisor's own tokens and tool results would arrive, and no worker's.
        return Verdict(Need.GRAPH, "reads the messages that nodes give out")
    if fact.is_about(Kind.METADATA) and stream.mode == "messages":
        return Verdict(Need.GRAPH, "hands on the names of nodes")
    return None


def _need_for_names(stream: Stream, team: Team) -> Need:
    """The least form in which the stream's steps have the agents' names."""
    if stream.graph is None or team.unusual_handoffs:
        return Need.GRAPH
    return Need.NAMES


def _judge_name_of_event(fact: Fact, team: Team) -> Verdict:
    nodes = team.names | shapes.NEW_NODES
    names_no_node = (
        fact.use is Use.COMPARE
        and not fact.is_open
        and not any(text in node or node in text for text in fact.texts for node in nodes)
    )
    if shapes.rules_out_nodes(fact.place.guard) or (names_no_node and team.knows_all_names):
        return Verdict(Need.KEEP, "reads the names of tools or models in events")
    return Verdict(Need.GRAPH, "reads the names of nodes in events")


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "by_agent",
            """
            for update in app.stream(ask):
                if "math" in update:
                    send("math is done")
            """,
            """
            for await (const update of await app.stream(ask)) {
              if ("math" in update) send("math is done");
            }
            """,
        ),
        Example(
            "by_agent",
            """
            for update in app.stream(ask):
                for node, change in update.items():
                    print(node)
            """,
            """
            for await (const update of await app.stream(ask)) {
              for (const [node, change] of Object.entries(update)) console.log(node);
            }
            """,
        ),
        Example(
            "by_agent",
            """
            for state in app.stream(ask, stream_mode="values"):
                send(state["messages"][-1].text)
            """,
            """
            for await (const state of await app.stream(ask, { streamMode: "values" }))
              send(state.messages.at(-1).text);
            """,
        ),
        Example(
            "graph",
            """
            for namespace, _ in app.stream(ask, subgraphs=True):
                send(namespace[0])
            """,
            """
            for await (const [namespace] of await app.stream(ask, { subgraphs: true }))
              send(namespace[0]);
            """,
        ),
        Example(
            "graph",
            """
            async def run():
                async for event in app.astream_events(ask):
                    send(event["metadata"]["langgraph_node"])
            """,
            """
            for await (const event of app.streamEvents(ask, { version: "v2" }))
              send(event.metadata.langgraph_node);
            """,
        ),
        Example(
            "graph",
            """
            for agent in app.stream_events(ask, version="v3").subgraphs:
                send(agent.graph_name)
            """,
            """
            const run = await app.streamEvents(ask, { version: "v3" });
            for await (const agent of run.subgraphs) send(agent.name);
            """,
        ),
        Example(
            "graph",
            """
            class Status:
                def on_llm_start(self, *_, metadata):
                    print(metadata["checkpoint_ns"])

            app.invoke(ask, {"callbacks": [Status()]})
            """,
            """
            const status = {
              handleLLMStart(llm, prompts, run, parent, extra, tags, metadata) {
                console.log(metadata.checkpoint_ns);
              },
            };
            await app.invoke(ask, { callbacks: [status] });
            """,
        ),
    ),
)
