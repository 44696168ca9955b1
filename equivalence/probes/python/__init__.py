"""The code that runs inside the app's process, on the app's interpreter.

It uses only the standard library, LangChain and LangGraph (0.3 and 0.6 too). It is loaded under
a private name, so imports within it are relative. It holds no scenario logic: it forwards each
model and tool call to the parent, and does what the reply says.
"""
