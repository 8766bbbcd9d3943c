"""An umbrella is a new skill that routes to its members, each of which it holds whole in a folder of its own."""

import posixpath

from msgspec.structs import replace

from trimtab.core.domain.intents import MergeSkills
from trimtab.core.domain.skills import SKILL_FILE, MainFile, Skill
from trimtab.core.domain.snapshot import Snapshot

GUIDE_FILE = "GUIDE.md"  # a member's SKILL.md, under a name that no host lists


def planned_umbrella(path: str, member: Skill) -> Skill:
    """The skill that is to be at `path`, in the same folder of skills as its members."""
    found_in = replace(member.found_in, prefix="")
    return Skill(posixpath.basename(path), member.base, path, "", MainFile(0), found_in=found_in)


def survivor_of(merge: MergeSkills, snapshot: Snapshot) -> Skill | None:
    """An umbrella is not in the snapshot yet, so it is given as planned."""
    if not merge.umbrella:
        return snapshot.own_skill(merge.survivor.path)
    member = snapshot.own_skill(merge.absorbed[0].path)
    return member and planned_umbrella(merge.survivor.path, member)


def place_in_umbrella(guide: str, inside: str) -> str:
    """Where a member's file or folder goes, given where its SKILL.md does. An empty `inside` is the member's folder."""
    return guide if inside == SKILL_FILE else f"{posixpath.dirname(guide)}/{inside}".rstrip("/")
