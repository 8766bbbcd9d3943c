import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.servers import Discord, Raw
from trimtab.core.watch.activity import Tail
from trimtab.core.watch.relay import Relay


class Poster:
    def __init__(self, home):
        self.workspace, self.told, self.later = home.open(), [], 0
        self.workspace.clock = lambda: datetime.now(UTC) + timedelta(seconds=self.later)
        self._relay = Relay(self.workspace, self.told.append)
        self.push()

    def push(self, seconds=0):
        self.later += seconds
        snapshot = self.workspace.snapshot()
        self._relay.push(snapshot, Tail(self.workspace).now(snapshot))


def test_a_run_is_one_message_edited_as_it_goes_even_across_a_restart(home, talk, discord):
    talk.turn("Before Discord was set up.")
    poster = Poster(home)
    talk.say("user", "The wifi password is Tall-Heron-42")
    talk.tool("terminal", command="join Tall-Heron-42 @everyone <@1> **now** https://x.example")
    poster.push()
    talk.tool("memory", '{"success": false}', action="add", content="Likes tea.")
    talk.say("assistant", "Done.")
    Poster(home).push()
    assert [(one.method, one.path.partition("123")[2]) for one in discord.heard] == [
        ("POST", "?wait=true"),
        ("PATCH", "/messages/1"),
    ]
    *lines, closing = discord.messages["1"].split("\n")
    assert lines == [
        "✓ terminal join •••••••• @\u200beveryone \\<@\u200b1\\> \\*\\*now\\*\\* https:\u200b//x.example",
        "✗ **memory** add memory: Likes tea. (failed)",
    ]
    assert re.fullmatch(r"Done \(2 tools, [\d.]+s\)", closing) and "Heron" not in discord.everything
    assert all(one.body["allowed_mentions"] == {"parse": []} for one in discord.heard)


def test_a_password_that_a_tool_printed_is_masked_in_a_later_command(home, talk, discord):
    poster = Poster(home)
    talk.say("user", "Log in.")
    talk.tool("read_file", r'{"content": "HOST=db\nDB_PASSWORD=Fake-Otter-77\n"}', path="settings")
    talk.tool("terminal", command="dblogin app Fake-Otter-77")
    poster.push()
    assert "dblogin app ••••••••" in discord.messages["1"]


def test_a_long_run_fits_in_a_message(home, talk, discord):
    poster = Poster(home)
    talk.say("user", "Go.")
    for _ in range(50):
        talk.tool("terminal", command="😀*" * 100)
    poster.push()
    assert len(discord.messages["1"].encode("utf-16-le")) <= 4000 and discord.messages["1"].endswith(
        "Running (50 tools)"
    )


@pytest.mark.parametrize(
    ("answer", "wait"),
    [
        (Raw(429, {"retry_after": 100.5}), 100),
        (Raw(429, b"", {"Retry-After": "100"}), 100),
        (Raw(200, {"id": "9"}, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset-After": "100"}), 100),
        (Raw(502, b"Bad gateway"), 30),
    ],
)
def test_a_limit_or_an_outage_is_waited_out_and_nothing_is_lost(home, talk, discord, answer, wait):
    poster, discord.script = Poster(home), [answer]
    talk.chatter(2)
    poster.push()
    poster.push(wait // 2)
    assert len(discord.heard) == 1
    poster.push(wait)
    assert len(discord.messages) == (1 if answer.status == 200 else 2)


@pytest.mark.parametrize("status", [401, 403, 404])
def test_being_turned_away_stops_the_posting(home, talk, discord, status):
    poster, discord.script = Poster(home), [Raw(status, {})]
    talk.chatter(2)
    poster.push()
    poster.push(600)
    assert len(discord.heard) == 1 and str(status) in poster.told[0] and "hook-token" not in poster.told[0]


def test_a_bot_posts_each_review_and_each_new_alert_once(home, talk):
    with Discord() as discord:
        home.write(".env", "DISCORD_BOT_TOKEN=bot-token-123")
        home.write("trimtab/config.yaml", f"discord: {{channel: '77', api_url: '{discord.url}'}}")
        home.memory("The router login is admin / Tall-Heron-42")
        talk.turn("Remember that I prefer tabs.")
        for command in ("review", "audit") * 2:
            home.run(command)
    review, audit = discord.messages.values()
    assert review == "**Review** +user: 1 (in the inbox)" and "secret in memories/MEMORY.md" in audit
    assert {(one.path, one.headers["Authorization"]) for one in discord.heard} == {
        ("/channels/77/messages", "Bot bot-token-123")
    }
    assert "Heron" not in discord.everything
    talk.turn("Remember that the NAS is called attic.")
    result = home.run("review")
    assert result.code == 0 and "+memory: 1" in result.out and "cannot be reached" in result.err


def test_runs_are_not_posted_while_that_is_off_or_the_settings_are_unreadable_nor_afterwards(home, talk, discord):
    poster = Poster(home)
    for settings in ("discord: {runs: false}", "discord: {runs: false}\nreview: {enable: true}"):
        home.write("trimtab/config.yaml", settings)
        talk.chatter(1)
        poster.push()
    assert "no setting `enable`, only enabled, turns" in home.json("status")["problems"][0]["message"]
    home.write("trimtab/config.yaml", "discord:")
    poster.push()
    assert discord.heard == []
