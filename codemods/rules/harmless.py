"""The uses that are the same in every form. A use that no rule knows takes `keep=`."""

from codemods.model.facts import Fact, Kind, Team, Use, View
from codemods.rules.rule import Example, Need, Rule, Verdict

# What is taken from these is followed in turn, and judged by its own use.
_HOLDERS = (
    Kind.STATE,
    Kind.SNAPSHOT,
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
    return Verdict(Need.NOTHING) if _is_elsewhere(fact) or _is_the_same(fact) else None


def _is_elsewhere(fact: Fact) -> bool:
    """An outer graph shows nodes of its own, unless it is asked to look inside them."""
    view, stream = fact.value.view, fact.value.stream
    looks_inside = (stream and stream.is_deep) or fact.detail in ("subgraphs", "checkpoint_ns")
    if view is View.ABOVE:
        return not looks_inside or fact.use is Use.HOOK
    is_on_nodes = fact.is_about(*_ABOUT_NODES) or fact.use is Use.OPTION
    is_on_keys = fact.is_about(Kind.UPDATE, Kind.GRAPH) and fact.use is not Use.ESCAPE
    return view is View.OUTER and not looks_inside and (is_on_nodes or is_on_keys)


def _is_the_same(fact: Fact) -> bool:
    use, is_whole = fact.use, not fact.value.as_text
    if fact.value.newest and fact.value.view is View.MEMBER:
        return True  # The handoff, or what the worker itself has added since.
    if fact.is_about(*_HOLDERS) and is_whole and use in (Use.READ, Use.ITERATE):
        return True
    if fact.is_about(Kind.MESSAGES) and is_whole:
        is_positional = isinstance(fact.detail, int) and fact.detail not in (0, -1)
        return use in (Use.READ, Use.ITERATE) and not is_positional
    if fact.is_about(Kind.UPDATE) and use in (Use.READ, Use.COMPARE):
        keys = fact.texts if use is Use.COMPARE and not fact.is_open else {str(fact.detail)}
        return all(key.startswith("__") for key in keys)
    if fact.is_about(Kind.NODE) and use is Use.COMPARE:
        return not fact.is_open and all(text.startswith("__") for text in fact.texts)
    if fact.is_about(Kind.COUNT, Kind.INDEX):
        is_a_key = fact.is_about(Kind.INDEX) and fact.detail == "in"
        return use is Use.SHOW or fact.is_about_emptiness or is_a_key
    if fact.is_about(Kind.EVENT_TYPE):
        return not any("chain" in text for text in fact.texts)
    if use is Use.COMPARE and is_whole and (fact.detail == "in" or fact.is_about(Kind.NEXT)):
        return fact.is_about(*_HOLDERS) and not (fact.is_about(Kind.NEXT) and fact.texts)
    return fact.is_about(Kind.DRAWING) or (
        use is Use.SHOW and fact.is_about(Kind.GRAPH, Kind.BUILDER, Kind.NOTICE_TEST)
    )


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
