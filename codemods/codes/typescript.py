"""SM4xx: findings that only TypeScript and JavaScript have."""

from codemods.findings import Code

STATE_NEEDS_GRAPH = Code(
    "SM401",
    "state-needs-graph",
    "note",
    "`createAgent` alone would hold this part of the state differently.",
    "Use keys without a leading underscore, defaults that are the same in every run, and the "
    "standard reducer for `messages`; read `structuredResponse` from the result of `invoke`.",
)
INNER_NODE_NAME = Code(
    "SM402",
    "inner-node-name",
    "blocker",
    "This names a node inside the supervisor, which `createAgent` names differently under either "
    "target.",
    'Accept the new name too ("model_request" beside "agent"), then run `migrate apply` again.',
)
NOT_IN_CREATE_AGENT = Code(
    "SM403",
    "not-in-create-agent",
    "blocker",
    "`createAgent` has no faithful form of this.",
    "Change it, then run `migrate apply` again.",
)
RUNS_AS_MIDDLEWARE = Code(
    "SM404",
    "runs-as-middleware",
    "note",
    "This now runs as middleware, so an error that it throws arrives wrapped in a "
    "`MiddlewareError` with the same name and message.",
    "Where you test such an error with `instanceof`, test its `cause`.",
)
OLD_RELEASE = Code(
    "SM405",
    "old-release",
    "note",
    "The project's release of the library did this differently from the later ones, which the new "
    "code follows.",
    "Check that the new behaviour suits the app.",
)
