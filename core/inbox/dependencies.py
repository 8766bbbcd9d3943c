"""Which staged writes repeat each other, and which bear on each other, so that their order counts."""

from collections.abc import Hashable, Sequence
from itertools import groupby

from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.staged import SkillWrite, Staged
from trimtab.core.inbox.staged_writes import Repeats


def chains(records: Sequence[Staged], snapshot: Snapshot) -> list[list[Repeats]]:
    """The writes to one skill or one entry, oldest first. A repeat is one with nothing in between."""
    texts = {file.target: list(file.entries) for file in snapshot.memory}
    linked: list[tuple[set[Hashable], list[int]]] = []
    for n, record in enumerate(records):
        subjects: set[Hashable] = {record.path}
        for write in record.writes:
            if isinstance(write, SkillWrite):
                subjects.add(write.skill.rpartition("/")[2])
                continue
            meant = [text for text in texts[write.target] if write.old in text] if write.old else []
            subjects.update((write.target, text) for text in (*meant, write.old, write.text) if text)
            texts[write.target] += [write.text] if write.text else []
        joined = [group for group in linked if not subjects.isdisjoint(group[0])]
        linked = [group for group in linked if subjects.isdisjoint(group[0])]
        linked.append(
            (subjects.union(*(group[0] for group in joined)), sorted([n, *(m for group in joined for m in group[1])]))
        )
    return [
        [tuple(run) for _, run in groupby((records[n] for n in members), lambda write: write.writes or write.path)]
        for _, members in sorted(linked, key=lambda group: group[1])
    ]
