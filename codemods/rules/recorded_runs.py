"""Checkpointers and tracers. They record a run, and the project may never read the record."""

from codemods.model.facts import Fact, Insider, Team, Use
from codemods.model.findings import Code
from codemods.rules.rule import Example, Need, Rule, Verdict

CODE = Code(
    "SM224",
    "record-changes",
    "note",
    "This records each run. Without `keep=`, a worker's answer is a tool message in the record.",
    "If another program reads the stored threads or the traces, use `--keep on` or `--target "
    "graph`.",
)


def judge(fact: Fact, team: Team) -> Verdict | None:
    if fact.use is Use.SAVE:
        return Verdict(Need.NOTHING, "stores threads, in which a worker's turn is now a tool call")
    if fact.how is Insider.TRACER:
        return Verdict(Need.NOTHING, "traces runs, in which a worker's turn is now a tool call")
    return None


RULE = Rule(
    CODE,
    judge,
    (
        Example(
            "tools",
            "workflow.compile(checkpointer=load()).invoke(ask)",
            "await workflow.compile({ checkpointer: load() }).invoke(ask);",
        ),
        Example(
            "tools",
            """
            from langfuse.langchain import CallbackHandler

            app.invoke(ask, {"callbacks": [CallbackHandler()]})
            """,
            """
            import { CallbackHandler } from "@langfuse/langchain";

            await app.invoke(ask, { callbacks: [new CallbackHandler()] });
            """,
        ),
    ),
)
