"""Compares two traces, and says in words which agent lost or gained what."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from equivalence.privacy import without_digests
from equivalence.probes.python.channel import NOT_PASSED_ON
from equivalence.results import Difference
from equivalence.scenarios.markers import (
    EARLIER,
    HANDOFF_TEXT,
    USER,
    has_lines,
    is_incidental,
    unmarked_text,
)
from equivalence.scenarios.refusals import PARALLEL_SETTING, refuses_parallel_setting
from equivalence.scenarios.renames import alike, shown
from equivalence.scenarios.trace import Ending, Seen, Setup, Step, Trace

DIGEST = re.compile(r"digest [0-9a-f]{8}")
MORE_IN_VIEW = re.compile(r":(gained|uncut):|:answer:digest$")
WORD = re.compile(r"\w+")
RESPONSE_KEYS = ("structured_response", "structuredResponse")
LISTENERS = (":run-callbacks", ":run-tags")
DOING = {
    "input": "was started",
    "model call": "called its model",
    "tool call": "ran a tool",
    "tool result": "got a real tool's result",
}
LIBRARY_FORWARDING = "Forwards the latest message"


def between(old: Trace, new: Trace) -> list[Difference]:
    """Compare two runs, and list the first difference of each id, without a supervisor's label."""
    found = list(_steps(old, new))
    for number, (before, after) in enumerate(zip(old.endings, new.endings, strict=False), 1):
        turn = f" in turn {number}" if len(old.endings) > 1 else ""
        place = _place_for_ending(found, before, after)
        found[place:place] = _endings(before, after, turn)
    if all(one.accepted for one in found) and not old.trouble:
        found += _changed_digests(old, new)
    unique: dict[str, Difference] = {}
    for one in found:
        unique.setdefault(one.id, one)
    return list(unique.values())


def _place_for_ending(found: Sequence[Difference], old: Ending, new: Ending) -> int:
    """Choose where in `found` an ending's differences go, so that a cause precedes its effects."""
    if not old.planned:
        return len(found)
    now_crashes = not new.planned or (new.error and not old.error)
    if now_crashes:  # A crash explains the steps missing after it.
        for position, one in enumerate(found):
            if ":count:" in one.id:
                return position
    elif old.error and not new.error:
        return 0  # A swallowed error shifts every later step.
    return len(found)


def _changed_digests(old: Trace, new: Trace) -> Iterator[Difference]:
    """Compare the digests in the final answers. A digest sums up what a model was shown."""
    for before, after in zip(old.endings, new.endings, strict=False):
        old_digests = DIGEST.findall(before.answer)
        if old_digests and old_digests != DIGEST.findall(after.answer):
            text = "The final answer was made from different information."
            yield difference("run", "answer", "digest", text, before.answer, after.answer)


def shortfalls(old: Trace, new: Trace) -> list[Difference]:
    """List only what a long run lost. With fewer messages, more rightly fits the app's window."""
    return [one for one in between(old, new) if not MORE_IN_VIEW.search(one.id)]


def in_any_order(old: Trace, new: Trace) -> list[Difference]:
    """Compare without regard to order, since a message added during a pause may rightly move."""

    def unordered(trace: Trace) -> Trace:
        steps = []
        for step in trace.steps:
            if step.setup:
                steps.append(replace(step, seen=by_label(step.seen), last=""))
        endings = [replace(ending, stored=by_label(ending.stored)) for ending in trace.endings]
        return replace(trace, steps=tuple(steps), endings=tuple(endings))

    def by_label(seen: Sequence[Seen]) -> tuple[Seen, ...]:
        return tuple(sorted(seen, key=lambda one: one.label))

    return between(unordered(old), unordered(new))


def newly_invalid(old: Trace, new: Trace) -> list[Difference]:
    """List only what would break, for a scenario in which the sides may rightly differ."""
    excused = {step.agent for step in old.steps}
    found = [_invalid(step, "") for step in new.steps if step.agent not in excused]
    for before, after in zip(old.endings, new.endings, strict=False):
        # One pause at a time is never worse.
        found += _endings(replace(before, pauses=before.pauses and after.pauses), after, "")
    return found


def out_of_steps(old: Trace, new: Trace) -> list[Difference]:
    """Find a run that now hits the step limit, because the supervisor's own tool calls count."""
    if old.trouble or not new.trouble:
        return []
    ending = new.endings[-1]
    if ending.error != "GraphRecursionError":
        return list(_endings(old.endings[-1], ending, ""))
    text = (
        "The supervisor's own tool calls now count against the step limit, so a run that finished "
        "raises GraphRecursionError. Keep the graph form, or raise the limit."
    )
    return [difference("run", "limit", "own tools", text)]


def new_refusals(old: Trace, new: Trace) -> list[Difference]:
    """List the requests that a provider would refuse, and would not have refused before."""
    found = []
    for refusal in new.refusals or ():
        if old.refusals is None:
            # An earlier baseline does not say what the old app sent. The library never sent
            # what only comes with tools.
            was_refused = not refusal.comes_with_tools
        else:
            was_refused = refusal in old.refusals
        if not was_refused:
            text = f"{refusal.agent}'s provider would refuse its request: {refusal.reason}."
            found.append(difference(refusal.agent, "refused", refusal.rule, text))
    return found


def difference(
    agent: str, kind: str, subject: str, text: str, old: str = "", new: str = ""
) -> Difference:
    """Make a difference whose id is `agent:kind:subject`, with texts that are fit to show."""
    identifier = ":".join(slug(shown(part)) for part in (agent, kind, subject))
    text, old, new = (without_digests(shown(one)) for one in (text, old, new))
    return Difference(identifier, text, old, new)


def parts_of(found: Difference) -> tuple[str, str, str]:
    """Split a difference's id into the agent, the kind and the subject."""
    agent, kind, subject = found.id.split(":")[-3:]
    return agent, kind, subject


def slug(words: str) -> str:
    """Turn a phrase into a part of an id: "the user's message" becomes `user-message`."""
    plain = words.replace("'s", "").removeprefix("the ")
    return re.sub(r"[^\w/.]+", "-", plain).strip("-")


def _steps(old: Trace, new: Trace) -> Iterator[Difference]:
    """Compare each old step with the new one of the same agent, kind and number."""
    new_steps: dict[tuple[str, str], list[Step]] = {}
    for step in new.steps:
        new_steps.setdefault((step.agent, step.kind), []).append(step)
    old_totals = Counter((step.agent, step.kind) for step in old.steps)
    counts: Counter[tuple[str, str]] = Counter()
    for before in old.steps:
        key = before.agent, before.kind
        counts[key] += 1
        number, counterparts = counts[key], new_steps.get(key, [])
        if number <= len(counterparts):
            yield from _step(before, counterparts[number - 1], number)
        else:
            yield _count(*key, old_totals[key], len(counterparts))
    if old.trouble:  # Where the old app broke off, it does not show what should come next.
        return
    for key, steps in new_steps.items():
        if len(steps) > old_totals[key]:
            yield _count(*key, old_totals[key], len(steps))


def _count(agent: str, kind: str, before: int, after: int) -> Difference:
    text = f"{agent} {DOING[kind]} {_times(before)} before, and {_times(after)} now."
    return difference(agent, "count", kind, text, str(before), str(after))


def _times(count: int) -> str:
    return "once" if count == 1 else f"{count} times"


def _step(old: Step, new: Step, number: int) -> Iterator[Difference]:
    agent = old.agent
    when = f"in its {old.kind}"
    if number > 1 or old.kind != "input":
        when += f" {number}"
    if old.tool != new.tool:
        text = f"{agent} ran {new.tool} where it ran {old.tool}."
        yield difference(agent, "ran", old.tool, text, old.tool, new.tool)
    elif old.bound != new.bound:
        text = f"{agent}'s tool {old.tool} is made with other values than before."
        yield difference(agent, "ran", old.tool, text)
    elif old.text not in ("", new.text):
        what = f"the result of {old.tool}" if old.tool else "the answer to its pause"
        text = f"For {agent}, {what} changed: {change(old.text, new.text)}."
        yield difference(agent, "given", old.tool or "resume", text, old.text, new.text)
    if old.setup and new.setup:
        yield from _setup(agent, old.setup, new.setup)
    old_view, new_view = _unmarked_aside(old.seen, new.seen, new.unmarked)
    yield from _seen(agent, old_view, new_view, when, first=number == 1)
    if old.last and not new.last and old.last in {seen.label for seen in new.seen}:
        text = f"{agent} no longer has {old.last} as the last message {when}."
        yield difference(agent, "last", "message", text)
    if new.unpaired and not old.unpaired:
        yield _invalid(new, f" {when}")
    yield from _named(agent, "key", "the state key {}", old.keys, new.keys, f" {when}")


def _invalid(step: Step, when: str) -> Difference:
    text = f"{step.agent} sends an invalid request{when}: {step.unpaired[0]}."
    return difference(step.agent, "pairing", "tool calls", text)


def _setup(agent: str, old: Setup, new: Setup) -> Iterator[Difference]:
    if not alike(old.model, new.model):
        text = f"{agent}'s model was {old.model}, and is {new.model}."
        yield difference(agent, "changed", "model", text, old.model, new.model)
    if old.prompt != new.prompt:
        text = f"{agent}'s system prompt changed: {change(old.prompt, new.prompt)}."
        yield difference(agent, "changed", "prompt", text, old.prompt, new.prompt)
    for name in sorted({*old.tools, *new.tools}):
        yield from _tool(agent, name, old.tools.get(name, ""), new.tools.get(name, ""))
    yield from _settings(agent, old, new)


def _tool(agent: str, name: str, old: str, new: str) -> Iterator[Difference]:
    for found in _named(agent, "tool", "the tool {}", {name: old}, {name: new}):
        if _is_reworded_forwarding(old, new):
            text = f"For {agent}, forward_message is described in other words, as intended."
            found = replace(found, text=text, accepted=True)
        elif old and new:
            found = replace(found, text=_tool_change(agent, old, new))
        yield found


def _settings(agent: str, old: Setup, new: Setup) -> Iterator[Difference]:
    was, now = old.settings, new.settings
    if old.options is not None and new.options is not None:
        was, now = old.options | was, new.options | now
    if refuses_parallel_setting(old.model):  # To send it is a refusal, and to drop it a repair.
        was, now = dict(was), dict(now)
        was.pop(PARALLEL_SETTING, None)
        now.pop(PARALLEL_SETTING, None)
    for found in _named(agent, "setting", "the setting {}", was, now):
        if found.id.endswith(LISTENERS) and f'"{NOT_PASSED_ON}"' in old.settings.values():
            continue  # The old app lost them on Python 3.10, and to hand them on is a repair.
        if found.id.endswith(LISTENERS) and f'"{NOT_PASSED_ON}"' in new.settings.values():
            text = (
                f"On Python 3.10, create_agent gives {agent}'s async model calls no callbacks or "
                "tags, so they are neither traced nor streamed. Hand the run's config to the "
                "model, or use Python 3.11."
            )
            found = replace(found, id=f"{found.id}-python", text=text)
        yield found


def _tool_change(agent: str, old: str, new: str) -> str:
    was, now = json.loads(old), json.loads(new)
    if was["name"] != now["name"]:
        arguments = ", ".join(now.get("parameters", {}).get("properties", ()))
        return f"{agent}'s tool {was['name']} is now {now['name']}({arguments})."
    part = next(name for name in (*was, *now) if was.get(name) != now.get(name))
    how = change(str(was.get(part, "")), str(now.get(part, "")))
    return f"In {agent}'s tool {was['name']}, the {part} changed: {how}."


def _is_reworded_forwarding(old_tool: str, new_tool: str) -> bool:
    """Whether only the library's own description of `forward_message` has been replaced."""
    old, new = json.loads(old_tool or "{}"), json.loads(new_tool or "{}")
    was_the_librarys = old.pop("description", "").startswith(LIBRARY_FORWARDING)
    return was_the_librarys and bool(new.pop("description", "")) and old == new


def _named(
    agent: str, kind: str, what: str, old: Mapping[str, str], new: Mapping[str, str], when: str = ""
) -> Iterator[Difference]:
    """Compare two sets of named values. `what` is how to speak of one, with `{}` for its name."""
    for name in sorted({*old, *new}):
        before, after = old.get(name, ""), new.get(name, "")
        thing = name if name.startswith("the ") else what.format(name)
        if not after:
            yield difference(agent, kind, name, f"{agent} lost {thing}{when}.", before, after)
        elif not before:
            yield difference(agent, kind, name, f"{agent} gained {thing}{when}.", before, after)
        elif not alike(before, after):
            text = f"For {agent}, {thing} changed{when}: {change(before, after)}."
            yield difference(agent, kind, name, text, before, after)


def _unmarked_aside(
    old: Sequence[Seen], new: Sequence[Seen], results: Sequence[str]
) -> tuple[Sequence[Seen], Sequence[Seen]]:
    """Drop from both views a worker's unmarked messages that are now in its tool's result."""
    if not results:
        return old, new
    new_labels = {seen.label for seen in new}
    moved: dict[Seen, str] = {}
    for seen in old:
        if seen.label in new_labels:
            continue
        text = unmarked_text(seen)
        if text and any(has_lines(result, text.splitlines()) for result in results):
            moved[seen] = text
    if not moved:
        return old, new
    moved_words = set(WORD.findall(" ".join([*moved.values(), "the text in a handoff"])))

    def repeats_moved_text(seen: Seen) -> bool:
        return seen.topic == HANDOFF_TEXT and moved_words.issuperset(WORD.findall(seen.label))

    old_rest = [seen for seen in old if seen not in moved]
    new_rest = [seen for seen in new if not repeats_moved_text(seen)]
    return old_rest, new_rest


def _seen(
    agent: str, old: Sequence[Seen], new: Sequence[Seen], when: str, *, first: bool
) -> Iterator[Difference]:
    """Compare what an agent saw. In its `first` call, a trimmed history is trimmed alike."""
    before = {seen.label: seen for seen in old}
    after = {seen.label: seen for seen in new}
    for label, was in before.items():
        now = after.get(label)
        if now is None:
            yield difference(agent, "lost", was.topic, f"{agent} lost {label} {when}.")
        elif was.whole and not now.whole:
            yield difference(agent, "cut", was.topic, f"{agent} gets only part of {label} {when}.")
        elif now.whole and not was.whole:
            text = f"{agent} gets all, not just part, of {label} {when}."
            yield difference(agent, "uncut", was.topic, text)
        elif now.copies > was.copies:
            text = f"{agent} gets {label} {now.copies} times {when}."
            yield difference(agent, "repeated", was.topic, text, str(was.copies), str(now.copies))
        elif was.role != now.role and (was.topic == USER or now.role in ("user", "system")):
            text = f"{agent} gets {label} in the role {now.role}, not {was.role}, {when}."
            yield difference(agent, "role", was.topic, text, was.role, now.role)
        elif was.role == now.role and was.wording != now.wording:
            reworded = change(was.wording or f"<{label}>", now.wording or f"<{label}>")
            text = f"{agent} gets {label} in other words {when}: {reworded}."
            yield difference(agent, "wording", was.topic, text, was.wording, now.wording)
        elif was.role == now.role and was.speaker != now.speaker:
            text = f"{agent} gets {label} from {now.speaker!r}, not {was.speaker!r}, {when}."
            yield difference(agent, "speaker", was.topic, text, was.speaker, now.speaker)
    for label, now in after.items():
        gain_matters = not is_incidental(now.topic) or (first and now.topic == EARLIER)
        if label not in before and gain_matters:
            yield difference(agent, "gained", now.topic, f"{agent} gained {label} {when}.")
    was_order = [label for label in before if label in after]
    now_order = [label for label in after if label in before]
    if was_order != now_order:
        text = f"{agent} gets the conversation in another order {when}."
        yield difference(
            agent, "order", "messages", text, "; ".join(was_order), "; ".join(now_order)
        )


def _endings(old: Ending, new: Ending, turn: str) -> Iterator[Difference]:
    """Compare how one turn ended: its error, pauses, answer, stored conversation and state."""
    if not old.planned:
        return
    if not alike(old.error, new.error) or not new.planned:
        before = f"raised {old.error}" if old.error else "finished"
        after = f"raises {new.error}: {new.error_text}" if new.error else "finishes"
        text = f"The old app {before}{turn}; the new one {after}."
        yield difference("run", "error", new.error or "none", text, old.error, new.error)
    if old.pauses != new.pauses:
        before = "; ".join(old.pauses) or "no pause"
        after = "; ".join(new.pauses) or "no pause"
        text = f"The run pauses differently{turn}: {change(before, after)}."
        yield difference("run", "changed", "pauses", text, before, after)
    if old.error or new.error:
        return
    if old.wording != new.wording:
        text = f"The final answer changed{turn}: {change(old.wording, new.wording)}."
        yield difference("run", "answer", "text", text, old.answer, new.answer)
    elif old.speaker != new.speaker:
        text = f"The final message{turn} was from {old.speaker!r}, and is from {new.speaker!r}."
        yield difference("run", "answer", "speaker", text, old.speaker, new.speaker)
    stored = _unmarked_aside(old.stored, new.stored, new.unmarked)
    yield from _seen("The stored conversation", *stored, turn.strip() or "at the end", first=True)
    # Without a state schema, the library made the structured response and then dropped it.
    kept = dict(new.keys)
    for key in RESPONSE_KEYS:
        if key not in old.keys:
            kept.pop(key, None)
    yield from _named("The result", "key", "the state key {}", old.keys, kept, turn)


def change(old: str, new: str) -> str:
    """Quote two texts from a little before where they part."""
    if old != new and without_digests(old) == without_digests(new):
        before = without_digests(old[: _shared_length(old, new)].rpartition("<hidden ")[0])
        context = before.rstrip('"')[-30:].strip()
        if context:
            return f"a hidden value differs, after `{context}`"
        return "a hidden value differs"
    old, new = without_digests(shown(old)), without_digests(shown(new))
    start = max(0, _shared_length(old, new) - 30)

    def excerpt(text: str) -> str:
        end = start + 90
        piece = text[start:end]
        if start:
            piece = f"...{piece}"
        if len(text) > end:
            piece += "..."
        is_a_value = re.fullmatch(r'true|false|null|-?\d+(\.\d+)?|"[^"]*"', piece)
        if is_a_value:
            return piece
        return json.dumps(piece, ensure_ascii=False)

    return f"it was {excerpt(old)}, and is {excerpt(new)}"


def _shared_length(old: str, new: str) -> int:
    """Count the characters with which both texts start."""
    for position, (one, other) in enumerate(zip(old, new, strict=False)):
        if one != other:
            return position
    return min(len(old), len(new))
