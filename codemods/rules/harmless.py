"""The uses that give the same result in every form. A use that no rule knows takes `keep=`."""

from codemods.model.facts import Comparison, Fact, Insider, Kind, Team, Use, View
from codemods.rules.rule import Example, Need, Rule, Verdict

# These only hold other values. What is taken from one is followed, and judged by its own use.
_HOLDERS = (
    Kind.STATE,
    Kind.SNAPSHOT,
    Kind.CHECKPOINT,
    Kind.TASKS,
    Kind.TASK,
    Kind.METADATA,
    Kind.EVENT,
    Kind.EVENT_DATA,
    Kind.DRAWING,
    Kind.NEXT,
)
_ABOUT_NODES = (Kind.NODE, Kind.INTERNALS, Kind.STEPS, Kind.NEXT, Kind.METADATA, Kind.DRAWING)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if _is_about_an_outer_graph(fact) or _is_the_same_in_every_form(fact):
        return Verdict(Need.NOTHING)
    return None


def _is_about_an_outer_graph(fact: Fact) -> bool:
    """Whether the use sees only the nodes of a graph around the supervisor, which stay."""
    view = fact.value.view
    if view is View.ABOVE:
        is_inside_the_run = fact.use is Use.THREAD or fact.how is Insider.TOOL_CALLBACK
        return not (fact.looks_inside_nodes or is_inside_the_run)
    if view is not View.OUTER or fact.looks_inside_nodes:
        return False
    if fact.is_about(*_ABOUT_NODES) or fact.use is Use.OPTION:
        return True
    # The keys of an update are the outer graph's nodes, but its messages are the supervisor's.
    return fact.is_about(Kind.UPDATE, Kind.GRAPH) and fact.use not in (Use.ESCAPE, Use.SAVE)


def _is_the_same_in_every_form(fact: Fact) -> bool:
    value = fact.value
    if value.newest and value.view is View.MEMBER:
        return True  # That message is the handoff, or one that the worker itself has added since.
    match value.kind:
        case Kind.DRAWING:
            return True
        case Kind.GRAPH | Kind.BUILDER | Kind.NOTICE_TEST:
            return fact.use is Use.SHOW
        case Kind.MESSAGES:
            return _only_leads_to_messages(fact)
        case Kind.UPDATE | Kind.NODE:
            return _names_only_special_keys(fact)
        case Kind.COUNT | Kind.INDEX:
            return _is_harmless_number(fact)
        case Kind.EVENT_TYPE:
            # Every node is a chain. Models and tools have the same events in every form.
            return not any("chain" in text or "tool_error" in text for text in fact.texts)
        case Kind.RUN:
            return fact.use is Use.READ and fact.key in ("output", "interrupts", "interrupted")
    return fact.is_about(*_HOLDERS) and _only_opens_a_holder(fact)


def _only_leads_to_messages(fact: Fact) -> bool:
    """Whether the history is looped over or read at an end. Each message is then followed."""
    if fact.value.as_text or fact.use not in (Use.READ, Use.ITERATE):
        return False
    return not isinstance(fact.key, int) or fact.key in (0, -1)


def _names_only_special_keys(fact: Fact) -> bool:
    """Whether the code looks for a key such as `__interrupt__`, and for no node."""
    if fact.use is Use.READ and fact.is_about(Kind.UPDATE):
        return str(fact.key).startswith("__")
    if fact.use is not Use.COMPARE or fact.is_open:
        return False
    return all(text.startswith("__") for text in fact.texts)


def _is_harmless_number(fact: Fact) -> bool:
    """Whether a count or a position is only printed, tested for none, or used to get an item."""
    gets_an_item = fact.is_about(Kind.INDEX) and fact.how is Comparison.CONTAINS
    return fact.use is Use.SHOW or fact.is_about_emptiness or gets_an_item


def _only_opens_a_holder(fact: Fact) -> bool:
    """Whether a state or its like is read, looped over, or asked if it has a key."""
    if fact.value.as_text:
        return False
    if fact.use in (Use.READ, Use.ITERATE):
        return True
    if fact.is_about(Kind.NEXT):
        # `next == ()` asks whether the run is paused. A text in the comparison names a node.
        return fact.use is Use.COMPARE and not fact.texts
    return fact.how is Comparison.CONTAINS


RULE = Rule(
    None,
    judge,
    (
        Example(
            "tools",
            'send(app.invoke(ask)["messages"][-1].content)',
            "send((await app.invoke(ask)).messages.at(-1).content);",
        ),
        Example(
            "tools",
            """
            found = app.invoke(ask)["messages"]
            send(found[len(found) - 1])
            """,
            """
            const found = (await app.invoke(ask)).messages;
            send(found[found.length - 1]);
            """,
        ),
        Example(
            "tools",
            """
            for m in reversed(app.invoke(ask)["messages"]):
                if m.type == "ai":
                    send(m.content)
                    break
            """,
            """
            for (const m of (await app.invoke(ask)).messages.toReversed()) {
              if (m.type === "ai") {
                send(m.content);
                break;
              }
            }
            """,
        ),
        Example(
            "tools",
            """
            result = app.invoke(ask)
            if "__interrupt__" in result or app.get_state(thread).next:
                send(result["plan"])
            """,
            """
            const result = await app.invoke(ask);
            if ("__interrupt__" in result || (await app.getState(thread)).next.length)
              send(result.plan);
            """,
        ),
        Example(
            "tools",
            """
            for update in app.stream(ask):
                if "__interrupt__" in update:
                    send(update["__interrupt__"])
            """,
            """
            for await (const update of await app.stream(ask))
              if ("__interrupt__" in update) send(update.__interrupt__);
            """,
        ),
        Example(
            "tools",
            """
            app.invoke(ask)
            send(app.get_graph().draw_mermaid())
            """,
            """
            await app.invoke(ask);
            send((await app.getGraphAsync()).drawMermaid());
            """,
        ),
    ),
)
