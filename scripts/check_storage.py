"""Prove on a real PostgreSQL which raises of savers and stores need `setup()`, and which do not.

Usage: python -m scripts.check_storage   (needs uv, npm, a package index and PostgreSQL's programs)

For each raise, the old release makes the tables and stores a turn. The new release then takes a
second turn, before and after `setup()`. The server is the script's own, on loopback.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import psycopg

from codemods.knowledge.packages import npm, pypi
from codemods.knowledge.packages.storage import (
    OLDEST_SAVER_FOR_V1,
    PYTHON_TABLE_CHANGES,
    SCRIPT_TABLE_CHANGES,
    TableChange,
)
from scripts.environments import Outcome, judged, node_packages, run_node, run_python
from tests.migrate.threads.server import postgres_server

# Runs code with the database's address as its argument.
Runner = Callable[[str, str], Outcome]

PYTHON_HEAD = """
import sys
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.store.postgres import PostgresStore
url = sys.argv[1]
"""
# Each prints whether the database held an earlier turn.
PYTHON_TURNS = {
    "PostgresSaver": """
from langgraph.graph import MessagesState, StateGraph
with PostgresSaver.from_conn_string(url) as saver:
    graph = StateGraph(MessagesState).add_node("n", lambda state: {}).add_edge("__start__", "n")
    config = {"configurable": {"thread_id": "t"}}
    print(graph.compile(saver).invoke({"messages": ["?"]}, config)["messages"][:-1] != [])
""",
    "PostgresStore": """
with PostgresStore.from_conn_string(url) as store:
    print(store.get(("shop",), "key") is not None)
    store.put(("shop",), "key", {"turn": 1})
""",
}
SCRIPT_HEAD = """
import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
const url = process.argv[1];
"""
SCRIPT_TURN = """
const graph = new StateGraph(MessagesAnnotation).addNode("n", () => ({})).addEdge("__start__", "n");
const app = graph.compile({ checkpointer: PostgresSaver.fromConnString(url) });
const { messages } = await app.invoke({ messages: ["?"] }, { configurable: { thread_id: "t" } });
console.log(messages.length > 1);
"""
OLD_PYTHON = ["langgraph<0.4", "psycopg[binary]"]
NEW_PYTHON = [*(f"{name}>={v}" for name, v in pypi.HELPER_FLOORS.items()), "psycopg[binary]"]
OLD_SCRIPT = [f"{npm.CORE}@0.3", f"{npm.GRAPH}@0.2"]
NEW_SCRIPT = [f"{npm.CORE}@1", f"{npm.GRAPH}@1"]


def python_runner(requirements: list[str]) -> Runner:
    return lambda code, url: run_python(requirements, PYTHON_HEAD + code, url)


@contextmanager
def script_runner(packages: list[str]) -> Iterator[Runner]:
    with node_packages(packages) as folder:
        # The saver's pool would keep the process alive.
        yield lambda code, url: run_node(folder, f"{SCRIPT_HEAD}{code};\nprocess.exit(0);", url)


def store_a_turn(url: str, change: TableChange, turn: str, old: Runner) -> None:
    """Empty the database, and let the old release make its tables and use them."""
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    succeeded(old(change.command, url))
    succeeded(old(turn, url))


def needs_setup(url: str, change: TableChange, turn: str, old: Runner, new: Runner) -> bool:
    """Tell whether the new release misses the column. After `setup()`, it must see the old turn."""
    store_a_turn(url, change, turn, old)
    unprepared = new(turn, url)
    misses_column = change.column.partition(".")[2] in unprepared.stderr
    if misses_column:
        succeeded(new(change.command, url))
    if succeeded(new(turn, url)).strip().lower() != "true":
        raise SystemExit("The new release does not see what the old one stored.")
    if misses_column:
        # The old app must work on the new tables too. It gets a thread of its own.
        succeeded(old(turn.replace('"t"', '"other"'), url))
    return misses_column


def succeeded(outcome: Outcome) -> str:
    if outcome.returncode:
        raise SystemExit(outcome.stderr)
    return outcome.stdout


def python_verdicts(url: str, change: TableChange) -> Iterator[bool]:
    """Test that a database from before the change needs `setup()`, and a later one does not."""
    raise_of = partial(needs_setup, url, change, PYTHON_TURNS[change.name])
    before, after = f"{change.package}<{change.release}", f"{change.package}=={change.release}"
    floor = f"{change.package}=={pypi.releases()[change.package].version}"
    for old, expected in ((before, True), (after, False)):
        for new in (floor, change.package):
            found = raise_of(python_runner([*OLD_PYTHON, old]), python_runner([*NEW_PYTHON, new]))
            yield judged(found == expected, f"{change.name}, {old} to {new}: setup() {found}")


def unreadable_verdict(url: str) -> bool:
    """Test that the saver's release before its floor cannot read an old thread."""
    change = PYTHON_TABLE_CHANGES[0]
    turn, floor = PYTHON_TURNS[change.name], pypi.FIRST_THAT_WORKS[change.package]
    store_a_turn(
        url, change, turn, python_runner([*OLD_PYTHON, f"{change.package}<{change.release}"])
    )
    outcome = python_runner([*NEW_PYTHON, f"{change.package}<{floor}"])(
        f"{change.command}{turn}", url
    )
    return judged(
        "TypeError" in outcome.stderr, f"{change.package}<{floor} cannot read old threads"
    )


def staying_verdicts(url: str) -> Iterator[bool]:
    """Test that the savers which are not raised go on serving their threads on 1.x."""
    for change in PYTHON_TABLE_CHANGES:
        for pin in (f"=={OLDEST_SAVER_FOR_V1}", f"<{change.release}"):
            old, new = (python_runner([*s, change.package + pin]) for s in (OLD_PYTHON, NEW_PYTHON))
            found = needs_setup(url, change, PYTHON_TURNS[change.name], old, new)
            yield judged(not found, f"{change.name}, {change.package}{pin} stays beside 1.x")


def script_verdicts(url: str, change: TableChange) -> Iterator[bool]:
    """Test that a database from 0.x needs `setup()` from the changed release on, and not before."""
    raises = {"1.0.0": False, f"<{change.release}": False, change.release: True, "latest": True}
    with script_runner([*OLD_SCRIPT, f"{change.package}@0.0.5"]) as old:
        for release, expected in raises.items():
            with script_runner([*NEW_SCRIPT, f"{change.package}@{release}"]) as new:
                found = needs_setup(url, change, SCRIPT_TURN, old, new)
            yield judged(found == expected, f"{change.package} 0.0.5 to {release}: setup() {found}")


def main() -> bool:
    verdicts: list[bool] = []
    with postgres_server() as url:
        verdicts += staying_verdicts(url)
        verdicts.append(unreadable_verdict(url))
        for change in PYTHON_TABLE_CHANGES:
            verdicts += python_verdicts(url, change)
        for change in SCRIPT_TABLE_CHANGES:
            verdicts += script_verdicts(url, change)
    return all(verdicts)


if __name__ == "__main__":
    sys.exit(not main())
