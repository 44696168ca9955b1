"""What a worker's messages become, checked in the requests that real clients build."""

import json
from importlib import import_module

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from tests.codemods.python.runtime.kit import helpers

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501


def by(provider, *blocks):
    return AIMessage(list(blocks), response_metadata={"model_provider": provider})


# What a worker wrote. Every FACT must reach the supervisor's provider, and no SECRET.
ANSWERS = {
    "openai": by(
        "openai",
        {
            "type": "reasoning",
            "id": "rs_1",
            "summary": [{"type": "summary_text", "text": "SECRET"}],
        },
        {"type": "web_search_call", "id": "ws_1", "action": {"type": "search", "query": "FACT1"}},
        {
            "type": "text",
            "text": "FACT2",
            "annotations": [{"type": "url_citation", "url": "https://FACT3", "title": "FACT4"}],
        },
        {"type": "refusal", "refusal": "FACT5"},
    ),
    "anthropic": by(
        "anthropic",
        {"type": "thinking", "thinking": "SECRET", "signature": "SECRET"},
        {"type": "redacted_thinking", "data": "SECRET"},
        {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "FACT1"}},
        {
            "type": "web_search_tool_result",
            "tool_use_id": "s1",
            "content": [
                {"type": "web_search_result", "url": "FACT2", "encrypted_content": "SECRET"}
            ],
        },
        {
            "type": "text",
            "text": "FACT3",
            "citations": [
                {
                    "type": "web_search_result_location",
                    "url": "FACT4",
                    "cited_text": "FACT5",
                    "encrypted_index": "SECRET",
                }
            ],
        },
    ),
    "gemini": by(
        "google_genai",
        {"type": "thinking", "thinking": "SECRET"},
        {"type": "executable_code", "executable_code": "FACT1", "language": "PYTHON"},
        {"type": "text", "text": "FACT2", "extras": {"signature": "SECRET"}},
    ),
    "bedrock": by(
        "bedrock_converse",
        {"type": "reasoning_content", "reasoning_content": {"text": "SECRET", "signature": "x"}},
        {"type": "text", "text": "FACT1", "citations": [{"title": "FACT2"}]},
    ),
    "a tool's result": ToolMessage(
        [
            "FACT1",
            {"type": "json", "json": {"total": "FACT2"}},
            {
                "type": "search_result",
                "source": "FACT3",
                "content": [{"type": "text", "text": "x"}],
            },
            {"type": "text-plain", "text": "FACT4", "mime_type": "text/plain"},
        ],
        tool_call_id="own",
    ),
}
IMAGES = {
    "openai": by(
        "openai", {"type": "image_generation_call", "result": PIXEL, "output_format": "png"}
    ),
    "gemini": by(
        "google_genai",
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}},
    ),
    "anthropic": ToolMessage(
        [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}],
        tool_call_id="own",
    ),
}


def openai(package, messages, **settings):
    return package.ChatOpenAI(api_key="unused", **settings)._get_request_payload(messages)


def gemini(package, messages):
    contents = import_module(f"{package.__name__}.chat_models")._parse_chat_history(messages)[1]
    return [content.model_dump(mode="json", exclude_none=True) for content in contents]


# The package, what builds its request without sending it, and the word for an image there.
CLIENTS = {
    "chat completions": ("langchain_openai", openai, '"image_url"'),
    "responses": (
        "langchain_openai",
        lambda package, messages: openai(package, messages, use_responses_api=True),
        '"input_image"',
    ),
    "anthropic": (
        "langchain_anthropic",
        lambda p, m: p.ChatAnthropic(model="claude", api_key="unused")._get_request_payload(m),
        '"media_type": "image/png"',
    ),
    "gemini": ("langchain_google_genai", gemini, '"inline_data"'),
    "bedrock": (
        "langchain_aws",
        lambda p, m: p.chat_models.bedrock_converse._messages_to_bedrock(m),
        '"format": "png"',
    ),
    "ollama": (
        "langchain_ollama",
        lambda p, m: p.ChatOllama(model="llama")._convert_messages_to_ollama_messages(m),
        f'"images": ["{PIXEL}"]',
    ),
}


def request_with(client, answer):
    package, build, _ = CLIENTS[client]
    call = AIMessage("", tool_calls=[{"name": "transfer_to_a", "args": {}, "id": "call_1"}])
    result = ToolMessage(
        helpers.last_message([answer]), tool_call_id="call_1", name="transfer_to_a"
    )
    payload = build(pytest.importorskip(package), [HumanMessage("Hi"), call, result])
    return json.dumps(payload, default=str)


@pytest.mark.parametrize("client", CLIENTS)
def test_all_but_reasoning_reaches_the_provider_as_text(client):
    for name, answer in ANSWERS.items():
        assert isinstance(helpers.last_message([answer]), str)
        request, given = request_with(client, answer), json.dumps(answer.content)
        facts = [fact for number in range(9) if (fact := f"FACT{number}") in given]
        assert [fact for fact in facts if fact not in request] == [], name
        assert "SECRET" not in request, name


@pytest.mark.parametrize("client", CLIENTS)
def test_an_image_reaches_the_provider_as_an_image(client):
    for name, answer in IMAGES.items():
        assert CLIENTS[client][2] in request_with(client, answer), name
        assert PIXEL not in helpers.last_message([answer])[0]["text"]


@pytest.mark.parametrize("client", ["gemini"])
@pytest.mark.parametrize("mime_type", ["audio/wav", "video/mp4"])
def test_audio_and_video_stay_media(client, mime_type):
    block = {"type": mime_type[:5], "base64": PIXEL, "mime_type": mime_type}
    assert f'"mime_type": "{mime_type}"' in request_with(client, AIMessage([block]))


def test_a_transcript_names_each_speaker():
    call = AIMessage("", name="a", tool_calls=[{"name": "find", "args": {"q": "é"}, "id": "1"}])
    steps = [
        call,
        ToolMessage("found", name="find", tool_call_id="1"),
        AIMessage("Done.", name="a"),
    ]
    first, *rest = helpers.full_history(steps).splitlines()
    assert json.loads(first.removeprefix("a: "))["args"] == {"q": "é"}
    assert rest == ["find: found", "a: Done."]
    assert (helpers.last_message(steps), helpers.last_message([])) == ("Done.", "")
