"""A snapshot that reads only the changed paths equals one that reads the whole home."""

import os
import random
import shutil
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from tests.homes import idle
from tests.hosts import ClaudeCode, Folder, Hermes, OpenClaw
from trimtab.core.domain.snapshot import Update
from trimtab.core.hosts.shared import scan
from trimtab.core.workspace import Workspace

NAMES = ["a", "b", "c", "tools/a", "tools/d", "a/inner"]


def entries_of(folders):
    """What a watch on these folders, without their subfolders, can tell apart."""
    entries = (entry for folder in folders if os.path.isdir(folder) for entry in os.scandir(folder))
    return {entry.path: entry.inode() if entry.is_dir(follow_symlinks=False) else content(entry) for entry in entries}


def content(entry):
    if entry.is_symlink():
        return os.readlink(entry.path)
    with open(entry.path, "rb") as file:
        return file.read()


def change(home, draw):
    path, other = draw.sample(NAMES, 2)
    folder = home.path / home.root / path
    match draw.choice(["write"] * 6 + ["use", "use", "break", "empty", "remove", "move", "link", "disable", "note"]):
        case "write" if not any(above.is_symlink() and not above.exists() for above in (folder, folder.parent)):
            header = draw.choice(["", "", "platforms: [windows]\n"])
            name = draw.choice([None, None, "twin"])
            home.skill(
                path, f"Step {draw.random()}.\n", draw.choice(["Does one thing.", "Does another."]), name, header
            )
        case "use":
            records = {name: idle(draw.randrange(200), pinned=draw.random() < 0.3) for name in (path, "twin", "b")}
            home.usage(records) if isinstance(home, Hermes) else None
        case "break" if folder.is_dir():
            (folder / "SKILL.md").write_text("---\nname: [\n---\n")
        case "empty":
            (folder / "SKILL.md").unlink(missing_ok=True)
        case "remove":
            folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)
        case "move" if folder.is_dir():
            folder.rename(folder.with_name(f"moved-{draw.randrange(10**9)}"))
        case "link" if folder.parent.is_dir() and not os.path.lexists(folder):
            folder.symlink_to(home.path / home.root / other)
        case "disable" if isinstance(home, Hermes):
            home.write("config.yaml", f"skills:\n  disabled: [{folder.name}]\n")
        case "note" if not isinstance(home, Folder):
            home.memory(f"Staging uses port {draw.randrange(9000)}.")


@pytest.mark.parametrize("kind", [Hermes, OpenClaw, ClaudeCode, Folder])
@pytest.mark.parametrize("seed", range(2))
def test_an_update_gives_what_a_whole_reading_gives(tmp_path, kind, seed):
    home, draw, now = kind(tmp_path / "user"), random.Random(seed), datetime.now(UTC)
    home.skill("first")
    workspace = Workspace(home.open().host, clock=lambda: now)
    snapshot = workspace.snapshot()
    for _ in range(60):
        before = entries_of(snapshot.folders)
        for _ in range(draw.choice([1, 1, 2])):
            change(home, draw)
        changed = frozenset(path for path, _ in before.items() ^ entries_of(snapshot.folders).items())
        snapshot = workspace.snapshot(update=Update(snapshot, changed))
        assert comparable(snapshot) == comparable(workspace.snapshot())


def comparable(snapshot):
    """Writing the same text again changes a file's revision, which `entries_of` does not see."""
    skills = tuple(replace(skill, file=replace(skill.file, revision=())) for skill in snapshot.skills)
    return replace(snapshot, skills=skills, reusable=None)


def test_an_edit_of_one_skill_reads_and_builds_no_other(home, monkeypatch):
    for name in "abc":
        home.skill(name, description=f"Does {name}.")
    workspace = home.open()
    before = workspace.snapshot()
    file = home.skill("b", description="Does more.") / "SKILL.md"
    read, read_header = [], scan.read_header
    monkeypatch.setattr(scan, "read_header", lambda path: read.append(path) or read_header(path))
    after = workspace.snapshot(update=Update(before, frozenset({str(file)})))
    assert read == [str(file)]
    assert [new is old for new, old in zip(after.skills, before.skills, strict=True)] == [True, False, True]
    assert after.skills[1].description == "Does more."
