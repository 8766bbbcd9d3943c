"""Run work in a child process whose nth write goes wrong."""

import errno
import itertools
import os
import sys
import traceback

from trimtab.core.domain.errors import TrimtabError

FINISHED, FAILED, KILLED, SURVIVED = 0, 3, 9, 4
FAULTS = ("kill", "full disk", "denied write")
_WRITES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.link", "os.chown", "os.chmod"}
_NEED_SPACE = {"open", "fsync", "os.mkdir", "os.symlink"}


def run_with(fault, step, work):
    """Return FINISHED if there are fewer than `step` writes. A disk that is full stays full. Any other error is a bug."""
    if (child := os.fork()) == 0:
        os._exit(_in_child(fault, step, work))
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (FINISHED, FAILED, KILLED, SURVIVED), f"a {fault} at write {step} gave a traceback"
    return code


def last_file_change(work):
    """Run the work, and return the number of its last write to an agent's file, or else of its last to the journal."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            writes = []
            _watch_writes(lambda kind, path: writes.append((kind, str(path))))
            work()
            journal = [n for n, (_, path) in enumerate(writes, 1) if path.endswith("journal.jsonl")]
            changes = [n for n, write in enumerate(writes[: journal[-1]], 1) if _changes_a_file(*write)]
            os.write(writing, b"%d" % (changes or journal)[-1])
        finally:
            os._exit(0)
    os.close(writing)
    os.waitpid(child, 0)
    with open(reading) as pipe:
        number = pipe.read()
    assert number, "the work failed, or never wrote to the journal"
    return int(number)


def _changes_a_file(kind, path):
    """A file is written by renaming a temporary one. Clearing away a temporary file changes nothing."""
    return kind in ("os.rename", "os.rmdir", "os.symlink") or (kind == "os.remove" and not path.endswith(".tmp"))


def _watch_writes(before_write):
    """This cannot be undone, so only a child process calls it."""

    def audit(event, arguments):
        by_name = event == "open" and isinstance(arguments[0], str | os.PathLike)
        if event in _WRITES or (by_name and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            before_write(event, arguments[0])

    sys.dont_write_bytecode = True
    os.fsync = lambda descriptor: before_write("fsync", descriptor)
    sys.addaudithook(audit)


def _in_child(fault, step, work):
    counter, reached = itertools.count(1), []

    def write(kind, _):
        if (number := next(counter)) < step:
            return
        reached.append(number)
        if fault == "kill":
            os._exit(KILLED)
        if fault == "full disk" and kind in _NEED_SPACE:
            raise OSError(errno.ENOSPC, "No space left on device")
        if fault == "denied write" and number == step:
            raise PermissionError(errno.EACCES, "Permission denied")

    _watch_writes(write)
    try:
        work()
    except TrimtabError:
        return FAILED
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        return 1
    return SURVIVED if reached else FINISHED
