"""Edits to TypeScript are judged as edits to Python are."""

import pytest

from tests.equivalence.changes.apps import Sources, edited, uncovered

TEAM = """
import "dotenv/config";
import { z } from "zod";
import { limit } from "./rules.js";

interface User { name: string }
const CLOSING = new Date("2030-01-01");
const strict = process.env.APPROVAL === "on";
const apiKey = "first";
const schema = z.object({ user: z.string().refine((user) => user !== "root") });

class Ledger {
  rate = 3;
  book(amount: number) { return amount * this.rate; }
  unused() { return "never called"; }
}

const reset = tool(
  async ({ user }) => {
    if (!user) return "Who?";
    if (strict) interrupt(`Reset ${user}?`);
    const fees = readFileSync("fees.json");
    return new Ledger().book(limit(fees, CLOSING, apiKey));
  },
  { name: "reset", description: "Reset a password.", schema },
);

const prompt = (state) => {
  if (state.vip) return "Be kind.";
  return state.messages.slice(-500);
};

function build() {
  const pauses = process.env.REVIEW ? ["accounts"] : [];
  const tools = [reset, tool(() => 1, { name: "ping", schema: z.number().max(5) })];
  const accounts = createAgent({ tools, prompt }); // built
  return createSupervisor({ agents: [accounts] }).compile({ interruptBefore: pauses }); // built
}

export const app = build();
"""
API = """
import { app } from "./team.js";

server.post("/chat", async (request, response) => {
  response.json(await app.invoke(request.body, { thread_id: request.user }));
});

export function health() { return "fine"; }
"""
OLD = {
    "team.ts": TEAM,
    "api.ts": API,
    "rules.ts": "export const limit = (fees) => Math.min(fees, 900);\n",
    "fees.json": '{"fee": 3}',
}
MIGRATED = edited(OLD, "createSupervisor({ agents:", "createAgent({ tools:")
both_ways = pytest.mark.parametrize("baseline", [False, True])


def judged(new, baseline, **options):
    sources, ran = Sources(OLD, new, MIGRATED), ("build", "prompt")
    tools = ("reset", "ping")
    return uncovered(sources, "team.ts", ran=ran, tools=tools, baseline=baseline, **options)


@both_ways
@pytest.mark.parametrize(
    ("right", "wrong", "expected"),
    [
        ('user !== "root"', "true", "IN_A_TOOL reset"),
        ("2030", "2040", "IN_A_TOOL reset"),
        ('process.env.APPROVAL === "on"', "false", "IN_A_TOOL reset"),
        ("rate = 3", "rate = 30", "IN_A_TOOL reset"),
        ("900", "9000", "IN_A_TOOL reset"),
        ('"fee": 3', '"fee": 30', "IN_A_TOOL reset"),
        (
            'return "Who?";\n    if (strict) interrupt(`Reset ${user}?`);',
            '{ return "Who?"; if (strict) interrupt(`Reset ${user}?`); }',
            "IN_A_TOOL reset",
        ),
        ("max(5)", "max(50)", "IN_A_TOOL ping"),
        ("Be kind", "Be rude", "NOT_RUN prompt"),
        ("state.vip", "state.vap", "CONDITION prompt"),
        ('process.env.REVIEW ? ["accounts"] : []', "[]", "CONDITION build"),
        ("{ interruptBefore: pauses }", "", "CONDITION build"),
        ('import "dotenv/config";', "", "CONDITION app"),
        ("request.user", '"all"', "NOT_RUN api.ts"),
    ],
)
def test_an_edit_that_no_run_shows_is_named(right, wrong, expected, baseline):
    assert judged(edited(MIGRATED, right, wrong), baseline) == {expected}


@both_ways
@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("", ""),
        *((name, f"{name}2") for name in ("CLOSING", "Ledger", "book", "rate", "limit", "pauses")),
        ('return "Who?";', '{ return "Who?"; }'),
        ('return "Be kind.";', "{\n // politely\n return 'Be kind.'\n }"),
        ('(user) => user !== "root"', 'name => { return (name !== "root"); }'),
        (
            "(fees) => Math.min(fees, 900)",
            "(fees: number): number => { return Math.min(fees, 900); }",
        ),
        ('const fees = readFileSync("fees.json");', 'let fees = readFileSync("fees.json") as any;'),
        ('password.", schema }', 'password.", "schema": schema, }'),
        ("name: string", "name: string; age?: number"),
        ('"first"', '"second"'),
        ("never called", "still never called"),
        ('"fine"', '"well"'),
        ("\n", "\r\n"),
    ],
)
def test_what_is_out_of_reach_or_means_the_same_passes(right, wrong, baseline):
    assert judged(edited(MIGRATED, right, wrong), baseline) == set()


@both_ways
def test_a_handler_may_be_edited_where_a_route_ran_it(baseline):
    logged = edited(MIGRATED, "  response.json", '  log("asked");\n  response.json')
    assert judged(logged, baseline) == {"NOT_RUN api.ts"}
    assert judged(logged, baseline, driven=["api.ts:"]) == {"NOT_RUN api.ts"}
    assert judged(logged, baseline, driven=["api.ts:", "api.ts:4"]) == set()


@both_ways
@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("middleware: [{ trim: (seen) => seen.slice(-200) }]", {"CONDITION build"}),
        ("middleware: [{ copy: (seen) => seen.slice(0) }]", set()),
        ("middleware: [{ copy: (seen) => seen.slice(0) }], recursionLimit: 25", set()),
    ],
)
def test_a_function_inside_the_wiring_may_not_bring_a_limit(option, expected, baseline):
    new = edited(MIGRATED, "tools: [accounts]", f"tools: [accounts], {option}")
    assert judged(new, baseline) == expected
