"""Pure choices of what is oldest, and the record of versions without it."""

from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from trimtab.core.journal.versions import KnownFiles, Observation, apply_observation, known_after

MAX_VERSIONS = 500  # of one file of a skill, in a row


def count_older(times: Sequence[datetime], limit: datetime, now: datetime) -> int:
    """How many of the first records were made before `limit`.

    A time that is out of order, or still to come, was read off a wrong clock. That record goes when a later one does.
    The first has nothing before it to bear its time out, so it too waits for another.
    """
    count, latest = 0, None
    for n, at in enumerate(times, 1):
        if (latest or at) <= at <= now:
            if at >= limit:
                break
            count, latest = n if latest else 0, at
    return count


def folded(observations: Sequence[Observation], count: int, ages: dict[str, datetime]) -> list[Observation]:
    """With the first `count` merged into one."""
    changes = tuple(identity for observation in observations[:count] for identity in observation.changes)
    first = Observation(observations[count - 1].at, dict(known_after(observations[:count])), changes, ages)
    return [first, *observations[count:]]


def thinned(observations: Sequence[Observation], memory: Collection[str]) -> list[Observation]:
    """With the oldest rewrites of each busy file run together.

    A run of the agent's rewrites keeps the version that it began with and its last, so a deleted file keeps its copy.
    """
    runs: dict[str, deque[int]] = {}
    spare = set()
    for n, observation in enumerate(observations):
        for path, version in observation.files.items():
            if version is None:
                runs.pop(path, None)
            elif path not in runs or path in memory or observation.changes:
                runs[path] = deque()
            else:
                runs[path].append(n)
                if len(runs[path]) > MAX_VERSIONS:
                    spare.add((runs[path].popleft(), path))
    left = (
        replace(observation, files={path: new for path, new in observation.files.items() if (n, path) not in spare})
        for n, observation in enumerate(observations)
    )
    return [after for before, after in zip(observations, left, strict=True) if after.files or not before.files]


def replaced(observations: Sequence[Observation]) -> Iterator[tuple[int, str, str]]:
    """Each version that gave way to another, oldest first: the index of the observation, the path, and the blob."""
    known = KnownFiles()
    for n, observation in enumerate(observations):
        yield from ((n, path, known[path].blob) for path in observation.files if path in known)
        apply_observation(known, observation)


def from_the_largest(holders: Mapping[str, str], sizes: Mapping[str, int], excess: int) -> Iterator[str]:
    """Blobs that add up to `excess`, each the oldest of whichever holder then has most. `holders` is oldest first."""
    held, queues = Counter[str](), dict[str, deque[str]]()
    for blob, holder in holders.items():
        held[holder] += sizes[blob]
        queues.setdefault(holder, deque()).append(blob)
    while excess > 0 and queues:
        holder = max(queues, key=held.__getitem__)
        yield (blob := queues[holder].popleft())
        held[holder] -= sizes[blob]
        excess -= sizes[blob]
        if not queues[holder]:
            del queues[holder]
