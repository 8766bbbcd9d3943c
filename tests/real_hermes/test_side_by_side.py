import json
import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.homes import Home, note
from trimtab.core.demo.homes import make_demo
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import Destination, MoveEntry, Place, RemoveEntry, TrimEntry

OTHER_USER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act on another user's home")


def test_no_write_of_either_side_is_lost(home, hermes_on):
    home.limit(10_000_000)
    home.memory(*(f"ours {n}." for n in range(60)))
    home.skill("busy")
    for n in range(6):
        home.skill(f"keep{n}")
        home.skill(f"fold{n}")
    agent = hermes_on(home).start(
        """
        import select, time
        from tools.skill_usage import bump_use
        memory, added = store(10_000_000, 10_000_000), 0
        answer("ready")
        while not select.select([sys.stdin], [], [], 0.002)[0]:
            for target in ("memory", "user"):
                assert json.loads(memory_tool("add", target, f"draft {added}.", store=memory))["success"]
                assert json.loads(memory_tool("replace", target, f"theirs {added}.", f"draft {added}.", store=memory))["success"]
            bump_use("busy")
            added += 1
        answer(added)
        """
    )
    home.write(
        "config.yaml", home.read("config.yaml").replace("memory:\n", "memory:\n  user_char_limit: 10000000\n", 1)
    )
    try:
        agent.stdout.readline()
        sizes = set()
        for n in range(0, 60, 3):
            home.apply(
                RemoveEntry(note(f"ours {n}.")),
                TrimEntry(note(f"ours {n + 1}."), f"trimmed {n + 1}."),
                MoveEntry(note(f"ours {n + 2}."), Destination(Place.USER)),
            )
            sizes.add(home.read("memories/MEMORY.md").count("theirs"))
        for n in range(6):
            home.json("skills", "merge", f"keep{n}", f"fold{n}", "--yes")
    finally:
        out, _ = agent.communicate("stop\n", timeout=60)
    theirs = {f"theirs {n}." for n in range(json.loads(out))}
    assert len(sizes) > 5, "the agent should have been writing between our changes"
    assert set(home.entries()) == theirs | {f"trimmed {n}." for n in range(1, 60, 3)}
    assert set(home.entries("USER.md")) == theirs | {f"ours {n}." for n in range(2, 60, 3)}
    assert home.usage()["busy"]["use_count"] == len(theirs)
    assert all(home.usage()[f"fold{n}"]["state"] == "archived" for n in range(6))


@pytest.fixture
def their_home():
    """The demo, owned by somebody else, with no locks or state yet. pytest's own folders are closed to others."""
    with tempfile.TemporaryDirectory() as folder:
        make_demo(Path(folder), datetime.now(UTC))
        shutil.rmtree(Path(folder, "trimtab"))
        for lock in Path(folder).rglob("*.lock"):
            lock.unlink()
        yield Home(Path(folder))


@as_root
@pytest.mark.parametrize("is_volume", [False, True])
def test_run_as_root_every_file_stays_usable_by_the_homes_owner(their_home, hermes_on, is_volume):
    home, hermes = their_home, hermes_on(their_home)
    for path in (home.path, *home.path.rglob("*")):
        os.chown(path, OTHER_USER, OTHER_USER)
    if is_volume:
        os.chown(home.path, 0, 0)
        home.path.chmod(0o755)
    home.json("skills", "merge", "csv-clean", "tidy-csv")
    home.json("skills", "distinct", "csv-clean", "csv-plot")
    home.json("memory", "trim", "--yes")
    merge = home.json("skills", "merge", "postgres-backup", "pg-dump-nightly", "backup-shop-database", "--yes")
    home.json("undo", home.json("undo", merge["id"], "--yes")["id"], "--yes")
    assert {(path.lstat().st_uid, path.lstat().st_gid) for path in home.path.rglob("*")} == {(OTHER_USER, OTHER_USER)}
    entries = home.entries()
    results = hermes.ask(
        f"""
        from tools import skill_usage
        skill_usage.load_usage()
        os.setgroups([]); os.setgid({OTHER_USER}); os.setuid({OTHER_USER})
        skill_usage.bump_use("postgres-backup")
        everything = [os.path.join(top, name) for top, a, b in os.walk(os.environ["HERMES_HOME"]) for name in a + b]
        answer([
            store().add("memory", "Still works.")["success"],
            skill_usage.get_record("postgres-backup")["use_count"],
            [path for path in everything if not os.access(path, os.R_OK | os.W_OK)],
        ])
        """
    )
    assert results == [True, 60, []]
    assert home.entries() == [*entries, "Still works."]


def test_a_user_who_cannot_hand_files_over_is_refused(home, monkeypatch):
    home.memory("A", "B")
    monkeypatch.setattr(os, "geteuid", lambda: home.path.stat().st_uid + 1)
    with pytest.raises(Refused, match="belongs to user"):
        home.apply(RemoveEntry(note("A")))
    assert not (home.path / "trimtab").exists()
