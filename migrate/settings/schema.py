"""Every key of the settings and of the scenario file, and what it may hold."""

from migrate.settings.kinds import (
    Table,
    by_name,
    choice,
    filled_text,
    json_value,
    name,
    numbered,
    path,
    seconds,
    several,
    table,
    text,
    version,
)

TARGETS = ("auto", "tools", "graph")
CONTEXTS = ("conversation", "task")
KEEPS = ("auto", "on", "off")
MAX_TIMEOUT = 24 * 60 * 60

SETTINGS = Table(
    version=version(1),
    target=choice(TARGETS),
    context=choice(CONTEXTS),
    keep=choice(KEEPS),
    only=several(text),
    skip=several(text),
    exclude=several(text),
    # Held to CHECK by the commands that use it, so that a fault there stops no migration.
    check=table,
)
CHECK = Table(
    entry=several(name),
    setup=text,
    env=by_name(json_value),
    stub=several(name),
    mcp=by_name(several(name)),
    state=by_name(json_value),
    context=by_name(json_value),
    config=by_name(json_value),
    resume=several(json_value),
    run=several(name),
    real_tools=several(name),
    timeout=seconds(MAX_TIMEOUT),
    accept=several(name),
    scenarios=path,
    baseline=path,
    python=path,
    old_python=path,
    packages=several(name),
)
TURN = Table(
    user=filled_text,
    route=several(name),
    answers=by_name(text),
    tool_arguments=by_name(by_name(json_value)),
    tool_results=by_name(text),
    expect=filled_text,
)
REQUEST = Table(
    method=name, path=name, headers=by_name(text), json=json_value, form=by_name(json_value)
)
# A scenario of one turn may hold that turn's keys itself.
SCENARIO = Table(name=name, supervisor=text, turn=numbered(TURN), request=numbered(REQUEST), **TURN)
SCENARIO_FILE = Table(version=version(1), scenario=numbered(SCENARIO))
