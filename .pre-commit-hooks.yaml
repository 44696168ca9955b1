- id: supervisor-scan
  name: no use of the LangGraph supervisor library
  description: Fails when a staged file uses langgraph-supervisor, and shows how it would migrate.
  entry: supervisor-migrate scan
  language: python
  files: \.(py[iw]?|ipynb|[mc]?[jt]s|[jt]sx)$
  require_serial: true
