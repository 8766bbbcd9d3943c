import fcntl
import json
import shutil

import pytest

from tests.homes import Home, note
from trimtab.core.changes.apply import apply
from trimtab.core.domain.errors import Outdated, Refused
from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry, TrimEntry

SECRET = "Router password: Tall-Heron-42"


def test_what_the_agent_added_after_the_proposal_survives(home):
    home.memory("A", "B")
    proposal = home.propose(RemoveEntry(note("B")))
    home.memory("New", "A", "B")
    apply(home.open(), proposal)
    assert home.entries() == ["New", "A"]


def test_one_outdated_item_stops_them_all(home):
    home.memory("A", "B")
    proposal = home.propose(RemoveEntry(note("A")), RemoveEntry(note("B")))
    home.memory("A", "B, reworded")
    with pytest.raises(Outdated, match="Item 2"):
        apply(home.open(), proposal)
    assert home.entries() == ["A", "B, reworded"]


def test_no_choice_of_items_removes_both_a_duplicate_and_its_survivor(home):
    home.memory("A", "B")
    with pytest.raises(Refused, match="being removed too"):
        home.apply(RemoveEntry(note("A")), RemoveEntry(note("B"), survivor=note("A")))
    home.memory("B")
    with pytest.raises(Outdated, match="no longer there"):
        home.apply(RemoveEntry(note("B"), survivor=note("A")))


@pytest.mark.parametrize(
    ("wording", "why"),
    [
        ("", "empty"),
        ("one\n§\ntwo", "split"),
        ("Router password: ••••••••", "mask"),
        ("Use Tall-Heron-42", "secret"),
        ("Keys are in ~/.ssh", "never see"),
        ("red \x1b[31m", "control"),
    ],
)
def test_the_gate_refuses_bad_wording(home, wording, why):
    home.memory(SECRET)
    with pytest.raises(Refused, match=why):
        home.apply(TrimEntry(note(SECRET), wording))


def test_a_secret_is_never_moved(home):
    home.memory(SECRET)
    with pytest.raises(Refused, match="never moved"):
        home.apply(MoveEntry(note(SECRET), Destination(Place.HANDOFF)))


@pytest.mark.parametrize("place", [Place.TOPIC, Place.NEW_SKILL, Place.SKILL])
@pytest.mark.parametrize("name", ["../../escape", "/tmp/escape", ".", "a/b", "a\0"])
def test_a_name_never_becomes_a_path(home, place, name):
    home.memory("A")
    before = home.tree()
    with pytest.raises(Refused):
        home.apply(MoveEntry(note("A"), Destination(place, name)))
    assert home.tree() == before


def test_a_secrets_value_is_stored_only_in_private_blobs(home):
    home.memory(SECRET, "Away in Salzburg until 2025-03-04.")
    proposal = home.json("memory", "trim")
    state = home.path / "trimtab"

    def holders():
        return {file.parent.name for file in state.rglob("*") if file.is_file() and b"Heron" in file.read_bytes()}

    assert holders() == {"blobs"}
    home.json("apply", proposal["id"], "--yes")
    assert holders() == {"blobs"}
    assert {path.stat().st_mode & 0o777 for path in (state, *state.rglob("*"))} == {0o700, 0o600}
    assert (state / ".gitignore").read_text() == "*\n"


def test_a_file_keeps_its_mode_and_its_symlink(home, tmp_path):
    (real := tmp_path / "notes.md").write_text("A\n§\nB")
    real.chmod(0o640)
    (home.path / "memories/MEMORY.md").symlink_to(real)
    home.apply(RemoveEntry(note("A")))
    assert (home.path / "memories/MEMORY.md").is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("B", 0o640)


def test_waiting_for_the_agents_lock_times_out_with_a_message(home):
    home.memory("A", "B")
    workspace = home.open()
    workspace.lock_timeout = 0.05
    with open(home.path / "memories/MEMORY.md.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(Refused, match=r"MEMORY\.md\.lock"):
            apply(workspace, home.propose(RemoveEntry(note("A"))))
    assert home.entries() == ["A", "B"]


def test_a_copied_home_is_undone_without_touching_the_original(demo, tmp_path):
    original = demo.tree()
    change = demo.json("memory", "trim", "--yes")
    trimmed = demo.tree()
    copy = Home(shutil.copytree(demo.path, tmp_path / "copy"))
    copy.json("undo", change["id"], "--yes")
    assert (copy.tree(), demo.tree()) == (original, trimmed)


def test_a_stored_proposal_cannot_write_outside_its_skill(home):
    home.skill("a")
    home.skill("b")
    identity = home.json("skills", "merge", "a", "b")["id"]
    stored = json.loads(home.read(f"trimtab/proposals/{identity}.json"))
    stored["items"][0]["intent"]["files"][0]["path"] = "../../config.yaml"
    home.write(f"trimtab/proposals/{identity}.json", json.dumps(stored))
    assert "outside" in home.run("apply", identity, "--yes").err
    assert not (home.path / "config.yaml").exists()


@pytest.mark.parametrize("other", [RemoveEntry(note("B")), TrimEntry(note("B"), "C")])
def test_a_wording_cannot_vanish_into_an_entry_that_is_leaving(home, other):
    home.memory("A", "B")
    with pytest.raises(Refused, match="another entry"):
        home.apply(TrimEntry(note("A"), "B"), other)


def test_nothing_moves_to_a_skill_that_the_model_cannot_see(home):
    home.memory("A")
    home.skill("a")
    home.write("config.yaml", "skills: {disabled: [a]}")
    with pytest.raises(Refused, match="disabled or hidden"):
        home.apply(MoveEntry(note("A"), Destination(Place.SKILL, "a"), "See a."))


def test_a_change_stays_listed_when_a_secrets_blob_is_deleted(home):
    home.memory(SECRET, "B", "C")
    change = home.apply(RemoveEntry(note(SECRET)), RemoveEntry(note("B")))
    shutil.rmtree(home.path / "trimtab/blobs")
    assert "erased" in home.run("memory", "restore", f"{change.id}.1", "--yes").err
    home.json("memory", "restore", f"{change.id}.2", "--yes")
    assert home.entries() == ["C", "B"]


def test_restoring_a_secret_warns(home):
    home.memory(SECRET, "B")
    change = home.apply(RemoveEntry(note(SECRET)))
    assert home.json("memory", "restore", f"{change.id}.1", "--yes")["findings"][0]["rule"] == "secret"
