"""Entries and skills by profile."""

from msgspec import Struct

from trimtab.core.profiles.entries import ComparedEntry, compare_entries
from trimtab.core.profiles.siblings import Profile
from trimtab.core.profiles.skills import ComparedSkill, compare_skills

Compared = ComparedEntry | ComparedSkill


class Comparison(Struct, frozen=True):
    profiles: list[Profile]
    entries: list[ComparedEntry]
    skills: list[ComparedSkill]

    @property
    def opened(self) -> list[str]:
        return [profile.name for profile in self.profiles if profile.snapshot]

    @property
    def rows(self) -> list[Compared]:
        """Those whose copies differ, then those that some profile lacks, the most widespread first, then the rest."""
        everywhere = len(self.opened)
        rows: list[Compared] = [*self.entries, *self.skills]
        return sorted(rows, key=lambda row: (not row.differs, len(row.profiles) == everywhere, -len(row.profiles)))


def holders_of(row: Compared) -> list[list[str]]:
    """The profiles that have each version."""
    return [version.profiles for version in row.versions]


def compare(profiles: list[Profile]) -> Comparison:
    return Comparison(profiles, compare_entries(profiles), compare_skills(profiles))
