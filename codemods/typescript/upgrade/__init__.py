"""What moving a project to LangChain 1.x takes: its manifests, and the imports that moved."""
