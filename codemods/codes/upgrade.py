"""SM3xx: manifests, and what moving to LangChain 1.x changes."""
