"""The ways in which providers differ, with the real litellm against a loopback server."""

import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tests.models import DIFFERENT_JOBS, Answer, model_of, twin_skills
from tests.servers import Raw, busy, completion, failure


class RecordedPauses(threading.Event):
    """Notes each pause, and does not wait."""

    def __init__(self):
        super().__init__()
        self.pauses = []

    def wait(self, seconds):
        self.pauses.append(seconds)
        return self.is_set()


def test_a_server_that_rejects_the_schema_is_asked_once_more_without_it(home, chat):
    rejection = failure(400, "This response_format type is unavailable now")
    chat.script = [rejection, {"n": 1}, {"n": 2}, rejection]
    with model_of(home) as model:
        assert [model.ask("Job", "Count.", text, Answer) for text in "abc"] == [Answer(1), Answer(2), None]
    assert ["response_format" in heard.body for heard in chat.heard] == [True, False, False, False]
    assert '"required": ["n"]' in chat.heard[1].body["messages"][0]["content"]


def test_a_server_that_allows_only_short_answers_is_asked_for_a_shorter_one(home, chat):
    chat.script = [failure(400, "The valid range of max_tokens is [1, 8192]"), {"n": 1}, completion("{", "length")]
    with model_of(home) as model:
        assert [model.ask("Job", "Count.", text, Answer) for text in "ab"] == [Answer(1), None]
    assert [heard.body["max_tokens"] for heard in chat.heard] == [16_000, 4096, 4096]
    assert "Its server refused 16,000" in model.failures[0]


def test_a_replayed_tool_call_keeps_the_providers_fields_unless_they_are_rejected(home, talk, chat):
    signature = {"google": {"thought_signature": "c2lnbmVk"}}
    call = {"id": "c", "type": "function", "function": {"name": "read_memory", "arguments": "{}"}}
    thought = completion(
        None, "tool_calls", tool_calls=[call | {"extra_content": signature}], reasoning_content="Read first."
    )
    chat.script = [thought, failure(400, "property 'reasoning_content' is unsupported")]
    talk.turn("Remember that the NAS is called attic.")
    assert home.json("review", "--model")["model"]["errors"] == []
    replayed, plainer = (heard.body["messages"][2] for heard in chat.heard[1:])
    assert replayed["reasoning_content"] == "Read first." and replayed["tool_calls"][0]["extra_content"] == signature
    assert "reasoning_content" not in plainer


@pytest.mark.parametrize("dialect", ["openai", "anthropic"])
def test_a_busy_server_is_tried_a_few_more_times_when_it_says_to(home, chat, dialect):
    home.write("trimtab/config.yaml", f"model: {{name: {dialect}/m, base_url: '{chat.url}'}}")
    soon = format_datetime(datetime.now(UTC) + timedelta(hours=2), usegmt=True)
    clock = RecordedPauses()
    with model_of(home, cancel=clock) as model:
        for script, pauses, words in [
            ([busy(429, "7"), busy(503), busy(529, "0"), busy(529)], [7, 3, 0], "overloaded or down (529)"),
            ([busy(429, "3600")], [], "rate-limited (429). Try again in 3,600 s"),
            ([busy(503, soon)], [], "(503). Try again in "),
            ([busy(429, "whenever"), failure(403, "Not here.")], [1], "does not allow this request (403)"),
        ]:
            chat.script, chat.heard, clock.pauses, model.given_up = list(script), [], [], False
            assert model.ask("Job", "Count.", "", Answer) is None
            assert (clock.pauses, len(chat.heard)) == (pauses, len(script)) and words in model.failures[-1]


def test_a_job_survives_one_busy_reply_and_can_be_cancelled_in_the_pause(home, chat):
    chat.script, cancel = [busy(429, "0"), {"n": 1}, busy(429, "59")], threading.Event()
    with model_of(home, cancel=cancel, progress=lambda doing: "59 s" in doing and cancel.set()) as model:
        assert [model.ask("Job", "Count.", text, Answer) for text in "ab"] == [Answer(1), None]
    assert model.failures == ["Job: Cancelled."] and len(chat.heard) == 3


def test_ollama_is_given_a_context_that_fits_the_request_and_its_answer(home, chat):
    home.write("trimtab/config.yaml", f"model: {{name: ollama/m, base_url: '{chat.url}', answer_tokens: 1000}}")
    message = {"role": "assistant", "content": '{"n": 2}'}
    chat.script = [Raw(200, {"model": "m", "message": message, "done": True, "done_reason": "stop"})] * 20
    with model_of(home) as model:
        assert [model.ask("Job", "Count.", "word " * words, Answer) for words in (10, 12_000)] == [Answer(2)] * 2
    assert [heard.body["options"]["num_ctx"] for heard in chat.heard if heard.path == "/api/chat"] == [8192, 24_576]


def test_an_answer_to_a_request_that_the_server_cut_is_not_used(home, chat):
    chat.script = [clipped := completion('{"n": 1}')]
    clipped.body["usage"]["prompt_tokens"] = 4096
    with model_of(home) as model:
        assert model.ask("Job", "Count.", "word " * 12_000, Answer) is None
    assert "cut the request at 4,096 tokens" in model.failures[0]


def test_an_address_on_this_machine_is_not_called_private_or_free(home, chat):
    chat.usual = DIFFERENT_JOBS
    result = home.run(*twin_skills(home), "--model", "--json")
    assert "may pass the text on" in result.err and "cost unknown" in result.err and '"cost": null' in result.out
