"""The rules, in the order in which they are asked. The first to answer decides a fact."""

from codemods.rules import (
    builder_extended,
    code_inside,
    graph_name,
    hand_written_handoff,
    handoff_wording,
    harmless,
    inner_node,
    interrupt_at_node,
    message_author,
    message_offset,
    output_changes,
    outside_readers,
    stream_by_node,
    subgraph_state,
    update_as_node,
    worker_jumps,
    worker_memory,
    worker_messages,
)

RULES = (
    harmless.RULE,
    output_changes.RULE,
    interrupt_at_node.RULE,
    builder_extended.RULE,
    worker_jumps.RULE,
    worker_memory.RULE,
    hand_written_handoff.RULE,
    update_as_node.RULE,
    graph_name.RULE,
    subgraph_state.RULE,
    inner_node.RULE,
    handoff_wording.RULE,
    message_offset.RULE,
    stream_by_node.RULE,
    code_inside.RULE,
    outside_readers.RULE,
    message_author.RULE,
    # It answers for every fact, so a use that nobody thought of is never taken for harmless.
    worker_messages.RULE,
)
