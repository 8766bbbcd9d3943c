"""Hermes's own client, in Hermes's interpreter, against loopback servers."""

import base64
import json
import os
import threading
import time
from pathlib import Path

import msgspec
import pytest
import yaml

from tests.models import DIFFERENT_JOBS, Answer, everything_in, model_of, twin_skills
from tests.real_hermes.hermes import PYTHON
from tests.servers import HANG, AnyProtocol, Chat, busy, completion, failure
from tests.trims import MIXED, TIDES, TWINS, answering
from trimtab.core.domain.endpoint import Purpose, Route
from trimtab.core.domain.errors import ModelFailure
from trimtab.core.hosts.hermes.interpreter import VARIABLE, hermes_python
from trimtab.core.model_setup.choice import choose_model


@pytest.fixture
def hermes(home, hermes_on, monkeypatch):
    """It has no keys but those that a test gives it, and whatever is not for the loopback address meets a dead end."""
    monkeypatch.setenv(VARIABLE, str(PYTHON))
    for name in [name for name in os.environ if name.upper().endswith(("_API_KEY", "_TOKEN", "_BASE_URL", "_PROXY"))]:
        monkeypatch.delenv(name)
    with Chat() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        yield hermes_on(home)


@pytest.fixture
def server():
    with Chat() as chat:
        yield chat


def configure(home, **sections):
    config = yaml.safe_load(home.read("config.yaml"))
    auxiliary = config["auxiliary"] | sections.pop("auxiliary", {})
    home.write("config.yaml", yaml.safe_dump(config | sections | {"auxiliary": auxiliary}))


def custom(server, path="/v1", **more):
    return {"provider": "custom", "default": "mock", "base_url": server.url + path, "context_length": 128_000} | more


def test_hermes_reads_and_writes_a_file_that_its_own_model_combined_split_and_fitted(home, hermes, server):
    configure(home, model=custom(server), memory={"memory_char_limit": 520})
    home.memory(*TWINS, MIXED, *TIDES)
    combined, rule = f"{TWINS[0][:-1]}, ports from 7100.", "Snapshots: never prune the monthly ones."
    server.script = [
        answering(
            {"entries": ["/srv/apps", "ports from"], "keep": combined},
            {"entries": ["Snapshots"], "move_to": "topic:snapshots", "keep": rule},
        ),
        lambda asked: {"sentences": [{"n": each["n"], "is_rule": False, "quote": ""} for each in asked["sentences"]]},
    ]
    add = "answer(store(520).add('memory', 'The label printer takes 62 mm rolls, and no others.')['success'])"
    assert hermes.ask(add) is False
    before, trim = home.read("memories/MEMORY.md"), home.json("memory", "trim", "--model", "--fit", "50", "--yes")
    assert trim["model"]["route"] == "host" and trim["memory"][0]["after"] <= 260
    read = "memory = store(520); answer([memory._char_count('memory'), memory.format_for_system_prompt('memory')])"
    chars, prompt = hermes.ask(read)
    assert chars == trim["memory"][0]["after"] and "[BLOCKED" not in prompt
    assert combined in prompt and rule in prompt and "snapshots" in prompt.partition("before work on")[2]
    undone = home.json("undo", trim["id"], "--yes")
    assert home.read("memories/MEMORY.md") == before and not (home.path / "memory-bank").exists()
    home.json("undo", undone["id"], "--yes")
    assert hermes.ask(add) and hermes.ask(
        "answer(store(520).replace('memory', 'ports from', 'Ports from 7200.')['success'])"
    )
    assert home.entries()[0] == "Ports from 7200." and rule in home.entries()


def test_it_answers_a_command_and_sends_only_our_messages(home, hermes, server):
    configure(home, model=custom(server, api_key="${MINE}"))
    home.write(".env", "MINE=key-of-mine\n")
    home.memory("Prefers tea.")
    server.usual, merge = DIFFERENT_JOBS, twin_skills(home)
    result = home.run(*merge, "--model", "--json")
    report, (heard,) = json.loads(result.out)["model"], server.heard
    assert f"mock at {server.url}/v1, through the agent's own client" in result.err and "One keeps" in result.out
    assert (report["route"], report["tokens_in"], heard.headers["Authorization"]) == ("host", 100, "Bearer key-of-mine")
    assert len(heard.body["messages"]) == 2 and heard.body["max_tokens"] == 16_000 and "tea" not in server.everything
    assert home.json(*merge, "--model")["model"]["cached"] == 1 and not (home.path / "state.db").exists()


def test_no_other_provider_hears_of_a_request_that_failed(home, hermes, server):
    with Chat() as other:
        spare = {"provider": "deepseek", "model": "spare", "base_url": f"{other.url}/v1", "api_key": "spare-key"}
        slot = {"provider": "custom", "model": "mock", "base_url": f"{server.url}/v1", "fallback_chain": [spare]}
        configure(home, model=custom(other), fallback_providers=[spare], auxiliary={"curator": slot})
        home.write(".env", f"DEEPSEEK_API_KEY=spare-key\nDEEPSEEK_BASE_URL={other.url}/v1\n")
        with model_of(home) as model:
            for script, words in (([failure(402, "Pay.")], "out of credit"), ([busy(429, "0")] * 4, "rate-limited")):
                server.script, model.given_up = script, False
                assert model.ask("Job", "Count.", "", Answer) is None and words in model.failures[-1]
        assert (len(server.heard), other.heard) == (5, [])
        server.script = [failure(402, "Pay.")]
        hermes.ask("""
            from agent.auxiliary_client import call_llm
            call_llm(task="curator", messages=[{"role": "user", "content": "Hello"}])
            answer(None)""")
        assert "Hello" in other.everything, "Hermes's usual call does fall back in this home"


def test_a_review_uses_its_own_slot_and_replays_the_reasoning(home, hermes, talk, server):
    slots = {name: {"provider": "main", "model": name} for name in ("curator", "background_review")}
    slots["background_review"]["extra_body"] = {"top_k": 3}
    configure(home, model=custom(server), auxiliary=slots)
    talk.turn("Remember that the NAS is called attic.")
    call = {"id": "c", "type": "function", "function": {"name": "read_memory", "arguments": "{}"}}
    server.script = [completion(None, "tool_calls", tool_calls=[call], reasoning_content="Read first.")]
    assert home.json("review", "--model")["model"]["errors"] == []
    last = server.heard[1].body
    assert (last["model"], last["top_k"], last["messages"][3]["role"]) == ("background_review", 3, "tool")
    assert last["messages"][2]["reasoning_content"] == "Read first." and last["tools"]
    assert choose_model(home.open(), Purpose.CURATING).name == "curator"


def test_a_credential_that_only_hermes_holds_is_used_and_never_quoted(home, hermes, server):
    token = "held-by-hermes-alone"
    entry = {"id": "a", "label": "a", "auth_type": "api_key", "priority": 0, "source": "manual", "access_token": token}
    pool = {"deepseek": [entry | {"base_url": f"{server.url}/v1"}]}
    home.write("auth.json", json.dumps({"version": 1, "providers": {}, "credential_pool": pool}))
    configure(home, model={"provider": "deepseek", "default": "deepseek-chat"})
    server.script = [failure(401, f"{token} has expired")]
    with model_of(home) as model:
        assert model.endpoint.base_url == f"{server.url}/v1" and model.endpoint.key == ""
        assert model.ask("Job", "Count.", "", Answer) is None
    assert server.heard[0].headers["Authorization"] == f"Bearer {token}" and "•• has expired”" in model.failures[0]
    with pytest.raises(ModelFailure, match="sign-in cannot be used with --read-only"):
        model_of(home, read_only=True)


@pytest.mark.parametrize("provider", ["openai-codex", "nous"])
def test_a_sign_in_is_used_by_hermes_and_never_reaches_trimtab(home, hermes, provider):
    claims = json.dumps({"exp": 2**32, "scope": "inference:invoke", "sub": "someone"})
    token = f"e30.{base64.urlsafe_b64encode(claims.encode()).decode().rstrip('=')}.made-up"
    with AnyProtocol() as server:
        address = f"{server.url}/v1"
        state = {"access_token": token, "refresh_token": "made-up", "portal_base_url": server.url}
        state |= {"base_url": address, "inference_base_url": address, "agent_key": token}
        entry = {"id": "a", "label": "a", "auth_type": "oauth", "priority": 0, "source": "manual"} | state
        signed_in = {"nous": state} if provider == "nous" else {}
        home.write("auth.json", json.dumps({"providers": signed_in, "credential_pool": {provider: [entry]}}))
        home.write(".env", f"NOUS_INFERENCE_BASE_URL={address}\n")
        configure(home, model={"provider": provider, "default": "mock"})
        with model_of(home) as model:
            assert model.endpoint.base_url == address and token not in str(msgspec.to_builtins(model.endpoint))
            assert model.ask("Job", "Count.", "", Answer) == Answer(1), model.failures
    assert server.heard[-1].headers["Authorization"] == f"Bearer {token}"


def test_read_only_leaves_the_home_as_it_was(home, hermes, server):
    configure(home, model=custom(server, api_key="${MINE}"))
    home.write(".env", "MINE=key-of-mine\n")
    server.usual, merge = DIFFERENT_JOBS, twin_skills(home)
    before = everything_in(home.path)
    report = home.json("--read-only", *merge, "--model")["model"]
    assert (report["route"], report["errors"]) == ("host", []) and everything_in(home.path) == before
    assert server.heard[0].headers["Authorization"] == "Bearer key-of-mine"


def test_nothing_is_sent_if_the_address_changed_after_it_was_shown(home, hermes, server):
    configure(home, model=custom(server))
    with model_of(home) as model:
        configure(home, model=custom(server, "/elsewhere/v1"))
        assert model.ask("Job", "Count.", "", Answer) is None
    assert "is no longer" in model.failures[0] and server.heard == []


def test_a_request_that_hangs_can_be_cancelled(home, hermes, server):
    configure(home, model=custom(server))
    server.script, cancel = [HANG], threading.Event()

    def cancel_once_it_is_sent():
        while not server.heard:
            time.sleep(0.02)
        cancel.set()

    threading.Thread(target=cancel_once_it_is_sent, daemon=True).start()
    with model_of(home, cancel=cancel) as model:
        assert model.ask("Job", "Count.", "", Answer) is None and model.failures == ["Job: Cancelled."]


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/v1", {"provider": "auto"}),
        ("/v1", {"default": "claude-opus-4.6", "api_mode": "anthropic_messages"}),
        ("/anthropic", {}),
        ("/anthropic/v1", {"provider": "anthropic", "default": "anthropic/claude-opus-4.6"}),
    ],
)
def test_the_model_address_and_protocol_are_those_of_a_real_turn(home, hermes, monkeypatch, path, fields):
    home.write(".env", "ANTHROPIC_API_KEY=sk-ant-api03-made-up\n" if fields.get("provider") == "anthropic" else "")
    with AnyProtocol() as server:
        configure(home, model=custom(server, path, **fields))
        hermes.turn("Hello", 9)
        for python, route in ((str(PYTHON), Route.HOST), ("none", Route.LITELLM)):
            monkeypatch.setenv(VARIABLE, python)
            with model_of(home) as model:
                assert model.endpoint.route is route and model.endpoint.base_url.startswith(server.url)
                assert model.ask("Job", "Count.", route, Answer) == Answer(1), model.failures
    assert len(server.asked) >= 3 and len({(heard.path, heard.body["model"]) for heard in server.asked}) == 1


def test_a_kimi_coding_key_leads_where_it_does_for_hermes(home, hermes):
    configure(home, model={"provider": "kimi-coding", "default": "kimi-for-coding"})
    home.write(".env", "KIMI_API_KEY=sk-kimi-made-up\n")
    assert choose_model(home.open(), Purpose.CURATING).base_url == "https://api.kimi.com/coding"


def test_a_provider_without_its_key_is_not_replaced_by_one_that_has_a_key(home, hermes, server):
    configure(home, model={"provider": "xai", "default": "m"})
    home.write(".env", f"DEEPSEEK_API_KEY=spare-key\nDEEPSEEK_BASE_URL={server.url}/v1\n")
    with pytest.raises(ModelFailure, match=r"cannot use Hermes's main model.*xai"):
        model_of(home)


def test_an_interpreter_without_the_client_leaves_a_plain_address_to_litellm(home, chat, monkeypatch):
    monkeypatch.setenv(VARIABLE, os.path.realpath(PYTHON))
    assert choose_model(home.open(), Purpose.CURATING).route is Route.LITELLM


@pytest.mark.parametrize("install", ["script", "link", "wrapper", "usual place"])
def test_the_interpreter_is_found_however_hermes_was_installed(tmp_path, monkeypatch, install):
    (folder := tmp_path / "bin").mkdir()
    program, launcher = PYTHON.with_name("hermes"), folder / "hermes"
    if install == "link":
        launcher.symlink_to(program)
    elif install == "usual place":
        (checkout := Path.home() / ".hermes/hermes-agent").mkdir(parents=True)
        (checkout / "venv").symlink_to(PYTHON.parents[1])
    else:
        wrapper = f'#!/usr/bin/env bash\nunset PYTHONPATH\nexec "{program}" "$@"\n'
        launcher.write_text(wrapper if install == "wrapper" else program.read_text())
        launcher.chmod(0o755)
    monkeypatch.delenv(VARIABLE)
    monkeypatch.setenv("PATH", str(folder))
    assert hermes_python().parent.resolve() == PYTHON.parent.resolve()
