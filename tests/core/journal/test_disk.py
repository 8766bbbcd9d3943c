import fcntl
import os
import resource
import struct

import pytest

from tests.homes import note
from trimtab.core.domain.intents import RemoveEntry
from trimtab.core.journal.disk import holding

NOBODY = 0xFFFFFFFF
# As Linux stores an ACL: the owner writes, user 1234 reads, the group has nothing, and the mask lets that user read.
ACL = struct.pack("<I" + "HHI" * 5, 2, 1, 6, NOBODY, 2, 4, 1234, 4, 0, NOBODY, 16, 4, NOBODY, 32, 0, NOBODY)


@pytest.mark.parametrize(("name", "value"), [("user.note", b"mine"), ("system.posix_acl_access", ACL)])
def test_a_rewritten_file_keeps_its_acl_and_extended_attributes_but_not_its_time(home, name, value):
    file = home.memory("A", "B")
    try:
        os.setxattr(file, name, value)
    except OSError:
        pytest.skip("this file system does not store them")
    os.utime(file, (0, 0))
    home.apply(RemoveEntry(note("A")))
    assert (home.entries(), os.getxattr(file, name)) == (["B"], value) and file.stat().st_mtime > 0


def test_many_locks_can_be_held_where_the_hard_limit_is_infinite(home, monkeypatch):
    asked = []
    monkeypatch.setattr(resource, "getrlimit", lambda _: (256, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", lambda _, limits: asked.append(limits[0]))
    with holding(home.open().state.disk, [home.path / f"{n}.lock" for n in range(110)], 1):
        assert 110 < asked[0] < 10_240


def test_a_write_is_flushed_past_the_drives_cache_where_that_takes_another_call(home, monkeypatch):
    flushed = []
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, call: flushed.append((os.fstat(descriptor).st_ino, call)))
    file = home.memory("A", "B")
    home.apply(RemoveEntry(note("A")))
    assert {(path.stat().st_ino, 51) for path in (file, file.parent, home.path / "trimtab/journal.jsonl")} <= {*flushed}


def test_a_rewritten_file_does_not_gain_its_folders_acl(home):
    file = home.memory("A", "B")
    try:
        os.setxattr(file.parent, "system.posix_acl_default", ACL)
    except OSError:
        pytest.skip("this file system does not store them")
    home.apply(RemoveEntry(note("A")))
    assert "system.posix_acl_access" not in os.listxattr(file)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to act on another user's home")
def test_in_a_volume_that_is_mostly_roots_new_files_still_go_to_the_agent(home):
    for name in ("config.yaml", "SOUL.md", "lost+found/x"):
        home.write(name, "")
    (home.path / "memories").rmdir()
    os.chown(home.path / "skills", 10_000, 10_000)
    home.json("memory", "add", "Prefers tea.", "--target", "user", "--yes")
    made = [*home.path.glob("memories/**/*"), home.path / "memories", home.path / "trimtab"]
    assert {path.stat().st_uid for path in made} == {10_000} and home.entries("USER.md") == ["Prefers tea."]
