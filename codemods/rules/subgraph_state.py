"""Code that knows the graph's nodes, its checkpoints or the state inside a worker."""

from codemods.model.facts import Fact, Kind, Option, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM206",
    "subgraph-state",
    "note",
    "This inspects the state or the nodes of the graph by its old shape.",
    "Put what the caller needs into the value passed to `interrupt()`, or into a state key.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    stream = fact.value.stream
    if fact.use is Use.LOST:
        return Verdict(Need.GRAPH, "goes through more code than can be followed")
    if fact.how is Option.SUBGRAPHS:
        return Verdict(Need.GRAPH, "looks into the state of a worker")
    if fact.how is Option.NAMESPACE:
        return Verdict(Need.GRAPH, "uses a namespace, which for every worker would be `tools`")
    if fact.how is Option.OWN_CHECKPOINTS:
        return Verdict(Need.NOTHING)  # It holds the outer team, which is told of it.
    if fact.use is Use.OPTION or fact.is_about(Kind.INTERNALS):
        return Verdict(Need.GRAPH, "relies on the structure of the graph")
    if stream is None or stream.mode == "checkpoints":
        if fact.is_about(Kind.NODE, Kind.NEXT):
            return Verdict(Need.GRAPH, "uses the name of the node that the graph waits for")
        if fact.value.newest and stream:
            return Verdict(Need.GRAPH, "reads the last message of each checkpoint")
        if fact.is_about(Kind.STEPS) and fact.key not in (0, -1):
            return Verdict(Need.GRAPH, "finds a checkpoint by counting")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "graph",
            "send(app.get_state(thread, subgraphs=True).tasks[0].state)",
            "send((await app.getState(thread, { subgraphs: true })).tasks[0].state);",
        ),
        Example(
            "graph",
            """
            def bill(config):
                send(config["configurable"]["checkpoint_ns"])

            create_supervisor([create_agent(model, [bill], name="claims")], model=model)
            """,
            """
            const bill = tool((_, config) => send(config.configurable.checkpoint_ns), {});
            const claims = createAgent({ model: llm, tools: [bill], name: "claims" }).graph;
            createSupervisor({ agents: [claims], llm });
            """,
        ),
        Example(
            "graph",
            'print(app.get_state(thread).next[0], "failed")',
            'console.log((await app.getState(thread)).next[0], "failed");',
        ),
        Example(
            "graph",
            'assert "math" in app.get_graph().nodes',
            'if ("math" in (await app.getGraphAsync()).nodes) send();',
        ),
        Example(
            "graph",
            "app.invoke(None, list(app.get_state_history(thread))[3].config)",
            """
            const steps = [];
            for await (const step of app.getStateHistory(thread)) steps.push(step);
            await app.invoke(null, steps[3].config);
            """,
        ),
    ),
)
