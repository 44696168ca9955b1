"""For an app that comes from a release of LangGraph whose default limit was 25."""

import os

# LangGraph stopped a run after 25 steps in the release that this app was written for.
RECURSION_LIMIT = int(os.getenv("LANGGRAPH_DEFAULT_RECURSION_LIMIT", "25"))
