"""SM4xx: findings that only TypeScript and JavaScript have."""

from codemods.model.findings import Code

STATE_NEEDS_GRAPH = Code(
    "SM401",
    "state-needs-graph",
    "note",
    "`createAgent` alone would hold this part of the state differently.",
    "Use keys without a leading underscore, defaults that are the same in every run, and the "
    "standard reducer for `messages`; read `structuredResponse` from the result of `invoke`.",
    example="const State = Annotation.Root({ ...MessagesAnnotation.spec, _plan: "
    "Annotation<string> });\n"
    "createSupervisor({ agents: [math], llm, stateSchema: State });",
)
NOT_IN_CREATE_AGENT = Code(
    "SM403",
    "not-in-create-agent",
    "note",
    "`createAgent` has no faithful form of this, so the supervisor runs on `createReactAgent`.",
    "Pass one model, have hooks return only updates, and start no tool's name with `extract-`.",
    example="createSupervisor({ agents: [math], llm: (state) => pickModel(state) });",
)
MOCK_MOVED = Code(
    "SM404",
    "mock-moved",
    "note",
    "This test replaced `createSupervisor`. It now replaces `supervisorGraph` in the same way.",
    "Run the test. The supervisor's agent is now really made, so its model must be an object.",
    example="// app.test.ts\n"
    'vi.mock("@langchain/langgraph-supervisor", () => ({ createSupervisor: vi.fn() }));\n'
    "$ migrate apply --target graph",
)
OLD_RELEASE = Code(
    "SM405",
    "old-release",
    "note",
    "The project's release of the library did this differently from the later ones, which the new "
    "code follows.",
    "Check that the new behaviour suits the app.",
    example='const poet = createReactAgent({ llm, tools: [], name: "poet", description: "Rhymes."'
    " });\n"
    "createSupervisor({ agents: [poet], llm });\n"
    "// package.json\n"
    '{ "dependencies": { "@langchain/langgraph-supervisor": "0.0.15" } }',
)
WRITE_NOW_KEPT = Code(
    "SM406",
    "write-now-kept",
    "note",
    "The library lost what the supervisor's own tools wrote to the state, if a handoff followed. "
    "Now it is kept, and the workers see it.",
    "Check that the workers should see it.",
    example='const signIn = tool(() => new Command({ update: { customer } }), { name: "sign_in" '
    "});\n"
    "createSupervisor({ agents: [math], llm, tools: [signIn], stateSchema: State });\n"
    "$ migrate diff --target tools",
)
