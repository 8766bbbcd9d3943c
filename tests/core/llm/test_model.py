"""The real litellm, against a loopback server."""

import socket
import threading
import time

import pytest
from msgspec.structs import replace

from tests.models import Answer, model_of
from tests.servers import HANG, Raw, completion, failure
from trimtab.core.domain.endpoint import Purpose
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.model_setup.choice import choose_model

FAILURES = [
    ("I would rather talk.", "malformed"),
    ('{"n": "many"}', "malformed: Expected `int`"),
    (completion('{"n": 1}', "length"), "cut off at 16,000 tokens"),
    (completion(None, refusal="I cannot help with that."), "refused to answer"),
    (completion("", "content_filter"), "refused to answer"),
    (completion("  "), "empty"),
    (Raw(200, b"<html>A login page</html>"), "failed"),
    (failure(401, "Incorrect API key: hunter2-hunter2"), "wants a key"),
    (failure(402, "Pay first"), "out of credit (402)"),
    (failure(403, "Not in your region"), "does not allow this request (403). It said: “Not in your region”"),
    (failure(429, "You exceeded your current quota"), "out of credit (429)"),
    (failure(404, "No such model"), "not found"),
    (failure(500, "Out of memory"), "It said: “Out of memory”"),
    (failure(400, "This model's maximum context length is 8192 tokens."), "overflows the context"),
    (failure(400, "the request exceeds the available context size, try increasing it"), "overflows the context"),
    (HANG, "timed out after 2 s"),
]


def test_each_failure_has_its_own_message_costs_one_request_and_is_not_cached(home, chat):
    home.write("trimtab/config.yaml", "model: {timeout_seconds: 2}")
    home.write(".env", "SOME_API_KEY=hunter2-hunter2")
    with model_of(home) as model:
        for n, (step, words) in enumerate(FAILURES):
            chat.script, chat.heard, model.given_up = [step, f'<think>{{</think>```json\n{{"n": {n}}}\n```'], [], False
            assert model.ask("Job", "Count.", n, Answer) is None
            assert words in model.failures[-1] and "hunter2" not in model.failures[-1] and len(chat.heard) == 1
            model.given_up = False
            assert model.ask("Job", "Count.", n, Answer) == Answer(n)
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            model.endpoint = replace(model.endpoint, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
            assert model.ask("Job", "Count.", 0, Answer) is None and "Is the server running?" in model.failures[-1]


def test_answers_are_cached_by_content_and_the_budget_stops_only_new_requests(home, chat):
    chat.usual = {"n": 1}
    with model_of(home) as model:
        assert [model.ask("Job", "Count.", text, Answer) for text in "aba"] == [Answer(1)] * 3
    assert str(model.spent) == "2 requests, 1 from the cache: 200 tokens in, 40 out, cost unknown"
    home.write("trimtab/config.yaml", "model: {token_budget: 10}")
    with model_of(home) as model:
        assert [model.ask("Job", "Count.", text, Answer) for text in "bc"] == [Answer(1), None]
    assert "budget of 10 tokens" in model.failures[0] and len(chat.heard) == 2


def test_a_cancel_ends_a_request_that_hangs(home, chat):
    chat.script, cancel = [HANG], threading.Event()

    def cancel_once_it_is_sent():
        while not chat.heard:
            time.sleep(0.02)
        cancel.set()

    threading.Thread(target=cancel_once_it_is_sent, daemon=True).start()
    with model_of(home, cancel=cancel) as model:
        assert model.ask("Job", "Count.", "", Answer) is None and model.failures == ["Job: Cancelled."]


def test_other_protocols_work_and_a_known_model_has_a_price(home, chat):
    text = {
        "type": "message",
        "id": "x",
        "role": "assistant",
        "model": "m",
        "content": [{"type": "text", "text": '{"n": 1}'}],
    }
    chat.script = [
        Raw(200, text | {"stop_reason": "end_turn", "usage": {"input_tokens": 5, "output_tokens": 5}}),
        {"n": 3},
    ]
    with model_of(home) as model:
        model.endpoint = replace(model.endpoint, model="anthropic/m", base_url=chat.url, key="k")
        assert model.ask("Job", "Count.", "", Answer) == Answer(1) and chat.heard[0].path == "/v1/messages"
        assert model.spent.cost is None
        model.spent.cost = 0.0
        model.endpoint = replace(model.endpoint, model="openai/gpt-4o-mini", base_url=f"{chat.url}/v1")
        assert model.ask("Job", "Count.", "", Answer) == Answer(3) and model.spent.cost > 0
        ollama = {
            "model": "m",
            "message": {"role": "assistant", "content": '{"n": 2}'},
            "done": True,
            "done_reason": "stop",
        }
        chat.script = [Raw(200, ollama)] * 5
        model.endpoint = replace(model.endpoint, model="ollama_chat/m", base_url=chat.url, key="")
        assert model.ask("Job", "Count.", "", Answer) == Answer(2) and "/api/chat" in [
            heard.path for heard in chat.heard
        ]


ROUTER = "https://openrouter.ai/api/v1"
MAIN = f"model: {{provider: openrouter, default: big/main, base_url: '{ROUTER}'}}\n"


@pytest.mark.parametrize(
    ("host", "own", "expected"),
    [
        (MAIN, "", ("openai/big/main", ROUTER, "router-key")),
        (MAIN + "auxiliary: {curator: {provider: auto, model: x}}", "", ("openai/big/main", ROUTER, "router-key")),
        (MAIN + "auxiliary: {curator: {provider: main, model: small}}", "", ("openai/small", ROUTER, "router-key")),
        (
            MAIN + "auxiliary: {background_review: {provider: Anthropic, model: haiku, base_url: 'https://box/v1'}}",
            "",
            ("anthropic/haiku", "https://box", "from-env"),
        ),
        ("model: {provider: custom, default: m, base_url: 'http://box:1/v1'}", "", ("openai/m", "http://box:1/v1", "")),
        (
            "model: {provider: custom, default: m, base_url: 'http://box:1/v1', api_key: '${MINE}'}",
            "",
            ("openai/m", "http://box:1/v1", "mine"),
        ),
        (
            "model: {provider: 'custom:my-box', default: m}\ncustom_providers: [{name: My Box, base_url: 'http://box', key_env: MINE}]",
            "",
            ("openai/m", "http://box", "mine"),
        ),
        (MAIN, "model: {name: 'ollama/qwen3:8b'}", ("ollama_chat/qwen3:8b", "http://localhost:11434", "")),
        (MAIN, "model: {name: org/m, base_url: 'http://box:1/v1/'}", ("openai/org/m", "http://box:1/v1", "")),
        (MAIN, "model: {name: anthropic/haiku}", ("anthropic/haiku", "", "from-env")),
    ],
)
def test_the_model_is_ours_else_the_cheap_slot_else_the_main_one(home, monkeypatch, host, own, expected):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "from-env")
    monkeypatch.setenv("OPENROUTER_API_KEY", "overridden")
    home.write(".env", "\ufeffOPENROUTER_API_KEY=router-key\r\nexport MINE='mine'\r\nOPENAI_API_KEY=not-for-others\r\n")
    home.write("config.yaml", host)
    home.write("trimtab/config.yaml", own)
    found = choose_model(home.open(), Purpose.CURATING)
    assert (found.model, found.base_url, found.key) == expected


@pytest.mark.parametrize(
    ("host", "own", "words"),
    [
        ("", "", "No model is set"),
        ("model: {provider: nous, default: m}", "", "needs Hermes's own client"),
        ("model: {provider: nous, default: m, base_url: 'https://box/v1'}", "", "needs Hermes's own client"),
        (MAIN, "model: {name: deepseek/m}", "set DEEPSEEK_API_KEY"),
        ("model: [", "", "config.yaml"),
        (MAIN, "model: {nmae: ollama/m}", "Nothing is sent until that is fixed"),
        (MAIN, "model: {name: m}", "provider/model"),
        (MAIN, "model: {name: m, base_url: 'localhost:8080'}", "an address like"),
    ],
)
def test_a_model_that_cannot_be_used_is_explained_and_no_other_takes_its_place(home, host, own, words):
    home.write(".env", "OPENROUTER_API_KEY=router-key")
    home.write("config.yaml", host)
    home.write("trimtab/config.yaml", own)
    with pytest.raises(ModelFailure, match=words):
        choose_model(home.open(), Purpose.CURATING)
