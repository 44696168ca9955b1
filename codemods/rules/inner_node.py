"""Code that names a step inside an agent."""

from codemods.knowledge import shapes
from codemods.model.facts import Actor, Fact, Kind, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM212",
    "inner-node",
    "note",
    "This relies on the name of a node inside an agent, such as `agent`.",
    "`create_agent` calls that node `model`, and `createAgent` calls it `model_request`. Test "
    "the message's type instead.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.use is Use.GOTO:
        # A worker stays the agent that it is, in every form.
        need = Need.GRAPH if fact.how is Actor.SUPERVISOR else Need.NOTHING
        return Verdict(need, f"goes to `{fact.key}`, a node inside an agent")
    if not fact.is_about(Kind.NODE, Kind.RUN_NAME, Kind.UPDATE) or not _streams_inner_steps(fact):
        return None
    if named := (shapes.INNER_NODES - team.names) & {*fact.texts, fact.key}:
        return Verdict(Need.GRAPH, f"names `{min(named)}`, a node inside an agent")
    return None


def may_see_inner_names(fact: Fact) -> bool:
    """Whether the use may turn out otherwise once the node `agent` is called `model`."""
    if not _streams_inner_steps(fact) or fact.value.origin == "checkpoint_ns":
        return False
    if not fact.is_about(Kind.NODE, Kind.RUN_NAME, Kind.UPDATE, Kind.METADATA, Kind.INTERNALS):
        return False
    if fact.use is Use.READ and isinstance(fact.key, str):
        return fact.key in shapes.RENAMED_NODES
    if fact.use is Use.COMPARE and not fact.is_open:
        return not fact.texts.isdisjoint(shapes.RENAMED_NODES)
    return fact.use is not Use.TEST


def _streams_inner_steps(fact: Fact) -> bool:
    stream = fact.value.stream
    return stream is not None and (stream.is_deep or stream.mode == "messages")


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            """
            for _, (token, metadata) in app.stream(ask, stream_mode="messages", subgraphs=True):
                if metadata["langgraph_node"] == "agent":
                    send(token.text)
            """,
            """
            for await (const [, [token, metadata]] of await app.stream(ask, {
              streamMode: "messages",
              subgraphs: true,
            })) {
              if (metadata.langgraph_node === "agent") send(token.text);
            }
            """,
        ),
        Example(
            "graph",
            """
            def retry():
                return Command(goto="agent")

            create_supervisor([math], model=model, tools=[retry])
            """,
            """
            const retry = tool(() => new Command({ goto: "agent" }), { name: "retry" });
            createSupervisor({ agents: [math], llm, tools: [retry] });
            """,
        ),
    ),
)
