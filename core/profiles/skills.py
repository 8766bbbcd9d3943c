"""Which profiles have each skill, and whose copies differ."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from trimtab.core.changes.differences import Difference
from trimtab.core.domain.errors import Unreadable
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.profiles.siblings import Profile
from trimtab.core.profiles.skill_folders import Files, differences_between, files_of, fingerprint


class SkillCopy(Struct, frozen=True):
    profile: str
    skill: Skill
    snapshot: Snapshot

    def files(self) -> Files:
        return files_of(self.skill, self.snapshot)


class SkillVersion(Struct, frozen=True):
    """Copies that have the same files."""

    copies: tuple[SkillCopy, ...]

    @property
    def profiles(self) -> list[str]:
        return list(dict.fromkeys(copy.profile for copy in self.copies))


class ComparedSkill(Struct, frozen=True):
    """The versions are in the order of the profiles, so the open profile's comes first."""

    name: str
    profiles: list[str]  # those in which it is live
    versions: list[SkillVersion]
    unreadable: dict[str, str]  # by profile, why its copy could not be compared
    archived_in: list[str]  # those that have it only in their archive

    @property
    def differs(self) -> bool:
        return len(self.versions) > 1


def compare_skills(profiles: Sequence[Profile], only: str | None = None) -> list[ComparedSkill]:
    """Skills are matched by name, in any letter case and any category."""
    found: defaultdict[str, list[SkillCopy]] = defaultdict(list)
    for profile in profiles:
        if snapshot := profile.snapshot:
            for skill in snapshot.skills:
                found[skill.name.casefold()].append(SkillCopy(profile.name, skill, snapshot))
    wanted = (copies for name, copies in sorted(found.items()) if only is None or name == only.casefold())
    return [_compared(copies) for copies in wanted if any(copy.skill.live for copy in copies)]


def version_differences(first: SkillVersion, other: SkillVersion) -> list[Difference]:
    old, new = first.copies[0], other.copies[0]
    names = (old.skill.path, new.skill.path) if old.profile == new.profile else (old.profile, new.profile)
    return differences_between(old.files(), new.files(), *names)


def _compared(copies: Sequence[SkillCopy]) -> ComparedSkill:
    live = [copy for copy in copies if copy.skill.live]
    holders = list(dict.fromkeys(copy.profile for copy in live))
    alike: defaultdict[str, list[SkillCopy]] = defaultdict(list)
    unreadable = {}
    needs_reading = len(holders) > 1 and len({copy.skill.key for copy in live}) > 1
    for copy in live:
        try:
            alike[fingerprint(copy.files()) if needs_reading else ""].append(copy)
        except (Unreadable, OSError) as error:
            unreadable[copy.profile] = str(error)
    archived = list(dict.fromkeys(copy.profile for copy in copies if copy.profile not in holders))
    versions = [SkillVersion(tuple(same)) for same in alike.values()]
    return ComparedSkill(live[0].skill.name, holders, versions, unreadable, archived)
