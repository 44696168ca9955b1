"""The uses that give the same result in every form. A use that no rule knows takes `keep=`."""

from codemods.knowledge import shapes
from codemods.model.facts import Comparison, Escape, Extent, Fact, Insider, Kind, Team, Use, View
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
    if _is_about_an_outer_graph(fact) or _is_the_same_in_every_form(fact, team):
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


def _is_the_same_in_every_form(fact: Fact, team: Team) -> bool:
    value = fact.value
    if value.newest and value.view is View.MEMBER:
        return True  # That message is the handoff, or one that the worker itself has added since.
    if _shows_a_model_the_conversation(fact):
        return True
    match value.kind:
        case Kind.DRAWING:
            return True
        case Kind.GRAPH | Kind.BUILDER | Kind.NOTICE_TEST:
            return fact.use is Use.SHOW
        case Kind.MESSAGE | Kind.FIELD:
            # The lines or the blocks of a text are followed in turn.
            return fact.use is Use.ITERATE and (value.as_text or value.origin == "content")
        case Kind.MESSAGES:
            return not value.as_text and _is_harmless_use_of_history(fact, team)
        case Kind.UPDATE if _opens_any_update(fact):
            return team.has_plain_steps
        case Kind.UPDATE | Kind.NODE:
            return _names_only_special_keys(fact)
        case Kind.COUNT | Kind.INDEX:
            return _is_harmless_number(fact)
        case Kind.EVENT_TYPE:
            # Every node is a chain. Models and tools have the same events in every form.
            return not any("chain" in text or "tool_error" in text for text in fact.texts)
        case Kind.RUN:
            return fact.use is Use.READ and fact.key in shapes.RESULTS_OF_A_RUN
        case Kind.STATE if fact.value.is_in_an_update:
            # On the library a node's update has the whole state, and as tools only what changed.
            return fact.key == "messages" or (fact.texts == {"messages"} and not fact.is_open)
    return fact.is_about(*_HOLDERS) and _only_opens_a_holder(fact)


def _shows_a_model_the_conversation(fact: Fact) -> bool:
    """Whether code inside the team gives its model all the messages, as a prebuilt agent does."""
    value = fact.value
    if fact.how is not Escape.MODEL or value.view not in (View.HOOK, View.MEMBER):
        return False
    is_whole = value.extent is Extent.WHOLE and not (value.as_text or value.origin or value.newest)
    return is_whole and fact.is_about(Kind.STATE, Kind.MESSAGES, Kind.MESSAGE)


def _is_harmless_use_of_history(fact: Fact, team: Team) -> bool:
    """Whether a history only gives up messages that are the same, or are followed in turn."""
    match fact.use:
        case Use.ITERATE:
            return fact.value.extent <= Extent.RECENT
        case Use.READ:
            is_by_position = isinstance(fact.key, int) and fact.key not in (0, -1)
            return not is_by_position and fact.value.extent is not Extent.COLLECTED
        case Use.PICK_USER:
            return not team.has_custom_workers and not fact.value.is_in_an_update
        case Use.REMOVE:
            return _is_the_only_read_of_an_end(fact, team)
    return False


def _is_the_only_read_of_an_end(removal: Fact, team: Team) -> bool:
    """Whether `pop()` happens once for each run, and nothing reads the end that it leaves."""
    running = {run.frame for run in team.runs}
    frame = removal.place.frame
    if frame not in running:
        return False
    for fact in team.facts:
        reads_an_end = fact.use is Use.REMOVE or isinstance(fact.key, int)
        if not reads_an_end or not fact.is_about(Kind.MESSAGES) or fact.place == removal.place:
            continue
        has_its_own_run = fact.place.frame is not frame and fact.place.frame in running
        if fact.value.view is removal.value.view and not has_its_own_run:
            return False
    return True


def _opens_any_update(fact: Fact) -> bool:
    """Whether it takes an update's nodes or states whatever they are. Each is then followed."""
    return fact.use in (Use.READ, Use.ITERATE) and fact.key is None and not fact.value.as_text


def _names_only_special_keys(fact: Fact) -> bool:
    """Whether the code looks for a key such as `__interrupt__`, and for no node."""
    if fact.use is Use.READ and fact.is_about(Kind.UPDATE):
        return str(fact.key).startswith("__")
    if fact.use is not Use.COMPARE or fact.is_open:
        return False
    return all(text.startswith("__") for text in fact.texts)


def _is_harmless_number(fact: Fact) -> bool:
    """Whether a count or a position only labels or gets an item, or tells if there is an answer."""
    if fact.is_about_emptiness:
        return not (fact.value.is_in_an_update and 1 in fact.numbers)
    if fact.is_about(Kind.INDEX):
        return fact.use is Use.SHOW or fact.how is Comparison.CONTAINS
    # A turn has two messages without a delegation, and more with one, in every form.
    counts_a_result = fact.value.extent is Extent.WHOLE and fact.value.stream is None
    is_known_comparison = fact.use is Use.COMPARE and not fact.is_open
    return counts_a_result and is_known_comparison and fact.numbers <= {0, 1, 2}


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
            'send([m.content for m in app.invoke(ask)["messages"] if m.type == "human"])',
            'send((await app.invoke(ask)).messages.filter((m) => m.type === "human"));',
        ),
    ),
)
