"""A disk that forgets what was not synced.

A file's bytes and mode last once the file is synced, and a name once its folder is. A rename is one operation, as on a
journalling file system, and is sure to last only when both of its folders are synced.
"""

import os
import shutil
import stat
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest


class Killed(BaseException):
    """The process ends, and the machine goes on."""


class Disk:
    """Follows the files under `top` by their inodes. What is there at the start counts as synced."""

    def __init__(self, top, opened):
        self._top, self._opened, self._fresh = top, opened, {}
        self._root = self._inode(top)
        self._names, self._contents = self._look()
        self._synced_names = dict(self._names)
        self.syncs, self.kill_at, self.meanwhile = 0, None, {}

    def sync(self, descriptor):
        self.syncs += 1
        self.meanwhile |= dict.fromkeys(self.after_a_cut())
        if self.syncs == self.kill_at:
            raise Killed
        (names, contents), synced = self._look(), os.fstat(descriptor).st_ino
        if synced in contents:
            self._contents[synced] = contents[synced]
        self._synced_names |= {place: names.get(place) for place in (*names, *self._names) if place[0] == synced}
        for operation in self._unsynced(names):
            if all(self._synced_names.get(place) == inode for place, inode in operation.items()):
                self._names |= operation

    def after_a_cut(self):
        """What may be left if the power goes now. Unsynced writes reach the disk in any order, or never.

        So none is kept, or all, or just one, or all but one, or every name but no bytes.
        A cut just before each sync thus covers every write since the one before.
        """
        names, contents = self._look()
        renames = [(operation, {}) for operation in self._unsynced(names)]
        writes = [({}, {inode: now}) for inode, now in contents.items() if now != self._lasting(inode)]
        both = renames + writes
        choices = [
            [],
            both,
            renames,
            *([kept] for kept in both),
            *([o for o in both if o is not lost] for lost in both),
        ]
        return list(dict.fromkeys(map(self._image, choices)))

    def _unsynced(self, names):
        operations = defaultdict(dict)
        for place in names | self._names:
            if names.get(place) != self._names.get(place):
                operations[names.get(place) or self._names[place]][place] = names.get(place)
        return list(operations.values())

    def _image(self, kept):
        names, contents, inside = dict(self._names), {}, defaultdict(list)
        for renamed, written in kept:
            names |= renamed
            contents |= written
        for (folder, name), inode in sorted(names.items()):
            inside[folder] += [(name, inode)] if inode else []

        def below(folder, prefix):
            for name, inode in inside[folder]:
                yield prefix + name, *contents.get(inode, self._lasting(inode))
                yield from below(inode, f"{prefix}{name}/")

        return tuple(below(self._root, ""))

    def _lasting(self, inode):
        return self._contents.get(inode, self._fresh[inode])

    def _look(self):
        """Locks and the cache hold nothing, so they are left out."""
        names, contents = {}, {}
        for folder, folders, files in os.walk(self._top):
            folders[:] = [name for name in folders if name not in (".cache", "Caches")]
            for name in (name for name in folders + files if name != "lock" and not name.endswith(".lock")):
                names[os.stat(folder).st_ino, name] = inode = self._inode(path := Path(folder, name))
                if stat.S_ISREG(mode := path.lstat().st_mode):
                    contents[inode] = mode, path.read_bytes()
        return names, contents

    def _inode(self, path):
        """Each is held open, so that its number is not given to another."""
        status = path.lstat()
        if status.st_ino not in self._fresh:
            is_link = stat.S_ISLNK(status.st_mode)
            self._fresh[status.st_ino] = status.st_mode, os.readlink(path) if is_link else b""
            itself = getattr(os, "O_PATH", 0) | getattr(os, "O_SYMLINK", os.O_NOFOLLOW)
            self._opened.callback(os.close, os.open(path, itself))
        return status.st_ino


@contextmanager
def forgetful(top):
    with ExitStack() as opened, pytest.MonkeyPatch.context() as patch:
        disk = Disk(top, opened)
        patch.setattr(os, "fsync", disk.sync)
        yield disk


def lay_out(top, image):
    shutil.rmtree(top)
    top.mkdir()
    for name, mode, data in image:
        path = top / name
        if stat.S_ISLNK(mode):
            path.symlink_to(data)
            continue
        if stat.S_ISDIR(mode):
            path.mkdir()
        else:
            path.write_bytes(data)
        path.chmod(stat.S_IMODE(mode))
