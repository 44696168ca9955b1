"""The forms that a supervisor can have."""

from enum import IntEnum


class Form(IntEnum):
    """A supervisor's form, from the plain pattern up. Each preserves all that those below it do."""

    # Workers are tools, and only their results enter the conversation.
    PRIVATE = 0
    # Workers are tools with `keep=`, which leaves their own messages in the conversation.
    KEEP = 1
    # As `KEEP`, with `by_agent` around each stream that is read by the names of nodes.
    BY_AGENT = 2
    # Workers are nodes of a graph that is built at the call site.
    GRAPH = 3
    # The call of the supervisor library.
    LIBRARY = 4

    @property
    def is_tools(self) -> bool:
        return self < Form.GRAPH

    @property
    def has_keep(self) -> bool:
        return self in (Form.KEEP, Form.BY_AGENT)
