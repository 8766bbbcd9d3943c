"""The curator's pass: the transitions that are due, and holding them off."""

from collections.abc import Sequence
from datetime import datetime

from trimtab.core.changes.proposal_store import numbered
from trimtab.core.changes.references import find_references
from trimtab.core.domain.curator import Pause
from trimtab.core.domain.errors import Refused
from trimtab.core.domain.intents import AgeSkill, Holder, Intent, PauseCurator, RecordPass, Reference, SkillRef
from trimtab.core.domain.memory import Target
from trimtab.core.domain.proposal import Proposal
from trimtab.core.domain.skills import Skill, State, Transition
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.capabilities import HasCurator
from trimtab.core.skills.package import text_digest
from trimtab.core.skills.redirects import Redirects
from trimtab.core.text.words import count
from trimtab.core.workspace import Workspace

KINDS = {State.ARCHIVED: "archive", State.STALE: "mark stale", State.ACTIVE: "reactivate"}
_PAUSES = {
    Pause.NONE: "Resume the curator. {host} archives idle skills again, without asking.",
    Pause.ALL: "Pause the curator. No skill goes stale or is archived for being idle, by {host} or by Trimtab, "
    "until it is resumed.",
    Pause.HOST: "Pause {host}'s curator. Idle skills then go stale or are archived only when you approve.",
}
_OWN_PAUSES = {
    Pause.NONE: "Resume the curator. Idle skills go stale or are archived again, but only when you approve.",
    Pause.ALL: "Pause the curator. It proposes nothing until it is resumed.",
}
_NAMED = 3


def due(snapshot: Snapshot) -> list[tuple[Skill, Transition]]:
    """Archives first, and the longest overdue first among those."""
    coming = ((skill, skill.ageing.next) for skill in snapshot.skills if skill.ageing.next)
    found = [(skill, change) for skill, change in coming if change.at <= snapshot.taken]
    return sorted(found, key=lambda pair: (list(KINDS).index(pair[1].state), pair[1].at, pair[0].path))


def countdowns(snapshot: Snapshot) -> list[Skill]:
    """The skills that will go stale or be archived, by either curator, the soonest first."""
    dated = [(change, skill) for skill in snapshot.skills if (change := skill.ageing.next or skill.ageing.by_host)]
    ranked = sorted(
        dated, key=lambda pair: (max(pair[0].at, snapshot.taken), pair[0].state is not State.ARCHIVED, pair[0].at)
    )
    return [skill for change, skill in ranked if change.state is not State.ACTIVE]


def check_runnable(snapshot: Snapshot, despite_pause: bool = False) -> None:
    if snapshot.curator.obstacle:
        raise Refused(f"The curator cannot run. {snapshot.curator.obstacle}.")
    if snapshot.curator.pause is Pause.ALL and not despite_pause:
        raise Refused(
            "The curator is paused. Resume it with `trimtab curator resume`, or use "
            "`trimtab curator pause --keep-proposing` to age skills only on approval."
        )


def propose_pass(workspace: Workspace, snapshot: Snapshot, despite_pause: bool = False) -> Proposal:
    """Like the host's own pass, it rewrites nothing that refers to a skill; each reason says what does."""
    check_runnable(snapshot, despite_pause)
    changes = due(snapshot)
    leaving = [skill for skill, change in changes if change.state is State.ARCHIVED]
    pointing: dict[str, list[Reference]] = {}
    for reference in find_references(
        workspace, snapshot, Redirects(leaving, snapshot, workspace.host.layout.spellings)
    ):
        pointing.setdefault(reference.skill, []).append(reference)
    asked: list[tuple[Intent, str, str]] = []
    for skill, change in changes:
        ref = SkillRef(skill.path, text_digest(skill) if change.state is State.ARCHIVED else "", skill.last_activity)
        twin = f"At {skill.path}. " * (len(snapshot.named(skill.name)) > 1)
        reason = twin + idleness(skill, snapshot.taken) + _still_named(pointing.get(skill.path, ()), snapshot)
        asked.append((AgeSkill(ref, skill.name, change.was, change.state), KINDS[change.state], reason))
    unrecorded = snapshot.curator.unrecorded
    seeding = (
        f", and starts counting idle days for {count(len(unrecorded), 'skill')} with no usage record"
        if unrecorded
        else ""
    )
    whose = f"{workspace.host.title}'s" if isinstance(workspace.host, HasCurator) else "the"
    asked.append((RecordPass(unrecorded), "record", f"Counts as {whose} last curator run{seeding}."))
    return numbered(workspace, "curator", asked)


def propose_pause(workspace: Workspace, snapshot: Snapshot, pause: Pause) -> Proposal:
    pause = pause if isinstance(workspace.host, HasCurator) or pause is Pause.ALL else Pause.NONE
    reason = (_PAUSES if isinstance(workspace.host, HasCurator) else _OWN_PAUSES)[pause].format(
        host=workspace.host.title
    )
    item = PauseCurator(pause), "resume" if pause is Pause.NONE else "pause", reason
    return numbered(workspace, "pause", [] if snapshot.curator.pause is pause else [item])


def idleness(skill: Skill, now: datetime) -> str:
    return " ".join(filter(None, (_recorded_idleness(skill, now), skill.usage_caveat)))


def _recorded_idleness(skill: Skill, now: datetime) -> str:
    if skill.ageing.idle:
        unused = count(skill.ageing.idle.days, "day")
        return f"Not used in the {unused} that are on record; {count(skill.uses, 'use')} before."
    if skill.usage is None or skill.usage.anchor is None:
        return "No recorded activity."
    days = (now - skill.usage.anchor).days
    when = f"{count(days, 'day')} ago" if days > 0 else "today"
    if skill.last_activity is None:
        return f"Never used, and first recorded {when}."
    return f"Last active {when}; {count(skill.uses, 'use')}."


def _still_named(references: Sequence[Reference], snapshot: Snapshot) -> str:
    holders = (snapshot.file(Target(r.where)).name if r.holder is Holder.MEMORY else r.where for r in references)
    places = list(dict.fromkeys(holders))
    more = f" and {len(places) - _NAMED:,} more" if len(places) > _NAMED else ""
    return f" Still named in {', '.join(places[:_NAMED])}{more}." if places else ""
