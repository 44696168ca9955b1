"""Code that is close to a rule's examples, and that the rule must not hold."""

import pytest

from tests.codemods.rules.apps import form

CASES = {
    "notices that are only skipped": (
        """
        NOISE = ("transferring back", "successfully transferred")
        found = app.invoke(ask)["messages"]
        send([m for m in found if not any(n in m.text.lower() for n in NOISE)])
        """,
        """
        const NOISE = ["transferring back", "successfully transferred"];
        const found = (await app.invoke(ask)).messages;
        send(found.filter((m) => !NOISE.some((n) => m.text.toLowerCase().includes(n))));
        """,
    ),
    "a window that is longer than a turn": (
        'send(app.invoke(ask)["messages"][-20:])',
        "send((await app.invoke(ask)).messages.slice(-20));",
    ),
    "a position, where there are no notices": (
        """
        team = create_supervisor([math], model=model, add_handoff_back_messages=False).compile()
        send(team.invoke(ask)["messages"][-2])
        """,
        """
        const team = createSupervisor({ agents: [math], llm, addHandoffBackMessages: false });
        send((await team.compile().invoke(ask)).messages.at(-2));
        """,
    ),
    "the names of tools in events": (
        """
        async def run():
            async for event in app.astream_events(ask):
                if event["event"] == "on_tool_start":
                    send(event["name"])
        """,
        """
        for await (const event of app.streamEvents(ask, { version: "v2" }))
          if (event.event === "on_tool_start") send(event.name);
        """,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_keep_is_enough(name):
    python, typescript = CASES[name]
    assert form("python", python) == "keep"
    assert form("typescript", typescript) == "keep"
