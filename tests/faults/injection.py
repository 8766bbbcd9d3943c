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
    """FINISHED if the work has fewer writes than that. A disk that is full stays full. Any other error is a bug."""
    if (child := os.fork()) == 0:
        os._exit(_in_child(fault, step, work))
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (FINISHED, FAILED, KILLED, SURVIVED), f"a {fault} at write {step} gave a traceback"
    return code


def _in_child(fault, step, work):
    counter, reached = itertools.count(1), []

    def write(kind):
        if (number := next(counter)) < step:
            return
        reached.append(number)
        if fault == "kill":
            os._exit(KILLED)
        if fault == "full disk" and kind in _NEED_SPACE:
            raise OSError(errno.ENOSPC, "No space left on device")
        if fault == "denied write" and number == step:
            raise PermissionError(errno.EACCES, "Permission denied")

    def audit(event, arguments):
        opening = (
            event == "open" and isinstance(arguments[0], str | os.PathLike) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if opening or event in _WRITES:
            write(event)

    sys.dont_write_bytecode = True
    os.fsync = lambda _: write("fsync")
    sys.addaudithook(audit)
    try:
        work()
    except TrimtabError:
        return FAILED
    except BaseException:  # noqa: BLE001
        traceback.print_exc()
        return 1
    return SURVIVED if reached else FINISHED
