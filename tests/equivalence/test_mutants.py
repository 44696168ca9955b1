"""Breaks the code that `apply` emits for the fixtures. A check must name each break."""

import pytest

from tests.equivalence.kit import Variant as Mutant
from tests.equivalence.kit import assert_judged, read
from tests.support import FIXTURES

KEYS = "state keys in and out"
MUTANTS = {
    "research-team": {
        "wrong_returns": Mutant(
            "(researcher, returns=full_history)",
            "(researcher, returns=lambda messages: messages[-1].text)",
            "researcher alone",
            "supervisor:lost:result-of-researcher-search",
        ),
        "worker_dropped": Mutant(
            "subagent_tool(analyst, returns=full_history),",
            "",
            "direct answer",
            "supervisor:tool:transfer_to_analyst",
        ),
        "description": Mutant(
            "' for help", "'", "direct answer", "supervisor:tool:transfer_to_analyst"
        ),
        "prompt": Mutant(" to one of them.", ".", "direct answer", "supervisor:changed:prompt"),
        "parallel_calls": Mutant(
            '"parallel_tool_calls": parallel}',
            '"parallel_tool_calls": True}',
            "direct answer",
            "supervisor:setting:parallel_tool_calls",
        ),
        "unnamed": Mutant('name="supervisor",', "", "direct answer", "run:answer:speaker"),
        "async_only": Mutant(
            "ainvoke(request,",
            'ainvoke({"messages": request["messages"][1:]},',
            "analyst alone",
            "analyst:lost:user-message",
        ),
        "arguments_left_out": Mutant(
            "json.dumps(data,",
            'json.dumps({**data, "args": {}},',
            "researcher alone",
            "supervisor:lost:researcher-arguments-for-search",
        ),
        "limit_lost": Mutant(
            "return runtime.config",
            'return {**runtime.config, "recursion_limit": 9999}',
            "researcher runs away",
            "researcher:setting:run-limit",
        ),
        "other_message_ids": Mutant("tool_call_id}:{text}", "tool_call_id}:sent", "chain"),
    },
    "shared-state": {
        "state_not_shared": Mutant(
            ", state=shared_state(Trip)", "", "planner alone", "planner:key:traveller"
        ),
        "writes_dropped": Mutant(
            "state.receive(agent, runtime.state, output)",
            "{}",
            "planner alone",
            "The-result:key:itinerary",
        ),
        "reduced_keys_dropped": Mutant(
            "if key not in output:",
            "if key not in output or type(channel) is BinaryOperatorAggregate:",
            KEYS,
            "The-result:key:bookings",
        ),
        # The helper tries each candidate, and overwrites the key when none fits.
        "wrong_candidate": Mutant("after[len(before) :]", "after[len(before) :] * 2", KEYS),
        "pre_hook_dropped": Mutant(
            "PreModelHook(remind),", "", "direct answer", "supervisor:lost:user-message"
        ),
        "post_hook_dropped": Mutant(
            "PostModelHook(count_tokens),", "", "direct answer", "supervisor:hook:count_tokens"
        ),
        "prompt_dropped": Mutant(
            "ModelInput(instructions),", "", "direct answer", "supervisor:changed:prompt"
        ),
        "response_prompt_dropped": Mutant(
            '("Sum the trip up.", Summary)',
            "Summary",
            "structured output",
            "supervisor:changed:prompt",
        ),
        "validation_swallowed": Mutant(
            "except ValidationError",
            "except ()",
            "planner raises a validation error",
            "run:error:none",
        ),
        "image_dropped": Mutant(
            "media += _media_in(message)",
            "pass",
            "planner answers with an image",
            "supervisor:lost:media",
        ),
    },
    "own-tools": {
        "forward_goes_on": Mutant(
            '[*removals, reply], "jump_to": "end"',
            "[*removals, reply]",
            "supervisor uses forward_message",
            "supervisor:count:model-call",
        ),
        "handoffs_swapped": Mutant(
            'agent_name="orders", name="track"',
            'agent_name="orders", name="trace"',
            "direct answer",
            "supervisor:tool:track",
        ),
        "handoff_shown": Mutant(
            ", handoff_messages=False",
            "",
            "orders alone",
            "orders:last:message",
        ),
        "names_not_inline": Mutant(
            'InlineAgentNames("inline"),', "", "two turns", "supervisor:wording:supervisor-answer"
        ),
        "tool_errors_raise": Mutant(
            "ToolNodeErrors(tools),",
            "",
            "the supervisor's opening_hours fails",
            "run:error:RuntimeError",
        ),
    },
    "nested-teams": {
        "inner_prefix": Mutant(
            ', prefix="ask_"', "", "support/orders alone", "support/support_lead:tool:ask_orders"
        ),
        "inner_history": Mutant(
            "agent, returns=last_message",
            'agent, returns=returns_for("full_history")',
            "support/orders alone",
            "support/support_lead:gained:result-of-support/orders-find_order",
        ),
        "inner_worker_swapped": Mutant(
            '"refunds": refunds',
            '"refunds": create_agent(model, name="refunds")',
            "support/refunds alone",
            "support/refunds:changed:prompt",
        ),
        "calls_left_open": Mutant(
            "_with_every_call_answered(messages))",
            "messages)",
            "support/orders fails, then another turn",
            "supervisor:pairing:tool-calls",
        ),
        "saver_dropped": Mutant(
            "compile(SqliteSaver(",
            "compile(None and SqliteSaver(",
            "direct answer",
            "graph:changed:checkpointer",
        ),
    },
}


@pytest.mark.parametrize("fixture", MUTANTS)
def test_each_mutant_is_caught_unless_it_behaves_the_same(fixture, tmp_path):
    before, after = (read(FIXTURES / fixture / side) for side in ("before", "after"))
    assert_judged(tmp_path, before, after, MUTANTS[fixture])
