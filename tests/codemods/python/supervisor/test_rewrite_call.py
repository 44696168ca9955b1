"""The text of the new call."""

from textwrap import dedent

import pytest

from tests.support import codes_of, migrated

HEAD = "from langgraph_supervisor import create_supervisor\n\nimport team\n\n"


def rewritten(code, **options):
    sources = {"app.py": HEAD + dedent(code).lstrip("\n"), "team.py": ""}
    files = migrated(sources, keep="off", **options)[1]
    return files["app.py"].partition("import team\n")[2].partition("\n\n")[2]


def test_comments_stay_with_their_arguments():
    assert rewritten(
        """
        app = create_supervisor(  # the desk
            # who works here
            agents=[
                a,  # first
                # b,
            ],
            model=llm,

            prompt=(  # keep it short
                "Lead."
            ),
            store=None,  # unused
            # say so when a worker is done
            add_handoff_back_messages=True,  # the default
            # the end
        ).compile(
            debug=True,  # for now
        )
        """
    ) == dedent(
        """\
        app = create_agent(  # the desk
            # who works here
            tools=[
                subagent_tool(a, returns=last_message),  # first
                # b,
            ],
            model=llm,

            system_prompt=(  # keep it short
                "Lead."
            ),
            middleware=[SupervisorMiddleware()],
            name="supervisor",
            debug=True,  # for now
            # This never took effect: the supervisor library ignored it.
            # store=None,  # unused
            # the end
        ).with_config(recursion_limit=RECURSION_LIMIT)
        """
    )


def test_the_text_inside_a_string_is_never_indented():
    prompt = '"""One.\n    Two.\nThree."""'
    code = f"app = create_supervisor(\n    agents,\n    model=llm,\n    prompt={prompt},\n)\n"
    assert f"        system_prompt={prompt},\n" in rewritten(f"print({code[6:]})", target="graph")


def test_an_argument_that_is_needed_twice_is_evaluated_once():
    new = rewritten("app = create_supervisor(hire(), model=llm)\n", target="graph")
    assert new.startswith("agents = hire()\nsupervisor = create_agent(\n")
    assert new.count("hire()") == 1


def test_an_ignored_argument_is_still_evaluated():
    new = rewritten("app = create_supervisor([a], model=llm, store=connect())\n")
    assert "never took effect: the supervisor library ignored it.\nconnect()\napp = " in new


def test_compile_in_the_next_statement_moves_into_the_call():
    new = rewritten(
        """
        def build(saver):
            workflow = create_supervisor([a], model=llm)
            return workflow.compile(saver)
        """
    )
    assert new.startswith("def build(saver):\n    return create_agent(\n")
    assert "        checkpointer=saver,\n    ).with_config(" in new


@pytest.mark.parametrize(
    "rest",
    [
        "saver = connect()\napp = workflow.compile(checkpointer=saver)",
        "app = workflow.compile()\nother = workflow.compile()",
        "app = workflow.compile(name='team')",
        "app = workflow.compile(**settings)",
        "# Compile it.\napp = workflow.compile()",
    ],
)
def test_the_builder_stays_where_compile_cannot_move(rest):
    new = rewritten(f"workflow = create_supervisor([a], model=llm)\n{rest}\n")
    assert new.endswith(f").builder\n{rest}\n")


def test_a_builder_that_another_file_may_read_keeps_its_name():
    source = f"{HEAD}workflow = create_supervisor([a], model=llm)\napp = workflow.compile()\n"
    served = '{"graphs": {"desk": "./app.py:workflow"}}'
    for other in ({"main.py": "import app\n"}, {"langgraph.json": served}):
        assert "workflow = create_agent(" in migrated({"app.py": source, **other})[1]["app.py"]


@pytest.mark.parametrize(
    ("prompt", "is_text"),
    [
        ("RULES", True),
        ("RULES + extra", True),
        ("rules()", True),
        ("open('p').read()", True),
        ("given", False),
        ("rules", False),
        ("TEMPLATE", False),
        ("TEMPLATE + RULES", False),
        ("RULES if given else rules", False),
    ],
)
def test_only_certain_text_becomes_the_system_prompt(prompt, is_text):
    new = rewritten(
        f"""
        RULES = "Lead."
        TEMPLATE = make_template()
        def rules():
            return f"{{RULES}}"
        def build(given: str):
            return create_supervisor([a], model=llm, prompt={prompt})
        """
    )
    assert (f"system_prompt={prompt}," if is_text else f"ModelInput({prompt})") in new


def test_a_supervisor_inside_another_is_rewritten_too():
    inner = "create_supervisor([a], model=llm).compile(name='inner')"
    new = rewritten(f"app = create_supervisor([{inner}], model=llm).compile()\n")
    assert new.count("create_agent(") == 2
    assert ".builder.compile(name='inner')" in new


def test_config_schema_becomes_context_schema():
    assert "context_schema=Tenant," in rewritten(
        "create_supervisor([a], model=m, config_schema=Tenant)"
    )


def test_a_mapping_that_changes_is_translated_at_run_time():
    code = (
        "o = {'model': llm}\nif loud:\n    o['prompt'] = 'x'\napp = create_supervisor([a], **o)\n"
    )
    plan, files = migrated({"app.py": HEAD + code}, keep="off")
    assert "create_agent(**supervisor_arguments([a], **o)).builder" in files["app.py"]
    assert {"SM120", "SM127", "SM128"} <= set(codes_of(plan))


def test_a_graph_lists_its_workers_once():
    code = "app = create_supervisor([first,\n    second], model=llm)"
    new = rewritten(code, target="graph")
    assert new.startswith("agents = [\n    first,\n    second,\n]\nsupervisor = create_agent(")
    assert new.count("first") == 1


def test_a_wrapped_name_sheds_its_parentheses():
    code = "app = create_supervisor([a], model=llm, prompt=(\n    settings.prompt\n))"
    assert "ModelInput(settings.prompt)" in rewritten(code)


def test_a_call_that_is_indented_by_two_spaces_stays_so():
    code = rewritten("app = create_supervisor(\n  [\n    a,\n  ],\n  model=llm,\n)\n")
    assert "(\n  tools=[\n    subagent_tool(a, returns=last_message),\n  ],\n" in code


def test_a_name_that_the_file_does_not_define_is_read_once():
    code = rewritten("app = create_supervisor([a, b], model=llm, state_schema=State)\n")
    assert code.startswith("state_schema = State\n")
    assert code.count("State") == 1
