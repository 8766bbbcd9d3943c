"""Run the search for overlaps. A large home is searched in a child process, which gives its memory back."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from trimtab.core.domain.errors import TrimtabError
from trimtab.core.text.cache import Cache, Revision

MANY = 200


class SearchedSkill(Struct, frozen=True):
    """As much of a skill as the search needs."""

    position: int
    folder: bytes  # a path need not be valid UTF-8, which a string in the cache must be
    name: str
    description: str
    revision: Revision


class Score(Struct, frozen=True, array_like=True):
    """A Pair, with each skill given by its position."""

    a: int
    b: int
    score: float
    same_job: bool
    reason: str


def search(
    skills: Sequence[SearchedSkill], at_least: int, cache: Cache | None, progress: Callable[[float], None]
) -> list[Score]:
    """With no `at_least`, only the pairs that do one job are returned. `progress` may raise to stop the work."""
    if len(skills) < MANY:
        from trimtab.core.merges.search import Search  # loads numpy

        return Search(skills, at_least, progress).run(None)
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # leaves the other cores to the dashboard
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((skills, at_least, cache), child.stdin)
            child.stdin.close()
            while isinstance(message := pickle.load(child.stdout), float):
                progress(message)
            return list(message)
        except (EOFError, BrokenPipeError) as error:
            raise TrimtabError(f"The search for overlaps ended early, with status {child.wait()}.") from error
        finally:
            child.kill()
            with suppress(BrokenPipeError):
                child.stdin.close()


def _send(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    gc.disable()
    os.nice(5)
    from trimtab.core.merges.search import Search

    skills, at_least, cache = pickle.load(sys.stdin.buffer)
    _send(Search(skills, at_least, _send).run(cache))
