"""SM1xx: a supervisor's call, and the files around it."""

from codemods.model.findings import Code, Finding, Location

UNREADABLE_FILE = Code(
    "SM101",
    "unreadable-file",
    "blocker",
    "This file may use the library, but cannot be read.",
    "Mend the file, then run `migrate apply` again.",
    example="# unfinished.py\nfrom langgraph_supervisor import create_supervisor\ndef build(:",
)
INDIRECT_USE = Code(
    "SM102",
    "indirect-use",
    "blocker",
    "The library is used here in a way that cannot be followed without running the code.",
    "Import the function by name and call it directly, then run `migrate apply` again.",
    example='verbose = partial(create_supervisor, output_mode="full_history")',
)
PRIVATE_NAME = Code(
    "SM104",
    "private-name",
    "blocker",
    "This name of the library has no replacement.",
    "Write your own version of it, then run `migrate apply` again.",
    example="from langgraph_supervisor.supervisor import _make_call_agent\n"
    "node = _make_call_agent(math)",
)
REWRITE_FAILED = Code(
    "SM105",
    "rewrite-failed",
    "blocker",
    "This file stays as it is, since it cannot be rewritten safely.",
    "Remove the cause and run `migrate apply` again, or migrate the file by hand.",
    example="# coding: cp932\n# ...and a character that has two spellings in this encoding",
)
MARKER_LEFT = Code(
    "SM106",
    "marker-left",
    "blocker",
    "An earlier `--target tools` marked this code, and the marker is still here.",
    "Change the code below the marker so that it reads tool results, then delete the marker.",
    example="# TODO(supervisor-migrate): SM204 This finds a message by its position.\n"
    "send(messages[-4])",
)
LEFT_ON_REQUEST = Code(
    "SM110",
    "left-on-request",
    "note",
    "This supervisor stays on the library, as asked.",
    "Run `migrate apply` again to migrate it.",
    example="$ migrate apply --skip supervisor",
    is_task=True,
)
TASK_CONTEXT = Code(
    "SM112",
    "task-context",
    "note",
    "`--context task` changes behaviour: a worker sees only the request that the "
    "supervisor writes. Where its tool is a plain function, only text comes back, several"
    " workers may run at once, a worker's own step limit holds, and a worker that is left"
    " paused leaves an unanswered call in a stored thread. In Python, so does one that "
    "fails; in TypeScript, its error goes to the model. Newer Claude models reject a stored "
    "thread that holds their signed thinking, since the supervisor's tools change.",
    "Check that each worker can do without the conversation, then run "
    "`migrate check --context task`.",
    example="$ migrate apply --context task",
    is_task=True,
)
TASK_CONTEXT_NOT_APPLIED = Code(
    "SM113",
    "task-context-not-applied",
    "note",
    "`--context task` needs workers to be tools, so in this graph they still see the conversation.",
    "Change what holds this supervisor on a graph, then run `migrate apply --target tools"
    " --context task`.",
    example="$ migrate apply --context task --target graph",
    is_task=True,
)
PARALLEL_HANDOFFS = Code(
    "SM117",
    "parallel-handoffs",
    "note",
    "Of two handoffs in one turn only the first runs, as with the library on LangGraph 1.x.",
    "To run both, delete `_trimmed` in the helpers. Two workers may then pause at once, and each "
    "needs its own value in `Command(resume=...)`.",
    example="create_supervisor([math], model=model, parallel_tool_calls=True)",
)
RUN_TIME_OPTIONS = Code(
    "SM120",
    "run-time-options",
    "note",
    "These options are known only at run time, so a helper translates them then.",
    "For a plainer call and fewer helpers, run `migrate undo`, write the options out, and"
    " apply again.",
    example="create_supervisor([math], model=model, **load_options())",
)
PATCHED_IN_TESTS = Code(
    "SM121",
    "patched-in-tests",
    "blocker",
    "This code patches the library's function, which the migrated module no longer has.",
    "Patch `create_agent` (`createAgent` in TypeScript) instead, and change what the test"
    " expects of the call.",
    example='# test_app.py\nfrom unittest.mock import patch\npatch("app.create_supervisor")',
)
EXPORT_DROPPED = Code(
    "SM122",
    "export-dropped",
    "note",
    "This module passed the library's function on under `__all__`, and no longer does.",
    "If another repository imports it from here, migrate that one too.",
    example='__all__ = ["app", "create_supervisor"]',
    is_task=True,
)
FORWARD_REWORDED = Code(
    "SM123",
    "forward-reworded",
    "note",
    "`forward_message` keeps its name, argument and effect. Its description is worded anew.",
    "Edit the description in `create_forward_message_tool` if your model depends on the wording.",
    example="create_supervisor([math], model=model, tools=[create_forward_message_tool()])",
)
RESPONSE_NOW_RETURNED = Code(
    "SM124",
    "response-now-returned",
    "note",
    "Without a `state_schema`, the library made the structured response and then dropped it. Now "
    "the result has it, under `structured_response`.",
    "Check any code that reads that key, or that passes the whole result on.",
    example="create_supervisor([math], model=model, response_format=Answer)",
)
UNUSUAL_STATE = Code(
    "SM125",
    "unusual-state",
    "note",
    "`create_agent` would not hold this state as the library did.",
    "Make the schema a TypedDict whose `messages` has the reducer `add_messages`.",
    example="class State(TypedDict):\n"
    "    messages: list  # no reducer\n"
    "create_supervisor([math], model=model, state_schema=State)",
)
ASYNC_ON_OLD_PYTHON = Code(
    "SM126",
    "async-on-old-python",
    "note",
    "This project may run on Python 3.10, where `create_agent` neither streams nor traces its "
    "async model calls. The middleware `CallbacksOnPython310` keeps both.",
    "Delete that middleware once the app runs only on Python 3.11 or later.",
    example="async def chat(): await app.ainvoke(ask)\n# .python-version\n3.10",
)
HELPERS_PASTED = Code(
    "SM135",
    "helpers-pasted",
    "note",
    "The helpers stand in this file, because no import of a new module is sure to work from it.",
    "Move them to a module of their own, if you know that this file can import it.",
    example="# Dockerfile\nCOPY app.py .",
)
USES_INTERNALS = Code(
    "SM127",
    "uses-internal",
    "note",
    "One option is kept by a helper that uses API which LangChain does not export.",
    "Run your tests when you upgrade LangChain, or do without the option and delete its helper.",
    example="create_supervisor([math], model=model, pre_model_hook=trim)",
)
STEP_LIMIT_NOT_BOUND = Code(
    "SM129",
    "step-limit-not-bound",
    "note",
    "A default limit of 25 steps stopped this supervisor's loops. It cannot be kept here, since "
    "the builder is compiled out of sight.",
    "Add `.with_config(recursion_limit=25)` where it is compiled, or set "
    "LANGGRAPH_DEFAULT_RECURSION_LIMIT=25.",
    example="send(create_supervisor([math], model=model))\n# requirements.txt\nlanggraph==0.4.8",
    is_task=True,
)
GRAPH_CHANGED = Code(
    "SM130",
    "graph-changed",
    "blocker",
    "This supervisor's graph was changed in a way that tools cannot keep.",
    "Undo that change and run `migrate apply --target tools` again, or leave it a graph.",
    example="$ migrate apply --target graph\n"
    'workflow.add_edge("math", END)\n'
    "$ migrate apply --target tools",
)
KEEP_GONE = Code(
    "SM132",
    "keep-gone",
    "note",
    "This code may need workers' own messages or names, and its supervisor does not keep them.",
    "Restore `keep=` or `by_agent` and its helpers from version control, or read the workers' "
    'answers from the tool messages. If this is as you want it, set `keep = "off"`.',
    example='send([m for m in app.invoke(ask)["messages"] if m.name == "math"])\n'
    "$ migrate apply --keep off\n"
    "$ migrate scan",
    is_task=True,
)
HELPER_EDITED = Code(
    "SM133",
    "helper-edited",
    "blocker",
    "This helper was edited, and a smaller form might not run the edit. So its supervisor stays.",
    "Move the edit into your own code, such as a middleware or a function for `returns=`, and "
    "restore the helper. Or change the form by hand.",
    example="$ migrate apply --target graph\n"
    "# subagents.py\n"
    "AgentNode.invoke = masking(AgentNode.invoke)\n"
    "$ migrate apply --target tools",
)
TOOLS_CHANGED = Code(
    "SM134",
    "tools-changed",
    "blocker",
    "This supervisor's tools were changed in a way that cannot be followed, so it keeps its form.",
    "Write the tools and the middleware out in the call again, or take `keep=` away by hand.",
    example="$ migrate apply --keep on\n"
    "team = create_agent(model, [subagent_tool(math, keep='answer', **settings)])\n"
    "$ migrate apply --keep off",
)


def helper_edited(name: str, location: Location) -> Finding:
    message = (
        f"The helper `{name}` in {location.path} was edited, and a smaller form might lose that."
    )
    return HELPER_EDITED.at(location, message)


def tools_changed(how: str, location: Location) -> Finding:
    return TOOLS_CHANGED.at(location, f"This supervisor cannot step down: {how}.")
