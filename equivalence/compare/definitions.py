"""Compares what no scenario runs: the code of tools, middleware and hooks, and savers' targets."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from equivalence.compare.differences import change, difference
from equivalence.results import Difference
from equivalence.scenarios.definitions import Definition, Part
from equivalence.scenarios.renames import alike
from equivalence.scenarios.trace import Trace


def changed_definitions(
    old: Iterable[Trace], new: Iterable[Trace], is_helper: Callable[[str], bool]
) -> Iterator[Difference]:
    """Compare the definitions of each agent that ran on both sides.

    `is_helper` tells whether a middleware is one that `apply` wrote, and nobody edited.
    """
    before, after = _by_agent(old), _by_agent(new)
    for agent in (name for name in before if name in after):
        was, now = before[agent], after[agent]
        yield from _hooks(agent, was.hooks, now)
        yield from _middleware(agent, was, now, is_helper)
        tools = {tool.name: tool for tool in now.tools}
        for tool in (tool for tool in was.tools if tool.name in tools):
            yield from _part(agent, "code", f"tool {tool.name}", tool, tools[tool.name])
        yield from _targets(agent, was.targets, now.targets)


def _by_agent(traces: Iterable[Trace]) -> dict[str, Definition]:
    return {agent: one for trace in traces for agent, one in trace.definitions.items()}


def _hooks(agent: str, hooks: Sequence[Part], new: Definition) -> Iterator[Difference]:
    """Find each old hook on the new side, as a hook or as a function that middleware calls."""
    kept = [*new.hooks, *new.callables]
    for hook in hooks:
        if not hook.own or any(_is_same(hook, one) for one in kept):
            continue
        if namesake := next((one for one in kept if one.name == hook.name), None):
            yield from _part(agent, "hook", f"hook {hook.name}", hook, namesake)
        else:
            yield difference(agent, "hook", hook.name, f"{agent} lost the hook {hook.name}.")


def _middleware(
    agent: str, old: Definition, new: Definition, is_helper: Callable[[str], bool]
) -> Iterator[Difference]:
    """Compare the lists of middleware.

    Where the agent is built another way, the app's own middleware does the migration's work, and
    the scenarios judge it by what it does. So they do with any release of our helpers.
    """
    same_form = old.middleware is not None and old.is_node == new.is_node
    was, now = ([m for m in side.middleware or () if same_form or not m.own] for side in (old, new))
    positions = []
    for part in was:
        free = [at for at in range(len(now)) if at not in positions]
        twins = [at for at in free if _is_same(part, now[at])]
        found = next(iter(twins or (at for at in free if now[at].name == part.name)), None)
        if found is None:
            yield difference(agent, "hook", part.name, f"{agent} lost the middleware {part.name}.")
        else:
            positions.append(found)
            changes = list(_part(agent, "hook", f"middleware {part.name}", part, now[found]))
            if changes and not is_helper(part.name):
                yield from changes
    for at, part in enumerate(now):
        if at not in positions and not is_helper(part.name):
            text = f"{agent} gained the middleware {part.name}."
            yield difference(agent, "hook", part.name, text)
    if positions != sorted(positions):
        names = [", ".join(part.name for part in parts) for parts in (was, now)]
        text = f"{agent}'s middleware is in another order."
        yield difference(agent, "hook", "order", text, *names)


def _is_same(old: Part, new: Part) -> bool:
    is_kin = old.own == new.own and (old.own or old.name == new.name)
    return is_kin and old.code == new.code and not _changed_arguments(old, new)


def _changed_arguments(old: Part, new: Part) -> list[str]:
    """Name the arguments that differ. One that only one release of a package has does not count."""
    shared = (name for name in old.arguments if name in new.arguments)
    return [name for name in shared if not alike(old.arguments[name], new.arguments[name])]


def _part(agent: str, kind: str, what: str, old: Part, new: Part) -> Iterator[Difference]:
    if names := _changed_arguments(old, new):
        was, now = old.arguments[names[0]], new.arguments[names[0]]
        text = f"In {agent}'s {what}, {names[0]} changed: {change(was, now)}."
        yield difference(agent, kind, old.name, text, was, now)
    elif old.code != new.code:
        items = zip(old.code, new.code, old.source, new.source, strict=False)
        was, now = next(((a, b) for one, other, a, b in items if one != other), ("", ""))
        how = f": {change(was, now)}" if was != now else ""
        yield difference(
            agent, kind, old.name, f"The code of {agent}'s {what} changed{how}.", was, now
        )


def _targets(agent: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Difference]:
    for what in (name for name in old if name in new and old[name] != new[name]):
        text = f"{agent}'s {what} keeps its data elsewhere: {change(old[what], new[what])}."
        yield difference(agent, "target", what, text, old[what], new[what])
