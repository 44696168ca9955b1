"""In TypeScript too: code and settings are compared, and a worker's tool is known by its worker."""

import equivalence
from equivalence import Settings
from tests.equivalence.kit import playing

TEAM = """\
import { tool } from "@langchain/core/tools";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, toolCallLimitMiddleware } from "langchain";
import { z } from "zod";

const APPROVAL = 100;
class Ledger {
  constructor(private currency: string) {}
  book(amount: number) { return `${amount} ${this.currency}`; }
}
const ledger = new Ledger("EUR");
const needsApproval = (amount: number) => amount > APPROVAL; // by the shop's rules
const refund = tool(async ({ amount }) => (needsApproval(amount) ? "ask" : ledger.book(amount)), {
  name: "refund", description: "Refund.", schema: z.object({ amount: z.number() }),
});
const wire = tool(async () => { throw new Error((await import("./fees.js")).fee()); }, {
  name: "transfer_to_bank", description: "Pay out.", schema: z.object({}),
});
const guard = (word: string) => createMiddleware({
  name: "Guard",
  beforeModel: (state) => { if (state.messages.at(-1)!.text.includes(word)) throw Error(); },
});
const audit = (state: any) => { if (state.messages.length > 5000) throw Error(); return {}; };
const model = new ChatOpenAI({ model: "gpt-4o", maxRetries: 3, apiKey: "one" });
const middleware = [guard("lawsuit"), toolCallLimitMiddleware({ runLimit: 50 })];
const billing = createAgent({ model, tools: [refund, wire], middleware, name: "billing" });
const checkpointer = new MemorySaver();
"""
OLD = f"""\
import {{ createSupervisor }} from "@langchain/langgraph-supervisor";
{TEAM}
export const app = createSupervisor({{
  agents: [billing.graph], llm: model, prompt: "Lead.", postModelHook: audit,
}}).compile({{ checkpointer }});
"""
RECIPE = f"""\
{TEAM}
const ask = async (agent: any, content: string) =>
  (await agent.invoke({{ messages: [{{ role: "user", content }}] }})).messages.at(-1).text;
const money = tool(({{ request }}) => ask(billing, request), {{
  name: "money", description: "Payments.", schema: z.object({{ request: z.string() }}),
}});
const audited = createMiddleware({{ name: "Audited", afterModel: (state) => audit(state) }});
export const app = createAgent({{
  model, tools: [money], systemPrompt: "Lead.", middleware: [audited], checkpointer,
}}).graph;
"""
FEES = {
    "fees.ts": 'import { RATE } from "./rates.js";\nexport const fee = () => `${RATE} in 100`;',
    "rates.ts": "export const RATE = 7;",
}
CODE = "billing:code:refund"
RENAMED = ("needsApproval", "Ledger", "book", "APPROVAL", "audit", "RATE")
EDITS = {
    **{name: (name, f"{name}2", "") for name in RENAMED},
    "comment": (" // by the shop's rules", "", ""),
    "braces": ("throw Error(); return {};", "{ throw Error(); } return {};", ""),
    "arrow": ("=> amount > APPROVAL;", "=> { return amount > APPROVAL; };", ""),
    "secret": ('"one"', '"two"', ""),
    "constant": ("= 100", "= 1000", CODE),
    "helper": ("amount > APPROVAL", "amount >= APPROVAL", CODE),
    "method": ("`${amount}", "`-${amount}", CODE),
    "attribute": ('"EUR"', '"USD"', CODE),
    "imported_late": ("RATE = 7", "RATE = 70", "billing:code:transfer_to_bank"),
    "retries": ("maxRetries: 3", "maxRetries: 0", "supervisor:setting:maxRetries"),
    "own_argument": ('"lawsuit"', '"other"', "billing:hook:Guard"),
    "argument": ("runLimit: 50", "runLimit: 500", "billing:hook:ToolCallLimitMiddleware"),
    "hook_edited": ("> 5000", "> 500", "supervisor:hook:audit"),
    "hook_dropped": ("[audited]", "[]", "supervisor:hook:audit"),
    "answer_cut": ("at(-1).text;", "at(-1).text.slice(0, 80);", "supervisor:cut:billing-answer"),
}


def test_each_edit_of_the_guides_recipe_is_its_one_cause_or_no_difference(make_side):
    old, new = {}, {}
    for name, (right, wrong, _) in EDITS.items():
        assert any(right in text for text in (RECIPE, *FEES.values()))
        for side, files in ((old, {"app.ts": OLD, **FEES}), (new, {"app.ts": RECIPE, **FEES})):
            for path, text in files.items():
                side[f"{name}/{path}"] = text.replace(right, wrong) if side is new else text
    sides = make_side(old, "old"), make_side(new, "new")
    with playing(lambda label, name: name == "billing alone", scripts=False):
        result = equivalence.compare_folders(*sides, Settings(task_context=True))
    assert not result.failures and not any(one.reason for one in result.supervisors)
    assert len(result.supervisors) == len(EDITS)
    assert {cause.id for cause in result.causes} == {
        f"{name}/app.ts:{cause}" for name, (_, _, cause) in EDITS.items() if cause
    }
