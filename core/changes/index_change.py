"""The skills index as a change would leave it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from trimtab.core.domain.intents import (
    AgeSkill,
    ArchiveSkill,
    DeleteSkill,
    Intent,
    MergeSkills,
    RestoreSkill,
    SwitchSkill,
)
from trimtab.core.domain.skills import SKILL_FILE, SUPPORT, IndexLine, MainFile, Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.hosts.protocol import Host
from trimtab.core.journal.draft import Plan
from trimtab.core.skills.frontmatter import parse_skill


class IndexChange(Struct, frozen=True):
    """Skills go by their names here, as they do for the model."""

    listed: tuple[Skill, ...]  # after the change
    written: frozenset[str]  # the lines that are new or different
    heirs: dict[str, str]  # the skill that takes over from each that is absorbed
    disabled: frozenset[str]
    chars_before: int
    chars_after: int


def index_change(host: Host, snapshot: Snapshot, intents: Sequence[Intent], plan: Plan) -> IndexChange | None:
    """None if the index stays as it is."""
    leaving, arriving, heirs, disabled = list[str](), list[Skill](), dict[str, str](), set[str]()
    for intent in intents:
        match intent:
            case MergeSkills():
                heir = snapshot.own_skill(intent.survivor.path)
                name = heir.name if heir else intent.survivor.path.rpartition("/")[2]
                leaving += [ref.path for ref in intent.absorbed]
                heirs |= {skill.name: name for ref in intent.absorbed if (skill := snapshot.own_skill(ref.path))}
            case ArchiveSkill() | DeleteSkill() | AgeSkill(to=State.ARCHIVED):
                leaving.append(intent.skill.path)
            case RestoreSkill() if archived := snapshot.skill_at(intent.skill.path):
                arriving.append(replace(archived, path=intent.to))
            case SwitchSkill() if switched := snapshot.own_skill(intent.path):
                namesakes = snapshot.named(switched.name)
                arriving += [skill for skill in namesakes if intent.enabled and not skill.index.cost]
                disabled |= {skill.name for skill in namesakes if not intent.enabled}
    gone = set(leaving)
    after = {skill.key: skill for skill in snapshot.listed if skill.path not in gone and skill.name not in disabled}
    written = {
        skill.key: replace(skill, index=IndexLine(host.index_view(skill.description), 1))
        for skill in (*arriving, *_described(host, snapshot, plan, gone))
    }
    if not written and len(after) == len(snapshot.listed):
        return None
    listed = tuple((after | written).values())
    growth = len(host.index_text(listed, snapshot)) - len(host.index_text(snapshot.listed, snapshot))
    chars = snapshot.index_cost + growth if listed else 0
    names = frozenset(skill.name for skill in written.values())
    return IndexChange(listed, names, heirs, frozenset(disabled), snapshot.index_cost, chars)


def _described(host: Host, snapshot: Snapshot, plan: Plan, gone: set[str]) -> Iterator[Skill]:
    """The new skills, and those whose line in the index changes."""
    for step in plan.steps:
        if not (isinstance(step, PutFile) and step.after and step.path.endswith(f"/{SKILL_FILE}")):
            continue
        text = parse_skill(plan.blobs[step.after.blob].decode(errors="replace"))
        folder = step.path.removesuffix(f"/{SKILL_FILE}")
        name = str(text.fields.get("name") or folder.rpartition("/")[2])
        known = [skill for skill in snapshot.named(name) if skill.path not in gone]
        if not known and not step.before and SUPPORT.isdisjoint(folder.split("/")[1:-1]):
            root, _, path = str(host.places.locate(folder)).rpartition("skills/")
            yield Skill(name, f"{root}skills", path, text.description, MainFile(0))
        for skill in known:
            differs = host.index_view(text.description) != host.index_view(skill.description)
            if differs and skill.index.cost and skill.folder == host.places.locate(folder):
                yield replace(skill, description=text.description)
