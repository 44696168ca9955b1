"""A reader that names a step inside an agent."""

from codemods.knowledge import shapes
from codemods.model.facts import Fact, Kind, Team
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM212",
    "inner-node",
    "note",
    "This reads a stream by the name of a node inside an agent, such as `agent`.",
    "`create_agent` calls that node `model`, and `createAgent` calls it `model_request`. Test "
    "the message's type instead.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    stream = fact.value.stream
    if not fact.is_about(Kind.NODE, Kind.RUN_NAME, Kind.UPDATE) or stream is None:
        return None
    named = (shapes.INNER_NODES - team.names) & {*fact.texts, fact.key}
    if named and (stream.is_deep or stream.mode == "messages"):
        return Verdict(Need.GRAPH, f"names `{min(named)}`, a node inside an agent")
    return None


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
    ),
)
