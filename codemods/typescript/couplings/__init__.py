"""The search for code that depends on workers being nodes of the supervisor's graph."""
