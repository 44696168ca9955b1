"""No secret reaches a baseline or a report, and a change to one is still a difference."""

import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import equivalence
from equivalence import RunOptions, Settings, baseline, concealment
from equivalence.known_secrets import known_secrets
from equivalence.privacy import HARMLESS_SETTINGS, Privacy, without_digests
from equivalence.probes.python.excerpts import whole_words
from equivalence.scenarios.volatile import short_hash
from tests.equivalence import by_hand
from tests.equivalence.changes.apps import Sources
from tests.equivalence.kit import TEAM, Variant, differences, only, write

PRIVATE = '''
import json

local = json.load(open("local.json"))


class Provider(Model):
    default_headers: dict = {}
    default_query: dict = {}


def connect(word):
    def find_order(number: str, login: str = local["default"]) -> str:
        """Look an order up."""
        return word

    return find_order


model = Provider(
    default_headers={"Gateway-Auth": local["header"]}, default_query={"code": local["query"]}
)
tools = [connect(local["closure"])]
orders = create_agent(model, tools, system_prompt=f"Use {local['prompt']}.", name="orders")


def opening_hours():
    """Say when the shop is open."""
'''
SECRETS = {
    "header": "tulip-garden",
    "query": "orange-peel",
    "closure": "hunter22",
    "default": "swordfish",
    "prompt": "open-sesame",
}
FILES = {"team.py": TEAM + PRIVATE, "local.json": json.dumps(SECRETS)}
BEFORE, AFTER = by_hand.BEFORE | FILES, by_hand.AFTER | FILES
ROTATED = {**AFTER, "local.json": json.dumps({name: f"{v}-2" for name, v in SECRETS.items()})}
CHANGES = {
    "supervisor:setting:default_headers",
    "supervisor:setting:default_query",
    "orders:code:find_order",
    "orders:tool:find_order",
    "orders:changed:prompt",
}


def options(old, new, *, has_old_files):
    analysis = Sources(old, new, new, has_old_files=has_old_files, ignored=("local.json",))
    return RunOptions(analysis=analysis)


def assert_found_and_not_shown(result):
    assert set(differences(*result.supervisors)) >= CHANGES
    shown = repr(asdict(result))
    assert not [secret for secret in SECRETS.values() if secret in shown]
    assert without_digests(shown) == shown


def test_a_report_on_two_folders_names_what_changed_and_shows_no_value(tmp_path):
    sides = write(tmp_path / "old", BEFORE), write(tmp_path / "new", ROTATED)
    with only("orders alone"):
        chosen = options(BEFORE, ROTATED, has_old_files=True)
        assert_found_and_not_shown(equivalence.compare_folders(*sides, Settings(), chosen))


def test_a_baseline_holds_neither_a_secret_nor_a_quick_hash_of_one(tmp_path):
    def against(name, files):
        chosen = options(BEFORE, files, has_old_files=False)
        side = write(tmp_path / name, files)
        return equivalence.compare_with_baseline(text, side, Settings(), chosen)

    with only("orders alone"):
        chosen = options(BEFORE, AFTER, has_old_files=False)
        text, _ = equivalence.record(write(tmp_path / "old", BEFORE), Settings(), chosen)
        assert not differences(*against("same", AFTER).supervisors)
        assert_found_and_not_shown(against("rotated", ROTATED))
    closure = SECRETS["closure"]
    quick = short_hash(json.dumps(closure)), short_hash(json.dumps({"word": closure}))
    assert not [secret for secret in (*SECRETS.values(), *quick) if secret in text]


def test_what_an_earlier_baseline_holds_in_clear_is_compared_and_not_shown(tmp_path, monkeypatch):
    with only("orders alone"):
        with monkeypatch.context() as earlier:
            earlier.setattr(concealment.Concealer, "recording", lambda self, old: old)
            earlier.setattr(baseline, "VERSION", 2)
            text, _ = equivalence.record(write(tmp_path / "old", BEFORE))
        assert SECRETS["header"] in text
        renamed = Variant('"Gateway-Auth"', '"Auth"').of(AFTER)
        result = equivalence.compare_with_baseline(text, write(tmp_path / "new", renamed))
    assert {found.rpartition(":")[2] for found in differences(*result.supervisors)} == {
        "default_headers"
    }
    assert SECRETS["header"] not in repr(result.causes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgresql://shop:pw@db/shop failed", "postgresql://shop:<hidden>@db/shop failed"),
        ("sent Bearer abc.def-123 to it", "sent Bearer <hidden> to it"),
        ("input_value={'api_key': 'abcd'}", "input_value={'api_key': '<hidden>'}"),
        ("GET /v1?token=abcd&x=1", "GET /v1?token=<hidden>&x=1"),
        ("key AKIAIOSFODNN7EXAMPLE!", "key <hidden>!"),
        ("id 4f9a8b7c6d5e4f3a2b1c0d9e", "id <hidden>"),
        ("cannot log in with marigold", "cannot log in with <hidden>"),
        *(
            (text, text)
            for text in ("Basic questions go to gpt-4o-mini-2024-07-18.", "mk0123abcd mk0123abcdz")
        ),
    ],
)
def test_a_legible_text_loses_only_its_secrets(text, expected):
    assert without_digests(Privacy(["marigold"]).mask(text)) == expected


def test_a_shortened_text_never_ends_in_half_a_secret():
    text = "cannot reach postgresql://shop:marigold@db"
    assert {whole_words(text, limit) for limit in range(13, len(text))} == {"cannot reach"}
    assert whole_words(text, len(text)) == text


def test_only_settings_that_are_known_to_be_harmless_stay_in_clear():
    def revealed(name, value):
        return without_digests(
            json.dumps(Privacy().reveal_harmless(value, name, HARMLESS_SETTINGS))
        )

    assert revealed("reasoningEffort", "high") == '"high"'
    assert revealed("base_url", "https://gateway.example/abc") == '"<hidden>"'
    body = {"top_k": 5, "pin": 1234, "safe": True}
    assert revealed("extra_body", body) == '{"top_k": 5, "pin": "<hidden>", "safe": true}'


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.text("abc123", min_size=4), st.text("abc123", min_size=4), st.integers(0, 3))
def test_hidden_values_are_equal_exactly_when_the_values_are(one, other, depth):
    def hidden(value):
        for _ in range(depth):
            value = {"inner": [value]}
        return Privacy().reveal_harmless(value, "header", HARMLESS_SETTINGS)

    assert (hidden(one) == hidden(other)) is (one == other)
    assert one not in without_digests(json.dumps(hidden(one)))


def test_secrets_are_learnt_from_ignored_files_that_the_code_names():
    files = {
        "app.py": "open('local.yaml'); import private; MODEL = 'gpt-4o-mini'",
        "local.yaml": "database: marigold\nmodel: gpt-4o-mini\n",
        "private.py": "WORD = 'snowdrop'\n",
        "cache.json": '{"city": "Trondheim"}',
    }
    analysis = Sources(files, files, ignored=("local.yaml", "private.py", "cache.json"))
    given = Settings(env={"SHOP_TOKEN": "bluebell", "REGION": "eu-north-1"})
    assert known_secrets(analysis, ["new"], given) == {"marigold", "snowdrop", "bluebell"}
