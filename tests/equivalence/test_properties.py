"""Seeded properties of the parts that decide what counts as the same."""

import datetime
import json
import textwrap
import uuid
from typing import Literal

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, create_model

from equivalence.redaction import without_secrets
from equivalence.scenarios.examples import example
from equivalence.scenarios.markers import FILLER, Facts, lengthy, unpaired
from equivalence.scenarios.volatile import steady

seeded = settings(max_examples=100, derandomize=True, database=None, deadline=None)
LAYOUTS = (str, json.dumps, repr, lambda text: textwrap.indent(text, "> "), "<a>{}</a>".format)


def message(role, text="", calls=(), call_id=""):
    made = [{"id": one, "name": "ask", "args": {}} for one in calls]
    return {"role": role, "name": "", "text": text, "calls": made, "call_id": call_id}


def arrives(change, body):
    facts = Facts({"ask"}, (), "/app")
    sent = change(facts.plant("the answer", body))
    seen = facts.seen_in([message("assistant", calls="1"), message("tool", sent, call_id="1")])
    return {one.label: one.whole for one in seen}


@seeded
@given(st.sampled_from(LAYOUTS), st.integers(0, 3000))
def test_an_answer_is_whole_in_any_layout(layout, size):
    assert arrives(layout, lengthy(size)) == {"the answer": True}


@seeded
@given(st.sampled_from(LAYOUTS), st.integers(0, len(FILLER)), st.integers(1, 600))
def test_an_answer_is_never_whole_with_a_piece_missing(layout, start, length):
    seen = arrives(lambda text: layout(text[:start] + text[start + length :]), FILLER)
    assert not seen.get("the answer")


@seeded
@given(st.lists(st.integers(0, 3), min_size=1, max_size=6), st.randoms(use_true_random=False))
def test_pairing_holds_until_a_call_or_a_result_is_removed(sizes, random):
    messages = []
    for turn, size in enumerate(sizes):
        ids = [f"{turn}.{number}" for number in range(size)]
        messages += [message("user", "Hi"), message("assistant", calls=ids)]
        messages += [message("tool", call_id=one) for one in random.sample(ids, size)]
    assert unpaired(messages) == ()
    for index, one in enumerate(messages):
        if one["calls"] or one["call_id"]:
            assert unpaired(messages[:index] + messages[index + 1 :])


def model_of(kinds):
    return create_model("Form", **{f"field{i}": (kind, ...) for i, kind in enumerate(kinds)})


SCALARS = (str, int, float, bool, datetime.date, uuid.UUID, Literal["a", "b"], dict)
KINDS = st.recursive(
    st.sampled_from(SCALARS),
    lambda inner: st.one_of(
        inner.map(lambda kind: list[kind]),
        inner.map(lambda kind: kind | None),
        st.lists(inner, max_size=3).map(model_of),
    ),
    max_leaves=4,
)


@seeded
@given(KINDS, st.integers(-50, 50), st.integers(2, 9))
def test_made_up_arguments_fit_their_schema(kind, low, span):
    bounded = (int, Field(gt=low, lt=low + span))
    form = create_model("Arguments", value=(kind, ...), count=bounded)
    form.model_validate(example(form.model_json_schema(), "text"))


def test_only_what_varies_by_run_is_taken_out_of_a_prompt():
    now = datetime.datetime.now()
    prompt = f"It is {now:%A, %B %d, %Y} or {now.isoformat()}; run {uuid.uuid4()} in /app/data."
    assert steady(prompt, "/app") == "It is <today> or <today>; run <varies> in <app>/data."
    fixed = "We opened on 2001-02-03, and close at 17:30."
    assert steady(fixed, "/app") == fixed


@seeded
@given(st.from_regex(r"[A-Z][0-9][A-Za-z0-9]{16,30}", fullmatch=True))
def test_a_secret_is_hidden_wherever_it_stands_and_the_rest_is_kept(secret):
    settings = {
        "default_headers": {"Authorization": f"Bearer {secret}", "X-Tenant": "north"},
        "connection": [f"postgresql://app:{secret}@db/shop", f"host=db password={secret}"],
        "base_url": f"https://example.invalid/v1?api_key={secret}&region=eu",
        "code": f"client('sk-{secret}')",
        "max_tokens": 512,
    }
    hidden = json.dumps(without_secrets(settings))
    assert secret not in hidden
    assert all(kept in hidden for kept in ("north", "@db/shop", "region=eu", "512"))
