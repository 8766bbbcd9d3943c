"""List the agent's changes, with the losses first."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from trimtab.core.attention import Glance
from trimtab.core.changes.differences import differences
from trimtab.core.domain.snapshot import Snapshot
from trimtab.core.domain.steps import PutFile
from trimtab.core.history.events import Event, EventKind
from trimtab.core.history.last_look import LastLook
from trimtab.core.history.revert import archived_copy, stands, undone_ids
from trimtab.core.memory.directives import states_rule
from trimtab.core.news.losses import losses, sentences_with
from trimtab.core.news.records import Concern, Loss, News
from trimtab.core.safety.secrets import mask
from trimtab.core.workspace import Workspace

_MOST_ENTRY_EVENTS, _MOST_SKILL_EVENTS = 600, 200  # the latest, which are all that is looked through
_LONGEST_LINE = 400


def news_of(workspace: Workspace, glance: Glance, look: LastLook) -> list[News]:
    """A loss stays until it is put right or dismissed. Any other change is listed only while it is unread."""
    snapshot, events = glance.snapshot, glance.record.events
    of_entries = [event for event in events if event.target][-_MOST_ENTRY_EVENTS:]
    of_skills = [event for event in events if not event.target][-_MOST_SKILL_EVENTS:]
    settled = undone_ids([*of_entries, *of_skills], glance.changes) | glance.decisions.dismissed
    lost = {loss.event.id: loss for loss in losses(of_entries, snapshot, glance.changes)}
    found = [
        *(_of_entry(event, look, lost.get(event.id)) for event in reversed(of_entries) if event.id not in settled),
        *_of_skills(workspace, snapshot, [event for event in reversed(of_skills) if event.id not in settled], look),
    ]
    listed = (news for news in found if news.unread or news.concern is not Concern.NONE)
    return sorted(
        listed,
        key=lambda news: (news.concern is Concern.NONE, not news.unread, news.concern, -news.event.at.timestamp()),
    )


def _of_entry(event: Event, look: LastLook, loss: Loss | None) -> News:
    if loss is None:
        return News(event, Concern.NONE, look.is_unread(event), (event.after or event.before,))
    concern = Concern.RULE_REWORDED if loss.nearest else Concern.RULE_LOST if loss.rules else Concern.VALUE_LOST
    whole = () if event.after else tuple(sentences_with(loss.rules, mask(event.before)))  # clauses read badly alone
    return News(event, concern, look.is_unread(event), whole or loss.rules or loss.values, loss)


def _of_skills(workspace: Workspace, snapshot: Snapshot, events: Sequence[Event], look: LastLook) -> Iterator[News]:
    any_gone = any(event.what is EventKind.GONE for event in events)
    named = [(skill.key.rpartition("/")[2], skill) for skill in snapshot.skills] if any_gone else []
    for event in events:
        unread = look.is_unread(event)
        if event.what is EventKind.GONE:
            name = event.name
            alike = replace(snapshot, skills=tuple(skill for folder, skill in named if folder.startswith(name)))
            if stands(workspace, alike, event):
                archived = archived_copy(alike, event) is not None
                yield News(event, Concern.NONE if archived else Concern.SKILL_DELETED, unread, archived=archived)
        elif event.what is EventKind.CREATED or not unread:
            yield News(event, Concern.NONE, unread)
        else:
            concern, quotes = _edit_of(workspace, event.steps)
            yield News(event, concern, unread, quotes)


@lru_cache(maxsize=2 * _MOST_SKILL_EVENTS)
def _edit_of(workspace: Workspace, steps: tuple[PutFile, ...]) -> tuple[Concern, tuple[str, ...]]:
    """The lines that say the most about an edit to a skill. A rule counts as lost only if none took its place."""
    prose = [file for file in differences(steps, workspace.blob) if file.path.lower().endswith(".md")]
    old, new = (_lines("\n".join(texts)) for texts in ([f.before for f in prose], [f.after for f in prose]))
    gone, come = [line for line in old if line not in new], [line for line in new if line not in old]
    rules_gone, rules_come = (tuple(filter(states_rule, lines[:500])) for lines in (gone, come))
    if rules_come:
        return Concern.SKILL_RULE_ADDED, rules_come
    return (Concern.SKILL_RULE_LOST, rules_gone) if rules_gone else (Concern.NONE, tuple(come[:3]))


def _lines(text: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, (line.strip(" \t-*#>")[:_LONGEST_LINE] for line in mask(text).splitlines())))
