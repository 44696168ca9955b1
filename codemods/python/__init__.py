"""The Python front end: `langgraph_supervisor` to `create_agent`."""
