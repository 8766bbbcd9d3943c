"""Whatever lies among the staged writes is a row in words, and can be rejected."""

import json
import os

import pytest

from tests.tui.driver import dashboard

ODD = (None, 5, True, -1e99, float("nan"), "", "\ud800", "[/b]\x1b[2J", "0001-01-01", ["x"], {"x": {}})


@pytest.mark.parametrize(
    ("folder", "payload", "words"),
    [
        ("memory", {"action": "teleport"}, "its action, “teleport”, is not one that Trimtab knows"),
        ("memory", {"action": "add", "target": "team"}, "its target, “team”, is not one that Trimtab knows"),
        ("memory", {"fact": "From a provider."}, "its action is missing, or is not text"),
        ("memory", {"action": "add", "content": "\ud800"}, "its text has a character that no file can hold"),
        ("skills", {"action": {"do": 1}, "name": "a"}, "its action is missing, or is not text"),
        ("skills", {"action": "write_file", "name": "a", "file_path": "scripts/x"}, "it has no file_content"),
    ],
)
def test_what_is_wrong_with_a_record_is_said_in_words(home, folder, payload, words):
    home.write(f"pending/{folder}/aa.json", json.dumps({"payload": payload}))
    assert [row["summary"] for row in home.json("inbox")] == [f"pending/{folder}/aa.json: {words}"]


@pytest.mark.parametrize(
    "field", ["origin", "created_at", "payload", "action", "target", "name", "old_text", "content", "operations"]
)
def test_any_value_in_any_field_leaves_a_row_that_is_shown_and_rejected(home, field):
    home.memory("Use tabs.")
    payloads = {"memory": {"action": "replace", "old_text": "tabs"}, "skills": {"action": "edit", "name": "a"}}
    for folder, payload in payloads.items():
        for n, value in enumerate(ODD):
            record = {"payload": payload | {"content": f"Text {n}.", field: value}, field: value}
            home.write(f"pending/{folder}/{folder}{n}.json", json.dumps(record))
    shown = home.run("inbox")
    assert shown.code == 0 and "\x1b" not in shown.out and "None" not in shown.out
    rows = home.inbox()
    assert len(rows) == 2 * len(ODD)
    home.json("reject", *rows)
    assert home.inbox() == {} and home.entries() == ["Use tabs."]


async def test_the_dashboard_shows_an_unreadable_record_and_rejects_it(home):
    home.stage("aa", action="teleport")
    async with dashboard(home.open()) as operator:
        await operator.press("5")
        await operator.sees("“teleport”")
        await operator.press("x ctrl+y")
        await operator.sees("Nothing is waiting")
    assert home.inbox() == {}


def huge(path):
    path.touch()
    os.truncate(path, 33 * 1024 * 1024)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, huge, lambda path: path.symlink_to("gone")])
def test_a_record_whose_bytes_cannot_be_had_is_set_aside_and_can_come_back(home, make):
    folder = home.write("pending/memory/aa.json.rejected", "An earlier one.").parent
    make(folder / "aa.json")
    assert home.inbox() == {"aa": "unreadable"}
    home.json("reject", "aa")
    assert home.inbox() == {} and sorted(os.listdir(folder)) == ["aa.json.rejected", "aa.json.rejected1"]
    home.undo()
    assert list(home.inbox().values()) == ["unreadable"]


def test_rejecting_a_link_leaves_the_file_that_it_leads_to(home):
    (home.path / "pending/memory").mkdir(parents=True)
    (home.path / "pending/memory/aa.json").symlink_to(home.memory("Use tabs."))
    home.json("reject", "aa")
    assert home.inbox() == {} and home.entries() == ["Use tabs."]


def test_a_row_names_the_entry_that_the_write_would_change(home):
    home.memory("Port 7001. And more.", "Port 7001.")
    home.stage("aa", days=1, action="remove", old_text="Port 7001.")
    home.stage("bb", action="replace", old_text="7001", matched_entry="Port 7001.", content="Port 7002.")
    assert not any("And more" in row["summary"] for row in home.json("inbox"))
