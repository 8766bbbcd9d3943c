"""`trimtab status`."""

from rich.constrain import Constrain
from rich.text import Text

from trimtab.cli.output import emit, show
from trimtab.cli.session import Session, command
from trimtab.core.attention import Topic, needs, take_glance
from trimtab.core.prompt_cost import prompt_parts
from trimtab.core.safety.secrets import mask
from trimtab.core.text.words import count
from trimtab.render.capacity import capacity
from trimtab.render.prompt_cost import PromptTable, prompt_total
from trimtab.render.skills import index_cost, totals
from trimtab.render.text import ago, safe

_WIDTH = 78
_COMMANDS = {
    Topic.TRIM: "memory show",
    Topic.AUDIT: "audit",
    Topic.SKILLS: "skills check",
    Topic.NEXT_PASS: "curator status",
    Topic.RECORDS: "curator repair",
    Topic.REFUSED_SAVE: "memory add --make-room",
}


@command()
def status(session: Session) -> None:
    """Show how full memory is, and what needs you.

    With the skill counts, what every turn pays for, the saves that the agent was refused, and files that
    cannot be read.

    Example: trimtab --profile work status --json
    """
    host, snapshot = session.workspace.host, session.snapshot
    glance = take_glance(session.workspace, snapshot)
    alarms, staged = {alert.finding.id: alert.finding for alert in glance.watched}, glance.oldest_waiting
    parts = prompt_parts(snapshot)
    if session.as_json:
        from trimtab.cli import json_output  # brings every kind of record

        place = {"host": host.name, "home": str(host.home), "profile": host.profile}
        sizes = {"memory": list(map(json_output.memory_file, snapshot.memory)), "skills": snapshot.skill_counts()}
        index = {
            "index_cost": snapshot.index_cost,
            "index_limit": snapshot.index_limit,
            "preload_cost": snapshot.preload_cost,
        }
        inbox = {"inbox": glance.held, "oldest_staged": json_output.time(staged)}
        rest = {"alerts": list(alarms.values()), "edit_lock": bool(snapshot.edit_lock), "problems": glance.problems}
        refused = [
            {"at": json_output.time(save.at), "target": save.write.target, "text": mask(save.write.text)}
            for save in glance.refused
        ]
        emit(place | sizes | index | inbox | rest | {"prompt": parts, "refused_saves": refused})
        return
    oldest = f", the agent's oldest from {ago(staged, snapshot.taken)}" if staged else ""
    others = (need for need in needs(glance) if need.topic is not Topic.INBOX and need.focus not in list(alarms))
    show(
        safe(f"{host.title} · {host.profile} · {host.home}", "muted"),
        *(part for file in snapshot.memory for part in (Text(), Constrain(capacity(file), _WIDTH))),
        Text(),
        safe("Skills: ", "strong") + totals(snapshot),
        index_cost(snapshot),
        Text(),
        safe(f"{prompt_total(parts)}:", "strong"),
        Constrain(PromptTable(parts), _WIDTH),
        Text(),
        *([safe(f"{count(glance.held, 'proposal')} waiting{oldest}: see `trimtab inbox`.")] if glance.held else []),
        *(safe(f"! {need.text}. See `trimtab {_COMMANDS[need.topic]}`.", "warn") for need in others),
        *(safe(f"! Only the agent may change {f.name}: {f.frozen}.", "warn") for f in snapshot.memory if f.frozen),
        *(safe(f"! {finding.path}: {finding.message} See `trimtab audit`.", "bad") for finding in alarms.values()),
        *(safe(f"! {problem.path}: {problem.message}", "warn") for problem in glance.problems),
    )
