import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.requirements import Requirement

from codemods.python.upgrade.targets import floors_for
from tests.codemods.python.upgrade.apps import APP, HELD, LANGCHAIN, NEWEST, migrate

FLOORS = floors_for(["langchain", "langchain-openai", "langchain-aws"])
LANGGRAPH = NEWEST["langgraph"]


def rewritten(requirements):
    return migrate({"main.py": APP, "requirements.txt": requirements})["requirements.txt"]


@pytest.mark.parametrize(
    "line",
    [
        "langgraph-supervisor",
        "langgraph_supervisor~=0.0.31",
        "LangGraph.Supervisor >= 0.0.20",
        "langgraph-supervisor (>=0.0.31,<0.1)",
        "langgraph-supervisor; python_version >= '3.10'",
        "langgraph-supervisor @ https://example.invalid/supervisor.zip",
        "-e git+https://example.invalid/supervisor.git#egg=langgraph_supervisor",
        "git+https://example.invalid/langchain-ai/langgraph-supervisor-py.git@main",
        "https://example.invalid/files/langgraph_supervisor-0.0.31-py3-none-any.whl",
        "langgraph-supervisor \\\n    >=0.0.31",
    ],
)
def test_langchain_takes_the_place_of_the_library_in_any_spelling(line):
    assert rewritten(f"# web\nflask\n{line}  # agents\n\nrich\n") == (
        f"# web\nflask\n{LANGCHAIN}  # agents\n\nrich\n"
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("langchain", LANGCHAIN),
        ("langchain>=0.3", LANGCHAIN),
        ("langchain==0.3.27  # why", f"{NEWEST['langchain']}  # why"),
        ("langchain~=0.3.0", f"{LANGCHAIN},<2"),
        ("langchain==0.3.*", f"{LANGCHAIN},<2"),
        ("langchain>=0.3,<3,!=1.90", f"{LANGCHAIN},!=1.90,<3"),
        (
            "langchain[openai]<1 ; os_name != 'nt'",
            f"langchain[openai]{LANGCHAIN[9:]},<2 ; os_name != 'nt'",
        ),
        ("langchain==1.90.0", "langchain==1.90.0"),
    ],
)
def test_langchain_is_raised_to_its_floor(before, after):
    assert rewritten(f"{before}\nlanggraph-supervisor\n") == f"{after}\n"


def test_a_frozen_list_goes_to_the_lowest_releases_and_stays_exact():
    frozen = "boto3==1.34.0\nbotocore==1.34.0\nlangchain-aws==0.2.1\nlangchain-openai==0.3.1\n"
    frozen += "langgraph-prebuilt==0.6.4\nlanggraph-supervisor==0.0.9\n"
    result = migrate(
        {"main.py": APP, "requirements.txt": frozen + "numpy==2.2.0\nopenai==1.50.0\n"}
    )
    moved = ("langchain", "langchain-aws", "langchain-openai", "langgraph-prebuilt")
    assert result["requirements.txt"].split() == [
        f"boto3=={FLOORS['boto3']}",
        "botocore>=1.34.0",
        *(f"{name}=={FLOORS[name]}" for name in moved),
        "numpy==2.2.0",
        f"openai=={FLOORS['openai']}",
    ]
    assert "can choose botocore" in result.found("SM301")[0].remedy


def test_a_few_exact_pins_go_to_the_newest_releases_together():
    pins = "langchain==0.3.27\nlangchain-chroma==0.2.6\nlanggraph-checkpoint-sqlite==2.0.11\n"
    names = ("langchain", "langchain-chroma", "langgraph-checkpoint-sqlite")
    assert rewritten(pins + "langgraph-supervisor\n").split() == [NEWEST[name] for name in names]


def test_on_1_x_only_langchain_moves_with_what_it_needs():
    pins = "certifi==2025.8.3\nlangchain==1.0.2\nlangchain-openai==1.1.4\nlanggraph-supervisor\n"
    certifi, *others = rewritten(pins).split()
    assert others == [NEWEST["langchain"], "langchain-openai==1.1.4"]
    assert certifi.startswith("certifi==2026.")


def test_a_range_that_admits_the_newest_release_leaves_the_resolver_its_choice():
    pins = "langchain==0.3.27\nlangchain-mcp-adapters>=0.1.4,<2\nlanggraph-supervisor\n"
    assert "langchain-mcp-adapters>=0.1.11,<2" in rewritten(pins).split()


@pytest.mark.parametrize(
    ("other", "added"),
    [
        (NEWEST["langgraph"], NEWEST["langchain"]),
        ("langgraph==1.1.6", LANGCHAIN),
        ("langgraph==1.90.0", LANGCHAIN),
    ],
)
def test_a_new_requirement_is_exact_only_where_that_is_known_to_fit(other, added):
    assert rewritten(f"{other}\nlanggraph-supervisor==0.0.31\n").split() == [added, other]


def test_a_conda_export_and_a_url_of_the_family_are_reported():
    lines = "langchain=0.3.27=pypi_0\nlanggraph-supervisor=0.0.29=pypi_0\n"
    lines += (
        "git+https://example.invalid/langchain-ai/langgraph.git@0.6#subdirectory=libs/langgraph\n"
    )
    result = migrate({"main.py": APP, "requirements.txt": lines}, target="tools")
    places = [result.places(code) for code in ("SM306", "SM304", "SM307")]
    assert places == [[f"requirements.txt:{line}"] for line in (1, 2, 3)]


def test_a_package_with_a_similar_name_stays():
    text = f"{LANGCHAIN}\nlanggraph-supervisor-extras\n# langgraph-supervisor\n"
    result = migrate({"main.py": APP, "requirements.txt": text})
    assert result["requirements.txt"] == text
    assert not result.found("SM304")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "latin-1"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_encoding_and_line_ends_are_kept(mark, encoding, newline):
    def saved(*lines):
        return mark + newline.join(lines).encode(encoding)

    before = saved("langgraph-supervisor", "# café", "langgraph==0.6.6")
    result = migrate({"main.py": APP, "requirements.txt": before})
    assert result.files["requirements.txt"] == saved(LANGCHAIN, "# café", LANGGRAPH)


def test_a_file_that_cannot_be_decoded_is_a_blocker_and_stays():
    result = migrate({"main.py": APP, "requirements.txt": HELD.encode("utf-16-le")})
    (blocker,) = result.plan.blockers
    assert "byte order mark" in blocker.message
    assert "requirements.txt" not in result.changed


def test_includes_and_constraints_are_followed():
    result = migrate(
        {
            "main.py": APP,
            "requirements.txt": "-r deps/base.txt\n--constraint=deps/pins.txt\n"
            "langgraph-supervisor\n",
            "deps/base.txt": "langchain\n-r ../requirements.txt\n",
            "deps/pins.txt": "langgraph==0.6.6\nlanggraph-supervisor==0.0.29\n",
        }
    )
    assert result["requirements.txt"] == "-r deps/base.txt\n--constraint=deps/pins.txt\n"
    assert result["deps/base.txt"].startswith(f"{LANGCHAIN}\n")
    assert result["deps/pins.txt"] == f"{LANGGRAPH}\n"


def hashed(pin):
    return f"{pin} \\\n    --hash=sha256:aa \\\n    --hash=sha256:bb\n    # via\n    #   app\n"


def test_hashes_go_with_the_library():
    kept = hashed("langchain==1.90.0") + hashed("rich==14.0.0")
    result = migrate(
        {"main.py": APP, "requirements.txt": hashed("langgraph-supervisor==0.0.31") + kept}
    )
    assert result["requirements.txt"] == kept
    assert not result.found("SM303")


def test_a_lifted_pin_loses_its_hashes_and_the_command_is_given():
    result = migrate({"main.py": APP, "requirements.txt": hashed("langchain==0.3.27")})
    assert result["requirements.txt"] == f"{NEWEST['langchain']}\n    # via\n    #   app\n"
    assert result.places("SM303") == ["requirements.txt:1"]
    assert "--generate-hashes" in result.plan.commands[0]


OTHER_LINES = [
    "",
    "# note",
    "rich==14.0.0",
    "--no-index",
    "  flask  # web",
    "./local",
    "not a line!",
]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(OTHER_LINES), max_size=5).flatmap(
        lambda others: st.permutations([*others, *HELD.split()])
    )
)
def test_other_lines_keep_their_order_and_the_rest_admits_1x(lines):
    after = rewritten("\n".join(lines) + "\n").splitlines()
    assert [line for line in after if "lang" not in line] == [x for x in lines if "lang" not in x]
    ours = [Requirement(line) for line in after if "lang" in line]
    assert sorted(requirement.name for requirement in ours) == ["langchain", "langgraph"]
    assert all(str(requirement) == NEWEST[requirement.name] for requirement in ours)
