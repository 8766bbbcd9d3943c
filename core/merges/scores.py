"""Score all skills against each other. Many are scored in a child process, which gives its memory back."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress

from trimtab.core.domain.errors import TrimtabError, Unreadable
from trimtab.core.domain.skills import Skill
from trimtab.core.merges.terms import profile_of
from trimtab.core.skills.package import skill_text

Score = tuple[int, int, float, bool, str]  # a Pair, with each skill as its place in the list
Progress = Callable[[float], None]

MANY = 200
_READING = 0.4  # its share of the work
_STRIDE = 200  # skills between reports of progress


def scored(skills: Sequence[Skill], at_least: int, progress: Progress) -> list[Score]:
    """With no `at_least`, only the pairs that do one job. `progress` may raise to stop the work."""
    if len(skills) < MANY:
        return _scored_here(skills, at_least, progress)
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((skills, at_least), child.stdin)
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


def _scored_here(skills: Sequence[Skill], at_least: int, progress: Progress) -> list[Score]:
    from trimtab.core.merges.overlap import score_pairs  # brings numpy and scipy

    profiles = {}
    for n, skill in enumerate(skills):
        if n % _STRIDE == _STRIDE - 1:
            progress(_READING * n / len(skills))
        with suppress(Unreadable):  # the snapshot reports it
            profiles[n] = profile_of(skill.name, skill_text(skill))
    pairs = score_pairs(
        [skills[n] for n in profiles],
        list(profiles.values()),
        at_least,
        lambda share: progress(_READING + (1 - _READING) * share),
    )
    place = {skill.key: n for n, skill in enumerate(skills)}
    return [
        (place[pair.a.key], place[pair.b.key], pair.score, pair.same_job, pair.reason)
        for pair in pairs
        if at_least or pair.same_job
    ]


def _send(message: object) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    gc.disable()
    os.nice(5)
    given, wanted = pickle.load(sys.stdin.buffer)
    _send(_scored_here(given, wanted, _send))
