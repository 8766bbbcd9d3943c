"""Disable skills in the host's config, and enable them again."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from trimtab.core.changes.gate.switches import obstacle, switched_with
from trimtab.core.changes.proposal_store import new_proposal
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import SwitchSkill
from trimtab.core.domain.proposal import Item, Proposal
from trimtab.core.domain.skills import Skill, State
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.protocol import Host
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace


def propose_switch(workspace: Workspace, snapshot: Snapshot, skills: Iterable[Skill], enabled: bool) -> Proposal:
    """A skill that is so already gets no item. One that is not eligible is skipped; if all are, it raises Refused."""
    chosen = {skill.key: skill for skill in skills}.values()
    refusals = {skill.key: why for skill in chosen if (why := _why_not(workspace.host, skill, snapshot, enabled))}
    if refusals and len(refusals) == len(chosen):
        raise Refused("\n".join(refusals.values()))
    changing = (skill for skill in chosen if skill.key not in refusals and skill.switch.to_change(enabled))
    items = switch_items(workspace.host, snapshot, changing, enabled)
    return replace(new_proposal(workspace, _kind(enabled), items), skipped=tuple(refusals.values()))


def why_not_disable(host: Host, skill: Skill, snapshot: Snapshot) -> str | None:
    """A sentence. What the operator can override, such as a pin, is left to the preview."""
    if skill.live and skill.switch.off:
        return f"{skill.name} is disabled already."
    return _why_not(host, skill, snapshot, enabled=False)


def switch_items(host: Host, snapshot: Snapshot, skills: Iterable[Skill], enabled: bool) -> list[Item]:
    """An item for each skill and for each that answers to its name. Those are one group."""
    items: dict[str, Item] = {}
    for skill in skills:
        together = switched_with(skill, snapshot, enabled)
        group = len(items) + 1 if together[1:] else None
        for member in together:
            if member.path not in items:
                reason = _effect(host, member, snapshot, enabled) + _namesakes(host, member, together)
                intent = SwitchSkill(member.path, enabled)
                items[member.path] = Item(len(items) + 1, intent, _kind(enabled), reason, group=group)
    return list(items.values())


def _why_not(host: Host, skill: Skill, snapshot: Snapshot, enabled: bool) -> str | None:
    if reason := obstacle(skill, enabled):
        return reason
    if enabled and skill.state is State.DISABLED and not skill.switch.off:
        remarks = (remark.detail for remark in skill.remarks if remark.label in ("hidden", "shadowed", "broken"))
        return " ".join([f"{skill.name} is not switched off in the config, so enabling it would not help.", *remarks])
    for member in switched_with(skill, snapshot, enabled):
        if reason := obstacle(member, enabled):
            return f"{skill.name} answers to the same name as {member.path} in {host.title}'s config. {reason}"
        first = snapshot.skill_at(member.path)
        if first and first.name != member.name:  # an intent would mean that one
            return f"{member.name} has the same path as {first.name}. Change it in {host.title}'s config yourself."
    return None


def _effect(host: Host, skill: Skill, snapshot: Snapshot, enabled: bool) -> str:
    if enabled:
        once, twice = (len(host.index_text([skill] * times, snapshot)) for times in (1, 2))  # so no heading counts
        return f"Its line in the index costs about {count(twice - once, 'character')}."
    if skill.index.cost:
        return f"Saves {count(skill.index.cost, 'character')}."
    return "Saves nothing: it is not in the index."


def _namesakes(host: Host, skill: Skill, together: Sequence[Skill]) -> str:
    others = [other.key if other.path == skill.path else other.path for other in together if other is not skill]
    return f" {host.title} goes by the name, so it changes together with {', '.join(others)}." if others else ""


def _kind(enabled: bool) -> str:
    return "enable" if enabled else "disable"
