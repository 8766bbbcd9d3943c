"""Homes that release 0.1.0 wrote still work. These go through the command line alone, which is what stays fixed."""

import json

import pytest

from tests.homes import run
from tests.release.recording import ENTRIES, HOSTS, LATER, OVERRULED, RECORDED, fields_of, files_in


class ReleasedHome:
    def __init__(self, host, user):
        self.recorded = json.loads((RECORDED / f"{host}.json").read_text())
        self.path = user / self.recorded["folder"]
        for name, stored in self.recorded["files"].items():
            (file := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(stored["text"].encode())
            file.chmod(int(stored["mode"], 8))

    def json(self, *arguments):
        result = run("--home", str(self.path), *arguments, "--json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    def entries(self):
        return self.json("memory", "show")[0]["texts"]

    def agents_files(self):
        return {name: file for name, file in files_in(self.path).items() if not name.startswith("trimtab/")}


@pytest.fixture(params=HOSTS)
def released(request, tmp_path):
    return ReleasedHome(request.param, tmp_path / "user")


def test_it_opens_with_its_history_inbox_and_removed_entries(released):
    recorded = released.recorded
    assert released.json("status")["problems"] == []
    assert [change["id"] for change in released.json("history", "--by", "trimtab")] == [recorded["applied"]]
    assert {waiting["id"]: waiting["status"] for waiting in released.json("inbox")} == {recorded["waiting"]: "ready"}
    assert {entry["id"]: entry["text"] for entry in released.json("memory", "removed")} == recorded["removed"]
    assert [(item["verdict"], item["destination"]) for item in released.json("show", recorded["applied"])["items"]] == [
        ("TRIM", None),
        ("REMOVE", None),
        ("MOVE", "topic:billing"),
        ("MOVE", "handoff"),
        ("MOVE", "new-skill:label-printer"),
    ]


@pytest.mark.parametrize("record", ["applied", "waiting"])
def test_its_trims_can_be_read_as_text(released, record):
    result = run("--home", str(released.path), "show", released.recorded[record])
    assert result.code == 0, result.err
    assert "2024-" in result.out


def test_its_waiting_proposal_applies(released):
    before = released.entries()
    assert LATER in before
    released.json("apply", released.recorded["waiting"], "--yes")
    assert released.entries() == [entry for entry in before if entry != LATER]


def test_its_trim_undoes_to_the_exact_bytes_and_can_be_done_again(released):
    trimmed = released.agents_files()
    undo = released.json("undo", released.recorded["applied"], "--yes")
    assert released.agents_files() == released.recorded["before"]
    released.json("undo", undo["id"], "--yes")
    assert released.agents_files() == trimmed


def test_each_entry_that_it_took_out_can_be_restored(released):
    for removed_id, text in released.recorded["removed"].items():
        assert text not in released.entries()
        released.json("memory", "restore", removed_id, "--yes")
    assert set(ENTRIES) <= set(released.entries())
    assert "Staging listens on port 7001." not in released.entries()


def test_a_verdict_that_the_operator_overruled_is_not_proposed_again(released):
    def removes(*flags):
        items = released.json("--read-only", "memory", "trim", *flags)["items"]
        return any(item["text"] == OVERRULED and item["verdict"] == "REMOVE" for item in items)

    assert removes("--fresh")
    assert not removes()


def test_a_trims_json_keeps_every_released_field(released):
    released.json("undo", released.recorded["applied"], "--yes")
    proposal = released.json("memory", "trim", "--to", "6=new-skill:label-printer")
    assert set(released.recorded["trim_fields"]) - fields_of(proposal) == set()
