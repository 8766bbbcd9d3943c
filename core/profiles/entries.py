"""Which profiles have each memory entry, and which have it in other words."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from msgspec import Struct

from trimtab.core.domain.memory import Entry, Kind, Target
from trimtab.core.memory.repeats import similar_pairs
from trimtab.core.profiles.siblings import Profile
from trimtab.core.text.words import terms

_SIMILAR = 0.6  # the share of their words that two entries have in common


class Wording(Struct, frozen=True):
    """One text, as it reads away from its headings, and the entry that has it in each profile."""

    text: str
    held: dict[str, Entry]

    @property
    def profiles(self) -> list[str]:
        return list(self.held)


class ComparedEntry(Struct, frozen=True):
    """Several versions are a guess: they share most of their words, and no profile has two of them."""

    target: Target
    versions: list[Wording]
    unreadable: dict[str, str]  # by profile, why its file could not be compared

    @property
    def profiles(self) -> list[str]:
        return [name for wording in self.versions for name in wording.held]

    @property
    def differs(self) -> bool:
        return len(self.versions) > 1


def compare_entries(profiles: Sequence[Profile]) -> list[ComparedEntry]:
    return [compared for target in Target for compared in _compare_file(profiles, target)]


def locate(compared: Sequence[ComparedEntry], profile: str, entry: Entry) -> tuple[ComparedEntry, Wording] | None:
    """The row and the version that an entry of this profile belongs to."""
    pairs = ((row, wording) for row in compared for wording in row.versions)
    return next((pair for pair in pairs if pair[1].held.get(profile) == entry), None)


def _compare_file(profiles: Sequence[Profile], target: Target) -> Iterator[ComparedEntry]:
    held: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    unreadable = {}
    for profile in profiles:
        for file in profile.snapshot.memory if profile.snapshot else ():
            if file.target is not target:
                continue
            if file.problem:
                unreadable[profile.name] = f"{file.path}: {file.problem}"
            for text in file.entries:
                if (spot := file.spots.get(text)) is None or spot.kind is not Kind.HEADING:
                    held[file.standalone(text)].setdefault(profile.name, Entry(target, text))
    for versions in _grouped([Wording(text, holders) for text, holders in held.items()]):
        yield ComparedEntry(target, versions, unreadable)


def _grouped(wordings: Sequence[Wording]) -> list[list[Wording]]:
    """The closest pairs are joined first, and every two wordings of a group are similar."""
    words = [frozenset(terms(wording.text)) for wording in wordings]

    def likeness(a: int, b: int) -> float:
        if not wordings[a].held.keys().isdisjoint(wordings[b].held):
            return 0
        return 2 * len(words[a] & words[b]) / max(len(words[a]) + len(words[b]), 1)

    groups = {index: [index] for index in range(len(wordings))}
    for a, b in sorted(similar_pairs([wording.text for wording in wordings]), key=lambda pair: -likeness(*pair)):
        if all(likeness(*pair) >= _SIMILAR for pair in product(groups[a], groups[b])):
            joined = sorted(groups[a] + groups[b])
            groups |= dict.fromkeys(joined, joined)
    return [[wordings[index] for index in group] for first, group in groups.items() if first == group[0]]
