"""A home in which release 0.1.0 stored every kind of record opens, applies and undoes as it did in that release."""

import re

import pytest

from tests.release.invented import LAYOUTS, invented_home
from tests.release.recording_tour import recorded, what_is_remembered

INTENTS = "keep trim move remove add replace restore repair merge write archive delete unarchive age pass pin adopt"
INTENTS += " pause mend rebuild clear revert undo"
FILES_AND_STEPS = "text copy link data removed put mkdir rmdir"


@pytest.fixture(params=LAYOUTS)
def host(request):
    return request.param


@pytest.fixture
def released(host):
    return recorded(f"tour-{host}")


@pytest.fixture
def home(host, released, tmp_path):
    with invented_home(host, tmp_path / "user") as home:
        yield home


def part_of(value, like):
    """The value without the fields that were added since `like` was stored."""
    if isinstance(value, dict) and isinstance(like, dict):
        return {key: part_of(inner, like[key]) for key, inner in value.items() if key in like}
    if isinstance(value, list) and isinstance(like, list) and len(value) == len(like):
        return list(map(part_of, value, like))
    return value


def test_the_recorded_home_holds_every_released_kind_of_record():
    released = recorded("tour-hermes")
    state = "".join(file[1] for file in (*released["files"].values(), *released["applied"].values()) if file)
    assert set(re.findall(r'"type": ?"(\w+)"', state)) == {*INTENTS.split(), *FILES_AND_STEPS.split()}


def test_its_history_inbox_dismissals_lock_and_review_cursor_read_as_they_did(home, released):
    home.lay_out(released["files"])
    assert what_is_remembered(home) == released["remembered"]


def test_each_waiting_proposal_writes_what_it_did_and_reaches_the_journal_whole(home, released):
    home.lay_out(released["files"])
    proposals = {proposal["id"]: proposal for proposal in home.records()["proposals"]}
    for identity, effect in released["applies"].items():
        assert home.effect_of(f"apply {identity} --yes") == effect, identity
    for change in (line["begin"] for line in home.records()["journal.jsonl"] if "begin" in line):
        if proposal := proposals.get(change["id"]):
            stored = {item["n"]: item for item in proposal["items"]}
            for item in change["items"]:
                assert part_of(item, stored[item["n"]]) == stored[item["n"]]


def test_each_change_in_its_history_undoes_as_it_did(home, released):
    home.lay_out(released["files"] | released["applied"])
    for identity, effect in released["undoes"].items():
        assert home.effect_of(f"undo {identity} --yes") == effect, identity
