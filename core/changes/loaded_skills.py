"""The live conversations that have loaded a skill which a change would alter."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from trimtab.core.changes.preview import Preview
from trimtab.core.domain.conversations import Moment, OpenConversation
from trimtab.core.domain.intents import SwitchSkill
from trimtab.core.domain.skills import Skill
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.hosts.shared.address import real
from trimtab.core.journal.signal_log import read_signals
from trimtab.core.skills.package import folder_digest
from trimtab.core.workspace import Workspace


def altered_skills(workspace: Workspace, snapshot: Snapshot, shown: Preview) -> list[Skill]:
    """The live skills whose files it writes or moves, and those that it disables."""
    host = workspace.host
    paths = (host.places.locate(file.path) for file in shown.files if not host.files.is_bookkeeping(file.path))
    above = {str(folder) for path in paths for whole in (path, real(path)) for folder in (whole, *whole.parents)}
    switches = (item.intent for item in shown.items if isinstance(item.intent, SwitchSkill))
    disabled = {switch.path for switch in switches if not switch.enabled}
    return [skill for skill in snapshot.skills if (skill.key in above or skill.path in disabled) and skill.live]


def versions_of(workspace: Workspace, skills: Sequence[Skill]) -> dict[str, str]:
    return {workspace.host.places.stored(skill.folder): folder_digest(skill) for skill in skills}


def loaded_in(
    workspace: Workspace, snapshot: Snapshot, skills: Sequence[Skill]
) -> Iterator[tuple[OpenConversation, list[str]]]:
    """Each live conversation that has loaded some of these skills, with their names. Raises Unreadable."""
    since = snapshot.taken - timedelta(minutes=snapshot.settings.review.ended_minutes)
    for conversation in workspace.host.transcripts.open_since(since) if skills else ():
        names = [s.name for s in skills if conversation.skills & {s.name, s.relative, s.folder.name, s.key}]
        if names and not _is_closed(workspace, conversation):
            yield conversation, names


def _is_closed(workspace: Workspace, conversation: OpenConversation) -> bool:
    ends = (signal for signal in read_signals(workspace.state.path) if signal.moment is Moment.CLOSED)
    return any(end.conversation == conversation.id and end.at >= conversation.last for end in ends)
